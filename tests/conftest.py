import json
import os
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import warm

ROOT = Path(__file__).resolve().parent.parent
COMMAND = str(Path(sys.executable).with_name("llm-canary"))

# Container images often turn bytecode off, and each of the thousands of commands below would then compile anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


NEED_MODELS = (
    "tests/models/test_similarity.py",
    "tests/models/test_store.py",
    "tests/drift/test_accuracy.py",
    "tests/drift/test_engines.py",
    "tests/server/test_guards.py::test_no_model_is_downloaded",
    "tests/drift/test_check.py::test_a_rewording_passes",
    "tests/test_docs.py::test_the_commands_do_what_the_page_shows[docs/drift.md]",
    "tests/test_docs.py::test_the_commands_do_what_the_page_shows[docs/models.md]",
)


def pytest_runtest_setup(item):
    if item.nodeid.startswith(NEED_MODELS) and not find_spec("onnxruntime"):
        pytest.skip("ONNX Runtime has no build for this Python")


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    """No test may reach the developer's accounts or server, or write to the CI job that runs it."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "AZURE_OPENAI_", "ANTHROPIC_", "CANARY_", "GITHUB_", "GITLAB_", "CI_")):
            monkeypatch.delenv(name)
    for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES", "LLM_CANARY_LANG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}")


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def said(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


class Project:
    """A folder of a user's files, and the installed command run in it."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        """Text and bytes are written as they are, anything else as JSON."""
        if not isinstance(content, str | bytes):
            content = json.dumps(content, ensure_ascii=False)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def run(self, *args, env=None, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        code, out, err = warm.run([COMMAND, *map(str, args)], self.folder, os.environ | (env or {}), data)
        result = Done(code, out.decode(errors="replace"), err.decode(errors="replace"))
        assert "Traceback (most recent" not in result.err, result.err
        return result


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
