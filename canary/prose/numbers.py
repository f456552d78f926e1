"""Numbers in digits, English words or kanji, with their units."""

import re
from contextlib import suppress
from decimal import Decimal

from kanjize import kanji2number
from number_parser import parse_number

from canary.prose import vocabulary
from canary.prose.fact import COUNT, Fact, fact

_DAY = 86400

_UNIT_TABLE = vocabulary.entries("units")
_UNITS = [(re.compile(words, re.IGNORECASE), measure, Decimal(size)) for measure, size, words in _UNIT_TABLE]
_SIGNS = {"$": "dollars", "US$": "dollars", "€": "euros", "£": "pounds", "¥": "yen"}
_SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "b": 10**9, "billion": 10**9}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_LOOSE = {"a": 1, "an": 1, "single": 1, "once": 1, "twice": 2, "both": 2, "dozen": 12, "ひとつ": 1, "ふたつ": 2}
_LOOSE |= {"ひとり": 1, "ふたり": 2} | {word: n for n, word in enumerate(_ORDINALS, 1)}
_HALVES = ("half a", "half an", "半")

_WORD = (
    "(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion)\b"
)
_DIGITS = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,8}(?![0-9])|[0-9]{1,40})(?:\.[0-9]{1,20})?"
_KANJI = "[〇一二三四五六七八九十百千万億兆]"
_UNIT = "(?:" + "|".join(f"(?:{words})(?![a-z])" for _, _, words in _UNIT_TABLE) + ")"
_COUNTER = "[つ人名個件回枚本台点冊匹頭羽歳才階泊倍席桁杯足着社店品錠章位種機両隻組軒]|文字|[かカヵヶ箇]所|ポイント"
# Words in which a numeral does not count anything.
_IDIOM = "十分(?![間後前以ほ程])|万一|一人[一ひ]|一[泊両]日|四半期"
# After one kanji numeral, a counter and another kanji are mostly a word of their own: 一分野, 一本化, 一年生.
_COMPOUND = f"(?<!{_KANJI}.)(?!営業|時間|文字|箇)[分日年本人点位種機品][\u3400-\u9fff](?<![間前後以程半未毎目分様])"

NUMERAL = f"(?:[0-9]{{1,4}}|{_KANJI}{{1,6}})"
NUMBER = re.compile(
    rf"""(?P<minus>(?<![\w).%])[-−](?=[$€£¥0-9]))?
    (?P<sign>(?:US)?\$\ ?|[€£¥]\ ?|\b(?:usd|eur|gbp|jpy)\ ?)?
    (?:(?P<digits>{_DIGITS}(?:[十百千万億兆]+(?:{_DIGITS})?){{0,4}})
        (?P<scale>k\b|(?-i:[MB])\b|\ (?:thousand|million|billion)\b)?(?:(?:st|nd|rd|th)\b)?
      |(?P<words>\b{_WORD}(?:(?:(?<=hundred)\ and|(?<=thousand)\ and)?[ -]{_WORD}){{0,12}})
      |(?!{_IDIOM})(?<![同唯統均万第数何])(?P<kanji>{_KANJI}{{1,20}})(?={_UNIT}|{_COUNTER})(?!{_COMPOUND})
      |(?P<loose>\b(?:half\ an?|an?)(?=\ (?:minute|hour|day|week|month|year)\b)|半(?=年|日)
        |\b(?:single|once|twice|both|dozen|{"|".join(_ORDINALS)})\b|ひと[つり]|ふた[つり]))
    (?:[ -]?(?:(?:full|more|extra|additional)\ )?(?P<unit>{_UNIT})(?P<half>半|\ and\ a\ half)?|{_COUNTER})?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


def numeral(text: str) -> Decimal:
    """The value of digits, kanji or a mix of them. Raises ValueError."""
    text = text.replace(",", "")
    return Decimal(text if text.isascii() else str(kanji2number(text)))


def read_number(match: re.Match[str]) -> Fact | None:
    figure = _figure(match)
    if figure is None:
        return None
    if match["minus"]:
        figure = -figure
    if match["half"]:
        figure += Decimal("0.5")
    sign = (match["sign"] or "").strip().upper()
    measure, size = _unit(_SIGNS.get(sign, sign) or match["unit"])
    incidental = bool(match["loose"]) or (measure == COUNT and figure == 1 and match[0] != "1")
    return fact(
        "number", match[0], measure, *_equivalents(measure, figure * size), figure=figure, incidental=incidental
    )


def _figure(match: re.Match[str]) -> Decimal | None:
    if loose := match["loose"]:
        return Decimal("0.5") if loose.lower() in _HALVES else Decimal(_LOOSE[loose.lower()])
    with suppress(ValueError, ArithmeticError):
        if words := match["words"]:
            value = parse_number(words.lower(), "en")
            return None if value is None else Decimal(value)
        return numeral(match["digits"] or match["kanji"]) * _SCALES.get((match["scale"] or "").strip().lower(), 1)
    return None


def _unit(written: str | None) -> tuple[str, Decimal]:
    units = ((measure, size) for pattern, measure, size in _UNITS if written and pattern.fullmatch(written))
    return next(units, (COUNT, Decimal(1)))


def _equivalents(measure: str, amount: Decimal) -> list[Decimal]:
    """A year is twelve months of thirty days, and is 365 days too."""
    if measure == "duration" and amount < 1000 * 360 * _DAY and amount % (360 * _DAY) == 0:
        return [amount, amount / 360 * 365]
    return [amount]
