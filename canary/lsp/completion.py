"""Completion of keywords, tools, groups and fields."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from canary.authoring.outline import DocumentOutline, Slot
from canary.diagnostics import Place
from canary.documents.policy_loader import TEXT_SUFFIXES
from canary.language import ir
from canary.language.syntax import Syntax, sentence, syntax_being_typed
from canary.lsp.buffer import Buffer
from canary.lsp.names import KnownNames

# A marker inserted at the cursor, so that parsing the YAML finds its sentence despite quotes, escapes and folding.
_CURSOR = "\U0010fffa"
_WORD_END = re.compile(r"[\w-]*")
# Editors ask at every space in every YAML file, so skip parsing a file that has none of these keys.
_KEYS_THAT_COMPLETE = re.compile(r"rules|assertions|_tools|required_order|tool_calls")
MAX_WORD = 200


class Suggestion(NamedTuple):
    text: str
    kind: Kind
    detail: str = ""


def complete(buffer: Buffer, position: types.Position) -> list[types.CompletionItem]:
    if not buffer.file.lower().endswith(TEXT_SUFFIXES) and not _KEYS_THAT_COMPLETE.search(buffer.text):
        return []
    at = buffer.place(position)
    head, tail = at.source_line[: at.column - 1], at.source_line[at.column - 1 :]
    lines = [*buffer.lines[: at.line - 1], head + _CURSOR + tail, *buffer.lines[at.line :]]
    outline = DocumentOutline("\n".join(lines), buffer.file)
    slot = next((slot for slot in outline.slots if _CURSOR in slot.source.text), None)
    # A first rule of only one word is not enough for `is_ours`, so the file's keys count too.
    if slot is None or not (outline.has_only_our_keys or outline.is_ours):
        return []
    typed = slot.source.text.partition(_CURSOR)[0]
    syntax = syntax_being_typed(typed, (other.source.text for other in outline.slots if other is not slot))
    word = _matched(re.search(syntax.last_word, typed[-MAX_WORD:]))
    if not head.endswith(word):
        return []
    before = typed.removesuffix(word)
    names = KnownNames(outline, slot.path, typing=slot)
    rest = _matched(_WORD_END.match(tail)) if syntax.word_gap else ""
    replacing = buffer.range(Place(buffer.file, at.line, at.column - len(word), len(word + rest)))
    in_suite = outline.kind == "suite"
    offers = [(offer, replacing) for offer in _suggestions(slot, syntax, before, names, in_suite)]
    if word and not syntax.word_gap and slot.role == "sentence":
        # In a language without spaces, the word may already be complete, so also offer what can follow it.
        following = syntax.complete(typed, in_suite, names.spellings).phrases
        offers = [(Suggestion(words, Kind.Keyword), types.Range(position, position)) for words in following] + offers
    gap = "" if not before or before[-1].isspace() or before[-1] in "([" else syntax.word_gap
    items: dict[str, types.CompletionItem] = {}
    for offer, replaced in offers:
        text = slot.spelt(offer.text) if slot.role == "tool" else gap + slot.escaped(offer.text)
        item = types.CompletionItem(
            offer.text,
            kind=offer.kind,
            detail=offer.detail or None,
            sort_text=f"{len(items):05}",
            filter_text=offer.text.strip('"「」'),
            text_edit=types.TextEdit(replaced, text),
        )
        items.setdefault(offer.text, item)
    return list(items.values())


def _matched(match: re.Match[str] | None) -> str:
    return match[0] if match else ""


def _suggestions(slot: Slot, syntax: Syntax, before: str, names: KnownNames, in_suite: bool) -> Iterator[Suggestion]:
    if slot.role == "tool" and not before:
        is_step = len(slot.path) > 2
        yield from (offer for offer in _tools(names) if not is_step or offer.kind == Kind.Function)
    if slot.role != "sentence":
        return
    following = syntax.complete(before, in_suite, names.spellings)
    if following.takes_tool:
        yield from (offer._replace(text=syntax.print(ir.Tools.named(offer.text))) for offer in _tools(names))
    for tools, root in following.fields:
        for field, description in names.fields(tools).items():
            # Before `of the latest`, a field of the result is written bare, as an argument is elsewhere.
            if root == "args" or field.root == root:
                yield Suggestion(
                    syntax.print(ir.Field("args", field.path) if field.root == root else field), Kind.Field, description
                )
    # In an unquoted scalar YAML reads `warn: ` as a key, which only works at the start of a list item.
    may_warn = slot.path[-1:] != ("warn",) and (slot.style or isinstance(slot.path[-1], int))
    yield from (Suggestion(phrase, Kind.Keyword) for phrase in following.phrases if may_warn or phrase != "warn:")


def _tools(names: KnownNames) -> Iterator[Suggestion]:
    for name, group in names.groups.items():
        yield Suggestion(name, Kind.Class, sentence(group.tools))
    for name, tool in names.declared.items():
        yield Suggestion(name, Kind.Function, tool.description.partition("\n")[0])
    # If the policy lists its tools, any other name in use is a typo, and is not offered.
    for name in names.used:
        if name not in names.groups and (not names.lists_every_tool or "*" in name):
            yield Suggestion(name, Kind.Function)
