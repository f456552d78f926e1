"""Warning of a case that passed on a reply which looks like the bot's own failure.

It is no error, since a bot's structured reply may be just this, and a suite may test it on purpose.
"""

import re
from collections.abc import Iterator, Mapping

from canary.diagnostics import Diagnostic, counted, warning
from canary.providers.signals import failure_in
from canary.results.run import CaseResult
from canary.running.expectations import expects_content
from canary.running.selection import Job
from canary.support.json_in_text import parse_json
from canary.support.redaction import excerpt

_BOTS = ("command", "http", "python")
_OPENING = re.compile(
    r"\s*(?:(?P<page><(?:!doctype html|html)\b)|(?P<nothing>(?:false|null)\s*\Z)|[{\[])", re.IGNORECASE
)


def failed_replies(cases: Mapping[Job, CaseResult]) -> Iterator[Diagnostic]:
    """One warning for each bot."""
    by_bot: dict[tuple[int, str], list[tuple[Job, str]]] = {}
    for job, result in cases.items():
        if job.provider.name in _BOTS and (sign := _first_sign(result)) and not expects_content(tuple(job.rules)):
            by_bot.setdefault((id(job.suite), job.provider.key), []).append((job, sign))
    for (job, sign), *others in by_bot.values():
        more = f" (and {counted(len(others), 'more case')})" if others else ""
        yield warning(
            f"{job.key}{more} passed, but the bot may have failed: its reply {sign}",
            job.case.place,
            'check the bot; if this reply is meant, assert what it holds, such as: json.error contains "not found"',
        )


def _first_sign(result: CaseResult) -> str | None:
    passed = (sample for sample in result.samples if result.status == "pass" and sample.status == "pass")
    for reply in (reply for sample in passed for reply in sample.replies or [sample.output]):
        if sign := _sign(reply):
            return f"{sign}: {excerpt(' '.join(reply[:1000].split()), 100)}"
    return None


def _sign(reply: str) -> str | None:
    opening = _OPENING.match(reply)
    if opening is None:
        return None
    if opening.lastgroup:
        return "is a web page" if opening["page"] else "holds no answer"
    if not (value := parse_json(reply)):
        return "holds no answer"
    return "reports an error" if failure_in(value) else None
