"""`convert --as-suite`: a logged conversation as a regression test."""

import json

import pytest
import yaml

KEY = "sk-proj-" + "a1B2c3D4" * 5
POLICY = "call refund only after get_order with the same id\nnever call refund where amount is more than 25"
BOT = """
def answer(prompt, mocks):
    if "Yes" not in prompt:
        return "Shall I?"
    total = mocks["get_order"](id="W1")["total"]
    mocks["refund"](id="W1", amount=AMOUNT)
    return "Done."
"""


def user(text):
    return {"type": "message", "role": "user", "content": text}


def bot(text):
    return {"type": "message", "role": "assistant", "content": text}


def call(tool, result=None, error=None, **args):
    return {"type": "tool_call", "tool": tool, "args": args, "result": result, "error": error}


@pytest.fixture
def convert(project):
    def convert(steps, *options):
        project.write("log.jsonl", "".join(json.dumps(step) + "\n" for step in steps))
        done = project.run("convert", "log.jsonl", "--as-suite", *options)
        project.write("case.yaml", done.out)
        return done

    return convert


def test_the_incident_fails_until_the_bot_is_mended(project, convert):
    project.write("p.policy", POLICY)
    steps = [user("Refund {W1}."), bot("Shall I?"), user("Yes"), call("get_order", {"total": 25}, id="W1")]
    assert convert([*steps, call("refund", "ok", id="W1"), bot("Done.")], "--policy", "p.policy").code == 0
    assert project.run("run", "case.yaml").code == 3
    provider = {"name": "python", "options": {"function": "bot.py:answer"}}
    project.write("s.yaml", {"providers": [provider], "include": "case.yaml"})
    for amount, code in (("total * 2", 1), ("total", 0)):
        project.write("bot.py", BOT.replace("AMOUNT", amount))
        done = project.run("run", "s.yaml", "--strict")
        assert done.code == code, done.said


def test_secrets_and_what_the_policy_redacts_are_masked(project, convert):
    project.write("p.yaml", {"rules": ["never call refund"], "redact": [r"C-\d+"], "tools": ["login", "refund"]})
    steps = [user(f"I am C-4711, key {KEY}"), call("login", {"token": "t0ps3cr3t"}, password="hunter22", name="ann")]
    done = convert([*steps, bot(f"Your key is {KEY}")], "--policy", "p.yaml")
    assert not [secret for secret in (KEY, "hunter22", "t0ps3cr3t", "C-4711") if secret in done.said]
    login, refund = yaml.safe_load(done.out)["cases"][0]["tools"]
    assert (login["results"][0]["when"], refund) == ({"name": "ann"}, {"name": "refund"})


def test_mocks_go_by_ids_and_by_wording_only_where_they_must(convert):
    calls = [call("search", "a", query="late parcel", page=1), call("get", error="gone", id=1), call("get", "b", id=2)]
    calls += [call("ask", "c", text="one thing"), call("ask", "d", text="another thing")]
    calls += [call("poll", "busy"), call("poll", "done")]
    done = convert([user("Hello"), user("Anyone?"), *calls, bot("Yes.")])
    (case,) = yaml.safe_load(done.out)["cases"]
    assert case["turns"] == [{"user": "Hello\n\nAnyone?"}]
    assert {tool["name"]: tool["results"] for tool in case["tools"]} == {
        "search": [{"when": {"page": 1}, "result": "a"}],
        "get": [{"when": {"id": 1}, "error": "gone"}, {"when": {"id": 2}, "result": "b"}],
        "ask": [{"when": {"text": "one thing"}, "result": "c"}, {"when": {"text": "another thing"}, "result": "d"}],
        "poll": [{"result": "busy"}],
    }
    assert "poll answered the same arguments in different ways" in done.err


def test_text_arrives_as_it_was_logged_and_no_rules_are_no_pass(project, convert):
    said = ["1e3", "no", "{a} {a.b} {{c}} ${HOME}", " two\n  lines: # 返品\u2028 \n", '{"x": 1}']
    convert([step | {"trace_id": str(number)} for number, text in enumerate(said) for step in (user(text), bot("Ok"))])
    project.write("bot.py", "def answer(prompt):\n    return prompt.encode().hex()\n")
    provider = {"name": "python", "options": {"function": "bot.py:answer"}}
    project.write("s.yaml", {"providers": [provider], "include": "case.yaml"})
    done = project.run("run", "s.yaml", "--json")
    assert done.code == 3
    assert [bytes.fromhex(result["output"]).decode() for result in done.json["results"]] == said


def test_a_log_with_no_user_is_refused(convert):
    done = convert([call("refund", "ok")])
    assert (done.code, done.out) == (2, "")
