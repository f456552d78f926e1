"""Cases, prompts, variables and tools in files, and the parts of a variable."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from canary.authoring.validation import validate_text
from canary.diagnostics import InputError
from canary.documents.suite_loader import load_suite
from canary.support.access import TRUSTED


@pytest.fixture
def load(project, monkeypatch):
    monkeypatch.chdir(project.folder)

    def load(suite, access=TRUSTED, **files):
        for name, content in files.items():
            folder, _, ending = name.replace("__", "/").rpartition("_")
            project.write(f"{folder}.{ending}", content)
        project.write("s.yaml", suite)
        return load_suite(Path("s.yaml"), access)

    return load


def refusal(load, *args, **files):
    with pytest.raises(InputError) as raised:
        load(*args, **files)
    return str(raised.value)


def prompts(suite):
    return {case.name: case.turns[0].user for case in suite.cases}


def test_included_files_take_the_defaults_and_their_own_paths(load):
    suite = load(
        "include: [cases/**/*.yaml, cases/a.yaml]\ndefaults: {prompt_file: p.txt, vars: {x: 1}, tags: all}",
        p_txt="top {x}\n",
        cases__a_yaml="defaults: {vars: {x: 2}, tags: a}\ncases: [{name: a}, {name: b, prompt_file: p.txt}]",
        cases__p_txt="\ufeffinner\r\n{x}\r\n",
        cases__more__c_yaml="- name: c",
    )
    assert prompts(suite) == {"a": "top 2", "b": "inner\n2", "c": "top 1"}
    assert [case.tags for case in suite.cases] == [("all", "a"), ("all", "a"), ("all",)]
    assert (suite.cases[2].place.short, suite.warnings) == ("cases/more/c.yaml:1", ())


def test_files_that_include_each_other_are_read_once(load):
    suite = load("include: '*.yaml'", a_yaml="include: s.yaml\ncases: [{name: a, prompt: x}]")
    assert prompts(suite) == {"a": "x"}


@pytest.mark.parametrize(
    ("included", "said"),
    [
        ("", "c.yaml: error: this case file is empty"),
        ("cases: []", "c.yaml:1:8: error: `cases` is empty"),
        ("providers: [{name: echo}]\ncases: [{name: b, prompt: x}]", "c.yaml:1:1: error: an included file cannot"),
        ("- {name: a, prompt: x}", "two cases are named `a`; the first is on line 2 of s.yaml"),
        ("- {name: b}", "c.yaml:1:3: error: item 1 of `cases` has no `prompt`"),
        ("- {name: b, prompt: x, asertions: []}", "c.yaml:1:24: error: unknown key `asertions`"),
        ("include: none/*.yaml", "no case file matches `none/*.yaml`"),
        ("- {name: b, prompt: x, prompt_file: c.yaml}", "`prompt_file` cannot stand beside `prompt`"),
    ],
)
def test_what_is_wrong_in_an_included_file_is_placed_there(load, included, said):
    assert said in refusal(load, "include: c.yaml\ncases: [{name: a, prompt: x}]", c_yaml=included)


def test_a_case_file_does_not_run_alone_on_echo(load):
    load("providers: [{name: fixture}]\ninclude: cases/*.yaml", cases__a_yaml="cases: [{name: a, prompt: x}]")
    with pytest.raises(InputError, match=r"this is a case file of s\.yaml"):
        load_suite(Path("cases/a.yaml"))


def test_paths_and_contents_take_variables(load):
    suite = load(
        """
defaults: {matrix: {v: [v1, v2]}, prompt_file: "prompts/{v}.txt", system_prompt_file: "{shop}.txt"}
cases:
  - {name: a, dataset: rows.csv, var_files: {doc: "{id}.txt"}, vars: {shop: lamps}}
""",
        rows_csv="Export\nid,Question\nx,Why {v}?\n",
        x_txt="terms of {shop} {unknown}\n",
        lamps_txt="Sell {shop}.",
        prompts__v1_txt="{doc}",
        prompts__v2_txt="{question} {doc}",
    )
    assert prompts(suite) == {"a[x,v1]": "terms of lamps {unknown}", "a[x,v2]": "Why {v}? terms of lamps {unknown}"}
    assert ({case.system_prompt for case in suite.cases}, suite.warnings) == ({"Sell lamps."}, ())


def test_a_row_may_choose_its_prompt_file_and_a_slip_in_that_is_placed_there(load):
    suite = "cases: [{name: a, dataset: rows.csv, prompt_file: '{id}.txt'}]"
    files = {"rows_csv": "id,item\nx,lamp\ny,desk\n", "x_txt": "one {item}"}
    assert prompts(load(suite, **files, y_txt="two {item}")) == {"a[x]": "one lamp", "a[y]": "two desk"}
    assert "y.txt:2:5: error: there is no variable `itme`" in refusal(load, suite, y_txt="\ntwo {itme}")
    assert "rows.csv:2:1: error: with this row, there is no file z.txt" in refusal(load, suite, rows_csv="id\nz")
    assert "this file is empty" in refusal(load, suite, z_txt="\n")


@pytest.mark.parametrize(
    "key",
    [
        "prompt_file: f.txt",
        "prompt: x, system_prompt_file: f.txt",
        "prompt: x, var_files: {a: f.txt}",
        "prompt: x, tools: f.txt",
    ],
)
def test_a_posted_suite_reads_no_file(load, key):
    posted = replace(TRUSTED, files=False)
    assert "files cannot be read here" in refusal(load, f"cases: [{{name: a, {key}}}]", posted, f_txt="private")
    assert "files cannot be read here" in refusal(load, "include: '*.txt'", posted)
    assert "not allowed here" in refusal(load, "cases: [{name: a, prompt: x, prompt_syntax: jinja}]", posted)


def test_a_file_defines_tools_and_a_case_mocks_them(load):
    schema = {"type": "object", "properties": {"id": {"type": "string"}}}
    suite = load(
        """
defaults: {tools: openai.json}
cases:
  - {name: a, prompt: x, vars: {n: 5}, tools: [{name: get, result: "{n}"}, mocks.yaml]}
""",
        openai_json=[{"type": "function", "function": {"name": "get", "description": "/o/{id}", "parameters": schema}}],
        mocks_yaml="- {name: pay, results: [{when: {id: 1}, error: declined}]}",
    )
    get, pay = suite.cases[0].tools
    assert (get.description, get.parameters, get.answers[0].result) == ("/o/{id}", schema, "5")
    assert (pay.answers[0].error, suite.warnings) == ("declined", ())
    said = refusal(load, "cases: [{name: a, prompt: x, tools: m.yaml}]", m_yaml="- {name: a, result: 1, eror: x}")
    assert "m.yaml:1:24: error: unknown key `eror`" in said


def test_the_parts_of_a_cell_are_filled_in_and_name_the_case(load):
    row = {"inputs": {"question": "Why?", "n": 2}, "turns": ["one", {"text": "two"}]}
    case = "name: a, prompt: '{inputs.question} {turns[0]} {turns[-1].text}', assertions: ['output is \"{inputs.n}\"']"
    suite = load(f"cases: [{{{case}, dataset: d.jsonl}}]", d_jsonl=json.dumps(row))
    assert (prompts(suite), suite.cases[0].assertions[0].text) == ({"a[Why?]": "Why? one two"}, 'output is "2"')
    pandas = f'inputs,turns\n"{row["inputs"]}","{row["turns"]}"\n'
    assert prompts(load(f"cases: [{{{case}, dataset: d.csv}}]", d_csv=pandas)) == prompts(suite)


@pytest.mark.parametrize(
    ("prompt", "said"),
    [
        ("{inputs.qestion}", "d.jsonl:1:1: error: with this row, there is no `inputs.qestion` (s.yaml:1) (the keys"),
        ("{turns[1]}", "there is no `turns[1]`"),
        ("{empty.text}", "there is no `empty.text`"),
        ("{input.question}", "did you mean {inputs.question}?"),
        ("{row.question}", "uses none of the dataset's columns"),
    ],
)
def test_a_part_that_is_not_there_is_never_sent_as_typed(load, prompt, said):
    row = json.dumps({"inputs": {"question": "Why?"}, "turns": ["one"], "empty": None})
    assert said in refusal(load, f"cases: [{{name: a, dataset: d.jsonl, prompt: '{prompt}'}}]", d_jsonl=row)


def test_code_that_only_looks_like_a_part_stays(load):
    suite = load("cases: [{name: a, vars: {user: Ann}, prompt: 'f({self.x}, {user.name}) {user}'}]")
    assert prompts(suite) == {"a": "f({self.x}, {user.name}) Ann"}
    assert [each.message for each in suite.warnings] == ["`user` is plain text, so {user.name} stays as it is typed"]


def test_a_jinja_template_gets_values_of_their_own_types(load):
    template = (
        "{{ raw }} {% if vip %}VIP{% endif %}{% if unset %}?{% endif %}{% for x in items %}{{ x | upper }}{% endfor %}"
    )
    suite = load(
        "defaults: {prompt_syntax: jinja}\n"
        "cases: [{name: a, prompt_file: p.j2, vars: {vip: false, items: [a, b], n: 1.10, raw: '{\"a\":1}'}}]",
        p_j2=template + " {{ n }} {n}",
    )
    assert prompts(suite) == {"a": '{"a":1} AB 1.10 {n}'}
    assert [found.code for found in suite.warnings] == ["doubt.prompt.marked"]
    broken = "cases: [{name: a, prompt_syntax: jinja, prompt_file: p.j2}]"
    assert "'missing' is undefined" in refusal(load, broken, p_j2="{{ missing }}")
    assert "p.j2:2:1: error: this is no Jinja template" in refusal(load, broken, p_j2="ok\n{% iff %}")
    assert "unsafe" in refusal(load, broken, p_j2="{{ ''.__class__.__mro__ }}")


@pytest.mark.parametrize(("syntax", "slot"), [("braces", "{q}"), ("jinja", "{{ q }}")])
def test_a_prompt_file_may_be_a_chat(load, syntax, slot):
    roles = {"system": "Be brief.", "user": "Hi", "assistant": "Hello"}
    chat = [*({"role": role, "content": text} for role, text in roles.items()), {"role": "user", "content": slot}]
    suite = f"cases: [{{name: a, prompt_syntax: {syntax}, prompt_file: c.json, vars: {{q: 'say \"x\"'}}}}]"
    (case,) = load(suite, c_json=chat).cases
    assert (case.system_prompt, case.turns[0].user) == ("Be brief.", 'say "x"')
    assert [(step.role, step.content) for step in case.history] == [("user", "Hi"), ("assistant", "Hello")]
    assert "no list of chat messages" in refusal(load, suite, c_json='[{"role": "user" "content": "x"}]')


def test_a_case_file_is_validated_as_a_part_of_its_suite(load):
    case = "- {name: a, prompt: '{shop}', assertions: ['judge says \"kind\"']}"
    load("judge: {name: fixture}\ndefaults: {vars: {shop: x}}\ninclude: cases/*.yaml", cases__a_yaml=case)
    assert validate_text(case, "cases/a.yaml").diagnostics == ()
    (unsaved,) = validate_text(case.replace("{shop}", "{shopp}"), "cases/a.yaml").diagnostics
    assert (unsaved.place.short, unsaved.hint) == ("cases/a.yaml:1", "did you mean {shop}?")
