"""What the rule under the pointer means."""

from contextlib import suppress

from lsprotocol import types
from msgspec.structs import replace

from canary.authoring.explain import Language, as_markdown, explain
from canary.authoring.outline import DocumentOutline, Slot
from canary.diagnostics import InputError, Place
from canary.documents.policy import ToolDefinition
from canary.documents.scalars import as_number
from canary.documents.yaml_document import Document
from canary.language import ir
from canary.language.syntax import language_of, parse_statement, sentence, statement_if_any
from canary.language.typed import POLICY_KEYS, lower_policy_key
from canary.lsp.buffer import Buffer
from canary.lsp.names import KnownNames
from canary.support.markdown import block

MAX_RULES_SHOWN = 5


def hover(buffer: Buffer, position: types.Position, language: Language | None) -> types.Hover | None:
    at, outline = buffer.place(position), buffer.outline
    if not outline.is_ours:
        return None
    parts: list[str] = []
    # Show nothing for a rule that does not parse. Its diagnostic says why.
    with suppress(InputError):
        if slot := outline.slot_at(at):
            parts, shown = _about_slot(outline, slot, at, language), buffer.range(*slot.ends)
        elif outline.document and outline.kind == "policy" and (key := _shorthand_at(outline.document, at)):
            parts = _about_shorthand(outline, outline.document, key, language)
            shown = buffer.range(outline.document.place((key,), key=True))
    if not parts:
        return None
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n\n---\n\n".join(parts)), shown)


def _about_slot(outline: DocumentOutline, slot: Slot, at: Place, language: Language | None) -> list[str]:
    if slot.role == "tool":
        return _about_name(slot.source.text, KnownNames(outline, slot.path))
    if slot.role != "sentence":
        return []
    names = KnownNames(outline, slot.path)
    if not statement_if_any(slot.source.text, names.spellings):
        return []
    statement = parse_statement(replace(slot.source, declared=names.spellings), in_suite=outline.kind == "suite")
    pointed = [name.text for name in ir.find(statement, ir.ToolName) if name.place and _covers(name.place, at)]
    if isinstance(statement, ir.Rule) and slot.path[-1:] == ("warn",):
        statement = replace(statement, severity="warning")
    return [*(_about_name(pointed[0], names) if pointed else ()), _explained(statement, names, language)]


def _explained(statement: ir.Statement, names: KnownNames, language: Language | None) -> str:
    failures: tuple[ir.Failure, ...] = ()
    if isinstance(statement, ir.Rule):
        ruleset = names.resolved(statement)
        statement, failures = ruleset.rules[0], ruleset.failures
    return as_markdown(explain(statement, failures, names.declared or None, language or language_of(statement)))


def _about_name(name: str, names: KnownNames) -> list[str]:
    if group := names.groups.get(name):
        return [block(sentence(group, language_of(group)))]
    tool = names.declared.get(name)
    return [block(_signature(tool))] if tool and (tool.description or tool.parameters) else []


def _signature(tool: ToolDefinition) -> str:
    properties = (tool.parameters or {}).get("properties")
    return f"{tool.name}({', '.join(properties if isinstance(properties, dict) else ())})\n{tool.description}".strip()


def _shorthand_at(document: Document, at: Place) -> str | None:
    keys = [key for key in POLICY_KEYS if isinstance(document.data, dict) and key in document.data]
    return next((key for key in keys if _covers(document.place((key,), key=True), at)), None)


def _about_shorthand(outline: DocumentOutline, document: Document, key: str, language: Language | None) -> list[str]:
    tools = tuple(ir.ToolName(slot.source.text) for slot in outline.slots if slot.path[0] == key)
    value = as_number(document.spelling((key,)) or "") if key.startswith("max_") else tools
    if value is None or (not isinstance(value, tuple) and value < 0):
        return []
    names = KnownNames(outline, ())
    rules = lower_policy_key(key, value, Place(outline.file))[:MAX_RULES_SHOWN]
    return [f"{block(rule.text)}\n\n{_explained(rule, names, language)}" for rule in rules]


def _covers(place: Place, at: Place) -> bool:
    return place.line == at.line and place.column <= at.column < place.column + place.length
