"""What a tool's JSON Schema says about a path into its arguments."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from canary.language.spelling import nfc
from canary.support.paths import PathPart

Schema = Mapping[str, Any]

MAX_ALTERNATIVES = 200


@dataclass
class Lookup:
    """The result of looking up a path. If `schemas` is empty and `open` is false, the path cannot exist."""

    schemas: list[Schema] = field(default_factory=list)
    open: bool = False
    """The schema allows the path without describing it."""
    depth: int = 0
    """How many parts of the path were found."""
    instead: list[tuple[PathPart, ...]] = field(default_factory=list)
    """The valid alternatives to the first part that was not found."""


def look_up(root: Schema | None, path: tuple[PathPart, ...]) -> Lookup:
    found = Lookup(list(_alternatives(root, root or {})))
    for part in path:
        level, found.schemas, found.instead = found.schemas, [], []
        for schema in level:
            for child in _children(schema, part, found, is_root=schema is root):
                found.schemas += _alternatives(child, root or {})
        if not found.schemas:
            break
        found.depth += 1
    return found


def items_of(schemas: list[Schema], root: Schema) -> list[Schema]:
    """The schemas of a list's items. A schema that is not a list is its own item."""
    return [
        item for schema in schemas for item in _alternatives(schema.get("items") if is_list(schema) else schema, root)
    ]


def is_list(schema: Schema) -> bool:
    return _types(schema) == ["array"]


def _types(schema: Schema) -> list[str]:
    given = schema.get("type")
    return [
        kind.lower()
        for kind in (given if isinstance(given, list) else [given])
        if isinstance(kind, str) and kind != "null"
    ]


def _children(schema: Schema, part: PathPart, found: Lookup, is_root: bool) -> Iterator[Any]:
    types, properties = _types(schema), schema.get("properties")
    if "array" in types or "items" in schema:
        if part is None or str(part).isdecimal():
            yield schema.get("items")
        else:
            found.instead.append((None, part))
    elif part is None:
        yield schema
    if isinstance(properties, dict) and part is not None:
        members = {nfc(str(name)): member for name, member in properties.items()}
        if str(part) in members:
            yield members[str(part)]
        found.instead += ((name,) for name in members)
        # JSON Schema allows other members by default, but a model sends those that are listed.
        found.open |= bool(schema.get("patternProperties")) or schema.get("additionalProperties", False) is not False
        found.open |= not members and not is_root
    elif part is not None:
        found.open |= "object" in types or not (types or "enum" in schema or "items" in schema)


def _alternatives(schema: Any, root: Schema) -> Iterator[Schema]:
    """Follows references and splits unions. Anything unreadable yields `{}`, the schema that allows every value."""
    waiting = [schema]
    for _ in range(MAX_ALTERNATIVES):
        if not waiting:
            return
        if not isinstance(current := waiting.pop(), Mapping):
            yield {}
            continue
        parts = [
            part for key in ("anyOf", "oneOf", "allOf") if isinstance(current.get(key), list) for part in current[key]
        ]
        parts += [current[key] for key in ("then", "else") if key in current]
        if "$ref" in current:
            parts.append(_referred(current["$ref"], root))
        waiting += parts
        if current.get("type") != "null" and (not parts or {"properties", "items", "enum"} & current.keys()):
            yield current
    yield {}


def _referred(reference: Any, root: Schema) -> Any:
    if not isinstance(reference, str) or not reference.startswith("#"):
        return None
    target: Any = root
    for name in reference.split("/")[1:]:
        target = target.get(name.replace("~1", "/").replace("~0", "~")) if isinstance(target, Mapping) else None
    return target
