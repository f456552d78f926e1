"""The assertions and policies of a suite, lowered to rules."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from canary.diagnostics import InputError, Place, Problems
from canary.documents.policy import personal_kinds_in
from canary.documents.references import find_code_folder, find_file, find_model
from canary.documents.sentences import is_sentence, sentence_at
from canary.documents.suite import Case, ProviderSpec
from canary.documents.suite_source import SuiteSource
from canary.documents.unquoted_variables import SentenceTemplate
from canary.documents.yaml_document import DataPath
from canary.language.ir import Judged, ReplyCheck, Rule, RuleSet, Statement, find
from canary.language.names import resolve
from canary.language.syntax import parse_statement
from canary.language.typed import lower_typed
from canary.language.variables import bind
from canary.support.access import Access
from canary.support.redaction import ToMask, excerpt

Binder = Callable[[Rule, Mapping[str, str]], Rule]


class RuleReader:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._policies: dict[Path, RuleSet] = {}
        self._open: dict[Place | None, SentenceTemplate] = {}
        self._read: set[str] = set()
        self._lowered: dict[str, Rule] = {}
        """Most suites make the same few assertions of many cases."""
        self.redact: list[ToMask] = []
        """What the policies and sentences read so far want masked."""
        self.judge_needed_at: Place | None = None
        self.judges: list[ProviderSpec] = []

    def assertions(self, source: SuiteSource, path: DataPath) -> list[Statement]:
        statements = []
        for at, item in source.valid_items(path):
            try:
                statements.append(self._sentence(source, at) if is_sentence(item) else self._typed(source, at, item))
            except InputError as error:
                self._problems.add(*error.diagnostics)
        return statements

    def _sentence(self, source: SuiteSource, path: DataPath) -> Statement:
        sentence = sentence_at(source.document, path)
        opened = SentenceTemplate.of(sentence)
        statement = opened.template() if opened else parse_statement(sentence, in_suite=True)
        if opened and isinstance(statement, Rule):
            self._open[statement.place] = opened
        if sentence.text not in self._read:
            self._read.add(sentence.text)
            self.redact += personal_kinds_in(statement)
            if any(find(statement, Judged)):
                self.judge_needed_at = self.judge_needed_at or sentence.place
        return statement

    def _typed(self, source: SuiteSource, path: DataPath, assertion: dict[str, Any]) -> Rule:
        value_path = (*path, "value")
        document, access, problems = source.document, source.access, source.problems
        place, folder = document.place(path), document.folder
        if assertion["type"] == "judge":
            self.judge_needed_at = self.judge_needed_at or place
        elif assertion["type"] == "python":
            if not access.commands:
                hint = "run the suite on your own machine, or start the server with --allow-command"
                problems.error("a python assertion is not allowed here", place, hint)
            folder = find_code_folder(assertion["value"], document, value_path, access, problems)
        elif "model" in assertion:
            model = find_model(assertion["model"], document, (*path, "model"), access, problems)
            assertion = assertion | {"model": model}
        if isinstance(assertion.get("value"), str):
            source.warn_if_cut(value_path)
        if (key := f"{folder}{assertion}") not in self._lowered:
            self._lowered[key] = lower_typed(assertion, place, folder=folder, value_place=document.place(value_path))
        return replace(self._lowered[key], place=place)

    def with_expected(self, case: Case, cells: Sequence[str], row: Place) -> Case:
        """Adds the assertions that the row's `expected_columns` hold, in promptfoo's shorthand."""
        from canary.documents.promptfoo.assertions import from_cell, lowered, translate
        from canary.documents.promptfoo.templates import UntranslatableError

        rules = []
        for cell in filter(str.strip, cells):
            try:
                rules += [lowered(written, row) for written in translate(from_cell(cell))]
            except UntranslatableError as why:
                hint = "write it as in `contains: Paris`, or move this row to a case of its own"
                raise InputError(f"`{excerpt(cell, 60)}` cannot be checked: {why}", hint=hint) from None
        if any(find(tuple(rules), Judged)):
            self.judge_needed_at = self.judge_needed_at or row
        own = (bind(rule, case.variables) for rule in rules if isinstance(rule, Rule))
        return replace(case, assertions=(*case.assertions, *own))

    def binder(self, statements: Sequence[Statement], policies: Sequence[RuleSet]) -> Binder:
        """Returns a function that fills variables into one case's rules. `statements` includes its definitions."""

        def bound(rule: Rule, variables: Mapping[str, str]) -> Rule:
            if opened := self._open.get(rule.place):
                definitions = [statement for statement in statements if not isinstance(statement, Rule)]
                (rule,) = resolve([*definitions, opened.with_numbers(variables)], _as_one(policies)).rules
            return bind(rule, variables)

        return bound

    def policies(self, source: SuiteSource, path: DataPath) -> list[RuleSet]:
        named = source.items(path)
        files = [find_file(written, source.document, at, source.access, source.problems) for at, written in named]
        return [self._policy(file, source.access) for file in files if file]

    def _policy(self, file: Path, access: Access) -> RuleSet:
        from canary.documents.policy_loader import load_policy

        if (key := file.resolve()) not in self._policies:
            self._policies[key] = RuleSet()
            with self._problems.collecting():
                policy = load_policy(file, access)
                self._problems.add(*policy.warnings)
                self.redact += policy.redact
                self.judge_needed_at = self.judge_needed_at or policy.judge_needed_at
                self.judges += [policy.judge] if policy.judge and policy.judge_needed_at else []
                self._policies[key] = policy.ruleset
        return self._policies[key]

    def resolve(
        self, lists: Sequence[Sequence[Statement]], policies: Sequence[RuleSet]
    ) -> tuple[RuleSet, list[tuple[Rule, ...]]]:
        """Returns the policies merged with the lists' definitions, and each list's rules with groups expanded."""
        known = _as_one(policies)
        statements = [statement for listed in lists for statement in listed]
        rules = [tuple(rule for rule in listed if isinstance(rule, Rule)) for listed in lists]
        if known.clocks or not all(
            isinstance(found, Rule) and isinstance(found.body, ReplyCheck) for found in statements
        ):
            definitions = [statement for statement in statements if not isinstance(statement, Rule)]
            with self._problems.collecting():
                resolved = [resolve([*definitions, *listed], known) for listed in rules]
                return RuleSet(known.rules, resolved[0].failures), [ruleset.rules for ruleset in resolved]
        return known, rules


def _as_one(policies: Sequence[RuleSet]) -> RuleSet:
    if not policies:
        return RuleSet()
    distinct = list({id(policy): policy for policy in policies}.values())
    return RuleSet(
        tuple(rule for policy in distinct for rule in policy.rules),
        tuple(failure for policy in distinct for failure in policy.failures),
        tuple(group for policy in distinct for group in policy.groups),
        tuple(value for policy in distinct for value in policy.values),
        tuple(clock for policy in distinct for clock in policy.clocks),
    )
