"""Whether a step is one that a rule speaks of."""

from collections.abc import Callable, Hashable
from typing import Any, Literal, TypeAlias, assert_never

from canary.engine.conditions import Conditions
from canary.engine.coverage import Coverage
from canary.engine.evidence import key_names, key_values
from canary.engine.fields import key_reader, step_reader
from canary.engine.trace_run import Handler, State, TraceRun
from canary.language import ir
from canary.language.spelling import nfc
from canary.language.tests import searcher
from canary.language.text_search import words_finder
from canary.language.verdicts import Undecided, Verdict, combine
from canary.support.paths import MISSING
from canary.traces.step import Step
from canary.wording import Phrase, distinct, phrase

Selector: TypeAlias = ir.Tools | Literal["user", "assistant", "every step"]
"""Which steps reach a handler."""
Hook: TypeAlias = tuple[Selector, Handler]
Matcher: TypeAlias = Callable[[Step, TraceRun], Verdict]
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

    def __init__(self, coverage: Coverage, *, defines_failures: bool = False) -> None:
        self.coverage, self.defines_failures = coverage, defines_failures
        self.state_types: list[type[State]] = []

    def new_slot(self, state_type: type[State]) -> int:
        """A place among each trace's states."""
        self.state_types.append(state_type)
        return len(self.state_types) - 1


class LatestValues(State):
    by_key: dict[Hashable, Any] = {}


class StepConditions(Conditions[StepInTrace]):
    """Conditions on a call, with the memory that `the latest x` needs."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._readers: dict[ir.Latest, Callable[[StepInTrace], Any]] = {}
        self.hooks: list[Hook] = []
        """They must run after the rule's own, since a call is not its own `latest`."""

    def reader(self, source: ir.Field | ir.Latest) -> Callable[[StepInTrace], Any]:
        match source:
            case ir.Field():
                read = step_reader(source)
                return lambda subject: read(subject[0])
            case ir.Latest():
                if source not in self._readers:
                    self._readers[source] = self._latest_reader(source)
                return self._readers[source]
        assert_never(source)

    def _latest_reader(self, latest: ir.Latest) -> Callable[[StepInTrace], Any]:
        tools, same = latest.tools, latest.same
        slot, read, key_of = self._wiring.new_slot(LatestValues), step_reader(latest.part), key_reader(same)

        def remember(step: Step, run: TraceRun) -> None:
            if not step.failed and type(key := key_of and key_of(step)) is not Undecided:
                values: LatestValues = run.states[slot] or run.state(slot)
                unknown = run.unknown_outcome
                values.by_key[key] = unknown[1] if unknown and unknown[0] is step else read(step)

        def recall(subject: StepInTrace) -> Any:
            step, run = subject
            if type(key := key_of and key_of(step)) is Undecided:
                return key
            if key is MISSING:
                return Undecided(phrase("violation.undecided.latest_without_key", fields=key_names(same), tools=tools))
            values: LatestValues = run.state(slot)
            if key not in values.by_key:
                return Undecided(phrase("violation.undecided.no_latest", tools=tools, having=key_values(same, step)))
            if (value := values.by_key[key]) is MISSING:
                return Undecided(phrase("violation.undecided.not_in_latest", tools=tools, field=latest.part))
            return value

        self.hooks.append((tools, remember))
        return recall

    def facts(self, condition: ir.Condition, subject: StepInTrace) -> list[Phrase]:
        """The values that make `condition` true of a step."""
        tests = [test for test in self.culprits(condition, subject, False) if isinstance(test, ir.Test)]
        return distinct(fact for test in tests for fact in self.found(test, subject))


def matcher(pattern: ir.StepPattern, conditions: StepConditions) -> Matcher | None:
    """None where every step that the pattern's selector lets through is a match."""
    match pattern:
        case ir.Message():
            return _message_matcher(pattern)
        case ir.Call(_, outcome, where):
            ended_so = _outcome_matcher(outcome)
            return ended_so if where is None else _condition_matcher(where, ended_so, conditions)
    assert_never(pattern)


def _condition_matcher(where: ir.Condition, outcome: Matcher | None, conditions: StepConditions) -> Matcher:
    holds = conditions.compile(where)
    inputs = (source for test in ir.find(where, ir.Test) for source in ir.inputs_of(test))
    reads_result = any(isinstance(source, ir.Field) and source.root == "result" for source in inputs)

    def matches(step: Step, run: TraceRun) -> Verdict:
        if reads_result and step is run.unmade:
            return False
        ended_so = outcome(step, run) if outcome else True
        if ended_so is True:
            return holds((step, run))
        return False if ended_so is False else combine((ended_so, holds((step, run))), decisive=False)

    return matches


def _outcome_matcher(outcome: ir.Outcome) -> Matcher | None:
    failed = outcome == "failed"

    def ended_so(step: Step, run: TraceRun) -> Verdict:
        unknown = run.unknown_outcome
        return unknown[1] if unknown and unknown[0] is step else step.failed is failed

    return None if outcome == "attempted" else ended_so


def _message_matcher(message: ir.Message) -> Matcher:
    has_words = words_finder(text for text in message.texts if isinstance(text, str))
    searchers = [searcher(text) for text in message.texts if isinstance(text, ir.Regex)]

    def matches(step: Step, run: TraceRun) -> Verdict:
        text = step.content
        if not text:
            return False
        if has_words(text):
            return True
        return combine((find(nfc(text)) for find in searchers), decisive=True) if searchers else False

    return matches
