"""What the rules name, beside what the input had: a rule that could not have fired must not pass in silence."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from canary.diagnostics import Diagnostic, Place, Problems, doubt, warning
from canary.engine.lookalikes import lookalike_values, may_look_alike, sought_by
from canary.language import ir
from canary.language.names import includes
from canary.language.reads import fields_read
from canary.language.spelling import behind_a_prefix, near_spelling
from canary.language.syntax import sentence
from canary.language.triggers import Text, deciding_conditions, texts_of, triggers
from canary.wording import Phrase, phrase


class Sought(Struct, frozen=True):
    """A text that a rule looks for, in messages or in a test on some tools' calls."""

    text: str | ir.Regex
    among: ir.Tools | Literal["user", "assistant"]
    test: ir.Test | None = None


Need: TypeAlias = tuple[ir.Tools, ir.Field] | Sought | str
"""A field of some tools' calls, a text, a measure, ASSISTANT_TEXT or BATCHES."""

ASSISTANT_TEXT = "assistant text"
BATCHES = "batches"
MAX_OPTIONS_WATCHED = 10

MEASURED_BY: dict[str, tuple[str, ...]] = {
    "cost": ("cost_usd",),
    "duration": ("duration_ms",),
    "tokens": ("input_tokens", "output_tokens"),
    "input tokens": ("input_tokens",),
    "output tokens": ("output_tokens",),
}
"""The fields of a step that each measure adds up."""


class Coverage:
    """Gathers over all the input, which is judged once, at the end."""

    def __init__(self) -> None:
        self.tools: set[str] = set()
        self.met: set[Need] = set()
        self.seen_instead: dict[Need, set[ir.Field]] = {}
        """For a field that was not there, those that the same calls did have."""
        self.lookalikes: dict[Need, str | bool] = {}
        """For a text that was not there, one that nearly is it."""
        self.unpriced_models: set[str] = set()
        self._statements: dict[tuple[Place | None, ir.Node], ir.Rule | ir.Failure] = {}
        self._groups: set[str] = set()
        self._cited: dict[Place | None, bool] = {}
        self._warnings: dict[object, Diagnostic] = {}

    def expect(self, ruleset: ir.RuleSet) -> set[Need]:
        """Notes the rules, and gives what they need to find in the input."""
        statements: list[ir.Rule | ir.Failure] = [*ruleset.rules, *ruleset.failures]
        self._statements.update({(getattr(each, "place", None), each): each for each in statements})
        self._groups.update(group.name.text for group in ruleset.groups)
        return {need for statement in statements for need in _needs(statement)}

    def note_citations(self, rule: Place | None, *, found: bool) -> None:
        self._cited[rule] = found or self._cited.get(rule, False)

    def add_warning(self, diagnostic: Diagnostic, *, once_for: object = None) -> None:
        self._warnings.setdefault(once_for or diagnostic, diagnostic)

    def merge(self, other: "Coverage") -> None:
        """Takes in what another process saw under the same rules."""
        self.tools |= other.tools
        self.met |= other.met
        self.lookalikes = other.lookalikes | self.lookalikes
        self.unpriced_models |= other.unpriced_models
        for need, fields in other.seen_instead.items():
            self.seen_instead.setdefault(need, set()).update(fields)

    def warnings(self, declared_tools: Iterable[str] = (), traces: int = 0) -> list[Diagnostic]:
        """A name among `declared_tools` is known to be spelled right. `traces` is how many the logs had."""
        found, known = Problems(), self.tools.union(declared_tools)
        found.add(*self._warnings.values())
        if self._cited and not any(self._cited.values()):
            found.warn(phrase("retrieval.never_cites"), next(iter(self._cited)))
        if traces > 1 and not self.tools:
            found.add(*self._no_calls(traces))
        for statement in self._statements.values():
            found.add(*self._misspelt_tools(statement, known))
            unmet = filter(self._is_unmet, _needs(statement))
            found.add(*(self._unmet(need, statement) for need in unmet if not self._is_kept_ban(need, statement)))
            if self.unpriced_models and "cost" in self.met and "cost" in _needs(statement):
                unpriced = phrase("coverage.unpriced", models=sorted(self.unpriced_models))
                found.warn(unpriced, getattr(statement, "place", None))
        return found.all

    def _no_calls(self, traces: int) -> list[Diagnostic]:
        """One trace may well have no call. Where several have none, the calls were probably not logged or not read."""
        rules = (each for each in self._statements.values() if isinstance(each, ir.Rule))
        idle = (rule for rule in rules if any(isinstance(step, ir.Call) for step in triggers(rule.body)))
        return [doubt(phrase("coverage.no_calls", traces=traces), rule.place) for rule in idle][:1]

    def _misspelt_tools(self, statement: ir.Node, known: set[str]) -> Iterator[Diagnostic]:
        names = list(ir.find(statement, ir.ToolName))
        # Two names that stand in one rule are meant to differ.
        others = (self.tools | self._groups).difference(name.text for name in names)
        for name in names:
            occurs = any(includes(ir.Tools((name,)), tool) for tool in known)
            if not occurs and (close := near_spelling(name.text, others) or behind_a_prefix(name.text, others)):
                typo = phrase(
                    "coverage.tool_never_called", name=name.text, close=close, is_group=close not in self.tools
                )
                yield warning(typo, name.place)

    def _is_unmet(self, need: Need) -> bool:
        if isinstance(need, Sought) and need.test and need in self.lookalikes and self._is_named(self.lookalikes[need]):
            return False
        # A field is not reported as missing if its tool was never called.
        if need == BATCHES and not self.tools:
            return False
        return need not in self.met and (isinstance(need, str) or need in self.seen_instead or need in self.lookalikes)

    def _is_kept_ban(self, need: Need, statement: ir.Rule | ir.Failure) -> bool:
        """Where a field breaks the rule by being there, a good log lacks it. Only a near name casts doubt."""
        if not isinstance(need, tuple) or _nearest_field(need[1], self.seen_instead[need]):
            return False
        return (ir.Test(need[1], "exists"), True) in deciding_conditions(statement)

    def _is_named(self, value: object) -> bool:
        """Two values that both stand in the rules are meant to differ."""
        return any(value in texts_of(test) for test in ir.find(tuple(self._statements.values()), ir.Test))

    def _unmet(self, need: Need, statement: ir.Node) -> Diagnostic:
        place = getattr(statement, "place", None)
        if need == ASSISTANT_TEXT:
            return warning(phrase("coverage.no_assistant_text"), place)
        if need == BATCHES:
            return warning(phrase("coverage.no_batches"), place)
        if isinstance(need, str):
            quantity, fields = phrase(f"violation.quantity.{need}"), [f"`{name}`" for name in MEASURED_BY[need]]
            return warning(phrase("coverage.nothing_to_add", quantity=quantity, fields=fields), place)
        if isinstance(need, Sought):
            values = lookalike_values(need.text, self.lookalikes[need], need.test)
            return warning(phrase("coverage.lookalike", **values), place)
        tools, field = need
        problem = phrase("coverage.no_such_field", tools=tools, field=field)
        return warning(problem, field.place or place, _field_hint(field, self.seen_instead[need]))


def _needs(statement: ir.Rule | ir.Failure) -> list[Need]:
    needs: list[Need] = [(tools, field) for tools, field in fields_read(statement) if field.path]
    body = statement.body if isinstance(statement, ir.Rule) else None
    if isinstance(body, ir.Budget) and isinstance(body.quantity, str) and body.quantity in MEASURED_BY:
        needs.append(body.quantity)
    if isinstance(body, ir.Never) and isinstance(body.act, ir.Message):
        needs.append(ASSISTANT_TEXT)
    if isinstance(body, ir.Alone):
        needs.append(BATCHES)
    return [*needs, *_sought(statement)]


def _sought(statement: ir.Rule | ir.Failure) -> Iterator[Sought]:
    for message in ir.find(statement, ir.Message):
        yield from (
            Sought(text, message.role) for text in message.texts if isinstance(text, Text) and may_look_alike(text)
        )
    # An allowed value that is misspelt fails by itself, so only lists of banned ones are watched.
    banning = [test for test, verdict in deciding_conditions(statement) if verdict]
    for call in ir.find(statement, ir.Call):
        written = ir.find(call.where, ir.Test)
        for test in (each for one in written for each in (_one_by_one(one) if one in banning else [one])):
            if (text := sought_by(test)) and isinstance(test.subject, ir.Field) and test.quantity != "item":
                yield Sought(text, call.tools, test)


def _one_by_one(test: ir.Test) -> list[ir.Test]:
    if test.operator != "one of":
        return [test]
    return [replace(test, operator="is", value=text) for text in texts_of(test)[:MAX_OPTIONS_WATCHED]]


def _by_name(fields: set[ir.Field]) -> dict[str, ir.Field]:
    return {sentence(field): field for field in sorted(fields, key=lambda field: (len(field.path), str(field)))}


def _nearest_field(field: ir.Field, present: set[ir.Field]) -> str | None:
    by_name = _by_name(present)
    elsewhere = (name for name, other in by_name.items() if other.path[-1] == field.path[-1])
    nearly = (name for name, other in by_name.items() if near_spelling(str(field.path[-1]), [str(other.path[-1])]))
    return near_spelling(sentence(field), by_name) or next(elsewhere, None) or next(nearly, None)


def _field_hint(field: ir.Field, present: set[ir.Field]) -> Phrase | None:
    if close := _nearest_field(field, present):
        return phrase("common.did_you_mean", close=close)
    beside = [name for name, other in _by_name(present).items() if other.root == field.root and len(other.path) == 1]
    return phrase("coverage.other_fields", names=beside[:12]) if beside else None
