import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import pytest
import yaml

from tests.action.runner import ACTION, Job
from tests.conftest import ROOT
from tests.fake_apis import FakeServer, Response


def test_a_failure_reaches_the_exit_code_the_log_the_summary_and_the_comment(job, github):
    started = job()
    used = started.use("llm-canary run \\\n  red.yaml\n  --strict\n")
    assert (used.code, used.outputs) == (1, {"exit-code": "1"})
    assert "FAILED red" in used.log and "::error file=red.yaml,line=1," in used.log
    summary = started.summary.read_text(encoding="utf-8").strip()
    assert summary.startswith("## ❌ llm-canary run failed: `red`") and summary in github.body
    assert f"{1:040x}" in github.body and "/shop/bot/actions/runs/1)" in github.body


def test_the_checkout_is_installed_apart_and_the_bot_never_sees_the_token(job, project):
    project.write("app/canary/__init__.py", "raise SystemExit('a namesake in the project')")
    project.write("app/bot.py", "import os, canary\ndef answer(prompt): return f'{canary.__file__} {dict(os.environ)}'")
    rules = ['output contains "/llm-canary/venv-"', 'output does not contain "workflow-token"']
    provider = {"name": "python", "options": {"function": "bot.py:answer"}}
    project.write(
        "app/canary.yaml", {"providers": [provider], "cases": [{"name": "a", "prompt": "b", "assertions": rules}]}
    )
    used = job().use(working_directory="app")
    assert used.code == 0, used.log


def test_a_python_that_cannot_find_its_shared_library_is_helped(job, project, github, tmp_path_factory):
    """As setup-python leaves it in a container, or on a self-hosted runner."""
    library = sysconfig.get_config_var("INSTSONAME") or ""
    program = Path(sys.executable).resolve().read_bytes()
    if sys.platform != "linux" or library.encode() not in program:
        pytest.skip("this Python is not linked to a shared library")
    moved = library.replace("libpython", "libmovedd")
    python = project.write("tools/bin/python", program.replace(library.encode(), moved.encode()))
    python.chmod(0o755)
    (project.folder / "tools/lib").mkdir()
    (project.folder / "tools/lib" / moved).symlink_to(Path(sysconfig.get_config_var("LIBDIR"), library))
    assert subprocess.run([python, "-c", ""], capture_output=True).returncode == 127
    started = Job(project.folder, tmp_path_factory.mktemp("runner"), github, python=python)
    used = started.use("run red.yaml")
    assert used.code == 1 and "FAILED red" in used.log and "run failed" in github.body
    assert (next(started.temp.glob("llm-canary/venv-*")) / "bin/python").resolve() == python


def test_a_path_typed_on_windows_is_found(job, project):
    project.write("suites/new/a.yaml", project.read("canary.yaml"))
    assert job().use(r"run suites\new\a.yaml", comment="false").code == 0


def test_it_installs_into_the_python_that_is_named(job, project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.folder / "env"], check=True)
    assert job().use(python="env/bin/python", comment="false").code == 0
    assert (project.folder / "env/bin/llm-canary").exists()


def test_shards_are_saved_and_merged_by_a_wildcard(job, project, github):
    for shard in (1, 2):
        job().use(f"run canary.yaml red.yaml --shard {shard}/2 --json", stdout=f"out/{shard}.json", comment="false")
    assert github.requests == []
    (project.folder / "out/1.json").rename(project.folder / "out/--help")
    assert job().use("merge *", working_directory="out").code == 1
    assert "1 passed" in github.body and "1 failed" in github.body


def test_inputs_are_never_code(job, project, github):
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    text = "$(touch made) `touch made`; touch made"
    used = job().use(f"run canary.yaml -k '{text}' -k '*'", comment_key=text, stdout=text)
    assert used.code == 2 and text in used.log
    assert not (project.folder / "made").exists()
    assert "<sub>`$(touch made) 'touch made'; touch made` on" in github.body


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ({"command": " "}, "is empty"),
        ({"command": "run 'canary.yaml"}, "never closed"),
        ({"command": "run canary.yaml --json > out.json"}, "`stdout` saves the output"),
        ({"working_directory": "nowhere"}, "nowhere"),
        ({"python": "no-such-python"}, "no such program"),
        ({"python": "false"}, "could not be installed"),
    ],
)
def test_a_command_that_cannot_start_fails_and_says_so_in_the_comment(job, github, inputs, said):
    used = job().use(**inputs)
    assert (used.code, used.outputs) == (2, {"exit-code": ""})
    assert re.search(f"::error .*{said}", used.log)
    assert "❗ llm-canary did not run" in github.body


def test_the_last_verdict_goes_when_a_run_starts_and_cancelling_stops_the_command(job, project, github):
    job().use()
    asked, seen = threading.Event(), []

    def cancel(process):
        assert asked.wait(120)
        seen.append(github.body)
        process.send_signal(signal.SIGINT)

    with FakeServer(lambda _: asked.set() or Response(delay=60)) as bot:
        provider = {"name": "http", "options": {"url": bot.url, "body": {"text": "{prompt}"}}}
        project.write("canary.yaml", {"providers": [provider], "cases": [{"name": "a", "prompt": "b"}]})
        assert job(run_id=2).use(while_running=cancel).code == 130
    assert "is running" in seen[0] and "✅" not in seen[0]
    assert "llm-canary run interrupted" in github.body


def test_models_are_saved_after_a_failure_restored_and_saved_again_only_when_more_arrive(job, project):
    caches, first = {}, "hub/models--a--b/snapshots/1/model.onnx"

    def run(command, downloads=None):
        shutil.rmtree(project.folder / "hub", ignore_errors=True)
        download = downloads and (lambda _: project.write(downloads, "weights"))
        job(caches=caches).use(command, cache_models="true", comment="false", while_running=download)
        return len(caches)

    assert run("--version") == 0
    assert run("run red.yaml", first) == 1
    assert run("--version") == 1 and project.read(first) == "weights"
    assert run("--version", "hub/models--a--c/snapshots/1/model.onnx") == 2


def test_the_page_lists_every_input():
    page = (ROOT / "docs/ci.md").read_text(encoding="utf-8")
    assert set(ACTION["inputs"]) <= set(re.findall(r"(?m)^\| `([\w-]+)` \|", page))


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_the_workflow_the_recipes_and_the_steps(project):
    shutil.copytree(ROOT / ".github", project.folder / ".github")
    shutil.copy(ROOT / "action.yml", project.folder)
    (project.folder / ".git").mkdir()
    page = (ROOT / "docs/ci.md").read_text(encoding="utf-8")
    recipes = re.findall(r'(?s)```yaml title="(\.github/.*?)"\n(.*?)```', page)
    assert recipes
    for name, text in recipes:
        project.write(name, text.replace("OWNER/llm-canary@v1", "./"))
    # actionlint reads only workflows, so the action's steps are dressed as one.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    steps = {"runs-on": "ubuntu-latest", "strategy": {"matrix": {"n": [1]}}, "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": steps}}
    project.write(".github/workflows/steps.yml", yaml.safe_dump(workflow))
    linted = subprocess.run(["actionlint"], cwd=project.folder, capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout + linted.stderr
