"""A policy as one text that stands alone, which is what the playground takes."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from canary.diagnostics import InputError, Severity
from canary.documents.policy import Policy
from canary.documents.policy_loader import parse_policy
from canary.documents.sentences import RULES_HEADING
from canary.language.ir import Rule, RuleSet, Statement
from canary.language.syntax import sentence, without_warning_mark
from canary.results.trace import TraceReport
from canary.support.access import Access
from canary.support.files import read_text
from canary.support.redaction import Redactor

_WRITTEN_LINE = re.compile(r"^[^\S\n]*([^\s#＃].*)", re.MULTILINE)
_YAML_LINE = re.compile(r"""\{|---|(?:- +)?(?!(?:warn|警告)\b)["']?[\w$-]+["']?\s*[:：]|- +["']""", re.IGNORECASE)


def written_lines(draft: str) -> list[str]:
    """Those that are neither blank nor a comment."""
    return [line.strip() for line in _WRITTEN_LINE.findall(draft.lstrip("\ufeff"))]


def file_name(draft: str) -> str:
    """The name tells the loader whether this is YAML, or a sentence a line, perhaps as a list under a heading."""
    first, *rest = written_lines(draft) or [""]
    if first == "rules:" and rest and rest[0].startswith(("- ", "[")):
        return "policy.yaml"
    telling = rest if RULES_HEADING.fullmatch(first) else [first]
    return "policy.yaml" if any(map(_YAML_LINE.match, telling)) else "rules.policy"


def statements_of(ruleset: RuleSet) -> list[Statement]:
    return [*ruleset.rules, *ruleset.groups, *ruleset.values, *ruleset.clocks, *ruleset.failures]


def portable_text(policy: Policy, redactor: Redactor) -> str:
    """Its own file if that needs no other and holds nothing to mask. Otherwise its definitions and rules, masked."""
    with suppress(InputError):
        text = read_text(Path(policy.file)) if os.path.isfile(policy.file) else ""
        # The options of a judge may hold credentials that no shape gives away.
        if not (policy.judge and policy.judge.options) and redactor.text(text) == text and _means(text, policy):
            return text
    ruleset = policy.ruleset
    definitions = [sentence(each) for each in statements_of(ruleset) if not isinstance(each, Rule)]
    written = [(rule.label, rule.text, rule.severity) for rule in ruleset.rules]
    if not _means(_text_of(definitions, written), policy):
        written = [(rule.label, sentence(rule), rule.severity) for rule in ruleset.rules]
    masked = [(redactor.text(label), redactor.text(text), severity) for label, text, severity in written]
    return _text_of(list(map(redactor.text, definitions)), masked)


def rebuilt_text(report: TraceReport) -> str:
    """A result has the sentences of its rules, but no definitions."""
    return _text_of([], ((each.rule, each.sentence, each.severity) for each in report.rules))


def _means(text: str, policy: Policy) -> bool:
    try:
        found = parse_policy(text, file_name(text), Access(files=False)).ruleset
    except InputError:
        return False
    bodies = ([rule.body for rule in each.rules] for each in (found, policy.ruleset))
    return next(bodies) == next(bodies) and found.failures == policy.ruleset.failures


def _text_of(definitions: Sequence[str], rules: Iterable[tuple[str, str, Severity]]) -> str:
    items: list[str | dict[str, str]] = [*definitions]
    named: set[str] = set()
    for label, text, severity in rules:
        # The rules of one policy key share its name, which a list of rules allows only once.
        name = {} if label == text or label in named else {"name": label}
        named.add(label)
        bare = without_warning_mark(text)
        needs_mark = severity == "warning" and (name or bare == text)
        items.append(name | {"warn": bare} if needs_mark else name | {"rule": text} if name else text)
    if all(isinstance(item, str) and "\n" not in item for item in items):
        return "".join(f"{item}\n" for item in items)
    return yaml.safe_dump({"rules": items}, allow_unicode=True, sort_keys=False, width=10**6)
