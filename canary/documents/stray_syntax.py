"""Detects template, file, regex and escape syntax in text that will be taken literally."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from canary.diagnostics import Diagnostic, doubt
from canary.documents.yaml_document import DataPath, Document
from canary.support.redaction import excerpt
from canary.wording import Phrase, phrase

MAX_LENGTH = 100_000

_NAME = r"[^\W\d][\w.-]{0,80}"
# How Jinja, Handlebars, the shell and Python's % name a variable.
_TEMPLATE = re.compile(rf"\{{+ *({_NAME}) *(?:\|[^{{}}\n]{{0,80}})?\}}+|\$({_NAME})(?<!\.)|%\(({_NAME})\)s|%({_NAME})%")
_ENVIRONMENT = re.compile(r"\$\{\w+(?::-[^}]*)?\}|\{\{ *env\.\w+ *\}\}|^\$[A-Z]+_[A-Z_]+$")
_FILE = re.compile(r"(?<![\w/])file://(?!/|localhost)[\w./\\*-]+\.\w+")
_ONLY_A_FILE = re.compile(r"file://\S+|[\w./\\-]+\.(?:txt|md|prompt|j2|jinja2?)")
_LIST = re.compile(r"""\[\s*(["'])(?:(?!\1).)+\1(?:\s*,\s*(["'])(?:(?!\2).)*\2)*\s*\]""")
_REGEX = re.compile(r"^\\b\w|\w\\b$|\\[dsw][+*{]|\(\?[i:]|\[0-9\]|\[a-z\]|^/.+/i$|^/.*\\[bdsw].*/$")
# In a command or a path, these are ordinary.
_REGEX_IN_PROSE = re.compile(r"\w ?\.[*+]\?? ?\w|^\.\*\w|^\^\w|^/\w+(?:\|\w+)+/$|^\(?\w[\w ]*(?:(?<! )\|\w[\w ]*)+\)?$")
_ITEM = r"[^\W\d][\w-]{2,20}(?: [\w-]{2,20})?"
_RUN_TOGETHER = re.compile(rf"{_ITEM}(?:[,;] ?{_ITEM}){{2,}}|{_ITEM}(?: OR {_ITEM})+")
_ESCAPE = re.compile(r"(?<!\\)\\(?:n|u[0-9a-fA-F]{4})")
_DOUBLED_ESCAPE = re.compile(r"^\\\\b\w|\w\\\\b$|(?<!\\)\\\\[dsw][+*{]")
_COMPARISON = re.compile(
    r"(?:[<>]=?|over|under|above|below|(?:more|less|greater) than|at (?:least|most)) ?[$¥€£]?\d[\d,.]*(?: ?\w+)?",
    re.IGNORECASE,
)
_LOST_ESCAPES = {"\b": "\\b", "\a": "\\a"}


def unfilled_variable(text: str, variables: Mapping[str, str]) -> Phrase | None:
    """Finds a variable of the case that is written in another tool's syntax, and so was not filled in."""
    for found in _TEMPLATE.finditer(text[:MAX_LENGTH]) if variables else ():
        if (name := found[found.lastindex or 0].removeprefix("vars.")) in variables and variables[name] != found[0]:
            return phrase("doubt.mark.variable", name=name)
    return None


def file_address(text: str) -> Phrase | None:
    found = _FILE.search(text[:MAX_LENGTH]) if "file://" in text else None
    return phrase("doubt.mark.file", address=excerpt(found[0])) if found else None


def is_only_a_file(text: str) -> bool:
    return len(text) < 500 and bool(_ONLY_A_FILE.fullmatch(text.strip()))


def mark_in_sought_text(text: str, variables: Mapping[str, str], *, in_prose: bool) -> Phrase | None:
    """Returns the reason why a text that a rule looks for is unlikely ever to be found, if there is one."""
    text = text[:2000]
    if mark := unfilled_variable(text, variables) or file_address(text):
        return mark
    # The user wrote `${name}`: the variable was filled in, and the dollar sign stayed.
    if text[:1] == "$" and text[1:2].isalpha() and text[1:] in variables.values():
        return phrase("doubt.mark.dollar")
    if in_prose and _ENVIRONMENT.search(text):
        return phrase("doubt.mark.environment")
    if _LIST.fullmatch(text.strip()):
        return phrase("doubt.mark.list")
    if in_prose and _RUN_TOGETHER.fullmatch(text):
        return phrase("doubt.mark.several")
    if _REGEX.search(text) or (in_prose and _REGEX_IN_PROSE.search(text)):
        return phrase("doubt.mark.regex")
    if in_prose and _ESCAPE.search(text) and ":\\" not in text:
        return phrase("doubt.mark.escape")
    return None


def is_comparison(text: str) -> bool:
    return bool(_COMPARISON.fullmatch(text[:100]))


def mark_in_regex(source: str, variables: Mapping[str, str]) -> Phrase | None:
    if _DOUBLED_ESCAPE.search(source):
        return phrase("doubt.mark.doubled_backslash")
    if re.search(
        r"\$\w", re.sub(r"\\d|\[0-9\]|(\\.|\[[^\]]*\])", lambda part: " " if part[1] else "0", source)
    ) and not unfilled_variable(source, variables):
        return phrase("doubt.mark.end_of_text")
    if re.fullmatch(r"/.+/i", source):
        return phrase("doubt.mark.slashes")
    return unfilled_variable(re.sub(r"\\([{}])", r"\1", source), variables)


def lost_escapes(document: Document) -> Iterator[Diagnostic]:
    """In double quotes, YAML and JSON read a regex's `\\b` as a backspace, wherever it stands."""
    if any(escape in document.lines.text for escape in _LOST_ESCAPES.values()):
        for path, text in _texts(document.data, ()):
            for character, escape in _LOST_ESCAPES.items():
                if character in text:
                    place = document.place(path)
                    yield doubt(phrase("doubt.lost_escape", escape=escape), place)


def _texts(value: Any, path: DataPath) -> Iterator[tuple[DataPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(item, (*path, key))
