"""Sentences as items of a YAML list, where YAML may take some of their punctuation for its own."""

import re
from typing import Any

from msgspec import structs

from canary.diagnostics import InputError, Place
from canary.documents.yaml_document import DataPath, Document
from canary.documents.yaml_errors import needs_quotes
from canary.language.source import SourceText
from canary.wording import phrase

RULES_HEADING = re.compile(r"(?:rules|ルール)\s*[:：]", re.IGNORECASE)
_BULLET = re.compile(
    r"(?:[-*–—]|\d{1,4}[.)])\s+(?=\S)|(?:[•・●○■□◆◇①-⑳]|\d{1,4}[．）]|（\d{1,4}）|\d{1,4}[.)](?=[ぁ-ヺ一-鿿「]))\s*(?=\S)"
)
_WARNING_KEYS = ("warn", "警告")
_CLOSED = re.compile(r""""(?:[^"\\]|\\.)*"|(?<!\w)'[^']*'|“[^”]*”|「[^」]*」|(?<!\S)/(?:[^/\\]|\\.)*/""")
_OPENING = re.compile(r"""["“「]|(?<!\S)['/]""")


def is_sentence(item: Any) -> bool:
    """Whether a list item was meant as a sentence: text, `warn: …`, or text that YAML split at a `: `."""
    if isinstance(item, dict):
        return len(item) == 1 and any(key.lower() in _WARNING_KEYS or _is_words(key) for key in item)
    return isinstance(item, str)


def _is_words(key: str) -> bool:
    return len(key.split()) > 1 or bool(re.search("[はをのに].*理由$", key))


def sentence_at(document: Document, path: DataPath) -> SourceText:
    content = document.node(path).content
    if isinstance(content, str):
        return _whole_sentence(document, path)
    key = next(iter(content)) if isinstance(content, dict) and len(content) == 1 else ""
    if key.lower() in _WARNING_KEYS and document.spelling((*path, key)):
        return _with_prefix(
            f"{key.lower()}: ", document.place((*path, key), key=True), _whole_sentence(document, (*path, key))
        )
    if _is_words(key):
        start, end = document.node((*path, key), key=True).start, document.node((*path, key)).end
        text = document.lines.text[start:end].partition("\n")[0] + document.rest_of_line((*path, key))
        place = document.lines.place(start, start + len(text))
        raise InputError([needs_quotes("yaml.colon_in_sentence", place, text)])
    raise InputError(phrase("policy.no_sentence"), document.place(path))


def _whole_sentence(document: Document, path: DataPath) -> SourceText:
    source = document.source_text(path)
    rest = document.rest_of_line(path)
    if rest and _is_left_open(source.text):
        place = document.place(path)
        if rest.lstrip().startswith("#"):
            place = structs.replace(place, length=place.length + len(rest))
            raise InputError([needs_quotes("yaml.comment_in_sentence", place, source.text + rest)])
        if rest.lstrip().startswith(","):
            raise InputError(phrase("yaml.comma_in_sentence"), place)
    return source.part(0, len(source.text))


def _is_left_open(text: str) -> bool:
    return len(text) < 10_000 and bool(_OPENING.search(_CLOSED.sub("", text)))


def _with_prefix(prefix: str, place: Place, sentence: SourceText) -> SourceText:
    def locate(offset: int, length: int) -> Place:
        if offset >= len(prefix):
            return sentence.locate(offset - len(prefix), length)
        if offset + length <= len(prefix):
            return place
        end = sentence.locate(0, offset + length - len(prefix))
        return structs.replace(place, length=end.column + end.length - place.column) if end.line == place.line else end

    return SourceText(prefix + sentence.text, locate)


def listed_sentences(block: SourceText) -> list[SourceText]:
    """Splits a block into one sentence per line, dropping bullets, numbers and a `rules:` heading."""
    lines = block.sentences()
    if lines and RULES_HEADING.fullmatch(lines[0].text):
        del lines[0]
    return [line.part(mark.end(), len(line.text)) if (mark := _BULLET.match(line.text)) else line for line in lines]
