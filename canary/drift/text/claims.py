"""Whether what each answer says follows from the other, by an inference model."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from canary.drift.text.alignment import AlignedAnswer, Alignment
from canary.drift.text.change import Change
from canary.drift.text.disputes import share_a_topic, with_disputes
from canary.models.entailment import Inference
from canary.prose.fact_extraction import FactSet
from canary.prose.sentences import Sentence
from canary.prose.words import words_missing

UNSUPPORTED = 0.03
SUPPORTED = 0.3
"""For an entailment score between UNSUPPORTED and SUPPORTED, the rule-based comparisons decide."""
CONTRADICTED = 0.5
CONFLICTING = 0.9
PREMISES = (1, 3)
"""The nearest sentence is tried first, then the nearest three, since a claim may have been split."""

Question = tuple[str, str]
"""A premise and a claim."""
Infer = Callable[[Sequence[Question]], list[Inference]]


def judged_by_inference(
    changes: Sequence[Change], alignment: Alignment, infer: Infer, *, only_conflicts: bool
) -> list[Change]:
    """Drops the uncertain changes that the model refutes, and adds the changes that only the model finds."""
    recorded, current = alignment.recorded, alignment.current
    claims, new_claims = recorded.claims, current.claims
    if only_conflicts:
        disputed = {change.recorded for change in changes if change.disputed}
        pairs = ((claim, recorded.counterpart(claim)) for claim in claims)
        claims = [claim for claim, after in pairs if after and (claim.text in disputed or share_a_topic(claim, after))]
        new_claims = []
    forward, backward = _inferences(claims, recorded, current, infer), _inferences(new_claims, current, recorded, infer)
    support = {claim.text: each.entailment for claim, each in (*forward.items(), *backward.items())}
    kept = [change for change in changes if not _is_overruled(change, support)]
    told = {text for change in kept if change.score is None for text in (change.recorded, change.current)}
    found = []
    for claim, inference in forward.items():
        nearest = recorded.nearest[claim][0].sentence.text
        if inference.entailment >= UNSUPPORTED:
            continue
        if inference.contradiction >= CONTRADICTED:
            sure = inference.contradiction >= CONFLICTING and _is_mutual(
                claim, recorded.nearest[claim][0].sentence, infer
            )
            message = "the answer contradicts a recorded claim"
            found.append(Change("contradiction", message, claim.text, nearest, claim.text, disputed=sure))
        elif claim.text not in told:
            found.append(Change("unsupported", "a recorded claim no longer follows", claim.text, nearest, claim.text))
    told |= {change.current for change in found}
    for claim, inference in backward.items():
        if inference.entailment < UNSUPPORTED and claim.text not in told:
            nearest = current.nearest[claim][0].sentence.text
            found.append(Change("added", "this does not follow from the recorded answer", nearest, claim.text))
    return [*kept, *with_disputes(found, alignment)]


def _is_mutual(claim: Sentence, nearest: Sentence, infer: Infer) -> bool:
    """A true contradiction holds both ways, and a model's mistake seldom does."""
    return infer([_question([claim], nearest)])[0].contradiction >= CONTRADICTED


def _is_overruled(change: Change, support: Mapping[str, float]) -> bool:
    about = support if change.score is not None else support.keys() & {change.recorded, change.current}
    return not change.certain and min((support[text] for text in about), default=0) >= SUPPORTED


def _inferences(
    claims: Sequence[Sentence], side: AlignedAnswer, other: AlignedAnswer, infer: Infer
) -> dict[Sentence, Inference]:
    """For each claim, the most favourable inference from the other answer's nearest sentences."""
    best = {claim: Inference(0, 1) for claim in claims if side.nearest[claim] and not _is_kept_item(claim, other)}
    fewer = 0
    for count in PREMISES:
        claims = [claim for claim in best if best[claim].entailment < SUPPORTED and len(side.nearest[claim]) > fewer]
        premises = (other.in_order(match.sentence for match in side.nearest[claim][:count]) for claim in claims)
        for claim, new in zip(claims, infer(list(map(_question, premises, claims))), strict=True):
            old = best[claim]
            best[claim] = Inference(max(old.entailment, new.entailment), min(old.contradiction, new.contradiction))
        fewer = count
    return best


def _is_kept_item(claim: Sentence, other: AlignedAnswer) -> bool:
    """Whether a list item's words are all still there. The model finds no support for such sentence fragments."""
    return (
        claim.is_list_item
        and not claim.facts
        and not claim.text.endswith((".", "。"))
        and not words_missing(claim.words, other.words)
    )


def _question(premises: Iterable[Sentence], claim: Sentence) -> Question:
    return " ".join(_respelled(premise, claim) for premise in premises), claim.wording


def _respelled(premise: Sentence, claim: Sentence) -> str:
    """Rewrites the premise's facts as the claim spells them: a small model does not know that 60 minutes is an hour."""
    text = premise.wording
    for fact in premise.facts:
        same = (other.text for other in claim.facts if other.measure == fact.measure and other in FactSet([fact]))
        if not fact.incidental and (spelling := next(same, None)):
            written = rf"(?<![0-9A-Za-z]){re.escape(fact.text)}(?![0-9A-Za-z])"
            text = re.sub(written, spelling.replace("\\", ""), text, count=1)
    return text
