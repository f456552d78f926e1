"""The warnings of a result, and `--strict`, which fails on any of them."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

from msgspec import structs

from canary.diagnostics import Diagnostic, Place, diagnostic, warning
from canary.language.syntax import without_warning_mark
from canary.reports.items import unmet_warnings
from canary.reports.suite_verdicts import suite_verdicts
from canary.results.check import CheckResult
from canary.results.common import FAILED, INTERRUPTED
from canary.results.stored import AnyResult
from canary.results.trace import TraceReport
from canary.wording import phrase, say

R = TypeVar("R", bound=AnyResult)


def apply_strict(result: R) -> R:
    """Fails a result that has warnings, and adds an error to its `warnings` so that every report says why."""
    found = all_warnings(result)
    if not found or result.exit_code == INTERRUPTED:
        return structs.replace(result, strict=True)
    # Drop the errors that merged shards bring along, which counted only each shard's own warnings.
    kept = [each for each in result.warnings if each.severity == "warning"]
    why = diagnostic(phrase("report.strict", count=len(found)))
    return structs.replace(result, strict=True, passed=False, exit_code=FAILED, warnings=[*kept, why])


def diagnostics_of(result: AnyResult) -> list[Diagnostic]:
    inner = result.run.warnings if isinstance(result, CheckResult) else []
    return list(dict.fromkeys([*inner, *result.warnings]))


def all_warnings(result: AnyResult) -> list[Diagnostic]:
    return [*(found for found in diagnostics_of(result) if found.severity == "warning"), *warn_level_findings(result)]


def warn_level_findings(result: AnyResult) -> list[Diagnostic]:
    """One warning for each warn-level rule, assertion or kind of drift, however often it was found."""
    noun = "trace" if isinstance(result, TraceReport) else "case"
    # A gate's figure for one shard says nothing about the whole run.
    gates = [] if result.shard else [each for each in suite_verdicts(result) if each.status == "warn"]
    return [warning(each.message, each.place) for each in gates] + [
        warning(
            phrase("report.found_in", what=what, number=phrase(f"common.unit.{noun}", count=f"{number:,}")),
            Place(place.file, place.line) if place else None,
        )
        for (what, place), number in Counter(_findings(result)).items()
    ]


def _findings(result: AnyResult) -> Iterator[tuple[str, Place | None]]:
    if isinstance(result, TraceReport):
        for trace in result.traces:
            broken = (v for v in trace.violations if v.severity == "warning" and v.waiver is None)
            for rule, place, is_unjudged in dict.fromkeys((v.rule, v.rule_place, v.is_unjudged) for v in broken):
                code = "judge.rule_unjudged" if is_unjudged else "report.rule_broken"
                yield say(phrase(code, rule=without_warning_mark(rule))), place
        return
    wording: dict[object, str] = {}  # one wording per place, since each dataset row fills in other values
    for case in (result.run if isinstance(result, CheckResult) else result).results:
        if case.status != "xfail":
            for assertion in unmet_warnings(case):
                what = say(
                    phrase("report.not_met", expected=without_warning_mark(assertion.expected) or assertion.message)
                )
                yield wording.setdefault(assertion.place or what, what), assertion.place
    if isinstance(result, CheckResult):
        warned = (drift for drift in result.drifts if drift.severity == "warning" and not drift.evidence)
        drifted = dict.fromkeys((drift.kind, drift.key) for drift in warned)
        for kind, _ in drifted:
            yield "in the baseline, but no longer in the suite" if kind == "vanished" else f"{kind} drift", None
