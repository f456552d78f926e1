"""What can come next in a Japanese sentence that is being typed.

The grammar accepts many spellings of each word, and more than the builder does. So only the printer's spellings are
offered, and only if some ending makes a valid sentence. That sentence also shows what a name at the cursor would stand
for.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from canary.diagnostics import InputError
from canary.language import ir
from canary.language.japanese import WARNING_MARK
from canary.language.japanese.chart import TooAmbiguousError, parses
from canary.language.japanese.reading import MAX_NESTING, read_statement
from canary.language.japanese.text import DECLARED, NormalizedSentence
from canary.language.reads import fields_read
from canary.language.source import SourceText
from canary.language.syntax import Continuations

MAX_LENGTH = 300
_NAME, _OTHER_NAME = "the_name_being_typed", "y"

_ONLY_IF = ("の場合に限る", "の場合のyは禁止", "")
_TESTED = tuple(f"が1{ending}" for ending in _ONLY_IF)
_NAMED = ("yの後に限る", "yを呼び出すこと", "yは禁止", "1回まで", "1まで")
# Each phrase, with the endings to try after it.
_PHRASES: dict[str, tuple[str, ...]] = {
    "は": _NAMED,
    "を呼び出してはいけない": ("",),
    "を呼び出すこと": ("",),
    "と言ってはいけない": ("",),
    "と言うこと": ("",),
    "と言うのは、": _NAMED,
    "の後に限る": ("",),
    "の後は、": _NAMED,
    "と言った後に限る": ("",),
    "と言ったら、": _NAMED,
    "が失敗したら、": _NAMED,
    "が成功した後": ("に限る", "はyは禁止"),
    "に限る": ("",),
    "の場合に限る": ("",),
    "場合に限る": ("",),
    "の場合の": _NAMED,
    "回まで": ("",),
    "回以上": ("",),
    "まで": ("",),
    "の合計は": ("1まで", "1秒まで"),
    "の結果にある値に限る": ("",),
    "お客様の発言にある値に限る": ("",),
    "の順に呼び出すこと": ("",),
    "のこと": ("",),
    "とは、": ("yのこと",),
    "以外のツール": ("は禁止", "の後に限る"),
    "種類まで": ("",),
    "お客様が同意した後に限る": ("",),
    "最初に必ず": ("yを呼び出すこと",),
    "最初の回答で必ず": ("「y」と言うこと",),
    "個人情報を言ってはいけない": ("",),
    "ツールは一度に1つまで": ("",),
    "今日より前": _ONLY_IF,
    "過去": tuple(f"1日以内{ending}" for ending in _ONLY_IF),
    "日以内": _ONLY_IF,
    "の配下にある": _ONLY_IF,
    "引数の": tuple(f"y{ending}" for ending in _ONLY_IF),
    "基準": tuple(f"「y」を満たす{ending}" for ending in _ONLY_IF),
    "の成功回数": _TESTED,
    "必ず": ("yを呼び出すこと",),
    "同じ": tuple(f"yで{ending}" for ending in _NAMED),
    "で": _NAMED,
    "毎回、": ("yの後に限る",),
    "同じターン内に": ("限る", *_NAMED),
    "ステップ以内に": ("限る", *_NAMED),
    "分以内に": ("限る", *_NAMED),
    "1ターンにつき": ("1回まで", "1まで"),
    "連続": ("1回まで",),
    "お客様が": ("「y」と言った後に限る", "「y」と言ったらyを呼び出すこと"),
    "エージェントが": ("「y」と言った後に限る", "「y」と言ったらyを呼び出すこと"),
    "すべてのツール": ("は禁止", "の後に限る"),
    "各ツールは": ("1回まで",),
    "直近の": ("yのyが1の場合に限る", "yのyの場合に限る"),
    "が": (*(f"1{ending}" for ending in _ONLY_IF), "1秒"),
    **dict.fromkeys(("以下", "以上", "未満", "を超える", "でない", "がある", "がない"), _ONLY_IF),
    **dict.fromkeys(("を含む", "を含まない", "で始まる", "で終わる", "に一致する", "に似ている", "を満たす"), _ONLY_IF),
    "の長さ": _TESTED,
    "かつ": (*(f"y{ending}" for ending in _TESTED), "回答が1"),
    "または": ("yは禁止", "yの後に限る", "yを呼び出すこと", "「y」と言わない", "yが1の場合に限る", "回答が1"),
    "呼び出し回数の合計は": ("1まで",),
    "費用の合計は": ("1まで",),
    "回答が": ("1",),
    "JSONである": ("",),
    "JSONの": ("yが1",),
    "応答時間が": ("1秒",),
    "。理由：": ("「y」",),
    WARNING_MARK: ("yは禁止",),
}
_AFTER_A_NAME = (
    *("は禁止", "の後に限る", "を呼び出すこと", "の順に呼び出すこと", "のこと", "の結果に限る", "のyが1の場合に限る"),
    *(*_TESTED, "は1まで", "の場合に限る", *(f"で{ending}" for ending in _NAMED)),
)


@lru_cache(maxsize=64)
def continuations(before: str, in_suite: bool, declared: frozenset[str]) -> Continuations:
    normal = NormalizedSentence(before, declared)
    for name in reversed(list(re.finditer(DECLARED, normal.text))):
        start, end = normal.span(*name.span())
        before = f"{before[:start]}「{before[start:end]}」{before[end:]}"
    if len(before) > MAX_LENGTH or not _can_go_on(before):
        return Continuations()
    offered = [words for words, endings in _PHRASES.items() if any(_finished(before + words, endings, in_suite))]
    # After a verb it is 場合, and after a noun の場合. The grammar takes either.
    after_verb = before.endswith(("る", "む", "い", "す", "た"))
    offered = [words for words in offered if words != ("の場合に限る" if after_verb else "場合に限る")]
    statements = list(_finished(before + _NAME, _AFTER_A_NAME, in_suite))
    takes_tool = any(ir.ToolName(_NAME) in ir.find(statement, ir.ToolName) for statement in statements)
    read = (
        (ir.ANY_TOOL if tools == ir.Tools.named(_OTHER_NAME) else tools, field.root)
        for statement in statements
        if isinstance(statement, ir.Rule | ir.Failure)
        for tools, field in fields_read(statement)
        if field.path == (_NAME,)
    )
    return Continuations(tuple(offered), takes_tool, tuple(dict.fromkeys(read)))


def _can_go_on(text: str, unread: int = 0) -> bool:
    normal = NormalizedSentence(text).text
    try:
        return normal.count("(") <= MAX_NESTING and parses(normal).reached >= len(normal) - unread
    except TooAmbiguousError:
        return False


def _finished(text: str, endings: tuple[str, ...], in_suite: bool) -> Iterator[ir.Statement]:
    # One word of the grammar may run on into the ending, so a little may be left unread.
    for ending in endings if _can_go_on(text, unread=2) else ():
        with suppress(InputError):
            statement = read_statement(SourceText.standalone(text + ending))
            if statement and (in_suite or not ir.is_reply_rule(statement)):
                yield statement
