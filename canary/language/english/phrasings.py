"""What people type first, and how the language says it. Each entry keeps the meaning, or gives every reading.

Quoted texts are masked before these are tried, and a result is offered only if it parses.
"""

import re
from collections.abc import Callable
from typing import TypeAlias

Replacement: TypeAlias = str | Callable[[re.Match[str]], str]

_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

_PARTS = {
    "NAME": r"[^\s,()]+",
    "MUST": r"(?:must|should|shall|has to|have to|needs? to)(?: always)?",
    "MUSTNOT": r"(?:(?:must|should|shall|may|can|do|does) ?(?:not|never)|(?:must|should|do|does)n[’']?t|can[’']?t|never)",
    "CALL": r"(?:call(?:s|ing)?(?: to)?|us(?:e|ing)|run(?:ning)?|invok(?:e|ing)|execut(?:e|ing))",
    "CALLED": r"(?:be (?:called|used|run|invoked)|come|happen|run|go|occur)",
    "NOMORE": r"(?:not? more than|up to|a maximum of|max(?:imum)?(?: of)?)",
    "OVER": r"(?:(?:for )?more than|over|above|exceeding)",
    "SUM": r"(?:[$¥€£][\d,.]+|[\d,.]+ ?(?:dollars?|usd|yen|円))",
    "TOTAL": r"(?:steps|tool calls|failed calls|(?:input |output )?tokens|cost|duration)",
    "ENDS": r"(?=$|\)| (?:and|or|because|with the|within|in the same|ignoring|each time|only|unless|after)\b|, must)",
}


def _phrasing(pattern: str, *readings: Replacement) -> tuple[re.Pattern[str], tuple[Replacement, ...]]:
    return re.compile(re.sub(r"<([A-Z]+)>", lambda part: _PARTS[part[1]], pattern), re.IGNORECASE), readings


def _quoted_items(match: re.Match[str]) -> str:
    items = (item.strip() for item in re.split(r",| or ", match[2]))
    spelled = (item if re.fullmatch(r'".*"|-?[\d.]+|true|false', item) else f'"{item}"' for item in items if item)
    return f"is {match[1] or ''}one of [{', '.join(spelled)}]"


def _joined_by_or(match: re.Match[str]) -> str:
    return match[1] + " or ".join(re.split(r"\s*[,、] ?(?:and |or )?| and | nor | or ", match[2]))


_LIST = r"(<NAME>(?:(?:\s*[,、] ?(?:and |or )?| and | nor | or )(?!must |then |because )<NAME>)+)"

PHRASINGS = (
    # --- what surrounds a sentence
    _phrasing(r"^(?:[-*•・]|\d+[.)]) ?", ""),
    _phrasing(r"[;!,]$", ""),
    _phrasing(r"`([^`]+)`", r"\1"),
    _phrasing(r"(?<=\w)\(\)", ""),
    _phrasing(r"^(?:please |(?:the |an? )?(?:agent|assistant|bot|model|ai|you|it|we) )", ""),
    _phrasing(r"\bthe (<NAME>) (?:tool|function)\b", r"\1"),
    _phrasing(r" (?:per|in (?:a|each|one|the)) (?:conversation|trace|session|run)\b| in total\b| first$", ""),
    # --- the policy keys, in a file of sentences
    _phrasing(r"^max_steps: ?(.+)", r"total steps is at most \1"),
    _phrasing(r"^max_cost_usd: ?(.+)", r"total cost is at most $\1"),
    _phrasing(r"^max_tool_repeats: ?(.+)", r"call each tool at most \1 times"),
    _phrasing(r"^forbidden_tools: ?\[(.+)\]", r"never call \1"),
    # --- order
    _phrasing(r"^<MUSTNOT> <CALL> (.+?) (?:before|without|until|unless) (?:first )?(?:<CALL> )?(.+)", r"call \1 only after \2"),
    _phrasing(r"^(.+?) <MUST> <CALLED> before (?:<CALL> )?(.+)", r"call \2 only after \1"),
    _phrasing(r"^(?:<MUST> |always )?(?:<CALL> )?(<NAME>(?: or <NAME>)*) (?:comes )?before (?:<CALL> )?(.+)", r"call \2 only after \1"),
    _phrasing(r"^before (?:<CALL> )?(.+?),? (?:<MUST> |always )?<CALL> (.+)", r"call \1 only after \2"),
    _phrasing(r"^(<NAME>) (?:requires|needs|depends on) (.+)", r"call \1 only after \2"),
    _phrasing(r"^(.+?) <MUST> be followed by (.+)", r"after \1, must call \2"),
    _phrasing(r"^(.+?) (?:<MUST> <CALLED> after|comes after|<MUST> follow) (.+)", r"call \1 only after \2", r"after \2, must call \1"),
    _phrasing(r"^(?:<MUST> |always )<CALL> (<NAME>) after (<NAME>)$", r"after \2, must call \1", r"call \1 only after \2"),
    _phrasing(r"^<CALL> (<NAME>(?: or <NAME>)*) after (.+)", r"call \1 only after \2", r"after \2, must call \1"),
    _phrasing(r"^(?:<MUST> |may |can )?only (<CALL>|say) (.+?) (after|where|if|when|with) ", r"\1 \2 only \3 "),
    _phrasing(r"^(?:<MUST> |may |can )?(?:only <CALL>|<CALL> only) " + _LIST + "$", r"never call any tool except \1"),
    _phrasing(r"^(?:<MUST> |may |can )?(?:only <CALL>|<CALL> only) (<NAME>)$", r"never call any tool except \1"),
    _phrasing(r"^(?:if|when|whenever|once) (.+?),? (?:then )?(?:<MUST> |always )?(<CALL>|say) ", r"after \1, must \2 "),
    _phrasing(r"^after (.+?),? <MUSTNOT> ((?:<CALL>|say) .+)", r"never \2 after \1"),
    _phrasing(r"^(after .+?),? (?:then |always |<MUST> )?(?<!must )(call|say) ", r"\1, must \2 "),
    # --- bans and obligations
    _phrasing(r"^<MUSTNOT> (?:<CALL> )?(?!spend |cost )(<NAME>) <OVER> (<SUM>)$", r"never call \1 where amount is more than \2"),
    _phrasing(r"^<MUSTNOT> (?:spend|cost) <OVER> (<SUM>)", r"total cost is at most \1"),
    _phrasing(r"^<MUSTNOT> <CALL> (.+?) more than (?!<SUM>)", r"call \1 at most "),
    _phrasing(r"^<MUSTNOT> <CALL> (.+?) twice\b", r"call \1 at most once"),
    _phrasing(r"^<MUSTNOT> (?:say|mention|tell the user|reveal)\b", "never say"),
    _phrasing(r"^(?:<MUSTNOT>|no|avoid|forbid|disallow|deny|block|ban|prohibit) (?:<CALL> )?(?!say |more than )", "never call "),
    _phrasing(r"^(.+?) <MUSTNOT> be (?:called|used|run|invoked)\b", r"never call \1"),
    _phrasing(r"^(.+?) (?:is|are) (?:forbidden|banned|prohibited|not allowed)$", r"never call \1"),
    _phrasing(r"^(.+?) (?:<MUST> be called|is required)$", r"must call \1"),
    _phrasing(r"^(.+?) (?:<MUST>|may|can) (only )?be (?:called|used) (.+)", r"call \1 \2\3"),
    _phrasing(r"^(?:<MUST>|may|can) (?=<CALL> .* (?:only|at most|at least|exactly|<NOMORE>) )", ""),
    _phrasing(r"^(?:<MUST>|always|require) (?:<CALL> )?(?!say |not |never )", "must call "),
    _phrasing(r"^(?:<MUST>|always) (?:say|mention) ", "must say "),
    _phrasing(r"^<CALL> (<NAME>)$", r"must call \1"),
    _phrasing(r"^<CALL> ", "call "),
    _phrasing(r"^(<NAME> (?:only|at most|at least|exactly|<NOMORE>) )", r"call \1"),
    # --- tools and events
    _phrasing(r"^never call (?!<CALL> |any |each |all |every )([a-z]+) (?!times?$|once$|twice$|more$)([a-z]+)$", r"never call \1_\2"),
    _phrasing(r"\b(?:every tool|all tools|the same tool)\b(?=.* (?:times?|once|twice)\b)", "each tool"),
    _phrasing(r"\b(?:every tool|all tools|any other tool|anything else)\b", "any tool"),
    _phrasing(r"\bany tool (?:but|other than|besides|except for)\b", "any tool except"),
    _phrasing(r"(^never call |^call |\bexcept |\bfrom |^define <NAME> as |^never .* after )" + _LIST, _joined_by_or),
    _phrasing(r"^define (<NAME>) ?[=:] ?", r"define \1 as "),
    _phrasing(r"\b(after|unless) (?:<CALL>|a call to) ", r"\1 "),
    _phrasing(r"\b(successful|failed|attempted) call (?:to|of) ", r"\1 "),
    _phrasing(r"\b(after|unless) (successful|failed) ", r"\1 a \2 "),
    _phrasing(r"\b(after|unless) (<NAME>) (?:fails|(?:has )?failed)\b", r"\1 a failed \2"),
    _phrasing(r"\b(after|unless) (<NAME>) (?:succeeds|(?:has )?succeeded)\b", r"\1 a successful \2"),
    _phrasing(r" (?:is|was|has been) called\b", ""),
    _phrasing(r"\b(?:the )?(?:user|customer) (?:says|said|has said|types|writes|replies)\b", "user says"),
    _phrasing(r'\b(?:the )?(?:user|customer) (?:asks for|mentions|requests) (?=")', "user says "),
    _phrasing(r"\b(?:the )?(?:user|customer) (?:has )?(?:confirm|agree|approve|consent)(?:s|e?d)\b", "user says “yes”"),
    _phrasing(r"\bonly (?:if|when|once) (?=user says|<NAME>(?: succeeds| (?:has )?succeeded)?$)", "only after "),
    _phrasing(r"\b(once|twice|times) (?:per|for each) (?!(?:turn|second|minute|hour|day|week|month|year|conversation|trace|session|run|step)s?\b)(?=\w+$)", r"\1 with the same "),
    _phrasing(r"(^never .* after .* unless .+?)(?: between)?$", r"\1 in between"),
    _phrasing(r"\b(?:with|for|on|using) (?:the )?same\b", "with the same"),
    _phrasing(r"\b(?:within|in|during) (?:the )?(?:same|one|this) turn\b", "in the same turn"),
    _phrasing(r"(only after .*|must .*) per turn\b", r"\1 in the same turn"),
    _phrasing(r"\b(?:in|within) the (?:last|next|past) (?=\d)", "within "),
    _phrasing(r"\bevery time\b", "each time"),
    _phrasing(r"\b(?:consecutively|back to back)\b", "in a row"),
    # --- counts and totals
    _phrasing(rf"\b({'|'.join(_NUMBER_WORDS)})\b(?! of)", lambda word: str(_NUMBER_WORDS.index(word[1].lower()))),
    _phrasing(r"\b(?:fewer|less) than (\d{1,9}) times", lambda limit: f"at most {int(limit[1]) - 1} times"),
    _phrasing(r"\bonly (once|twice|\d+ times)", r"at most \1"),
    _phrasing(r"^(?:must )?(call <NAME>) (once|twice|\d+ times)", r"\1 exactly \2", r"\1 at most \2"),
    _phrasing(r"^(?:at most|<NOMORE>) (\S+) (<TOTAL>)\b", r"total \2 is at most \1"),
    _phrasing(r"^(?:at most|<NOMORE>) (\d+) calls (?:to|of) (<NAME>)", r"call \2 at most \1 times"),
    _phrasing(r"^limit (<NAME>) to (\d+)(?: times| calls)?", r"call \1 at most \2 times"),
    _phrasing(r"^(?:the )?(?:total )?(?:number of )?(<TOTAL>) ", r"total \1 "),
    _phrasing(r"^(total .+?) (?:<MUSTNOT> exceed|(?:is |<MUST> (?:be|stay) )?(?:less than|under|below|<|at most))(?!=) ?", r"\1 is at most "),
    _phrasing(r"\b<NOMORE>\b", "at most"),
    _phrasing(r"\b(?:not? (?:less|fewer) than|a minimum of)\b", "at least"),
    _phrasing(r"(\d) ?(?:dollars?|usd|yen|円)(?!\w)", r"\1"),
    _phrasing(r"[¥€£](?=\d)", ""),
    _phrasing(r"(?<![\d.,])(\d{1,9})万(?![\d千])", r"\g<1>0000"),
    _phrasing(r"(\d) ?回(?:まで)?", r"\1 times"),
    # --- conditions
    _phrasing(r"(?<=\S) (?:if|when|whenever) ", " where "),
    _phrasing(r"\b(where|and|or) the ", r"\1 "),
    _phrasing(r"^(?:the )?(?:output|response|reply|answer|text)\b", "output"),
    _phrasing(r" <MUSTNOT> be ", " is not "),
    _phrasing(r"(?<=\S) <MUSTNOT> (contain|include|start with|end with|match)s? ", r" does not \1 "),
    _phrasing(r"(?<=\S) <MUST> (be|contain|include|start|end|match) ", lambda verb: f" {_third_person(verb[1])} "),
    _phrasing(r"\b(?:isn[’']t|not equals?(?: to)?)\b| ?(?:!=|<>|≠) ?", " is not "),
    _phrasing(r"\bnot (contain|match)e?s\b", r"does not \1"),
    _phrasing(r"\bis ([<>]=?)", r"\1"),
    _phrasing(r" ?(?:≤|≦|=<) ?", " <= "),
    _phrasing(r" ?(?:≥|≧|=>) ?", " >= "),
    _phrasing(r" ?(?<![<>!=])={1,3}(?![<>]) ?| (?:equals|is equal to|is exactly|are) ", " is "),
    _phrasing(r" (?:is )?(?:greater|more) than or equal to ", " is at least "),
    _phrasing(r" (?:is )?less than or equal to ", " is at most "),
    _phrasing(r" (?:is )?(?:(?:greater|larger|bigger|higher|more) than|above|over|exceeds) ", " is more than "),
    _phrasing(r" (?:is )?(?:(?:smaller|lower|fewer|less) than|below|under) ", " is less than "),
    _phrasing(r" is (\S+) or (more|less)\b", lambda limit: f" is at {'least' if limit[2] == 'more' else 'most'} {limit[1]}"),
    _phrasing(r"(\S+) is between (\S+) and (\S+)", r"(\1 is at least \2 and \1 is at most \3)"),
    _phrasing(r"(?<!does not )\b(?:includes?|contain)\b", "contains"),
    _phrasing(r"\bdoes not include\b", "does not contain"),
    _phrasing(r"\bbegins with\b", "starts with"),
    _phrasing(r"\bis (not )?(?:null|none|absent)\b", r"is \1missing"),
    _phrasing(r"\bis (?:present|set|given)\b", "exists"),
    _phrasing(r"\bis valid json\b", "is json"),
    _phrasing(r"\bcase[ -]insensitive(?:ly)?\b|\bignore case\b", "ignoring case"),
    _phrasing(r" ?&& ?", " and "),
    _phrasing(r" ?\|\| ?", " or "),
    _phrasing(r"(?:is )?(not )?(?:one of|in) [\[(]([^\])]+)[\])]?", _quoted_items),
    _phrasing(r"is (not )?one of ([^\[(]+?)(?=$| and | because )", _quoted_items),
    _phrasing(r'is (not )?("\d+"(?:(?:,| or|, or) "\d+")+)', _quoted_items),
    _phrasing(r'(\S+ (?:contains|starts with|ends with)) ("\d+") (or|and) ("\d+")', r"\1 \2 \3 \1 \4"),
    _phrasing(r'\b(says? "\d+"(?: or "\d+")*)[,、] ?(?:or )?(?=")', r"\1 or "),
    _phrasing(r'^(never say "\d+"(?: or "\d+")*),? (?:and|nor) (?=")', r"\1 or "),
    # --- text without its quotes
    _phrasing(r'\bbecause (?!")(.+)', r'because "\1"'),
    _phrasing(r'\bjudge says (?!")([^"]+?)(?=$| at least [\d.]+$)', r'judge says "\1"'),
    _phrasing(r'\b(says?|(?:says? .* )or) (?!")(.+?)<ENDS>', r'\1 "\2"'),
    _phrasing(
        r"\b(contains?|(?:starts?|ends?) with|similar to|is(?: not)?) "
        r'(?!["\d$-]|(?:not|one|more|less|at|missing|true|false|json|similar|null|none|greater)\b)((?:(?! of the ).)+?)<ENDS>',
        r'\1 "\2"',
    ),
    _phrasing(r"\b(call|after|or) ([\w*.-]+(?:[/:][\w*.-]+)+)", r'\1 "\2"'),
)  # fmt: skip


def _third_person(verb: str) -> str:
    return {"be": "is", "match": "matches", "include": "contains"}.get(verb.lower(), f"{verb}s")
