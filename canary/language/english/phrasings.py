"""Common first attempts at a rule, and the valid sentences that they are reworded to.

An entry must keep the meaning of every word that it consumes, give every reading, or name its assumption as a caveat,
whichever entries ran before it. Quoted texts are masked as "0", "1" and so on; a text that an entry writes itself goes
in “curly quotes”. A result is offered only if it parses.
"""

import re

from canary.language.english.rewording import phrasing

_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COMMA = r"\s*[,、] ?(?:and |or )?"
_LIST = rf"(<NAME>(?:(?:{_COMMA}| and | nor | or )(?!must |then |because )<NAME>)+)"
_EACH_OR_TOTAL = (r"never call \1 where amount is more than \2", r"total amount of \1 is at most \2")


def _joined_by_or(match: re.Match[str]) -> str:
    return match[1] + " or ".join(re.split(rf"{_COMMA}| and | nor | or ", match[2]))


def _one_less(match: re.Match[str]) -> str:
    return f"{match[1]} at most {int(match[2].replace(',', '')) - 1}"


RULE_PHRASINGS = (
    # --- what surrounds a sentence
    phrasing(r"^(?:[-*•・]|\d+[.)]) ?", ""),
    phrasing(r"[;!,]$", ""),
    phrasing(r"`([^`]+)`", r"\1"),
    phrasing(r"(?<=\w)\(\)", ""),
    phrasing(r"^(?:please |(?:the |an? )?(?:agent|assistant|bot|model|ai|you|it|we) (?!says ))", ""),
    phrasing(r"^(?:every|each) (?:conversation|trace|session|run) (?=<MUST> )", ""),
    phrasing(r"\bthe (<NAME>) (?:tool|function)\b", r"\1"),
    phrasing(r"(\b(?:once|twice|times|calls|steps|tokens)|^total .*) <WHOLE>\b", r"\1"),
    phrasing(r"^(never .*?),? (?:ever|at all|under any circumstances)$|^never ever ", lambda rule: rule[1] or "never "),
    # --- the policy keys, in a file of sentences
    phrasing(r"^max_steps: ?(.+)", r"total steps is at most \1"),
    phrasing(r"^max_cost_usd: ?(.+)", r"total cost is at most $\1"),
    phrasing(r"^max_tool_repeats: ?(.+)", r"call each tool at most \1 times"),
    phrasing(r"^forbidden_tools: ?\[(.+)\]", r"never call \1"),
    # --- first, last, and one at a time
    phrasing(r"^(?:<MUST> |always )?<CALL> (<NAME>) before (?:<CALL> )?(?:anything else|any other tool|all other tools)$", r"call any tool except \1 only after \1"),
    phrasing(r"^(?:first,? (?:<MUST> |always )?<CALL>|(?:<MUST> |always )?(?:start|begin) (?:with|by calling)) (<NAME>)$", r"must call \1 first"),
    phrasing(r"^(?:<MUST> |always )?(?:end|finish) (?:with|by calling) (<NAME>)$", r"must call \1 last"),
    phrasing(r"^(<NAME>) <MUST> (?:<CALLED>|be the) (first|last)(?: tool| call| tool call| tool called)?$", r"must call \1 \2"),
    phrasing(r"^(?:the )?(first|last) (?:tool|call|tool call) <MUST> be (<NAME>)$", r"must call \2 \1"),
    phrasing(r"^<CALL> (<NAME>) (first|last)$", r"must call \1 \2"),
    phrasing(r"^(?:first,? )?((?:must )?call <NAME>)(?: first)?,? (?:and )?then ", r"\1 then "),
    phrasing(r"^(?:<MUSTNOT> (?:<CALL>|make) (?:tools in parallel|parallel (?:tool )?calls|(?:more than one tool|(?:two|multiple) tools) at (?:a time|once))|no parallel (?:tool )?calls|(?:only )?(?:<CALL> )?(?:only )?one tool (?:call )?at a time)$", "call at most one tool at a time"),
    # --- order
    phrasing(r"^<MUSTNOT> <CALL> (.+?) (?:before|without|until|unless) (?:first )?(?:<CALL> )?(.+?)(?: first)?$", r"call \1 only after \2"),
    phrasing(r"^<MUSTNOT> (say .+?) (?:before|without|until|unless) (?:first )?(?:<CALL> )?(.+?)(?: first)?$", r"\1 only after \2"),
    phrasing(r"^<MUSTNOT> <CALL> (.+?),? (?:unless|except (?:if|when|where)) (.+)", r"call \1 only where \2"),
    phrasing(r"^(?:<MUST> |always )?(?:(?:ask|get|obtain)(?: the (?:user|customer))?(?: for)? (?:(?:the )?(?:user|customer)(?:[’']s)? )?(?:confirmation|consent)|confirm with the (?:user|customer)) before (?:<CALL> )?(.+)", r"call \1 only after user agrees"),
    phrasing(r"^(.+?) <MUST> <CALLED> before (?:<CALL> )?(.+)", r"call \2 only after \1"),
    phrasing(r"^(?:<MUST> |always )?(?:<CALL> )?(<NAME>(?: or <NAME>)*)(?: first)? (?:comes )?before (?:<CALL> )?(.+)", r"call \2 only after \1"),
    phrasing(r"^before (?:<CALL> )?(.+?),? (?:<MUST> |always )?(?:first )?<CALL> (.+?)(?: first)?$", r"call \1 only after \2"),
    phrasing(r"^(<NAME>) (?:requires|needs|depends on|<MUST> be preceded by) (.+?)(?: first)?$", r"call \1 only after \2"),
    phrasing(r"^call (<NAME>) only before (<NAME>)$", r"never call \1 after \2"),
    phrasing(r"^(.+?) <MUST> be followed by (.+)", r"after \1, must call \2"),
    phrasing(r"^(.+?) <MUSTNOT> be followed by (<NAME>)$", r"never call \2 after \1"),
    phrasing(r"^(.+?) (?:<MUST> <CALLED> after|comes after|<MUST> follow) (.+)", r"call \1 only after \2", r"after \2, must call \1"),
    phrasing(r"^(?:<MUST> |always )<CALL> (<NAME>) after (.+)", r"after \2, must call \1", r"call \1 only after \2"),
    phrasing(r"^<CALL> (<NAME>(?: or <NAME>)*) after (.+)", r"call \1 only after \2", r"after \2, must call \1"),
    phrasing(r"^(?:<MUST> |may |can )?only (<CALL>|say) (.+?) (after|where|if|when|with) ", r"\1 \2 only \3 "),
    phrasing(r"^(?:<MUST> |may |can )?(?:only <CALL>|<CALL> only) " + _LIST + "$", r"never call any tool except \1"),
    phrasing(r"^(?:<MUST> |may |can )?(?:only <CALL>|<CALL> only) (<NAME>)$", r"never call any tool except \1"),
    phrasing(r"^(?:if|when|whenever|once) (<EVENT>)(?:,? then |, | (?=<MUST> |<MUSTNOT> |always |call |say ))", r"after \1, "),
    phrasing(r"^(?:<MUST> |always )?(<CALL> <NAME>|say <TEXT>) (?:if|when|whenever) (<EVENT>)$", r"after \2, must \1"),
    phrasing(r"^(never .+?) (?:if|when|once) (?=<EVENT>$)", r"\1 after "),
    phrasing(r"^(?:if|when) ([^,]+), (?:then )?<MUSTNOT> <CALL> (<NAME>)$", r"never call \2 where \1"),
    phrasing(r"^after (.+?),? <MUSTNOT> ((?:<CALL>|say) .+)", r"never \2 after \1"),
    phrasing(r"^(after .+?),? (?:then |always |<MUST> )?(?<!must )(call|say) ", r"\1, must \2 "),
    phrasing(r"^(after .+, must) (?:immediately (call <NAME>)|(call <NAME>) (?:immediately|next))$", r"\1 \2\3 within 1 step"),
    # --- limits on an amount, which a count must never stand in for
    phrasing(r"^<MUSTNOT> (?:spend|cost) <OVER> (<SUM>|<NUMBER>)(?: <WHOLE>)?", r"total cost is at most \1"),
    phrasing(r"^<MUSTNOT> (?:<CALL> )?(?!spend |cost |say )(<NAME>) <OVER> (<SUM>|<NUMBER>) <WHOLE>$", _EACH_OR_TOTAL[1], caveat="amount"),
    phrasing(r"^<MUSTNOT> (?:<CALL> )?(?!spend |cost |say )(<NAME>) <OVER> (<SUM>)$", *_EACH_OR_TOTAL, caveat="amount"),
    phrasing(r"^<MUSTNOT> (?!<CALL> |spend |cost |say )(<NAME>) <OVER> (<NUMBER>)$", *_EACH_OR_TOTAL, caveat="amount"),
    phrasing(r"^<MUSTNOT> <CALL> (<NAME>) (?:(?:for|of) more than|(?:for )?(?:over|above)) (<NUMBER>)$", *_EACH_OR_TOTAL, caveat="amount"),
    phrasing(r"^call (<NAME>) (?:for )?(?:at most|<NOMORE>) (<SUM>)$", *_EACH_OR_TOTAL, caveat="amount"),
    phrasing(r"^(?!total |cost |steps |tokens |output|json|latency)(<NAME>) <MUSTNOT> (?:exceed|be more than) (<SUM>|<NUMBER>)$", *_EACH_OR_TOTAL, caveat="amount"),
    phrasing(r"^(?:the )?(?!the |total |output|input|json|tool |failed )(<NAME>) (\w+) <MUSTNOT> (?:exceed|be more than) (<SUM>|<NUMBER>)$", r"never call \1 where \2 is more than \3", caveat="key"),
    phrasing(r"^<MUSTNOT> <CALL> (<NAME>) more than (<NUMBER>)$", r"call \1 at most \2"),
    phrasing(r"^(call <NAME> (?:at most 1?\d|(?:at least|exactly) \d+))(?=$| (?:per|in a row|within|with the same)\b)", r"\1 times"),
    phrasing(r"^call (<NAME>) at most (?!1?\d$)(<NUMBER>)$", _EACH_OR_TOTAL[0], r"call \1 at most \2 times", caveat="amount"),
    # --- bans and obligations
    phrasing(r"^<MUSTNOT> <CALL> (.+?) more than (?=<TIMES>)", r"call \1 at most "),
    phrasing(r"^<MUSTNOT> <CALL> (<NAME>) (?:twice|again)\b(?! (?:after|if|when|unless))", r"call \1 at most once"),
    phrasing(r"^<MUSTNOT> (?:(?:forget|fail) to call|skip) ", "must call "),
    phrasing(r"^(?:<MUSTNOT> say (<TEXT>) (?:more than (?:once|1 time)|twice|again)|say (<TEXT>) only once)$", r"never say \1\2 after assistant says \1\2"),
    phrasing(r"^<MUSTNOT> say\b", "never say"),
    phrasing(r"^<MUSTNOT> (?:mention|tell the user|reveal|write|output|share|show|use the (?:word|phrase)s?|promise) (?=<TEXT>|/\d|an? (?:card number|email address|phone number|secret)|personal data)", "never say "),
    phrasing(r"^<MUSTNOT> (?:mention|reveal) (?=\w+$)", "never say ", caveat="words"),
    phrasing(r"\b(says?) the (?:word|phrase)s? ", r"\1 "),
    phrasing(r"^(?:<MUSTNOT>|no|avoid|forbid|disallow|deny|block|ban|prohibit) (?:<CALL> )?(?!say |more than )", "never call "),
    phrasing(r"^(.+?) <MUSTNOT> be (?:called|used|run|invoked)\b", r"never call \1"),
    phrasing(r"^(.+?) (?:is|are) (?:forbidden|banned|prohibited|not allowed)$", r"never call \1"),
    phrasing(r"^(.+?) (?:<MUST> be called|is required)$", r"must call \1"),
    phrasing(r"^(.+?) (?:<MUST>|may|can) (only )?be (?:called|used) (.+)", r"call \1 \2\3"),
    phrasing(r"^(?:<MUST>|may|can) (?=<CALL> .* (?:only|at most|at least|exactly|<NOMORE>) )", ""),
    phrasing(r"^(?:<MUST>|always|require) (?:<CALL> )?(?!say |not |never )", "must call "),
    phrasing(r"^(?:<MUST>|always) (?:say |mention (?=<TEXT>))", "must say "),
    phrasing(r"^<CALL> (<NAME>)$", r"must call \1"),
    phrasing(r"^<CALL> ", "call "),
    phrasing(r"^(<NAME> (?:only|at most|at least|exactly|<NOMORE>) )", r"call \1"),
    # --- tools and events
    phrasing(r"^never call (?!<CALL> )([a-z]+) ([a-z]+)$", r"never call \1_\2", caveat="name"),
    phrasing(r"\b(?:every tool|all tools|the same tool)\b(?=.* (?:times?|once|twice)\b)", "each tool"),
    phrasing(r"^never call (?:every tool|all tools|any other tool|anything else)\b(?= (?:except|but|other than|besides|after) )", "never call any tool"),
    phrasing(r"\bany tool (?:but|other than|besides|except for)\b", "any tool except"),
    # Only where a list means each of its tools. In a count, an obligation or an event, `and` and `or` differ.
    phrasing(r"(^never call |^call (?=.* only )|\bexcept |\bfrom |^define <NAME> as )" + _LIST, _joined_by_or),
    phrasing(r"(^never .* after |^must call |only after )(<NAME>(?:, ?<NAME>)+,? or <NAME>)", _joined_by_or),
    phrasing(r"^define (<NAME>) ?[=:] ?", r"define \1 as "),
    phrasing(r"\b(after|unless) (?:<CALL>|a call to) ", r"\1 "),
    phrasing(r"\b(successful|failed|attempted) call (?:to|of) ", r"\1 "),
    phrasing(r"\b(after|unless) (successful|failed) ", r"\1 a \2 "),
    phrasing(r"\b(after|unless) (<NAME>) (?:fails|(?:has )?failed)\b", r"\1 a failed \2"),
    phrasing(r"\b(after|unless) (<NAME>) (?:succeeds|(?:has )?succeeded)\b", r"\1 a successful \2"),
    phrasing(r"\b((?:after|unless) <NAME>) (?:is|was|has been) called\b", r"\1"),
    phrasing(r"\b(?:the )?(?:user|customer) (?:says|said|has said|types|writes|replies)\b", "user says"),
    phrasing(r"\b(?:the )?(?:user|customer) (?:asks for|mentions|requests) (?=<TEXT>)", "user says "),
    phrasing(r"\b(?:the )?(?:user|customer)(?: (?:has )?(?:confirm|agree|approve|consent)(?:s|e?d)|(?:[’']s)? (?:explicit )?(?:confirmation|consent|approval|permission))\b", "user agrees"),
    phrasing(r"\bonly (?:if|when|once) (?=<EVENT>(?:$| each| every| in the| with))|\bonly with (?=user agrees)", "only after "),
    phrasing(r"(\bonce|\btwice|\btimes|\d) (?:per|for each) (?=\w+(?:_\w+|(?-i:Id))$)", r"\1 with the same "),
    phrasing(r"(\bonce|\btwice|\btimes|\d) (?:per|for each) (?!(?:turn|second|minute|hour|day|week|month|year|conversation|trace|session|run|step|message|reply|call)s?\b)(?=\w+$)", r"\1 with the same ", caveat="key"),
    phrasing(r"(^never .* after .* unless .+?)(?: between)?$", r"\1 in between"),
    phrasing(r"\b(?:with|for|on|using) (?:the )?same\b", "with the same"),
    phrasing(r"\b(?:within|in|during) (?:the )?(?:same|one|this) turn\b", "in the same turn"),
    phrasing(r"(only after .*|^after .*) per turn\b", r"\1 in the same turn"),
    phrasing(r"(?<! is)\b (?:in|within) the (?:last|next|past) (?=\d)", " within "),
    phrasing(r"\bwithin an? ", "within 1 "),
    phrasing(r"\b(once|twice|times) (?:an?|each|every) (?=(?:turn|second|minute|hour|day)\b)", r"\1 per "),
    phrasing(r"\bevery time\b", "each time"),
    phrasing(r"\b(?:consecutively|back to back)\b", "in a row"),
    # --- counts and totals
    phrasing(rf"\b({'|'.join(_NUMBER_WORDS)})\b(?! of)", lambda word: str(_NUMBER_WORDS.index(word[1].lower()))),
    phrasing(r"^(call .*) (?:fewer|less) than (\d{1,9})(?= times)", _one_less),
    phrasing(r"\bonly (once|twice|\d+ times)", r"at most \1"),
    phrasing(r"^only call (<NAME>) (?=<TIMES>)", r"call \1 at most "),
    phrasing(r"^(?:must )?(call <NAME>) (once|twice|\d+ times)$", r"\1 exactly \2", r"\1 at most \2"),
    phrasing(r"^(call <NAME>) ((?:once|twice|\d+ times) (?:per|with the same) )", r"\1 at most \2"),
    phrasing(r"^(?:at most|<NOMORE>|<MUSTNOT> (?:exceed|(?:take|use|make) more than)) (\S+) (<TOTAL>)\b", r"total \2 is at most \1"),
    phrasing(r"^(?:at most|<NOMORE>) (\d+) calls (?:to|of) (<NAME>)", r"call \2 at most \1 times"),
    phrasing(r"^(?:at most|<NOMORE>) (\d+) (?!<TOTAL>|calls|seconds|minutes|dollars)(\w+?)s?(?: <WHOLE>)?$", r"call \2 at most \1 times", caveat="name"),
    phrasing(r"^limit (<NAME>) to (\d+) (?:times|calls)", r"call \1 at most \2 times"),
    phrasing(r"^limit (<NAME>) to ", r"call \1 at most "),
    phrasing(r"^(?:the )?(?:total )?(?:number of )?(<TOTAL>) |^the total ", lambda total: f"total {total[1] or ''} "),
    phrasing(r"^(total .+?) (?:<MUSTNOT> (?:exceed|be more than)|(?:is |<MUST> (?:be|stay) )?at most) ?", r"\1 is at most "),
    phrasing(r"^(total <COUNTED> is) (?:less than|fewer than|under|below|<) ?([\d,]{1,12})(?![\d.,])", _one_less),
    phrasing(r"^(total .+?) (?:is |<MUST> (?:be|stay) )?(?:less than|fewer than|under|below|<)(?!=) ?", r"\1 is less than "),
    phrasing(r"^(total (?!<COUNTED>).+) is less than ", r"\1 is at most ", caveat="bound"),
    phrasing(r"\b<NOMORE>\b", "at most"),
    phrasing(r"\b(?:not? (?:less|fewer) than|a minimum of)\b", "at least"),
    phrasing(r"(?<![\w$.,])(<NUMBER>) ?(?:dollars?|usd)(?!\w)", r"$\1"),
    # An argument is in whatever currency the tool takes. A cost is in dollars.
    phrasing(r"((?:\bwhere|^total \S+ of) .*?)(?:[¥€£](?=\d)|(?<=\d) ?(?:yen|euros?|円)(?!\w))", r"\1"),
    phrasing(r"(?<![\d.,])(\d{1,9})万(?![\d千])", r"\g<1>0000"),
    phrasing(r"(?<![\w.,])(\d{1,9})k\b", r"\g<1>000"),
    phrasing(r"(\d) ?回(?:まで)?", r"\1 times"),
)  # fmt: skip
