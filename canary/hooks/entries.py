"""A step of a session, with what is known of how it ended."""

import re
from hashlib import sha256
from typing import Literal, TypeAlias

from msgspec import Struct, json

from canary.traces.step import Step

Progress: TypeAlias = Literal["done", "running", "unknown"]
"""`unknown` means that the call has ended, but it is not known whether it failed."""

_STILL_RUNNING = re.compile(
    r"(?:Chunk ID: \w+\n)?Wall time: .*\nProcess running with session ID"  # Codex
    r"|(?:<untrusted_context>\n)?Command [^\n]{0,100}\b(?:in|to|to the) background\b|Command was manually backgrounded"
).match


class HistoryEntry(Struct, gc=False):
    step: Step
    digest: str
    """A hash of the message's text, or of the call's tool and arguments, before masking."""
    progress: Progress = "done"
    transcript: str | None = None
    """For a subagent's call, the subagent's own transcript, in which the outcome will appear."""

    @property
    def is_open(self) -> bool:
        return self.progress != "done"


def entry_of(step: Step) -> HistoryEntry:
    content = [step.tool, step.args] if step.tool else [step.role, "".join((step.content or "").split())]
    digest = sha256(json.encode(content, order="sorted")).hexdigest()[:16]
    is_unanswered = step.result is None or (type(step.result) is str and _STILL_RUNNING(step.result))
    return HistoryEntry(step, digest, "running" if step.tool and not step.failed and is_unanswered else "done")
