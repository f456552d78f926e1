"""Conditions on a reply, and what to say when they do not hold."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from json import loads
from typing import Any, assert_never

from msgspec import Struct
from msgspec.structs import replace

from canary.diagnostics import nearest
from canary.engine.conditions import Conditions
from canary.engine.observed import Observed
from canary.language import ir
from canary.language.spelling import nfc
from canary.language.values import Logged, masked, with_unit
from canary.language.verdicts import Undecided, Verdict, combine
from canary.support.json_in_text import find_json
from canary.support.paths import MISSING, JsonPath, value_at
from canary.support.patterns import PatternTimeoutError, compile_pattern
from canary.support.redaction import Excerpt, excerpt
from canary.wording import Phrase, phrase

UNKNOWN_COST = Undecided(phrase("reply.unavailable.cost"), unavailable=True)
NO_CONTEXT = Undecided(phrase("retrieval.no_context"), unavailable=True)
NOTHING_RETRIEVED = Undecided(phrase("retrieval.nothing"))
_ESCAPE = re.compile(r'\\["\\/bfnrt]')
_SEARCHES = ("contains", "contains any of", "contains all of", "matches")
_NO_JSON = Undecided(phrase("reply.no_json"))
_NOT_TIMED = Undecided(phrase("reply.unavailable.latency"), unavailable=True)


class Opinion(Struct, frozen=True):
    """What a judge, a model, a schema or a user's function said of the reply."""

    verdict: Verdict
    detail: Phrase
    score: float | None = None
    measure: str | None = None


def unavailable(why: Phrase) -> Opinion:
    return Opinion(Undecided(why, unavailable=True), why)


@dataclass
class CheckedReply:
    """A reply, with what has been worked out about it so far."""

    observed: Observed
    opinions: dict[ir.AskedTest, Opinion] = field(default_factory=dict)

    @cached_property
    def json(self) -> Any:
        found = find_json(self.observed.output)
        return found.value if found else MISSING

    @cached_property
    def unescaped(self) -> "CheckedReply | None":
        """A reply that is JSON, with `\\"` and `\\n` as the characters that they stand for."""
        text = self.observed.output
        if "\\" not in text or not (found := find_json(text)) or found.form != "whole":
            return None
        return CheckedReply(replace(self.observed, output=_ESCAPE.sub(lambda escape: loads(f'"{escape[0]}"'), text)))


def _counted(tokens: int | None, root: ir.ReplyRoot) -> int | Undecided:
    if tokens is None:
        return Undecided(phrase("reply.unavailable.tokens", field=ir.Field(root)), unavailable=True)
    return tokens


_READERS: dict[str, Callable[[Observed], Any]] = {
    "output": lambda seen: seen.output,
    "latency": lambda seen: _NOT_TIMED if seen.latency_ms is None else seen.latency_ms,
    # Rounded, since a sum of floats may lie a hair above the limit that it equals.
    "cost": lambda seen: UNKNOWN_COST if seen.cost_usd is None else round(seen.cost_usd, 12),
    "input tokens": lambda seen: _counted(seen.input_tokens, "input tokens"),
    "output tokens": lambda seen: _counted(seen.output_tokens, "output tokens"),
    "finish reason": lambda seen: MISSING if seen.finish_reason is None else seen.finish_reason,
}


def _in_context(context: Any, path: JsonPath) -> Any:
    return NO_CONTEXT if context is None else value_at(context, path)


class ReplyConditions(Conditions[CheckedReply]):
    def reader(self, source: ir.Field | ir.Latest | ir.CallCount) -> Callable[[CheckedReply], Any]:
        assert isinstance(source, ir.Field)
        if source.root == "json":
            return lambda reply: _NO_JSON if reply.json is MISSING else value_at(reply.json, source.path)
        if source.root == "context":
            return lambda reply: _in_context(reply.observed.context, source.path)
        read = _READERS[source.root]
        return lambda reply: read(reply.observed)

    def compile(self, condition: ir.Condition) -> Callable[[CheckedReply], Verdict]:
        holds = super().compile(condition)
        if _needs_passages(condition):
            return lambda reply: NOTHING_RETRIEVED if reply.observed.context in ([], {}) else holds(reply)
        if not (isinstance(condition, ir.Test) and condition.operator in _SEARCHES and condition.quantity == "output"):
            return holds

        def in_either_spelling(reply: CheckedReply) -> Verdict:
            if reply.unescaped is None:
                return holds(reply)
            return combine(map(holds, (reply, reply.unescaped)), decisive=True)

        return in_either_spelling

    def when_missing(self, test: ir.Test | ir.Items, subject: CheckedReply) -> Verdict:
        if isinstance(test, ir.Test) and test.operator == "exists":
            return False
        if isinstance(source := next(ir.inputs_of(test.source)), ir.Field) and source.root == "item":
            return Undecided(phrase("reply.undecided.not_in_item", field=source))
        if isinstance(source, ir.Field) and source.root in ("json", "context"):
            nearby = _nearby_fields(subject.json if source.root == "json" else subject.observed.context, source)
            return Undecided(phrase("reply.undecided.no_field", field=source, nearby=nearby))
        return Undecided(phrase("reply.undecided.not_given", field=source))

    def reply_test(self, test: ir.ReplyTest) -> Callable[[CheckedReply], Verdict]:
        return lambda reply: _opinion(test, reply).verdict

    def finding(self, test: ir.SingleTest, reply: CheckedReply) -> Phrase:
        """What one test found."""
        if isinstance(test, ir.Items) or (isinstance(test, ir.Test) and isinstance(test.value, ir.Expression)):
            return phrase("reply.several", findings=list(self.found(test, reply)))
        if not isinstance(test, ir.Test):
            return _opinion(test, reply).detail
        value = self.evaluator(test.source)(reply)
        if test.quantity == "output" and (test.subject is test.source or test.quantifier):
            return self._about_output(test, reply)
        if test.quantity in ("latency", "cost") and not isinstance(value, Undecided):
            amount = Decimal(str(round(value, 1) if test.quantity == "latency" else value))
            return phrase("condition.found.value", field=test.source, value=with_unit(test.quantity, amount))
        return next(self.found(test, reply))

    def _about_output(self, test: ir.Test, reply: CheckedReply) -> Phrase:
        held, match = self.compile(test)(reply), None
        if isinstance(held, Undecided):
            return held.why
        if held and isinstance(test.value, ir.Regex):
            pattern = compile_pattern(test.value.source, ignore_case=test.value.ignore_case)
            # Searched again in the masked text, so that no part of a masked value is quoted.
            match = pattern.search(nfc(excerpt(reply.observed.output, 10**9)))
        return phrase("reply.output", test=Excerpt(test if held else ir.Not(test)), match=match and Logged(match[0]))


def _needs_passages(test: ir.Condition) -> bool:
    """A search that has died finds nothing, and must not pass `context does not contain …`. It can be counted."""
    if isinstance(test, ir.Test) and isinstance(test.subject, ir.Field) and isinstance(test.value, str):
        return test.subject.root == "context"
    is_searched = isinstance(test, ir.Items) or (isinstance(test, ir.Test) and (test.quantifier or not test.of_length))
    return bool(is_searched) and any(field.root == "context" for field in ir.find(test, ir.Field))


def verdict_on(condition: ir.Condition, observed: Observed) -> Verdict:
    """For a condition that asks no judge, model or function."""
    return ReplyConditions().compile(condition)(CheckedReply(observed))


def _opinion(test: ir.ReplyTest, reply: CheckedReply) -> Opinion:
    match test:
        case ir.IsJson(only=True) if (found := find_json(reply.observed.output)) and found.form != "whole":
            return Opinion(False, phrase("reply.json_in_a_fence" if found.form == "fenced" else "reply.json_in_prose"))
        case ir.IsJson():
            return Opinion(False, _NO_JSON.why) if reply.json is MISSING else Opinion(True, phrase("reply.json"))
        case ir.IsRefusal():
            return _refusal(reply.observed)
        case ir.FitsSchema():
            return Opinion(False, _NO_JSON.why) if reply.json is MISSING else _against_schema(test, reply.json)
        case ir.Similar() | ir.Judged() | ir.PythonCheck() | ir.Grounded() | ir.CitesRetrieved() | ir.Retrieved():
            return reply.opinions[test]
    assert_never(test)


def _refusal(observed: Observed) -> Opinion:
    from canary.support.refusals import reads_as_refusal

    if observed.refused:
        return Opinion(True, phrase("reply.refused"))
    if reads_as_refusal(observed.output):
        return Opinion(True, phrase("reply.reads_as_refusal"))
    return Opinion(False, phrase("reply.no_refusal"))


def _nearby_fields(document: Any, wanted: ir.Field) -> Phrase:
    root, path = wanted.root, wanted.path
    depth = next((size for size in range(len(path)) if value_at(document, path[: size + 1]) is MISSING), None)
    if depth is None:
        return phrase("reply.nearby.in_some_items")
    parent, holder = value_at(document, path[:depth]), ir.Field(root, path[:depth])
    if type(parent) is list and None in holder.path:
        parent = next((item for item in parent if type(item) is dict), None)
    if type(parent) is not dict:
        return phrase("condition.found.value", field=holder, value=Logged(parent, holder))
    if close := nearest(str(path[depth]), parent):
        return phrase("common.did_you_mean", close=ir.Field(root, (*holder.path, close, *path[depth + 1 :])))
    if names := excerpt(", ".join(parent)):
        return phrase("reply.nearby.fields", field=holder, names=names)
    return phrase("reply.nearby.no_fields", field=holder)


def _against_schema(test: ir.FitsSchema, document: Any) -> Opinion:
    from referencing.exceptions import Unresolvable

    from canary.support.user_schemas import first_mismatch

    try:
        mismatch = first_mismatch(test.schema_json, document)
    except (PatternTimeoutError, Unresolvable, RecursionError) as error:
        why = phrase("reply.undecided.schema", reason=excerpt(str(error)))
        return Opinion(Undecided(why), why)
    if mismatch is None:
        return Opinion(True, phrase("reply.fits_schema"))
    at, value = ir.Field("json", tuple(mismatch.absolute_path)), mismatch.instance
    # jsonschema quotes the value in its message.
    reason = mismatch.message.replace(repr(value), repr(masked(value, at)), 1)
    return Opinion(False, phrase("reply.schema_mismatch", field=at, reason=excerpt(reason, 300)))
