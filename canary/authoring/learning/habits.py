"""What all the traces have in common, gathered a step at a time in bounded space."""

from collections import Counter
from dataclasses import dataclass, field

from canary.authoring.learning.safe_names import is_argument_name, tool_pattern
from canary.language.values import canonical
from canary.traces.step import Step

MAX_TOOLS = 300
MAX_ARGUMENTS_PER_TOOL = 50
MAX_VALUES_PER_TRACE = 100_000
MAX_HISTORIES = 64
ENOUGH_VALUES = 20

_NO_TOOLS = frozenset[str]()


@dataclass
class KeyHabits:
    """Statistics on one argument of one tool."""

    calls: int = 0
    traces: int = 0
    values: set[int] = field(default_factory=set)
    """Hashes of a few distinct values, to tell an identifier from a setting."""
    after: frozenset[str] | None = None
    """The tools that, before every call, had succeeded with the same value of this argument."""
    successes_after: frozenset[str] | None = None
    """Like `after`, but over successful calls only."""


@dataclass
class ToolHabits:
    calls: int = 0
    traces: int = 0
    keys: dict[str, KeyHabits] = field(default_factory=dict)
    after: frozenset[str] | None = None
    """The tools that had succeeded before every call of this one."""
    histories: set[frozenset[str]] | None = field(default_factory=set)
    """The minimal sets of tools that had succeeded before a call of this one; None if there are too many."""

    def note_history(self, earlier: frozenset[str]) -> None:
        self.after = _common(self.after, earlier)
        if self.histories is not None and not any(history <= earlier for history in self.histories):
            self.histories = {earlier, *(history for history in self.histories if not earlier <= history)}
            if len(self.histories) > MAX_HISTORIES:
                self.histories = None


@dataclass
class Habits:
    traces: int = 0
    tools: dict[str, ToolHabits] = field(default_factory=dict)
    has_more_tools: bool = False
    peaks: dict[str, float] = field(default_factory=dict)
    """The highest value of each measure in any one trace."""

    def note_peak(self, measure: str, amount: float) -> None:
        if amount > self.peaks.get(measure, 0):
            self.peaks[measure] = amount


class TraceHabits:
    """Follows one trace, and adds what it shows to the habits."""

    __slots__ = ("_calls", "_carried", "_habits", "_holders", "_repeats", "_succeeded", "_totals")

    def __init__(self, habits: Habits) -> None:
        habits.traces += 1
        self._habits = habits
        self._totals: dict[str, float] = {}
        self._calls = Counter[str]()
        self._repeats = Counter[int]()
        self._succeeded = _NO_TOOLS
        self._carried: set[int] = set()
        self._holders: dict[int, frozenset[str]] = {}
        """By the hash of an argument and its value, the tools that have succeeded with it."""

    def feed(self, steps: list[Step]) -> None:
        for step in steps:
            if step.tool is not None:
                self._call(tool_pattern(step.tool), step)
            elif step.role == "user":
                self._totals["tool calls per turn"] = 0
            if step.cost_usd:
                self._add("cost", step.cost_usd)
            if step.duration_ms:
                self._add("duration", step.duration_ms)
            if step.input_tokens or step.output_tokens:
                self._add("tokens", (step.input_tokens or 0) + (step.output_tokens or 0))

    def _add(self, measure: str, amount: float = 1) -> None:
        total = self._totals[measure] = self._totals.get(measure, 0) + amount
        self._habits.note_peak(measure, total)

    def _call(self, name: str, step: Step) -> None:
        habits = self._habits
        self._add("tool calls")
        self._add("tool calls per turn")
        if step.failed:
            self._add("failed calls")
        if name not in habits.tools and len(habits.tools) >= MAX_TOOLS:
            habits.has_more_tools = True
            return
        tool = habits.tools.get(name) or habits.tools.setdefault(name, ToolHabits())
        tool.calls += 1
        self._calls[name] += 1
        habits.note_peak("calls of one tool", self._calls[name])
        # The set of successful tools only grows, so only a tool's first call in a trace matters.
        if self._calls[name] == 1:
            tool.traces += 1
            tool.note_history(self._succeeded)
        whole = hash((name, canonical(step.args or {})))
        if whole in self._repeats or len(self._repeats) < MAX_VALUES_PER_TRACE:
            self._repeats[whole] += 1
            habits.note_peak("identical calls", self._repeats[whole])
        for argument, value in step.args.items() if isinstance(step.args, dict) else ():
            has_room = argument in tool.keys or len(tool.keys) < MAX_ARGUMENTS_PER_TOOL
            if type(value) in (str, int, float) and value != "" and has_room and is_argument_name(argument):
                key = tool.keys.get(argument) or tool.keys.setdefault(argument, KeyHabits())
                self._argument(name, key, hash((argument, canonical(value))), step.failed)
        if not step.failed and name not in self._succeeded:
            self._succeeded |= {name}

    def _argument(self, name: str, key: KeyHabits, value: int, failed: bool) -> None:
        key.calls += 1
        if id(key) not in self._carried:
            self._carried.add(id(key))
            key.traces += 1
        if len(key.values) < ENOUGH_VALUES:
            key.values.add(value)
        holders = self._holders.get(value, _NO_TOOLS)
        key.after = _common(key.after, holders)
        if not failed:
            key.successes_after = _common(key.successes_after, holders)
            if name not in holders and (holders or len(self._holders) < MAX_VALUES_PER_TRACE):
                self._holders[value] = holders | {name}


def _common(known: frozenset[str] | None, tools: frozenset[str]) -> frozenset[str]:
    return tools if known is None else known & tools if known else known
