"""The functions that compute a value from others. Each is an entry in a table."""

from collections.abc import Callable, Iterable
from decimal import Context, Decimal, DecimalException, Inexact, Overflow
from functools import partial, reduce
from typing import Any

from canary.language import ir
from canary.language.spelling import nfc
from canary.language.values import Logged, as_number, native_number
from canary.language.verdicts import Undecided
from canary.wording import phrase

OPERATORS = ("plus", "minus", "times")

# Room for any two floats. Past it, a result is refused rather than rounded.
_EXACT = Context(prec=1000, Emax=1000, Emin=-1000, traps=[Inexact, Overflow])


def unfit(why: str, field: ir.Wanted | None, value: Any) -> Undecided:
    return Undecided(phrase(f"condition.undecided.value.{why}", field=field, value=Logged(value, field)))


def _length(node: ir.Computed, value: Any) -> int | Undecided:
    if type(value) not in (str, list, dict):
        return unfit("no_length", node.operands[0], value)
    return len(nfc(value) if type(value) is str else value)


def _values(node: ir.Computed, value: Any) -> Any:
    if type(value) not in (list, dict):
        return unfit("no_values", node.operands[0], value)
    return list(value.values()) if type(value) is dict else value


def _folded(operation: Callable[[Decimal, Decimal], Decimal], operands: Iterable[tuple[ir.Operand, Any]]) -> Any:
    numbers = []
    for operand, value in operands:
        if (number := as_number(value)) is None:
            return unfit("not_a_number", operand, value)
        numbers.append(Decimal(repr(number) if type(number) is float else number))
    try:
        return native_number(reduce(operation, numbers))
    except DecimalException:
        return Undecided(phrase("condition.undecided.too_many_digits"))


def _sum(node: ir.Computed, value: Any) -> Any:
    items = value if type(value) is list else [value]
    return _folded(_EXACT.add, ((node.operands[0], item) for item in (0, *items)))


def _arithmetic(operation: Callable[[Decimal, Decimal], Decimal], node: ir.Computed, *values: Any) -> Any:
    return _folded(operation, zip(node.operands, values, strict=True))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "length": _length,
    "sum": _sum,
    "values": _values,
    "plus": partial(_arithmetic, _EXACT.add),
    "minus": partial(_arithmetic, _EXACT.subtract),
    "times": partial(_arithmetic, _EXACT.multiply),
    "percent": partial(_arithmetic, lambda share, whole: _EXACT.multiply(share, whole).scaleb(-2, _EXACT)),
}
"""By `ir.Computed.function`. Each takes its node and the operands' values, and gives a value or Undecided."""
