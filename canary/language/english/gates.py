"""The English sentences of a suite's `gate`."""

from typing import cast

from lark import Token, UnexpectedInput, v_args

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.builder.conditions import Amount
from canary.language.builder.gates import Bound, Figure, build_gate
from canary.language.builder.rules import RuleBuilder
from canary.language.english.grammar import lark_parser, stop_position
from canary.language.english.lowering import Lowering, span, words
from canary.language.source import SourceText, Span
from canary.support.redaction import excerpt
from canary.wording import phrase


def read_gate(source: SourceText) -> ir.Gate:
    try:
        return cast(ir.Gate, _GateLowering(RuleBuilder(source, "en")).lower(lark_parser("gate").parse(source.text)))
    except UnexpectedInput as error:
        position = stop_position(error, source.text)
    word = next(iter(source.text[position:].split()), "")
    problem = phrase("english.not_in_a_gate", word=excerpt(word, 40)) if word else phrase("english.ends_early")
    raise InputError(problem, source.locate(position, len(word)) if word else source.place, phrase("english.gates"))


@v_args(inline=True)
class _GateLowering(Lowering):
    def gate(
        self,
        warn: Token | None,
        name: Token,
        tag: Token | None,
        sign: str | None,
        amount: Amount,
        percent: Token | None,
        reason: str | None,
    ) -> ir.Gate:
        bound = Bound(sign, Span(span(tag or name).end, amount.at.start), amount, span(percent) if percent else None)
        tagged = None if tag is None else self.string(tag) if tag.type == "STRING" else str(tag)
        return build_gate(self._build, _figure(name), tagged, bound, warns=warn is not None, reason=reason)


def _figure(name: Token) -> Figure:
    first = words(name).split()[0]
    if first.startswith("pass"):
        return Figure("pass rate", span(name))
    if first == "total":
        return Figure("cost", span(name))
    return Figure("latency", span(name), 50 if first == "median" else int(first[1:]))
