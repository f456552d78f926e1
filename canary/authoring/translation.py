"""Translates the sentences of a policy file, and leaves the rest of its text unchanged."""

import re
from collections.abc import Iterator
from itertools import accumulate

from canary.authoring.outline import DocumentOutline, Slot
from canary.diagnostics import Diagnostic, warning
from canary.documents.policy import Policy
from canary.language.syntax import comment_of, sentence, statement_if_any, syntax_of
from canary.wording import Language, phrase


def translate(text: str, policy: Policy, language: Language) -> tuple[str, list[Diagnostic]]:
    """`policy` is `text` as loaded. A sentence that cannot be translated is kept, with a warning."""
    warnings: list[Diagnostic] = []
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    pieces, position = [], 0
    for slot, translated in _sentences(DocumentOutline(text, policy.file), policy, language, warnings):
        first, last = slot.ends
        pieces += [text[position : starts[first.line - 1] + first.column - 1], translated]
        position = starts[last.line - 1] + last.column - 1 + last.length
    return "".join([*pieces, text[position:]]), warnings


def _sentences(
    outline: DocumentOutline, policy: Policy, language: Language, warnings: list[Diagnostic]
) -> Iterator[tuple[Slot, str]]:
    for slot in outline.slots:
        written = slot.source.text
        if slot.role != "sentence" or syntax_of(written).language == language:
            continue
        statement = statement_if_any(written, policy.spellings)
        translated = sentence(statement, language) if statement else ""
        fits = slot.style == '"' or not re.search("[\r\n]", translated)
        if statement and fits and statement_if_any(translated, policy.spellings) == statement:
            comment = comment_of(written)
            yield slot, slot.spelt(translated + " " * comment.startswith(("#", "＃")) + comment)
        else:
            warnings.append(warning(phrase("policy.not_translated"), slot.source.place))
