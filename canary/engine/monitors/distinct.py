"""`call x with at most N different k`"""

from collections.abc import Hashable

from canary.engine.evidence import deed, plain_key
from canary.engine.fields import step_reader
from canary.engine.monitors.base import Monitor
from canary.engine.trace_run import State, TraceRun
from canary.language import ir
from canary.language.values import Logged
from canary.support.paths import MISSING
from canary.traces.step import Step
from canary.wording import Phrase, phrase

VALUES_SHOWN = 5


class Allowed(State):
    values: dict[Hashable, None] = {}
    """The first N. Each call with any other breaks the rule, so no more need be kept."""


class DistinctMonitor(Monitor[ir.Distinct, Allowed]):
    state_type = Allowed

    def wire(self) -> None:
        self.watch(self.body.act, self._call, ir.Same((self.body.key,)))

    def _call(self, allowed: Allowed, step: Step, key: Hashable, run: TraceRun) -> None:
        if key is MISSING:
            return
        run.exercised[self.number] = True
        # With `[*]`, each item is a value.
        for value in key if isinstance(key, tuple) and None in self.body.key.path else (key,):
            if value is None or value is MISSING or value in allowed.values:
                continue
            if len(allowed.values) >= self.body.maximum:
                self.report(step, run, self._explain, allowed, step)
                return
            allowed.values[value] = None

    def _explain(self, allowed: Allowed, step: Step) -> Phrase:
        field = self.body.key
        return phrase(
            "violation.too_many_values",
            deed=deed(step),
            field=field,
            value=Logged(step_reader(field)(step), field),
            limit=self.body.maximum,
            earlier=[Logged(plain_key(value), field) for value in list(allowed.values)[:VALUES_SHOWN]],
        )
