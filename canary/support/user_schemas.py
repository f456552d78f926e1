"""JSON Schemas that users write: they fetch nothing, and their regexes have a time limit."""

import json
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import lru_cache, partial
from itertools import count
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.protocols import Validator
from referencing import Registry

from canary.diagnostics import InputError, Place, nearest
from canary.support.patterns import compile_pattern
from canary.support.redaction import excerpt

MAX_REFERENCES = 50_000
"""How many `$ref`s are followed for one reply. A chain in which each points twice to the next grows exponentially."""

_followed: ContextVar[Iterator[int]] = ContextVar("followed")

_MAPS_OF_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_SCHEMAS = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
)
_KEYWORDS = frozenset(
    {*Draft202012Validator.VALIDATORS, *_MAPS_OF_SCHEMAS, *_SCHEMAS, "minContains", "maxContains", "dependencies"}
)
_ANNOTATIONS = frozenset({"title", "description", "default", "examples", "example", "deprecated", "id", "nullable"})
# What other validators call these keywords.
_ELSEWHERE = {"max": "maximum", "le": "maximum", "min": "minimum", "ge": "minimum", "regex": "pattern"}
_ELSEWHERE |= {"gt": "exclusiveMinimum", "lt": "exclusiveMaximum", "choices": "enum", "allowed": "enum"}
_FORMATS = Draft202012Validator.FORMAT_CHECKER
# OpenAPI's, which say how a value is stored and require nothing of it.
_STORAGE_FORMATS = frozenset({"int32", "int64", "float", "double", "byte", "binary", "password"})


def check_user_schema(schema: Any, place: Place) -> None:
    try:
        _check(json.dumps(schema))
    except InputError as error:
        raise InputError(error.diagnostics[0].message, place, error.diagnostics[0].hint) from None


@lru_cache(maxsize=256)
def _check(schema_json: str) -> None:
    schema = json.loads(schema_json)
    try:
        _draft_of(schema).check_schema(schema)
    except SchemaError as error:
        where = ".".join(map(str, error.absolute_path)) or "its top"
        message = f"this is not a valid JSON Schema: at {where}, {excerpt(error.message)}"
        raise InputError(message, hint="see json-schema.org for the keywords") from None
    for part in _subschemas(schema):
        for keyword, value in part.items():
            if keyword in ("$ref", "$dynamicRef") and not str(value).startswith("#"):
                raise InputError(f"`{keyword}` may only point within the schema", hint="copy that schema under $defs")
            # JSON Schema ignores what it does not know, so a misspelt keyword would check nothing.
            known = keyword in _KEYWORDS or keyword in _ANNOTATIONS or keyword.startswith(("$", "x-"))
            if not known and (close := nearest(keyword, _KEYWORDS, 0.8)):
                raise InputError(f"JSON Schema has no keyword `{keyword}`", hint=f"did you mean `{close}`?")
    if isinstance(schema, dict) and not _KEYWORDS.intersection(schema):
        raise InputError("this schema accepts anything", hint="describe the JSON with `type`, `required`, `properties`")


def unchecked_formats(schema_json: str) -> dict[str, str | None]:
    """The values of `format` that would let any text through, each with the one that it may misspell."""
    named = (part.get("format") for part in _subschemas(json.loads(schema_json)))
    unknown = {name for name in named if isinstance(name, str)} - _FORMATS.checkers.keys() - _STORAGE_FORMATS
    return {name: nearest(name, _FORMATS.checkers, 0.6) for name in sorted(unknown)}


def foreign_keywords(schema_json: str) -> dict[str, str]:
    """Other validators' keywords, which JSON Schema ignores, each with its own."""
    used = {keyword for part in _subschemas(json.loads(schema_json)) for keyword in part}
    return {keyword: own for keyword, own in _ELSEWHERE.items() if keyword in used}


def _subschemas(schema: Any) -> Iterator[dict[str, Any]]:
    if isinstance(schema, list):
        for item in schema:
            yield from _subschemas(item)
    elif isinstance(schema, dict):
        yield schema
        for keyword, value in schema.items():
            if keyword in _MAPS_OF_SCHEMAS and isinstance(value, dict):
                yield from _subschemas(list(value.values()))
            elif keyword in _SCHEMAS:
                yield from _subschemas(value)


def _draft_of(schema: Any) -> type[Validator]:
    named = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    return validators.validator_for(schema, Draft202012Validator) if named else Draft202012Validator


def _timed_pattern(validator: Validator, source: str, instance: Any, _schema: Any) -> Iterator[ValidationError]:
    if isinstance(instance, str) and not compile_pattern(source).search(instance):
        yield ValidationError(f"{instance!r} does not match {source!r}")


def _counted(follow: Callable[..., Any], *arguments: Any) -> Any:
    if next(_followed.get()) > MAX_REFERENCES:
        raise RecursionError(f"it follows more than {MAX_REFERENCES:,} references")
    return follow(*arguments)


@lru_cache(maxsize=256)
def _validator(schema_json: str) -> tuple[Validator, list[str]]:
    schema = json.loads(schema_json)
    plain = _draft_of(schema)
    counted = {key: partial(_counted, check) for key, check in plain.VALIDATORS.items() if key.startswith("$")}
    draft = validators.extend(plain, {"pattern": _timed_pattern, **counted})  # type: ignore[no-untyped-call]
    key_patterns = [source for part in _subschemas(schema) for source in part.get("patternProperties", ())]
    # An empty registry: the default one would fetch a reference from the network.
    return draft(schema, registry=Registry(), format_checker=_FORMATS), key_patterns


def first_mismatch(schema_json: str, value: Any) -> ValidationError | None:
    """Raises PatternTimeoutError, and referencing's Unresolvable for a `$ref` that leads nowhere."""
    from jsonschema.exceptions import best_match

    validator, key_patterns = _validator(schema_json)
    # jsonschema runs these on keys with no time limit, so they are tried with one first.
    for source in key_patterns:
        for key in _keys(value):
            compile_pattern(source).search(key)
    _followed.set(count(1))
    mismatch: ValidationError | None = best_match(validator.iter_errors(value))
    return mismatch


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _keys(item)
