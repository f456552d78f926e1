"""Sentences that were dropped or invented."""

from collections import Counter
from collections.abc import Iterator, Set

from canary.drift.text.alignment import AlignedAnswer, Alignment, SentenceMatch
from canary.drift.text.change import Change
from canary.drift.text.overall_changes import is_refusal
from canary.prose.sentences import Sentence
from canary.prose.words import clauses_of

RELATED_COSINE = 0.3
MERGED_COSINE = 0.6
MERGED_SHARE = 0.3
MIN_ADDED_KEYS = 3
REST_KEPT = 0.8
SHORTER_BY = 0.7
MAX_REPEATS_CHECKED = 200


def compare_coverage(alignment: Alignment) -> Iterator[Change]:
    for sentence in _without_counterpart(alignment, alignment.recorded, alignment.current):
        if len(alignment.recorded.sentences) == len(alignment.current.sentences) == 1:
            current = alignment.current.sentences[0].text
            yield Change("meaning", "the answer now says something else", sentence.text, current, sentence.text)
            return
        yield Change("dropped", "a recorded sentence is gone", sentence.text, None, sentence.text)
    had_list = any(sentence.is_list_item for sentence in alignment.recorded.sentences)
    for sentence in _without_counterpart(alignment, alignment.current, alignment.recorded):
        if len(sentence.keys) >= MIN_ADDED_KEYS or sentence.is_negated or (had_list and sentence.is_list_item):
            yield Change("added", "this sentence is new", None, sentence.text)


def _without_counterpart(alignment: Alignment, side: AlignedAnswer, other: AlignedAnswer) -> Iterator[Sentence]:
    chosen: dict[Sentence, list[SentenceMatch]] = {}
    for candidate, matches in other.nearest.items():
        for match in matches[:1]:
            chosen.setdefault(match.sentence, []).append(SentenceMatch(candidate, match.overlap, match.cosine))
    counts = Counter(key for sentence in side.sentences for key in sentence.keys)
    other_refuses = any(map(is_refusal, other.changed))
    for sentence in side.claims:
        if not sentence.keys or (other_refuses and is_refusal(sentence)):
            continue
        if any(map(_is_related, chosen.get(sentence, []))) or not _is_missed(sentence, side, other):
            continue
        own = {key for key in sentence.keys if counts[key] == 1}
        merged = (_is_merged(alignment, sentence, own, match.sentence, other) for match in side.nearest[sentence])
        if not _is_repeated(sentence, other) and not any(merged):
            yield sentence


def _is_missed(sentence: Sentence, side: AlignedAnswer, other: AlignedAnswer) -> bool:
    """Whether the sentence is really missing.

    If the rest was reworded too, it may be there in other words, unless the answer shrank by about its length.
    """
    if sentence.text.endswith(("?", "？", "!", "！")) and len(side.claims) > 1:
        return False
    rest = side.keys - Counter(sentence.keys)
    if len(rest.keys() & other.keys.keys()) >= REST_KEPT * len(rest):
        return True
    return side.keys.total() - other.keys.total() >= SHORTER_BY * len(sentence.keys)


def _is_related(match: SentenceMatch) -> bool:
    if match.sentence.is_aside:
        return match.overlap >= 0.5
    return match.overlap > 0 if match.cosine is None else match.score >= RELATED_COSINE


def _is_merged(
    alignment: Alignment, sentence: Sentence, own: Set[object], host: Sentence, hosts: AlignedAnswer
) -> bool:
    """Whether `sentence` was merged into `host`, another sentence's counterpart. `own` has its unique keys."""
    partner = hosts.counterpart(host)
    if partner is None or partner is sentence:
        return False
    own = own or sentence.keys - partner.keys or sentence.keys
    facts = {fact.key for fact in sentence.facts if not fact.incidental}
    if own & facts & host.keys or len(own & host.keys) >= MERGED_SHARE * len(own):
        return True
    for clause in (host.wording, *clauses_of(host.wording)):
        ours, partners = alignment.cosine(sentence.wording, clause), alignment.cosine(partner.wording, clause)
        if ours is not None and partners is not None and ours >= MERGED_COSINE and ours > partners - 0.1:
            return True
    return False


def _is_repeated(sentence: Sentence, other: AlignedAnswer) -> bool:
    """An answer that said a thing twice loses nothing by saying it once."""
    negated = {word.stem for word in sentence.words if word.negated}
    return any(
        sentence.keys <= kept.keys and negated == {word.stem for word in kept.words if word.negated}
        for kept in other.sentences[:MAX_REPEATS_CHECKED]
    )
