"""Reads dates as logs write them, and counts from now. An ambiguous text is not read as a date."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, Literal, TypeAlias

from canary.language import ir
from canary.language.spelling import one_width

When: TypeAlias = date | datetime
"""A datetime always has its zone."""

SpanUnit = Literal["second", "minute", "hour", "day", "week", "month", "year"]

SECONDS_A_DAY = 86_400
SPAN_SECONDS: dict[SpanUnit, int] = {"day": SECONDS_A_DAY, "hour": 3600, "minute": 60, "second": 1, "week": 604_800}
SPAN_MONTHS: dict[SpanUnit, int] = {"year": 12, "month": 1}
MAX_LENGTH = 80

_UNIX_TIMES = (1e8, 7.3e9)
"""From 1973 to 2200. Any other number is more likely an age, a year or an id."""
_REIWA_0 = 2018
_JAPANESE = re.compile(
    r"(?:(?P<year>\d{4})|令和(?P<reiwa>\d{1,2}|元))年(?P<month>\d\d?)月(?P<day>\d\d?)日(?:\(.曜?日?\))?"
    r"(?:(?P<half>午[前後])?(?P<hour>\d\d?)(?:時|:)(?:(?P<minute>\d\d?)[分:]?(?:(?P<second>\d\d?)秒?)?)?)?"
)
# CST, IST and BST each name several zones, so they are not read.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "JST": 9, "KST": 9, "CET": 1, "CEST": 2}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


@cache
def zone_named(name: str | None) -> tzinfo | None:
    """For `Asia/Tokyo`, `JST` or `+09:00`. UTC for no name, and None for one that is not known."""
    if name is None or name in _ZONE_HOURS:
        return timezone(timedelta(hours=_ZONE_HOURS[name or "UTC"]))
    from zoneinfo import ZoneInfo

    try:
        return datetime.strptime(name, "%z").tzinfo if name.startswith(("+", "-")) else ZoneInfo(name)
    except (ValueError, LookupError, OSError):
        return None


def zone_of(clock: ir.Clock | None) -> tzinfo:
    return zone_named(clock.zone if clock else None) or UTC


def read_date(value: Any, zone: tzinfo) -> When | None:
    """`zone` is for a time that names none."""
    if type(value) not in (str, int, float, Decimal) or len(text := str(value)) > MAX_LENGTH:
        return None
    try:
        found = _read(one_width(text).strip())
        if isinstance(found, datetime):
            return (found if found.tzinfo else found.replace(tzinfo=zone)).astimezone(zone)
    except (ValueError, ArithmeticError, OSError):
        return None
    return found


@lru_cache(maxsize=1024)
def _read(text: str) -> When | None:
    if re.fullmatch(r"@-?[\d.]+", text):  # Unix seconds, as `date` spells them.
        return datetime.fromtimestamp(float(text[1:]), UTC)
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return _from_number(text)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text)
    if re.fullmatch(r"\d{4}-?\d\d-?\d\d[T ]\d\d[\d:.,+Z-]*", text):
        return datetime.fromisoformat(text)
    if found := _JAPANESE.fullmatch(text.replace(" ", "")):
        return _from_japanese(found)
    return _from_words(text) if re.search(r"\d{4}", text) else None


def _from_number(text: str) -> When | None:
    if re.fullmatch(r"(19|20)\d{6}", text):
        return date.fromisoformat(text)
    if re.fullmatch(r"(19|20)\d{10}(\d\d)?", text):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:]}")
    number = float(text)
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        number /= 1000 if number > _UNIX_TIMES[1] else 1
    return datetime.fromtimestamp(number, UTC) if _UNIX_TIMES[0] <= number <= _UNIX_TIMES[1] else None


def _from_japanese(found: re.Match[str]) -> When:
    year = int(found["year"] or _REIWA_0 + int(found["reiwa"].replace("元", "1")))
    day = year, int(found["month"]), int(found["day"])
    if not found["hour"]:
        return date(*day)
    hour = int(found["hour"]) % 12 + 12 * (found["half"] == "午後") if found["half"] else int(found["hour"])
    return datetime(*day, hour, int(found["minute"] or 0), int(found["second"] or 0))


def _from_words(text: str) -> When | None:
    """Reads it day first and month first, and with two sets of defaults, to see what the text itself fixes."""
    from dateutil.parser import parse

    def offset(name: str | None, seconds: int | None) -> int | None:
        # In `GMT+9`, dateutil turns the sign round.
        if name and (name not in _ZONE_HOURS or (seconds and name != "UTC") or re.search(r"[A-Z][+-]\d", text)):
            raise ValueError(name)
        return seconds if seconds is not None or not name else _ZONE_HOURS[name] * 3600

    one = parse(text, default=datetime(2000, 1, 1, 0), tzinfos=offset)
    other = parse(text, default=datetime(2004, 3, 2, 1), tzinfos=offset, dayfirst=not re.match(r"\d{4}", text))
    if one.date() != other.date():
        return None
    return one if one.hour == other.hour else one.date()


def counted_from(start: When, node: ir.Now, zone: tzinfo) -> When:
    """Raises ValueError or OverflowError beyond the calendar's ends."""
    if node.months:
        from dateutil.relativedelta import relativedelta

        start += relativedelta(months=node.months)
    span = timedelta(seconds=float(node.seconds))
    if not isinstance(start, datetime):
        if counts_hours(node):
            raise ValueError("a day has no hours to count from")
        return start + span
    moment = (start.astimezone(UTC) + span).astimezone(zone)
    return moment.date() if node.is_day else moment


def counts_hours(node: ir.Now) -> bool:
    return node.in_hours or bool(node.seconds % SECONDS_A_DAY)


def span_of(node: ir.Now) -> tuple[Decimal, SpanUnit]:
    """The distance from now, in the largest unit that gives a whole number."""
    size, units = (Decimal(node.months), SPAN_MONTHS) if node.months else (node.seconds, SPAN_SECONDS)
    unit: SpanUnit = next(
        (unit for unit in units if not size % units[unit] and not (node.in_hours and unit == "day")), "second"
    )
    return size / units[unit], unit


def comparable(left: When, right: When) -> tuple[date, date]:
    """Compares as days if either has no time of day."""
    if isinstance(left, datetime) and isinstance(right, datetime):
        return left.astimezone(UTC), right.astimezone(UTC)
    return day_of(left), day_of(right)


def day_of(when: When) -> date:
    return when.date() if isinstance(when, datetime) else when
