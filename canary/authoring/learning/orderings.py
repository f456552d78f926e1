"""Proposing which calls come only after which."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations, takewhile

from canary.authoring.learning.habits import Habits, KeyHabits, ToolHabits
from canary.authoring.learning.proposal import MIN_SUPPORT, Proposal
from canary.authoring.learning.safe_names import names_an_identifier
from canary.language import ir

SUPPORT_WITHOUT_KEY = 10

Event = frozenset[str]
"""A set of tools, any one of which satisfies the rule."""


def propose_orderings(habits: Habits) -> Iterator[Proposal]:
    linked: dict[str, set[str]] = {name: set() for name in habits.tools}
    for argument, carriers in _keys(habits):
        events = {event for key in carriers.values() for event in key.successes_after or ()}
        for event in sorted(events):
            # One shared key is enough to tie two tools together.
            followers = {
                name: key
                for name, key in carriers.items()
                if event in (key.successes_after or ()) and event not in linked[name]
            }
            yield from _with_key(habits, argument, event, followers, carriers)
            for name, key in followers.items():
                if key.traces >= MIN_SUPPORT:
                    linked[name].add(event)
    yield from _without_key(habits, linked)


def _keys(habits: Habits) -> list[tuple[str, dict[str, KeyHabits]]]:
    """The arguments that look like identifiers, the likeliest first, each with the tools that take it."""
    carriers: dict[str, dict[str, KeyHabits]] = {}
    for name, tool in sorted(habits.tools.items()):
        for argument, key in tool.keys.items():
            carriers.setdefault(argument, {})[name] = key
    variety = {argument: max(len(key.values) for key in keys.values()) for argument, keys in carriers.items()}
    likely = [argument for argument in carriers if names_an_identifier(argument) or variety[argument] >= MIN_SUPPORT]
    likely.sort(key=lambda argument: (not names_an_identifier(argument), -variety[argument], argument))
    return [(argument, carriers[argument]) for argument in likely]


def _with_key(
    habits: Habits, argument: str, event: str, followers: Mapping[str, KeyHabits], carriers: Mapping[str, KeyHabits]
) -> Iterator[Proposal]:
    field = ir.Field("args", (argument,))
    carries = ir.Test(field, "exists")

    def proposal(tools: ir.Tools, among: list[str], note: str = "") -> Proposal:
        failed_too = all(event in (followers[name].after or ()) for name in among)
        always = not tools.inverted and all(followers[name].calls == habits.tools[name].calls for name in among)
        act = ir.Call(tools, "attempted" if failed_too else "successful", None if always else carries)
        body = ir.Precedence(act, ir.Call(ir.Tools.named(event), "successful"), ir.Same((field,)))
        return Proposal("order", ir.Rule(body), note, topic=(argument, event))

    common = [name for name, key in followers.items() if key.traces >= MIN_SUPPORT]
    exceptions = [name for name in carriers if name not in followers]
    # If some followers are rare, others were probably never seen. So propose the rule for every tool that takes the
    # argument, less the known exceptions.
    if len(common) < len(followers) > len(exceptions):
        everything_else = ir.Tools(ir.Tools.named(*exceptions).names, inverted=True)
        yield proposal(everything_else, list(followers), f"seen with {', '.join(followers)}")
    # Skip a tool that always comes after another follower: the rule for that follower covers it.
    if direct := [name for name in common if (followers[name].after or frozenset()).isdisjoint(followers)]:
        yield proposal(ir.Tools.named(*direct), direct)


def _without_key(habits: Habits, linked: Mapping[str, set[str]]) -> Iterator[Proposal]:
    # Without a shared value, an order is more likely a coincidence, so it needs more traces.
    needed = max(MIN_SUPPORT, min(SUPPORT_WITHOUT_KEY, habits.traces // 2))
    events = {name: _events(tool) for name, tool in sorted(habits.tools.items()) if tool.traces >= needed}
    # If two tools are interchangeable, a third that only followed one of them probably did so by chance.
    pairs = {name: event for own in events.values() for event in own if len(event) > 1 for name in event}
    for name, own in events.items():
        widened = (pairs.get(min(event), event) if len(event) == 1 else event for event in own)
        events[name] = [event for event in dict.fromkeys(widened) if name not in event]
    acts: dict[Event, list[str]] = {}
    for name, own in events.items():
        nearer = {other for event in own if len(event) == 1 for other in event}
        for event in own:
            if not event & linked[name] and not any(event in events.get(other, ()) for other in nearer):
                acts.setdefault(event, []).append(name)
    for event, names in acts.items():
        body = ir.Precedence(ir.Call(ir.Tools.named(*names)), ir.Call(ir.Tools.named(*sorted(event)), "successful"))
        yield Proposal("order", ir.Rule(body))


def _events(tool: ToolHabits) -> list[Event]:
    always = tool.after or frozenset()
    events = [frozenset([name]) for name in sorted(always)]
    if histories := tool.histories:
        for pair in combinations(sorted(frozenset[str]().union(*histories) - always), 2):
            if all(not history.isdisjoint(pair) for history in histories) and _are_variants(*pair):
                events.append(frozenset(pair))
    return events


def _are_variants(one: str, other: str) -> bool:
    """Whether two names are variants, like login_with_password and login_with_code.

    Only variants are paired, since some pair of unrelated tools would fit nearly any sample.
    """
    words = [re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+", name) for name in (one, other)]
    shared = list(takewhile(lambda pair: pair[0] == pair[1], zip(*words, strict=False)))
    return 2 * len(shared) > max(map(len, words))
