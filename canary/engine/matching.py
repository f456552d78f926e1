"""Whether a step is one that a rule speaks of."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, assert_never

from canary.engine.conditions import Conditions
from canary.engine.coverage import Coverage
from canary.engine.fields import step_reader
from canary.engine.recall import EarlierCalls, LatestResult
from canary.engine.routing import Matcher, Watch
from canary.engine.trace_run import Handler, State, TraceRun
from canary.language import ir
from canary.language.spelling import nfc
from canary.language.tests import has_personal, searcher
from canary.language.text_search import words_finder
from canary.language.verdicts import UNKNOWN, Verdict, combine
from canary.traces.clock import seconds
from canary.traces.step import Step

if TYPE_CHECKING:
    from canary.engine.hearing import Hearing

Selector: TypeAlias = ir.Tools | Literal["user", "assistant", "every step"]
"""Which steps reach a handler."""
Hook: TypeAlias = tuple[Selector, Handler | Watch]
StepInTrace: TypeAlias = tuple[Step, TraceRun]


def selector_of(pattern: ir.StepPattern | Selector) -> Selector:
    match pattern:
        case ir.Call(tools):
            return tools
        case ir.Message(role):
            return role
    return pattern


class Wiring:
    """What monitors need while they are built."""

    def __init__(self, coverage: Coverage, *, defines_failures: bool = False, is_live: bool = False) -> None:
        self.coverage, self.defines_failures, self.is_live = coverage, defines_failures, is_live
        self.state_types: list[type[State]] = []
        self.hearing: Hearing | None = None

    def new_slot(self, state_type: type[State]) -> int:
        """A place among each trace's states."""
        self.state_types.append(state_type)
        return len(self.state_types) - 1


class Speaker(State):
    is_assistant: bool = False
    """Of the last message that had text."""


class StepConditions(Conditions[StepInTrace]):
    """Conditions on a step, with the memory of earlier steps that they need."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._recalls: dict[ir.Latest | ir.CallCount, LatestResult | EarlierCalls] = {}
        self.hooks: list[Hook] = []
        """They must run after the rule's own, since a call is not its own `latest`."""

    def reader(self, source: ir.Field | ir.Latest | ir.CallCount) -> Callable[[StepInTrace], Any]:
        if isinstance(source, ir.Field):
            read = step_reader(source)
            return lambda subject: read(subject[0])
        if source not in self._recalls:
            new_slot = self._wiring.new_slot
            recall = LatestResult(source, new_slot) if isinstance(source, ir.Latest) else EarlierCalls(source, new_slot)
            self._recalls[source] = recall
            self.hooks.append((source.tools, recall.hook))
        return self._recalls[source].recall

    def timestamp(self, subject: StepInTrace) -> float | str | None:
        given = subject[0].timestamp
        # Text is left as it is, so that one with no zone is read in the policy's.
        if given is None or (isinstance(given, str) and given[4:5] in ("-", "/")) or (time := seconds(given)) is None:
            return given
        return f"@{time:f}"

    def is_live(self) -> bool:
        return self._wiring.is_live

    def reply_test(self, test: ir.ReplyTest) -> Callable[[StepInTrace], Verdict]:
        if isinstance(test, ir.Judged) and (hearing := self._wiring.hearing):
            return lambda subject: hearing.verdict(test, *subject)
        return lambda subject: UNKNOWN

    def agreement_matcher(self) -> Matcher:
        from canary.support.consent import is_agreement

        slot = self._wiring.new_slot(Speaker)

        def note_speaker(step: Step, run: TraceRun) -> None:
            if step.role == "user" or (step.content or "").strip():
                run.state(slot).is_assistant = step.role == "assistant"

        self.hooks += [("user", note_speaker), ("assistant", note_speaker)]
        return lambda step, run: run.state(slot).is_assistant and is_agreement(step.content or "")


def matcher(pattern: ir.StepPattern, conditions: StepConditions) -> Matcher | None:
    """None where every step that the pattern's selector lets through is a match."""
    match pattern:
        case ir.Message():
            first: Matcher | None = conditions.agreement_matcher() if pattern.agrees else _message_matcher(pattern)
        case ir.Call():
            first = _outcome_matcher(pattern.outcome)
        case _:
            assert_never(pattern)
    return first if pattern.where is None else _condition_matcher(pattern.where, first, conditions)


def _condition_matcher(where: ir.Condition, first: Matcher | None, conditions: StepConditions) -> Matcher:
    holds = conditions.compile(where)
    reads_result = any(isinstance(source, ir.Field) and source.root == "result" for source in ir.inputs_of(where))

    def matches(step: Step, run: TraceRun) -> Verdict:
        if reads_result and step is run.unmade:
            return False
        so_far = first(step, run) if first else True
        if so_far is True:
            return holds((step, run))
        return False if so_far is False else combine((so_far, holds((step, run))), decisive=False)

    return matches


def _outcome_matcher(outcome: ir.Outcome) -> Matcher | None:
    failed = outcome == "failed"

    def ended_so(step: Step, run: TraceRun) -> Verdict:
        unknown = run.unknown_outcome
        return unknown[1] if unknown and unknown[0] is step else step.failed is failed

    return None if outcome == "attempted" else ended_so


def _message_matcher(message: ir.Message) -> Matcher:
    if not message.texts:
        return lambda step, run: bool((step.content or "").strip())
    has_words = words_finder(text for text in message.texts if isinstance(text, str))
    searchers = [searcher(text) for text in message.texts if isinstance(text, ir.Regex)]
    searchers += [partial(has_personal, text) for text in message.texts if isinstance(text, ir.Personal)]

    def matches(step: Step, run: TraceRun) -> Verdict:
        text = step.content
        if not text:
            return False
        if has_words(text):
            return True
        return combine((find(nfc(text)) for find in searchers), decisive=True) if searchers else False

    return matches
