"""Relations between two tests of the same field. A result of False always means "not known"."""

from decimal import Decimal
from math import inf
from typing import TypeAlias

from canary.authoring.supported import ORDERINGS
from canary.language import ir
from canary.language.spelling import nfc
from canary.language.values import Number, as_number, native_number

Span: TypeAlias = tuple[tuple[Number, int], tuple[Number, int]]
"""The lowest and highest numbers that pass. Each is paired with 0 if inclusive, else 1 (low) or -1 (high)."""

_OF_ONE_TEXT = ("is", "starts with", "ends with")
_TEXT_TESTS = (*_OF_ONE_TEXT, "contains")


def follows(test: ir.Test, weaker: ir.Test) -> bool:
    """Whether `weaker` is true wherever `test` is."""
    if weaker == ir.Test(test.source, "exists"):
        return True
    if not _comparable(test, weaker, any_item=True):
        return False
    if (span := _span(test)) and (wider := _span(weaker)):
        return wider[0] <= span[0] and span[1] <= wider[1]
    text, part = _text(test), _text(weaker)
    if text is None or part is None or (test.ignore_case and (test.operator == "is" or not weaker.ignore_case)):
        return False
    if weaker.ignore_case:
        text, part = text.casefold(), part.casefold()
    if weaker.operator == "contains":
        return part in text
    if test.operator not in ("is", weaker.operator):
        return False
    return {"is": text == part, "starts with": text.startswith(part), "ends with": text.endswith(part)}[weaker.operator]


def excludes(test: ir.Test, rival: ir.Test) -> bool:
    """Whether the two tests are never both true. Not symmetric, so callers try both orders."""
    if not _comparable(test, rival):
        return False
    if (span := _span(test)) and (other := _span(rival)):
        return span[1] < other[0]
    fold = test.ignore_case or rival.ignore_case
    if test.operator == rival.operator == "is":
        return _identity(test.value, fold) != _identity(rival.value, fold)
    text, part = _text(test), _text(rival)
    if text is None or part is None or (test.operator == "is" and test.ignore_case):
        return False
    if fold:
        text, part = text.casefold(), part.casefold()
    if test.operator == "is":
        return not {"starts with": text.startswith, "ends with": text.endswith, "contains": text.__contains__}[
            rival.operator
        ](part.strip())
    if test.operator == rival.operator != "contains":
        return diverge(text, part) if test.operator == "starts with" else diverge(text[::-1], part[::-1])
    return False


def undecided_together(test: ir.Test, other: ir.Test) -> bool:
    """Whether the two tests are undecided on exactly the same values."""
    if not _comparable(test, other):
        return False
    kinds = (ORDERINGS, _OF_ONE_TEXT, ("contains",))
    return any(test.operator in kind and other.operator in kind for kind in kinds)


def diverge(one: str, other: str) -> bool:
    """Whether no text starts with both."""
    return not one.startswith(other) and not other.startswith(one)


def _comparable(test: ir.Test, other: ir.Test, any_item: bool = False) -> bool:
    if test.of_length != other.of_length or test.quantifier != other.quantifier or (test.quantifier and not any_item):
        return False
    return all(
        isinstance(each.value, Decimal) or (isinstance(each.value, ir.Constant) and each.operator not in ORDERINGS)
        for each in (test, other)
    )


def _span(test: ir.Test) -> Span | None:
    if not isinstance(test.value, Decimal):
        return None
    bound = native_number(test.value)
    spans: dict[str, Span] = {
        "is": ((bound, 0), (bound, 0)),
        ">": ((bound, 1), (inf, 0)),
        ">=": ((bound, 0), (inf, 0)),
        "<": ((-inf, 0), (bound, -1)),
        "<=": ((-inf, 0), (bound, 0)),
    }
    return spans.get(test.operator)


def _text(test: ir.Test) -> str | None:
    """The text that every passing value contains, or None if that is not certain.

    `is "7"` also matches 7.0, and a reply is trimmed and unescaped before it is compared.
    """
    value = test.value
    if test.of_length or test.operator not in _TEXT_TESTS or not isinstance(value, str):
        return None
    unreliable = as_number(value) is not None or value != value.strip() or "\\" in value
    return None if test.operator == "is" and unreliable else value


def _identity(constant: object, fold: bool) -> object:
    """A key that is equal for two constants if one value could match both."""
    if (number := as_number(constant)) is not None:
        return number
    return nfc(constant.casefold() if fold else constant).strip() if isinstance(constant, str) else constant
