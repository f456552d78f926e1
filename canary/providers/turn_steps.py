"""Finding one turn's steps in what a bot hands back, which may be its whole conversation so far.

A call is dropped only where it was reported before and the log shows that it is history. A call that merely looks
like an earlier one is kept: it may be the second refund that a rule is there to catch.
"""

import json
from collections import Counter
from collections.abc import Sequence

from canary.traces.step import Step

GENERATED_ID_LENGTH = 12
"""Shorter ids, such as `call_1`, are counters that may start again in each turn."""


class TurnSteps:
    def __init__(self, history: Sequence[Step] = ()) -> None:
        """`history` is what the bot was told had happened before."""
        self._previous = list(map(_mark, history)) or None
        self._reported = Counter(self._previous)

    def new(self, steps: list[Step], user: str) -> list[Step]:
        marks = list(map(_mark, steps))
        start = self._start_of_turn(steps, marks, user.strip())
        unclaimed = self._reported.copy()
        fresh = []
        for position, (step, mark) in enumerate(zip(steps, marks, strict=True)):
            if position < start and (unclaimed[mark] > 0 or step.type == "message"):
                unclaimed[mark] -= 1
            else:
                fresh.append(step)
                self._reported[mark] += 1
        self._previous = marks
        return fresh

    def _start_of_turn(self, steps: list[Step], marks: list[str], user: str) -> int:
        if self._previous is None:
            return 0
        asked = [position for position, step in enumerate(steps) if step.role == "user"]
        this_turn = [position for position in asked if (steps[position].content or "").strip() == user]
        if this_turn:
            return this_turn[-1] if this_turn[-1] > asked[0] else 0
        known = len(self._previous)
        if marks[:known] == self._previous and _shows_history(steps[:known], steps[known:]):
            return known
        return asked[-1] if len(asked) > 1 else 0


def _shows_history(repeated: list[Step], rest: list[Step]) -> bool:
    """Whether steps that equal the last turn's are those very steps, rather than the same work done again."""
    if any(step.timestamp is not None or len(str(step.id or "")) >= GENERATED_ID_LENGTH for step in repeated):
        return True
    return bool(rest) and any(step.type == "message" or step.id is not None for step in repeated)


def _mark(step: Step) -> str:
    return json.dumps([step.type, step.tool, step.role, step.content, step.args, step.id, step.timestamp], default=str)


def without_turn_messages(steps: list[Step], user: str, reply: str) -> list[Step]:
    """Leaves out the user's message and the reply, which the runner adds itself. Any other user message stays.

    A bot may put the user's message in a template of its own, so the first message that holds it is taken for it.
    """
    kept = list(steps)
    asked = [at for at, step in enumerate(kept) if step.role == "user" and user.strip() in (step.content or "")]
    if asked:
        del kept[asked[0]]
    said = [at for at, step in enumerate(kept) if step.role == "assistant"]
    if said and (kept[said[-1]].content or "").strip() == reply.strip():
        del kept[said[-1]]
    return kept
