"""Finding credentials that nobody declared, by their shape or by the name that they stand under.

It errs towards leaving text alone: what is masked can be neither read in a report nor compared with a baseline.
"""

import re
from collections.abc import Iterator
from functools import cache

Span = tuple[int, int]

_WORDS = "key|token|secret|password|passwd|passphrase|authorization|cookie|credentials?"
_NAME = rf"(?<![\w.-])(?P<name>[\w.-]{{0,60}}?(?:{_WORDS}))"
_NAME_END = r"""[\\"'\]]*+[ \t:=]"""
_SCHEME = r"(?:bearer|basic|token) +"
_BARE_VALUE = r"""(?P<value>[^\s"'`\\&,;<>(){}\[\]\x80-\U0010ffff]{1,2000}+)"""

# Every text that the patterns below can match has one of these in lower case, and after it what the regex says.
_SIGNS = {
    **dict.fromkeys(("key", "token", "secret", "cookie"), _NAME_END),
    "pass": rf"(?:word|wd|phrase)?{_NAME_END}",
    "auth": rf"(?:orization)?{_NAME_END}",
    "credential": rf"s?{_NAME_END}",
    "://": r"[^\s/@]*+@",
    "gh": "[pousr]_",
    "asia": "[a-z0-9]{16}",
    **dict.fromkeys(("bearer ", "sk-", "k_live_", "k_test_", "github_pat_", "glpat-", "xox", "hf_"), ""),
    **dict.fromkeys(("akia", "aiza", "eyj", "-----begin"), ""),
}
_SHAPES = (
    # After a written-out \n, as in JSON, a key still starts a word.
    r"(?:(?<![\w-])|(?<=\\[nrt]))(?:"
    r"sk-(?:proj|ant|svcacct|admin|or)-[\w-]{12,}+|sk-[A-Za-z0-9]{20,}+|[sr]k_(?:live|test)_\w{16,}+"
    r"|gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+|glpat-[\w-]{20,}+|xox[abeprs]-[\w-]{16,}+|hf_[A-Za-z0-9]{30,}+"
    r"|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35,}+|eyJ[\w-]{8,}+\.eyJ[\w-]++\.[\w-]*+)"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\+[rn])*+[\w+/=]{16}[\w+/=\s\\]*+(?:-----END [A-Z ]+-----)?"
)
_URL_USER = r"""://(?P<user>[^\s/:@"'\\]*+)(?::(?P<password>[^\s/"\\]{1,256}))?@(?=[\w\[$/{])"""
_BEARER = r"(?i)(?:(?P<header>authorization: *(?:basic|token|bearer))|\bbearer) +(?P<value>[\w.~+/=-]{7,}[\w=])"
_QUOTED_FIELD = (
    rf"""(?i)(?<=["']){_NAME}\\*["']\s*:\s*"""
    r"""(?=(?P<quote>\\{0,7}["'])(?P<value>(?:(?!(?P=quote))(?:\\.|[^\\\n]))*+)|(?P<number>\d++)\s*[,}])"""
)
_BARE_FIELD = rf"""(?i){_NAME}(?: ?[:=] ?|(?P<flag> ))(?:\\?["'])?(?={_BARE_VALUE})"""
# Prose that gives one away: `password was "…"`.
_SAID = (
    rf"(?i)(?<!your )(?<!my )(?<!the ){_NAME} (?:was )?"
    r"""(?:"(?! )(?P<value>.{0,200}?)"(?![^\s,;:)])|(?P<number>\d++)(?![^,;]))"""
)

_PASSWORD_NAME = r"(?i)pass(?:word|wd|phrase)$"
_SECRET_NAME = (
    r"(?i)(?:pass(?:word|wd|phrase)|secret|(?:api|access|secret|private|subscription)[_-]?key"
    r"|(?:access|api|auth|bearer|refresh|session)[_-]?token)$"
)
_DOUBTFUL_NAME = r"(?i)(?:token|authorization|cookie|credentials?)$"
_CURSOR_NAME = r"(?i)page|paging|pagination|next|prev|continuation|cursor|sync|idempotency"
_PLACEHOLDER = (
    r"\$\{[^}]*\}?|\$[A-Z_][A-Z0-9_]*|\{+[\w. -]+\}+|<[^<>]*>|\[redacted\]?…?|[*xX•.…]*"
    r"|(?i:your[_ -][a-z_ -]*|true|false|null)"
)


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, since most runs need hardly any."""
    return re.compile(source, re.ASCII)


def may_hold_secret(text: str) -> bool:
    """Cheap enough for every result: a search for a word is many times faster than one regex for them all."""
    lowered = text.lower()
    return any(pattern(word + _SIGNS[word]).search(lowered) for word in filter(lowered.__contains__, _SIGNS))


def is_placeholder(value: str) -> bool:
    """Such as `${TOKEN}`, `<your key>` or what is masked already."""
    return pattern(_PLACEHOLDER).fullmatch(value) is not None


def looks_random(value: str) -> bool:
    """Unlike a word, a number or a variable's name."""
    if len(value) < 7 or not value.isascii() or " " in value or is_placeholder(value):
        return False
    if pattern(r"\d").search(value):
        return pattern("[A-Za-z]").search(value) is not None
    mixed = not (value[1:].islower() or value.isupper())
    return mixed and not pattern(rf"(?i)(?:{_WORDS})$|\.[a-z]|^[^a-z]*$").search(value)


def names_secret(name: str) -> bool:
    """Whether the name alone settles it."""
    return pattern(_SECRET_NAME).search(name) is not None


def scheme_length(value: str) -> int:
    """Of a leading `Bearer ` or the like, which is no secret."""
    return found.end() if (found := pattern(f"(?i){_SCHEME}").match(value)) else 0


def secret_start(name: str, value: str | int) -> int | None:
    """Where the secret starts in a named value, such as a tool's argument. None if it has none."""
    if isinstance(value, int):
        return 0 if pattern(_PASSWORD_NAME).search(name) and value > 999 else None
    certain = names_secret(name)
    if not certain and (not pattern(_DOUBTFUL_NAME).search(name) or pattern(_CURSOR_NAME).search(name)):
        return None
    start = scheme_length(value)
    if is_placeholder(value[start:]):
        return None
    return start if certain or start or looks_random(value.partition("; ")[0]) else None


def secret_spans(text: str) -> Iterator[Span]:
    """In no order, and they may overlap."""
    if not may_hold_secret(text):
        return
    yield from (found.span() for found in pattern(_SHAPES).finditer(text))
    for found in pattern(_URL_USER).finditer(text):
        if found["password"] and not is_placeholder(found["password"]):
            yield found.span("password")
        elif len(found["user"]) >= 20 and looks_random(found["user"]):
            yield found.span("user")
    for found in pattern(_BEARER).finditer(text):
        if looks_random(found["value"]) or (found["header"] and not is_placeholder(found["value"])):
            yield found.span("value")
    for found in pattern(_QUOTED_FIELD).finditer(text):
        yield from _value_span(found["name"], found)
    for found in pattern(_BARE_FIELD).finditer(text):
        # Prose has `Password: required` too, and a sentence ends in a full stop.
        value = found["value"].rstrip(".")
        assigned = not found["flag"] or found["name"].startswith("--")
        if assigned and looks_random(value) and secret_start(found["name"], value) is not None:
            yield found.start("value"), found.start("value") + len(value)
    for found in pattern(_SAID).finditer(text):
        yield from _value_span(found["name"], found)


def _value_span(name: str, found: re.Match[str]) -> Iterator[Span]:
    part = "number" if found["number"] else "value"
    start = secret_start(name, int(found[part][:20]) if found["number"] else found[part])
    if start is not None:
        yield found.start(part) + start, found.end(part)
