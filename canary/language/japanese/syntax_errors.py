"""Explains why a Japanese sentence is not a valid rule and, where possible, suggests what was meant."""

import re

from msgspec.structs import replace

from canary.diagnostics import Diagnostic, Place, diagnostic
from canary.language.japanese.chart import parses
from canary.language.japanese.completion import continuations
from canary.language.japanese.repair import repair
from canary.language.japanese.text import NormalizedSentence
from canary.language.source import SourceText
from canary.language.syntax import statement_if_any
from canary.support.redaction import excerpt
from canary.wording import Phrase, phrase

MAX_OPTIONS = 8

# Words that no rewording can make into a rule.
_SLIPS = {
    "permission": "[てで]も?(?:よい|良い|いい|構わない|かまわない|構いません)(?:です)?$",
    "soft": "なるべく|できるだけ|極力|原則|基本的|望ましい",
    "vague": "程度|くらい|ぐらい|以降|など|等[はをの]|適切|適宜|必要に応じ",
}
# Where no rewording is safe, a word of the sentence may still show which kind of rule was meant.
_FORMS = {
    "reply": "^(?:回答|応答)",
    "judge": "丁寧|敬語|失礼|共感|助言|アドバイス|分かりやす|わかりやす|日本語で",
    "source": "の結果[にかの]|出てきた|得た値",
    "sum": "合計|総額|累計",
    "count": "[\\d一二三四五][回度]",
    "limit": "円|ドル|[¥$]",
    "response": "たら|た(?:場合|とき)",
    "order": "後|あと|前に|てから|なし|せず|先に",
    "words": "言[わっう]|伝え|案内|回答に|カード番号|個人情報|聞[いか]|尋ね",
    "condition": "場合|とき",
    "ban": "禁止|いけ|ならない|ないこと|ないで",
    "duty": "必ず|必須|こと$",
    "any": "",
}


def explain_error(source: SourceText, in_suite: bool) -> Diagnostic:
    normal = NormalizedSentence(source.text, source.declared)
    if mark := re.search('[「『“"]', normal.text):
        return diagnostic(phrase("japanese.never_closed", mark=mark[0]), source.place_of(normal.span(*mark.span())))
    first, stop, _ = source.text.rstrip("。 ").partition("。")
    problem, place = _where_it_stops(source, normal)
    if (meant := repair(source, in_suite)).sentences:
        offered = source.offering(meant.slip or problem, source.place if meant.slip else place, meant.sentences)
        return replace(offered, fixes=()) if meant.is_guess else offered
    if stop and statement_if_any(first, source.declared) and not re.search("。\\s*(理由|ただし|但し)", source.text):
        return diagnostic(phrase("japanese.slip.two_sentences"), source.locate(len(first), 1))
    for slip, sign in _SLIPS.items():
        if found := re.search(sign, normal.text):
            return diagnostic(phrase(f"japanese.slip.{slip}"), source.place_of(normal.span(*found.span())))
    form = next(phrase(f"japanese.form.{form}") for form, sign in _FORMS.items() if re.search(sign, normal.text))
    return source.offering(problem, place, (), [*_what_could_follow(source, normal, in_suite), form])


def _where_it_stops(source: SourceText, normal: NormalizedSentence) -> tuple[Phrase, Place]:
    found = parses(normal.text)
    if found.trees:
        return phrase("japanese.no_meaning"), source.place
    rest = normal.span(found.reached, len(normal.text))
    if found.reached >= len(normal.text):
        return phrase("japanese.ends_early"), source.locate(max(rest.end - 1, 0), 1)
    # Reading may have stopped in the middle of a word.
    if word := re.search(r"[^\Wぁ-ゟ]{0,10}[ぁ-ゟ]{1,10}$", normal.text[: found.reached + 1]):
        rest = normal.span(word.start(), len(normal.text))
    return phrase("japanese.unexpected", words=excerpt(source.text_of(rest), 20)), source.place_of(rest)


def _what_could_follow(source: SourceText, normal: NormalizedSentence, in_suite: bool) -> list[Phrase]:
    """Only for a sentence that ends early. Otherwise the mistake is usually before the place where parsing stops."""
    found, text = parses(normal.text), source.text.rstrip("。")
    if found.trees or found.reached < len(normal.text):
        return []
    options = [f"`{words}`" for words in continuations(text, in_suite, source.declared).phrases[:MAX_OPTIONS]]
    return [phrase("japanese.next", words="…" * (len(text) > 12) + text[-12:], options=options)] if options else []
