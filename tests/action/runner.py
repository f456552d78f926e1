"""Runs the steps of action.yml as GitHub's runner would. Only the actions that it `uses` are stood in for."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass

import yaml

from tests.conftest import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))

# The real wheel is built and installed. Its dependencies are lent by the tests' environment, so no network is needed.
OFFLINE_PIP = {
    "PYTHONPATH": sysconfig.get_path("purelib"),
    "PIP_NO_DEPS": "1",
    "PIP_NO_INDEX": "1",
    "PIP_IGNORE_INSTALLED": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one the other way round.
}


@dataclass
class Use:
    code: int
    log: str
    outputs: dict


class Job:
    def __init__(
        self,
        workspace,
        temp,
        github,
        *,
        name="canary",
        run_id=1,
        matrix=None,
        head="shop/bot",
        caches=None,
        python=sys.executable,
    ):
        self.python = str(python)
        self.workspace, self.temp, self.matrix = workspace, temp, matrix
        self.caches = {} if caches is None else caches
        # A runner starts each job with an empty folder. Keeping the installation makes the tests quick.
        for leftover in temp.glob("llm-canary/*.*"):
            leftover.unlink()
        self.summary, self.event = temp / "summary.md", temp / "event.json"
        self.summary.write_text("")
        pull_request = {"number": 7, "head": {"sha": f"{run_id:040x}", "repo": {"full_name": head}}}
        self.event.write_text(json.dumps({"pull_request": pull_request}))
        self.env = {
            **os.environ,
            **OFFLINE_PIP,
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_API_URL": github.url,
            "GITHUB_GRAPHQL_URL": f"{github.url}/graphql",
            "GITHUB_SERVER_URL": github.url,
            "GITHUB_EVENT_PATH": str(self.event),
            "GITHUB_JOB": name,
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_REPOSITORY": "shop/bot",
            "GITHUB_RUN_ID": str(run_id),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_WORKFLOW": "CI",
            "GITHUB_WORKSPACE": str(workspace),
            "HF_HUB_CACHE": str(workspace / "hub"),
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": str(temp),
        }

    def use(self, command=None, *, while_running=None, **inputs):
        """`while_running` gets the process of the step that runs the command."""
        given = {name.replace("_", "-"): value for name, value in inputs.items()}
        given = {"cache-models": "false"} | given | ({} if command is None else {"command": command})
        assert set(given) <= set(ACTION["inputs"])
        self._context = {"github.token": "workflow-token"}
        for name, declared in ACTION["inputs"].items():
            self._context[f"inputs.{name}"] = given.get(name, self._fill(declared["default"]))
        code, log = 0, ""
        for step in ACTION["runs"]["steps"]:
            condition = step.get("if", "True").removeprefix("${{").removesuffix("}}")
            if (code and not re.search(r"always\(|cancelled\(", condition)) or not self._evaluate(condition):
                continue
            if "uses" in step:
                outputs = self._stand_in(step["uses"], {key: self._fill(value) for key, value in step["with"].items()})
            else:
                step_code, said, outputs = self._run(step, while_running if step.get("id") == "run" else None)
                log += said
                code = code or (0 if step.get("continue-on-error") else step_code)
            self._context |= {f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs.items()}
        assert "Traceback" not in log, log
        return Use(code, log, {name: self._fill(output["value"]) for name, output in ACTION["outputs"].items()})

    def _evaluate(self, expression):
        python = re.sub(r"\b(?:inputs|steps|github)\.[\w.-]+", lambda name: f"get({name[0]!r})", expression)
        python = python.replace("&&", "and").replace("!cancelled()", "True").replace("always()", "True")
        names = {"get": lambda name: self._context.get(name, ""), "toJSON": json.dumps, "matrix": self.matrix}
        return eval(python.strip(), names)

    def _fill(self, text):
        return re.sub(r"\$\{\{(.*?)\}\}", lambda found: self._evaluate(found[1]), str(text))

    def _run(self, step, while_running):
        output = self.temp / "output"
        output.write_text("")
        process = subprocess.Popen(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", self._fill(step["run"])],
            cwd=self.workspace,
            env=self.env | {name: self._fill(value) for name, value in step["env"].items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        if while_running:
            while_running(process)
        said = process.communicate(timeout=300)[0]
        outputs = re.findall(r"(?ms)^([\w-]+)<<(\w+)\n(.*?)\n\2$", output.read_text())
        return process.returncode, said, {name: value for name, _, value in outputs}

    def _stand_in(self, action, given):
        name = action.partition("@")[0]
        if name == "actions/setup-python":
            return {"python-path": self.python}
        if name == "actions/cache/save":
            assert given["key"] not in self.caches, "a cache cannot be replaced"
            self.caches[given["key"]] = shutil.copytree(given["path"], self.workspace / given["key"])
            return {}
        assert name == "actions/cache/restore"
        key = next((key for key in reversed(self.caches) if key.startswith(given["restore-keys"])), "")
        if key:
            shutil.copytree(self.caches[key], given["path"], dirs_exist_ok=True)
        return {"cache-matched-key": key}
