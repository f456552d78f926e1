"""Holding a running agent to a policy, one step ahead."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from canary.api.checks import FilePath, as_policy
from canary.api.outcome import Outcome
from canary.auditing.report import build_report
from canary.auditing.tally import Tally
from canary.diagnostics import CanaryError, InputError, Place
from canary.documents.policy import Policy
from canary.engine.checker import Checker
from canary.engine.coverage import Coverage
from canary.results.common import Violation
from canary.results.trace import TraceResult
from canary.support.redaction import Redactor, redacting
from canary.traces.live import StepListener, stamped
from canary.traces.native import make_step
from canary.traces.step import Step

_SOURCE = "guard"


@dataclass(frozen=True)
class Decision:
    """True only if the step is allowed. As text, it says why not, in words fit to hand back to the model."""

    reasons: tuple[str, ...] = ()
    """One for each rule that the step would break."""
    warnings: tuple[str, ...] = ()
    """The same for `warn:` rules, which refuse nothing."""

    @property
    def allowed(self) -> bool:
        return not self.reasons

    def __bool__(self) -> bool:
        return self.allowed

    def __str__(self) -> str:
        return "\n".join(self.reasons) or "allowed"


class RefusedError(CanaryError):
    """Raised in place of running a tool that `Guard.tool` decorates."""

    exit_code = 1

    def __init__(self, decision: Decision) -> None:
        super().__init__(str(decision))
        self.decision = decision
        self.args = (decision,)

    def __str__(self) -> str:
        return str(self.decision)


class Guard(StepListener):
    """One conversation's monitors. Tell it what happened as you would a Recorder. Threads may share one."""

    def __init__(self, policy: Policy | FilePath) -> None:
        self._policy = as_policy(policy)
        self._redactor = Redactor(patterns=self._policy.redact)
        self._coverage = Coverage()
        self._run = Checker(self._policy.ruleset, self._coverage).start()
        self._under_way: dict[int, dict[str, Any]] = {}
        self._lock = threading.RLock()

    def check(self, name: str, args: Any = None, **fields: Any) -> Decision:
        """Whether this call may come next. Nothing changes until `tool_call` reports that it was made."""
        return self._decide({"type": "tool_call", "tool": name, "args": args, **fields})

    def check_reply(self, text: str, **fields: Any) -> Decision:
        """Whether the assistant may say this next. Nothing changes until `assistant` reports that it did."""
        return self._decide({"type": "message", "role": "assistant", "content": text, **fields})

    def outcome(self, *, strict: bool = False) -> Outcome:
        """The verdict if the conversation ended now, which is when `must` rules are judged."""
        result = TraceResult(source=_SOURCE, id="1", steps=0, passed=True)
        tally = Tally(traces=[result], coverage=self._coverage)
        with self._lock, redacting(self._redactor):
            if not self._run.steps:
                hint = "report them with user, assistant and tool_call, or decorate the tools with guard.tool"
                raise InputError("this guard has seen no steps", hint=hint)
            tally.add_ended(self._run.fork(), result)
            return Outcome(build_report(tally, self._policy), strict)

    def _decide(self, fields: Mapping[str, Any]) -> Decision:
        step = _step(fields)
        with self._lock, redacting(self._redactor):
            found = self._run.try_step(step)
            if self._under_way:
                # A call that is still running counts against limits, but grants no leave: so both must allow.
                ahead = self._run.fork()
                ahead.feed(list(map(_step, self._under_way.values())))
                found += [more for more in ahead.try_step(step) if all(more.rule != each.rule for each in found)]
        return Decision(self._worded(found, "error"), self._worded(found, "warning"))

    def _worded(self, violations: list[Violation], severity: str) -> tuple[str, ...]:
        chosen = (found for found in violations if found.severity == severity)
        return tuple(dict.fromkeys(self._redactor.text(_reason(found)) for found in chosen))

    def _starting(self, name: str, args: Any) -> None:
        with self._lock:
            if not (decision := self.check(name, args)):
                raise RefusedError(decision)
            self._under_way[id(args)] = stamped({"type": "tool_call", "tool": name, "args": args})

    def _ended(self, name: str, args: Any, fields: dict[str, Any]) -> None:
        with self._lock:
            del self._under_way[id(args)]
            self.tool_call(name, args, **fields)

    def _record(self, step: dict[str, Any]) -> None:
        with self._lock, redacting(self._redactor):
            self._run.feed([make_step(step, Place(_SOURCE))])


def _step(fields: Mapping[str, Any]) -> Step:
    return make_step(stamped(fields), Place(_SOURCE))


def _reason(violation: Violation) -> str:
    unsaid = violation.reason and violation.reason not in violation.sentence
    because = f" ({violation.reason})" if unsaid else ""
    return f"This would break the rule `{violation.sentence}`{because}: {violation.message}"
