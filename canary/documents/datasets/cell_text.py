"""A workbook's cell as the text that its author sees."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from openpyxl.utils.escape import unescape

_PIECE = re.compile(
    r""""(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*]."""
    r"|(?P<digits>[#0][#0,]*(?:\.[#0]+)?)|(?P<other>.)"
)
_LITERALS = frozenset("$¥￥€£%()-+ ")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def cell_text(value: Any, number_format: str | None) -> str:
    """Dates are in ISO 8601, since how Excel shows them depends on who opens the file."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}" if isinstance(value, float) else value), number_format or "")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    if isinstance(value, datetime.datetime | datetime.time):
        return str(value.replace(microsecond=0)).removesuffix(":00").removesuffix(" 00:00")
    return unescape(str(value)).replace("\r\n", "\n").encode(errors="replace").decode()


def _number(value: Decimal, number_format: str) -> str:
    """Applies Excel's number format: separators, decimals, zeros and unit. Rarer formats give the plain number."""
    pieces = list(_PIECE.finditer(number_format.partition(";")[0]))
    patterns = [piece["digits"] for piece in pieces if piece["digits"]]
    signs = [piece["other"] for piece in pieces if piece["other"]]
    if len(patterns) != 1 or patterns[0].endswith(",") or not _LITERALS.issuperset(signs):
        return f"{value:f}"
    whole, _, decimals = patterns[0].partition(".")
    rounded = abs(value * 100 if "%" in signs else value).quantize(Decimal(10) ** -len(decimals), context=_EXACT)
    before, _, after = f"{rounded:{',' if ',' in whole else ''}f}".partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    digits = before.zfill(whole.count("0")) + (after and f".{after}")
    text = "".join(digits if piece["digits"] else piece[piece.lastgroup] if piece.lastgroup else "" for piece in pieces)
    return ("-" if value < 0 else "") + text.strip()
