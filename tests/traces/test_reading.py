import gzip
import json

import pytest

from canary.diagnostics import InputError
from canary.traces import native_lines, scanning, source
from canary.traces.limits import MAX_DEPTH
from canary.traces.log_files import find_logs
from canary.traces.reading import read_bytes_log, read_value
from tests.traces.logs import CHAT, NATIVE, STORY, asks, call, lines, outline, refusal, short, steps, traces, user

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "joined gzip": lambda text: gzip.compress(text[:50].encode()) + gzip.compress(text[50:].encode()),
    "joined with marks": lambda text: b"".join(line.encode("utf-8-sig") for line in text.splitlines(keepends=True)),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("log", [NATIVE, CHAT[1:]])
def test_files_as_people_save_them(log, way):
    found = steps(SAVED_AS[way](lines(*log)))
    assert list(map(short, found)) == STORY
    assert [step.line for step in found] == [1, 2, len(log)]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("size", [7, 23, 64])
def test_chunks_may_end_anywhere(monkeypatch, size, indent):
    monkeypatch.setattr(source, "CHUNK_BYTES", size)
    log = [user("返金して 😀"), asks(("c", "a", {"n": -1.5e3, "ok": True}))]
    for text in (json.dumps(log, indent=indent), json.dumps({"messages": log}, indent=indent, ensure_ascii=False)):
        assert outline(text) == ["user: 返金して 😀", ("a", {"n": -1500, "ok": True}, None, False)]
    assert outline(lines(*NATIVE)) == STORY


def test_a_step_points_into_a_pretty_document():
    text = json.dumps({"simulations": [{"messages": CHAT}, {"id": "second", "messages": CHAT}]}, indent=2)
    step = traces(text)["second"][1]
    assert step.pointer == "simulations[1].messages[2].tool_calls[0]"
    assert step.line == text[: text.rindex('"id": "c1"')].count("\n")


@pytest.mark.parametrize(
    ("log", "ids"),
    [
        ([{"task_id": 7, "traj": CHAT}, {"task_id": 7, "traj": CHAT}], ["7", "7#2"]),
        ([CHAT, CHAT], ["1", "2"]),
        (lines(CHAT, CHAT), ["1", "2"]),
        (lines({"messages": json.dumps(CHAT)}, {"id": "1", "messages": CHAT}), ["1", "1#2"]),
        (lines({"id": "a", "steps": NATIVE}, {"id": "b", "steps": NATIVE}), ["a", "b"]),
        ({"type": "export", "runs": [{"log": CHAT}, {"log": CHAT}]}, ["1", "2"]),
        (lines(*(message | {"session_id": name} for message in CHAT for name in "xy")), ["x", "y"]),
    ],
)
def test_many_conversations(log, ids):
    assert {name: list(map(short, some)) for name, some in traces(log).items()} == dict.fromkeys(ids, STORY)


@pytest.mark.parametrize("record", [{"error": "crashed"}, {"messages": []}, {"messages": CHAT[:1]}, 7, []])
def test_a_record_without_a_conversation_is_warned_of(record):
    warnings = []
    assert len(traces(lines({"messages": CHAT}, record), warnings)) == 1
    assert [warning.place.line for warning in warnings] == [2]


@pytest.mark.parametrize(
    "record", [{"messages": [{"from": "gpt"}]}, {"messages": "lost"}, {"steps": [{"tool": "wipe"}]}]
)
def test_a_record_that_cannot_be_read_is_an_error(record):
    assert refusal(lines({"messages": CHAT}, record)).startswith("log:2")


@pytest.mark.parametrize("place", ["runs[*].real", "runs[].real", "$.runs[0].real", "[*].runs.*.real"])
def test_at_names_the_place(place):
    found = traces([{"runs": [{"id": "r", "messages": [user("ideal")], "real": CHAT}]}], place=place)
    assert {name: list(map(short, some)) for name, some in found.items()} == {"r": STORY}


def test_a_wrong_place_is_refused():
    assert "--at" in refusal({"messages": CHAT}, place="mesages")
    assert "not a path" in refusal({"messages": CHAT}, place="a[")


@pytest.mark.parametrize(
    "log", ["", "\n", "[]", "{}", "null", '{"event": "action", "fn": "wipe"}', "INFO started", CHAT[:1]]
)
def test_a_log_without_steps_is_refused(log):
    assert refusal(log).startswith("log")


@pytest.mark.parametrize("good", [1, 300])
@pytest.mark.parametrize("item", [call("a"), user("Hi")])
@pytest.mark.parametrize("broken", ['{"type": "tool_c', '{"type": "a",', '{"type": oops}'])
def test_broken_json_names_its_line(good, item, broken):
    for after in ("", "\n" + lines(item)):
        assert refusal(lines(*[item] * good) + broken + after).startswith(f"log:{good + 1}:")


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ('{"type": "message", "content": "こんにちは"}\n'.encode("cp932"), "Shift_JIS"),
        (lines(call("a")).encode() * 9000 + b'{"type": "message", "note": "\xe9t\xe9"}\n', "log:9001"),
        (gzip.compress(lines(*NATIVE).encode())[:-9], "cut off"),
        (b"\x1f\x8bnot really gzip", "damaged"),
        (b"PK\x03\x04", "zip"),
        (json.dumps(CHAT)[:-1], "cut off"),
    ],
    ids=range(6),
)
def test_unreadable_files(data, says):
    assert says in refusal(data)


def test_a_gzip_bomb_is_refused():
    assert "unpacks to more than" in refusal(gzip.compress(b"\n" * 2**20) * 100)


@pytest.mark.parametrize("before", [0, 9000])
def test_a_giant_line_is_refused(monkeypatch, before):
    for module in (native_lines, scanning):
        monkeypatch.setattr(module, "MAX_VALUE_BYTES", 2**20)
    message = refusal(lines(*[call("a")] * before, call("a", result="x" * 2**21)))
    assert message.startswith(f"log:{before + 1}: error: this line or JSON value is larger")


@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 100_000])
def test_deep_nesting_is_refused(depth):
    deep = "[" * depth + "]" * depth
    line = f'{{"type": "tool_call", "tool": "a", "args": {deep}}}\n'
    chat = f'{{"role": "assistant", "tool_calls": [{{"name": "a", "args": {deep}}}]}}'
    for log in (line, lines(call("a")) * 9000 + line, chat):
        assert "nested deeper" in refusal(log)


@pytest.mark.parametrize("item", [call("a", args={"pad": "x" * 99}), {"messages": CHAT}, user("x" * 99)])
@pytest.mark.parametrize("as_array", [False, True])
def test_long_logs_stream(item, as_array):
    data = (json.dumps([item] * 30_000) if as_array else lines(item) * 30_000).encode()
    read = []
    next(read_bytes_log(data, "log", warn=pytest.fail, progress=read.append))
    assert 0 < read[-1] < len(data) / 2


def test_values_from_python_may_hold_sdk_objects():
    from openai.types.chat import ChatCompletionMessage

    log = [*CHAT[:2], ChatCompletionMessage(**CHAT[2]), *CHAT[3:]]
    assert [short(step) for segment in read_value(log, "bot", warn=pytest.fail) for step in segment.steps] == STORY


def test_folders_give_their_logs_in_order(project):
    for name in ("b.jsonl", "a/z.JSON.gz", "notes.md", ".cache/x.json", "._b.jsonl"):
        project.write(f"logs/{name}", "")
    logs = project.folder / "logs"
    assert find_logs([str(logs), "-", str(logs / "*.jsonl")], pytest.fail) == [
        logs / "a/z.JSON.gz",
        logs / "b.jsonl",
        None,
    ]
    with pytest.raises(InputError, match="holds no log"):
        find_logs([str(project.write("empty/notes.md", "").parent)], pytest.fail)
    with pytest.raises(InputError, match="did you mean"):
        find_logs([str(logs / "b.jsonll")], pytest.fail)
