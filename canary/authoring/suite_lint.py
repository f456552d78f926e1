"""What is wrong with a suite whose assertions parse."""

from collections import Counter
from collections.abc import Iterator, Sequence

from canary.authoring.arguments import wrong_arguments
from canary.authoring.consistency import Flaw, find_flaws
from canary.authoring.flaw_messages import describe
from canary.authoring.logic.formulas import Effort
from canary.authoring.logic.prover import EFFORT_IN_ALL
from canary.authoring.logic.replies import are_unrelated
from canary.authoring.parameters import Schema
from canary.authoring.surprises import surprises_in_rule
from canary.authoring.tool_names import unknown_tools
from canary.diagnostics import Diagnostic, Place, Severity
from canary.documents.policy import Policy
from canary.documents.suite import MODEL_PROVIDERS, Case, Suite
from canary.language import ir
from canary.running.cautions import idle_pass_rates
from canary.running.selection import jobs_of
from canary.support.redaction import excerpt

# Charged for each rule of a case, since translating it takes time even if no question is asked.
_EFFORT_PER_RULE = 20


def lint_suite(suite: Suite, policies: Sequence[Policy]) -> list[Diagnostic]:
    """Problems within a single policy are left to `lint_policy`."""
    written = {rule.place: rule for case in suite.cases for rule in case.own_rules}.values()
    notes = (found for rule in written for found in surprises_in_rule(rule))
    return [*_wrong_names(suite, policies), *_flaws(suite), *idle_pass_rates(jobs_of(suite)), *notes]


def _wrong_names(suite: Suite, policies: Sequence[Policy]) -> Iterator[Diagnostic]:
    """A rule that several cases share is checked against the tools of all those cases."""
    declared = {name for policy in policies for name in policy.tools or ()}
    checked = {rule.place for policy in policies if policy.tools for rule in policy.ruleset.rules}
    in_suite = declared.union(tool.name for case in suite.cases for tool in case.tools)
    offered: dict[tuple[Place | None, ir.Rule], dict[str, Schema | None]] = {}
    for case in suite.cases:
        for rule in (*case.own_rules, *case.policy_rules) if case.tools else ():
            if not isinstance(rule.body, ir.ReplyCheck) and rule.place not in checked:
                tools = offered.setdefault((rule.place, rule), {})
                for tool in case.tools:
                    described = tool.parameters if tool.parameters.get("properties") else None
                    # Where cases disagree on a tool's parameters, none are relied on.
                    tools[tool.name] = described if tools.get(tool.name, described) == described else None
    # A user's own bot, or a fixture's script, may call tools that the case does not list.
    is_closed = all(provider.name in MODEL_PROVIDERS for provider in suite.providers)
    for (place, rule), tools in offered.items():
        is_assertion = place is not None and place.file in suite.files
        for unknown in unknown_tools([rule], tools):
            if unknown.typo_for and unknown.name.text not in in_suite:
                yield unknown.diagnostic("case", "error")
            elif is_assertion and (is_closed or unknown.name.text not in in_suite):
                severity: Severity = "error" if is_closed and _demands(rule, unknown.name) else "warning"
                yield unknown.diagnostic("case", severity)
        yield from wrong_arguments(rule, tools, "error")


def _demands(rule: ir.Rule, name: ir.ToolName) -> bool:
    body = rule.body
    demanding = isinstance(body, ir.Order) or (isinstance(body, ir.Count) and body.minimum > 0)
    return demanding and rule.severity == "error" and ir.Tools((name,)) in ir.find(body, ir.Tools)


def _flaws(suite: Suite) -> Iterator[Diagnostic]:
    """Reports an assertion as redundant only if it is so in every case that has it, which matters for `defaults`."""
    effort = Effort(EFFORT_IN_ALL)
    known: dict[tuple[object, ...], list[Flaw]] = {}
    uses, needless = Counter[Place | None](), Counter[Place | None]()
    first: dict[Place | None, Flaw] = {}
    clashes: set[tuple[Place | None, ...]] = set()
    for case in suite.cases:
        uses.update(rule.place for rule in case.own_rules)
        for rules in _held_together(case):
            key = (bool(case.failures), *map(id, rules))
            if key not in known:
                effort.left -= min(effort.left, _EFFORT_PER_RULE * len(rules))
                known[key] = find_flaws(rules, bool(case.failures), effort) if effort.left else []
            for flaw in known[key]:
                places = tuple(cause.place for cause in flaw.causes)
                if flaw.kind != "contradiction":
                    needless[flaw.rule.place] += 1
                    first.setdefault(flaw.rule.place, flaw)
                elif places not in clashes and not case.xfail and not _is_of_one_policy(places, suite):
                    clashes.add(places)
                    yield describe(flaw, excerpt(case.name, 80))
    yield from (describe(flaw) for place, flaw in first.items() if needless[place] >= uses[place] > 0)


def _held_together(case: Case) -> Iterator[list[ir.Rule]]:
    *earlier, last = case.turns
    on_last_reply = [rule for rule in last.assertions if isinstance(rule.body, ir.ReplyCheck)]
    own = [*case.assertions, *on_last_reply]
    with_policy = any(not isinstance(rule.body, ir.ReplyCheck) for rule in own) or _has_several_policies(case)
    lists = [
        [*(case.policy_rules if with_policy else ()), *own],
        [rule for rule in last.assertions if not isinstance(rule.body, ir.ReplyCheck)],
        *(list(turn.assertions) for turn in earlier),
    ]
    for rules in lists:
        conditions = [rule.body.condition for rule in rules if isinstance(rule.body, ir.ReplyCheck)]
        if len(conditions) < len(rules) or not are_unrelated(conditions):
            yield rules


def _has_several_policies(case: Case) -> bool:
    return len({rule.place.file for rule in case.policy_rules if rule.place}) > 1


def _is_of_one_policy(places: Sequence[Place | None], suite: Suite) -> bool:
    files = {place.file for place in places if place}
    return len(files) == 1 and files.isdisjoint(suite.files)
