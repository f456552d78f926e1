"""What is done with a posted suite or trace. These functions run in a worker process."""

from typing import Any, cast

from msgspec import Struct, structs

from canary.auditing.report import build_report
from canary.auditing.tally import Auditor, open_judge
from canary.diagnostics import InputError, Place, UnavailableError
from canary.documents.policy_loader import read_policy
from canary.documents.suite import Suite
from canary.documents.suite_loader import read_suite
from canary.documents.yaml_document import Document, document_from_data, parse_document
from canary.drift.checking import Overrides, check_suite
from canary.drift.recording import record_suite
from canary.drift.sampling import most_samples
from canary.drift.sources import Snapshot
from canary.drift.updating import Update
from canary.results.check import CheckResult
from canary.results.run import RunResult
from canary.results.trace import TraceReport
from canary.running.options import RunOptions
from canary.running.runner import run_suites
from canary.server.bodies import CheckBody, TraceBody, decode_body
from canary.server.policy_text import portable_text
from canary.server.settings import MAX_POSTED_CALLS, POSTED_SUITE
from canary.support.access import Access
from canary.support.files import decode_text
from canary.traces.reading import read_value

POSTED_TRACE = "trace"
"""What 0.4 called each of them in the history."""


class Allowance(Struct, frozen=True):
    """What a worker is told of the settings, which is not the token."""

    access: Access
    seconds: float


def run_posted(body: bytes, allowance: Allowance) -> RunResult:
    result = run_suites([_suite(_document(body), allowance)], RunOptions(time_limit=allowance.seconds))
    for case in result.results:
        case.rerun = None
    return cast(RunResult, _without_source_lines(result))


def record_posted(body: bytes, snapshot: Snapshot, allowance: Allowance) -> Update:
    suite = _suite(_document(body), allowance)
    recording = record_suite(suite, snapshot, RunOptions(time_limit=allowance.seconds))
    if recording.update is None:
        raise UnavailableError(recording.diagnostics)
    return recording.update


def check_posted(body: bytes, snapshot: Snapshot, allowance: Allowance) -> CheckResult:
    posted = decode_body(body, CheckBody)
    suite = _suite(document_from_data(posted.suite, POSTED_SUITE), allowance)
    overrides = Overrides(similarity_threshold=posted.similarity_threshold, cost_drift=posted.cost_drift_ratio)
    result = check_suite(suite, snapshot, RunOptions(time_limit=allowance.seconds), overrides)
    return cast(CheckResult, _without_source_lines(result))


def trace_posted(body: bytes, allowance: Allowance) -> tuple[TraceReport, dict[int, bytes], str]:
    """The report, its traces' packed steps, and the policy's text."""
    posted = decode_body(body, TraceBody)
    policy = read_policy(document_from_data(posted.policy, "<policy>"), allowance.access)
    auditor = Auditor(policy, open_judge(policy, most_questions=MAX_POSTED_CALLS), timelines=True, whole_steps=True)
    auditor.check(read_value(posted.steps, POSTED_TRACE, warn=auditor.tally.diagnostics.append), POSTED_TRACE)
    report = build_report(auditor.tally, policy)
    report.policy = POSTED_TRACE
    return report, auditor.tally.kept_steps(), portable_text(policy, auditor.redactor)


def _without_source_lines(value: Any) -> Any:
    """A posted suite is mostly one line, so each place would store all of it, with any credentials that went unused."""
    if isinstance(value, Place):
        return structs.replace(value, source_line="")
    if isinstance(value, list | tuple):
        return type(value)(map(_without_source_lines, value))
    if isinstance(value, Struct):
        parts = ((name, getattr(value, name)) for name in value.__struct_fields__)
        return structs.replace(value, **{name: _without_source_lines(part) for name, part in parts if part})
    return value


def _document(body: bytes) -> Document:
    return parse_document(decode_text(body, POSTED_SUITE), POSTED_SUITE)


def _suite(document: Document, allowance: Allowance) -> Suite:
    suite = read_suite(document, allowance.access)
    calls = len(suite.providers) * sum(max(case.repeat, most_samples(case)) * len(case.turns) for case in suite.cases)
    if calls > MAX_POSTED_CALLS:
        raise InputError(
            f"this suite makes {calls:,} calls, and the server's limit is {MAX_POSTED_CALLS:,}",
            Place(POSTED_SUITE),
            "split it, or run it with `llm-canary run --server`",
        )
    return suite
