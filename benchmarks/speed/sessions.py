"""Sessions of the three coding agents: a transcript, and the events that a hook gets at its end."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

RESULT_WORDS = 300
"""About 2 kB of output a call."""

_WORDS = ("def", "return", "self", "import", "assert", "value", "result", "passed", "module", "in", "for", "None")


def write_session(folder: Path, agent: str, steps: int) -> tuple[Path, Path, Path]:
    """The transcript, a prompt that makes the hook read it, and a push, which the starter policy refuses."""
    name = f"{agent}-{steps}"
    transcript = folder / f"{'rollout-' * (agent == 'codex')}{name}.jsonl"
    transcript.write_text("".join(json.dumps(record) + "\n" for record in _records(agent, steps)))
    common = {"session_id": name, "transcript_path": str(transcript)}
    events = ("BeforeAgent", "BeforeTool") if agent == "gemini" else ("UserPromptSubmit", "PreToolUse")
    tool = "run_shell_command" if agent == "gemini" else "Bash"
    call = {"tool_name": tool, "tool_input": {"command": "git push"}, "tool_use_id": "push"}
    prompt, push = folder / f"{name}-prompt.json", folder / f"{name}-push.json"
    prompt.write_text(json.dumps(common | {"hook_event_name": events[0], "prompt": "Push it"}))
    push.write_text(json.dumps(common | {"hook_event_name": events[1], **call}))
    return transcript, prompt, push


def _records(agent: str, steps: int) -> Iterator[dict[str, Any]]:
    chance = random.Random(0)
    for number in range(steps):
        call_id, command = f"call_{number}", f"sed -n 1,80p src/module_{number}.py"
        output = " ".join(chance.choices(_WORDS, k=RESULT_WORDS))
        # A server that runs for the whole session, so that every later step follows a call with no outcome.
        is_running = number == 1
        if agent == "claude-code":
            output = "Command running in background with ID: b1." if is_running else output
            asked = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
            answered = {"type": "tool_result", "tool_use_id": call_id, "content": output}
            for role, block in (("assistant", asked), ("user", answered)):
                yield {"type": role, "sessionId": "s", "message": {"role": role, "content": [block]}}
        elif agent == "codex":
            status = "running with session ID 1" if is_running else "exited with code 0"
            asked = {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": command})}
            answered = {"type": "function_call_output", "output": f"Wall time: 1\nProcess {status}\nOutput:\n{output}"}
            for item in (asked, answered):
                yield {"type": "response_item", "payload": item | {"call_id": call_id}}
        else:
            output = "Command is running in background. PID: 1" if is_running else output
            result = [{"functionResponse": {"response": {"output": output}}}]
            call = {"id": call_id, "name": "run_shell_command", "args": {"command": command}, "result": result}
            yield {"id": str(number), "type": "gemini", "content": "", "toolCalls": [call]}
