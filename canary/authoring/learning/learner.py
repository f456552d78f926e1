"""From logs to the few rules that hold on all of them."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from canary.authoring.consistency import find_flaws
from canary.authoring.learning.habits import Habits, TraceHabits
from canary.authoring.learning.limits import propose_limits, propose_tools
from canary.authoring.learning.logs import RereadableLogs
from canary.authoring.learning.orderings import propose_orderings
from canary.authoring.learning.proposal import MIN_SUPPORT, Proposal
from canary.authoring.logic.prover import Prover
from canary.diagnostics import InputError
from canary.engine.checker import Checker
from canary.language import ir
from canary.language.source import SourceText
from canary.language.syntax import parse_statement, sentence

MAX_RULES = 25
MAX_PROPOSALS = 500


class Learned(Struct, frozen=True):
    traces: int
    proposals: Sequence[Proposal]
    left_out: int
    """The number of orderings that hold but were dropped to keep the policy short."""
    has_more_tools: bool


def learn(logs: RereadableLogs) -> Learned:
    habits = Habits()
    for _ in logs.follow(lambda: TraceHabits(habits)):
        pass
    proposed = [*propose_tools(habits), *propose_limits(habits), *propose_orderings(habits)][:MAX_PROPOSALS]
    kept = _without_redundant(_confirmed(list(filter(_reads_back, proposed)), logs, habits.traces))
    if not kept:
        raise InputError("no rule could be learned from these logs", hint=f"give it at least {MIN_SUPPORT} traces")
    kept.sort(key=lambda proposal: (proposal.section == "order", -proposal.support * (proposal.section == "order")))
    return Learned(habits.traces, kept[:MAX_RULES], len(kept[MAX_RULES:]), habits.has_more_tools)


def _reads_back(proposal: Proposal) -> bool:
    """Whether the printed sentence parses back to the same rule, so that the user gets the rule that was checked."""
    try:
        return parse_statement(SourceText.standalone(sentence(proposal.rule))) == proposal.rule
    except InputError:
        return False


def _confirmed(proposals: Sequence[Proposal], logs: RereadableLogs, traces: int) -> list[Proposal]:
    checker = Checker(ir.RuleSet(tuple(proposal.rule for proposal in proposals)))
    checker.allowance.detailed = 0
    tested, broken = Counter[int](), set[int]()
    for run in logs.follow(checker.start):
        run.finish()
        tested.update(compress(range(len(proposals)), run.exercised))
        broken.update(run.broken_rules())
    by_topic: dict[object, Proposal] = {}
    for number, proposal in enumerate(proposals):
        # The list of allowed tools is tested by every trace and only warns, so it needs no minimum support.
        is_list = proposal.section == "tools"
        if number not in broken and (is_list or tested[number] >= MIN_SUPPORT):
            by_topic.setdefault(
                proposal.topic or number, replace(proposal, support=traces if is_list else tested[number])
            )
    return list(by_topic.values())


def _without_redundant(proposals: list[Proposal]) -> list[Proposal]:
    prover = Prover([cast(ir.TraceBody, proposal.rule.body) for proposal in proposals], defines_failures=False)
    orderings = {number for number, proposal in enumerate(proposals) if proposal.section == "order"}
    dropped = set[int]()
    for number in sorted(orderings, key=lambda number: proposals[number].support):
        if prover.is_implied(number, orderings - dropped):
            dropped.add(number)
    kept = [proposal for number, proposal in enumerate(proposals) if number not in dropped]
    while flaws := find_flaws([proposal.rule for proposal in kept], defines_failures=False):
        kept = [proposal for proposal in kept if not any(flaw.rule is proposal.rule for flaw in flaws)]
    return kept
