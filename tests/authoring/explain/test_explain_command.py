import re

import pytest
import yaml
from click.testing import CliRunner
from markdown_it import MarkdownIt

from canary.authoring.explain.ir_json import fingerprint, ir_document
from canary.cli.main import cli
from canary.documents.policy_loader import parse_policy
from canary.reports.text import width
from tests.authoring.explain.test_generated_examples import CASES
from tests.conftest import ROOT

POLICY = """
max_steps: 10
include: [more.policy]
rules:
  - define failure of get as result is "none"
  - name: look-first
    rule: call writes only after get
"""


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.write("p.yaml", POLICY)
    project.write("more.policy", "define writes as put or drop\nnever call wipe")
    return lambda *args, **env: CliRunner().invoke(cli, ["explain", *args], env=env)


def test_it_covers_keys_definitions_and_included_files(run, project):
    done = project.run("explain", "p.yaml")
    assert (done.code, done.err) == (0, "")
    assert [line for line in done.out.splitlines() if line[:1].strip()] == [
        "define writes as put or drop",
        'define failure of get as result is "none"',
        "1. never call wipe",
        "2. total steps is at most 10",
        "3. call writes only after get",
    ]
    assert "max_steps, p.yaml:2" in done.out
    assert "may call `put` or `drop`" in done.out


def test_a_file_of_definitions_is_explained_and_an_empty_one_refused(run, project):
    project.write("d.policy", "define writes as put")
    project.write("empty.policy", "# nothing")
    assert "it means `put`" in run("d.policy").stdout
    assert run("empty.policy").exit_code == run("absent.policy").exit_code == 2


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_narrow_terminal_loses_no_text(run, language):
    wide, narrow = (run("p.yaml", "--lang", language, COLUMNS=columns).stdout for columns in ("110", "60"))
    assert max(map(width, narrow.splitlines())) <= 60
    assert sorted("".join(wide.split())) == sorted("".join(narrow.split()))


def test_the_page_is_written_or_printed(run, project):
    assert run("p.yaml", "--lang", "ja", "--md", "out/page.md").exit_code == 0
    page = project.read("out/page.md")
    assert page == run("p.yaml", "--lang", "ja", "--md").stdout
    assert re.findall(r"(?m)^## (.*)", page) == ["定義", "ルール", "承認"]
    assert page.count("**合格する例**") == 3


@pytest.mark.parametrize("target", ["p.yaml", "more.policy", "."])
def test_the_page_never_replaces_an_input(run, project, target):
    assert run("p.yaml", "--md", target).exit_code == 2
    assert project.read("p.yaml") == POLICY
    assert project.read("more.policy").startswith("define")


@pytest.mark.parametrize("language", ["en", "ja"])
def test_users_text_stays_text(run, project, language):
    text = "` <b>[x](y) ``` {0} \x1b[2J ##[error]"
    project.write("odd.policy", f'never call "{text}" where a is "{text}" because "{text}"\nnever say "{text}"')
    html = MarkdownIt().render(run("odd.policy", "--lang", language, "--md").stdout)
    assert "&lt;b&gt;" in html
    assert "<b>" not in html
    assert "<a " not in html
    for flags in ([], ["--ir"], ["--md"]):
        assert not re.search(r"\x1b|##\[", run("odd.policy", "--lang", language, *flags).stdout)


def test_the_fingerprint_follows_meaning_rather_than_layout():
    def of(text):
        return fingerprint(parse_policy(text, "a.policy").ruleset)

    assert of("never call a\ncall b at most 2 times") == of("# note\ncall b at most twice.\n\nNever call a")
    assert len({of(text) for text in ("never call a", "never call b", "warn: never call a")}) == 3


def test_the_ir_is_versioned_json(project):
    project.write("p.policy", "\nwarn: never call a where x[*] is one of [0.5, true]")
    document = project.run("explain", "p.policy", "--ir").json
    (rule,) = document.pop("rules")
    assert document == {"format_version": 1, "kind": "policy_ir", "groups": [], "failures": []}
    assert (rule["file"], rule["line"], rule["severity"]) == ("p.policy", 2, "warning")
    assert rule["body"]["act"]["tools"] == {"kind": "tools", "names": ["a"], "inverted": False}
    test = rule["body"]["act"]["where"]
    assert (test["subject"]["path"], test["operator"], test["value"]) == (["x", None], "one of", [0.5, True])


def test_the_ir_has_the_nodes_and_fields_that_the_manual_gives():
    """The names come from the IR's classes, so renaming one there would change a public format."""
    wider = yaml.safe_load((ROOT / "tests/language/wider-cases.yaml").read_text(encoding="utf-8"))
    texts = ["\n".join([*case.get("define", []), case["rule"]]) for case in CASES + wider]
    texts.append('never say anything where judge says "it is rude"')
    found, waiting = {}, [ir_document(parse_policy(text, "a.policy").ruleset)["rules"] for text in texts]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict) and "kind" in node:
            found.setdefault(node["kind"], set()).update(set(node) - {"kind"})
        waiting += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    table = (ROOT / "docs/explain.md").read_text(encoding="utf-8").partition("| `kind` | Fields")[2]
    rows = re.findall(r"(?m)^\| `(\w+)` \| (.*?) \|", table)
    assert found == {kind: set(re.findall(r"\w+", fields)) for kind, fields in rows}


def test_two_outputs_cannot_share_standard_output(run):
    assert run("p.yaml", "--ir", "--md").exit_code == 2
