import pytest
import yaml

SUITE = "cases:\n  - name: a\n    prompt: hi\n    assertions:\n"


@pytest.mark.parametrize(
    ("name", "text", "wrong", "right"),
    [
        ("a.policy", "never call a\r\n‸do not say 「😀」\r\n", "do not say", "never say"),
        ("p.yaml", "rules:\n  - do not call wipe‸  # why\n", "do not", "never"),
        ("p.yaml", "rules:\n  - warn: ‸do not call wipe\n", "do not", "never"),
        ("p.yaml", "rules:\n  - warn: '‸do not call wipe'\n", "do not", "never"),
        ("p.yaml", "rules: |\n  never call a\n  ‸do not call wipe\n", "do not", "never"),
        ("p.yaml", 'rules:\n  - "‸do not say \\"😀\\""\n', "do not", "never"),
        ("p.yaml", "rules:\n  - '‸do not say ''x'''\n", "do not", "never"),
        ("p.yaml", "rules:\n  - >\n    ‸do not\n    call wipe\n", "do not\n    call", "never call"),
        ("p.yaml", 'tools: [refund]\nrules:\n  - "say \\"😀\\" only after ‸refnud"\n', "refnud", "refund"),
        ("p.yaml", 'rules:\n  - ‸never say "a: b"\n', 'never say "a: b"', "'never say \"a: b\"'"),
        ("p.yaml", 'rules:\n  - ‸never say "a #b"\n', 'never say "a #b"', "'never say \"a #b\"'"),
        ("p.yaml", "rules:\n‸\t- never call a\n", "\t", "  "),
        ("s.yaml", f'{SUITE}      - "‸output contains hello"\n', "hello", '\\"hello\\"'),
        ("s.yaml", "cases:\n  - name: a\n    ‸promt: hi\n    assertions: [output is json]\n", "promt", "prompt"),
    ],
)
def test_a_fix_leaves_a_sound_file(edit, name, text, wrong, right):
    tab = edit(name, text)
    assert tab.fixed[:1] == [tab.text.replace(wrong, right)]
    assert edit(name, tab.fixed[0]).problems == []


def test_each_reading_is_offered(edit):
    assert edit("a.policy", "‸call x then y").fixed == ["must call x then y", "call y only after x"]


def test_a_sentence_that_gains_a_comma_in_brackets_gains_quotes(edit):
    fixed = edit("p.yaml", "rules: [‸if a fails then call b]").fixed
    assert [yaml.safe_load(text)["rules"] for text in fixed] == [["after a failed a, must call b"]]


def test_fixes_are_for_the_text_as_it_is_now_and_for_this_line(edit):
    assert edit("a.policy", "‸do not call a").fixed == ["never call a"]
    assert edit("a.policy", "‸must call b\ndo not call a").fixed == []
    assert edit("a.policy", "must call b\n  do not call a‸").fixed == ["must call b\n  never call a"]


def test_another_file_is_never_edited(edit, project):
    project.write("a.policy", "do not call a")
    tab = edit("p.yaml", "include: ‸a.policy")
    assert (tab.underlined, tab.fixed) == (["a.policy"], [])
