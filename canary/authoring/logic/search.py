"""Looking for a trace that automata all accept."""

from collections.abc import Sequence
from heapq import heappop, heappush
from math import inf
from typing import TypeAlias

from canary.authoring.logic.automata import BROKEN, START, Automaton
from canary.authoring.logic.formulas import Effort, Logic, Situation

Trace: TypeAlias = tuple[Situation, ...]
_State: TypeAlias = tuple[int, ...]
_Signals: TypeAlias = tuple[tuple[bool, ...] | None, ...]


def find_trace(logic: Logic, automata: Sequence[Automaton], effort: Effort) -> Trace | None:
    """Returns None if there is no such trace. States with the fewest unfinished automata are tried first."""
    steps = _kinds_of_step(logic, automata, effort)
    start = (START,) * len(automata)
    came_from: dict[_State, tuple[_State, Situation] | None] = {start: None}
    waiting = [(_unfinished(automata, start), 0, start)]
    while waiting:
        unfinished, length, state = heappop(waiting)
        if not unfinished:
            return _path_to(state, came_from)
        effort.spend(4 + len(steps) * (1 + len(automata) // 3))
        for signals, situation in steps.items():
            following = tuple([each.after(own, told) for each, own, told in zip(automata, state, signals, strict=True)])
            if BROKEN not in following and following not in came_from:
                came_from[following] = state, situation
                heappush(waiting, (_unfinished(automata, following), length + 1, following))
    return None


def broken_at(logic: Logic, automaton: Automaton, trace: Trace) -> float | None:
    """The index of the step at which the automaton rejects the trace: infinity for its end, None for never."""
    state, formulas = START, (*automaton.watched, *automaton.signals)
    signals = {step: automaton.read([logic.verdict(formula, step) for formula in formulas]) for step in set(trace)}
    for position, step in enumerate(trace):
        if (state := automaton.after(state, signals[step])) == BROKEN:
            return position
    return None if automaton.may_end(state) else inf


def _kinds_of_step(logic: Logic, automata: Sequence[Automaton], effort: Effort) -> dict[_Signals, Situation]:
    asked = [(*automaton.watched, *automaton.signals) for automaton in automata]
    formulas = tuple(dict.fromkeys(formula for own in asked for formula in own))
    positions = [[formulas.index(formula) for formula in own] for own in asked]
    outcomes = logic.outcomes(formulas, effort)
    effort.spend(len(outcomes) * len(automata))
    steps: dict[_Signals, Situation] = {}
    for verdicts, situation in outcomes.items():
        signals = (each.read([verdicts[at] for at in own]) for each, own in zip(automata, positions, strict=True))
        steps.setdefault(tuple(signals), situation)
    return steps


def _unfinished(automata: Sequence[Automaton], state: _State) -> int:
    return sum(not automaton.may_end(own) for automaton, own in zip(automata, state, strict=True))


def _path_to(state: _State, came_from: dict[_State, tuple[_State, Situation] | None]) -> Trace:
    steps = []
    while link := came_from[state]:
        state, step = link
        steps.append(step)
    return tuple(reversed(steps))
