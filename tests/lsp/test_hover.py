import pytest
from markdown_it import MarkdownIt

from canary.authoring.explain import as_markdown, explain
from canary.language.syntax import statement_if_any
from tests.conftest import COMMAND
from tests.lsp.editor import Editor, Tab

RULE = "call refund only after get_order"
SUITE = "cases:\n  - name: a\n    prompt: hi\n    assertions:\n"


def explained(sentence, language="en"):
    return as_markdown(explain(statement_if_any(sentence), language=language))


@pytest.mark.parametrize(
    ("name", "text", "sentence"),
    [
        ("a.policy", f"this is broken\r\n‸{RULE}\r\nmust call a", RULE),
        ("p.yaml", "rules:\n  - >\n    call refund\n    only ‸after get_order\n", RULE),
        ("p.yaml", f'rules:\n  - "never call\n  - rule: ‸{RULE}\n', RULE),
        ("p.yaml", f"rules:\n  - warn: ‸{RULE}\n", f"warn: {RULE}"),
        ("a.policy", "‸never call writes\ndefine writes as refund or cancel", "never call refund or cancel"),
        ("a.policy", "‸define writes as refund", "define writes as refund"),
        ("s.yaml", f'{SUITE}      - output contains "😀" ‸or output is json', 'output contains "😀" or output is json'),
    ],
)
def test_a_sentence_is_explained(edit, name, text, sentence):
    assert edit(name, text).hover == explained(sentence)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [("‸max_steps: 10", "total steps is at most 10"), ("required_‸order: [x, y]", "must call x then y")],
)
def test_a_shorthand_key_shows_its_sentence(edit, text, sentence):
    assert edit("p.yaml", text).hover == f"```text\n{sentence}\n```\n\n{explained(sentence)}"


def test_a_group_shows_its_members_as_defined_for_this_case(edit, project):
    project.write("a.policy", "define writes as refund or cancel")
    other = "  - {name: b, prompt: hi, assertions: [define writes as wipe]}\n"
    hover = edit("s.yaml", f"{SUITE}      - never call wri‸tes\n    policy: a.policy\n{other}").hover
    assert "define writes as refund or cancel" in hover and "wipe" not in hover


def test_a_tools_description_stays_text(edit):
    tools = "tools: [{name: refund, description: '``` ![x](a.png) <b>', parameters: {properties: {id: {}}}}]"
    html = MarkdownIt().render(edit("p.yaml", f"{tools}\nrules: [never call re‸fund]").hover)
    assert "refund(id)\n``` ![x](a.png) &lt;b&gt;" in html and "<img" not in html


@pytest.mark.parametrize("text", ["rules: [never ‸cal a]", "ru‸les: [never call a]", "max_‸steps: many", "‸max_steps:"])
def test_what_has_no_meaning_has_no_hover(edit, text):
    assert edit("p.yaml", text).hover is None


@pytest.mark.parametrize(
    ("flags", "locale", "language"),
    [([], "ja-JP", "ja"), (["--lang", "ja"], None, "ja"), (["--lang", "en"], "ja", "en")],
)
def test_the_language_is_the_editors_unless_one_is_chosen(tmp_path, flags, locale, language):
    editor = Editor([COMMAND, "lsp", *flags], locale=locale)
    hover = Tab(editor, (tmp_path / "a.policy").as_uri(), f"‸{RULE}").hover
    assert editor.leave() == 0
    assert hover == explained(RULE, language)
    assert any("ぁ" <= character <= "ん" for character in hover) == (language == "ja")
