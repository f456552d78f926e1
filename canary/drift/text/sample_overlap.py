"""Whether recorded samples agree on enough to be worth checking against. It needs no model."""

from collections.abc import Collection
from statistics import median

from canary.documents.suite import DriftSettings
from canary.drift.text.answer import read_answer
from canary.drift.text.overall_changes import is_refusal
from canary.prose.sentences import read_sentences

MIN_SHARED = 0.25


def share_little(samples: Collection[str], settings: DriftSettings) -> bool:
    answers = {read_answer(sample, settings) for sample in samples}
    if len(answers) < 2 or all(answer.json_form for answer in answers):  # The shape of JSON is enforced.
        return False
    read = [read_sentences(answer.whole, settings.ignore) for answer in answers]
    if any(refusals := [any(map(is_refusal, sentences)) for sentences in read]):
        return not all(refusals)
    claims = [[sentence for sentence in sentences if not sentence.is_aside] for sentences in read]
    keys = [{key for claim in each for key in claim.keys} for each in claims]
    shared = set.intersection(*keys)
    if any(fact.key in shared for claim in claims[0] for fact in claim.facts if not fact.incidental):
        return False
    size = median(map(len, keys))
    # One word in common is only the topic.
    return len(shared) < max(MIN_SHARED * size, min(size, 2))
