"""The Japanese syntax, whose grammar is grammar/japanese.lark. An English policy imports no more than this file."""

import re

from canary.diagnostics import Diagnostic, JapanesePlace
from canary.language import ir
from canary.language.source import SourceText
from canary.language.spelling import COMMENT, LITERAL
from canary.language.syntax import Continuations, Syntax

WARNING_MARK = "警告："

# Every English sentence has one of these, whatever script its names are in. Before a particle, the word is a name.
_ENGLISH = (
    r"(?i)(?<![^\s(:：])(?:never|must|call|say|define|as|of|only|at|is|does|contains|matches|starts|ends|exists|says)"
    r"(?![\w.-])(?!\s*[はがをのにとでやか、]|\s*または)|^[^<>]*json[^\s<>]*\s*[<>]=?\s*[-$\d\s]"
)


class Japanese(Syntax):
    language = "ja"
    warning_mark = WARNING_MARK
    place_type = JapanesePlace
    word_gap = ""
    last_word = r"(?:[^\Wぁ-ゟ]|[.*-])*\Z"

    def claims(self, text: str) -> bool:
        if text.isascii():
            return False
        bare = re.sub(f"(?s){LITERAL}|{COMMENT}", " ", text)
        return bool(text.startswith("「") or re.search("[ぁ-ヺ一-鿿ｦ-ﾝ]", bare)) and not re.search(_ENGLISH, bare)

    def starts_like_a_rule(self, text: str) -> bool:
        return bool(re.search("呼び出|と言[っわう]|に限[るり]|回まで|の合計は|は禁止|とは.*のこと", text))

    def defined_name(self, text: str) -> str | None:
        found = re.match(r"\s*「?([^「」、。\s]{1,100}?)」?\s*とは.*のこと", text)
        return found[1] if found and not re.match("現在|今日", found[1]) else None

    def parse(self, source: SourceText) -> ir.Statement | None:
        from canary.language.japanese.reading import read_statement

        return read_statement(source)

    def parse_gate(self, source: SourceText) -> ir.Gate:
        from canary.language.japanese.reading import read_gate

        return read_gate(source)

    def print(self, node: ir.Node) -> str:
        from canary.language.japanese.printer import sentence

        return sentence(node)

    def complete(self, before: str, in_suite: bool, declared: frozenset[str] = frozenset()) -> Continuations:
        from canary.language.japanese.completion import continuations

        return continuations(before, in_suite, declared)

    def explain_error(self, source: SourceText, in_suite: bool) -> Diagnostic:
        from canary.language.japanese.syntax_errors import explain_error

        return explain_error(source, in_suite)

    def rewordings(self, text: str, in_suite: bool) -> tuple[str, ...]:
        from canary.language.japanese.repair import repair

        return repair(SourceText.standalone(text), in_suite).sentences


SYNTAX = Japanese()
