import asyncio
import json
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from canary.providers.base import Attempt
from canary.support import commands
from tests.providers.helpers import ask, calls, failure, provider, refusal, talk, using

HOSTILE = "a; $(echo b) \"c 'd ${HOME} {messages} 日本語"


def shell(script, **options):
    return provider("command", {"cmd": ["sh", "-c", script], **options})


def tracing(log):
    return shell('printf %s "$LOG" > "$LLM_CANARY_TRACE"; echo Done', env={"LOG": log})


def has_ended(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize("cmd", ["printf %s {prompt}", "printf %s '{prompt}'", ["printf", "%s", "{prompt}"], "cat"])
def test_the_prompt_arrives_as_it_is(cmd):
    reply = ask(provider("command", {"cmd": cmd}), HOSTILE)
    assert (reply.text, reply.cost_usd, reply.steps, reply.tokens_estimated) == (HOSTILE, None, None, True)


def test_a_variable_is_one_argument(monkeypatch):
    monkeypatch.setenv("V", "a 'b {prompt}")
    cmd = "printf [%s] ${V} ${UNSET:-c d} $${V} \\\n {vars.lang}"
    assert ask(provider("command", {"cmd": cmd}), variables={"lang": "ja"}).text == "[a 'b {prompt}][c d][${V}][ja]"


@pytest.mark.parametrize(
    ("platform", "typed", "words"),
    [
        ("linux", r"py bots\new.py ..\..\a 'b\ c' d\ e \\f", ["py", r"bots\new.py", r"..\..\a", r"b\ c", "d e", r"\f"]),
        ("linux", r'echo "a \"b\" \\c" \*', ["echo", r'a "b" \c', "*"]),
        ("win32", r".\.venv\python \\host\$a\*.py out\ x", [r".\.venv\python", r"\\host\$a\*.py", "out\\", "x"]),
        ("win32", '"C:\\Program Files\\py.exe" \\\n "a \\"b\\""', [r"C:\Program Files\py.exe", 'a "b"']),
    ],
)
def test_backslashes_in_a_command(monkeypatch, platform, typed, words):
    monkeypatch.setattr(commands, "sys", SimpleNamespace(platform=platform))
    assert commands.split_command(typed) == words


def test_a_script_named_as_on_windows_runs_and_reads_utf8_on_any_code_page(project):
    project.write("bots/new.py", "print(len(input()), 'é')")
    case = {"name": "a", "prompt": "返品", "assertions": [{"type": "equals", "value": "2 é"}]}
    project.write(
        "s.yaml", {"providers": [{"name": "command", "options": {"cmd": r"python bots\new.py"}}], "cases": [case]}
    )
    assert project.run("run", "s.yaml", env={"PYTHONIOENCODING": "cp932"}).code == 0


def test_a_large_prompt_needs_standard_input():
    prompt = "x" * 3_000_000
    assert ask(provider("command", {"cmd": "cat"}), prompt).text == prompt
    assert ask(shell("echo unread"), prompt).text == "unread"
    for unfit in (prompt, "a\0b"):
        assert "read standard input" in failure(provider("command", {"cmd": "echo {prompt}"}), unfit)


def test_a_conversation_has_its_messages_and_an_id_of_its_own():
    options = {"cmd": "printf '%s %s' {conversation_id} {messages}"}
    first, second = (reply.text.split(" ", 1) for reply in talk(provider("command", options), "a", "b"))
    assert [message["role"] for message in json.loads(second[1])] == ["user", "assistant", "user"]
    assert first[0] == second[0] != ask(provider("command", options)).text.split()[0]


def test_cwd_starts_from_the_suites_folder(tmp_path):
    (tmp_path / "app").mkdir()
    assert ask(provider("command", {"cmd": "pwd", "cwd": "app"}, folder=tmp_path)).text.endswith("/app")
    assert "no folder ap" in refusal("command", {"cmd": "pwd", "cwd": "ap"}, folder=tmp_path)
    assert "no closing quotation" in refusal("command", {"cmd": "echo 'a"})
    assert "needs `cmd`" in refusal("command", {"cmd": " "})


@pytest.mark.parametrize(
    ("script", "says"),
    [
        ("echo fine; seq 5000 >&2; echo the cause >&2; exit 4", "5000\nthe cause"),
        ("kill -9 $$", "killed by signal 9"),
        ("echo ' '", "empty reply"),
        (r"printf '\202\240'", "not UTF-8"),
        ("yes", "limit of 16 MiB"),
        ('yes > "$LLM_CANARY_TRACE"', "limit of 16 MiB"),
        ("yes >&2", "limit of 16 MiB"),
        ("yes & echo done", "limit of 16 MiB"),
    ],
)
def test_failures(script, says):
    assert says in failure(shell(script))


def test_a_missing_program_is_unavailable():
    assert "cannot start 'no-such-bot'" in failure(provider("command", {"cmd": "no-such-bot"}))


def test_inherited_keys_are_masked(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "inherited-secret")
    assert "bad [redacted]" in failure(shell('echo "bad $SOME_API_KEY" >&2; exit 1'))


@pytest.mark.parametrize("cancel", [False, True])
def test_a_timeout_or_ctrl_c_ends_the_whole_tree(tmp_path, cancel):
    pids = tmp_path / "pids"
    own_session = f"{sys.executable} -Sc 'import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(60)'"
    script = f"trap '' TERM INT; exec > {pids}; (sleep 60 & echo $!); {own_session} & echo $$; wait"
    bot = shell(script, timeout=60 if cancel else 2)

    async def interrupt():
        sending = asyncio.ensure_future(bot.converse(Attempt()).send("hi"))
        while not pids.exists() or len(pids.read_text().split()) < 3:
            await asyncio.sleep(0.01)
        sending.cancel()
        await asyncio.wait([sending])

    if cancel:
        using(bot, interrupt)
    else:
        assert "timed out after 2 s" in failure(bot)
    assert [has_ended(int(pid)) for pid in pids.read_text().split()] == [True] * 3


def test_a_child_that_holds_the_output_open_does_not_hold_the_reply():
    assert has_ended(int(ask(shell("sleep 60 & echo $!")).text))


@pytest.mark.parametrize("log", ["", "\n", "[]", "\ufeff[ ]\r\n", '{"messages": []}'])
def test_an_empty_trace_means_no_calls(log):
    reply = ask(tracing(log))
    assert (reply.steps, reply.cost_usd) == ([], None)


@pytest.mark.parametrize(
    "log",
    [
        '{"type": "tool_call", "tool": "look", "args": {"id": 1}}\n',
        json.dumps(
            [
                {"role": "user", "content": "hi"},
                {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "look", "input": {"id": 1}}]},
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "ok"}]},
                {"role": "assistant", "content": "Done"},
            ]
        ),
    ],
)
def test_steps_come_in_any_format_without_the_turns_own_messages(log):
    reply = ask(tracing(log))
    assert (calls(reply), len(reply.steps)) == ([("look", {"id": 1})], 1)


def test_the_cost_is_that_of_the_steps():
    lines = [
        {"type": "tool_call", "tool": "look", "cost_usd": 0.25},
        {"type": "message", "role": "assistant", "content": "Done", "cost_usd": 0.5},
    ]
    assert ask(tracing(json.dumps(lines))).cost_usd == 0.75
    unpriced = {"type": "llm_call", "model": "home-made", "input_tokens": 9, "output_tokens": 9}
    assert ask(tracing(json.dumps([*lines, unpriced]))).cost_usd is None


@pytest.mark.parametrize("log", ["not json", '{"type": "tool_call"}', '{"type": "tool_call", "tool": "a"'])
def test_an_unreadable_trace_is_never_an_empty_one(log):
    assert "the bot's trace" in failure(tracing(log))
