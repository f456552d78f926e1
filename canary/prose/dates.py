"""Dates, weekdays, times of day and periods."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from canary.prose import vocabulary
from canary.prose.fact import Fact, fact
from canary.prose.numbers import NUMERAL, numeral

Reader = Callable[[re.Match[str]], list[Fact]]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FULL_MONTH = "January|February|March|April|June|July|August|September|October|November|December"
_MONTH = rf"(?P<month>(?:{_FULL_MONTH}|May|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b)\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b(?!:)"
_YEAR = r"(?:,? (?P<year>\d{4})\b)?"
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_JAPANESE_WEEKDAYS = "月火水木金土日"
_HOURS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988, "昭和": 1925}

# (measure, value, spellings)
_PARTS_OF_MONTH = (
    ("part of month", "early", rf"[上初]旬|early(?= (?:{_FULL_MONTH}|May))"),
    ("part of month", "middle", rf"中旬|mid(?=[ -](?:{_FULL_MONTH}|May))"),
    ("part of month", "late", rf"下旬|late(?= (?:{_FULL_MONTH}|May))"),
)


def _number(text: str) -> int:
    text = text.lower()
    if text[:3] in _MONTHS:
        return _MONTHS.index(text[:3]) + 1
    return _HOURS.index(text) + 1 if text in _HOURS else int(numeral(text))


def _date(match: re.Match[str]) -> list[Fact]:
    """A fact for each part, so that "March 5" is still found in "5 March 2026"."""
    parts = {part: _number(text) for part, text in match.groupdict().items() if text}
    facts = []
    if year := parts.get("year"):
        facts.append(fact("date", match[0], "year", year, figure=Decimal(year)))
    if day := parts.get("day"):
        facts.append(fact("date", match[0], "day", (parts["month"], day), figure=Decimal(day)))
    elif month := parts.get("month"):
        facts.append(fact("date", match[0], "month", month))
    return facts


def _era_year(match: re.Match[str]) -> list[Fact]:
    year = _YEAR_BEFORE_ERA[match["era"]] + (1 if match["year"] == "元" else _number(match["year"]))
    return [fact("date", match[0], "year", year, figure=Decimal(year))]


def _slashed_date(match: re.Match[str]) -> list[Fact]:
    """Reads the month first, unless that number is over 12."""
    month, day, year = map(int, match.groups())
    if month > 12:
        month, day = day, month
    return [fact("date", match[0], "year", year, figure=Decimal(year)), fact("date", match[0], "day", (month, day))]


def _time(match: re.Match[str]) -> list[Fact]:
    parts = match.groupdict()
    hour, half = _number(parts["hour"]), (parts.get("half") or "").lower()
    minute = 30 if parts.get("minute") == "半" else _number(parts.get("minute") or "0")
    if half and hour <= 12:
        hours = [hour % 12 + (0 if half[0] == "a" or half in ("午前", "朝") else 12)]
    else:
        hours = [hour, (hour + 12) % 24] if 0 < hour <= 12 and parts["hour"][0] != "0" else [hour % 24]
    second = int(parts.get("second") or 0)
    values = [hour * 60 + minute + second / 60 for hour in hours]
    return [fact("date", match[0], "time", *values, figure=None if minute else Decimal(hour))]


def _weekday(match: re.Match[str]) -> list[Fact]:
    day = match["day"]
    name = day[:3].lower() if day.isascii() else _WEEKDAYS[_JAPANESE_WEEKDAYS.index(day)]
    return [fact("date", match[0], "weekday", name)]


def _named(table: Sequence[tuple[str, object, str]], *, incidental: bool) -> tuple[re.Pattern[str], Reader]:
    def read(match: re.Match[str]) -> list[Fact]:
        measure, value, _ = table[(match.lastindex or 1) - 1]
        # A period counts as a number: "per year" changes a price, and `ignore: [date]` must not hide that.
        return [fact("number" if measure == "period" else "date", match[0], measure, value, incidental=incidental)]

    return _compile("(?i)(?<![a-z])(?:" + "|".join(f"({words})" for _, _, words in table) + ")(?![a-z])"), read


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


_CLOCK = r"(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)"
READERS: tuple[tuple[re.Pattern[str], Reader], ...] = (
    _named(_PARTS_OF_MONTH, incidental=True),
    (_compile(r"(?<![\w-])(?P<year>\d{4})[-/.](?P<month>[01]?\d)[-/.](?P<day>[0-3]?\d)(?:T|(?![\w-]))"), _date),
    (_compile(r"\b([0-3]?\d)/([0-3]?\d)/(\d{4})\b"), _slashed_date),
    (_compile(rf"(?P<era>{'|'.join(_YEAR_BEFORE_ERA)}) ?(?P<year>{NUMERAL}|元)年"), _era_year),
    (_compile(rf"(?:(?P<year>{NUMERAL})年 ?)?(?P<month>{NUMERAL})月 ?(?:(?P<day>{NUMERAL})日)?"), _date),
    (_compile(r"(?<![\d,])(?P<year>(?:19|20)\d\d)年"), _date),
    (_compile(rf"\b{_MONTH} {_DAY}{_YEAR}"), _date),
    (_compile(rf"\b{_DAY} (?:of )?{_MONTH}{_YEAR}"), _date),
    (_compile(rf"\b(?P<month>{_FULL_MONTH}|(?<=[a-z\0][ -])May)\b{_YEAR}"), _date),
    (_compile(rf"(?i)\b(?P<hour>[01]?\d|{'|'.join(_HOURS)}){_CLOCK}? ?(?P<half>[ap]\.?m\b\.?)"), _time),
    (_compile(rf"(?P<half>午前|午後|朝|夜|夕方)? ?(?<![\w:])(?P<hour>[0-2]?\d){_CLOCK}(?![\d:])"), _time),
    (_compile(rf"(?i)\b(?P<hour>[01]?\d|{'|'.join(_HOURS)}) o'clock"), _time),
    (
        _compile(
            rf"(?P<half>午前|午後|朝|夜|夕方)?の?(?!一時(?:的|停止|保|中断|金|利用))(?P<hour>{NUMERAL})時(?!間)"
            rf"(?:(?P<minute>{NUMERAL}(?=分)|半)分?)?"
        ),
        _time,
    ),
    _named(vocabulary.entries("named_times"), incidental=False),
    (_compile(r"(?i)\b(?P<day>(?:mon|tues|wednes|thurs|fri|satur|sun)day)s?\b"), _weekday),
    (_compile(r"\b(?P<day>Mon|Tues?|Wed|Thu(?:rs)?|Fri|Sat)\b"), _weekday),
    (_compile(rf"(?P<day>[{_JAPANESE_WEEKDAYS}])曜日?"), _weekday),
    _named(vocabulary.entries("incidental_times"), incidental=True),
)
