"""The sentences of a suite's `gate`, which are about a whole run."""

from decimal import Decimal

from lark import Token, UnexpectedInput, v_args
from lark.exceptions import VisitError

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.grammar import lark_parser
from canary.language.lower_conditions import Amount, ConditionLowering, words
from canary.language.printer import number
from canary.language.repair import stop_position
from canary.language.source import SourceText
from canary.support.redaction import excerpt

EXAMPLES = (
    "pass rate is at least 85%",
    'pass rate of "safety" is at least 100%',
    "p95 latency is at most 3 seconds",
    "median latency is at most 1 second",
    "total cost is at most $2",
)


def parse_gate(source: SourceText) -> ir.Gate:
    try:
        return _GateLowering(source).transform(lark_parser("gate").parse(source.text))  # type: ignore[return-value]
    except VisitError as error:
        raise error.orig_exc from None
    except UnexpectedInput as error:
        position = stop_position(error, source.text)
        word = next(iter(source.text[position:].split()), "")
        message = f"`{excerpt(word, 40)}` cannot stand here in a gate" if word else "the sentence ends too early"
        place = source.locate(position, len(word)) if word else source.place
        raise InputError(message, place, "\n  ".join(["a gate is written like one of these:", *EXAMPLES])) from None


@v_args(inline=True)
class _GateLowering(ConditionLowering):
    def gate(
        self,
        warn: Token | None,
        name: Token,
        tag: Token | None,
        operator: str | Token | None,
        amount: Amount,
        percent: Token | None,
        reason: str | None,
    ) -> ir.Gate:
        figure, percentile = self._figure(name)
        is_rate = figure == "pass rate"
        if operator not in ((">=", ">") if is_rate else ("<=", "<")):
            bound = "is at least" if is_rate else "is at most"
            start, end = (tag or name).end_pos or 0, amount.number.start_pos or 0
            sentence = f"{self.source.text[:start]} {bound} {self.source.text[end:]}"
            self.refuse(f"a gate says that the {words(name)} {bound} something", None, sentence)
        if percent and not is_rate:
            self.refuse("only a pass rate is a percentage", percent, hint="write a time or an amount of dollars")
        if is_rate:
            limit = self._share(amount, percent, strictly=operator == ">")
        else:
            limit = self.seconds(amount) * 1000 if figure == "latency" else self.plain_number(amount)
        if limit < 0 or (limit == 0 and operator == "<"):
            self.refuse("no run stays under this", amount.number, hint="write a number above 0")
        return ir.Gate(
            figure,
            limit,
            inclusive=operator in (">=", "<="),
            percentile=percentile,
            tag=tag and (self.string(tag) if tag.type == "STRING" else str(tag)),
            severity="error" if warn is None else "warning",
            reason=reason or None,
            text=self.source.text,
            place=self.source.place,
        )

    def _figure(self, name: Token) -> tuple[ir.GateFigure, int | None]:
        first = words(name).split()[0]
        if first.startswith("pass"):
            return "pass rate", None
        if first == "total":
            return "cost", None
        percentile = 50 if first == "median" else int(first[1:])
        if not 0 < percentile <= 100:
            self.refuse("a percentile runs from p1 to p100", name, self.with_instead(name, "p95 latency"))
        return "latency", percentile

    def _share(self, amount: Amount, percent: Token | None, *, strictly: bool) -> Decimal:
        value, written = self.plain_number(amount), amount.number
        if not percent:
            readings = [value * 100] if 0 < value <= 1 else [value]
            sentences = (self.with_instead(written, f"{number(reading)}%") for reading in readings)
            self.refuse("a pass rate needs a percent sign", written, *sentences)
        if value <= 0:
            self.refuse("this lets every case fail", written, hint="write the share that must pass, such as 85%")
        if value < 1:
            meant = self.with_instead(written, number(value * 100))
            self.refuse(f"{written}% lets nearly every case fail", written, meant)
        if value > 100 or (value == 100 and strictly):
            self.refuse("no run passes more than 100%", written, hint="for all cases, write: is at least 100%")
        return value / 100
