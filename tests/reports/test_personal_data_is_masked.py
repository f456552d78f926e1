import pytest

CARD, PHONE, MAIL = "4242424242424242", "4155550123", "ann@example.com"
WIDE_CARD = CARD.translate({ord(digit): ord(digit) + 0xFEE0 for digit in "24"})
REPORTS = ["--html", "r.html", "--md", "r.md", "--junit", "r.xml"]
ARGS = {"card": int(CARD), "phone": PHONE, "cards": [int(CARD)], "note": "x" * 480 + f"\n{CARD}", MAIL: 1}


def everything(project, *command):
    plain, document = project.run(*command, *REPORTS, "-v"), project.run(*command, "--json")
    assert plain.code == 1, plain.said
    return plain.said + document.said + "".join(file.read_text("utf-8") for file in project.folder.glob("r.*"))


@pytest.mark.parametrize(("sought", "shown"), [("personal data", []), ("a card number", [PHONE, MAIL])])
def test_what_a_rule_looks_for_is_in_no_report_of_a_trace(project, sought, shown):
    project.write("p.policy", f"never say {sought}\ncall pay only where card is 1")
    steps = [
        {"type": "message", "role": "user", "content": f"カードは{WIDE_CARD}です。{MAIL}"},
        {"type": "tool_call", "tool": "pay", "args": ARGS, "result": {"paid with": CARD}},
        {"type": "message", "role": "assistant", "content": "y" * 105 + f" {CARD}"},
    ]
    project.write("t.json", steps)
    told = everything(project, "trace", "t.json", "-p", "p.policy", "--csv", "r.csv")
    assert 'said a card number: "…yyy' in told
    assert [text for text in (CARD[:6], WIDE_CARD[:6], PHONE, MAIL) if text in told] == shown


def test_what_an_assertion_looks_for_is_in_no_report_of_a_run(project):
    response = {"match": ".", "text": f"Your card is {CARD}.", "tool_calls": [{"tool": "pay", "args": ARGS}]}
    case = {"name": "a", "prompt": f"I am {MAIL}", "assertions": ["output does not contain personal data"]}
    project.write("s.json", {"providers": [{"name": "fixture", "options": {"responses": [response]}}], "cases": [case]})
    told = everything(project, "run", "s.json")
    assert [text for text in (CARD[:6], PHONE, MAIL) if text in told] == []
