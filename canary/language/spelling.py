"""Whether two spellings are the same text, or one is likely a typo for the other."""

import re
import unicodedata
from collections.abc import Iterable

MAX_NAME_LENGTH = 100

_JOINERS = re.compile("または|もしくは|および|及び|又は|[とや・、，／｜]")


def one_width(text: str) -> str:
    """NFKC, but for the marks that it would run into their neighbours: 10² is not 102, and Acme™ is not AcmeTM."""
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


def _letters(name: str) -> str:
    return re.sub(r"[\s_.-]", "", folded(name[:MAX_NAME_LENGTH]))


def _unqualified(name: str) -> str:
    return re.split(r"__|[./:]", name)[-1]


def _difference(written: str, target: str, name: str, allowed: int) -> int:
    # `mcp__github__create_issue` for create_issue, and `order_get` for get_order.
    if _unqualified(name) == written or sorted(name.split("_")) == sorted(written.split("_")):
        return 0
    # `functions.refund` for refund, and several names run together as Japanese joins them.
    if _unqualified(written) == name or name in _JOINERS.split(written):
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
