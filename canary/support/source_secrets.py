"""Finding credentials in a line of a suite or a command, which may be too broken to parse."""

from collections.abc import Iterator

from canary.support.secret_spotting import (
    Span,
    is_placeholder,
    looks_random,
    names_secret,
    pattern,
    scheme_length,
    secret_spans,
)

_CREDENTIAL_NAME = (
    r"(?i)(?:key|token|secret|password|passwd|credentials?|signature|cookie|authorization)(?![a-z])"
    r"|(?<![a-z])(?:auth|pass|pin|sig|jwt)(?![a-z])"
)
# A misspelt name is the likeliest reason for the line to be quoted.
_MISSPELT_NAME = r"(?i)api[_-]?k|authori|passw|pasw"
_POINTER_NAME = r"(?i)^--no-|(?:env|file|path|dir|url|name|id|type|mode)$"

_QUOTED = r""""(?P<double>(?:\\.|[^"\\])*+)|'(?P<single>(?:''|[^'])*+)"""
_KEY = r"""(?:^[\s\u3000#]*(?:-\s*)*|(?P<flow>[{\[,])\s*)["']?(?P<name>\w[\w.-]*+)["']?"""
_ENTRY = rf"{_KEY}(?:\s*(?P<sign>[:：=])|\s)[\s\u3000\xa0]*+(?:&\w+ +)?"
_FLAG = r"""(?<![\w-])(?:(?P<name>--?\w[\w-]*+)(?:=|["']?,?\s++)|(?P<variable>\w++)=)"""
_FLOW_VALUE = rf"{_QUOTED}|(?P<plain>(?:\$\{{[^}}]*\}}|[^,{{}}\[\]])+)"
_BLOCK_VALUE = rf"{_QUOTED}|(?P<plain>[^{{\[|>](?:(?! #).)*)"
_WORD = rf"""{_QUOTED}|(?P<plain>[^\s"',\]}}-][^\s"',\]]*)"""


def names_credential(name: str) -> bool:
    """Broad: `sort_key` is one too, so check the value as well."""
    return pattern(_CREDENTIAL_NAME).search(name) is not None


def source_spans(line: str) -> Iterator[Span]:
    """In no order, and they may overlap."""
    yield from secret_spans(line)
    for found in pattern(_ENTRY).finditer(line):
        form = _FLOW_VALUE if found["flow"] else _BLOCK_VALUE
        yield from _value_span(found["name"], line, found.end(), form, assigned=bool(found["sign"]))
    for found in pattern(_FLAG).finditer(line):
        # In `contains "password="`, the quote closes a text and opens no value.
        if not (found["variable"] and line[found.start() - 1 : found.start()] == line[found.end() :][:1]):
            yield from _value_span(found["name"] or found["variable"], line, found.end(), _WORD, assigned=True)


def _value_span(name: str, line: str, position: int, form: str, *, assigned: bool) -> Iterator[Span]:
    if not (names_credential(name) or pattern(_MISSPELT_NAME).search(name)) or pattern(_POINTER_NAME).search(name):
        return
    if (found := pattern(form).match(line, position)) and (part := found.lastgroup):
        scheme = scheme_length(found[part])
        value = found[part][scheme:].rstrip()
        if not is_placeholder(value) and (
            (assigned and (scheme or names_secret(name) or name.lower() in ("authorization", "cookie", "token")))
            or looks_random(value)
        ):
            yield found.start(part) + scheme, found.start(part) + scheme + len(value)
