"""Judging a step before it is taken, and saying why not. The hook and `Guard` share this."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from canary.diagnostics import language_at
from canary.engine.trace_run import TraceRun
from canary.results.common import Violation
from canary.support.redaction import Redactor
from canary.traces.failure import REFUSAL
from canary.traces.step import Step
from canary.wording import phrase, say

TRIED_ALONE = 8
"""How many of the latest unsettled calls are also tried as the only one to succeed."""


class Unsettled(Struct, frozen=True):
    """A call that may succeed. Otherwise it is yet to happen or, if it `has_ended`, it failed."""

    step: Step
    has_ended: bool = False


def objections(run: TraceRun, later: Sequence[Step | Unsettled], step: Step) -> list[Violation]:
    """What `step` would break after `run` and the `later` steps, however the unsettled ones among them turn out.

    So a call under way counts against limits, and permits nothing. `run` stays as it is.
    """
    found: list[Violation] = []
    for steps in _courses(later):
        ahead = run.fork()
        ahead.feed(steps)
        found += [new for new in ahead.try_step(replace(step)) if all(new.rule != old.rule for old in found)]
    return found


def _courses(later: Sequence[Step | Unsettled]) -> Iterator[list[Step]]:
    unsettled = [at for at, each in enumerate(later) if isinstance(each, Unsettled)]
    for succeeding in dict.fromkeys([(), tuple(unsettled), *((at,) for at in unsettled[-TRIED_ALONE:])]):
        yield [
            replace(each) if isinstance(each, Step) else replace(each.step, failed=at not in succeeding)
            for at, each in enumerate(later)
            if isinstance(each, Step) or each.has_ended or at in succeeding
        ]


def reasons(
    found: Iterable[Violation],
    severity: str,
    redactor: Redactor,
    code: str = "hook.would_break",
    *,
    with_place: bool = False,
) -> tuple[str, ...]:
    def worded(violation: Violation) -> str:
        because = violation.reason if violation.reason and violation.reason not in violation.sentence else None
        place = violation.rule_place.short if with_place and violation.rule_place else None
        rule = phrase("hook.rule", sentence=violation.sentence, because=because, place=place)
        return redactor.text(say(phrase(code, rule=rule, message=violation.message), language_at(violation.rule_place)))

    return tuple(dict.fromkeys(worded(violation) for violation in found if violation.severity == severity))


def refusal_text(why: Iterable[str]) -> str:
    """For the model. Its opening stays in English, since `trace` knows a refused call by it."""
    return "\n".join([f"{REFUSAL}.", *why, say(phrase("hook.what_next"))])
