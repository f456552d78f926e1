"""Warns of valid cases that would send or look for something other than their author meant."""

import re
from collections.abc import Iterator, Sequence

from canary.diagnostics import Diagnostic, Place, doubt
from canary.documents.stray_syntax import file_address, is_only_a_file, unfilled_variable
from canary.documents.suite import Case, ProviderSpec
from canary.documents.suspect_rules import marked_texts, suspect_rule
from canary.language import ir
from canary.support.redaction import excerpt
from canary.wording import Phrase, phrase

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_SLOT = re.compile(r"\$?\{\{? *[^\W\d][\w.]{1,60} *\}\}?")


def suspect_cases(cases: Sequence[Case], providers: Sequence[ProviderSpec]) -> Iterator[Diagnostic]:
    """Checks every row of a dataset, but warns once per place."""
    warned: set[Place | None] = set()
    asked: set[object] = set()
    for case in cases:
        if case.skip is None:
            found = [each for each in _suspect_case(case, warned, asked) if each.place not in warned]
            warned.update(each.place for each in found)
            yield from found
    for provider in providers:
        yield from _suspect_system_prompt(provider)


def _suspect_case(case: Case, warned: set[Place | None], asked: set[object]) -> Iterator[Diagnostic]:
    names, tools = frozenset(case.variables), tuple(tool.name for tool in case.tools)
    prompts = [*((turn.user, "prompt_file") for turn in case.turns), (case.system_prompt, "system_prompt_file")]
    for prompt, key in prompts:
        if prompt and (problem := _suspect_prompt(prompt, key, case)):
            yield doubt(problem, case.place)
    for rule in case.own_rules:
        # A rule that was found sound is sound wherever it is written the same way.
        question = (rule.body, rule.text, rule.place and rule.place.source_line, names, tools)
        if rule.place not in warned and question not in asked:
            if found := list(suspect_rule(rule, case.variables, tools)):
                yield from found
            else:
                asked.add(question)
    for rule in case.policy_rules if names and _is_new((tuple(map(id, case.policy_rules)), names), asked) else ():
        yield from _unfilled_in_policy(rule, case)


def _is_new(question: object, asked: set[object]) -> bool:
    size = len(asked)
    asked.add(question)
    return len(asked) > size


def _unfilled_in_policy(rule: ir.Rule, case: Case) -> Iterator[Diagnostic]:
    """Reports only what depends on the case's variables. The policy's loader has reported the rest."""
    known = list(marked_texts(rule, {}))
    yield from (doubt(problem, rule.place) for problem in marked_texts(rule, case.variables) if problem not in known)


def _suspect_prompt(prompt: str, file_key: str, case: Case) -> Phrase | None:
    if is_only_a_file(prompt):
        return phrase("doubt.prompt.file", text=prompt.strip(), key=file_key)
    # A variable may mention a file in passing, so warn only if its whole value is a file address.
    addresses = (file_address(value) for value in case.variables.values() if is_only_a_file(value) and value in prompt)
    mark = next(filter(None, addresses), None)
    if not mark and (mark := unfilled_variable(prompt, case.variables)):
        mark = None if any(unfilled_variable(value, case.variables) for value in case.variables.values()) else mark
    return phrase("doubt.prompt.marked", mark=mark) if mark else None


def _suspect_system_prompt(provider: ProviderSpec) -> Iterator[Diagnostic]:
    text, places = provider.options.get("system_prompt"), provider.option_places
    if not isinstance(text, str):
        return
    place = places.get("system_prompt") or places.get("system_prompt_file")
    if is_only_a_file(text):
        yield doubt(phrase("doubt.prompt.file", text=text.strip(), key="system_prompt_file"), place)
    elif slot := _SLOT.search(_CODE.sub("", text)):
        yield doubt(phrase("doubt.prompt.unfilled", provider=provider.key, slot=excerpt(slot[0])), place)
