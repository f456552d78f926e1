"""Putting together the explanation of a rule, and of a whole policy."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from canary.authoring.explain.examples import Examples, find_examples
from canary.authoring.explain.meaning import meaning_of
from canary.authoring.explain.model import Explanation
from canary.authoring.explain.notes import notes_on
from canary.authoring.explain.order_pairs import MAX_STEPS
from canary.authoring.explain.plain_words import PlainWords, figure
from canary.authoring.explain.wording import Wording
from canary.diagnostics import Place
from canary.documents.policy import Policy, ToolDefinition
from canary.language import ir
from canary.language.syntax import language_of, sentence, statement_if_any, syntax_of
from canary.language.typed import POLICY_KEYS
from canary.wording import Language


def explain(
    statement: ir.Statement,
    failures: Sequence[ir.Failure] = (),
    tools: Mapping[str, ToolDefinition] | None = None,
    language: Language = "en",
) -> Explanation:
    """The rule's groups must already be expanded, as they are in a loaded policy or suite."""
    say = Wording(language)
    words = PlainWords(say)
    written = _sentence_in(language, statement)
    meaning = say.spaced(meaning_of(statement, words))
    notes = tuple(map(say.spaced, dict.fromkeys(notes_on(statement, failures, words))))
    if not isinstance(statement, ir.Rule | ir.Failure) or ir.is_reply_rule(statement):
        return Explanation(written, meaning, notes)
    found = find_examples(statement, failures, tools or {}, say)
    return Explanation(written, meaning, notes, found.passing, found.failing, _remark(found, statement, say))


def _sentence_in(language: Language, statement: ir.Statement) -> str:
    written = statement.text if isinstance(statement, ir.Rule) else ""
    if written and syntax_of(written).language == language:
        return written
    printed = sentence(statement, language)
    # The printed sentence has named values expanded, and may not parse where the name did.
    if written and not statement_if_any(printed) and (as_written := statement_if_any(written)):
        return sentence(as_written, language)
    return printed


def _remark(found: Examples, statement: ir.Statement, say: Wording) -> str | None:
    if (found.passing and found.failing) or not found.thorough:
        return None
    if found.too_long:
        return say("remark.too_long", steps=figure(MAX_STEPS))
    if isinstance(statement, ir.Failure):
        return say("remark.definition")
    return say(f"remark.{'no_failing' if found.passing else 'no_passing' if found.failing else 'neither'}")


class ExplainedStatement(Struct, frozen=True):
    explanation: Explanation
    number: int | None
    """Rules are numbered from 1. A definition has no number."""
    name: str | None
    """The rule's own name, or its shorthand key."""
    place: Place | None
    original: str | None = None
    """The rule as it was written, if that was in another language."""


def explain_policy(policy: Policy, language: Language | None) -> Iterator[ExplainedStatement]:
    """Yields the definitions, then the rules. If `language` is None, each is explained in its own language."""
    ruleset = policy.ruleset

    def told(statement: ir.Statement) -> Explanation:
        return explain(statement, ruleset.failures, policy.tools, language or language_of(statement))

    for group in ruleset.groups:
        yield ExplainedStatement(told(group), None, None, group.name.place)
    named: list[ir.Value | ir.Clock] = [*ruleset.values, *ruleset.clocks]
    for value in named:
        yield ExplainedStatement(told(value), None, None, value.place)
    for failure in ruleset.failures:
        yield ExplainedStatement(told(failure), None, None, None)
    for number, rule in enumerate(ruleset.rules, 1):
        explanation = told(rule)
        is_translated = explanation.sentence != rule.text and rule.name not in POLICY_KEYS
        yield ExplainedStatement(explanation, number, rule.name, rule.place, rule.text if is_translated else None)
