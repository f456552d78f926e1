"""Numbers as Japanese writes them: 10,000, 1万5千, 1.5万, 三."""

import re
from decimal import Decimal

_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789", ",¥$\\")
_FIGURE = r"\d+(?:\.\d+)?"
_SMALL, _LARGE = {"千": 1000, "百": 100, "十": 10}, {"億": 10**8, "万": 10**4}
# 1万5 is 15,000 in speech, and 10,005 on paper.
_CLIPPED = re.compile(r"[百千万億]\d$")


def number_in(written: str) -> Decimal | None:
    """None for what spells no number, or two."""
    plain = written.translate(_DIGITS).replace("−", "-")

    if _CLIPPED.search(plain) and not re.search("[百千][一二三四五六七八九]$", written):
        return None
    # 二三 is "two or three".
    if re.search(r"[一二三四五六七八九]{2}", written) and "〇" not in written:
        return None
    value = _sum(plain.removeprefix("-"), _LARGE)
    return value.copy_negate() if value and plain.startswith("-") else value


def _sum(text: str, places: dict[str, int]) -> Decimal | None:
    """Each place at most once, from the largest down."""
    if re.fullmatch(_FIGURE, text):
        return Decimal(text)
    total, room = Decimal(0), None
    for mark, size in [*places.items(), ("", 1)]:
        count, found, rest = text.partition(mark) if mark else (text, text, "")
        if not found:
            continue
        if places is _LARGE:
            part = _sum(count, _SMALL) if count else None
        else:
            part = Decimal(count or 1) if re.fullmatch(f"(?:{_FIGURE})?", count) else None
        if part is None or (room and part * size >= room):
            return None
        total, room, text = total + part * size, size, rest
    return Decimal(int(total)) if total == int(total) else total
