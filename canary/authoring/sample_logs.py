"""What sample logs hold: their tools, the fields of each, the values of those, and the words of messages."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from canary.diagnostics import Diagnostic
from canary.engine.fields import step_reader
from canary.engine.probes import fields_of
from canary.language import ir
from canary.language.names import includes
from canary.language.text_search import comparable
from canary.language.values import leaves
from canary.language.verdicts import Undecided
from canary.traces.log import Options
from canary.traces.log_files import find_logs
from canary.traces.reading import log_name, read_log
from canary.traces.step import Segment, Step

MAX_STEPS = 50_000
CALLS_FOR_FIELDS = 200


class SampleLogs:
    """Sample logs held in memory, since an editor runs the policy on them after every keystroke."""

    def __init__(self, traces: Iterable[list[Step]] = ()) -> None:
        self.traces = list(traces)
        self.warnings: list[Diagnostic] = []
        self.is_cut = False
        self.calls: dict[str, list[Step]] = defaultdict(list)
        self._fields: dict[str, set[ir.Field]] = {}
        self._words: dict[str, dict[str, None]] = {}
        for step in (step for trace in self.traces for step in trace if step.tool):
            for name in filter(None, (step.tool, step.also_named)):
                self.calls[name].append(step)

    def tools_among(self, tools: ir.Tools) -> list[str]:
        return [name for name, calls in self.calls.items() if includes(tools, name, calls[0].also_named)]

    def fields(self, tool: str) -> set[ir.Field]:
        if tool not in self._fields:
            self._fields[tool] = {field for call in self.calls[tool][:CALLS_FOR_FIELDS] for field in fields_of(call)}
        return self._fields[tool]

    def values(self, tools: ir.Tools, field: ir.Field) -> list[Any]:
        """The distinct values of `field` in calls of `tools`, with lists and objects flattened."""
        read = step_reader(field)
        found = (read(call) for tool in self.tools_among(tools) for call in self.calls[tool])
        inner = (leaf for value in found if type(value) is not Undecided for leaf in leaves(value))
        return list({(type(value), value): value for value in inner}.values())

    def words(self, role: str) -> dict[str, None]:
        if role not in self._words:
            said = (step.content or "" for trace in self.traces for step in trace if step.role == role)
            self._words[role] = {word: None for text in said for word in re.findall(r"[a-z]{3,30}", comparable(text))}
        return self._words[role]


def read_sample_logs(arguments: Iterable[Path], options: Options) -> SampleLogs:
    """The first MAX_STEPS steps of files and folders. Raises InputError."""
    warnings: list[Diagnostic] = []
    traces: defaultdict[tuple[str, str], list[Step]] = defaultdict(list)
    steps = 0

    def segments() -> Iterator[tuple[str, Segment]]:
        for log in find_logs(list(map(str, arguments)), warnings.append):
            yield from ((log_name(log), each) for each in read_log(log, options, warn=warnings.append))

    for name, segment in segments():
        traces[name, segment.trace_id] += segment.steps
        if (steps := steps + len(segment.steps)) > MAX_STEPS:
            break
    sample = SampleLogs(traces.values())
    sample.warnings, sample.is_cut = warnings, steps > MAX_STEPS
    return sample
