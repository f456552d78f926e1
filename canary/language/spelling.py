"""Whether two spellings are the same text, or one is likely a typo for the other."""

import re
import unicodedata
from collections.abc import Collection, Iterable

MAX_NAME_LENGTH = 100
LITERAL = (
    r"""「(?:[^「」]|「[^「」]*+」)*+」|『[^』]*+』|"(?:\\.|[^"\\])*+"|'[^']*+'|“[^”]*+”|[”＂][^”＂]*+[”＂]|‘[^’]*+’|｢[^｣]*+｣"""
    r"|/(?:\\.|\[(?:\\.|[^\]\\]){0,200}+\]|[^/\\])++/(?:i(?![A-Za-z]))?|／[^／]++／[iｉ]?"
)
"""A quoted text or a regex."""
JAPANESE_LETTER = "[ぁ-ヶー一-鿿]"
WORD_BOUNDARY = r"(?<!\\)\\b"
"""`\\b` in the source of a regex. To it, kana and kanji are letters, like the digits beside them."""
COMMENT = r"(?<=[\s。])[#＃][^\n]*"

_JOINERS = re.compile(r"または|もしくは|および|及び|又は|[とや・、，／｜,;|+&]|\s+(?:-|or|and)\s+")
_VERBS = re.compile(
    "get|set|list|read|write|find|search|fetch|look|lookup|check|view|show|preview|is|has|can|add|create|make|update"
    "|edit|modify|change|delete|remove|cancel|undo|send|request|confirm|verify|validate|calculate|estimate|start|stop"
    "|open|close|issue|process|approve|reject|soft|dry"
)


def one_width(text: str) -> str:
    """NFKC, except for signs that would merge with their neighbours: 10² is not 102, and Acme™ is not AcmeTM."""
    if text.isascii() or unicodedata.is_normalized("NFKC", text):
        return text
    return re.sub("[^²³¹¼-¾⁰-₟℃℉№℠™⅐-⅞①-⓿㉑-㉟]+", lambda run: unicodedata.normalize("NFKC", run[0]), text)


def nfc(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """Without the differences of case, width and composition that editors and keyboards bring in."""
    return unicodedata.normalize("NFKC", text).casefold()


def near_spelling(written: str, names: Iterable[str]) -> str | None:
    """The name that `written` nearly spells. `*` in it stands for anything.

    Stricter than a general similarity, since tools often have long names that differ in one meaningful word.
    """
    target = _letters(written)
    length = len(target.replace("*", ""))
    allowed = (length >= 5) if "*" in target else (length >= 4) + (length >= 9)
    scored = [(_difference(written, target, name, allowed), name) for name in names if name != written]
    difference, name = min(scored, default=(allowed + 1, ""))
    return name if length and difference <= allowed else None


def only_misspells(written: str, meant: str) -> bool:
    """Whether `meant` keeps every word of `written`, and so is safe to offer as a quick fix.

    `max_step` misspells `max_steps`. `min_steps`, `icontains` and `not_equals` mean something other than their nearest.
    """
    if _letters(written) == _letters(meant):
        return True
    own, others = _words(written), _words(meant)
    if len(own) != len(others) and _is_typo(_letters(written), _letters(meant), allowed=1):
        return True
    added = [other for other in others if not any(_is_typo(word, other) for word in own)]
    return all(any(_is_typo(word, other) for other in others) for word in own) and not {"not", "no"} & set(added)


def is_typo_for(written: str, value: str) -> bool:
    """Whether `written` is more likely a typo for `value` than another value. A changed letter often makes a word."""
    if max(len(written), len(value)) > 40 or written[:1].casefold() != value[:1].casefold():
        return False
    if re.findall(r"[\d.]+", written) != re.findall(r"[\d.]+", value):
        return False
    own, other = _letters(written), _letters(value)
    is_changed = len(own) == len(other) and sorted(own) != sorted(other)
    return own == other or (min(len(own), len(other)) >= (8 if is_changed else 5) and edit_distance(own, other) == 1)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:MAX_NAME_LENGTH])))


def _is_typo(word: str, other: str, allowed: int | None = None) -> bool:
    """Typos seldom change the first letter, while a prefix that changes the meaning always does."""
    if word[:1] != other[:1] and word[:2] != other[1::-1] and word != other[1:]:
        return False
    size = max(len(word), len(other))
    same_digits = re.findall(r"\d", word) == re.findall(r"\d", other)
    return same_digits and edit_distance(word, other) <= (allowed or (size >= 3) + (size >= 7))


def _letters(name: str) -> str:
    return re.sub(r"[\s_.-]", "", folded(name[:MAX_NAME_LENGTH]))


def unqualified(name: str) -> str:
    """Without the server or namespace that a framework puts before a tool's name."""
    return re.split(r"__|[./:]", name)[-1]


def behind_a_prefix(written: str, names: Collection[str]) -> str | None:
    """`shop_refund` for refund, where other names start with `shop_` too. A verb is no such prefix."""
    for name in sorted(names):
        prefix = name.removesuffix(written)
        if prefix != name and prefix[-1:] in ("_", "-") and not any(map(_VERBS.fullmatch, _words(prefix))):
            is_shared = sum(other.startswith(prefix) for other in names) > 1
            if is_shared or (prefix[-1] == "-" and "_" in written) or (len(names) == 1 and "_" in written):
                return name
    return None


def _is_unqualified(written: str, target: str, name: str) -> bool:
    bare = unqualified(name)
    return bare == written or (bare != name and len(target) > 3 and not edit_distance(target, _letters(bare)))


def _difference(written: str, target: str, name: str, allowed: int) -> int:
    # `mcp__github__create_issue` for create_issue, and `order_get` for get_order.
    if _is_unqualified(written, target, name) or sorted(name.split("_")) == sorted(written.split("_")):
        return 0
    # `functions.refund` for refund, and several names run together as Japanese joins them.
    if unqualified(written) == name or name in map(str.strip, _JOINERS.split(written)):
        return 0
    letters = _letters(name)
    if "*" not in target and abs(len(letters) - len(target)) > allowed:
        return allowed + 1
    # `unlock` is no typo for lock.
    return allowed + 1 if f"un{target}" == letters or f"un{letters}" == target else edit_distance(target, letters)


def edit_distance(pattern: str, text: str) -> int:
    """Insertions, deletions, changes and swaps of neighbours; `*` in the pattern takes any run for free."""
    older: list[int] = []
    previous = list(range(len(text) + 1))
    for row, letter in enumerate(pattern):
        wild = letter == "*"
        current = [previous[0] + (not wild)]
        for column, other in enumerate(text):
            if wild:
                cost = min(previous[column + 1], current[column])
            else:
                cost = min(previous[column + 1] + 1, current[column] + 1, previous[column] + (letter != other))
                if row and column and letter == text[column - 1] and pattern[row - 1] == other:
                    cost = min(cost, older[column - 1] + 1)
            current.append(cost)
        older, previous = previous, current
    return previous[-1]


def unquoted(literal: str) -> str:
    """The text between any quotation marks. Only double quotes have escapes."""
    inside = literal[1:-1]
    return nfc(re.sub(r'\\(["\\])', r"\1", inside) if literal[0] == '"' else inside)


def in_double_quotes(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def regex_source(literal: str) -> tuple[str, bool]:
    """What stands between the slashes, and whether it ignores case."""
    body, _, flag = literal[1:].rpartition(literal[0])
    return re.sub(r"\\.", lambda pair: "/" if pair[0] == "\\/" else pair[0], body, flags=re.DOTALL), bool(flag)


def regex_literal(source: str, ignore_case: bool) -> str:
    escaped = re.sub(r"\\.|/", lambda piece: "\\/" if piece[0] == "/" else piece[0], source, flags=re.DOTALL)
    return f"/{escaped}/{'i' if ignore_case else ''}"
