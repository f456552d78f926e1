"""Talking to the GitHub Actions runner.

Installing and commenting must work without llm-canary, and on the runner's own Python. So those scripts use only the
standard library, as of Python 3.9.
"""

import hashlib
import os
import secrets
import sys
from pathlib import Path


def scratch() -> Path:
    """A folder that the uses of the action in one job share. The runner empties it between jobs."""
    folder = Path(os.environ["RUNNER_TEMP"], "llm-canary")
    folder.mkdir(exist_ok=True)
    return folder


def digest(*texts: str) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]


def set_output(name: str, value: object) -> None:
    end = secrets.token_hex(16)
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as file:
        file.write(f"{name}<<{end}\n{value}\n{end}\n")


def annotate(level: str, message: str) -> None:
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    # The runner reads UTF-8, whatever the code page of a Windows machine.
    sys.stdout.buffer.write(f"::{level} title=llm-canary::{escaped}\n".encode(errors="replace"))
    sys.stdout.flush()
