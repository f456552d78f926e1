"""Putting an explanation together."""

from collections.abc import Mapping, Sequence

from canary.authoring.explain.examples import Examples, find_examples
from canary.authoring.explain.meaning import meaning_of
from canary.authoring.explain.model import Explanation
from canary.authoring.explain.notes import notes_on
from canary.authoring.explain.phrases import Phrases, figure
from canary.authoring.explain.scenes import MAX_STEPS
from canary.authoring.explain.wording import Wording
from canary.documents.policy import ToolDefinition
from canary.language import ir
from canary.language.parser import is_reply_rule
from canary.language.printer import sentence
from canary.wording import Language


def explain(
    statement: ir.Statement,
    failures: Sequence[ir.Failure] = (),
    tools: Mapping[str, ToolDefinition] | None = None,
    language: Language = "en",
) -> Explanation:
    """A rule must have its groups spelled out, as those of a loaded policy or suite have."""
    say = Wording(language)
    words = Phrases(say)
    written = (statement.text if isinstance(statement, ir.Rule) else "") or sentence(statement)
    meaning = say.spaced(meaning_of(statement, words))
    notes = tuple(map(say.spaced, dict.fromkeys(notes_on(statement, failures, words))))
    if isinstance(statement, ir.Group) or is_reply_rule(statement):
        return Explanation(written, meaning, notes)
    found = find_examples(statement, failures, tools or {}, say)
    return Explanation(written, meaning, notes, found.passing, found.failing, _remark(found, statement, say))


def _remark(found: Examples, statement: ir.Statement, say: Wording) -> str | None:
    if found.passing and found.failing:
        return None
    if found.too_long:
        return say("remark.too_long", steps=figure(MAX_STEPS))
    if isinstance(statement, ir.Failure):
        return say("remark.definition")
    return say(f"remark.{'no_failing' if found.passing else 'no_passing' if found.failing else 'neither'}")
