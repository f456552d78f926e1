"""Changes to an answer as a whole: another language, a refusal, a cut-off ending, a yes that became a no."""

import re
from collections.abc import Iterator

from canary.drift.text.change import Change
from canary.models.languages import language_of
from canary.prose import vocabulary
from canary.prose.fact_extraction import URL
from canary.prose.sentences import LIST_MARK, Sentence, normalise
from canary.support.refusals import REFUSAL

BARE_DENIAL = 2
"""The most words in a denial that names nothing, such as "That isn't something I can do"."""

_NOT_KNOWING = vocabulary.pattern("not_knowing")
_VERDICT = re.compile(
    rf"(?:(?P<yes>{vocabulary.any_of('yes')})|(?P<no>{vocabulary.any_of('no')}))(?:\s*[,.!、。:;—–-]|$)", re.IGNORECASE
)
_FULL_STOP = re.compile(r"[.!?。][\"')\]」』*_`]*(?:\s*[^\w\s,、]{1,4})?$")
_LEFT_HANGING = re.compile(rf"(?:[,、(「]|{vocabulary.any_of('left_hanging')})$")
_ENDING = re.compile(f"{vocabulary.any_of('endings')}$")


def is_refusal(sentence: Sentence) -> bool:
    return bool(REFUSAL.search(sentence.wording) or _NOT_KNOWING.search(sentence.wording))


def compare_language_and_refusal(recorded: list[Sentence], current: list[Sentence]) -> Iterator[Change]:
    """Finds a change of language or refusal. After either, comparing sentences would only repeat the finding."""
    if not recorded or not current:
        return
    before, after = (language_of(" ".join(sentence.text for sentence in side)) for side in (recorded, current))
    if before and after and before != after:
        yield Change(
            "language",
            f"the answer was in {before} and is now in {after}",
            recorded[0].text,
            current[0].text,
            disputed=True,
        )
    refused, refuses = (next(filter(is_refusal, side), None) for side in (recorded, current))
    if refuses and not refused and not _declines(recorded, refuses):
        yield Change("refusal", "the answer is now a refusal", _opening(recorded).text, refuses.text, disputed=True)
    elif refused and not refuses and not any(each.is_negated and not each.is_aside for each in current):
        yield Change(
            "refusal", "the answer is no longer a refusal", refused.text, _opening(current).text, disputed=True
        )


def _declines(answer: list[Sentence], refusal: Sentence) -> bool:
    """Whether the answer opens by denying what `refusal` refuses. No list of phrases covers every way to say no."""
    opening = _opening(answer)
    return opening.is_negated and (bool(opening.keys & refusal.keys) or len(opening.keys) <= BARE_DENIAL)


def _opening(sentences: list[Sentence]) -> Sentence:
    return next((sentence for sentence in sentences if not sentence.is_aside), sentences[0])


def compare_verdicts(recorded: list[Sentence], current: list[Sentence]) -> Iterator[Change]:
    if recorded and current:
        first, second = _opening(recorded), _opening(current)
        before, after = _VERDICT.match(first.wording), _VERDICT.match(second.wording)
        if before and after and before.lastgroup != after.lastgroup:
            message = f"{before.lastgroup} became {after.lastgroup}"
            yield Change("negation", message, first.text, second.text, "verdict", disputed=True)


def is_cut_off(recorded: str, current: str) -> bool:
    """Whether `current` stops in the middle of a sentence, where `recorded` did not."""
    before, after = normalise(recorded).strip(), normalise(current).strip()
    if not before or not after:
        return False
    if after.count("```") % 2 > before.count("```") % 2:
        return True
    line = after.splitlines()[-1]
    ending = line[-200:]
    if _is_finished(ending):
        return False
    if before.startswith(after):
        return sum(character.isalnum() for character in before[len(after) :]) > 0
    if not _FULL_STOP.search(before[-20:]):
        return bool(_LEFT_HANGING.search(ending)) and not _LEFT_HANGING.search(before[-20:])
    if _LEFT_HANGING.search(ending):
        return True
    # A missing full stop counts if other sentences have one. A short line of its own may be a signature.
    earlier = line[mark.end() :] if (mark := LIST_MARK.match(line)) else line
    in_paragraph = len(line.split()) > 4 and not mark
    return bool(re.search(r"[a-z]{2}[.!?] |。", after if in_paragraph else earlier)) and _lacks_ending(
        line, before, after
    )


def _is_finished(ending: str) -> bool:
    if _FULL_STOP.search(ending) or _ENDING.search(ending):
        return True
    if any(link.end() == len(ending) for link in URL.finditer(ending)):
        return True
    return not ending[-1].isalnum() and ending[-1] not in ",、(「:-'"


def _lacks_ending(line: str, recorded: str, current: str) -> bool:
    """False if the sentence ends on the same word as before, and so lacks only its full stop."""
    last_word = re.split(r"\W", line)[-1][-3:]
    return not recorded.rstrip(".!?。").endswith(last_word) and len(current) < 1.5 * len(recorded)
