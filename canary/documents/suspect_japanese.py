"""Warns of valid rules, in either syntax, that misfire on Japanese text, which has no spaces between words."""

import re
from collections.abc import Collection, Iterator

from canary.diagnostics import Diagnostic, doubt
from canary.language import ir
from canary.language.spelling import JAPANESE_LETTER, WORD_BOUNDARY
from canary.language.triggers import triggering_texts
from canary.support.redaction import excerpt
from canary.wording import Phrase, phrase

_YES = ("はい", "ええ", "うん", "いい", "いいよ")
_NOUN = "[一-鿿ァ-ーa-z]"
_JOINED = f"または|もしくは|および|又は|及び|・|(?<={_NOUN}{{2}})[とや](?={_NOUN}{{2}})"
_CLAUSE = "を.+の(?:前|後|あと)|の(?:前|後|あと)[にでは]"
# Verbs that can ban either a tool or a word.
_BANNED_AS_A_TOOL = "(?:は|を)?、?(?:禁止|厳禁|不可|禁[じず]|使[っわうえ]|使用)"


def suspect_japanese(statement: ir.Statement, declared_tools: Collection[str]) -> Iterator[Diagnostic]:
    for name in ir.find(statement, ir.ToolName):
        if not name.text.isascii() and name.text not in declared_tools and (problem := _of_name(name.text, statement)):
            yield doubt(problem, name.place)
    if isinstance(statement, ir.Rule) and re.search(JAPANESE_LETTER, statement.text):
        for problem in _of_texts(statement):
            yield doubt(problem, statement.place)


def _of_name(name: str, statement: ir.Statement) -> Phrase | None:
    if re.search(_JOINED, name):
        return phrase("doubt.joined_names", name=excerpt(name))
    if re.search(_CLAUSE, name[:200]):
        return phrase("doubt.japanese.clause_as_name", name=excerpt(name))
    is_ban = isinstance(statement, ir.Rule) and statement.body == ir.Never(ir.Call(ir.Tools.named(name)))
    if is_ban and re.search(f"[「『]{re.escape(name)}[」』]{_BANNED_AS_A_TOOL}", getattr(statement, "text", "")):
        return phrase("doubt.japanese.tool_or_words", name=excerpt(name))
    return None


def _of_texts(rule: ir.Rule) -> Iterator[Phrase]:
    for message in ir.find(rule, ir.Message):
        for text in message.texts:
            if isinstance(text, str) and re.fullmatch("[ぁ-ん]{1,3}", text):
                is_yes = message.role == "user" and text in _YES
                yield phrase(f"doubt.japanese.short_{'yes' if is_yes else 'words'}", text=text)
    for sought, _ in triggering_texts(rule):
        if isinstance(sought, str) and (words := _listed_words(sought)):
            yield phrase("doubt.japanese.one_phrase", text=excerpt(sought), words=list(map(ir.Quoted, words)))
    if any(re.search(WORD_BOUNDARY, regex.source) for regex in ir.find(rule, ir.Regex)):
        yield phrase("doubt.japanese.word_boundary")


def _listed_words(text: str) -> list[str]:
    """「はい、お願いします」 is one phrase. Three short words, or two with no hiragana, are a list."""
    words = [word.strip() for word in re.split("[、，]", text[:200])]
    are_short = all(0 < len(word) <= 8 and not re.search(r"です|ます|ません|[。？！]|^\d", word) for word in words)
    return words if are_short and len(words) > (2 if re.search("[ぁ-ん]", text) else 1) else []
