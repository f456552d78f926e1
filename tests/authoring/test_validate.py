import json
import os

import pytest

from canary.authoring.batch import validate_paths
from canary.authoring.validation import validate_text

SUITE = "cases: [{name: a, prompt: x, assertions: [{type: contains, value: x}]}]\n"
OTHER_TOOLS = {
    "compose.yaml": "services: {web: {image: x}}\n",
    "package.json": '{"name": "x", "rules": {"semi": "error"}}',
    ".gitlab-ci.yml": "include: [a.yml]\nbuild: {script: [make], rules: [{if: $CI}]}\n",
    "alerts.yml": "rules:\n  - alert: Down\n    expr: up == 0\n",
    "chart.yaml": "name: {{ .Values.name }\n",
    "templates/policy.yaml": '{{ include "header" . }}\nrules:\n{{- toYaml .Values.rules | nindent 2 }}\n',
    "values.yaml": "rules: []\n",
    ".eslintrc.json": '{"rules": {}}',
    "jobs.yml": 'rules:\n  - if: $CI_COMMIT_BRANCH == "main"\n',
    "several.yaml": "rules:\n  - alert: Down\n---\nrules:\n  - record: up\n",
    "proxy.yaml": "rules:\n  - MATCH, DIRECT\n",
    "rasa.yml": "rules:\n  - rule: Say goodbye in return\n    steps: [{intent: goodbye}]\n",
    "java.policy": 'grant codeBase "file:/x" {\n};\n',
    "node_modules/x/bad.policy": "nonsense",
    ".hidden/bad.policy": "nonsense",
}


def test_a_folder_gives_our_files_and_no_others(project):
    ours = {"a/s.yml": SUITE, "b/規則.policy": "must call x\n", "p.json": '{"forbidden_tools": ["x"]}'}
    for name, text in (ours | OTHER_TOOLS).items():
        project.write(name, text)
    report = validate_paths([project.folder, project.folder / "a" / ".." / "p.json"])
    assert sorted(os.path.relpath(file.file, project.folder) for file in report.files) == sorted(ours)
    assert report.exit_code == 0


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("canary.yaml", ""),
        ("s.yaml", SUITE.replace("cases", "casse")),
        ("s.yaml", SUITE.replace("}]}]", "}]")),
        ("p.yaml", "forbiden_tools: [x]\n"),
        ("p.yaml", "rules:\n  - warn: do not call wipe\n"),
        ("p.yaml", 'rules:\n  - never say "a: b"\n'),
        ("p.yaml", "rules：\n  - never call x\n"),
        ("p.yaml", "rules:\n  - nevr call wipe\n"),
        ("p.yaml", "rules:\n  - never call x\n - never call y\n"),
        ("agent.policy.yaml", "rules:\n  - refunds need a manager\n"),
        ("policy.yaml", "rules:\n"),
        ("s.yaml", "cases:\n  - name: a\n    prompt: {{ question }} please\n"),
        ("p.policy", "# nothing yet\n"),
        ("s.yaml", "# yaml-language-server: $schema=llm-canary.schema.json\nx: 1\n"),
    ],
)
def test_a_broken_file_of_ours_is_not_passed_over(project, name, text):
    project.write(name, text)
    assert validate_paths([project.folder]).exit_code == 1


def test_what_cannot_be_read_is_bad_usage_and_the_rest_is_still_checked(project):
    bad = project.write("p.policy", "must call x\nnever call x\n")
    (project.folder / "empty").mkdir()
    report = validate_paths([project.folder / "missing.yaml", project.folder / "empty", bad])
    assert report.exit_code == 2
    assert len(report.errors) == 3


def test_a_named_file_of_another_tool_fails_unless_it_may_be_skipped(project):
    other = project.write("compose.yaml", OTHER_TOOLS["compose.yaml"])
    assert validate_paths([other]).exit_code == 1
    assert validate_paths([other], skip_unrelated=True).exit_code == 0
    assert validate_paths([project.folder / "missing.yaml"], skip_unrelated=True).exit_code == 2


def test_what_we_write_ourselves_is_passed_over(project):
    project.write("p.yaml", "rules: [never call wipe]")
    project.write("s.yaml", SUITE)
    project.write("t.jsonl", {"type": "tool_call", "tool": "wipe"})
    commands = ["trace t.jsonl -p p.yaml --json", "run s.yaml --json", "explain p.yaml --ir", "schema policy"]
    for number, command in enumerate(commands):
        printed = project.run(*command.split()).out
        project.write(f"{number}.json", printed)
        project.write(f"cut-{number}.json", printed[:-9] if "--json" in command else printed)
    assert project.run("record", "s.yaml", "--baseline", "baseline.json").code == 0
    assert [file["file"] for file in project.run("validate", ".", "--json").json["files"]] == ["p.yaml", "s.yaml"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(project, encoding):
    project.write("p.policy.txt", "must call 返金\r\nnever call 返金\r\n".encode(encoding))
    (error,) = validate_paths([project.folder]).errors
    assert error.place.line == 2


def test_a_fault_in_a_shared_file_is_said_once(project):
    project.write("shared/base.policy", "must call x\nnever call x\n")
    project.write("a/p.yaml", "include: [../shared/base.policy]\n")
    report = validate_paths([project.folder])
    assert len(report.errors) == 1
    assert [file.passed for file in report.files] == [False, False]


def test_examples_are_run():
    rule = "rules:\n  - rule: call post only after read\n"
    assert not validate_text(f"{rule}    allows: [[read, post]]\n    rejects: [[post]]\n", "p.yaml").diagnostics
    found = validate_text(f"{rule}    allows: [[post]]\n    rejects: [[read, post]]\n", "p.yaml").diagnostics
    assert [(each.place.line, each.severity) for each in found] == [(3, "error"), (4, "error")]


def test_no_key_or_variable_is_needed():
    providers = "providers: [{name: openai}, {name: http, options: {url: '${CANARY_UNSET_URL}'}}]\n"
    assert validate_text(providers + SUITE, "s.yaml").diagnostics == ()


def test_warnings_fail_only_under_strict(project):
    project.write("p.policy", "must call x\nmust call x\n")
    done = project.run("validate", "p.policy")
    assert (done.code, done.out) == (
        0,
        "ok   p.policy: policy, 2 rules, 1 warning\n1 of 1 file valid, 1 warning, 1 note\n",
    )
    assert "p.policy:2:1: warning" in done.err
    assert project.run("validate", "--strict", "p.policy").code == 1


def test_json_stays_one_document_beside_annotations(project):
    project.write("p.yaml", "tools: [refund]\nrules: [never call refnd]\n")
    done = project.run("validate", ".", "--json", env={"GITHUB_ACTIONS": "true"})
    report = json.loads(done.out)
    assert (done.code, report["kind"], report["passed"]) == (1, "validate", False)
    assert report["files"] == [
        {
            "file": "p.yaml",
            "kind": "policy",
            "passed": False,
            "errors": 1,
            "warnings": 0,
            "entries": 1,
            "language": "en",
        }
    ]
    assert report["errors"][0]["fixes"][0]["text"] == "refund"
    assert "::error file=p.yaml,line=2" in done.err


def test_a_full_width_colon_after_the_only_key_is_named(project):
    done = project.run("validate", project.write("p.yaml", "rules：\n  - never call x\n"))
    assert (done.code, "full-width colon" in done.said) == (1, True)
