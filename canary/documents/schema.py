"""Validation against the published JSON Schemas.

jsonschema finds every error, and decides whatever `plainly_fits` cannot. This module walks the document for both, so
that an `if` union is settled once for each value of its discriminator and each shape of value is judged once, however
many cases repeat it.
"""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from canary.diagnostics import Diagnostic
from canary.documents.plain_keywords import ANNOTATIONS, plainly_fits
from canary.documents.scalars import as_boolean, as_number
from canary.documents.schema_messages import describe_errors
from canary.documents.yaml_document import DataPath, Document
from canary.support.resources import resource_path

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

Schema = dict[str, Any]

MAX_FAULTS = 200

_WALKED = frozenset({"$ref", "allOf", "if", "then", "else", "items", "$defs", "$schema", "$id"})
# Keywords that depend only on a value's type, keys and length, so that their result can be cached by those.
_OUTLINE_KEYWORDS = frozenset(
    {"type", "required", "properties", "patternProperties", "additionalProperties", "propertyNames"}
    | {"dependentRequired", "minProperties", "maxProperties", "minItems", "maxItems", "minLength", "maxLength"}
)
_MAX_REMEMBERED = 10_000
_OWN_REFERENCE = re.compile(r'"#/\$defs/(\w+)"')
_FOREIGN_REFERENCE = re.compile(r'"([\w-]+)\.schema\.json#/\$defs/(\w+)"')


class SchemaFault(NamedTuple):
    path: DataPath
    """The value that cannot be used; for a missing key, where it would be."""
    diagnostic: Diagnostic


def schema_names() -> list[str]:
    return sorted(path.name.removesuffix(".schema.json") for path in resource_path("schemas").glob("*.schema.json"))


def schema_text(name: str) -> str:
    """The schema as a self-contained file, with the definitions that it uses from other schemas copied in."""
    text = resource_path(f"schemas/{name}.schema.json").read_text(encoding="utf-8")
    if not (needed := _FOREIGN_REFERENCE.findall(text)):
        return text
    schema = json.loads(_FOREIGN_REFERENCE.sub(r'"#/$defs/\2"', text))
    for other, part in needed:
        if part not in schema["$defs"]:
            schema["$defs"][part] = load_schema(other)["$defs"][part]
            needed += [(other, inner) for inner in _OWN_REFERENCE.findall(json.dumps(schema["$defs"][part]))]
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n"


@cache
def load_schema(name: str) -> Schema:
    schema: Schema = json.loads(schema_text(name))
    return schema


def check_schema(document: Document, name: str) -> list[Diagnostic]:
    """Returns all schema violations and repeated keys.

    Scalars in `document.data` are first converted in place to the type that the schema wants: to the text as typed if
    the first `type` is `string`, and from `1_000` or `yes` if it is a number or boolean.
    """
    return [*document.repeated_keys, *(fault.diagnostic for fault in find_faults(document, name))]


def find_faults(document: Document, name: str) -> list[SchemaFault]:
    walk = _Walk(document)
    document.data = walk.visit(document.data, _root_rules(name), ())
    return walk.faults


def find_faults_in_part(document: Document, name: str, part: str, path: DataPath) -> list[SchemaFault]:
    """Validates only the value at `path`, against the definition `part` of the schema."""
    walk, value = _Walk(document), document.data
    for key in path:
        value = value[key]
    walk.visit(value, _root_rules(name, part), path)
    return walk.faults


@cache
def _root_rules(name: str, part: str | None = None) -> "_SchemaRules":
    schema = load_schema(name)
    return _SchemaRules(name, [schema["$defs"][part] if part else schema])


@cache
def _validator(name: str) -> "Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(load_schema(name))


class _SchemaRules:
    """All that a schema says about the values in one position."""

    def __init__(self, name: str, schemas: Iterable[Any], settled: Iterable[Schema] = ()):
        self._name, self._root = name, load_schema(name)
        added = [part for schema in schemas for part in self._flatten(schema)]
        self.parts = [*settled, *added]
        self.conditions = [part for part in added if "if" in part]
        self._discriminators = _discriminators([part["if"] for part in self.conditions])
        self._local = [_without_children(part) for part in self.parts]
        self._by_outline = all(part.keys() <= _OUTLINE_KEYWORDS | ANNOTATIONS for part in self._local)
        self.types = [[kind] if isinstance(kind, str) else kind for part in self.parts if (kind := part.get("type"))]
        self.wants_text = any(kinds[0] == "string" for kinds in self.types)
        self._branches: dict[object, _SchemaRules] = {}
        self._children: dict[str | None, _SchemaRules | None] = {}
        self._accepted: set[object] = set()

    def _flatten(self, schema: Any) -> Iterator[Schema]:
        if isinstance(schema, bool):
            yield {} if schema else {"not": {}}
            return
        yield schema
        if "$ref" in schema:
            yield from self._flatten(self._root["$defs"][schema["$ref"].removeprefix("#/$defs/")])
        for part in schema.get("allOf", ()):
            yield from self._flatten(part)

    def settled_for(self, value: Any) -> "_SchemaRules":
        """These rules with each `if` replaced by the branch that `value` takes."""
        rules = self
        while rules.conditions:
            rules = rules._branch(value)
        return rules

    def _branch(self, value: Any) -> "_SchemaRules":
        key: object = None
        if self._discriminators is not None:
            key = kind = type(value)
            if kind is dict:
                key = tuple(
                    [name in value and (not read or repr(value[name])) for name, read in self._discriminators.items()]
                )
        if (rules := self._branches.get(key)) is None:
            taken = (part.get("then" if self._fits(value, part["if"]) else "else", {}) for part in self.conditions)
            rules = _SchemaRules(self._name, filter(lambda branch: branch != {}, taken), self.parts)
            if key is not None and len(self._branches) < 100:
                self._branches[key] = rules
        return rules

    def _fits(self, value: Any, schema: Schema) -> bool:
        fits = plainly_fits(value, schema)
        return _validator(self._name).evolve(schema=schema).is_valid(value) if fits is None else fits

    def child(self, key: str | None) -> "_SchemaRules | None":
        """The rules for the value of a key, or with None for a list's items. None if anything goes."""
        if key in self._children:
            return self._children[key]
        schemas = [schema for part in self.parts for schema in _child_schemas(part, key)]
        rules = _SchemaRules(self._name, schemas) if schemas else None
        if len(self._children) < _MAX_REMEMBERED:
            self._children[key] = rules
        return rules

    def errors(self, value: Any) -> "list[ValidationError]":
        """What is wrong with the value itself, leaving its children aside."""
        kind = type(value)
        shape: object = None
        if self._by_outline and kind in (str, list, dict):
            shape = (kind, tuple(value) if kind is dict else len(value))
        elif kind not in (list, dict):
            shape = (kind, value)
        if shape in self._accepted:
            return []
        doubted = (part for part in self._local if not plainly_fits(value, part))
        found = [error for part in doubted for error in _validator(self._name).evolve(schema=part).iter_errors(value)]
        if not found and shape is not None and len(self._accepted) < _MAX_REMEMBERED:
            self._accepted.add(shape)
        return found

    def schemas_of(self, key: str) -> list[Schema]:
        return child.parts if (child := self.child(key)) else []

    def allows(self, *kinds: str) -> bool:
        return all(any(kind in listed for kind in kinds) for listed in self.types)


def _discriminators(conditions: list[Schema]) -> dict[str, bool] | None:
    """The keys that these `if`s test, and whether they read each one's value. None if they depend on more."""
    for condition in conditions:
        if condition.keys() - {"type", "properties", "required"} or "integer" in condition.get("type", ()):
            return None
    required = {key: False for condition in conditions for key in condition.get("required", ())}
    return required | {key: True for condition in conditions for key in condition.get("properties", ())}


def _without_children(schema: Schema) -> Schema:
    local = {keyword: value for keyword, value in schema.items() if keyword not in _WALKED}
    for keyword in local.keys() & {"properties", "patternProperties"}:
        local[keyword] = dict.fromkeys(local[keyword], True)
    if local.get("additionalProperties"):
        del local["additionalProperties"]
    return local


def _child_schemas(schema: Schema, key: str | None) -> list[Any]:
    if key is None:
        return [schema["items"]] if "items" in schema else []
    found = [child for pattern, child in schema.get("patternProperties", {}).items() if re.search(pattern, key)]
    if key in schema.get("properties", ()):
        found.append(schema["properties"][key])
    return found or ([schema["additionalProperties"]] if schema.get("additionalProperties") else [])


class _Walk:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.faults: list[SchemaFault] = []

    def visit(self, value: Any, unsettled: _SchemaRules, path: DataPath) -> Any:
        """Checks the value and all within it, and returns it as the schema reads it."""
        rules = unsettled.settled_for(value) if unsettled.conditions else unsettled
        kind = type(value)
        if kind is dict:
            for key, item in value.items():
                if child := rules.child(key):
                    value[key] = self.visit(item, child, (*path, key))
        elif kind is list:
            if child := rules.child(None):
                value[:] = [self.visit(item, child, (*path, index)) for index, item in enumerate(value)]
        elif not (kind is str and rules.wants_text):
            value = self._reread(value, rules, path)
            rules = unsettled.settled_for(value)
        if len(self.faults) < MAX_FAULTS and (errors := rules.errors(value)):
            self.faults += (SchemaFault(*found) for found in describe_errors(errors, rules, self._document, path))
        return value

    def _reread(self, value: Any, rules: _SchemaRules, path: DataPath) -> Any:
        if not rules.types or (value is None and rules.allows("null")):
            return value
        if isinstance(value, str):
            wanted = {kinds[0] for kinds in rules.types}
            if wanted & {"number", "integer"} and (number := as_number(value)) is not None:
                return self._reread(number, rules, path)
            return switch if "boolean" in wanted and (switch := as_boolean(value)) is not None else value
        own_types = ("null",) if value is None else ("boolean",) if isinstance(value, bool) else ("number", "integer")
        if rules.wants_text or (rules.allows("string") and not rules.allows(*own_types)):
            return self._document.spelling(path)
        if isinstance(value, float) and value.is_integer() and not rules.allows("number"):
            return int(value)
        return value
