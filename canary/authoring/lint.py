"""What is wrong with a policy whose rules parse."""

from collections.abc import Iterator

from canary.authoring.arguments import wrong_arguments
from canary.authoring.consistency import Flaw, find_flaws
from canary.authoring.flaw_messages import describe
from canary.authoring.surprises import surprises_in_policy
from canary.authoring.tool_names import replacement, unknown_tools
from canary.diagnostics import Diagnostic, Place, diagnostic
from canary.documents.policy import Policy
from canary.engine.checker import check_example
from canary.language import ir
from canary.wording import phrase


def lint_policy(policy: Policy) -> list[Diagnostic]:
    flaws = find_flaws(policy.ruleset.rules, bool(policy.ruleset.failures))
    return [
        *_wrong_examples(policy),
        *(_wrong_names(policy) if policy.tools else _misspelt_groups(policy)),
        *(describe(flaw) for flaw in flaws if not _is_tightening(flaw, policy)),
        *surprises_in_policy(policy.ruleset.rules),
    ]


def _wrong_examples(policy: Policy) -> Iterator[Diagnostic]:
    for example in policy.examples:
        _, violations = check_example(example.rule, policy.ruleset.failures, example.steps)
        if any(found.is_unjudged for found in violations):
            yield diagnostic(phrase("judge.example_not_run"), example.place, None, "warning")
        elif example.allowed and violations:
            first = violations[0]
            where = phrase("lint.at_step", step=first.step) if first.step else phrase("lint.at_the_end")
            rejected = phrase("lint.example_rejected", rule=example.rule.text, where=where, why=first.message)
            yield diagnostic(rejected, example.place, first.hint)
        elif not example.allowed and not violations:
            yield diagnostic(phrase("lint.example_allowed", rule=example.rule.text), example.place)


def _wrong_names(policy: Policy) -> Iterator[Diagnostic]:
    ruleset, tools = policy.ruleset, policy.tools or {}
    groups = [group.name.text for group in ruleset.groups]
    statements: list[ir.Rule | ir.Failure] = [*ruleset.rules, *ruleset.failures]
    members = [name for group in ruleset.groups for name in group.tools.names if name.text not in groups]
    for unknown in unknown_tools([*statements, *members], tools, groups):
        # An included policy may be shared by many agents, and name tools that this agent lacks.
        is_sure = unknown.typo_for or not _is_included(unknown.name.place, policy)
        yield unknown.diagnostic("policy", "error" if is_sure else "warning")
    parameters = {name: tool.parameters for name, tool in tools.items()}
    for statement in statements:
        yield from wrong_arguments(statement, parameters, "error")


def _misspelt_groups(policy: Policy) -> Iterator[Diagnostic]:
    """With no `tools`, a typo in a group's name would be taken for a tool."""
    ruleset = policy.ruleset
    members = {name.text for group in ruleset.groups for name in group.tools.names}
    groups = [group.name.text for group in ruleset.groups]
    for unknown in unknown_tools([*ruleset.rules, *ruleset.failures], members, groups) if groups else ():
        name, close = unknown.name, unknown.typo_for
        if close in groups and close not in members and "*" not in name.text:
            problem = phrase("lint.misspelt_group", name=name.text, close=close)
            yield diagnostic(problem, name.place, None, "warning", replacement(name.place, name.text, str(close)))


def _is_tightening(flaw: Flaw, policy: Policy) -> bool:
    """Whether an included rule is only redundant because another file is stricter, which is not worth a warning."""
    own = flaw.rule.place
    elsewhere = any(cause.place and own and cause.place.file != own.file for cause in flaw.causes)
    takes_part = any(cause is flaw.rule for cause in flaw.causes)
    return elsewhere and not takes_part and _is_included(own, policy)


def _is_included(place: Place | None, policy: Policy) -> bool:
    return place is not None and place.file != policy.file
