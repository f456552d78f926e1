"""Watching for the things that rules read. A probe retires once it has seen its own, and then costs nothing."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, TypeAlias

from canary.engine.coverage import BATCHES, MEASURED_BY, Coverage, Sought
from canary.engine.fields import StepReader, result_of, step_reader
from canary.engine.lookalikes import Lookalike
from canary.engine.matching import Selector, StepConditions, StepInTrace, Wiring
from canary.engine.trace_run import TraceRun
from canary.language import ir
from canary.language.spelling import nfc
from canary.language.tests import searcher
from canary.language.text_search import comparable
from canary.language.verdicts import Verdict
from canary.support.paths import MISSING, JsonPath
from canary.traces.step import Step

SAMPLED_STEPS = 200
SAMPLED_PATHS = 2000
SAMPLED_DEPTH = 4


class Probe:
    def __init__(
        self, need: tuple[ir.Tools, ir.Field] | str, coverage: Coverage, retire: Callable[["AnyProbe"], None]
    ) -> None:
        self._need, self._coverage, self._retire = need, coverage, retire
        self._sampled = 0
        self.selector: Selector = "every step"
        self._finds: Callable[[Step], bool]
        if isinstance(need, tuple):
            self.selector, read = need[0], step_reader(need[1])
            self._finds = lambda step: read(step) is not MISSING
        elif need in MEASURED_BY:
            measure = attrgetter(*MEASURED_BY[need])
            unmeasured = measure(Step("any"))
            self._finds = lambda step: measure(step) != unmeasured
        elif need == BATCHES:
            self._finds = lambda step: step.batch is not None
        else:
            self.selector, self._finds = "assistant", lambda step: bool(step.content)

    def look(self, step: Step, run: TraceRun) -> None:
        if self._finds(step):
            self._coverage.met.add(self._need)
            self._retire(self)
        elif self._sampled < SAMPLED_STEPS and isinstance(self._need, tuple):
            self._sampled += 1
            seen = self._coverage.seen_instead.setdefault(self._need, set())
            if len(seen) < SAMPLED_PATHS:
                seen.update(fields_of(step))


class TextProbe:
    """Looks for a text until it has seen it, and notes what only nearly is it."""

    def __init__(self, need: Sought, coverage: Coverage, retire: Callable[["AnyProbe"], None]) -> None:
        self._need, self._coverage, self._retire = need, coverage, retire
        self.selector: Selector = need.among
        test = need.test
        self._lookalike = Lookalike(need.text, whole=test is not None and test.operator == "is")
        self._read: StepReader = attrgetter("content")
        self._has_it: Callable[[StepInTrace], Verdict] = self._says_it
        if test and isinstance(test.subject, ir.Field):
            self._read, self._has_it = step_reader(test.subject), StepConditions(Wiring(coverage)).compile(test)

    def _says_it(self, subject: StepInTrace) -> Verdict:
        """Also inside a longer word, since finding it there shows that it is spelt right."""
        text, said = self._need.text, nfc(subject[0].content)
        if isinstance(text, ir.Regex):
            return searcher(text)(said)
        return comparable(text) in comparable(said)

    def look(self, step: Step, run: TraceRun) -> None:
        if type(value := self._read(step)) is bool and self._lookalike.of(value) is not None:
            self._coverage.lookalikes.setdefault(self._need, value)
        elif type(value) is str and self._lookalike.may_be_in(value):
            if self._has_it((step, run)) is True:
                self._coverage.met.add(self._need)
                self._retire(self)
            elif self._need not in self._coverage.lookalikes and (found := self._lookalike.within(value)):
                self._coverage.lookalikes[self._need] = found


AnyProbe: TypeAlias = Probe | TextProbe


def probes_for(ruleset: ir.RuleSet, coverage: Coverage, retire: Callable[[AnyProbe], None]) -> list[AnyProbe]:
    needs = (need for need in coverage.expect(ruleset) if need not in coverage.met)
    return [
        TextProbe(need, coverage, retire) if isinstance(need, Sought) else Probe(need, coverage, retire)
        for need in needs
    ]


def fields_of(step: Step) -> Iterator[ir.Field]:
    own = {name: value for name, value in step.own_fields().items() if name not in ("args", "result")}
    roots: dict[ir.StepRoot, Any] = {"args": step.args, "result": result_of(step), "step": own}
    return (ir.Field(root, path) for root, value in roots.items() for path in _paths(value, ()))


def _paths(value: Any, path: JsonPath) -> Iterator[JsonPath]:
    if len(path) < SAMPLED_DEPTH:
        if type(value) is dict:
            for name in list(value)[:100]:
                yield (*path, name)
                yield from _paths(value[name], (*path, name))
        elif type(value) is list and value:
            yield from _paths(value[0], (*path, None))
