"""Warns of rules that can never be broken. This is the only use of the prover outside `validate` and `learn`."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from canary.diagnostics import Diagnostic, Place, Problems
from canary.documents.suite import Suite
from canary.language import ir

MAX_ASKED = 200
EFFORT_PER_RULE = 20_000


def unbreakable_rule_warnings(rules: Iterable[ir.Rule]) -> list[Diagnostic]:
    """Checks only rules with `and` or `or`, which are easily swapped, so that most runs never import the prover."""
    found = Problems()
    by_place = {rule.place: rule for rule in rules}.values()
    for rule in [rule for rule in by_place if _joins_tests(rule)][:MAX_ASKED]:
        found.add(*_warnings_for(rule, rule.place))
    return found.all


def with_unbreakable_warnings(suite: Suite) -> Suite:
    # The rows of a dataset share one place and its assertions, so only the first row is checked.
    cases = {id(case.place): case for case in reversed(suite.cases)}.values()
    lists = (
        rules
        for case in cases
        for rules in (case.assertions, case.policy_rules, *(turn.assertions for turn in case.turns))
    )
    return replace(
        suite, warnings=(*suite.warnings, *unbreakable_rule_warnings(rule for rules in lists for rule in rules))
    )


def _joins_tests(rule: ir.Rule) -> bool:
    is_typed_assertion = rule.name is not None and ir.is_reply_rule(rule)
    return not is_typed_assertion and any(type(node) in (ir.And, ir.Or) for node in ir.find(rule.body, ir.Node))


@lru_cache(maxsize=MAX_ASKED)
def _warnings_for(rule: ir.Rule, place: Place | None) -> list[Diagnostic]:
    """`place` is only part of the cache key: equal rules in different places need their own diagnostics."""
    from canary.authoring.consistency import find_flaws
    from canary.authoring.flaw_messages import describe
    from canary.authoring.logic.formulas import Effort

    flaws = find_flaws([rule], defines_failures=False, effort=Effort(EFFORT_PER_RULE))
    return [describe(flaw) for flaw in flaws if flaw.kind in ("always holds", "ruled out") and not flaw.causes]
