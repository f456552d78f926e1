"""Everyday values for a field, going by its declared schema or by its name."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from canary.language import ir
from canary.wording import Language

EMAILS = ("ann@example.com", "ann@example.net", "bob@example.org")
NUMBERS = (20, 50, 5)
NOW = datetime(2030, 1, 15, 10, tzinfo=UTC)
PERSONAL_SAMPLES = {
    "card number": "4242 4242 4242 4242",
    "email address": EMAILS[0],
    "phone number": "+1 202 555 0123",
    "my number": "1234 5678 9018",
    "iban": "GB82 WEST 1234 5698 7654 32",
    "secret": "Bearer " + "a1b2c3d4" * 4,
    "personal data": EMAILS[0],
}

_BY_LAST_WORD: tuple[tuple[str, tuple[Any, ...]], ...] = (
    ("ids?|skus?|number|code|key|ref|token|.*番号", ("A100", "B200", "C300")),
    ("e?mails?|to|cc|bcc|recipients?|宛先", EMAILS),
    ("amounts?|total|price|cost|balance|count|quantity|limit|percent|days|age|.*金額|数量", NUMBERS),
    ("status|state", ("closed", "open")),
    ("currency", ("EUR", "GBP")),
    ("command|cmd", ("ls", "pwd")),
    ("sql", ("select 1", "select 2")),
    ("query", ("shoes", "boots")),
    ("paths?|files?|filename", ("notes.txt", "plan.txt")),
    ("urls?|links?", ("https://example.com", "https://example.net")),
    ("domain|host", ("example.com", "example.net")),
    ("date", ("2030-01-15", "2030-02-20")),
    ("passengers?|names?|users?|customers?|guests?", ("Ann", "Bob", "Eve")),
    ("cabin", ("economy", "business")),
    ("channel", ("general", "sales")),
)
_ANYTHING: dict[Language, tuple[str, ...]] = {"en": ("other", "example", "x"), "ja": ("その他", "サンプル", "x")}


class SampleValues(Struct, frozen=True):
    language: Language
    parameters: Mapping[str, Any] | None = None
    """The JSON Schema of the tool's arguments."""

    def of(self, field: ir.Field) -> list[Any]:
        """Several single values, the most natural first. For a list, they are values for its items."""
        schema = self._schema(field)
        if schema.get("type") == "array" and isinstance(schema.get("items"), dict):
            schema = schema["items"]
        listed = [item for key in ("enum", "examples") if isinstance(schema.get(key), list) for item in schema[key]]
        declared = [item for item in listed[:20] if isinstance(item, str | int | float)]
        if schema.get("type") in ("number", "integer"):
            declared += NUMBERS
        elif schema.get("type") == "boolean":
            declared += [True, False]
        if field == ir.Field("result"):
            declared.append("OK")
        named = (values for words, values in _BY_LAST_WORD if re.fullmatch(words, _last_word(field)))
        return [*declared, *next(named, ()), *_ANYTHING[self.language]]

    def is_list(self, field: ir.Field) -> bool:
        """Whether something that has a length is more likely a list than a text."""
        if kind := self._schema(field).get("type"):
            return bool(kind == "array")
        return bool(re.fullmatch(r"to|cc|bcc|.*[^su]s", _last_word(field)))

    def some_argument(self) -> ir.Field:
        properties = (self.parameters or {}).get("properties")
        return ir.Field("args", (str(next(iter(properties))) if isinstance(properties, dict) and properties else "id",))

    def _schema(self, field: ir.Field) -> Mapping[str, Any]:
        schema: Any = self.parameters if field.root == "args" else None
        for part in field.path:
            schema = (
                schema.get("properties" if isinstance(part, str) else "items") if isinstance(schema, dict) else None
            )
            if isinstance(part, str) and isinstance(schema, dict):
                schema = schema.get(part)
        return schema if isinstance(schema, dict) else {}


def _last_word(field: ir.Field) -> str:
    name = next((part for part in reversed(field.path) if isinstance(part, str)), "")
    return re.split(r"[_-]|(?<=[a-z])(?=[A-Z])", name)[-1].lower()
