"""Facts and names that were replaced, lost or invented."""

import re
from collections.abc import Iterator

from canary.drift.text.alignment import AlignedAnswer, Alignment, overlap
from canary.drift.text.change import Change
from canary.prose.fact import COUNT, Fact
from canary.prose.fact_extraction import FactSet
from canary.prose.lexicon import stem
from canary.prose.sentences import Sentence
from canary.prose.words import FUNCTION_WORDS, abbreviates
from canary.support.redaction import excerpt

SAME_SUBJECT = 0.75
RELATED = 0.25
MAX_ITEMS_COUNTED = 10
RELATED_COSINE = 0.5

_CAPITALISED = re.compile(r"(?<![A-Za-zÀ-ɏ'])[A-ZÀ-Þ][A-Za-zÀ-ɏ]+")
_STARTS_PHRASE = re.compile(r"(?:^|[:;\"(—–-])\s*$")
_JAPANESE_NAME = re.compile(
    r"(?<![\u3400-\u9fffァ-ー])(?!客様|皆様|皆さん|同様|仕様|模様|多様)[\u3400-\u9fffァ-ー]{1,8}"
    r"(?:様|さん|氏|[都府県市区]|駅|空港|銀行|支店|大学|病院|運輸|急便|郵便|株式会社)(?![\u3400-\u9fff])"
)


def compare_facts(alignment: Alignment) -> Iterator[Change]:
    recorded, current = alignment.recorded, alignment.current
    recorded_facts, current_facts = _all_facts(recorded), _all_facts(current)
    replaced: set[Fact] = set()
    for before, after in alignment.pairs():
        # A fact that is still stated elsewhere has changed only if this is plainly the same sentence.
        same_sentence = alignment.are_mutual(before, after) and _share_words(before, after) >= SAME_SUBJECT
        for old, new in _replacements(before, after):
            vanished, appeared = old not in current_facts, new not in recorded_facts
            if (same_sentence or (vanished and appeared)) and not {old, new} <= replaced:
                replaced |= {old, new}
                message = f"{excerpt(old.text)} became {excerpt(new.text)}"
                subject, sure = _subject(old, before), old.measure == new.measure
                yield Change(old.kind, message, before.text, after.text, subject, disputed=sure, certain=True)
    for sentence, lost in _unmatched(recorded, current_facts, replaced):
        if _may_be_in_words(lost, sentence, alignment):
            continue
        message = f"{excerpt(lost.text)} is gone"
        yield Change(lost.kind, message, sentence.text, _text(recorded.counterpart(sentence)), _subject(lost, sentence))
    for sentence, gained in _unmatched(current, recorded_facts, replaced):
        if not _may_stand_for_words(gained, sentence, alignment):
            yield Change(
                gained.kind, f"{excerpt(gained.text)} is new", _text(current.counterpart(sentence)), sentence.text
            )


def _may_be_in_words(fact: Fact, sentence: Sentence, alignment: Alignment) -> bool:
    """Whether a lost 1 or 2 may have become a word, such as "whole" or "a couple"."""
    after = alignment.recorded.counterpart(sentence)
    is_small = fact.measure in (COUNT, "duration") and fact.figure in (1, 2)
    return is_small and after is not None and not after.is_aside and bool(alignment.current.words_lost(after))


def _may_stand_for_words(fact: Fact, sentence: Sentence, alignment: Alignment) -> bool:
    """Whether a new quantity may only count what follows ("these two things") or restate words ("around the clock")."""
    before = alignment.current.counterpart(sentence)
    if not before or before.is_aside:
        return False
    if fact.measure == COUNT:
        return (not fact.text.isdigit() or fact.figure == 1) and (fact.figure or 0) < MAX_ITEMS_COUNTED
    return fact.measure in ("percent", "duration") and len(alignment.recorded.words_lost(before)) > 1


def _subject(fact: Fact, sentence: Sentence) -> str:
    return f"{fact.text} in {sentence.text}"


def _text(sentence: Sentence | None) -> str | None:
    return sentence.text if sentence else None


def _all_facts(side: AlignedAnswer) -> FactSet:
    return FactSet(fact for sentence in side.sentences for fact in sentence.facts)


def _share_words(before: Sentence, after: Sentence) -> float:
    ours, theirs = ({key for word in sentence.words for key in word.keys} for sentence in (before, after))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1


def _replacements(before: Sentence, after: Sentence) -> Iterator[tuple[Fact, Fact]]:
    before_facts, after_facts = FactSet(before.facts), FactSet(after.facts)
    lost = [fact for fact in before.facts if fact not in after_facts]
    gained = [fact for fact in after.facts if fact not in before_facts]
    for old in lost:
        same_measure = [new for new in gained if new.measure == old.measure and not _both_vague(old, new)]
        same_kind = [new for new in gained if new.kind == old.kind and not old.incidental and not new.incidental]
        if candidates := same_measure or same_kind:
            gained.remove(candidates[0])
            yield old, candidates[0]


def _both_vague(old: Fact, new: Fact) -> bool:
    """Replacing "both" with "first" is not a change of number."""
    return (
        old.incidental and new.incidental and old.measure == "count" and not {old.text, new.text} <= {"once", "twice"}
    )


def _unmatched(side: AlignedAnswer, others: FactSet, explained: set[Fact]) -> Iterator[tuple[Sentence, Fact]]:
    for sentence in side.claims:
        for fact in sentence.facts:
            if not fact.incidental and fact not in others and fact not in explained:
                yield sentence, fact


def compare_names(alignment: Alignment) -> Iterator[Change]:
    """A name may be left out or spelled in full, so only a name that was replaced by another is a change."""
    recorded, current = _Vocabulary(alignment.recorded), _Vocabulary(alignment.current)
    for before, after in alignment.pairs(asides=True):
        if alignment.are_mutual(before, after) or _are_related(before, after, alignment):
            lost = [name for name in _names(before) if name not in current and name not in _names(after)]
            gained = [name for name in _names(after) if name not in recorded]
            if lost and gained and not abbreviates(lost[0], gained[0]):
                message = f"{excerpt(' '.join(lost))} became {excerpt(' '.join(gained))}"
                subject = f"{lost[0]} in {before.text}"
                yield Change("name", message, before.text, after.text, subject, disputed=True, certain=True)


def _are_related(before: Sentence, after: Sentence, alignment: Alignment) -> bool:
    return overlap(before, after) >= RELATED or (alignment.cosine(before.wording, after.wording) or 0) >= RELATED_COSINE


class _Vocabulary:
    def __init__(self, side: AlignedAnswer) -> None:
        self._stems = {part for each in side.sentences for word in each.words for part in word.stem.split("_")}
        self._text = " ".join(sentence.wording for sentence in side.sentences)

    def __contains__(self, name: str) -> bool:
        if name.isupper():  # An acronym has no stem: "UPS" is not "up".
            return bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", self._text, re.IGNORECASE))
        return stem(name.lower()) in self._stems if _CAPITALISED.match(name) else name.rstrip("様さん氏") in self._text


def _names(sentence: Sentence) -> list[str]:
    if sentence.is_heading:
        return []
    text = sentence.skeleton
    names = [
        match[0]
        for match in _CAPITALISED.finditer(text)
        if match[0].lower() not in FUNCTION_WORDS and not _only_starts_phrase(text, match)
    ]
    return names + _JAPANESE_NAME.findall(text)


def _only_starts_phrase(text: str, word: re.Match[str]) -> bool:
    if not word[0].istitle() or re.match(" ?[A-Zぁ-ヿ]", text[word.end() :]):
        return False
    return bool(_STARTS_PHRASE.search(text[: word.start()]))
