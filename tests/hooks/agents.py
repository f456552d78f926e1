"""A coding agent's side of a hook: it sends events, and reads the answers as the agent would."""

import json
from dataclasses import dataclass
from itertools import count

from click.testing import CliRunner

from canary.cli.main import cli

AGENTS = ("claude-code", "codex", "gemini")
EVENTS = {
    "gemini": {"prompt": "BeforeAgent", "before": "BeforeTool", "after": "AfterTool", "stop": "AfterAgent"},
    None: {"prompt": "UserPromptSubmit", "before": "PreToolUse", "after": "PostToolUse", "stop": "Stop"},
}


@dataclass
class Heard:
    """By what the agents were seen to do: only exit 2 with a message, or a refusal with exit 0, stops anything."""

    code: int
    out: str
    err: str

    @property
    def objection(self):
        if self.code == 2:
            return self.err
        assert self.code == 0, self.err
        answer = json.loads(self.out or "{}")
        verdict = answer.get("hookSpecificOutput", {})
        decision = verdict.get("permissionDecision") or answer.get("decision")
        assert decision in (None, "deny", "block"), "anything else would approve the call in the user's place"
        return verdict.get("permissionDecisionReason") or answer["reason"] if decision else ""

    @property
    def notice(self):
        return json.loads(self.out or "{}").get("systemMessage", "")


class Agent:
    def __init__(self, project, policy, name="claude-code", *flags, session="s1"):
        self.project, self.name, self.session = project, name, session
        self.arguments = ["hook", name, "--policy", str(project.write("agent.policy", policy)), *flags]
        self.transcript = project.folder / ("rollout-1.jsonl" if name == "codex" else "transcript.jsonl")
        self._ids = count(1)

    def send(self, data):
        """In this process, for speed. Nothing but the history's file outlives an event."""
        done = CliRunner().invoke(cli, self.arguments, input=data, catch_exceptions=False)
        return Heard(done.exit_code, done.stdout, done.stderr)

    def event(self, moment, **fields):
        name = EVENTS.get(self.name, EVENTS[None]).get(moment, moment)
        common = {"session_id": self.session, "transcript_path": str(self.transcript), "hook_event_name": name}
        return json.dumps(common | fields)

    def tell(self, moment, **fields):
        return self.send(self.event(moment, **fields))

    def call(self, what, tool=None):
        """`what` is a shell command, or the arguments of `tool`."""
        shell = "run_shell_command" if self.name == "gemini" else "Bash"
        call = {"tool_name": tool or shell, "tool_input": what if tool else {"command": what}}
        return call if self.name == "gemini" else call | {"tool_use_id": f"call_{next(self._ids)}"}

    def runs(self, what, tool=None, output="ok"):
        """Makes the call if the hook lets it, and gives the hook's objection."""
        call = self.call(what, tool)
        if objection := self.tell("before", **call).objection:
            return objection
        if self.name == "codex":
            asked = {"type": "function_call", "name": tool or "exec_command", "call_id": call["tool_use_id"]}
            self.log({"type": "response_item", "payload": asked | {"arguments": json.dumps({"cmd": what})}})
            ended = {"type": "exec_command_end", "call_id": call["tool_use_id"], "exit_code": 0}
            self.log({"type": "event_msg", "payload": ended})
        response = {"claude-code": {"stdout": output}, "codex": output, "gemini": {"llmContent": output}}[self.name]
        return self.tell("after", **call, tool_response=response).objection

    def log(self, *records):
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)


def claude(role, content, **message):
    return {"type": role, "sessionId": "s1", "message": {"role": role, "content": content, **message}}


def claude_call(call, result="ok", **marks):
    """The two records of Claude Code's transcript for a call that has ended."""
    call_id = call["tool_use_id"]
    asked = {"type": "tool_use", "id": call_id, "name": call["tool_name"], "input": call["tool_input"]}
    answered = {"type": "tool_result", "tool_use_id": call_id, "content": result, **marks}
    return claude("assistant", [asked]), claude("user", [answered])
