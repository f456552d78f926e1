import pytest
from hypothesis import given
from hypothesis import strategies as st

from canary.documents.suite import DriftSettings
from canary.drift.tool_calls import tool_changes
from canary.results.run import ToolCall


def calls(*written):
    return [ToolCall(each) if isinstance(each, str) else ToolCall(*each) for each in written]


def messages(recorded, current, **settings):
    return [change.message for change in tool_changes(recorded, current, DriftSettings(**settings))]


@pytest.mark.parametrize(
    ("recorded", "current", "expected"),
    [
        (["a b"], "a", ["b is no longer called"]),
        ([""], "a", ["a is called now, and was not before"]),
        (["a"], "a a", ["the number of calls to a went from 1 to 2"]),
        (["a b"], "b a", ["b is now called before a"]),
        (["a b a"], "a a b", ["the tools are called in another order"]),
        (["a b", "a"], "a b b", []),
        (["a b", "a"], "b", ["a is no longer called"]),
        (["a b", "a"], "a c", ["c is called now, and was not before"]),
        (["a", "a a"], "a a a", []),
        (["a b c", "b a c"], "b a c", []),
        (["a b c", "b a c"], "a c b", ["c is now called before b"]),
    ],
)
def test_which_tools_are_called_how_often_and_in_what_order(recorded, current, expected):
    assert messages([calls(*each.split()) for each in recorded], calls(*current.split())) == expected


@pytest.mark.parametrize(
    ("recorded", "current", "changed"),
    [
        ([{"id": 1}], {"id": 2}, ["args.id"]),
        ([{"id": 1}], {"id": 1.0}, []),
        ([{"id": 1}], {"id": True}, ["args.id"]),
        ([{"id": 1}], {"id": "1"}, ["args.id"]),
        ([{"id": 1}], {}, ["args.id"]),
        ([None], {}, []),
        ([{}], {"force": True}, ["args.force"]),
        ([{"a": 1, "b": 2}], {"b": 2, "a": 1}, []),
        ([{"to": {"ids": [1]}}], {"to": {"ids": [1, 2]}}, ["args.to.ids[1]"]),
        ([{"ids": [1]}, {"ids": [1, 2]}], {"ids": [1, 2, 3]}, []),
        ([{"id": 1, "note": "x"}, {"id": 1, "note": "y"}], {"id": 1, "note": "z"}, []),
        ([{"id": 1, "note": "x"}, {"id": 1, "note": "y"}], {"id": 2, "note": "x"}, ["args.id"]),
        ([{"id": 1, "note": "x"}, {"id": 1}], {"id": 1}, []),
    ],
)
def test_arguments_are_enforced_where_the_samples_agree(recorded, current, changed):
    found = messages([calls(("t", each)) for each in recorded], calls(("t", current)))
    assert found == [f"t is called with another value for {name}" for name in changed]


def test_calls_to_one_tool_may_swap_places_but_not_change():
    tokyo, osaka, nara = (("weather", {"city": city}) for city in ("東京", "大阪", "奈良"))
    assert messages([calls(tokyo, osaka)], calls(osaka, tokyo)) == []
    (change,) = tool_changes([calls(tokyo, osaka)], calls(nara, tokyo), DriftSettings())
    assert (change.recorded, change.current) == ('args.city: "大阪"', 'args.city: "奈良"')


def test_masks_hide_volatile_arguments():
    recorded, current = [calls(("t", {"at": 1, "ref": "req-1"}))], calls(("t", {"at": 2, "ref": "req-2"}))
    assert len(messages(recorded, current)) == 2
    assert messages(recorded, current, mask_patterns=(r"req-\d+",), mask_paths=(("at",),)) == []


def test_calls_that_can_no_longer_be_seen_do_not_pass():
    assert messages([calls("a")], None) == ["the bot no longer hands back its tool calls"]
    assert messages([calls()], None) == messages([None], calls("a")) == []


ARGUMENTS = st.dictionaries(st.sampled_from("xy"), st.integers(0, 1) | st.lists(st.integers(0, 1), max_size=2))
CALLS = st.lists(st.builds(ToolCall, st.sampled_from("ab"), ARGUMENTS), max_size=5)


@given(st.lists(CALLS, min_size=1, max_size=3))
def test_a_recorded_sample_is_never_a_change(samples):
    assert [messages(samples, sample) for sample in samples] == [[]] * len(samples)


@pytest.mark.parametrize(
    ("recorded", "now", "expected"),
    [
        ([False], True, ["save fails now, and did not before"]),
        ([True], False, ["save no longer fails"]),
        ([True], True, []),
        ([False, True], True, []),
        ([None], True, []),
    ],
)
def test_a_call_that_fails_now_or_no_longer(recorded, now, expected):
    assert messages([calls(("save", {}, failed)) for failed in recorded], calls(("save", {}, now))) == expected
