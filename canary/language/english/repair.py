"""Finding the sentence that was meant, by the fewest known rewordings that make it parse."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from lark import UnexpectedInput

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.english.grammar import keywords, stop_position
from canary.language.english.lowering import read_statement
from canary.language.english.phrasings import PHRASINGS
from canary.language.english.printer import WARNING_MARK
from canary.language.source import SourceText
from canary.language.spelling import edit_distance

MAX_LENGTH = 400
"""Without the quoted texts."""
MAX_TRIES = 250

Readings: TypeAlias = tuple[str, ...]

QUOTED = re.compile(
    r""""(?:\\.|[^"\\])*+"|(?<!\w)'[^']*+'|“[^”]*+”|[”＂][^”＂]*+[”＂]|‘[^’]*+’|「[^」]*+」|『[^』]*+』|(?<!\S)/(?:\\.|[^/\\])++/i?(?!\w)"""
)
_FORGOTTEN_WORDS = ("the", "is", "times", "than", "with", "of", "to", "as")
_WARN = re.compile(r"\s*warn(?:ing)?(?:\s*[:：]\s*|\s+)", re.IGNORECASE)
_REASON = re.compile(r',? because "\d+"$', re.IGNORECASE)


@lru_cache(maxsize=512)
def repairs(sentence: str, in_suite: bool) -> Readings:
    """Every reading of the sentence in the language's own words, or none. Editors ask again at each keystroke."""
    warn = _WARN.match(sentence)
    texts: list[str] = []

    def mask(match: re.Match[str]) -> str:
        texts.append(match[0])
        return f"/{len(texts) - 1}/" if match[0][0] == "/" else f'"{len(texts) - 1}"'

    def unmask(masked: str) -> str:
        return re.sub(r'"(\d+)"|/(\d+)/', lambda match: _restore(match, texts), masked)

    masked = QUOTED.sub(mask, sentence[warn.end() if warn else 0 :])
    masked = " ".join(unicodedata.normalize("NFKC", re.sub(r"\s[#＃].*", "", masked)).split()).rstrip(".。")
    reason = _REASON.search(masked)
    if len(masked) > MAX_LENGTH:
        return ()
    found = _search(masked[: reason.start()] if reason else masked, in_suite)
    sentences = (WARNING_MARK * bool(warn) + unmask(reading + (reason[0] if reason else "")) for reading in found)
    return tuple(mended for mended in dict.fromkeys(sentences) if mended != sentence and is_sentence(mended, in_suite))


def is_sentence(text: str, in_suite: bool) -> bool:
    return _fault(text, in_suite) is None


def _restore(match: re.Match[str], texts: list[str]) -> str:
    number = int(match[1] or match[2][:9])
    if number >= len(texts):
        return match[0]
    text = texts[number]
    is_regex = text[0] == "/"
    # A rewording may have turned a quoted text into a regex.
    return "/" + text[1:-1].replace("/", "\\/") + "/" if match[2] and not is_regex else text


def _fault(text: str, in_suite: bool) -> int | Readings | None:
    """None if the text is a sentence; else where parsing stopped, or the sentences that its refusal offers."""
    try:
        statement = read_statement(SourceText.standalone(text))
    except UnexpectedInput as error:
        return stop_position(error, text)
    except InputError as error:
        return tuple(fix.text for fix in error.diagnostics[0].fixes)
    # `the amount` parses, as a defined value, but is far more often an argument with a needless `the`.
    return () if (ir.is_reply_rule(statement) and not in_suite) or any(ir.find(statement, ir.Named)) else None


def _search(text: str, in_suite: bool) -> Readings:
    waiting: deque[Readings] = deque([(text,)])
    tried = set(waiting)
    for _ in range(MAX_TRIES):
        if not waiting:
            break
        readings = waiting.popleft()
        faults = [fault for reading in readings if (fault := _fault(reading, in_suite)) is not None]
        if not faults:
            return readings
        for reworded in _rewordings(readings, faults[0]):
            if reworded not in tried and all(len(reading) <= 2 * MAX_LENGTH for reading in reworded):
                tried.add(reworded)
                waiting.append(reworded)
    return ()


def _rewordings(readings: Readings, fault: int | Readings) -> Iterator[Readings]:
    text = readings[0]
    if isinstance(fault, int) and len(readings) == 1:
        yield from ((mended,) for mended in _respelt(text, fault))
    for pattern, replacements in PHRASINGS:
        if pattern.search(text) and (len(replacements) == 1 or len(readings) == 1):
            reworded = (pattern.sub(replacement, reading) for reading in readings for replacement in replacements)
            yield tuple(" ".join(reading.split()) for reading in reworded)
    if isinstance(fault, int) and len(readings) == 1:
        yield from ((mended,) for mended in _completed(text, fault))
    elif isinstance(fault, tuple) and fault:
        yield fault


def _respelt(text: str, position: int) -> Iterator[str]:
    """A misspelt keyword may have been taken for a name, so the words around the fault are tried too."""
    words = list(re.finditer(r"(?<![\w.\"-])[A-Za-z]+(?![\w\"-])", text))
    at = next((number for number, word in enumerate(words) if word.end() > position), len(words))
    for word in (*words[at : at + 1], *words[max(at - 2, 0) : at][::-1], *words[at + 1 : at + 3]):
        written = word[0].lower()
        if written not in keywords() and 2 <= len(written) <= 14:
            allowed = 1 + (len(written) >= 7)
            close = (keyword for keyword in keywords() if abs(len(keyword) - len(written)) <= allowed)
            for distance, keyword in sorted((edit_distance(written, keyword), keyword) for keyword in close):
                # `if` is no typo for `is`: a short word must at least keep its letters.
                if distance <= allowed and (len(written) > 3 or set(written) <= set(keyword)):
                    yield text[: word.start()] + keyword + text[word.end() :]


def _completed(text: str, position: int) -> Iterator[str]:
    before, after = text[:position], text[position:]
    if re.match(r"""["'“”‘「]""", after) and not QUOTED.match(after):
        inside = re.match(
            r"(.*?)[\"'”’」]?($| (?:with the same|within|in the same|ignoring|each time|only) .*)", after[1:]
        )
        if inside:
            yield f'{before}"{inside[1]}"{inside[2]}'
    if after.startswith('"') and re.search(r"\bmatch(es)? $", before, re.IGNORECASE):
        yield before + after.replace('"', "/", 2)
    if not after and text.count("(") > text.count(")"):
        yield f"{text})"
    for word in _FORGOTTEN_WORDS:
        mended = f"{before} {word} {after}".replace("  ", " ").strip()
        # If a nonsense word fits there too, the added word was read as a name.
        if is_sentence(mended, in_suite=True) and not is_sentence(f"{before} zzz {after}", in_suite=True):
            yield mended
