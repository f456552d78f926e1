"""Runs the manual.

On each page, in order and in a fresh folder that holds `examples/`: a fenced block with `title="name"` is written to
that file, and each `$ command` of a `console` block is run. The lines under a command must appear in its output, in
order; `...` stands for any text. It must exit 0, or N where it ends in `# exit N`.
"""

import os
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from tests.conftest import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")])
ELAPSED = r"\d[\d,.]* ?(?:ms|s)\b"


def name(page):
    return page.relative_to(ROOT).as_posix()


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def fences(page):
    return [token for token in tokens(page) if token.type == "fence"]


def commands(block):
    for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *shown = entry.splitlines()
        code = re.search(r"# exit (\d+)$", command)
        yield command, int(code[1]) if code else 0, [line for line in shown if line.strip() not in ("", "...")]


def pattern(line):
    pieces = re.split(rf"(\.\.\.|{ELAPSED}|\s+)", line.strip())
    return "".join(
        ".*" if piece == "..." else r"\s*" if piece.isspace() else ELAPSED if number % 2 else re.escape(piece)
        for number, piece in enumerate(pieces)
    )


def first_missing(shown, output):
    lines = iter(output.splitlines())
    return next((line for line in shown if not any(re.search(pattern(line), real) for real in lines)), None)


def test_a_line_that_is_absent_or_out_of_order_is_noticed():
    output = "PASS  a (12 ms)\nFAIL  b\n"
    assert first_missing(["PASS a (0.3 s)", "FAIL ..."], output) is None
    assert first_missing(["FAIL b", "PASS a"], output) == "PASS a"
    assert first_missing(["PASS  b"], output) == "PASS  b"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(block.info.startswith("console") for block in fences(page))], ids=name
)
def test_the_commands_do_what_the_page_shows(page, project):
    shutil.copytree(ROOT / "examples", project.folder / "examples", ignore=shutil.ignore_patterns(".canary"))
    for block in fences(page):
        if title := re.search(r'title="([^"]+)"', block.info):
            project.write(title[1], block.content)
        for command, code, shown in commands(block.content) if block.info.startswith("console") else ():
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", command],
                cwd=project.folder,
                env=os.environ | {"PYTHONUNBUFFERED": "1", "XDG_STATE_HOME": str(project.folder / ".state")},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                timeout=600,
            )
            where = f"{name(page)}:{block.map[0] + 1}: $ {command}\n{done.stdout}"
            assert done.returncode == code, where
            assert first_missing(shown, done.stdout) is None, where


def anchors(page):
    parsed = tokens(page)
    titles = (parsed[number + 1].content for number, token in enumerate(parsed) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    parser = MarkdownIt()
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = [parser.normalizeLinkText(url) for each in inline if (url := each.attrGet("href") or each.attrGet("src"))]
    broken = []
    for target in (target for target in targets if ":" not in target):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        if not file.exists() or (anchor and anchor not in anchors(file)):
            broken.append(target)
    assert not broken
