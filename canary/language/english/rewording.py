"""The form of an entry in the tables of phrasings, and the pieces that their patterns share."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

Replacement: TypeAlias = str | Callable[[re.Match[str]], str]
Caveat: TypeAlias = Literal["tool", "name", "amount", "key", "words", "bound"]
"""An assumption that a rewording makes. Such a rewording is shown, but not offered as a quick fix."""

_PARTS = {
    "NAME": r"[^\s,()]+",
    "FIELD": r"(?:(?:length|sum) of )?(?:(?:every|any|no) item of )?[^\s,()]+(?: of the latest [^\s,()]+)?",
    "TEXT": r'"\d+"',
    "MUST": r"(?:must|should|shall|has to|have to|needs? to)(?: always)?",
    "MUSTNOT": r"(?:(?:must|should|shall|may|can|do|does) ?(?:not|never)|(?:must|should|do|does)n[’']?t|can[’']?t|never"
    r"|(?:is|are) not allowed to)(?: ever)?",
    "CALL": r"(?:call(?:s|ing)?(?: to)?|us(?:e|ing)|run(?:ning)?|invok(?:e|ing)|execut(?:e|ing))",
    "CALLED": r"(?:be (?:called|used|run|invoked)|come|happen|run|go|occur)",
    "EVENT": r"(?:(?:the )?(?:user|customer) (?:says|said|types|asks for|mentions|agrees|confirms)\b[^,]*?"
    r"|[^\s,]+ (?:fails|succeeds|(?:has )?(?:failed|succeeded)|(?:is|was|has been) called))",
    "NOMORE": r"(?:not? more than|up to|a maximum of|max(?:imum)?(?: of)?)",
    "OVER": r"(?:(?:for |of )?(?:more than|over|above|exceeding))",
    "NUMBER": r"\d[\d,]*(?:\.\d+)?",
    "SUM": r"(?:[$¥€£][\d,.]+|[\d,.]+ ?(?:dollars?|usd|yen|euros?|円))",
    "TIMES": r"(?:once|twice|\S+ times?)\b",
    "COUNTED": r"(?:steps|tool calls|failed calls|(?:input |output )?tokens)",
    "TOTAL": r"(?:steps|tool calls|failed calls|(?:input |output )?tokens|cost|duration)",
    "WHOLE": r"(?:(?:per|in (?:a|each|one|the)) (?:conversation|trace|session|run)|in total|altogether|overall)",
    "ENDS": r"(?=$|\)| (?:and|or|because|with the|within|in the (?:same|first|last)|ignoring|each time|only|unless"
    r"|after)\b|, must)",
}


class Phrasing(NamedTuple):
    pattern: re.Pattern[str]
    readings: tuple[Replacement, ...]
    caveat: Caveat | None


def phrasing(pattern: str, *readings: Replacement, caveat: Caveat | None = None) -> Phrasing:
    spelt_out = re.sub(r"<([A-Z]+)>", lambda part: _PARTS[part[1]], pattern)
    return Phrasing(re.compile(spelt_out, re.IGNORECASE), readings, caveat)
