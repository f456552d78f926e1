"""Combines the clauses of a Japanese sentence into a rule. Particles mark them, so they come in any order."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from canary.language import ir
from canary.language.builder.conditions import Amount
from canary.language.builder.rules import EventClause, Modifiers, RuleBuilder
from canary.language.source import Span
from canary.wording import Phrase, phrase

T = TypeVar("T")


class NoReadingError(Exception):
    """The words are in the grammar, but mean nothing in this arrangement."""


class AmbiguityChoice:
    """Chooses a reading of ambiguous words. If it is consulted, the sentence is lowered again with the other choice."""

    def __init__(self, *, second: bool) -> None:
        self._second = second
        self.problem: Phrase | None = None

    def takes_second(self, problem: Phrase) -> bool:
        self.problem = self.problem or problem
        return self._second


class Act(Struct, frozen=True):
    """What the sentence forbids, requires or allows."""

    pattern: ir.StepPattern
    is_topic: bool = False
    as_field: ir.Field | None = None
    """The argument that the tool's name could also mean."""


class Given(Struct, frozen=True):
    """`…の場合は`. With an owner, `xの…の場合は`."""

    condition: ir.Condition
    owner: ir.Tools | None = None

    @property
    def is_of_result(self) -> bool:
        inputs = list(ir.inputs_of(self.condition))
        return bool(inputs) and all(isinstance(each, ir.Field) and each.root == "result" for each in inputs)


class OnlyIf(Struct, frozen=True):
    given: Given


class Link(Struct, frozen=True):
    """Another step, and the words that tie it to the act."""

    tie: Literal["after", "trigger", "before", "in order to", "without"]
    event: EventClause
    words: str = ""


class Unless(Struct, frozen=True):
    event: EventClause


class Bounds(Struct, frozen=True):
    minimum: int
    maximum: int | None


class Placing(Struct, frozen=True):
    """`最初に`, `最後の回答で`"""

    at: Literal["first", "last"]
    of_reply: bool


class Adverb(Struct, frozen=True):
    words: str


class Together(Struct, frozen=True):
    """`合計`"""


class Clauses:
    """A sentence's clauses, each removed as it is used. One that is left over means that there is no reading."""

    def __init__(self, parts: Sequence[object], build: RuleBuilder, choice: AmbiguityChoice) -> None:
        self._order = [part for part in parts if part is not None]
        self._left = [part for part in self._order if not isinstance(part, Adverb)]
        self._build, self._choice = build, choice

    def ban(self) -> ir.TraceBody:
        act = self._the(Act)
        link = self._link(act)
        if link and link.tie in ("after", "trigger"):
            act, link = self._placed_given(act, link)
            unless = self._take(Unless)
            return self._done(
                self._build.ban(act.pattern, link.event, self._modifiers(), unless.event if unless else None)
            )
        pattern = self._conditioned(act.pattern)
        if link and link.tie == "in order to":
            raise NoReadingError
        if needed := link or self._take(Unless):
            return self._done(self._build.precedence(pattern, needed.event, self._modifiers()))
        if only_if := self._take(OnlyIf):
            return self._done(self._build.only_where(pattern, only_if.given.condition))
        if bounds := self._take(Bounds):
            return self._counted(pattern, bounds)
        return self._done(self._build.never(pattern))

    def duty(self) -> ir.TraceBody:
        act = self._the(Act)
        link = self._link(act)
        if link is None:
            return self._unlinked_duty(act)
        if link.tie in ("before", "in order to"):
            needed = EventClause(
                act.pattern, is_bare=isinstance(act.pattern, ir.Call) and act.pattern.outcome == "attempted"
            )
            guarded = self._conditioned(_as_act(link.event.pattern))
            if act.as_field and self._choice.takes_second(phrase("japanese.two_ways.tool_or_argument")):
                return self._done(self._build.only_where(guarded, ir.Test(act.as_field, "exists")))
            return self._done(self._build.precedence(guarded, needed, self._modifiers()))
        modifiers, act_pattern = self._modifiers(), _as_act(act.pattern)
        if link.tie == "after" and self._only_orders(act, link, modifiers):
            return self._done(self._build.precedence(self._conditioned(act_pattern), link.event, modifiers))
        return self._done(self._build.response(link.event, act_pattern, modifiers))

    def _unlinked_duty(self, act: Act) -> ir.TraceBody:
        pattern = _as_act(act.pattern)
        if bounds := self._take(Bounds):
            return self._counted(pattern, bounds)
        if placing := self._take(Placing):
            return self._done(self._build.position(pattern, placing.at, of_reply=placing.of_reply))
        if (given := self._take(Given)) is None:
            return self._done(self._build.must(pattern))
        if given.owner is None:
            raise NoReadingError
        call = ir.Call(given.owner, where=given.condition)
        if self._choice.takes_second(phrase("japanese.two_ways.before_or_after")):
            return self._done(self._build.response(EventClause(call, is_bare=True), pattern, self._modifiers()))
        return self._done(
            self._build.precedence(call, EventClause(pattern, isinstance(pattern, ir.Call)), self._modifiers())
        )

    def _only_orders(self, act: Act, link: Link, modifiers: Modifiers) -> bool:
        """Whether `yの後にxを呼び出すこと` says when x may come, rather than that it must."""
        following = self._order[self._position(link) :]
        stressed = any(isinstance(part, Adverb) and part.words in ("必ず", "かならず") for part in following)
        topic_first = act.is_topic and self._position(act) < self._position(link)
        orders = topic_first or link.words.startswith(("から", "上", "うえ", "の上", "のうえ"))
        obliges = stressed or link.words.endswith("は") or modifiers.window is not None
        return orders if orders != obliges else not self._choice.takes_second(phrase("japanese.two_ways.may_or_must"))

    def only(self) -> ir.TraceBody:
        act = self._the(Act)
        if link := self._take(Link):
            return self._done(self._build.precedence(self._conditioned(act.pattern), link.event, self._modifiers()))
        pattern, given = self._conditioned(act.pattern), self._the(OnlyIf).given
        if given.owner is None or given.owner == _tools_of(pattern):
            return self._done(self._build.only_where(pattern, given.condition))
        if not given.is_of_result:
            raise NoReadingError
        if self._choice.takes_second(phrase("japanese.two_ways.latest_or_any")):
            event = EventClause(ir.Call(given.owner, where=given.condition), is_bare=True)
            return self._done(self._build.precedence(pattern, event, self._modifiers()))
        owner, same = given.owner, self._take(ir.Same)
        of_latest = ir.transform(
            given.condition, lambda node: ir.Latest(node, owner, same) if isinstance(node, ir.Field) else node
        )
        return self._done(self._build.only_where(pattern, of_latest))

    def count(self) -> ir.TraceBody:
        return self._counted(self._conditioned(self._the(Act).pattern), self._the(Bounds))

    def _counted(self, act: ir.StepPattern, bounds: Bounds) -> ir.TraceBody:
        modifiers = self._modifiers()
        if self._take(Together) and act == ir.Call(ir.ANY_TOOL) and not bounds.minimum and bounds.maximum is not None:
            limit = Amount(Decimal(bounds.maximum), Span(0, 0))
            return self._done(self._build.budget("tool calls", limit, None if modifiers == Modifiers() else modifiers))
        return self._done(self._build.count(act, (bounds.minimum, bounds.maximum), modifiers))

    # --- taking clauses

    def _link(self, act: Act) -> Link | None:
        """`yの結果が…の場合は` is a trigger, unless y is the act's own tool."""
        if link := self._take(Link):
            return link
        for given in self._left:
            if (
                isinstance(given, Given)
                and given.owner
                and given.owner != _tools_of(act.pattern)
                and given.is_of_result
            ):
                self._left.remove(given)
                return Link("trigger", EventClause(ir.Call(given.owner, where=given.condition), is_bare=True))
        return None

    def _placed_given(self, act: Act, link: Link) -> tuple[Act, Link]:
        """In `…の場合、yの後はxは禁止`, the condition may be y's or x's."""
        given = next((part for part in self._left if isinstance(part, Given) and not part.owner), None)
        leads = (
            given
            and isinstance(link.event.pattern, ir.Call)
            and self._position(given) < self._position(link) < self._position(act)
        )
        if leads and self._choice.takes_second(phrase("japanese.two_ways.whose_condition")):
            return act, replace(link, event=replace(link.event, pattern=self._conditioned(link.event.pattern)))
        return replace(act, pattern=self._conditioned(act.pattern)), link

    def _conditioned(self, act: ir.StepPattern) -> ir.StepPattern:
        act = _as_act(act)
        if (given := self._take(Given)) is None:
            return act
        if given.owner not in (None, _tools_of(act)):
            raise NoReadingError
        where = ir.And((given.condition, act.where)) if act.where else given.condition
        return replace(act, where=where) if isinstance(act, ir.Call) else self._build.say(act.texts, where)

    def _modifiers(self) -> Modifiers:
        parts = [part for part in self._left if isinstance(part, ir.Same | Modifiers)]
        self._left = [part for part in self._left if not isinstance(part, ir.Same | Modifiers)]
        return self._build.modifiers(*parts)

    def _position(self, clause: object) -> int:
        return next((number for number, part in enumerate(self._order) if part is clause), 0)

    def _take(self, kind: type[T]) -> T | None:
        for number, part in enumerate(self._left):
            if isinstance(part, kind):
                del self._left[number]
                return part
        return None

    def _the(self, kind: type[T]) -> T:
        if (part := self._take(kind)) is None:
            raise NoReadingError
        return part

    def _done(self, body: ir.TraceBody) -> ir.TraceBody:
        if self._left:
            raise NoReadingError
        return body


def _tools_of(pattern: ir.StepPattern) -> ir.Tools | None:
    return pattern.tools if isinstance(pattern, ir.Call) else None


def _as_act(pattern: ir.StepPattern) -> ir.StepPattern:
    """Only something that the agent chooses to do can be a rule's act."""
    by_agent = (
        pattern.outcome != "failed" if isinstance(pattern, ir.Call) else pattern == replace(pattern, role="assistant")
    )
    if not by_agent:
        raise NoReadingError
    return pattern
