"""Drift in what an agent does. Only what every recorded sample agrees on is enforced."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from canary.diagnostics import counted
from canary.documents.suite import DriftSettings
from canary.drift.text.masks import mask_json
from canary.results.run import ToolCall
from canary.results.stored import encode_json
from canary.support.paths import path_text
from canary.support.redaction import excerpt

ArgumentPath = tuple[str | int, ...]
Arguments = dict[ArgumentPath, str]
"""Each value within a call's arguments, as JSON."""
Calls = dict[str, list[Arguments]]
"""The arguments of each call, by tool."""

_ABSENT = "(absent)"


class ToolChange(NamedTuple):
    message: str
    recorded: str
    current: str


def tool_changes(
    recorded: Sequence[list[ToolCall] | None], current: list[ToolCall] | None, settings: DriftSettings
) -> list[ToolChange]:
    """None in place of a list of calls means that the bot returned no trace."""
    if all(calls is None for calls in recorded):
        return []
    samples = [calls or [] for calls in recorded]
    if current is None:
        message = "the bot no longer hands back its tool calls"
        return [ToolChange(message, _sequence(samples[0]), "(no trace)")] if all(samples) else []
    before, now = [_by_tool(calls, settings) for calls in samples], _by_tool(current, settings)
    messages = list(_count_changes(before, now)) or _order_change(samples, current)
    messages += _outcome_changes(samples, current)
    changes = [ToolChange(message, _sequence(samples[0]), _sequence(current)) for message in messages]
    for tool, calls in now.items():
        changes += _argument_changes(tool, [sample[tool] for sample in before if tool in sample], calls)
    return changes


def _sequence(calls: list[ToolCall]) -> str:
    return excerpt(", ".join(call.tool + " (failed)" * bool(call.failed) for call in calls), 500) or "(no calls)"


def _count_changes(before: list[Calls], now: Calls) -> Iterator[str]:
    for tool in dict.fromkeys([*before[0], *now]):
        counts, count = {len(sample.get(tool, ())) for sample in before}, len(now.get(tool, ()))
        if count and counts == {0}:
            yield f"{tool} is called now, and was not before"
        elif not count and 0 not in counts:
            yield f"{tool} is no longer called"
        elif len(counts) == 1 and count not in counts:
            yield f"the number of calls to {tool} went from {counts.pop()} to {count}"


def _outcome_changes(samples: list[list[ToolCall]], current: list[ToolCall]) -> Iterator[str]:
    """Reports nothing for a tool whose outcomes the baseline did not record."""
    for tool in dict.fromkeys(call.tool for call in current):
        before = [[call.failed for call in calls if call.tool == tool] for calls in samples]
        failures = {sum(map(bool, outcomes)) for outcomes in before if outcomes}
        now = sum(bool(call.failed) for call in current if call.tool == tool)
        if len(failures) == 1 and now not in failures and not any(None in outcomes for outcomes in before):
            was = failures.pop()
            how = f"fails {counted(now, 'time')}, not {was}" if was else "fails now, and did not before"
            yield f"{tool} {how if now else 'no longer fails'}"


def _order_change(samples: list[list[ToolCall]], current: list[ToolCall]) -> list[str]:
    sequences = {tuple(call.tool for call in calls) for calls in samples}
    sequence = tuple(call.tool for call in current)
    if sequence in sequences:
        return []
    firsts = [{tool: each.index(tool) for tool in set(each)} for each in sequences]
    shared = [tool for tool in dict.fromkeys(sequence) if all(tool in first for first in firsts)]
    for one, other in permutations(shared, 2):
        if all(first[other] < first[one] for first in firsts) and sequence.index(one) < sequence.index(other):
            return [f"{one} is now called before {other}"]
    return ["the tools are called in another order"] if len(sequences) == 1 else []


def _argument_changes(tool: str, samples: list[list[Arguments]], calls: list[Arguments]) -> Iterator[ToolChange]:
    if not samples:
        return
    if all(len(sample) == len(calls) for sample in samples):
        # Parallel calls come in any order, so each is first paired with a recorded call that it matches.
        aligned = [_aligned(sample, samples[0]) for sample in samples]
        expected = [_agreed(same) for same in zip(*aligned, strict=True)]
        pairs = list(zip(expected, _aligned(calls, expected), strict=True))
    else:
        always = _agreed([call for sample in samples for call in sample])
        pairs = [(always, call) for call in calls]
    known = {path for sample in samples for call in sample for path in call}
    found: dict[ToolChange, None] = {}
    for agreed, call in pairs:
        new = [path for path in call if path not in known and not _extends_a_varying_list(path, known, agreed)]
        for path in [*agreed, *new]:
            if (old := agreed.get(path, _ABSENT)) != (value := call.get(path, _ABSENT)):
                name = "args" + path_text(path)
                message = f"{tool} is called with another value for {name}"
                found[ToolChange(message, excerpt(f"{name}: {old}"), excerpt(f"{name}: {value}"))] = None
    yield from found


def _extends_a_varying_list(path: ArgumentPath, known: set[ArgumentPath], agreed: Arguments) -> bool:
    lists = [path[:depth] for depth, part in enumerate(path) if isinstance(part, int)]
    return any(other[: len(start)] == start for start in lists for other in known - agreed.keys())


def _agreed(calls: Sequence[Arguments]) -> Arguments:
    return {path: value for path, value in calls[0].items() if all(call.get(path) == value for call in calls)}


def _aligned(calls: list[Arguments], models: list[Arguments]) -> list[Arguments]:
    """Reorders `calls` to line up with the `models` that they match. The rest fill the gaps in their own order."""
    left = list(calls)
    places: dict[int, Arguments] = {}
    for index in sorted(range(len(models)), key=lambda each: -len(models[each])):
        fit = next((at for at, call in enumerate(left) if models[index].items() <= call.items()), None)
        if fit is not None:
            places[index] = left.pop(fit)
    return [places[index] if index in places else left.pop(0) for index in range(len(models))]


def masked_calls(calls: list[ToolCall] | None, settings: DriftSettings) -> object:
    """A value that is equal for two lists of calls if no comparison could tell them apart."""
    if not calls or "tools" in settings.ignore:
        return None
    return [(call.tool, call.failed) for call in calls], _by_tool(calls, settings)


def _by_tool(calls: list[ToolCall], settings: DriftSettings) -> Calls:
    by_tool = defaultdict(list)
    for call in calls:
        arguments = mask_json(call.args or {}, settings.mask_patterns, settings.mask_paths)
        by_tool[call.tool].append(dict(_values(arguments)))
    return dict(by_tool)


def _values(value: Any, path: ArgumentPath = ()) -> Iterator[tuple[ArgumentPath, str]]:
    if isinstance(value, dict | list) and (value or not path):
        for part, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _values(item, (*path, part))
    else:
        yield path, encode_json(int(value) if isinstance(value, float) and value.is_integer() else value).decode()
