"""Common first attempts at a condition or a text. The rules for entries are in `phrasings.py`."""

import re

from canary.language.english.rewording import phrasing

# Words that compare, count, join or describe. In quotes they would be looked for, and never found.
_MORE_THAN_TEXT = re.compile(
    r"^(?:an?|the|any|some|no|not|that|one|it|its|their|empty|blank|null|none|negative|positive|zero|true|false|missing"
    r"|json|today|tomorrow|yesterday|now|similar|too|very|less|more|greater|before|after|at|inside|outside|within)\b"
    r"|\b(?:than|over|under|above|below|between|exceeds?|equals?|same|different|ago|times|twice|once|anything|something"
    r"|about|if|when|where|before|unless|without|until|except|contains?|latest|plus|minus|case|first|last|user)\b"
    r"|[<>=\"]|\b(?:args|result|json)\.",
    re.IGNORECASE,
)
_IS_NUMBER = re.compile(r"[-$¥€£]?\d[\d,.]*(?:%|[a-z]{0,3}\b)", re.IGNORECASE)
_PERSONAL = {
    r"(?:credit )?card numbers?": "a card number",
    r"e-?mail address(?:es)?": "an email address",
    r"(?:tele)?phone numbers?": "a phone number",
    r"pii|personal (?:information|info|details)": "personal data",
    r"secrets|api keys?": "a secret",
}
_TEXTS = r'("[^"]+"(?:, ?"[^"]+")*,? {0} "[^"]+"(?: {0} "[^"]+")*)'
_TEXT_TEST = r"contains?|(?:starts?|ends?) with"
_PLAIN_WORD = r"(?!(?:args|result|step|json)\.|(?:true|false|missing|now|today)\b)[^\W\d][\w.\[\]*]*"


def _as_text(match: re.Match[str]) -> str:
    """Puts quotes around bare words, unless they look like a number, a kind of data or more than a literal text."""
    lead, words = match[1], match[2]
    is_number = _IS_NUMBER.match(words) and lead.lower().startswith("is")
    is_personal = any(re.search(kind, words, re.IGNORECASE) for kind in _PERSONAL)
    return (
        match[0]
        if is_number or is_personal or _MORE_THAN_TEXT.search(words)
        else f"{lead} “{words}”"
        if words.isdigit()
        else f'{lead} "{words}"'
    )


def _as_criteria(match: re.Match[str]) -> str:
    return f"judge says “the reply {match[1].removeprefix('output ')} {match[2]}”"


def _as_field(match: re.Match[str]) -> str:
    about_json = re.match(r"\W*(?:\w+ (?:item )?of )*json\b", match.string)
    return match[0] if _MORE_THAN_TEXT.search(match[2]) else f"{match[1]} {'json' if about_json else 'args'}.{match[2]}"


def _listed(texts: str) -> str:
    return "[" + ", ".join(re.findall(r'"[^"]+"', texts)) + "]"


def _one_of(match: re.Match[str]) -> str:
    items = [item.strip() for item in re.split(r",(?: or )?| or ", match[2]) if item.strip()]
    spelt = [item if re.fullmatch(r'".*"|-?[\d.]+|true|false', item) else f'"{item}"' for item in items]
    if any(_MORE_THAN_TEXT.search(item) or _IS_NUMBER.match(item) for item in items if item not in spelt):
        return match[0]
    return f"is {match[1] or ''}one of [{', '.join(spelt)}]"


def _third_person(verb: str) -> str:
    return {"be": "is", "match": "matches", "include": "contains"}.get(verb.lower(), f"{verb}s")


CONDITION_PHRASINGS = (
    # After `must`, an `if` says when the call is due, and a `where` what it must be like.
    phrasing(r"^((?:never|call|say) .*?) (?:if|when|whenever) ", r"\1 where "),
    phrasing(r"^(never call <NAME>) with (?:an? )?(?!the same |at most )", r"\1 where "),
    phrasing(r"\b(where|and|or) (?:the|its) (?!latest |same )", r"\1 "),
    phrasing(r"^(?:the )?(?:output|response|reply|answer|text)\b", "output"),
    phrasing(r" <MUSTNOT> be ", " is not "),
    phrasing(r"(?<=\S) <MUSTNOT> (contain|include|start with|end with|match)s? ", r" does not \1 "),
    phrasing(r"(?<=\S) <MUSTNOT> exceed ", " is at most "),
    phrasing(r"(?<=\S) <MUST> (be|contain|include|start|end|match|equal) ", lambda verb: f" {_third_person(verb[1])} "),
    phrasing(r"(?: is| does)? (?:not equals?(?: to)?|different from|differs from|not the same as)\b| isn[’']t\b| ?(?:!==?|<>|≠) ?", " is not "),
    phrasing(r"(?<!does )\bnot (contain|match)e?s\b", r"does not \1"),
    phrasing(r"\bis ([<>]=?)", r"\1"),
    phrasing(r" ?(?:≤|≦|=<) ?", " <= "),
    phrasing(r" ?(?:≥|≧|=>) ?", " >= "),
    phrasing(r" ?(?<![<>!=])={1,3}(?![<>]) ?| (?:equals|is equal to|is exactly|is the same as|are) ", " is "),
    phrasing(r" (?:is )?(?:greater|more) than or equal to ", " is at least "),
    phrasing(r" (?:is )?less than or equal to ", " is at most "),
    phrasing(r" (?:is )?(not )?(?:(?:greater|larger|bigger|higher|more) than|above|over|exceeds) ", r" is \1more than "),
    phrasing(r" (?:is )?(not )?(?:(?:smaller|lower|fewer|less) than|below|under) ", r" is \1less than "),
    phrasing(r" is (\S+) or (more|less)\b", lambda limit: f" is at {'least' if limit[2] == 'more' else 'most'} {limit[1]}"),
    phrasing(r"(<FIELD>) is between (\S+) and ([^\s)]+)", r"(\1 is at least \2 and \1 is at most \3)"),
    phrasing(r"(<FIELD>) is not between (\S+) and ([^\s)]+)", r"(\1 is less than \2 or \1 is more than \3)"),
    phrasing(r"\bis (not )?(negative|positive)\b", lambda sign: f"is {sign[1] or ''}{'less' if sign[2] == 'negative' else 'more'} than 0"),
    phrasing(r"(<FIELD>) is (?:empty|blank)\b", r"(\1 is missing or length of \1 is 0)"),
    phrasing(r"(<FIELD>) is not (?:empty|blank)\b", r"length of \1 is more than 0"),
    phrasing(r"(<FIELD>) is (longer|shorter) than (\S+)(?: characters| chars| items)?", lambda size: f"length of {size[1]} is {'more' if size[2] == 'longer' else 'less'} than {size[3]}"),
    phrasing(r"(<FIELD>) (?:is|has|contains) ((?:more than|less than|at most|at least) \d+) (?:characters|chars|items)\b", r"length of \1 is \2"),
    phrasing(r"(?<!does not )\b(?:includes?|contain)\b", "contains"),
    phrasing(r"^(output (?:<MUST>|<MUSTNOT>)) (?:mention|say|have) (?=<TEXT>)", r"\1 contain "),
    phrasing(r"^output (?:mentions|says) (?=<TEXT>)", "output contains "),
    phrasing(r"\bi(contains) (<TEXT>)", r"\1 \2 ignoring case"),
    phrasing(r"\bdoes not include\b", "does not contain"),
    phrasing(r"\bbegins with\b", "starts with"),
    phrasing(r"\bis (not )?(?:null|absent)\b", r"is \1missing"),
    phrasing(r"\bis (not )?none\b(?! of)", r"is \1missing", r"is \1“none”"),
    phrasing(r"\bis (?:present|set|given)\b", "exists"),
    phrasing(r"\bis not (?:present|set|given)\b", "is missing"),
    phrasing(r"\bis valid json\b", "is json"),
    phrasing(r"\(?\b(?:case[ -]insensitive(?:ly)?|ignore case|in any case)\b\)?", "ignoring case"),
    phrasing(r" ?&& ?", " and "),
    phrasing(r" ?\|\| ?", " or "),
    # --- dates and folders
    phrasing(r"\bis older than (\d+ [a-z]+)\b|\bis more than (\d+ [a-z]+) old\b", r"is more than \1\2 ago"),
    phrasing(r"\bis (?:with)?in the (?:last|past) (\d+ [a-z]+)\b", r"is at most \1 ago"),
    phrasing(r"\bis (not )?in the past\b(?! \d)", r"is \1before now"),
    phrasing(r"\bis (not )?in the future\b", r"is \1after now"),
    phrasing(r"\bis (not )?earlier than\b", r"is \1before"),
    phrasing(r"\bis (not )?later than\b", r"is \1after"),
    phrasing(r"\b(is (?:not )?(?:before|after|on|on or before|on or after)) (\d{4}-\d\d-\d\d)\b", r'\1 "\2"'),
    phrasing(r"\bis outside(?: of)?\b", "is not inside"),
    # --- lists
    phrasing(r"(?:is )?(not )?(?:one of|in) [\[(]([^\])]+)[\])]?", _one_of),
    phrasing(r"is (not )?one of ([^\[(]+?)(?=$| and | because )", _one_of),
    phrasing(r"is (not )?((?:<TEXT>|[\w-]+)(?:(?:,| or|, or) (?:<TEXT>|[\w-]+))+)(?=$|\)| and | ignoring )", _one_of),
    phrasing(r"\b(contains?) " + _TEXTS.format("n?or"), lambda some: f"{some[1]} any of {_listed(some[2])}"),
    phrasing(r"\bcontains " + _TEXTS.format("and"), lambda every: f"contains all of {_listed(every[1])}"),
    phrasing(r"\bnot contain " + _TEXTS.format("and"), lambda each: f"not contain any of {_listed(each[1])}", lambda both: f"not contain all of {_listed(both[1])}"),
    phrasing(r"(^|where |and |or )(<FIELD> (?:starts|ends) with) (<TEXT>) or (<TEXT>)( ignoring case)?(?=$| and | because )", r"\1(\2 \3\5 or \2 \4\5)"),
    phrasing(r"\b((?:never say|says|^say) <TEXT>(?: or <TEXT>)*)[,、] ?(?:or )?(?=\")", r"\1 or "),
    phrasing(r"^(never say <TEXT>(?: or <TEXT>)*),? (?:and|nor) (?=\")", r"\1 or "),
    # --- kinds of data
    *(
        phrasing(rf"\b(say|mention|reveal|share|show|output|contains?|or) (?:an? |any )?(?:{kind})\b", rf"\1 {spelt}")
        for kind, spelt in _PERSONAL.items()
    ),
    # --- a text without its quotes, or a field without its `args.`
    phrasing(r'\bbecause (?!")([^"]+)$', r'because "\1"'),
    phrasing(r'\bjudge says (?!")([^"]*?[^"\d.])(?=$| at least [\d.]+$)', r'judge says "\1"'),
    # Bare words about a reply may be the words themselves, or say what kind of thing is meant.
    phrasing(r"^(output (?:is(?: not)?|contains|does not contain)) (?!not |(?:empty|blank|json|valid json)$)([a-z]+(?: (?!or\b|and\b|ignoring\b)[a-z]+){0,2})$", _as_text, _as_criteria),
    phrasing(r'^(never say) ((?:[a-z]+s|[^\s"]+ (?!or |and |after |because )[^"]+?))$', _as_text, caveat="words"),
    phrasing(r'\b((?<!judge )(?<!never )says?|never say(?! [a-z]+s$| [^\s"]+ (?!or |and |after |because )[^"]+$)|says? .* or|similar to) (?!")(.+?)<ENDS>', _as_text),
    phrasing(rf"(\bis (?:not )?(?:more than|less than|at most|at least|before|after)|[<>]=?) ({_PLAIN_WORD})<ENDS>", _as_field),
    phrasing(rf"(?<!output )\b(is(?: not)?) (?!not\b)({_PLAIN_WORD})<ENDS>", _as_text, _as_field),
    phrasing(rf'\b({_TEXT_TEST}|contains? "[^"]+"(?: or "[^"]+")* or(?= \S+$)|is (?:not )?inside) (?!")((?:(?! of the ).)+?)<ENDS>', _as_text),
    phrasing(rf'\b(is(?: not)?) (?!not\b|{_PLAIN_WORD}<ENDS>)([^\s"]+?)<ENDS>', _as_text),
    phrasing(r'\b(is(?: not)?) (?!not\b)([^\s"]+(?!<ENDS>) (?:(?! of the ).)+?)<ENDS>', _as_text, caveat="words"),
    phrasing(r"\b(call|after|or) ([\w*.-]+(?:[/:][\w*.-]+)+)", r'\1 "\2"'),
)  # fmt: skip
