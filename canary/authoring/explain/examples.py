"""Choosing the examples of a rule: only those that the engine confirms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import DecimalException
from typing import Any

from canary.authoring.explain import limit_pairs, order_pairs, shape_pairs
from canary.authoring.explain.drafts import Draft, NoExampleError, TooLongError
from canary.authoring.explain.lines import lines_of
from canary.authoring.explain.model import Example
from canary.authoring.explain.step_maker import StepMaker
from canary.authoring.explain.wording import Wording
from canary.authoring.supported import is_supported_rule, is_supported_test
from canary.diagnostics import InputError
from canary.documents.policy import ToolDefinition
from canary.engine.checker import check_example
from canary.language import ir

_CANDIDATES: dict[type, Callable[[Any, StepMaker], Iterator[order_pairs.Candidate]]] = {
    ir.Never: order_pairs.never,
    ir.Precedence: order_pairs.precedence,
    ir.Ban: order_pairs.ban,
    ir.Response: order_pairs.response,
    ir.Order: order_pairs.order,
    ir.Provenance: order_pairs.provenance,
    ir.Count: limit_pairs.count,
    ir.Distinct: limit_pairs.distinct,
    ir.Position: shape_pairs.position,
    ir.Alone: shape_pairs.alone,
    ir.Budget: limit_pairs.budget,
    ir.Failure: order_pairs.failure,
}
"""An operator that is not listed is explained without examples."""


@dataclass
class Examples:
    passing: Example | None = None
    failing: Example | None = None
    too_long: bool = False
    thorough: bool = True
    """False if the rule has a part that the search does not support, so an example may have been missed."""


def find_examples(
    subject: ir.Rule | ir.Failure, failures: Sequence[ir.Failure], tools: Mapping[str, ToolDefinition], say: Wording
) -> Examples:
    """Returns the first passing and failing pair that the engine confirms, or else any single traces that it did."""
    body: ir.Node
    if isinstance(subject, ir.Failure):
        body, rule, titles = subject, ir.Rule(ir.Never(ir.Call(subject.tools, "failed"))), "title.failure"
        maker = StepMaker(body, [other for other in failures if other != subject], tools, say)
        failures = [subject, *failures]
    else:
        body, rule, titles = subject.body, subject, f"title.{subject.severity}"
        maker = StepMaker(body, failures, tools, say)

    reads_clock = any(not (now.clock and now.clock.now) for now in ir.find(body, ir.Now))
    needs_times = reads_clock or any(window.unit == "seconds" for window in ir.find(body, ir.Window))

    asks_judge = any(ir.find(body, ir.Judged))

    def timed(step: Draft) -> Draft:
        return step.at(0) if needs_times and step.seconds is None else step

    def confirmed(drafts: list[Draft], passes: bool) -> Example | None:
        # A run of equal steps repeats one draft, which is converted only once.
        written = {id(draft): draft for draft in drafts}
        native = {key: [timed(step).native() for step in maker.with_earlier_steps(it)] for key, it in written.items()}
        lines = tuple(line for draft in drafts for line in native[id(draft)])
        steps, violations = check_example(rule, failures, lines)
        if not steps or bool(violations) == passes or (asks_judge and any(it.is_unchecked for it in violations)):
            return None
        broken_at = violations[0].step if violations else None
        title = say(f"{titles}.{'passes' if passes else 'at' if broken_at else 'end'}", step=f"{broken_at or 0:,}")
        return Example(lines, lines_of(lines, steps, broken_at, say, dated=reads_clock), title)

    known = not isinstance(body, ir.TraceBody) or is_supported_rule(body)
    found = Examples(thorough=known and all(map(is_supported_test, _tests_of(body))))
    for passing, failing in _pairs(body, maker, found):
        try:
            pair = Examples(confirmed(passing, True), confirmed(failing, False))
        except (NoExampleError, InputError) as error:  # no step can hold the value, such as a cost that is text
            found.too_long |= isinstance(error, TooLongError)
            continue
        if pair.passing and pair.failing:
            return pair
        found.passing, found.failing = found.passing or pair.passing, found.failing or pair.failing
    return found


def _tests_of(body: ir.Node) -> Iterator[ir.SingleTest]:
    return (node for node in ir.find(body, ir.Node) if isinstance(node, ir.SingleTest))


def _pairs(body: ir.Node, maker: StepMaker, found: Examples) -> Iterator[order_pairs.Pair]:
    try:
        for candidate in _CANDIDATES[type(body)](body, maker) if type(body) in _CANDIDATES else ():
            try:
                yield candidate()
            except (NoExampleError, DecimalException) as error:
                found.too_long |= isinstance(error, TooLongError)
    except (NoExampleError, DecimalException) as error:
        found.too_long |= isinstance(error, TooLongError)
