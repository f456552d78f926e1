"""Finding the sentence that was meant, by the fewest known rewordings that make it parse."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from lark import UnexpectedInput

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.english.condition_phrasings import CONDITION_PHRASINGS
from canary.language.english.grammar import keywords, stop_position
from canary.language.english.lowering import read_statement
from canary.language.english.phrasings import RULE_PHRASINGS
from canary.language.english.printer import WARNING_MARK
from canary.language.english.rewording import Caveat
from canary.language.source import SourceText
from canary.language.spelling import edit_distance, only_misspells

MAX_LENGTH = 400
"""Not counting quoted texts."""
MAX_EFFORT = 16_000
"""The number of characters that one search may parse, so that a long sentence of prose is given up early."""
MAX_READINGS = 4

Readings: TypeAlias = tuple[str, ...]

QUOTED = re.compile(
    r""""(?:\\.|[^"\\])*+"|(?<!\w)'[^']*+'|“[^”]*+”|[”＂][^”＂]*+[”＂]|‘[^’]*+’|「[^」]*+」|『[^』]*+』|(?<!\S)/(?:\\.|[^/\\])++/i?(?!\w)"""
)
_FORGOTTEN_WORDS = ("the", "is", "than", "with", "of", "to", "as")
_WARN = re.compile(r"\s*warn(?:ing)?(?:\s*[:：]\s*|\s+)", re.IGNORECASE)
_REASON = re.compile(r',? because "\d+"$', re.IGNORECASE)


# The grammar accepts any word as a name. A rewording that makes one of these a name has misread the sentence.
_NO_NAME = re.compile(
    r"^a_|(?:^|_)(?:the|an|any|all|again|ever|never|not|always|first|last|once|twice|times|more|less|than|too|if|when|only"
    r"|before|after|without|unless|until|is|be|it|them|this|that|else|tools?|calls?|anyone|anything|\d+)(?:$|_)",
    re.IGNORECASE,
)
_SPEAKS_OF_TOOLS = re.compile(
    r"(?i:\b(?:call|invok|tool|function|define|total|fail|succe|say .* after))"
    r"|\w[_./*]\w|[a-z][A-Z]|`|\(\)|[^\x00-\u024f’“”]"
)


class Repair(NamedTuple):
    readings: Readings = ()
    caveats: tuple[Caveat, ...] = ()


@lru_cache(maxsize=512)
def repair(sentence: str, in_suite: bool) -> Repair:
    """The valid sentences that `sentence` may mean. Cached, since editors ask again at each keystroke."""
    warn = _WARN.match(sentence)
    texts: list[str] = []

    def mask(match: re.Match[str]) -> str:
        texts.append(match[0])
        return f"/{len(texts) - 1}/" if match[0][0] == "/" else f'"{len(texts) - 1}"'

    def unmask(masked: str) -> str:
        return re.sub(r'"(\d+)"|/(\d+)/|“([^“”]*)”', lambda match: _restore(match, texts), masked)

    masked = QUOTED.sub(mask, sentence[warn.end() if warn else 0 :])
    comment = re.search(r"\s+[#＃].*", masked)
    masked = " ".join(unicodedata.normalize("NFKC", masked[: comment.start() if comment else None]).split()).rstrip(
        ".。"
    )
    reason = _REASON.search(masked)
    if len(masked) > MAX_LENGTH:
        return Repair()
    found = _search(masked[: reason.start()] if reason else masked, in_suite)
    ending = "".join(part[0] for part in (reason, comment) if part)
    sentences = dict.fromkeys(WARNING_MARK * bool(warn) + unmask(reading + ending) for reading in found.readings)
    readings = tuple(mended for mended in sentences if mended != sentence and is_sentence(mended, in_suite))
    return Repair(readings, found.caveats) if readings else Repair()


def is_sentence(text: str, in_suite: bool) -> bool:
    return _fault(text, in_suite) is None


def _restore(match: re.Match[str], texts: list[str]) -> str:
    if match[3] is not None:
        return f'"{match[3]}"'
    number = int(match[1] or match[2][:9])
    if number >= len(texts):
        return match[0]
    text = texts[number]
    is_regex = text[0] == "/"
    # A rewording may have turned a quoted text into a regex.
    return "/" + text[1:-1].replace("/", "\\/") + "/" if match[2] and not is_regex else text


def _fault(text: str, in_suite: bool) -> int | Readings | None:
    """None if the text is valid; else the offset where parsing stopped, or the sentences that its error offers."""
    try:
        statement = read_statement(SourceText.standalone(text))
    except UnexpectedInput as error:
        return stop_position(error, text)
    except InputError as error:
        return tuple(fix.text for fix in error.diagnostics[0].fixes)
    return () if ir.is_reply_rule(statement) and not in_suite else None


def _search(text: str, in_suite: bool) -> Repair:
    waiting = deque([Repair((text,))])
    tried: set[Readings] = {(text,)}
    fallback = Repair()
    for _ in range(MAX_EFFORT // max(len(text), 40)):
        if not waiting:
            break
        so_far = waiting.popleft()
        faults = [(each, fault) for each in so_far.readings if (fault := _fault(each, in_suite)) is not None]
        if not faults:
            statements = tuple(read_statement(SourceText.standalone(each)) for each in so_far.readings)
            if _is_misread(text, so_far.readings, statements):
                continue
            # A sentence that is only misspelt has its names where the author meant names.
            is_typo = len(so_far.readings) == 1 and edit_distance(text, so_far.readings[0]) == 1
            if any(ir.find(statements, ir.ToolName)) and not is_typo and not _SPEAKS_OF_TOOLS.search(text):
                so_far = Repair(so_far.readings, ("tool", *so_far.caveats))
            if not any(ir.find(statements, ir.Named)):
                return so_far
            # `the amount` is more often the argument than a value that `define` has named.
            fallback = fallback if fallback.readings else so_far
        for readings, caveat in _rewordings(so_far.readings, *(faults or [(so_far.readings[0], ())])[0]):
            if (
                readings not in tried
                and len(readings) <= MAX_READINGS
                and len(max(readings, key=len)) <= 2 * MAX_LENGTH
            ):
                tried.add(readings)
                waiting.append(Repair(readings, (*so_far.caveats, caveat) if caveat else so_far.caveats))
    return fallback


def _is_misread(written: str, readings: Readings, statements: tuple[ir.Statement, ...]) -> bool:
    """Whether the readings have a text, a tool or a named value that the author did not write as one."""
    texts = (text for reading in readings for text in re.findall(r'"([^"]*)"', reading))
    names = (name.text for name in ir.find(statements, ir.ToolName) if f'"{name.text}"' not in written)
    return (
        any(text not in written for text in texts)
        or any(_NO_NAME.search(name) and not ("_" in name and name in written) for name in names)
        or any(f"the {value.name}" not in written for value in ir.find(statements, ir.Named))
    )


def _rewordings(readings: Readings, text: str, fault: int | Readings) -> Iterator[tuple[Readings, Caveat | None]]:
    """`text` is the first of the readings that is not yet valid."""
    if isinstance(fault, int) and len(readings) == 1:
        yield from (((mended,), None) for mended in _respelt(text, fault))
    for pattern, replacements, caveat in (*RULE_PHRASINGS, *CONDITION_PHRASINGS):
        if pattern.search(text):
            # If there are several replacements, replace one match at a time, so that each can be chosen separately.
            count = int(len(replacements) > 1)
            reworded = (pattern.sub(each, reading, count) for reading in readings for each in replacements)
            yield tuple(dict.fromkeys(" ".join(reading.split()) for reading in reworded)), caveat
    if isinstance(fault, int) and len(readings) == 1:
        yield from (((mended,), None) for mended in _completed(text, fault))
    elif isinstance(fault, tuple) and fault and len(readings) == 1:
        yield fault, None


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
                keeps_letters = len(written) > 3 or set(written) <= set(keyword)
                if distance <= allowed and keeps_letters and only_misspells(written, keyword):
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
