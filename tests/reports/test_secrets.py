"""Credentials that nobody declared stay out of all that is shown or stored. Every one here is made up."""

import json

import pytest

from canary.support.redaction import Redactor
from canary.support.source_secrets import source_spans

REPORTS = ("--junit", "r.xml", "--md", "r.md", "--html", "r.html")
GITHUB = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}
CASE = {"name": "a", "prompt": "hi", "assertions": ['output contains "absent"']}
KEY = "sk-proj-SEKRET" + "a1" * 12


def everything_shown(project, *command, env=None):
    runs = [project.run(*command, *flags, env=GITHUB | (env or {})) for flags in (("-v", *REPORTS), ("--json",))]
    return "".join([*(done.said for done in runs), *map(project.read, (*REPORTS[1::2], "summary.md"))])


@pytest.mark.parametrize(
    "line",
    [
        'header: {Authorization: "Bearer SEKRETlit12345"}',
        "api_key: SEKRET",
        "api_kye: SEKRET12345",
        "api_key:SEKRET12345",
        "api_key：SEKRET12345",
        'api_key: "SEKRET and more',
        "password: SEKRET: it's",
        "headers: 'X-Api-Key: " + "SEKRET1" * 20 + "'",
        "urll: https://ann:SEKRET@localhost/?token=SEKRET12345",
        "cmdd: [bot, --api-key, SEKRET]",
        "cmdd: DB_PASS=SEKRET12345 bot --password 'SEKRET two'",
    ],
)
def test_a_faulty_line_is_quoted_without_its_credentials(project, line):
    head = "cases: [{name: a, prompt: x}]\nproviders:\n  - name: http\n    options:\n      url: http://localhost\n"
    project.write("s.yaml", f"{head}      {line}\n")
    runs = [project.run(*words.split(), "s.yaml", env=GITHUB) for words in ("run", "validate --json")]
    assert [done.code for done in runs] == [2, 1]
    for text in (runs[0].said, runs[1].said, project.read("summary.md")):
        assert "SEKRET" not in text and "***" in text


def test_the_caret_and_a_fix_still_fit_a_masked_line(project):
    line = "providers: [{name: http, options: {headers: {Cookie: SEKRET1}, url: 'http://localhost', metod: GET}}]"
    project.write("s.yaml", f"{line}\ncases: [{{name: a, prompt: x}}]")
    done = project.run("validate", "s.yaml", "--json")
    _, quoted, caret, *_ = done.err.splitlines()
    assert "SEKRET" not in done.said and quoted[caret.index("^") :].startswith("metod")
    (fix,) = done.json["errors"][0]["fixes"]
    assert (fix["text"], fix["place"]["column"]) == ("method", line.index("metod") + 1)


@pytest.mark.parametrize(
    "line",
    [
        'headers: {Authorization: "Bearer ${BOT_TOKEN}", X-Api-Key: $KEY}',
        "api_key_env: MY_KEY_2024",
        "max_tokens: 100",
        "parameters: {password: {type: string}, key: refund}",
        '- output does not contain "password=" or output contains "token: "',
        '- never call login where args.password is "hunter2"',
        "prompt: I forgot my password, token too",
    ],
)
def test_a_line_without_credentials_stays_whole(line):
    assert not list(source_spans(line))


@pytest.mark.parametrize("arguments", ["--api-key SEKRETflag", "--token=SEKRETflag", "-H 'X-Api-Key: SEKRETflag'"])
def test_a_command_cannot_leak_its_arguments_or_an_inherited_password(project, arguments):
    project.write("bot.sh", 'echo "postgres says $DATABASE_URL, SEKRET@db1 and SEKRETflag"')
    provider = {"name": "command", "options": {"cmd": f"sh bot.sh {arguments}"}}
    project.write("s.yaml", {"providers": [provider], "cases": [CASE]})
    env = {"DATABASE_URL": "postgres://app:SEKRET%40db1@localhost/x", "TEST_URL": "postgres://a:postgres@localhost"}
    shown = everything_shown(project, "run", "s.yaml", env=env)
    assert "SEKRET" not in shown and "postgres says postgres://app:[redacted]@localhost/x" in shown


def test_a_trace_is_checked_whole_and_shown_masked(project):
    args = {"api_key": "SEKRET" * 200, "password": "SEKRET b", "headers": {"Authorization": "Bearer SEKRET"}}
    steps = [
        {"type": "tool_call", "tool": "look", "args": {"password": "SEKRET a"}, "result": {"password": "SEKRET c"}},
        {"type": "tool_call", "tool": "login", "args": {"max_tokens": 5, "page_token": "p2x9Kq81"} | args},
    ]
    project.write("t.jsonl", "\n".join(map(json.dumps, steps)))
    rules = [
        'never call login where args.password ends with " b"',
        'never call login where args.headers.Authorization starts with "Bearer"',
        "call login only after look with the same password",
        "call login only after look with the same arguments",
        "call login only with password from look",
        "call login only where password is password of the latest look",
    ]
    project.write("p.policy", "\n".join(rules))
    shown = everything_shown(project, "trace", "t.jsonl", "--policy", "p.policy")
    assert "SEKRET" not in shown and "p2x9Kq81" in shown
    (trace,) = project.run("trace", "t.jsonl", "--policy", "p.policy", "--json").json["traces"]
    assert {found["rule"] for found in trace["violations"]} == set(rules)
    assert "SEKRET b" in project.run("convert", "t.jsonl").out


def test_a_reply_and_its_calls_are_checked_whole_and_stored_masked_without_drift(project):
    project.write(
        "bot.py",
        "import os\n"
        "def answer(prompt):\n"
        f"    key = '{KEY}' + str(os.getpid())\n"
        "    args = {'password': f'SEKRET {os.getpid()}', 'body': '{\"api_key\": \"SEKRET\"}'}\n"
        "    return {'output': f'Use {key} now.', 'steps': [{'type': 'tool_call', 'tool': 'login', 'args': args}]}\n",
    )
    rules = ['output contains "sk-proj-"', 'must call login where args.password starts with "SEK"']
    provider = {"name": "python", "options": {"function": "bot.py:answer"}}
    project.write("s.yaml", {"providers": [provider], "cases": [CASE | {"assertions": rules}]})
    assert project.run("record", "s.yaml").code == 0
    assert project.run("check", "s.yaml", "--engine", "lexical").code == 0
    shown = everything_shown(project, "run", "s.yaml") + project.read(".canary/baseline.json")
    assert "SEKRET" not in shown and "Use [redacted] now." in shown


@pytest.mark.parametrize(
    "text",
    [
        KEY,
        "sk-ant-api03-SEKRET" + "a" * 20,
        "ghp_SEKRET" + "a" * 30,
        "キーはAKIASEKRET0123456789です",
        "eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.SEKRET",
        "redis://:SEKRET@localhost",
        "mysql://ann:a@SEKRET@localhost",
        'curl -H "Authorization: Bearer SEKRETxy"',
        "-----BEGIN PRIVATE KEY-----\nSEKRET0123456789abc\nSEKRET\n-----END PRIVATE KEY-----",
        "OPENAI_API_KEY=SEKRET123",
        "{'clientSecret': 'SEKRET'}",
        json.dumps(json.dumps({"password": "SEKRET"})),
        json.dumps(f"first\n{KEY}"),
    ],
)
def test_a_credential_is_masked_once(text):
    masked = Redactor().apply(text)
    assert "SEKRET" not in masked and Redactor().apply(masked) == masked


def test_masked_json_is_still_json():
    masked = Redactor().text(json.dumps({"password": 123456, "api_key": 'a"b', "n": 1}))
    assert json.loads(masked) == {"password": "[redacted]", "api_key": "[redacted]", "n": 1}


@pytest.mark.parametrize(
    "text",
    [
        'Your password is too short. Your password was "reset" today. Password: required. The bearer pays.',
        '{"max_tokens": 100, "next_page_token": "a8Kq21zz", "token": "USDC", "key": "PROJ-1234", "password": null}',
        '{"authorization": "approved", "has_password": true, "idempotency_key": "a8Kq21zz"}',
        "Send Authorization: Bearer YOUR_API_KEY, as in Client(api_key=api_key, password=getPassword())",
        "task-proj-0123456789abcdefgh, sk-proj-…, https://localhost:8080/@ann and ssh://git@localhost",
        'output does not contain "password"; never call login where args.password is "hunter2"',
    ],
)
def test_what_only_resembles_a_credential_stays(text):
    assert Redactor().text(text) == text


@pytest.mark.parametrize("piece", ["key=", '"key":"', "://a:", "args.key ", "eyJ", "bearer ", "a.", "-key ", ","])
def test_a_credential_after_many_false_starts_is_still_masked(piece):
    assert "hunter2" not in Redactor().text(f"key: {piece * 3000}\npassword=hunter2hunter2")
