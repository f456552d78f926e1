"""Turns jsonschema's errors into plain messages, each with a place and a hint."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from canary.diagnostics import Diagnostic, Fix, Place, diagnostic, nearest
from canary.documents.yaml_document import DataPath, Document
from canary.documents.yaml_errors import punctuation_typo
from canary.language.spelling import only_misspells
from canary.support.redaction import excerpt
from canary.wording import Phrase, phrase

if TYPE_CHECKING:
    from jsonschema import ValidationError

_MAX_UNKNOWN_KEYS = 100
_BOUNDS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
)

Found = Iterator[tuple[DataPath, Diagnostic]]
Schemas = Sequence[dict[str, Any]]


class ValueSchemas(Protocol):
    """The schemas that apply to one value."""

    @property
    def parts(self) -> Schemas: ...

    def schemas_of(self, key: str) -> Schemas: ...


def describe_errors(
    errors: "Sequence[ValidationError]", position: ValueSchemas, document: Document, path: DataPath
) -> Found:
    """`errors` are all about the one value at `path`."""
    meant = set()
    for key, known in _unknown_keys(errors):
        problem, stands_for = _unknown_key(key, known, position, document.place((*path, key), key=True), path)
        meant.update(stands_for)
        yield (*path, key), problem
    for key in _missing_keys(errors):
        if key not in meant:
            example = _example(position.schemas_of(key)) or "…"
            missing = phrase("schema.missing_key", subject=_subject(path), name=key, example=example)
            yield (*path, key), diagnostic(missing, document.place(path))
    if others := [error for error in errors if error.validator not in ("additionalProperties", "required")]:
        # The last comes from the most specific schema, and one reason is enough.
        error = next((error for error in reversed(others) if error.validator == "type"), others[-1])
        yield path, _value_problem(error, position.parts, document, path)


def _unknown_keys(errors: Sequence[Any]) -> Iterator[tuple[str, dict[str, bool]]]:
    """Yields each unknown key, with a map from each allowed key to whether it is present."""
    for error in errors:
        if error.validator == "additionalProperties":
            known = {name: name in error.instance for name in error.schema.get("properties", ())}
            for key in [key for key in error.instance if key not in known][:_MAX_UNKNOWN_KEYS]:
                if not any(re.search(pattern, key) for pattern in error.schema.get("patternProperties", ())):
                    yield key, known


def _missing_keys(errors: Sequence[Any]) -> list[str]:
    required = [error for error in errors if error.validator == "required"]
    return list(dict.fromkeys(key for error in required for key in error.validator_value if key not in error.instance))


def _unknown_key(
    key: str, known: dict[str, bool], position: ValueSchemas, place: Place, path: DataPath
) -> tuple[Diagnostic, list[str]]:
    """Returns the problem, and the missing keys that it explains, which then need no error of their own."""
    unknown = phrase("schema.unknown_key", name=excerpt(key, 60), subject=_subject(path))
    if not re.fullmatch(r"\w[\w-]*", key) and (typo := punctuation_typo(place)):
        return typo, list(known)
    if joined := re.match(r"(\w+)[:：]", key):
        return diagnostic(unknown, place, phrase("schema.advice.colon")), [joined[1]]
    if close := nearest(key, [name for name, is_given in known.items() if not is_given], 0.7):
        return _misspelt(unknown, place, key, close), [close]
    for name in known:
        for schema in position.schemas_of(name):
            if key in schema.get("properties", ()):
                return diagnostic(unknown, place, phrase("schema.advice.move", name=name)), [name]
            if key in schema.get("enum", ()):
                return diagnostic(unknown, place, phrase("schema.advice.is_value", name=name, value=key)), [name]
    hint = phrase("schema.advice.keys", names=[name for name in known if name[0] != "$"])
    if place.source_line[: place.column - 1].rstrip().endswith(",") and not key.isidentifier():
        hint = phrase("schema.advice.comma")
    return diagnostic(unknown, place, hint), []


def _example(schemas: Schemas) -> str | None:
    examples = next((schema["examples"] for schema in reversed(schemas) if schema.get("examples")), None)
    examples = examples or [schema["default"] for schema in schemas if "default" in schema]
    return json.dumps(examples[0], ensure_ascii=False) if examples else None


def _misspelt(problem: Phrase, place: Place, written: str, word: str) -> Diagnostic:
    if not only_misspells(written, word):
        return diagnostic(problem, place, _difference(written, word))
    quoted = place.source_line[place.column - 1 : place.column] == '"'
    hint = phrase("common.did_you_mean", close=f"`{word}`")
    return diagnostic(problem, place, hint, fixes=(Fix(place, f'"{word}"' if quoted else word),))


def _difference(written: str, word: str) -> Phrase:
    """The hint for a near miss. Other tools put negation and `ignoring case` into the name, as in `not-icontains`."""
    name = written.replace("-", "_")
    if word.endswith(("contains", "equals", "regex")) and (
        parts := re.fullmatch(r"(not_?)?(i?)(contains|equals|regex)", name)
    ):
        verb = {"contains": "contain", "equals": "equal", "regex": "match"}[parts[3]]
        return phrase(f"doubt.typed.{'not_' if parts[1] else ''}{verb}", ignoring=bool(parts[2]))
    return phrase("doubt.only_nearest", close=word)


def _value_problem(error: "ValidationError", schemas: Schemas, document: Document, path: DataPath) -> Diagnostic:
    place, subject, value = document.place(path), _subject(path), error.instance
    keyword, limit = str(error.validator), error.validator_value
    schema: Any = error.schema
    hint = phrase("schema.advice.example", example=example) if (example := _example(schemas)) else None
    if keyword == "type":
        return _wrong_type(value, limit, place, subject, hint)
    if keyword in ("enum", "const"):
        choices = [str(choice) for choice in (schema["enum"] if keyword == "enum" else [limit])]
        problem = phrase("schema.no_such_choice", subject=subject, value=_shown(value), choices=choices)
        close = isinstance(value, str) and nearest(value, choices, 0.7)
        return _misspelt(problem, place, str(value), close) if close else diagnostic(problem, place)
    if keyword.startswith("min") and limit == 1 and keyword != "minimum":
        return diagnostic(phrase("schema.empty", subject=subject, wanted=None), place, hint)
    if keyword in _BOUNDS:
        return diagnostic(phrase(f"schema.bound.{keyword}", subject=subject, limit=limit), place, hint)
    # Editors show these two keywords as well.
    why = schema.get("patternErrorMessage" if keyword == "pattern" else "errorMessage") or phrase("schema.no_form")
    return diagnostic(phrase("schema.wrong_form", subject=subject, why=why), place, None if keyword == "not" else hint)


def _wrong_type(value: Any, types: Any, place: Place, subject: Phrase, hint: Phrase | None) -> Diagnostic:
    kinds = [types] if isinstance(types, str) else [kind for kind in types if kind != "null"]
    if kinds[0] == "string":
        kinds = [kind for kind in kinds if kind not in ("number", "boolean")]
    elif kinds[0] in ("number", "integer", "boolean"):
        kinds = kinds[:1]
    wanted = [phrase(f"schema.type.{kind}") for kind in kinds]
    if value is None:
        return diagnostic(phrase("schema.empty", subject=subject, wanted=wanted), place, hint)
    if typo := punctuation_typo(place):
        return typo
    if "string" in kinds and isinstance(value, dict | list):
        hint = phrase("schema.advice.quote")
    elif kinds == ["array"]:
        hint = phrase("schema.advice.list")
    return diagnostic(phrase("schema.wrong_type", subject=subject, wanted=wanted, value=_shown(value)), place, hint)


def _subject(path: DataPath) -> Phrase:
    if not path:
        return phrase("schema.subject.file")
    if isinstance(path[-1], str):
        return phrase("schema.subject.key", name=path[-1])
    return phrase("schema.subject.item", number=path[-1] + 1, subject=_subject(path[:-1]))


def _shown(value: Any) -> Phrase | str:
    if isinstance(value, dict | list):
        return phrase("schema.subject.mapping") if isinstance(value, dict) else phrase("schema.type.array")
    return f"`{excerpt(value if isinstance(value, str) else json.dumps(value), 60)}`"
