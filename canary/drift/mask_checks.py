"""Warns of drift masks that hide a whole answer, or match nothing."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from canary.diagnostics import Diagnostic, Place, Problems, UnavailableError, doubt
from canary.documents.suite import DriftSettings, Suite
from canary.drift.baseline import RecordedCase, RecordedSample
from canary.drift.text.answer import read_answer
from canary.drift.text.masks import mask_json
from canary.language.values import leaves
from canary.prose.sentences import MASK
from canary.running.selection import jobs_of
from canary.support.paths import JsonPath
from canary.wording import phrase

_UNMASKED = DriftSettings()


def mask_warnings(suite: Suite, *answers: Mapping[str, RecordedCase]) -> list[Diagnostic]:
    """`answers` map case keys to samples. Include the whole baseline, so that -k and --shard give the same warnings."""
    masked = {job.key: job.case.drift for job in jobs_of(suite) if job.case.drift.mask_places and not job.case.skip}
    samples = {key: [one for each in answers if key in each for one in each[key].samples] for key in masked}
    found = Problems()
    # The comparison reports a mask that takes too long.
    with suppress(UnavailableError):
        found.add(*_hiding_everything(masked, samples), *_hiding_nothing(masked, samples))
    return found.all


def _alone(mask: str | JsonPath) -> DriftSettings:
    return DriftSettings(mask_patterns=(mask,)) if isinstance(mask, str) else DriftSettings(mask_paths=(mask,))


def _hiding_everything(
    masked: Mapping[str, DriftSettings], samples: Mapping[str, list[RecordedSample]]
) -> Iterator[Diagnostic]:
    emptied: dict[str | JsonPath, list[str]] = {}
    for key, settings in masked.items():
        # Leave out masks that name a field: someone who names every field wants only the keys compared.
        broad = replace(settings, mask_paths=tuple(path for path in settings.mask_paths if not any(path)))
        for text in (sample.text for sample in samples[key][:1]):
            if not _left_of(text, broad) and _left_of(text, _UNMASKED):
                widest = min((mask for mask, _ in settings.mask_places), key=lambda one: _left_of(text, _alone(one)))
                emptied.setdefault(widest, []).append(key)
    for mask, (first, *others) in emptied.items():
        problem = phrase("doubt.mask.leaves_nothing", case=first, more=len(others) or None)
        yield doubt(problem, dict(masked[first].mask_places)[mask])


def _left_of(text: str, settings: DriftSettings) -> int:
    """The number of letters and digits left to compare after masking, not counting JSON keys."""
    answer = read_answer(text, settings)
    values = map(str, leaves(json.loads(answer.json_text))) if answer.json_text else ()
    return sum(len(re.sub(r"\W", "", part.replace(MASK, ""))) for part in chain([answer.prose], answer.code, values))


def _hiding_nothing(
    masked: Mapping[str, DriftSettings], samples: Mapping[str, list[RecordedSample]]
) -> Iterator[Diagnostic]:
    users: dict[tuple[str | JsonPath, Place], list[list[RecordedSample]]] = {}
    for key, settings in masked.items():
        for placed in settings.mask_places:
            users.setdefault(placed, []).append(samples[key])
    for (mask, place), by_case in users.items():
        # A case that has no answer yet may be the one that the mask is for.
        if all(by_case) and not _matches(mask, chain.from_iterable(by_case)):
            yield doubt(phrase("doubt.mask.matches_nothing"), place)


def _matches(mask: str | JsonPath, samples: Iterable[RecordedSample]) -> bool:
    alone = _alone(mask)
    for sample in samples:
        arguments = [call.args or {} for call in sample.tool_calls or ()]
        if any(read_answer(reply, alone) != read_answer(reply, _UNMASKED) for reply in sample.replies) or any(
            mask_json(args, alone.mask_patterns, alone.mask_paths) != args for args in arguments
        ):
            return True
    return False
