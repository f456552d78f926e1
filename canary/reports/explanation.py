"""Explains why an item got its verdict. The wording is built here, and each report format only lays it out."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, structs

from canary.diagnostics import Place
from canary.language.syntax import without_warning_mark
from canary.reports.differences import DiffSpan, compare
from canary.reports.figures import duration, money
from canary.reports.items import Item, ItemStatus, unmet_warnings
from canary.reports.steps import ShownStep, show_steps
from canary.reports.text import BRIEF, TIGHT, SizeLimits, one_line, shorten, visible
from canary.results.check import Drift, Rewording
from canary.results.common import Violation
from canary.results.run import AssertionResult, CaseResult
from canary.results.trace import TraceResult
from canary.wording.labels import label, label_count

_GIVE_THEIR_SCORE = ("reply.judged", "reply.similarity")


class Detail(Struct):
    label: str
    text: str
    kind: Literal["text", "hint", "command"] = "text"


class Problem(Struct, kw_only=True):
    status: ItemStatus
    message: str
    place: Place | None = None
    """The place of the rule or assertion."""
    log_place: Place | None = None
    """The place of the offending step in the log."""
    rule: str | None = None
    facts: list[Detail] = []
    change: list[DiffSpan] = []
    steps: list[ShownStep] = []


class ItemExplanation(Struct, kw_only=True):
    """Texts are already escaped with `visible` and cut to size. Places are not."""

    problems: list[Problem]
    unlisted: int = 0
    conversation: list[ShownStep] = []
    facts: list[Detail] = []


def explain(item: Item, room: SizeLimits = BRIEF, *, with_passes: bool = False) -> ItemExplanation:
    if item.trace:
        return _explain_trace(item.trace, room)
    case = item.case
    problems = [*(_case_problems(case, room, with_passes) if case else ()), *(_drift(d, room) for d in item.drifts)]
    if with_passes:
        problems += (_rewording(rewording, room) for rewording in item.reworded)
    problems.sort(key=lambda problem: ("fail", "error", "warn", "xfail", "pass").index(problem.status))
    explanation = ItemExplanation(problems=problems[: room.problems], unlisted=max(len(problems) - room.problems, 0))
    if case:
        offending = {v.step for assertion in case.assertions for v in assertion.violations if v.step}
        explanation.conversation = show_steps(case.conversation, offending, room)
        explanation.facts = _case_facts(case, explanation.problems, room, with_usage=with_passes)
    _say_actual_once(explanation.problems)
    commands = [("accept", command) for command in dict.fromkeys(drift.accept for drift in item.drifts)]
    if case and item.status not in ("pass", "skip"):
        commands.append(("rerun", case.rerun))
    explanation.facts += [Detail(name, visible(command), "command") for name, command in commands if command]
    if any(drift.accept for drift in item.drifts) and _fails_an_assertion(case):
        explanation.facts += _facts(room, hint="accepting changes only the baseline: the assertion must change too")
    return explanation


def _fails_an_assertion(case: CaseResult | None) -> bool:
    if not case or case.status != "fail":
        return False
    return any(assertion.status == "fail" and assertion.severity == "error" for assertion in case.assertions)


def _say_actual_once(problems: list[Problem]) -> None:
    """Replaces a long reply with "(as above)" when several assertions in a row would show it."""
    earlier = None
    for fact in (fact for problem in problems for fact in problem.facts if fact.label == "actual"):
        if fact.text != earlier:
            earlier = fact.text
        elif len(fact.text) > 100 or "\n" in fact.text:
            fact.text = "(as above)"


def headline(item: Item) -> str:
    """The first problem in one line."""
    problems = explain(item, TIGHT).problems
    return one_line(problems[0].message) if problems else ""


def _facts(room: SizeLimits, **texts: str | None) -> list[Detail]:
    return [
        Detail(name, _fit(text, room) if text.strip() else "(empty)", "hint" if name == "hint" else "text")
        for name, text in texts.items()
        if text is not None
    ]


def _fit(text: str, room: SizeLimits) -> str:
    return visible(shorten(text, room.characters, room.lines)).rstrip("\n")


def _case_problems(case: CaseResult, room: SizeLimits, with_passes: bool) -> Iterator[Problem]:
    shown = [assertion for assertion in case.assertions if with_passes or not assertion.passed]
    if case.error and not any(a.status == "error" and a.message in case.error for a in shown):
        hint = _facts(room, hint=case.hint or None)
        yield Problem(status="error", message=_fit(case.error, room), place=_without_source(case.place), facts=hint)
    unmet_here = {(assertion.place, assertion.expected, assertion.turn) for assertion in shown if not assertion.passed}
    shown += (a for a in unmet_warnings(case) if (a.place, a.expected, a.turn) not in unmet_here)
    for assertion in shown:
        yield _assertion(assertion, case, room)


def _assertion(assertion: AssertionResult, case: CaseResult, room: SizeLimits) -> Problem:
    turn = f"turn {assertion.turn}: " if assertion.turn else ""
    score = None
    if assertion.score is not None:
        score = f"{assertion.score:.3g}" + (f" by {assertion.measure}" if assertion.measure else "")
    if assertion.passed:
        message = _fit(turn + (assertion.expected or assertion.message), room)
        return Problem(status="pass", message=message, facts=_facts(room, score=score))
    status: ItemStatus = "error" if assertion.status == "error" else "fail"
    if assertion.severity == "warning":
        status = "warn"
    elif case.status == "xfail":
        status = "xfail"
    if assertion.code in _GIVE_THEIR_SCORE:
        score = None
    expected = without_warning_mark(assertion.expected)
    facts = _facts(room, expected=expected or None, actual=assertion.actual, score=score)
    for violation in assertion.violations[: room.problems]:
        said = violation.message == assertion.message
        facts += _facts(room, at=_step_name(violation) + ("" if said else f": {violation.message}"))
    facts += _facts(room, because=assertion.reason or None, hint=assertion.hint or None)
    return Problem(status=status, message=_fit(turn + assertion.message, room), place=assertion.place, facts=facts)


def _case_facts(case: CaseResult, problems: list[Problem], room: SizeLimits, *, with_usage: bool) -> list[Detail]:
    facts = _facts(room, row=case.row.short if case.row else None)
    if not case.conversation:
        facts += _facts(room, prompt=case.prompt or None)
    if with_usage:
        facts += _facts(room, thinking=case.reasoning or None)
    if case.status != "skip" and (case.output or case.assertions or not case.error):
        reply = _facts(room, reply=case.output)
        said = {fact.text for problem in problems for fact in problem.facts if fact.label == "actual"}
        said.update(step.text for step in case.conversation[-1:] if len(step.text) <= room.step_characters)
        said.update("".join(span.new for span in problem.change) for problem in problems if problem.change)
        facts += [fact for fact in reply if fact.text not in said]
    if with_usage and case.status != "skip":
        facts.append(Detail("usage", one_line(_usage(case))))
    return facts


def _usage(case: CaseResult) -> str:
    parts = [] if case.latency_ms is None else [duration(case.latency_ms)]
    parts.append(f"cost {money(case.cost_usd)}" + (" when it was cached" if case.cached else ""))
    if case.judge_cost_usd != 0:
        parts.append(f"judge cost {money(case.judge_cost_usd)}")
    sides = (("in", case.input_tokens), ("out", case.output_tokens))
    if tokens := " and ".join(f"{number:,} {side}" for side, number in sides if number is not None):
        tokens += f" ({case.reasoning_tokens:,} of them reasoning)" if case.reasoning_tokens else ""
        parts.append(f"tokens {tokens}" + (" (estimated)" if case.tokens_estimated else ""))
    if case.finish_reason:
        parts.append(f"finish reason {case.finish_reason}")
    if case.judge_input_tokens:
        parts.append(f"judge tokens {case.judge_input_tokens:,} in and {case.judge_output_tokens:,} out")
    return ", ".join(parts)


def _drift(drift: Drift, room: SizeLimits) -> Problem:
    kind = f"{drift.kind} drift" if drift.kind in ("output", "cost", "tools") else drift.kind
    title = kind + (f" ({drift.finding})" if drift.finding else "") + (f" in turn {drift.turn}" if drift.turn else "")
    problem = Problem(
        status="fail" if drift.severity == "error" else "warn",
        message=_fit(f"{title}: {drift.message}", room),
        place=_without_source(drift.place),
    )
    if drift.asked:
        problem.message += f" (in {drift.asked} answers in a row)"
    if drift.recorded and drift.current and drift.recorded != drift.current:
        problem.change = _fit_change(compare(drift.recorded, drift.current), room)
    else:
        problem.facts = _facts(room, recorded=drift.recorded, current=drift.current)
    return problem


def _rewording(rewording: Rewording, room: SizeLimits) -> Problem:
    message = "the answer changed and passed" + (f" in turn {rewording.turn}" if rewording.turn else "")
    change = _fit_change(compare(rewording.recorded, rewording.current), room)
    return Problem(status="pass", message=message, change=change)


def _fit_change(spans: list[DiffSpan], room: SizeLimits) -> list[DiffSpan]:
    """Cuts after comparing, so that a change in the middle of a long text still shows."""
    kept: list[DiffSpan] = []
    used = 0
    for span in spans:
        if used > 2 * room.characters:
            return [*kept, DiffSpan(" […]", " […]")]
        kept.append(DiffSpan(*(visible(shorten(text, room.characters // 2, room.lines)) for text in span)))
        used += max(map(len, kept[-1]))
    return kept


def _explain_trace(trace: TraceResult, room: SizeLimits) -> ItemExplanation:
    # Take each rule's first violation before any rule's second, so that the cap does not hide a whole rule.
    turns: dict[str, int] = {}
    ranks = []
    for index, violation in enumerate(trace.violations):
        turns[violation.rule] = turns.get(violation.rule, 0) + 1
        ranks.append((turns[violation.rule], violation_status(violation) != "fail", index))
    chosen = sorted(rank[1:] for rank in sorted(ranks)[: room.problems])
    problems = [_violation(trace.violations[index], trace, room) for _, index in chosen]
    return ItemExplanation(problems=problems, unlisted=len(trace.violations) - len(problems) + trace.omitted)


def violation_status(violation: Violation) -> ItemStatus:
    if violation.waiver is not None:
        return "waived"
    return "warn" if violation.severity != "error" else "error" if violation.is_unjudged else "fail"


def _violation(violation: Violation, trace: TraceResult, room: SizeLimits) -> Problem:
    place, log_place = violation.rule_place, Place(trace.source, violation.line or 0)
    where = " ".join(filter(None, (log_place.short, violation.pointer)))
    labelled = violation.rule != violation.sentence and violation.sentence not in violation.rule
    facts = _facts(
        room,
        rule=f"{violation.rule}: {violation.sentence}" if labelled else violation.rule,
        because=violation.reason if violation.reason and not _quotes(violation.rule, violation.reason) else None,
        at=f"{where}, {_step_name(violation)}",
        waived=violation.waiver,
        hint=violation.hint or None,
    )
    return Problem(
        status=violation_status(violation),
        message=_fit(violation.message, room),
        place=_without_source(place) if place and violation.sentence in place.source_line else place,
        log_place=log_place,
        rule=violation.rule,
        facts=facts,
        steps=show_steps(violation.context, {violation.step}, room),
    )


def _quotes(rule: str, reason: str) -> bool:
    return f'"{reason}"' in rule or f"理由：「{reason}」" in rule


def _without_source(place: Place | None) -> Place | None:
    """Drops the source line, where showing it would add nothing."""
    return structs.replace(place, source_line="") if place else None


def _step_name(violation: Violation) -> str:
    return label("step {number}", number=violation.step) if violation.step else label("the end of the trace")


def more_problems(explanation: ItemExplanation) -> str:
    return label("and {more}", more=label_count(explanation.unlisted, "more finding"))
