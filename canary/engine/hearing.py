"""Judged clauses: what the judge is shown of a trace, what it is yet to be asked, and what it said.

A step is first fed to a fork, in which a judged test that has no answer is undecided. Only where that leaves a rule
undecided is the judge asked. So no monitor waits for a judge, and many questions can be put at once.
"""

import asyncio
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Self, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from canary.diagnostics import CanaryError, warning
from canary.engine.coverage import Coverage
from canary.engine.observed import Judge, Judgement
from canary.engine.trace_run import State, TraceRun
from canary.language import ir
from canary.language.verdicts import Undecided, Verdict
from canary.support.redaction import excerpt
from canary.traces.step import Step
from canary.wording import Phrase, phrase

MAX_SHOWN = 200_000
"""Characters of one conversation. Its oldest steps make room."""
MAX_EARLIER_STEP = 20_000
"""Characters of a step before the one that is judged."""
_LEFT_OUT = "(left out)"

Answer: TypeAlias = Judgement | Undecided
Ask: TypeAlias = Callable[[Sequence["Question"]], list[Answer]]
"""Puts the questions to a judge all at once, and waits."""


class Question(Struct, frozen=True, eq=False):
    criteria: str
    earlier: tuple[str, ...]
    step: str
    key: tuple[str, bytes]
    answers: dict[tuple[str, bytes], Answer]
    """Its trace's, where the answer is to be put."""

    async def put_to(self, judge: Judge | None) -> Answer:
        if judge is None:
            return Undecided(phrase("judge.none"), unavailable=True)
        try:
            judgement = await judge.score_step(self.earlier, self.step, self.criteria)
        except CanaryError as error:
            problem = error.diagnostics[0]
            why = phrase("judge.no_answer", problem=problem.message, advice=problem.hint)
            return Undecided(why, unavailable=True)
        return replace(judgement, reason=" ".join(excerpt(judgement.reason, 600).split()))


class Transcript(State):
    earlier: list[str] = []
    size: int = 0
    latest: str = ""
    digest: bytes = b""
    """Of every step so far."""
    is_cut: bool = False
    opinions: dict[ir.Judged, dict[int, Judgement]] = {}
    """By the position of the step."""
    answers: dict[tuple[str, bytes], Answer] = {}
    """Shared with every fork."""

    def copy(self) -> Self:
        opinions = {test: by_step.copy() for test, by_step in self.opinions.items()}
        return replace(self, earlier=self.earlier.copy(), opinions=opinions)

    def add(self, line: str) -> None:
        if len(self.latest) > MAX_EARLIER_STEP:
            half = MAX_EARLIER_STEP // 2
            self.latest, self.is_cut = f"{self.latest[:half]} {_LEFT_OUT} {self.latest[-half:]}", True
        if self.latest:
            self.earlier.append(self.latest)
            self.size += len(self.latest)
        self.latest, self.digest = line, hashlib.sha256(self.digest + line.encode()).digest()
        # The first steps stay, since they hold the instructions and the task.
        while self.size > MAX_SHOWN:
            self.size -= len(self.earlier[2]) + len(self.earlier[3]) - len(_LEFT_OUT)
            self.earlier[2:4], self.is_cut = [_LEFT_OUT], True


def as_line(step: Step) -> str:
    """JSON, so that no text can pose as another step. Empty for a step that is neither a call nor a message."""
    if type(step.original) is dict and isinstance(step.original.get("step"), Step):
        return as_line(step.original["step"])
    if step.tool is not None:
        told = {"assistant calls": step.tool, "args": step.args, "result": step.result, "error": step.error or None}
    elif step.role and step.content:
        told = {f"{step.role} says": step.content}
    else:
        return ""
    given = {name: value for name, value in told.items() if value is not None}
    return json.dumps(given, ensure_ascii=False, default=str, skipkeys=True).encode(errors="replace").decode()


class Hearing:
    """One checker's. Without `ask`, its user has the open questions answered before feeding the steps."""

    def __init__(self, slot: int, coverage: Coverage, ask: Ask | None) -> None:
        self._slot, self._coverage, self._ask = slot, coverage, ask
        self.is_replaying = False
        """Then no verdict on a past step is read, and `never` rules, which remember nothing, skip them."""

    def note(self, step: Step, run: TraceRun) -> None:
        if line := as_line(step):
            run.state(self._slot).add(line)

    def verdict(self, test: ir.Judged, step: Step, run: TraceRun) -> Verdict:
        told: Transcript = run.state(self._slot)
        if len(told.latest) > MAX_SHOWN:
            return Undecided(phrase("judge.too_long", size=len(told.latest), limit=MAX_SHOWN))
        if (answer := told.answers.get(key := (test.criteria, told.digest))) is None:
            question = Question(test.criteria, tuple(told.earlier), told.latest, key, told.answers)
            return Undecided(phrase("judge.none"), unavailable=True, question=question)
        if isinstance(answer, Undecided):
            return answer
        if told.is_cut:
            cut = phrase("judge.cut", limit=MAX_SHOWN, step_limit=MAX_EARLIER_STEP)
            self._coverage.add_warning(warning(cut))
        told.opinions.setdefault(test, {})[step.index] = answer
        return _meets(answer, test)

    def open_questions(self, run: TraceRun, steps: list[Step]) -> list[Question]:
        """Their answers may open others, where a condition has several judged tests."""
        scout = run.fork()
        scout.questions = []
        scout.feed(steps)
        return list({question.key: question for question in scout.questions}.values())

    def before_feeding(self, run: TraceRun, steps: list[Step]) -> None:
        if self._ask:
            self.prepare({run: steps}, self._ask)

    def prepare(self, coming: dict[TraceRun, list[Step]], ask: Ask) -> None:
        """Gets the answers that each run will need for its steps."""
        while coming:
            by_run = {run: self.open_questions(run, steps) for run, steps in coming.items()}
            if questions := [question for some in by_run.values() for question in some]:
                _record(questions, ask(questions))
            coming = {run: steps for run, steps in coming.items() if by_run[run]}

    async def prepare_with(self, judge: Judge | None, run: TraceRun, steps: list[Step]) -> None:
        while questions := self.open_questions(run, steps):
            _record(questions, await put_all(questions, judge))

    def forget_failures(self, run: TraceRun) -> None:
        """So that a step which is tried again is asked about again."""
        answers = run.state(self._slot).answers
        for key in [key for key, answer in answers.items() if isinstance(answer, Undecided)]:
            del answers[key]

    def reasons(self, rule: ir.Rule, step: Step | None, run: TraceRun) -> list[Phrase]:
        """For each judged test, what the judge said that led to this violation."""
        opinions, found = run.state(self._slot).opinions, []
        for test, breaks_if, is_own in _judged_tests(rule.body):
            against = {at: said for at, said in opinions.get(test, {}).items() if _meets(said, test) is breaks_if}
            here = step.index if step else None
            at = here if here in against or is_own else max(against, default=None)
            if at in against:
                said = against[at]
                found.append(
                    phrase(
                        "judge.said",
                        step=None if at == here else at,
                        criteria=ir.Quoted(test.criteria),
                        score=f"{said.score:g}",
                        threshold=test.threshold,
                        reason=said.reason,
                    )
                )
        return found


async def put_all(questions: Sequence[Question], judge: Judge | None) -> list[Answer]:
    return await asyncio.gather(*(question.put_to(judge) for question in questions))


def _record(questions: Sequence[Question], answers: Sequence[Answer]) -> None:
    for question, answer in zip(questions, answers, strict=True):
        question.answers[question.key] = answer


def _meets(judgement: Judgement, test: ir.Judged) -> bool:
    return judgement.score >= float(test.threshold)


def _judged_tests(body: ir.Node) -> Iterator[tuple[ir.Judged, bool, bool]]:
    """Each with the verdict that works towards a violation, and whether only the violating step's counts."""
    for name in body.__struct_fields__:
        match body, name:
            case (ir.Precedence(), "event") | (ir.Ban(), "unless") | (ir.Response() | ir.Position(), "act"):
                is_wanted = True
            case _:
                is_wanted = isinstance(body, ir.Count) and body.minimum > 0
        is_own = not is_wanted and (name != "event" or isinstance(body, ir.Response))
        part = getattr(body, name)
        for test in ir.find(part, ir.Judged):
            negations = sum(any(found is test for found in ir.find(each, ir.Judged)) for each in ir.find(part, ir.Not))
            yield test, is_wanted == bool(negations % 2), is_own
