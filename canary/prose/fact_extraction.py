"""Finding the facts that a sentence states."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable
from decimal import Decimal

from msgspec import Struct

from canary.prose import dates
from canary.prose.fact import Fact, fact
from canary.prose.numbers import NUMBER, read_number

STAND_IN = "X"
_TAKEN = "\0"

URL = re.compile(
    r"(?:https?://|\bwww\.)[^\s<>\"`\\\]\[)(\x00\x80-\U0010ffff]*[\w/=#-]"
    r"|(?<![\w@.-])(?:[a-z0-9-]{1,63}\.){1,6}(?:com|org|net|io|dev|app|ai|gov|edu|jp|uk|de)\b(?:/[\w/.?=&%#-]*[\w/])?",
    re.ASCII,
)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_PHONE = re.compile(r"(?<![\w-])(?:\+\d{1,3}[ -]?|1-)?(?:\(\d{2,4}\) ?|\d{1,4}[-.])\d{2,4}[-.]\d{3,4}\b", re.ASCII)
_TOKEN = re.compile(r"(?<![\w-])(?<!\d[,.])(?:--)?\w+(?:[-.]\w+)*", re.ASCII)
_LETTER = re.compile(
    r"""(?<!\w)(?:(?<=[(\[「【])[A-Za-z](?=[)\]」】])
    # A sentence may start with the article A, I is a word, and X stands in for what is masked.
    |(?:^A(?=\W*$)|(?<=[^.:"'\ ]\ )A|(?<=[^\0-~])A|[B-HJ-WYZ])(?![\w'-]|[./&]\w))""",
    re.ASCII | re.VERBOSE,
)
_IDENTIFIER = re.compile(
    r"""--.*|.*[a-zA-Z0-9]_[a-zA-Z0-9].*|\d+(?:\.\d+){2,}|0\d{3,}|0\d+-\d+
    |.+\.(?:json|ya?ml|toml|txt|csv|pdf|py|js|ts|md|html|xml|zip|exe|sh|conf|ini|log|docx?|xlsx?|png|jpg)
    |(?![a-z]{2,}-\d)[a-zA-Z].*\d.*|\d+-?[a-zA-Z]+-?\d.*|\d+[A-Z]""",
    re.VERBOSE,
)


def _url(match: re.Match[str]) -> list[Fact]:
    host, _, path = re.sub(r"^(?:https://)?(?:www\.)?", "", match[0]).partition("/")
    return [fact("url", match[0], "url", (host.lower(), path.rstrip("/")))]


def _email(match: re.Match[str]) -> list[Fact]:
    return [fact("email", match[0], "email", match[0].lower())]


def _phone(match: re.Match[str]) -> list[Fact]:
    digits = re.sub(r"\D", "", match[0])
    return [fact("identifier", match[0], "phone", digits, figure=Decimal(digits))]


def _identifier(match: re.Match[str]) -> list[Fact]:
    token = match[0]
    if not _IDENTIFIER.fullmatch(token) or (NUMBER.fullmatch(token) and token[0] != "0"):
        return []
    if version := re.fullmatch(r"v(\d{1,9}(?:\.\d{1,9})?)", token):
        return [fact("identifier", token, "identifier", token, figure=Decimal(version[1]))]
    return [fact("identifier", token, "identifier", re.sub(r"^v(?=\d)|(?<=\d)s$", "", token.lower()))]


def _letter(match: re.Match[str]) -> list[Fact]:
    """A single letter that names a choice, as in "plan B"."""
    return [fact("identifier", match[0], "letter", match[0].strip().lower(), incidental=True)]


def _number(match: re.Match[str]) -> list[Fact]:
    number = read_number(match)
    return [number] if number else []


# Earlier readers consume their text first, so that the digits of a link are not read as a number.
_READERS: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], list[Fact]]], ...] = (
    (_EMAIL, _email),
    (URL, _url),
    (_PHONE, _phone),
    *dates.READERS,
    (_TOKEN, _identifier),
    (NUMBER, _number),
    (_LETTER, _letter),
)


class ExtractedFacts(Struct, frozen=True):
    facts: tuple[Fact, ...]
    """In the order of the sentence."""
    rest: str
    """The sentence without its facts."""
    wording: str
    """The sentence with a stand-in for each fact that is ignored."""


def read_facts(text: str, ignored: Collection[str] = ()) -> ExtractedFacts:
    spans: list[tuple[int, int, list[Fact]]] = []
    rest = text
    for pattern, read in _READERS:
        found = [(*match.span(), facts) for match in pattern.finditer(rest) if (facts := _attempt(read, match))]
        rest = _replace(rest, [(start, end, _TAKEN * (end - start)) for start, end, _ in found])
        spans += found
    spans.sort(key=lambda span: span[0])
    return ExtractedFacts(
        tuple(found for _, _, facts in spans for found in facts if found.kind not in ignored),
        re.sub(f"{_TAKEN}+", " ", rest),
        _replace(text, [(start, end, STAND_IN) for start, end, facts in spans if facts[0].kind in ignored]),
    )


def _attempt(read: Callable[[re.Match[str]], list[Fact]], match: re.Match[str]) -> list[Fact]:
    try:
        return read(match)
    except ValueError:  # Kanji that spell no number.
        return []


def _replace(text: str, replacements: list[tuple[int, int, str]]) -> str:
    parts, position = [], 0
    for start, end, replacement in replacements:
        parts += [text[position:start], replacement]
        position = end
    return "".join(parts) + text[position:]


class FactSet:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self._offered: set[Hashable] = {offer for stated in facts for offer in stated.offers}

    def __contains__(self, wanted: Fact) -> bool:
        return not self._offered.isdisjoint(wanted.wants)
