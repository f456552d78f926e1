"""The installed command refuses what is past its limits, within a cap on memory and CPU time."""

import re
import subprocess
import sys
import zlib
from importlib import import_module
from itertools import repeat

import pytest

from canary.support import patterns
from tests.conftest import COMMAND, ROOT
from tests.fake_apis import FakeServer, Response
from tests.hostile_inputs import BAIT, HOSTILE, RUN, RUNAWAY, SAYS_HI, Hostile, suite

MEMORY_MIB, CPU_SECONDS = 768, 30
capped = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap on memory")


def assert_refused(project, hostile):
    for name, content in hostile.files.items():
        project.write(name, content() if callable(content) else content)
    caps = f'ulimit -d {MEMORY_MIB * 1024} && ulimit -t {CPU_SECONDS} && exec "$0" {hostile.command}'
    done = subprocess.run(["sh", "-c", caps, COMMAND], cwd=project.folder, capture_output=True, timeout=300)
    for name in hostile.files:
        (project.folder / name).unlink()
    said = " ".join((done.stdout + done.stderr).decode().split())
    assert (done.returncode, hostile.says in said) == (hostile.code, True), said[:1000]
    assert "Traceback" not in said
    assert len(said) < 200_000


@capped
@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_input_is_refused(project, name):
    assert_refused(project, HOSTILE[name])


def packed_forever():
    packer = zlib.compressobj(wbits=31)
    while True:
        yield packer.compress(b"x" * 2**22) + packer.flush(zlib.Z_SYNC_FLUSH)


@capped
@pytest.mark.parametrize(
    ("name", "headers", "chunks"),
    [
        ("http", {}, repeat(b"x" * 2**16)),
        ("http", {"content-type": "text/event-stream"}, repeat((b"data: " + b"x" * 1000 + b"\n\n") * 64)),
        ("http", {"content-encoding": "gzip"}, packed_forever()),
        ("openai", {"content-type": "application/json"}, repeat(b" " * 2**16)),
    ],
    ids=["text", "events", "gzip", "model"],
)
def test_a_server_that_answers_forever_is_stopped(project, name, headers, chunks):
    with FakeServer(Response(headers=headers, chunks=chunks)) as server:
        provider = {"name": name, "options": {"url" if name == "http" else "base_url": server.url}}
        assert_refused(project, Hostile(RUN, 3, "16 MiB", suite(SAYS_HI, provider=provider)))


def constant(path):
    module, _, name = path.partition(":")
    value = import_module(f"canary.{module}")
    for part in name.split("."):
        value = getattr(value, part)
    return value


STATED = {
    "Size of a suite, policy, waivers file or dataset": "support.files:MAX_TEXT_BYTES",
    "Size of a baseline": "drift.sources:MAX_BASELINE_BYTES",
    "Size of a stored result": "results.stored:MAX_RESULT_BYTES",
    "Keys and values in a file": "documents.yaml_nodes:MAX_VALUES",
    "Nesting in a file": "documents.yaml_errors:MAX_DEPTH",
    "What aliases expand to": "documents.yaml_nodes:MAX_ALIASED_VALUES documents.yaml_nodes:MAX_ALIASED_CHARACTERS",
    "Cases, after matrices and datasets": "support.access:TRUSTED.max_cases "
    "documents.suite_expansion:MAX_EXPANDED_CHARACTERS",
    "Values in `defaults`, times the cases": "documents.suite_cases:MAX_DEFAULTED_VALUES",
    "Lines of a dataset, with the commas and opening brackets of a JSON one": "documents.datasets:MAX_PARTS",
    "Columns of a dataset": "documents.datasets.table:MAX_COLUMNS",
    "`repeat`": "cli.options:MAX_REPEAT",
    "Rules in a policy": "documents.policy_loader:MAX_RULES",
    "Includes within includes": "documents.policy_loader:MAX_INCLUDE_DEPTH",
    "Groups within groups": "language.names:MAX_GROUP_DEPTH",
    "Defined values within one another": "language.named_values:MAX_DEPTH language.named_values:MAX_NODES",
    "Operands of one sum or product": "language.builder.expressions:MAX_OPERANDS",
    "A time from now": "language.builder.expressions:MAX_YEARS",
    "Steps whose timestamps are out of order, in a total or count over a time": "engine.windows:KEPT_BEHIND",
    "Length of a sentence": "language.syntax:MAX_SENTENCE_LENGTH",
    "A Japanese sentence, where a quoted text counts as one character": "language.japanese.reading:MAX_LENGTH "
    "language.japanese.reading:MAX_NESTING language.japanese.chart:MAX_PARSES",
    "Nesting in a sentence": "language.english.lowering:MAX_NESTING",
    "Length of a number": "language.english.lowering:MAX_DIGITS",
    "Time on one text": "support.patterns:TIME_LIMIT_SECONDS",
    "Time on all texts": "support.patterns:RESERVE_SECONDS support.patterns:SECONDS_PER_TEXT "
    "support.patterns:SECONDS_PER_CHARACTER",
    "Counted repeats, multiplied": "support.patterns:MAX_REPEATS",
    "References that a JSON Schema follows for one reply": "support.user_schemas:MAX_REFERENCES",
    "Sentences of a reply, and characters of a context, for grounding": "engine.retrieval.grounding:MAX_CLAIMS "
    "engine.retrieval.grounding:MAX_CONTEXT_CHARACTERS",
    "Time of a `python` assertion": "engine.python_checks:TIMEOUT_SECONDS",
    "Size of a reply, a command's output or a bot's trace": "providers.replies:MAX_REPLY_BYTES",
    "Length of a judge's answer": "providers.judge:MAX_ANSWER_CHARACTERS",
    "What a judge is shown of a trace": "engine.hearing:MAX_SHOWN",
    "Redirects": "providers.http_bot:MAX_REDIRECTS",
    "Wait before a retry": "providers.retry:MAX_WAIT_SECONDS",
    "One line, item of a top-level array or other document": "traces.limits:MAX_VALUE_BYTES "
    "traces.limits:MAX_VALUE_PARTS",
    "Nesting in a step": "traces.limits:MAX_DEPTH",
    "Spans within spans": "traces.limits:MAX_SPAN_DEPTH",
    "What a compressed file unpacks to": "traces.limits:MAX_PACKING_RATIO traces.limits:UNPACKED_ALLOWANCE_BYTES",
    "Conversations that `convert --as-suite` takes": "importing.incidents:MAX_CONVERSATIONS",
    "Records before the first step": "traces.limits:MAX_SKIPPED_AT_START",
    "From a call to its result": "traces.limits:RESULT_REACH",
    "Size of a request": "server.settings:MAX_BODY_BYTES server.settings:MAX_UPLOAD_BYTES",
    "Nesting in a request": "server.settings:MAX_BODY_DEPTH",
    "A posted suite": "server.settings:MAX_POSTED_CASES server.settings:MAX_POSTED_CALLS",
    "Work on one request": "server.settings:DEFAULT_TIME_LIMIT server.worker:MAX_MEMORY_BYTES",
}


def test_the_manual_states_the_limits_of_the_code():
    page = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\|[^|\n]*\| ([^|\n]+) \| (\d[^|\n]*) \|$", page, re.MULTILINE)
    units = {" MiB": 2**20, " ms": 0.001, "": 1}
    figures = {
        what: [float(n.replace(",", "")) * units[unit] for n, unit in re.findall(r"(\d[\d,.]*)( MiB| ms|)", limit)]
        for what, limit in rows
    }
    assert figures == {what: pytest.approx(list(map(constant, paths.split()))) for what, paths in STATED.items()}
    assert f"{MEMORY_MIB} MiB and {CPU_SECONDS} s of CPU time" in page


def test_a_stopped_regex_still_decides_ordinary_texts(monkeypatch):
    monkeypatch.setattr(patterns, "RESERVE_SECONDS", 0.05)
    pattern = patterns.Pattern(RUNAWAY, ignore_case=False)
    for _ in range(3):
        with pytest.raises(patterns.PatternTimeoutError, match="slow again and again"):
            pattern.search(BAIT)
    assert pattern.search("b" * 5000 + "a")[0] == "a"
