"""Each folder here is a user's files, and in `expected.txt` the commands run on them with all that they print.

After changing a message, run with UPDATE_EXPECTED=1 and read the diff.
"""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

FOLDERS = sorted(file.parent for file in Path(__file__).parent.glob("*/expected.txt"))
TIMES = re.compile(r"(?<=, )[\d.]+ m?s(?=\)$)|( +\d+ ms){2}$", re.MULTILINE)


def test_the_folders_are_found():
    assert len(FOLDERS) > 10


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_what_is_printed(folder, project):
    shutil.copytree(folder, project.folder, dirs_exist_ok=True)
    expected = project.read("expected.txt")
    parts = []
    for command in re.findall(r"^\$ llm-canary (.*)", expected, re.MULTILINE):
        done = project.run(*shlex.split(command))
        parts.append(f"$ llm-canary {command}\n{TIMES.sub('…', done.said).strip()}\nexit {done.code}\n")
    assert parts
    if os.environ.get("UPDATE_EXPECTED"):
        (folder / "expected.txt").write_text("\n".join(parts), encoding="utf-8")
    else:
        assert "\n".join(parts) == expected
