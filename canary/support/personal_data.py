"""Finding personal data in text: candidates by their shape, confirmed by check digits and numbering plans."""

import re
from collections.abc import Callable, Iterator

from canary.support.secret_spotting import Span, pattern, secret_spans

# One character for one, so that a place in the folded text is the same place in the original.
_HALF_WIDTH = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\u3000\u00a0\u2007\u2009\u202f"), ord(" ")),
    **dict.fromkeys(map(ord, "‐‑‒–—―−"), ord("-")),
}
_LONG_VOWEL_AS_HYPHEN = r"(?<=\d)[ーｰ](?=\d)"

# A number stands alone: not in a word or a hash, and not part of a decimal. A written-out \n, as in JSON, is a gap.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?<!\d\.)"
_END = r"(?![A-Za-z0-9]|\.\d)"
_LABEL_REACH = 40
_OTHER_LABEL = (
    r"(?i)(?:(?:(?<![a-z])(?:order|tracking|invoice|ticket|receipt|serial|account|item|product|sku|isbn|part|model"
    r"|case|reference|ref|booking|reservation|confirmation|transaction|timestamp|ids?)(?:[ _]?(?:ids?|number|no))?"
    r"(?: is)?|(?:注文|受注|伝票|追跡|送り状|問い?合わ?せ|予約|受付|会員|口座|商品|製造|管理|請求書?|取引)"
    r"(?:番号|コード)は?)"
    r"""[\s\\"':=#.*\[、「]*|[$¥￥€£])\Z"""
)

_CARD_GROUPS = (r"\d{13,19}", "4444", "44443", "465", "464", "4443", "4442")
_CARD_BRANDS = (
    r"4\d{12}(?:\d{3}){0,2}"  # Visa
    r"|(?:5[1-5]\d\d|220[0-4]|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}"  # Mastercard, Mir
    r"|3[47]\d{13}|3(?:0[0-59]|[689]\d)\d{11}(?:\d\d)?"  # American Express, Diners Club
    r"|(?:35\d\d|6[0-57]\d\d|5[0678]\d\d|8[12]\d\d)\d{12}(?:\d{3})?"  # JCB, Discover, UnionPay, Maestro, RuPay
)

_EMAIL = (
    r"(?:(?<![\w.%+\\-])|(?<=\\[nrt]))[_.+-]{0,3}(?P<address>(?P<user>[A-Za-z0-9][\w.%+'-]{0,63})"
    r"@(?:[A-Za-z0-9][A-Za-z0-9-]{0,62}\.){1,8}(?P<top>[A-Za-z]{2,24}))(?![A-Za-z0-9]|\.[A-Za-z0-9])"
)
_FILE_ENDINGS = frozenset("png jpg jpeg gif svg webp js ts css json yaml yml txt html lock service".split())  # noqa: SIM905

_PHONE = (
    rf"(?=[+(\d][\d ().+-]{{8}}){_START}(?<![+/_])(?<!\d-)"
    rf"(?:\(\+|\+?\(?)\d{{1,15}}(?:(?:[ .-]|\) ?-?| ?\()\d{{1,12}}){{0,6}}{_END}"
)
_PHONE_LABEL = (
    r"(?i)(?:(?<!head|mart|icro)(?<!ear)(?<!\bi)phone"
    r"|(?<![a-z])(?:tel|mobile|cell|fax|call|dial|text|sms|whatsapp|reach|contact|my number)(?![a-z])"
    r"|電話|携帯|連絡先|ファックス)[^\d\n,]{0,24}\Z"
)
_NORTH_AMERICAN = r"(?:1[ .-]?)?(?:\(\d{3}\) ?-?|\d{3}[ .-])\d{3}[ .-]\d{4}"
_NOT_A_PHONE = r"\+?(?:\d+\.\d+|\d{4}([-.])\d\d\1\d\d(?: .*)?|\d\d([-.])\d\d\2\d{4}(?: .*)?|\d{1,3}(?:\.\d{1,3}){3})"
_TRUNK_ZERO_REGIONS = ("JP", "GB", "FR", "AU")

_MY_NUMBER = rf"{_START}(?<!\d{{4}}[ -])(?<![A-Za-z0-9]-)(?<!\+)\d{{4}}([ -]?)\d{{4}}\1\d{{4}}{_END}(?!-\d| \d{{4}})"
_IBAN = rf"{_START}(?=([A-Za-z]{{2}}\d\d(?:[ -]?[A-Za-z0-9]){{11,30}}))"


def _is_labelled(label: str, text: str, start: int) -> bool:
    return pattern(label).search(text, max(start - _LABEL_REACH, 0), start) is not None


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _card_numbers(text: str) -> Iterator[Span]:
    for start in pattern(rf"{_START}(?=\d{{4}}(?:[ .-]{{0,3}}\d){{9}})").finditer(text):
        from stdnum import luhn

        for groups in _CARD_GROUPS:
            shape = "(?:[ .-]| - |  )".join(rf"\d{{{size}}}" for size in groups) if groups.isdigit() else groups
            if found := pattern(shape + _END).match(text, start.end()):
                digits = _digits(found[0])
                if pattern(_CARD_BRANDS).fullmatch(digits) and luhn.is_valid(digits):
                    yield found.span()
                    break


def _email_addresses(text: str) -> Iterator[Span]:
    for found in pattern(_EMAIL).finditer(text) if "@" in text else ():
        is_login = found["user"] == "git" or _is_labelled(r"://[^\s/\"]*\Z", text, found.start())
        if not is_login and found["top"].lower() not in _FILE_ENDINGS:
            yield found.span("address")


def _phone_numbers(text: str) -> Iterator[Span]:
    position = 0
    while run := pattern(_PHONE).search(text, position):
        start, written = run.start(), run[0]
        if written.startswith("(") and ")" not in written:
            start, written = start + 1, written[1:]
        # Another number may stand before or after it, with only a space between.
        ends = [*(space.start() for space in re.finditer(" ", written)), len(written)]
        end = next((end for end in reversed(ends) if _is_phone_number(written[:end], text, start)), None)
        position = start + (end or ends[0])
        if end:
            yield start, position


def _is_phone_number(written: str, text: str, start: int) -> bool:
    """Ten digits in a row are more often an id, so the number must be written or labelled as a phone's."""
    digits = _digits(written)
    if not 9 <= len(digits) <= 16 or pattern(_NOT_A_PHONE).fullmatch(written):
        return False
    if written.startswith(("+", "(+")):
        return _fits_plan(written, None, loosely=not written[1:].isdigit())
    if _is_labelled(_OTHER_LABEL, text, start):
        return False
    if _is_labelled(_PHONE_LABEL, text, start):
        return any(_fits_plan(written, region, loosely=True) for region in ("US", *_TRUNK_ZERO_REGIONS))
    if pattern(_NORTH_AMERICAN).fullmatch(written):
        return _fits_plan(written, "US", loosely="(" in written or "555" in written)
    if written.isdigit():
        return pattern(r"0[5789]0\d{8}").fullmatch(digits) is not None and _fits_plan(written, "JP")
    is_national = pattern(r"0[1-9]\d{8,9}").fullmatch(digits) is not None
    return is_national and any(_fits_plan(written, region, grouped=True) for region in _TRUNK_ZERO_REGIONS)


def _fits_plan(written: str, region: str | None, *, loosely: bool = False, grouped: bool = False) -> bool:
    """`loosely` asks only for a possible length. `grouped` also asks that it is divided as its country does."""
    import phonenumbers

    try:
        number = phonenumbers.parse(written, region)
    except phonenumbers.NumberParseException:
        return False
    if loosely:
        return phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    if not phonenumbers.is_valid_number(number):
        return False
    usual = re.findall(r"\d+", phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL))
    groups = re.findall(r"\d+", written)
    return not grouped or groups == usual or (groups[0] == usual[0] and len(groups[-1]) > 2)


def _my_numbers(text: str) -> Iterator[Span]:
    for found in pattern(_MY_NUMBER).finditer(text):
        from stdnum.jp import in_

        # One in ten of all twelve-digit numbers has the right check digit.
        if in_.is_valid(_digits(found[0])) and not _is_labelled(_OTHER_LABEL, text, found.start()):
            yield found.span()


def _ibans(text: str) -> Iterator[Span]:
    for found in pattern(_IBAN).finditer(text):
        from stdnum import iban

        # The words that follow look like more of its groups.
        for end in pattern(r"(?<=[A-Za-z0-9])(?![A-Za-z0-9])").finditer(text, found.start() + 15, found.end(1) + 1):
            if iban.is_valid(text[found.start() : end.start()], check_country=False):
                yield found.start(), end.start()
                break


_PERSONAL: dict[str, Callable[[str], Iterator[Span]]] = {
    "card number": _card_numbers,
    "email address": _email_addresses,
    "phone number": _phone_numbers,
    "my number": _my_numbers,
    "iban": _ibans,
}
_FINDERS = {
    **{kind: (finder,) for kind, finder in _PERSONAL.items()},
    "secret": (secret_spans,),
    "personal data": tuple(_PERSONAL.values()),
}
KINDS = tuple(_FINDERS)


def personal_spans(kind: str, text: str) -> list[Span]:
    """In no order, and they may overlap."""
    if not text.isascii():
        text = pattern(_LONG_VOWEL_AS_HYPHEN).sub("-", text.translate(_HALF_WIDTH))
    return [span for finder in _FINDERS[kind] for span in finder(text)]


def first_personal(kind: str, text: str) -> tuple[str, int] | None:
    """Which kind comes first, of those that `kind` stands for, and where it starts."""
    kinds = _PERSONAL if kind == "personal data" else (kind,)
    found = [(start, each) for each in kinds for start, _ in personal_spans(each, text)]
    return min(found)[::-1] if found else None
