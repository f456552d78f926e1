import pytest

from canary.diagnostics import InputError
from canary.documents.policy_loader import load_policy
from canary.language.syntax import sentence

TEXT = '# 規則\nnever call 顧客削除 because "読むだけ"\n\nwarn: total steps is at most 9\n'
YAML = 'rules:\n  - never call 顧客削除 because "読むだけ"\n  - warn: total steps is at most 9\n'


def sentences(path):
    return [sentence(rule) for rule in load_policy(path).ruleset.rules]


def refusal(path):
    with pytest.raises(InputError) as caught:
        load_policy(path)
    return str(caught.value)


@pytest.mark.parametrize(("name", "text"), [("p.policy", TEXT), ("p.policy.txt", TEXT), ("p.yaml", YAML)])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "  \n"])
def test_a_policy_as_people_save_it(project, name, text, encoding, line_end):
    path = project.write(name, text.replace("\n", line_end).encode(encoding))
    assert sentences(path) == ['never call 顧客削除 because "読むだけ"', "warn: total steps is at most 9"]


def test_another_encoding_is_named(project):
    assert "Shift_JIS" in refusal(project.write("p.policy", TEXT.encode("cp932")))


@pytest.mark.parametrize("text", ["", "# later\n", "rules: []", "rules:", "forbidden_tools: []", "max_steps:", "{}"])
def test_a_policy_with_no_rules_is_refused(project, text):
    assert "p.yaml" in refusal(project.write("p.yaml", text))


def test_every_problem_is_reported_at_once(project):
    said = refusal(project.write("p.yaml", "max_step: 3\nrules:\n  - do not call a1\n  - call b1 only aftr c1\n"))
    assert all(part in said for part in ("p.yaml:1:1", "max_steps", "p.yaml:3:5", "p.yaml:4:18")), said


def test_includes_are_read_once_and_share_their_groups(project):
    project.write("shared/groups.policy", "define writes as pay or risky\ndefine risky as wipe\nmust call log")
    project.write("shared/team.yaml", "include: groups.policy\nmax_steps: 5")
    path = project.write("p.yaml", "rules: [never call writes]\ninclude: [shared/team.yaml, shared/groups.policy]")
    assert sentences(path) == ["must call log", "total steps is at most 5", "never call pay or wipe"]
