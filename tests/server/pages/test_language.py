from tests.server.pages.visiting import Markup, upload
from tests.traces.logs import call, lines


def test_a_stored_violation_is_told_in_the_browsers_language_unless_the_switch_says_otherwise(site, project):
    policy = project.write("p.policy", "call pay_out only after look_up\n")
    upload(site, project.run("trace", project.write("log.jsonl", lines(call("pay_out"))), "-p", policy, "--json").json)
    links = Markup(site.http.get("/traces?rule=call pay_out only after look_up").text).values("a", "href")
    page = next(link for link in links if link.startswith("/traces/"))

    def told(**headers):
        return Markup(site.http.get(page, headers=headers).text).text

    assert "その前にlook_upの成功がありません" in told(**{"Accept-Language": "fr, ja;q=0.9, en;q=0.8"})
    assert "no earlier successful look_up" in told(**{"Accept-Language": "ja", "Cookie": "canary_language=en"})
