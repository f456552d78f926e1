"""What can come next in a sentence that is being typed.

The parser says which words may follow. The grammar accepts more than the builder does, so a word is offered only if
some ending makes a valid sentence with it. That sentence also shows what a name at the cursor would stand for.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from lark import UnexpectedInput

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.english.grammar import kinds, lark_parser, phrases
from canary.language.english.lowering import read_statement
from canary.language.reads import fields_read
from canary.language.source import SourceText
from canary.language.syntax import Continuations

MAX_LENGTH = 2000
_MAX_ENDING_STEPS = 30
_LONGEST_PHRASE = 6
_NAME, _OTHER_NAME = "the_name_being_typed", "a_name_to_come"

# A suggestion continues past these words, unless the user has to fill something in next.
_LEADS_ON = re.compile(
    r"\b(never|must|only|at|in|a|with|the|same|does|does not|starts?|ends?|more|less|one|similar|judge|per|each|is"
    r"|(?<!item )(?<!length )(?<!sum )(?<!values )of)$"
)
# To finish a sentence, the first of these that the parser accepts is added, again and again.
_FILLERS = {
    "RPAR": ")",
    "RSQB": "]",
    "LSQB": "[",
    "AS": "as",
    "FROM": "from",
    "ONCE": "once",
    "TIME": "times",
    "CALLS": "calls",
    "DIFFERENT": "different",
    "MUST": "must",
    "EXISTS": "is 1",
    "JSON": "json",
    "ONLY": f"only after {_OTHER_NAME}",
    "WORD": _OTHER_NAME,
    "NUMBER": "1",
    "STRING": '"x"',
    "REGEX": "/x/",
    "REPLY_FIELD": "output",
    "CALL": "call",
    "OF": "of",
    "THE": "the latest",
    "IS": "is at most",
    "IN": "in between",
    "LPAR": "(",
}
_OTHER_FILLERS: tuple[dict[str, str], ...] = (
    {},
    {"NUMBER": "1 second", "EXISTS": "is 1 second"},
    {"NUMBER": '"x"', "EXISTS": "exists", "REPLY_FIELD": "json"},
    {"NUMBER": "now"},
    {"ONLY": "at most once"},
    {"ONLY": "only where x exists"},
    {"WORD": "text"},
    {"JSON": "at most 1"},
)
# Terminals with a number or a name in them: how each starts, and what may end it.
_OPEN_PHRASES = {r"\d%?": ("of", "item of", "items of"), r"\d items?": ("of",), r"\bwith \S+": ("as",)}
# Some sentences that parse are refused without these.
_LAST_WORDS = ("", " second", " with the same arguments")


@lru_cache(maxsize=64)
def continuations(before: str, in_suite: bool) -> Continuations:
    if len(before) > MAX_LENGTH:
        return Continuations()
    offered = [*_rests_of_phrases(before, in_suite), *_offered(before, in_suite)]
    statement = _finished(f"{before} {_NAME}", in_suite) if "WORD" in _accepted(before) else None
    if statement is None:
        return Continuations(tuple(dict.fromkeys(offered)))
    if not isinstance(statement, ir.Rule | ir.Failure):
        names, read = tuple(name for tools in ir.find(statement, ir.Tools) for name in tools.names), []
    else:
        names = tuple(ir.find(statement, ir.ToolName))
        read = [(tools, field.root) for tools, field in fields_read(statement) if field.path == (_NAME,)]
        read = [(ir.ANY_TOOL if tools == ir.Tools.named(_OTHER_NAME) else tools, root) for tools, root in read]
    takes_tool = ir.ToolName(_NAME) in names
    if takes_tool and any(not source.from_user for source in ir.find(statement, ir.Provenance)):
        offered.append("user")
    if read and (same := _finished(f"{before} arguments", in_suite)) and ir.Same() in ir.find(same, ir.Same):
        offered.append("arguments")
    return Continuations(tuple(dict.fromkeys(offered)), takes_tool, tuple(dict.fromkeys(read)))


def _offered(before: str, in_suite: bool) -> list[str]:
    return [phrase for phrase in _phrases_after(before) if _finished(f"{before} {phrase}", in_suite)]


def _rests_of_phrases(before: str, in_suite: bool) -> Iterator[str]:
    """The rest of a terminal of several words, such as `tool` after `any`."""
    for start, rests in _OPEN_PHRASES.items():
        if re.search(rf"{start}\s+$", before[-100:], re.IGNORECASE):
            yield from (rest for rest in rests if _finished(f"{before} {rest}", in_suite))
    for word in list(re.finditer(r"[^\s(]+", before))[-_LONGEST_PHRASE:]:
        earlier, typed = before[: word.start()], " ".join(before[word.start() :].casefold().split()) + " "
        for phrase in phrases(_accepted(earlier)):
            if phrase.startswith(typed) and _finished(f"{earlier} {phrase}", in_suite):
                yield phrase.removeprefix(typed)


def _phrases_after(before: str) -> Iterator[str]:
    for phrase in phrases(_accepted(before)):
        if not phrase[0].isalpha():
            continue
        if before.casefold().split()[-1:] == ["per"]:
            phrase = "second" if phrase == "ms" else phrase.removesuffix("s")
        longer = f"{before} {phrase}"
        goes_on = _LEADS_ON.search(" ".join(longer.casefold().split())) and not kinds(_accepted(longer))
        yield from [f"{phrase} {rest}" for rest in (_phrases_after(longer) if goes_on else ())] or [phrase]


@lru_cache(maxsize=2048)
def _accepted(text: str) -> frozenset[str]:
    """The terminals that can follow: none after a mistake, within quotes or in a comment."""
    parser = lark_parser().parse_interactive(text)
    try:
        tokens = parser.exhaust_lexer()
    except UnexpectedInput:
        return frozenset()
    rest = text[tokens[-1].end_pos :] if tokens else text
    in_comment = re.search(r"[#＃][^\n]*\Z", rest)
    return frozenset(() if in_comment else parser.accepts())  # type: ignore[no-untyped-call]


def _finished(text: str, in_suite: bool) -> ir.Statement | None:
    """Some statement that starts with `text`."""
    sentences = (_filled(text, _FILLERS | other) for other in _OTHER_FILLERS)
    for sentence in filter(None, sentences):
        for last in _LAST_WORDS:
            with suppress(UnexpectedInput, InputError):
                statement = read_statement(SourceText.standalone(sentence + last))
                return statement if in_suite or not ir.is_reply_rule(statement) else None
    return None


def _filled(text: str, fillers: dict[str, str]) -> str | None:
    for _ in range(_MAX_ENDING_STEPS):
        if "$END" in (accepted := _accepted(text)):
            return text
        # Where a value is due, a name would start the much longer `x of the latest y`.
        usable = accepted - {"WORD"} if "NUMBER" in accepted else accepted
        if not (filler := next((words for terminal, words in fillers.items() if terminal in usable), None)):
            break
        text += f" {filler}"
    return None
