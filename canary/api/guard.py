"""Holding a running agent to a policy, one step ahead."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

from canary.api.checks import FilePath, as_policy, as_value
from canary.api.conversation import GuardedConversation
from canary.api.decorated import logged_arguments, name_in_framework
from canary.api.outcome import Outcome
from canary.auditing.foresight import reasons
from canary.auditing.report import build_report
from canary.auditing.tally import Tally, open_judge
from canary.diagnostics import CanaryError, InputError, Place
from canary.documents.policy import Policy
from canary.engine.checker import Checker
from canary.engine.coverage import Coverage
from canary.language import ir
from canary.results.trace import TraceResult
from canary.support.redaction import Redactor, redacting
from canary.traces.live import StepListener, plain, stamped
from canary.traces.native import OTHER_SPELLINGS, make_step
from canary.traces.step import LOGGED_FIELDS, Step

if TYPE_CHECKING:
    from canary.api.frameworks.following import FrameworkFollower

_SOURCE = "guard"

TraceId: TypeAlias = str | int
Agent = TypeVar("Agent")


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
    """Checks each step against a policy before it happens, separately for each `trace_id`.

    Report what happened as you would to a Recorder. A guard may be shared between threads.
    """

    def __init__(self, policy: Policy | FilePath) -> None:
        self._policy = as_policy(policy)
        self._redactor = Redactor(patterns=self._policy.redact)
        self._judge = open_judge(self._policy)
        self._checker = Checker(self._policy.ruleset, Coverage(), self._judge.ask if self._judge else None)
        self._fields_read = {(each.root, each.path[0]) for each in ir.find(self._policy.ruleset, ir.Field) if each.path}
        self._conversations: dict[str | None, GuardedConversation] = {}
        self._chosen: ContextVar[str | None] = ContextVar("conversation", default=None)
        self._has_had_several = False
        self._follower: FrameworkFollower | None = None
        self._lock = threading.RLock()

    @classmethod
    def from_log(
        cls, log: Iterable[Any] | FilePath, policy: Policy | FilePath, *, trace_id: TraceId | None = None
    ) -> Self:
        """A guard that goes on where a log ends. `log` is steps or messages, as for `check_steps`, or one file.

        `trace_id` renames the log's only conversation.
        """
        from canary.traces.log import Options
        from canary.traces.reading import read_log, read_value

        guard, traces = cls(policy), dict[str, list[Step]]()
        if isinstance(log, str | os.PathLike):
            segments = read_log(Path(log), Options(), warn=guard._checker.coverage.add_warning)
        elif (value := as_value(log)) != []:
            segments = read_value(value, "log", warn=guard._checker.coverage.add_warning)
        else:
            return guard
        for segment in segments:
            traces.setdefault(segment.trace_id, []).extend(segment.steps)
        if trace_id is not None and len(traces) > 1:
            hint = "leave it out, and they keep their own names"
            raise InputError(f"`trace_id` names one conversation, and this log holds {len(traces)}", hint=hint)
        for name, steps in traces.items():
            with guard._in(name if trace_id is None else trace_id) as conversation:
                conversation.follow(steps, calls_have_ended=False, is_live=False)
                conversation.under_way.update(conversation.asked_for)
        return guard

    def check(self, name: str, args: Any = None, **fields: Any) -> Decision:
        """Whether this call may come next. It counts for no rule until `tool_call` reports that it was made."""
        return self._check({"type": "tool_call", "tool": name, "args": args, **fields})

    def check_reply(self, text: str, **fields: Any) -> Decision:
        """Whether the assistant may say this next. It counts for no rule until `assistant` reports that it did."""
        return self._check({"type": "message", "role": "assistant", "content": text, **fields})

    @contextmanager
    def conversation(self, trace_id: TraceId) -> Iterator[Self]:
        """Within the block, and the tasks that it starts, steps with no `trace_id` belong to this conversation."""
        token = self._chosen.set(str(trace_id))
        try:
            yield self
        finally:
            self._chosen.reset(token)

    def forget(self, trace_id: TraceId) -> None:
        """Frees a conversation that is over."""
        with self._lock:
            self._conversations.pop(str(trace_id), None)

    def outcome(self, *, strict: bool = False, trace_id: TraceId | None = None) -> Outcome:
        """The verdict if the conversations ended now, which is when `must` rules are judged. Refusals are warnings."""
        tally, wanted = Tally(coverage=self._checker.coverage, judge=self._judge), self._name(trace_id)
        with self._lock, redacting(self._redactor):
            for name, conversation in self._conversations.items():
                if wanted in (None, name) and not conversation.is_empty:
                    tally.traces.append(TraceResult(source=_SOURCE, id=name or "1", steps=0, passed=True))
                    tally.add_ended(conversation.run.fork(), tally.traces[-1])
                    tally.diagnostics += conversation.refusals(name)
            if not tally.traces:
                hint = "report them with user, assistant and tool_call, or decorate the tools with guard.tool"
                raise InputError(f"this guard has seen no steps{f' of {wanted!r}' * bool(wanted)}", hint=hint)
            return Outcome(build_report(tally, self._policy), strict)

    def langchain(self) -> Any:
        """Middleware for `create_agent`, which guards every tool."""
        from canary.api.frameworks.langchain import GuardMiddleware

        return GuardMiddleware(self._following())

    def pydantic_ai(self) -> Any:
        """A capability for a Pydantic AI agent, which guards every tool."""
        from canary.api.frameworks.pydantic_ai import GuardCapability

        return GuardCapability(self._following())

    def openai_agents(self, agent: Agent) -> Agent:
        """Guards every tool of an OpenAI Agents SDK agent, and of the agents that it hands off to. Returns `agent`."""
        from canary.api.frameworks.openai_agents import guard_agent

        guard_agent(agent, self._following())
        return agent

    def _following(self) -> "FrameworkFollower":
        from canary.api.frameworks.following import FrameworkFollower

        self._follower = self._follower or FrameworkFollower(self)
        return self._follower

    def _name(self, trace_id: TraceId | None) -> str | None:
        return self._chosen.get() if trace_id is None else str(trace_id)

    @contextmanager
    def _in(self, trace_id: TraceId | None) -> Iterator[GuardedConversation]:
        with self._lock, redacting(self._redactor):
            name = self._resolved(trace_id)
            if name not in self._conversations:
                self._has_had_several |= bool(self._conversations)
                self._conversations[name] = GuardedConversation(self._checker.start(), self._redactor)
            yield self._conversations[name]

    def _resolved(self, trace_id: TraceId | None) -> str | None:
        """The conversation for a step. One that names none must not be checked against the wrong user's history."""
        if (name := self._name(trace_id)) is not None or None in self._conversations:
            return name
        if self._has_had_several:
            hint = "give it a `trace_id`, or run it inside `with guard.conversation(trace_id):`"
            raise InputError("this guard holds several conversations, and this step names none", hint=hint)
        return next(iter(self._conversations), None)

    def _check(self, fields: Mapping[str, Any]) -> Decision:
        step = self._step(stamped(fields))
        with self._in(step.trace_id) as conversation:
            return self._decide(conversation, step)

    def _decide(self, conversation: GuardedConversation, step: Step) -> Decision:
        found = conversation.objections_to(step)
        conversation.note_refusal(step, found)
        return Decision(reasons(found, "error", self._redactor), reasons(found, "warning", self._redactor))

    def _step(self, fields: dict[str, Any]) -> Step:
        step = make_step(fields, Place(_SOURCE))
        if step.tool and (step.args is None or type(step.args) is dict):
            keywords = {name: value for name, value in fields.items() if self._is_argument(name, step.args)}
            step.args = keywords | (step.args or {}) if keywords else step.args
            step.id = None if "id" in keywords else step.id
        return step

    def _is_argument(self, keyword: str, args: Any) -> bool:
        """Whether a keyword, as in `check("refund", amount=500)`, is a tool argument as well as a field of the step."""
        is_read = ("args", keyword) in self._fields_read
        if keyword in LOGGED_FIELDS or keyword in OTHER_SPELLINGS:
            return is_read and args is None and keyword not in ("type", "tool", "result", "error", "timestamp")
        return is_read or (args is None and ("step", keyword) not in self._fields_read)

    def _record(self, step: dict[str, Any]) -> None:
        made = self._step(step)
        with self._in(made.trace_id) as conversation:
            conversation.take(made)

    @contextmanager
    def _running(self, name: str, arguments: dict[str, Any], outcome: dict[str, Any]) -> Iterator[None]:
        logged_name = name_in_framework() or name
        call = {"tool": logged_name, "also_named": name if name != logged_name else None}
        call = stamped({"type": "tool_call", **call, "args": logged_arguments(arguments)})
        around = self._follower.enclosing_call.get() if self._follower else None
        if around and around.step.tool == logged_name:
            # An adapter already guards this call.
            yield
            return
        with self._in(around.trace_id if around else None) as conversation:
            step = make_step(call, Place(_SOURCE))
            if not (decision := self._decide(conversation, step)):
                raise RefusedError(decision)
            conversation.under_way[key := object()] = step
        try:
            yield
        finally:
            with self._lock, redacting(self._redactor):
                del conversation.under_way[key]
                conversation.take(make_step(call | plain(outcome), Place(_SOURCE)))
