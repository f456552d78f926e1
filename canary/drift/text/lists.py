"""A list within a sentence that lost or gained an item."""

import re
from collections import Counter
from collections.abc import Iterator

from canary.drift.text.alignment import AlignedAnswer
from canary.drift.text.tokens import NOUN, tokens_of
from canary.prose.sentences import Sentence
from canary.prose.words import read_words

MAX_ITEM_TOKENS = 4

_WORD = re.compile(r"[^\Wぁ-ゟ]+")
_ITEM = r"(?:\ [\w'-]+){1,3}"
_SEPARATOR = re.compile(
    rf"""(?<!ahead)(?<!try),?\ (?:and|or)\ (?!then\b)|\ ?[&/>→]\ ?
    |,(?=(?:{_ITEM},){{0,8}}{_ITEM},?\ (?:and|or)\ )
    |(?<={NOUN})(?:、?(?:と(?![申言思考呼])|や|・|および|及び|または|又は)、?|(?<!現在|通常|原則|場合|以降)(?<![際後時中上])、)
        (?=[おご]?{NOUN})""",
    re.VERBOSE,
)
# What stands before the first comma may only lead in: "For now, Visa and PayPal work."
_LEAD_IN = re.compile(
    r"^(?:(?:for|to|if|when|in|at|as|of|by|right|yes|no|sure|well|okay|ok)\b[^,]*|\w+ly),", re.IGNORECASE
)


def extra_item(longer: Sentence, shorter: Sentence, rest: AlignedAnswer) -> str | None:
    """The item that `longer` lists and `shorter` does not, unless `rest`, the answer of `shorter`, has it elsewhere."""
    text, other = (_LEAD_IN.sub("", sentence.skeleton) for sentence in (longer, shorter))
    separators = _SEPARATOR.findall(text)
    if len(separators) <= len(_SEPARATOR.findall(other)) or separators == ["、"]:
        return None
    if all(text.count(each) <= other.count(each) for each in separators):  # The item is there, in hiragana.
        return None
    extra = _counted(text)
    extra.subtract(_counted(other))
    if -extra or not 0 < extra.total() <= MAX_ITEM_TOKENS:
        return None
    item = next((item for item in _beside_separators(text) if _counted(item) == extra), "")
    said = {token for sentence in rest.changed for token in tokens_of(sentence.skeleton)}
    return item if any(word.keys and not said.issuperset(tokens_of(word.text)) for word in read_words(item)) else None


def _counted(text: str) -> Counter[str]:
    return Counter(tokens_of(_SEPARATOR.sub(" ", text)))


def _beside_separators(text: str) -> Iterator[str]:
    """Every short phrase that starts or ends at a separator, since nothing marks where the list itself does."""
    for separator in _SEPARATOR.finditer(text):
        left, right = text[: separator.start()], text[separator.end() :]
        yield from (right[: word.end()].strip() for word in list(_WORD.finditer(right))[: 2 * MAX_ITEM_TOKENS])
        yield from (left[word.start() :].strip() for word in list(_WORD.finditer(left))[: -2 * MAX_ITEM_TOKENS : -1])
