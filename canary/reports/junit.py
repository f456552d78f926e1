"""JUnit XML, in the dialect that Jenkins and GitLab share."""

from collections import Counter, defaultdict
from html import escape
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from canary.reports.diagnostics import format_diagnostics
from canary.reports.explanation import explain, headline
from canary.reports.items import FAILING, Item
from canary.reports.outline import ReportOutline, outline
from canary.reports.strict import all_warnings
from canary.reports.suite_verdicts import SuiteVerdict
from canary.reports.terminal import explanation_lines
from canary.reports.text import BRIEF, one_line, shorten
from canary.results.stored import AnyResult
from canary.wording.labels import label

MAX_EXPLAINED_BYTES = 15_000_000
"""GitLab refuses a file of 30 MB. Past this, a failure keeps only its one-line message."""
MAX_WARNING_CHARACTERS = 100_000
_OUTCOMES = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(result: AnyResult) -> str:
    report = outline(result)
    suites: defaultdict[str, list[Element]] = defaultdict(list)
    room = MAX_EXPLAINED_BYTES
    for item in report.items:
        suite = one_line(item.case.suite) if item.case else report.subject
        text = "\n".join(explanation_lines(explain(item, BRIEF))) if room > 0 and item.status != "pass" else ""
        room -= len(escape(text, quote=False).encode())
        suites[suite].append(_test_case(item, suite, text, tolerated=result.passed and bool(item.trace)))
    for verdict in report.verdicts:
        suites[next(iter(suites), report.subject)].append(_suite_case(verdict))
    warnings = shorten(format_diagnostics(all_warnings(result)), MAX_WARNING_CHARACTERS)
    statuses = {*report.tally, *(verdict.status for verdict in report.verdicts)}
    if not result.passed and (report.reasons or statuses.isdisjoint(FAILING)):
        suites[next(iter(suites), report.subject)].append(_verdict_case(report, warnings))
    root = Element("testsuites", name=f"llm-canary {report.command}", time=_seconds(result.duration_ms))
    for name, cases in (suites or {report.subject: []}).items():
        _tell_apart(cases)
        seconds = f"{sum(float(case.attrib['time']) for case in cases):.3f}"
        # The schema's timestamp has no zone; ours is UTC.
        element = SubElement(root, "testsuite", _counts(cases), name=name, time=seconds)
        element.set("timestamp", one_line(result.started_at[:19]))
        element.extend(cases)
    if warnings:
        SubElement(root[0], "system-err").text = warnings
    totals = _counts(list(root.iter("testcase")))
    root.attrib |= {name: totals[name] for name in ("tests", "failures", "errors")}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _test_case(item: Item, suite: str, explanation: str, *, tolerated: bool) -> Element:
    case = item.case
    element = Element(
        "testcase",
        classname=one_line(item.group) if item.trace else f"{suite}.{one_line(item.group)}",
        name=one_line(case.case if case else item.name, 400),
        time=_seconds(sum(sample.latency_ms or 0 for sample in case.samples) if case else 0),
    )
    remarks = one_line("; ".join(item.remarks), 400)
    if item.status == "pass":
        if case and remarks:
            SubElement(element, "system-out").text = remarks
        return element
    text = "\n".join(filter(None, [remarks, explanation]))
    if item.status in FAILING and not tolerated:
        tag = "failure" if item.status == "fail" else "error"
        SubElement(element, tag, message=headline(item), type=item.status).text = text
        return element
    if item.status in FAILING:
        SubElement(element, "skipped", message=label("within the allowed share of failures: {why}", why=headline(item)))
    elif item.status in ("skip", "xfail"):
        SubElement(element, "skipped", message=remarks if item.status == "skip" else f"expected failure: {remarks}")
    SubElement(element, "system-out").text = text
    return element


def _suite_case(verdict: SuiteVerdict) -> Element:
    element = Element("testcase", classname="llm-canary", name=verdict.title, time="0.000")
    if tag := {"fail": "failure", "error": "error"}.get(verdict.status):
        SubElement(element, tag, message=verdict.message, type=verdict.status).text = verdict.text
        return element
    if verdict.status == "skip":
        SubElement(element, "skipped", message=verdict.message)
    SubElement(element, "system-out").text = verdict.text
    return element


def _verdict_case(report: ReportOutline, warnings: str) -> Element:
    """A test case for a failure of the run as a whole, without which the report would look green."""
    element = Element("testcase", classname="llm-canary", name=f"verdict of {report.subject}", time="0.000")
    message = " ".join(report.reasons) or f"the {report.command} did not pass"
    outcome = SubElement(
        element, "failure" if report.status == "fail" else "error", message=message, type=report.verdict
    )
    outcome.text = "\n".join(filter(None, [message, warnings]))
    return element


def _tell_apart(cases: list[Element]) -> None:
    """Numbers the cases that share a name, since GitLab would keep only one of them."""
    seen: Counter[tuple[str, str]] = Counter()
    for case in cases:
        key = case.attrib["classname"], case.attrib["name"]
        seen[key] += 1
        if seen[key] > 1:
            case.set("name", f"{key[1]} ({seen[key]})")


def _counts(cases: list[Element]) -> dict[str, str]:
    found = Counter(child.tag for case in cases for child in case)
    return {"tests": str(len(cases))} | {name: str(found[tag]) for name, tag in _OUTCOMES.items()}


def _seconds(milliseconds: float) -> str:
    return f"{milliseconds / 1000:.3f}"
