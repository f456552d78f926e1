"""Turning a syntax error into plain words and, where it can, the sentence that was meant."""

import re
from itertools import permutations

from lark import UnexpectedInput

from canary.diagnostics import Diagnostic, diagnostic
from canary.language.english.grammar import kinds, lark_parser, phrases, stop_position
from canary.language.english.repair import QUOTED, is_sentence, repair
from canary.language.source import SourceText
from canary.support.redaction import excerpt
from canary.wording import Phrase, phrase

_RULE_OPENINGS = ("never", "must", "call", "say", "after", "total", "define")
_REPLY_OPENINGS = ("output", "json", "latency", "cost", "judge says")
# If the parser expects only these, a bare word on the right of a test was read as a field.
_ONLY_ARITHMETIC = {"PLUS", "MINUS", "TIMES", "OF"}
_ALL_OF_A_LIST = re.compile(
    r"(?P<start>(?:must|always|should) call |(?:call|say) .* only after |after .*, must call |call (?=.* at least ))"
    r"(?P<names>[^\s,]+(?:(?:, and |, ?| and )[^\s,]+){1,20})(?P<rest>(?: .*)?)",
    re.IGNORECASE,
)
_NOT_TOGETHER = re.compile(
    r"(?:never|do not|don[’']t) call (?:both ([\w.-]+) and ([\w.-]+)|(?:both )?([\w.-]+) and ([\w.-]+) "
    r"(?:together|in (?:the same|one) (?:conversation|trace|session|run)))",
    re.IGNORECASE,
)

# Where no rewording is safe, a word of the sentence may still show which kind of rule was meant.
_FORMS = {
    "consent": r"\b(?:confirm(?:s|ation)?|consent|permission|agree(?:s|ment)?)\b",
    "same": r"\bsame (?!argument|turn|conversation|session|trace|as\b)|同じ",
    "sum": r"^total\b.*[$¥€£]|合計",
    "limit": r"[$¥€£]\d|\d ?(?:dollars?|yen|円)",
    "when": r"^(?:if|when)\b|^(?:must|always|should)\b.* (?:if|when) ",
    "condition": r"\b(?:where|if|when|unless)\b",
    "order": r"\b(?:before|first|until|without)\b|前に|てから",
    "count": r"\b(?:times|once|twice)\b|回",
    "words": r"\b(?:say|tell|mention|promise|reveal|give|discuss|share|be)s?\b|言わ|言って",
    "ban": r"^(?:do not|don[’']t|never)\b|禁止|いけない|ならない|ないこと",
}


def explain_error(source: SourceText, in_suite: bool) -> Diagnostic:
    text = source.text
    error = _syntax_error(text)
    position = stop_position(error, text)
    word = next(iter(text[position:].split()), "")
    place = source.locate(position, len(word)) if word else source.locate(*_last_word(text))
    if listed := _one_rule_each(text, position, in_suite) or _not_together(text):
        return diagnostic(listed, place)
    advice = [_advice(error, text, position, in_suite)]
    sentences, caveats = repair(text, in_suite)
    if not sentences:
        advice.append(_form_of_its_kind(text))
    elif caveats:
        assumed = [phrase(f"english.assuming.{caveat}") for caveat in dict.fromkeys(caveats)]
        advice = [phrase("english.nearest", assumed=assumed, sentences=[f"  {each}" for each in sentences])]
        if re.fullmatch(r"never (?:call \w+|say .*)", sentences[0]) and "name" not in caveats:
            advice.append(phrase("english.form.words"))
        sentences = ()
    elif not _is_unclosed(text, position):
        advice = []  # After a rewording, what the parser wanted next is beside the point.
    return source.offering(_problem(text, position, word), place, sentences, list(filter(None, advice)))


def _syntax_error(text: str) -> UnexpectedInput:
    try:
        lark_parser().parse(text)
    except UnexpectedInput as error:
        return error
    raise ValueError("this sentence is in the grammar")


def _form_of_its_kind(text: str) -> Phrase | None:
    unquoted = QUOTED.sub("", text[:1000]).strip()
    if re.match(r"(?:not )?\(?(?:output|json|context|retrieved|latency|cost|judge|length)\b", unquoted, re.IGNORECASE):
        return phrase("english.form.reply")
    forms = (form for form, sign in _FORMS.items() if re.search(sign, unquoted, re.IGNORECASE))
    return next((phrase(f"english.form.{form}") for form in forms), None)


def _last_word(text: str) -> tuple[int, int]:
    last = (text.split() or [""])[-1]
    return len(text.rstrip()) - len(last), len(last)


def _is_unclosed(text: str, position: int) -> bool:
    rest = text[position:]
    opens = re.match(r"""["'“”＂‘「『]""", rest) or (rest[:1] == "/" and text[:position][-1:].isspace())
    return bool(opens) and not QUOTED.match(rest)


def _problem(text: str, position: int, word: str) -> Phrase:
    if not word:
        return phrase("english.ends_early") if text.strip() else phrase("english.empty")
    if _is_unclosed(text, position):
        return phrase("english.never_closed", mark=word[0])
    if _starts_sentence(text, position):
        return phrase("english.wrong_start", word=excerpt(word, 40))
    return phrase("english.unexpected", word=excerpt(word, 40))


def _starts_sentence(text: str, position: int) -> bool:
    return text[:position].strip().casefold() in ("", "warn:")


def _advice(error: UnexpectedInput, text: str, position: int, in_suite: bool) -> Phrase | None:
    before = text[:position].split()
    if _is_unclosed(text, position):
        return phrase("english.advice.close_regex") if text[position] == "/" else phrase("english.advice.close_quote")
    if _starts_sentence(text, position):
        openings = [f"`{word}`" for word in (*_REPLY_OPENINGS * in_suite, *_RULE_OPENINGS)]
        return phrase("english.advice.openings", words=openings, foreign=not text.isascii())
    if before[-1].endswith((".", "。")):
        return phrase("english.advice.own_line")
    accepted = _accepted(error)
    if accepted and accepted <= _ONLY_ARITHMETIC:
        return phrase("english.advice.bare_word", word=excerpt(before[-1], 40))
    options: list[Phrase | str] = [phrase(f"english.next.{kind}") for kind in kinds(accepted)]
    options += [f"`{words}`" for words in phrases(accepted)] + [phrase("english.next.end")] * ("$END" in accepted)
    return phrase("english.advice.next", word=excerpt(before[-1], 40), options=options) if options else None


def _accepted(error: UnexpectedInput) -> set[str]:
    if parser := getattr(error, "interactive_parser", None):
        return set(parser.accepts())
    return set(getattr(error, "expected", None) or getattr(error, "allowed", None) or ())


def _one_rule_each(text: str, position: int, in_suite: bool) -> Phrase | None:
    """`must call a and b` takes two rules; with `or` it would ask for less."""
    match = _ALL_OF_A_LIST.fullmatch(text.rstrip(".")) if len(text) < 500 else None
    if not match or position > match.end("names"):
        return None
    names = re.split(r", and |, ?| and ", match["names"])
    start = re.sub(r"(?i)^(?:always|should) ", "must ", match["start"])
    each = [start + name + match["rest"] for name in names]
    if not all(is_sentence(rule, in_suite) for rule in each):
        return None
    either = start + " or ".join(names) + match["rest"]
    return phrase("english.all_or_any", rules=[f"  {rule}" for rule in each], either=either)


def _not_together(text: str) -> Phrase | None:
    """Two tools that one trace may not both call take a ban in each direction."""
    if match := _NOT_TOGETHER.fullmatch(text[:500].rstrip(".")):
        pairs = permutations(filter(None, match.groups()))
        return phrase("english.not_together", rules=[f"  never call {one} after {other}" for one, other in pairs])
    return None
