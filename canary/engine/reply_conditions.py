"""Conditions on a reply, and what to say when they do not hold."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from msgspec import Struct

from canary.diagnostics import nearest
from canary.engine.conditions import Conditions
from canary.engine.observed import Observed
from canary.engine.values import MISSING, Undecided, Verdict, show
from canary.language import ir
from canary.language.printer import amount, path_text, sentence
from canary.language.spelling import nfc
from canary.support.json_in_text import find_json
from canary.support.paths import value_at
from canary.support.patterns import PatternTimeoutError, compile_pattern
from canary.support.redaction import excerpt

UNKNOWN_COST = Undecided(
    "the cost of this reply is unknown",
    "give the model's `price` in the provider's options, or have the bot report its cost",
    unavailable=True,
)
_NO_JSON = Undecided("the reply holds no JSON", "ask for JSON in the prompt, or test `output` instead")
_NOT_TIMED = Undecided("a cached answer has no latency", "run without --cache to check it", unavailable=True)


class Opinion(Struct, frozen=True):
    """What a judge, a model or a user's function said of the reply."""

    verdict: Verdict
    detail: str = ""
    score: float | None = None
    measure: str | None = None


@dataclass
class Answer:
    observed: Observed
    opinions: dict[ir.Condition, Opinion] = field(default_factory=dict)

    @cached_property
    def json(self) -> Any:
        found = find_json(self.observed.output)
        return found.value if found else MISSING


def _or(value: object, otherwise: Undecided) -> object:
    return otherwise if value is None else value


def _uncounted(name: str) -> Undecided:
    return Undecided(f"the provider reported no {name}", unavailable=True)


_READERS: dict[str, Callable[[Observed], Any]] = {
    "output": lambda seen: seen.output,
    "latency": lambda seen: _or(seen.latency_ms, _NOT_TIMED),
    # Rounded, since a sum of floats may lie a hair above the limit that it equals.
    "cost": lambda seen: UNKNOWN_COST if seen.cost_usd is None else round(seen.cost_usd, 12),
    "input tokens": lambda seen: _or(seen.input_tokens, _uncounted("input tokens")),
    "output tokens": lambda seen: _or(seen.output_tokens, _uncounted("output tokens")),
    "finish reason": lambda seen: MISSING if seen.finish_reason is None else seen.finish_reason,
}


class ReplyConditions(Conditions[Answer]):
    def reader(self, source: ir.Field | ir.Latest) -> Callable[[Answer], Any]:
        assert isinstance(source, ir.Field)
        if source.root == "json":
            return lambda answer: _NO_JSON if answer.json is MISSING else value_at(answer.json, source.path)
        read = _READERS[source.root]
        return lambda answer: read(answer.observed)

    def when_missing(self, test: ir.Test, subject: Answer) -> Verdict:
        assert isinstance(test.subject, ir.Field)
        if test.operator == "exists":
            return False
        if test.subject.root != "json":
            return Undecided(f"this provider gives no {test.subject.root}", "remove this test")
        return Undecided(f"the reply has no {sentence(test.subject)}", _nearby_fields(subject.json, test.subject.path))

    def other_test(self, condition: ir.Condition) -> Callable[[Answer], Verdict]:
        if isinstance(condition, ir.IsJson):
            return lambda answer: answer.json is not MISSING
        if isinstance(condition, ir.FitsSchema):
            return lambda answer: _against_schema(condition, answer).verdict
        return lambda answer: answer.opinions[condition].verdict

    def finding(self, test: ir.Condition, answer: Answer) -> str:
        """What one test found."""
        if isinstance(test, ir.IsJson):
            return "the reply holds no JSON" if answer.json is MISSING else "the reply holds JSON"
        if isinstance(test, ir.FitsSchema):
            return _against_schema(test, answer).detail
        if not isinstance(test, ir.Test):
            return answer.opinions[test].detail
        value = self.reader(test.subject)(answer)
        if isinstance(value, Undecided):
            return value.why
        name = sentence(test.subject)
        if test.of_length and not test.quantifier and isinstance(value, str | list | dict):
            return f"the length of {name} was {len(value)}"
        if name == "output":
            return self._about_output(test, answer)
        if name in ("latency", "cost"):
            return f"{name} was {amount(name, Decimal(str(round(value, 1) if name == 'latency' else value)))}"
        return f"{name} was {show(value)}"

    def _about_output(self, test: ir.Test, answer: Answer) -> str:
        held = self.compile(test)(answer)
        if isinstance(held, Undecided):
            return held.why
        if held and isinstance(test.value, ir.Regex):
            pattern = compile_pattern(test.value.source, ignore_case=test.value.ignore_case)
            # Searched again in the masked text, so that no part of a masked value is quoted.
            if match := pattern.search(nfc(excerpt(answer.observed.output, 10**9))):
                return f"{excerpt(sentence(test))}, at {show(match[0])}"
        return excerpt(sentence(test if held else ir.Not(test)))


def _nearby_fields(document: Any, path: tuple[ir.PathPart, ...]) -> str | None:
    depth = next((size for size in range(len(path)) if value_at(document, path[: size + 1]) is MISSING), None)
    if depth is None:
        return "some items of the list lack it"
    parent = value_at(document, path[:depth])
    if type(parent) is list and None in path[:depth]:
        parent = next((item for item in parent if type(item) is dict), None)
    if type(parent) is not dict:
        return f"json{path_text(path[:depth])} was {show(parent)}"
    if close := nearest(str(path[depth]), parent):
        return f"did you mean json{path_text((*path[:depth], close, *path[depth + 1 :]))}?"
    return f"json{path_text(path[:depth])} has: {excerpt(', '.join(parent)) or 'no fields'}"


def _against_schema(test: ir.FitsSchema, answer: Answer) -> Opinion:
    from referencing.exceptions import Unresolvable

    from canary.support.user_schemas import first_mismatch

    if answer.json is MISSING:
        return Opinion(False, _NO_JSON.why)
    try:
        mismatch = first_mismatch(test.schema_json, answer.json)
    except (PatternTimeoutError, Unresolvable, RecursionError) as error:
        why = f"the schema could not be applied: {excerpt(str(error))}"
        return Opinion(Undecided(why), why)
    if mismatch is None:
        return Opinion(True, "the JSON fits the schema")
    return Opinion(False, f"at json{path_text(tuple(mismatch.absolute_path))}: {excerpt(mismatch.message, 300)}")
