"""A whole policy, explained."""

from collections.abc import Iterator

from msgspec import Struct

from canary.authoring.explain.explaining import explain
from canary.authoring.explain.model import Explanation
from canary.diagnostics import Place
from canary.documents.policy import Policy
from canary.language import ir
from canary.wording import Language


class Entry(Struct, frozen=True):
    explanation: Explanation
    number: int | None
    """Rules are numbered from 1. A definition has no number."""
    name: str | None
    """The rule's own name, or its shorthand key."""
    place: Place | None


def entries_of(policy: Policy, language: Language) -> Iterator[Entry]:
    """The definitions, then the rules."""
    ruleset = policy.ruleset

    def told(statement: ir.Statement) -> Explanation:
        return explain(statement, ruleset.failures, policy.tools, language)

    for group in ruleset.groups:
        yield Entry(told(group), None, None, group.name.place)
    for failure in ruleset.failures:
        yield Entry(told(failure), None, None, None)
    for number, rule in enumerate(ruleset.rules, 1):
        yield Entry(told(rule), number, rule.name, rule.place)
