"""The English syntax, whose grammar is grammar/rules.lark."""

import re

from canary.diagnostics import Diagnostic
from canary.language import ir
from canary.language.english import printer
from canary.language.source import SourceText
from canary.language.syntax import Continuations, Syntax


class English(Syntax):
    language = "en"
    warning_mark = printer.WARNING_MARK

    def claims(self, text: str) -> bool:
        return True

    def starts_like_a_rule(self, text: str) -> bool:
        return bool(re.match(r"\s*(warn\s*:\s*)?(never|must|call|say|after|total|define)\s", text, re.IGNORECASE))

    def parse(self, source: SourceText) -> ir.Statement | None:
        from lark import UnexpectedInput

        from canary.language.english.lowering import read_statement

        try:
            return read_statement(source)
        except UnexpectedInput:
            return None

    def parse_gate(self, source: SourceText) -> ir.Gate:
        from canary.language.english.gates import read_gate

        return read_gate(source)

    def print(self, node: ir.Node) -> str:
        return printer.sentence(node)

    def complete(self, before: str, in_suite: bool, declared: frozenset[str] = frozenset()) -> Continuations:
        from canary.language.english.completion import continuations

        return continuations(before, in_suite)

    def explain_error(self, source: SourceText, in_suite: bool) -> Diagnostic:
        from canary.language.english.syntax_errors import explain_error

        return explain_error(source, in_suite)

    def rewordings(self, text: str, in_suite: bool) -> tuple[str, ...]:
        from canary.language.english.repair import repair

        found = repair(text, in_suite)
        return () if found.caveats else found.readings


SYNTAX = English()
