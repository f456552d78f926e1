import pytest
from hypothesis import given
from hypothesis import strategies as st

from canary.providers.turn_steps import TurnSteps, without_turn_messages
from canary.traces.step import Step


def user(text):
    return Step("message", role="user", content=text)


def says(text):
    return Step("message", role="assistant", content=text)


def call(tool, **fields):
    return Step("tool_call", tool=tool, **fields)


def tools(steps):
    return [step.tool for step in steps if step.tool]


# How bots log a turn: from the earlier turns, as (user, calls, reply), and this one's steps.
STYLES = {
    "calls alone": lambda earlier, now: now[1:-1],
    "this turn": lambda earlier, now: now,
    "everything": lambda earlier, now: [step for turn in earlier for step in turn] + now,
    "the last two turns": lambda earlier, now: [step for turn in earlier[-1:] for step in turn] + now,
    "earlier messages without their calls": lambda earlier, now: [s for t in earlier for s in (t[0], t[-1])] + now,
}
TURNS = st.lists(
    st.tuples(st.sampled_from(["yes", "again"]), st.lists(st.sampled_from(["look", "refund"]))), max_size=5
)


@pytest.mark.parametrize("style", STYLES)
@given(TURNS)
def test_each_call_is_counted_once_in_its_own_turn(style, turns):
    seen, earlier = TurnSteps(), []
    for text, names in turns:
        now = [user(text), *map(call, names), says("Done")]
        assert without_turn_messages(seen.new(STYLES[style](earlier, now), text), text, "Done") == now[1:-1]
        earlier.append(now)


@pytest.mark.parametrize(
    ("first", "more"),
    [
        ([call("look", id="call_aB3dE5fG7h")], []),
        ([call("look", timestamp=5)], []),
        ([call("look", id=1)], [call("refund", id=2)]),
        ([user("Customer: one"), call("look")], [user("Customer: two"), call("look")]),
    ],
)
def test_a_growing_log_is_known_by_ids_times_or_messages(first, more):
    seen = TurnSteps()
    seen.new(first, "one")
    assert tools(seen.new(first + more, "two")) == tools(more)


def test_a_call_in_the_history_that_was_never_reported_is_kept():
    seen = TurnSteps()
    seen.new([user("one"), says("a")], "one")
    assert tools(seen.new([user("one"), says("a"), call("refund"), user("two"), says("b")], "two")) == ["refund"]


@pytest.mark.parametrize("opening", [[], [user("hi")], [user("Customer: hi")]])
def test_other_user_messages_are_kept(opening):
    steps = [*opening, says("Sure?"), user("yes"), call("refund"), says("Done")]
    assert without_turn_messages(steps, "hi", "Done") == [says("Sure?"), user("yes"), call("refund")]
