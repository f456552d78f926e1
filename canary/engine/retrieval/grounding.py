"""Which sentences of a reply follow from the passages that were retrieved for it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct

from canary.diagnostics import UnavailableError
from canary.engine.retrieval.passages import Passage
from canary.models.entailment import load_entailment_model
from canary.models.languages import is_english
from canary.prose.fact_extraction import FactSet
from canary.prose.sentences import Sentence, read_sentences

MAX_CLAIMS = 200
MAX_CONTEXT_CHARACTERS = 1_000_000
LEAST_ENTAILMENT = 0.5

_PREMISE_CHARACTERS = 900
"""The model reads 512 tokens, and is surest of a few sentences."""
_PREMISE_CHARACTERS_IN_OTHER_SCRIPTS = 400
_MOST_SOURCES = 4
_MOST_STRETCHES, _MOST_STRETCHES_WITHOUT_CLUE = 2, 12
_CITATION = re.compile(
    r"\s*(?:\[[^\[\]\n]{1,80}\](?!\()|(?<=\S)【[^【】\n]{1,80}】|[(（](?:sources?|出典)\s*[:：][^()（）\n]*[)）])", re.I
)
_SOURCE_LINE = re.compile(r"^\W*(?:sources?|references?|出典|参照|参考)\W{0,3}[:：].*$", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTION = re.compile(
    r"^(?:(?:according to|based on) (?:the|our) [\w ]{1,40}|yes|no|はい|いいえ|資料によ(?:ると|れば))[,、]\s*",
    re.IGNORECASE,
)


class Claim(Struct):
    text: str
    supported: bool = False
    lacking: str | None = None
    """A number, date, link or code of it that the context does not have."""
    closest: str | None = None
    """The sentence of the context that shares most with it."""


class Grounding(Struct, frozen=True):
    claims: list[Claim]
    model: str | None
    """None where no sentence needed one."""


def ground(reply: str, passages: Sequence[Passage], question: str = "") -> Grounding:
    """Raises UnavailableError if a model is needed and cannot be had. The figures of the question may be repeated."""
    sentences = _claims_in(reply)
    if len(sentences) > MAX_CLAIMS or sum(len(passage.text) for passage in passages) > MAX_CONTEXT_CHARACTERS:
        limit = f"{MAX_CLAIMS} sentences of reply and {MAX_CONTEXT_CHARACTERS:,} characters of context"
        raise UnavailableError(f"grounding is checked up to a limit of {limit}", hint="retrieve less, or ask a judge")
    sources = _Sources(passages)
    others = [*read_sentences(question), *(Sentence(own) for each in passages for own in each.ids)]
    facts = FactSet(fact for sentence in (*sources.sentences, *others) for fact in sentence.facts)
    copied = {sentence.identity for sentence in sources.sentences}
    claims, undecided = [], []
    for sentence in sentences:
        lacking = next((fact.text for fact in sentence.facts if not fact.incidental and fact not in facts), None)
        claims.append(claim := Claim(sentence.text, sentence.identity in copied, lacking, sources.closest(sentence)))
        if not (claim.supported or lacking):
            undecided.append((claim, sources.premises(sentence)))
    if not undecided:
        return Grounding(claims, None)
    model = load_entailment_model(None, english=is_english(reply) and all(is_english(each.text) for each in passages))
    for claim, premises in undecided:
        pairs = ([(premise, _ATTRIBUTION.sub("", claim.text))] for premise in premises)
        claim.supported = any(model.infer(pair)[0].entailment >= LEAST_ENTAILMENT for pair in pairs)
    return Grounding(claims, model.name)


def _claims_in(reply: str) -> list[Sentence]:
    """Headings, courtesies, questions and lists of sources claim nothing."""
    sentences = read_sentences(_CITATION.sub("", _SOURCE_LINE.sub("", reply)))
    stating = [each for each in sentences if not (each.is_aside or each.is_question)]
    return [each for each in stating if each.keys] or stating


class _Sources:
    """The sentences of the passages, and the few that each claim is held to."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.sentences: list[Sentence] = []
        self._stretches: list[list[int]] = []
        """Runs of one passage's sentences that fit in a premise."""
        self._openings: set[int] = set()
        for passage in passages:
            self._openings.add(len(self.sentences))
            room = 0
            for sentence in read_sentences(passage.text):
                if len(sentence.text) > room:
                    self._stretches.append([])
                    room = _PREMISE_CHARACTERS if is_english(passage.text) else _PREMISE_CHARACTERS_IN_OTHER_SCRIPTS
                room -= len(sentence.text)
                self._stretches[-1].append(len(self.sentences))
                self.sentences.append(sentence)
        counts = Counter(key for sentence in self.sentences for key in sentence.keys)
        self._weights = {key: math.log(1 + len(self.sentences) / count) for key, count in counts.items()}

    def closest(self, claim: Sentence) -> str | None:
        return next((self.sentences[number].text for number in self._covering(claim)), None)

    def premises(self, claim: Sentence) -> Iterator[str]:
        """The likeliest first: its closest sentence, those that cover its words, and then whole stretches."""
        covering = list(islice(self._covering(claim), _MOST_SOURCES))
        choices = []
        if covering:
            best = covering[0]
            lead_in = [] if best in self._openings else [best - 1]
            choices += [[best], sorted({*lead_in, *covering})]
        ranked = sorted(self._stretches, key=lambda stretch: -self._overlap(claim.keys, stretch))
        # With no word in common, as across two languages, nothing tells where to look.
        choices += ranked[: _MOST_STRETCHES if covering else _MOST_STRETCHES_WITHOUT_CLUE]
        for numbers in dict.fromkeys(map(tuple, choices)):
            yield " ".join(self.sentences[number].text for number in numbers)

    def _covering(self, claim: Sentence) -> Iterator[int]:
        """Each time, the sentence with most of the claim's words that are still uncovered. Rare words count more."""
        left = frozenset(claim.keys & self._weights.keys())
        while left:
            yield (best := max(range(len(self.sentences)), key=lambda number: self._overlap(left, [number])))
            left -= self.sentences[best].keys

    def _overlap(self, keys: frozenset[object], numbers: Sequence[int]) -> float:
        shared = {key for number in numbers for key in keys & self.sentences[number].keys}
        return math.fsum(self._weights[key] for key in shared)
