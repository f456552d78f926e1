"""What a condition can ask about earlier calls, and what each trace remembers so as to answer."""

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from canary.engine.evidence import key_names, key_values
from canary.engine.fields import key_reader, step_reader
from canary.engine.routing import Filter, Watch
from canary.engine.trace_run import State, TraceRun
from canary.engine.windows import Totals
from canary.language import ir
from canary.language.verdicts import Undecided
from canary.support.paths import MISSING
from canary.traces.step import Step
from canary.wording import phrase

NewSlot: TypeAlias = Callable[[type[State]], int]


class _Recall:
    """Its `hook` takes each call of the tools. `recall` gives a value or Undecided for a later step."""

    def __init__(self, source: ir.Latest | ir.CallCount, slot: int) -> None:
        self._slot, self._tools, self._same = slot, source.tools, source.same
        self._key_of_later = key_reader(source.same)

    def _key(self, step: Step) -> Hashable:
        if (key := self._key_of_later and self._key_of_later(step)) is MISSING:
            fields = key_names(self._same)
            return Undecided(phrase("violation.undecided.latest_without_key", fields=fields, tools=self._tools))
        return key


class LatestValues(State):
    by_key: dict[Hashable, Any] = {}


class LatestResult(_Recall):
    def __init__(self, latest: ir.Latest, new_slot: NewSlot) -> None:
        super().__init__(latest, new_slot(LatestValues))
        self._part, self._read = latest.part, step_reader(latest.part)
        self.hook = Watch(
            Filter(skips_failed=True, same=latest.same and latest.same.of_earlier), self._slot, self._remember
        )

    def _remember(self, values: LatestValues, step: Step, key: Hashable, run: TraceRun) -> None:
        unknown = run.unknown_outcome
        values.by_key[key] = unknown[1] if unknown and unknown[0] is step else self._read(step)

    def recall(self, subject: tuple[Step, TraceRun]) -> Any:
        step, run = subject
        if type(key := self._key(step)) is Undecided:
            return key
        values: LatestValues = run.state(self._slot)
        if key not in values.by_key:
            having = key_values(self._same, step, as_earlier=True)
            return Undecided(phrase("violation.undecided.no_latest", tools=self._tools, having=having))
        if (value := values.by_key[key]) is MISSING:
            return Undecided(phrase("violation.undecided.not_in_latest", tools=self._tools, field=self._part))
        return value


class CountedCalls(Totals):
    spoilt: tuple[int, Undecided] | None = None
    """The first call that could not be counted, and why. No count after it is known."""


class EarlierCalls(_Recall):
    def __init__(self, count: ir.CallCount, new_slot: NewSlot) -> None:
        super().__init__(count, new_slot(CountedCalls))
        self._window, self._key_of_earlier = count.window, key_reader(count.same and count.same.of_earlier)
        self.hook = self._remember

    def _remember(self, step: Step, run: TraceRun) -> None:
        if step.failed or (key := self._key_of_earlier and self._key_of_earlier(step)) is MISSING:
            return
        calls: CountedCalls = run.state(self._slot)
        now, unknown = calls.slide(self._window, step, run), run.unknown_outcome
        for doubt in (key, now, unknown[1] if unknown and unknown[0] is step else None):
            if isinstance(doubt, Undecided):
                calls.spoilt = calls.spoilt or (step.index, doubt)
        if not isinstance(now, Undecided) and not calls.spoilt:
            calls.add(now, key, 1)

    def recall(self, subject: tuple[Step, TraceRun]) -> Any:
        step, run = subject
        calls: CountedCalls = run.state(self._slot)
        for doubt in (key := self._key(step), calls.slide(self._window, step, run)):
            if isinstance(doubt, Undecided):
                return doubt
        if calls.spoilt:
            return Undecided(phrase("violation.undecided.uncounted", step=calls.spoilt[0], why=calls.spoilt[1].why))
        return calls.by_key.get(key, 0)
