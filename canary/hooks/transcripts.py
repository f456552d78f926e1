"""Reads what hook events leave out from the agent's transcript, with the same readers as `trace`."""

import re
import time
from collections import defaultdict, deque
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from canary.diagnostics import InputError
from canary.hooks.agents import Agent
from canary.hooks.entries import HistoryEntry, entry_of
from canary.language import ir
from canary.traces.step import Segment

RECENT_BYTES = 8 * 2**20
"""How far back a call is looked for by its id."""

_EXITED_WELL = re.compile(rb'"(?:item_completed|exec_command_end)".*[,{] ?"exit_code": ?0[,}]').search
_ABOUT_CALLS = (
    *(ir.Never, ir.Precedence, ir.Ban, ir.Response, ir.Order),
    *(ir.Provenance, ir.Count, ir.Distinct, ir.Position, ir.Budget),
)
_USAGE = ("cost", "tokens", "input tokens", "output tokens")


def counts_usage(rule: ir.Rule) -> bool:
    return isinstance(rule.body, ir.Budget) and rule.body.quantity in _USAGE


def needs_transcript(rule: ir.Rule) -> bool:
    """Whether the rule needs more than events give: prompts, calls and a turn's last reply. Unknown kinds do."""
    body = rule.body
    if any(ir.find(body, ir.Judged)):
        return True
    if isinstance(body, ir.Never) and isinstance(body.act, ir.Message):
        return False
    return (
        not isinstance(body, _ABOUT_CALLS)
        or counts_usage(rule)
        or (isinstance(body, ir.Budget) and body.quantity in ("steps", "duration"))
        or any(message.role == "assistant" or message.agrees for message in ir.find(body, ir.Message))
        or any(window.unit == "steps" for window in ir.find(body, ir.Window))
        or any(field.root == "step" for field in ir.find(body, ir.Field))
    )


def read_transcript(agent: Agent, path: Path | None, *, priced: bool = False) -> list[HistoryEntry] | None:
    """None if there is no transcript, and an empty list if it has no steps yet."""
    if path is None or not path.is_file():
        return None
    from canary.traces.log import Options
    from canary.traces.reading import NoStepsError, read_log

    def read() -> list[HistoryEntry]:
        try:
            return _entries(read_log(path, Options(agent.log_format, priced=priced), warn=lambda doubt: None))
        except NoStepsError:
            return []

    try:
        return read()
    except InputError:
        # The agent may have been in the middle of writing a line.
        time.sleep(0.1)
        return read()


def look_up(agent: Agent, path: Path | None, call_ids: Iterable[str]) -> dict[str, HistoryEntry]:
    """Finds calls by id in the last RECENT_BYTES of the transcript. Those that are not there are left out."""
    if path is None or not path.is_file():
        return {}
    from canary.traces.reading import read_bytes_log

    with path.open("rb") as file:
        file.seek(max(file.seek(0, 2) - RECENT_BYTES, 0))
        recent = file.read()
    found = {}
    for call_id in call_ids:
        lines = _lines_with(f'"{call_id}"'.encode(), recent)
        try:
            log = read_bytes_log(b"".join(lines), path.name, warn=lambda _: None, format=agent.log_format, priced=False)
            calls = [entry for entry in (_entries(log) if lines else ()) if entry.step.id == call_id]
        except InputError:
            continue
        if calls:
            found[call_id] = calls[-1]
            if len(calls) == 1 and any(map(_EXITED_WELL, lines)):
                calls[0].progress = "done"
    return found


def _lines_with(text: bytes, data: bytes) -> list[bytes]:
    """The complete JSON lines that contain `text`."""
    lines, end = [], 0
    while (at := data.find(text, end)) >= 0 and (end := data.find(b"\n", at) + 1):
        lines.append(data[data.rfind(b"\n", 0, at) + 1 : end])
    return [line for line in lines if line.startswith(b"{")]


def _entries(segments: Iterable[Segment]) -> list[HistoryEntry]:
    return [entry_of(step) for segment in segments for step in segment.steps]


def counterparts(logged: list[HistoryEntry], known: list[HistoryEntry]) -> list[int | None]:
    """For each known entry, its position in `logged`, matched by id, or else by content in order."""
    by_id: defaultdict[object, deque[int]] = defaultdict(deque)
    by_content: defaultdict[object, deque[int]] = defaultdict(deque)
    for position, entry in enumerate(logged):
        by_id[entry.step.id].append(position)
        if not entry.step.refused_by_policy:
            by_content[entry.digest].append(position)
    waiting = (by_content[entry.digest] if entry.step.id is None else by_id[entry.step.id] for entry in known)
    return [positions.popleft() if positions else None for positions in waiting]


def merged(logged: list[HistoryEntry], known: list[HistoryEntry]) -> list[HistoryEntry]:
    """The transcript's entries, plus the known entries that it does not have yet.

    Calls at the end of the transcript for which no event has come are left out, since they have not started.
    """
    places = counterparts(logged, known)
    last_matched = max((number for number, place in enumerate(places) if place is not None), default=-1)
    steps, added, cursor = list(logged), defaultdict(list), -1
    for number, (entry, place) in enumerate(zip(known, places, strict=True)):
        if place is not None:
            cursor = max(cursor, place)
            steps[place] = _with_outcome(logged[place], entry)
        elif entry.step.tool or number > last_matched:
            added[cursor if number < last_matched else len(logged) - 1].append(entry)
    told = set(places)
    last_ended = max((at for at, entry in enumerate(logged) if not entry.is_open or entry.step.result), default=-1)
    whole = added[-1]
    for place, entry in enumerate(steps):
        if place <= last_ended or place in told:
            whole.append(entry)
        whole += added.get(place, ())
    return whole


def _with_outcome(logged: HistoryEntry, known: HistoryEntry) -> HistoryEntry:
    """The logged entry with the known outcome, under the id that events use (none for Gemini CLI)."""
    step = replace(logged.step, id=known.step.id)
    if logged.is_open:
        step.result, step.error, step.failed = known.step.result, known.step.error, known.step.failed
    return HistoryEntry(step, logged.digest, known.progress if logged.is_open else "done")
