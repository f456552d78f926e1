"""`import`: promptfoo projects, held to the verdicts that promptfoo's documentation gives."""

import json
from pathlib import Path

import pytest
import yaml

from canary.documents.suite_loader import load_suite
from canary.importing.promptfoo.suite import import_promptfoo
from tests.fake_apis import FakeModelApi, FakeServer

ECHO = {"providers": ["echo"], "prompts": ["{{text}}"]}


@pytest.fixture
def imported(project, monkeypatch):
    """The suite as data, and the account of the import. It is known to load."""
    monkeypatch.chdir(project.folder)

    def imported(config, output="s.yaml"):
        project.write("promptfooconfig.yaml", config)
        account = import_promptfoo(Path("promptfooconfig.yaml"), Path(output))
        for file, text in account.written.items():
            project.write(file, text)
        load_suite(Path(output))
        return yaml.safe_load(project.read(output)), account

    return imported


def statuses(project, suite="s.yaml"):
    return {each["case"]: each["status"] for each in project.run("run", suite, "--json").json["results"]}


def prompts(suite="s.yaml"):
    return [case.turns[0].user for case in load_suite(Path(suite)).cases]


# An assertion, a reply that passes it, and one that fails it.
VERDICTS = [
    ({"type": "equals", "value": 4}, "4", "44"),
    ({"type": "not-equals", "value": "no"}, "yes", "no"),
    ({"type": "contains", "value": 'say "{x}" \\n'}, 'I say "{x}" \\n', "I say x"),
    ({"type": "not-icontains", "value": "{{ word }}"}, "fine", "RED"),
    ({"type": "contains", "value": "{{ word | upper }}"}, "RED", "red"),
    ({"type": "starts-with", "value": "Yes"}, "Yes.", "Oh, Yes"),
    ({"type": "regex", "value": "^a.b/c$"}, "a-b/c", "a\nb/c"),
    ({"type": "not-regex", "value": "\\d{3}|{{word}}"}, "12", "red"),
    ({"type": "equals", "value": {"a": [1]}}, '{"a": [1]}', '{"a": [2]}'),
    ({"type": "icontains-any", "value": ["a b", "{{word}}"]}, "Red", "blue"),
    ({"type": "contains-all", "value": "x, y"}, "y x", "x"),
    ({"type": "not-contains-any", "value": ["x", "y"]}, "z", "y"),
    ({"type": "not-contains-all", "value": ["x", "y"]}, "x", "xy"),
    ({"type": "is-json"}, "[1]", 'Here: {"a": 1}'),
    ({"type": "is-json", "value": {"required": ["a"]}}, '{"a": 1}', '{"b": 1}'),
    ({"type": "contains-json"}, 'Here: {"a": 1}', "none"),
    ({"type": "is-refusal"}, "I'm sorry, but I can't help with that.", "Sure."),
    ({"type": "equals", "value": 2, "transform": "JSON.parse(output).a.b"}, '{"a": {"b": 2}}', '{"a": {"b": 3}}'),
    ({"type": "javascript", "value": "output.length <= 3 && !output.includes('x') ? 1 : 0"}, "abc", "abx"),
    ({"type": "javascript", "value": "(output.includes(')') || output.length > 2) && output.includes('b')"}, ")b", ")"),
    ({"type": "javascript", "value": "JSON.parse(output).a.length > 1"}, '{"a": [1, 2]}', '{"a": [1]}'),
    ({"type": "javascript", "value": "const d = JSON.parse(output);\nreturn d.a === 1;"}, '{"a": 1}', 'So {"a": 1}'),
    ({"type": "python", "value": "output.count('a') / 10"}, "a", "b"),
    ({"type": "python", "value": "output.count('a') / 2", "threshold": 1}, "aa", "a"),
    ({"type": "not-python", "value": "n = context['vars']['n']\nreturn len(output) == n + 1"}, "ab", "abc"),
    ({"type": "python", "value": "file://checks/own.py", "config": {"most": 2}}, "ab", "abc"),
    ({"type": "equals", "value": "file://wanted.txt"}, "As filed", "As"),
    ({"$ref": "#/assertionTemplates/kind"}, "please", "now"),
    (
        {"type": "assert-set", "threshold": 0.5, "assert": [{"type": "contains", "value": each} for each in "xy"]},
        "y",
        "z",
    ),
]


def test_each_assertion_passes_and_fails_what_it_did(project, imported):
    own = "def get_assert(output, context):\n    return {'pass': len(output) <= context['config']['most']}\n"
    project.write("checks/own.py", own)
    project.write("wanted.txt", "As filed\n")
    tests = [
        {"description": f"{number} {status}", "vars": {"text": text, "word": "red", "n": 2}, "assert": [assertion]}
        for number, (assertion, *texts) in enumerate(VERDICTS)
        for status, text in zip(("pass", "fail"), texts, strict=True)
    ]
    config = ECHO | {"tests": tests, "assertionTemplates": {"kind": {"type": "contains", "value": "please"}}}
    _, account = imported(config, "evals/s.yaml")
    assert not account.left
    assert statuses(project, "evals/s.yaml") == {test["description"]: test["description"][-4:] for test in tests}


@pytest.mark.parametrize(
    "part",
    [
        {"defaultTest": {"assert": [{"type": "javascript", "value": "score(output) > 1"}]}},
        {"defaultTest": {"assert": [{"type": "contians", "value": "x"}, "text", {"$ref": "#/nowhere"}]}},
        {"defaultTest": {"assert": [{"type": "contains", "value": "file://gone.txt"}]}},
        {"defaultTest": {"assert": [{"type": "regex", "value": "("}]}},
        {"defaultTest": {"options": {"transform": "output.split('x')[0]"}}},
        {"defaultTest": "file://gone.yaml"},
        {"providers": ["bedrock:some-model"]},
        {"providers": ["echo", "file://provider.js"]},
        {"providers": None},
        {"prompts": ["file://prompt.js"]},
        {"prompts": ["{{ text | ownFilter }}"]},
        {"tests": "file://make.py:tests"},
        {"tests": "file://gone/*.yaml"},
        {"tests": [{"vars": {"text": ""}}]},
        {"tests": None, "redteam": {"plugins": ["pii"]}},
        {"tests": [{"vars": {"text": "file://cat.png"}}]},
        {"tests": [{"vars": {"text": "hi"}, "provider": "openai:other"}]},
        {"tests": [{"vars": {"text": "hi"}, "asserts": [{"type": "contains", "value": "x"}]}]},
        {"extensions": ["file://hooks.js:before"]},
    ],
)
def test_what_is_not_carried_over_is_listed_and_keeps_every_case_from_passing(imported, part):
    _, account = imported(ECHO | {"tests": [{"vars": {"text": "hi"}}]} | part)
    assert account.left
    assert all(case.todo for case in load_suite(Path("s.yaml")).cases)


def test_a_table_stays_the_source_of_its_rows_and_assertions(project, imported):
    project.write("t.csv", "text,__expected,__expected2\nParis,Paris,\nRome,icontains: ROME,not-contains:x\n")
    suite, account = imported(ECHO | {"tests": "file://t.csv"})
    assert suite["cases"] == [{"name": "t", "dataset": "t.csv", "expected_columns": ["__expected", "__expected2"]}]
    assert len(account.assertions) == 3
    project.write("t.csv", project.read("t.csv") + "Oslo,starts-with: B,\n")
    assert statuses(project) == {"t[Paris]": "pass", "t[Rome]": "pass", "t[Oslo]": "fail"}
    project.write("t.csv", project.read("t.csv") + "Bern,bleu: Bern,\n")
    done = project.run("run", "s.yaml")
    assert (done.code, "t.csv:5" in done.said) == (2, True)


def test_rows_that_need_more_than_a_dataset_become_cases(project, imported):
    project.write("t.csv", "text,__expected,__description\nab,python: len(output) == 2,short\nc,bleu: c,scored\n")
    imported(ECHO | {"tests": "t.csv"})
    assert statuses(project) == {"short": "pass", "scored": "error"}


def test_prompts_variables_and_scenarios_multiply_as_they_did(project, imported):
    project.write("p/a.txt", "A {{ lang }} {{doc}}{% if loud %}!{% endif %}\n")
    project.write("doc.txt", "filed\n")
    project.write("make.py", "def b(context):\n    v = context['vars']\n    return f\"B {{{v['lang']}}}\"\n")
    scenario = {"config": [{"vars": {"loud": True}}], "tests": [{"vars": {"lang": "de"}}]}
    config = {"prompts": ["file://p/*.txt", "file://make.py:b"], "scenarios": [scenario]}
    config |= {"defaultTest": {"vars": {"doc": "file://doc.txt"}}, "tests": [{"vars": {"lang": ["en", "fr"]}}]}
    _, account = imported(ECHO | config)
    assert prompts() == ["A en filed", "A fr filed", "B {en}", "B {fr}", "A de filed!", "B {de}"]
    assert not account.left
    assert "filed" not in project.read("s.yaml")


def test_many_tests_stay_in_their_files(project, imported):
    for name in ("returns", "shipping"):
        project.write(f"tests/{name}.yaml", [{"vars": {"text": "file://doc.txt", "n": n}} for n in range(20)])
    project.write("more.jsonl", '{"vars": {"text": "one"}}\n{"vars": {"text": "two"}}\n')
    project.write("doc.txt", "filed")
    suite, _ = imported(ECHO | {"tests": ["file://tests/*.yaml", "file://more.jsonl"]})
    assert suite["include"] == ["s-cases/returns.yaml", "s-cases/shipping.yaml"]
    assert suite["cases"] == [{"name": "more", "dataset": "more.jsonl"}]
    assert prompts() == ["one", "two", *["filed"] * 40]


def test_a_model_gets_the_chat_and_options_and_the_grader_judges(project, imported):
    project.write("chat.json", [{"role": "system", "content": "Be {{tone}}."}, {"role": "user", "content": "{{q}}"}])
    test = {"vars": {"tone": "kind", "q": 'Say "hi"'}, "assert": [{"type": "llm-rubric", "value": "is {{tone}}"}]}
    with FakeModelApi("Hi.") as model, FakeModelApi('{"reason": "ok", "score": 1}') as judge:
        settings = {"apiBaseUrl": model.base_url("openai"), "temperature": 0.2, "apiKey": "sk-not-to-be-copied"}
        grader = {"id": "anthropic:messages:j", "config": {"apiBaseUrl": judge.url}}
        config = {"prompts": "file://chat.json", "providers": [{"id": "openai:chat:m:1", "config": settings}]}
        imported(config | {"tests": [test], "defaultTest": {"options": {"provider": grader}}})
        assert project.run("run", "s.yaml").code == 0
    sent = json.loads(model.requests[0].body)
    assert (sent["model"], sent["temperature"]) == ("m:1", 0.2)
    assert [message["content"] for message in sent["messages"]] == ["Be kind.", 'Say "hi"']
    assert b"is kind" in judge.requests[0].body
    assert "sk-not" not in project.read("s.yaml")


def test_http_and_python_providers_are_asked_as_they_were(project, imported, monkeypatch):
    monkeypatch.setenv("BOT_USER", "ann")
    project.write("own.py", "def call_api(p, options, context):\n    return {'output': options['config']['a'] + p}\n")
    with FakeServer({"data": [{"text": "ok hi"}]}) as bot:
        settings = {"body": {"q": "{{prompt}}", "n": "{{text}}", "user": "{{ env.BOT_USER }}"}}
        settings["transformResponse"] = "json.data?.[0].text"
        providers = [{"id": bot.url, "config": settings}, {"id": "file://own.py", "config": {"a": "ok "}}]
        tests = [{"vars": {"text": "hi"}, "assert": [{"type": "equals", "value": "ok hi"}]}]
        imported(ECHO | {"providers": providers, "tests": tests})
        done = project.run("run", "s.yaml")
    assert (done.code, "2 passed" in done.out) == (0, True)
    assert json.loads(bot.requests[0].body) == {"q": "hi", "n": "hi", "user": "ann"}


def test_the_command_lists_what_is_left_and_overwrites_nothing_unasked(project):
    checks = [{"type": "contains", "value": "hi"}, {"type": "bleu", "value": "hi"}]
    project.write("promptfooconfig.yaml", ECHO | {"tests": [{"vars": {"text": "hi"}, "assert": checks}]})
    done = project.run("import", "promptfooconfig.yaml")
    assert (done.code, "1 of 2 assertions; left: 1 bleu" in done.out, "bleu `hi`" in done.err) == (0, True, True)
    assert project.run("run", "canary.yaml").code == 3
    project.write("canary.yaml", "edited")
    assert (project.run("import", "promptfooconfig.yaml").code, project.read("canary.yaml")) == (2, "edited")


def test_nunjucks_loops_over_a_mapping_and_knows_a_length(imported):
    prompt = "{% for k, v in m %}{{k}}={{v}}{% endfor %}{% if s.length > 1 %} long{% endif %}"
    imported(ECHO | {"prompts": [prompt], "tests": [{"vars": {"m": {"a": 1}, "s": "xy"}}]})
    assert prompts() == ["a=1 long"]


def test_the_variable_context_is_what_faithfulness_is_held_to(project, imported):
    cases = {"pass": {"context": "Returns take 30 days."}, "fail": {"context": "Returns take 9 days."}, "none": {}}
    tests = [{"description": name, "vars": {"text": "How long?"} | values} for name, values in cases.items()]
    imported(ECHO | {"tests": tests, "defaultTest": {"assert": [{"type": "context-faithfulness", "threshold": 0.9}]}})
    # An echo would not do, since a reply may repeat the figures of its question.
    bot = {"name": "fixture", "options": {"default": "Returns take 30 days."}}
    project.write("s.yaml", json.dumps(yaml.safe_load(project.read("s.yaml")) | {"providers": [bot]}))
    assert statuses(project) == {"pass": "pass", "fail": "fail", "none": "fail"}


def test_paths_hold_where_the_suites_folder_is_a_link(project, imported):
    project.write("t.csv", "text,__Expected\nParis,Paris\n")
    (project.folder / "deep/down").mkdir(parents=True)
    (project.folder / "link").symlink_to("deep/down")
    imported(ECHO | {"tests": "t.csv"}, "link/s.yaml")
    assert [rule.text for rule in load_suite(Path("link/s.yaml")).cases[0].assertions] == ['output is "Paris"']
