"""`ACT only after EVENT`"""

from collections.abc import Hashable
from difflib import SequenceMatcher
from itertools import islice

from msgspec import Struct

from canary.engine.evidence import deed, distance, key_names, key_values, noun, plain_key
from canary.engine.monitors.base import Monitor
from canary.engine.trace_run import State, TraceRun
from canary.engine.windows import OUT_OF_ORDER
from canary.language import ir
from canary.language.values import Logged, masked
from canary.support.paths import MISSING
from canary.traces.step import Step
from canary.wording import Phrase, phrase

KEYS_COMPARED = 50


class UsedUp(Struct, frozen=True):
    by_step: int


class Permissions(State):
    by_key: dict[Hashable, int | UsedUp] = {}
    """The moment of the latest EVENT."""
    failed_at: int | None = None
    """The last step that might have been an EVENT had it not failed."""
    withheld: Step | None = None
    """The user's latest message, if agreement is asked for and this is none."""


class PrecedenceMonitor(Monitor[ir.Precedence, Permissions]):
    state_type = Permissions

    def wire(self) -> None:
        body = self.body
        self.watch(body.act, self._act, body.same)
        needs_success = isinstance(body.event, ir.Call) and body.event.outcome == "successful"
        moment = "run.turn" if self.unit == "turn" else "step.index" if self.unit else "0"
        event = self._timed_event if self.unit == "seconds" else "{state}.by_key[{key}] = " + moment
        needs_agreement = isinstance(body.event, ir.Message) and body.event.agrees
        otherwise = self._withdraw if needs_agreement else self._note_failure if needs_success else None
        self.watch(body.event, event, body.same and body.same.of_earlier, otherwise, only_if="{key} is not MISSING")

    def _withdraw(self, step: Step, run: TraceRun) -> None:
        """An agreement lasts until the user speaks again."""
        permissions = self.state(run)
        permissions.by_key.clear()
        permissions.withheld = step

    def _timed_event(self, permissions: Permissions, step: Step, key: Hashable, run: TraceRun) -> None:
        """Timestamps may be out of order, unlike steps and turns."""
        if (now := self.moment(step, run)) is not None:
            earlier = permissions.by_key.get(key)
            permissions.by_key[key] = max(earlier, now) if type(earlier) is int else now

    def _note_failure(self, step: Step, run: TraceRun) -> None:
        if step.failed:
            self.state(run).failed_at = step.index

    def _act(self, permissions: Permissions, step: Step, key: Hashable, run: TraceRun) -> None:
        run.exercised[self.number] = True
        now, then = self.moment(step, run) if self.window else 0, permissions.by_key.get(key)
        if now is not None and (type(then) is not int or now - then > self.reach):
            self.report(step, run, self._explain, permissions, step, key, now)
        elif self.unit == "seconds" and now is not None and type(then) is int and then - now > self.reach:
            self.cannot_check(step, run, OUT_OF_ORDER)
        if self.body.each_time and then is not None and not step.failed:
            permissions.by_key[key] = UsedUp(step.index)

    def _explain(self, permissions: Permissions, step: Step, key: Hashable, now: int) -> Phrase:
        same, window, event = self.body.same, self.window, noun(self.body.event)
        if key is MISSING:
            return phrase("violation.act_without_key", deed=deed(step), fields=key_names(same), event=event)
        then, failed_at = permissions.by_key.get(key), permissions.failed_at
        having = key_values(same, step, as_earlier=True)
        if then is None and (said := permissions.withheld):
            from canary.support.consent import is_agreement

            lack = "unasked" if is_agreement(said.content or "") else "no"
            return phrase(
                f"violation.{lack}_agreement", deed=deed(step), step=said.index, text=Logged(said.content or "")
            )
        if isinstance(then, UsedUp):
            return phrase("violation.used_up", deed=deed(step), by=then.by_step, event=event, having=having)
        if then is not None and window:
            gap = distance(window, now - then)
            return phrase("violation.expired", deed=deed(step), event=event, having=having, gap=gap, window=window)
        if not same:
            return phrase("violation.not_preceded", deed=deed(step), event=event, failed_at=failed_at)
        nearest = _nearest(key, permissions, same)
        return phrase("violation.no_matching_event", event=event, having=having, nearest=nearest, failed_at=failed_at)


def _nearest(key: Hashable, permissions: Permissions, same: ir.Same) -> Logged | None:
    if not permissions.by_key or not same.keys:
        return None
    recent = islice(reversed(permissions.by_key), KEYS_COMPARED)
    closest = max(recent, key=lambda other: SequenceMatcher(None, str(key)[:80], str(other)[:80]).ratio())
    if isinstance(closest, tuple) and len(same.keys) > 1:
        return Logged([masked(plain_key(part), field) for part, field in zip(closest, same.keys, strict=True)])
    return Logged(plain_key(closest), same.keys[0])
