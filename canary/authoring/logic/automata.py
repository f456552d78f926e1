"""Simplified versions of the engine's monitors, which follow one key and keep their state in one integer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from canary.authoring.logic.facts import TRUE, UNDECIDED
from canary.authoring.logic.formulas import Formula

START, BROKEN = 0, -1


@dataclass(frozen=True, eq=False)
class Automaton:
    watched: tuple[Formula, ...]
    """The rule's own patterns. A step that leaves one undecided breaks the rule."""
    signals: tuple[Formula, ...]
    """The formulas whose truth on each step is passed to `advance`."""

    @property
    def triggers(self) -> tuple[Formula, ...]:
        """The formulas that can set the rule off.

        A trace in which none holds can break the rule only by lacking a required step, or by being undecided.
        """
        return self.watched or self.signals

    def read(self, verdicts: Sequence[int]) -> tuple[bool, ...] | None:
        """Turns the verdicts on `watched` and then `signals` into the input of `advance`. None breaks the rule."""
        if UNDECIDED in verdicts[: len(self.watched)]:
            return None
        return tuple(verdict == TRUE for verdict in verdicts[len(self.watched) :])

    def after(self, state: int, signals: tuple[bool, ...] | None) -> int:
        return BROKEN if signals is None else self.advance(state, signals)

    def advance(self, state: int, signals: tuple[bool, ...]) -> int:
        raise NotImplementedError

    def may_end(self, state: int) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class CountAutomaton(Automaton):
    minimum: int = 0
    maximum: int | None = None

    def advance(self, state: int, signals: tuple[bool, ...]) -> int:
        counted, resets = signals
        count = (0 if resets else state) + counted
        if self.maximum is None:
            return min(count, self.minimum)
        return BROKEN if count > self.maximum else count

    def may_end(self, state: int) -> bool:
        return state >= self.minimum


@dataclass(frozen=True, eq=False)
class OrderAutomaton(Automaton):
    """Has one signal for each stage of the order. The state is the number of stages reached."""

    def advance(self, state: int, signals: tuple[bool, ...]) -> int:
        if True in signals and signals.index(True) > state:
            return BROKEN
        return state + (state < len(signals) and signals[state])

    def may_end(self, state: int) -> bool:
        return state == len(self.signals)


@dataclass(frozen=True, eq=False)
class LinkAutomaton(Automaton):
    """Links an event to a later act.

    The state is 0 while no event is in force. Otherwise it is 1, or in a window of steps, the number of steps since the
    event.
    """

    reach: int | Literal["turn"] | None = None

    @property
    def triggers(self) -> tuple[Formula, ...]:
        return self.watched[:1]

    def aged(self, state: int, starts_turn: bool) -> int:
        """The state, or 0 if the event has left the window."""
        if self.reach == "turn":
            return 0 if starts_turn else state
        return 0 if self.reach is not None and state > self.reach else state

    def kept(self, state: int) -> int:
        return state + 1 if state and isinstance(self.reach, int) else state


class PrecedenceAutomaton(LinkAutomaton):
    def advance(self, state: int, signals: tuple[bool, ...]) -> int:
        act, event, starts_turn, keyless, spared = signals
        state = self.aged(state, starts_turn)
        if keyless or (act and not state):
            return BROKEN
        return 1 if event else 0 if act and not spared else self.kept(state)


class BanAutomaton(LinkAutomaton):
    def advance(self, state: int, signals: tuple[bool, ...]) -> int:
        act, event, starts_turn, lifts = signals
        state = self.aged(state, starts_turn)
        if act and state:
            return BROKEN
        return 1 if event else 0 if lifts else self.kept(state)


class ResponseAutomaton(LinkAutomaton):
    @property
    def triggers(self) -> tuple[Formula, ...]:
        return self.watched[1:]

    def advance(self, state: int, signals: tuple[bool, ...]) -> int:
        act, event, starts_turn, keyless = signals
        if keyless or state != self.aged(state, starts_turn):
            return BROKEN
        return self.kept(state) if state and not act else int(event)

    def may_end(self, state: int) -> bool:
        return not state


@dataclass(frozen=True, eq=False)
class Complement(Automaton):
    """Accepts exactly the traces that `rule` rejects."""

    rule: Automaton
    _DONE = -2

    def after(self, state: int, signals: tuple[bool, ...] | None) -> int:
        following = BROKEN if state == self._DONE else self.rule.after(state, signals)
        return self._DONE if following == BROKEN else following

    def may_end(self, state: int) -> bool:
        return state == self._DONE or not self.rule.may_end(state)
