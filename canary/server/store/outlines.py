"""What a report's timeline still tells of a trace whose whole steps never came."""

from collections.abc import Sequence

from canary.auditing.whole_steps import KeptSteps
from canary.results.common import StepView
from canary.support.redaction import MASK
from canary.traces.lenient_json import parsed
from canary.traces.step import Step
from canary.traces.views import SHOWN_CHARACTERS


def outline_of(timeline: Sequence[StepView]) -> KeptSteps:
    """A mask stands for the rest of each text that was cut."""
    steps = list(map(_step, timeline))
    return KeptSteps(steps=steps, masked=with_masks(steps), outline=True)


def with_masks(steps: Sequence[Step]) -> list[int]:
    return [number for number, step in enumerate(steps, 1) if MASK in repr(step)]


def _step(view: StepView) -> Step:
    text, line = _marked(view.text), view.line or 0
    if view.kind in ("user", "assistant"):
        return Step("message", role=view.kind, content=text, line=line)
    if view.kind == "other":
        return Step(text or "other", line=line)
    result = view.result and parsed(_marked(view.result))
    return Step("tool_call", view.tool or "", args=parsed(text or "{}"), result=result, failed=view.failed, line=line)


def _marked(text: str) -> str:
    return text + MASK if len(text) >= SHOWN_CHARACTERS and text.endswith("…") else text
