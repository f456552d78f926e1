"""Steps as reports show them."""

import json
from typing import Any

from canary.results.common import StepView
from canary.support.redaction import excerpt
from canary.traces.step import Step

SHOWN_CHARACTERS = 500


def view(step: Step, limit: int = SHOWN_CHARACTERS) -> StepView:
    shown = StepView(step=step.index, line=step.line or None, kind="other")
    if step.tool is not None:
        shown.kind, shown.tool, shown.failed = "tool_call", step.tool, step.failed
        shown.text = _short({} if step.args is None else step.args, limit)
        explained = step.error and step.error is not True
        outcome = step.error if explained and step.result in (None, "") else step.result
        shown.result = None if outcome is None else _short(outcome, limit)
    elif step.role in ("user", "assistant"):
        shown.kind = "user" if step.role == "user" else "assistant"
        shown.text = _short(step.content or "", limit)
    else:
        shown.text = _short(f"{step.role} message" if step.role else step.type, limit)
    return shown


def _short(value: Any, limit: int) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return excerpt(text, limit)
