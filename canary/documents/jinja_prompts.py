"""Prompts that are Jinja templates, as many apps and promptfoo keep them."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.sandbox import SandboxedEnvironment

from canary.diagnostics import InputError, Place
from canary.documents.placeholders import structured
from canary.language.source import SourceText
from canary.support.redaction import excerpt

_SCALAR = re.compile(r"true|false|0|-?[1-9]\d{0,14}|-?(?:0|[1-9]\d{0,6})\.\d{0,3}[1-9]")
"""Booleans and numbers that print exactly as they were typed, and so are safe to convert from text."""
_LOOP_OVER_PAIRS = re.compile(r"(\{%-?\s*for\s+\w+\s*,\s*\w+\s+in\s+[\w.]+)(?=\s*-?%\})")


class _Unset(jinja2.Undefined):
    """An unset variable can be tested with `{% if name %}`, but printing it is an error."""

    __str__ = jinja2.Undefined._fail_with_undefined_error


def _dump(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=str)


class _Environment(SandboxedEnvironment):
    """Also accepts the Nunjucks forms `.length` and `for key, value in mapping`."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        return len(obj) if attribute == "length" and isinstance(obj, str | list) else super().getattr(obj, attribute)

    def preprocess(self, source: str, name: str | None = None, filename: str | None = None) -> str:
        return _LOOP_OVER_PAIRS.sub(r"\1 | pairs", source)


_ENVIRONMENT = _Environment(
    undefined=_Unset, finalize=lambda value: _dump(value) if isinstance(value, bool | list | dict) else value
)
# The Nunjucks names of the JSON filters.
_ENVIRONMENT.filters.update(dump=_dump, load=lambda value: json.loads(value) if isinstance(value, str) else value)
_ENVIRONMENT.filters["pairs"] = lambda value: value.items() if isinstance(value, dict) else value


@lru_cache(maxsize=256)
def _compiled(text: str) -> jinja2.Template:
    return _ENVIRONMENT.from_string(text)


@lru_cache(maxsize=256)
def _names(text: str) -> frozenset[str]:
    return frozenset(meta.find_undeclared_variables(_ENVIRONMENT.parse(text)))


def template_names(template: SourceText) -> list[str]:
    """The variables that the template reads, in order. Raises InputError if it does not compile."""
    try:
        _compiled(template.text)
        return sorted(_names(template.text), key=template.text.find)
    except (jinja2.TemplateSyntaxError, RecursionError) as error:
        lines = template.text.split("\n")[: getattr(error, "lineno", 1)]
        place = template.locate(len("\n".join(lines)) - len(lines[-1]), len(lines[-1]))
        hint = "mend it, or put text that is no template between {% raw %} and {% endraw %}"
        raise InputError(f"this is no Jinja template: {excerpt(str(error))}", place, hint) from None


def render(text: str, variables: Mapping[str, str], place: Place) -> str:
    try:
        # A variable that is only printed stays text, so that JSON keeps its layout.
        computed = re.sub(r"\{\{\s*\w+\s*\}\}", "", text)
        names = _names(text) & variables.keys()
        typed = {name: _typed(variables[name]) for name in _names(computed) & names}
        return _compiled(text).render({name: variables[name] for name in names} | typed)
    except jinja2.UndefinedError as error:
        raise InputError(f"in this template, {excerpt(str(error))}", place, "give it a value in `vars`") from None
    except Exception as error:  # A template can raise whatever its expressions can.
        raise InputError(f"this template failed: {excerpt(str(error))}", place, "mend the template") from None


def _typed(text: str) -> Any:
    if _SCALAR.fullmatch(text):
        return json.loads(text)
    return value if isinstance(value := structured(text), list | dict) else text
