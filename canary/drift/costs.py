"""Drift in what an answer costs."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from canary.documents.suite import DriftSettings
from canary.drift.baseline import RecordedCase
from canary.results.check import Drift
from canary.results.run import Sample

DEFAULT_COST_DRIFT = 0.2

Gap = Literal["imported", "unknown before", "unknown now", "never known"]


def cost_gap(recorded: RecordedCase, samples: Sequence[Sample]) -> Gap | None:
    """Why the costs cannot be compared."""
    known_before = all(sample.cost_usd is not None for sample in recorded.samples)
    known_now = all(sample.cost_usd is not None for sample in samples)
    if recorded.imported:
        return "imported"
    if known_before:
        return None if known_now else "unknown now"
    return "unknown before" if known_now else "never known"


def cost_drift(key: str, recorded: RecordedCase, samples: Sequence[Sample], settings: DriftSettings) -> Drift | None:
    """Compares the mean cost now with the most expensive recorded sample. Only a rise counts."""
    allowed = DEFAULT_COST_DRIFT if settings.cost_drift is None else settings.cost_drift
    before = max(sample.cost_usd or 0 for sample in recorded.samples)
    now = fmean(sample.cost_usd or 0 for sample in samples)
    if round(now - before * (1 + allowed), 11) <= 0:
        return None
    rise = f"rose by {_percent(now / before - 1)}, more than the {_percent(allowed)} allowed" if before else "was 0"
    return Drift(key=key, kind="cost", message=f"the cost {rise}", recorded=_dollars(before), current=_dollars(now))


def _percent(share: float) -> str:
    return f"{round(share * 100, 1):g}%"


def _dollars(amount: float) -> str:
    return f"${amount:.9f}".rstrip("0").rstrip(".")
