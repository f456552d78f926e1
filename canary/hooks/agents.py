"""What differs between the coding agents' hooks: the names of events, the answers and the settings."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from msgspec import Struct

Moment: TypeAlias = Literal["start", "prompt", "before", "after", "stop"]


class Agent(Struct, frozen=True):
    name: str
    title: str
    log_format: str
    settings_file: str
    events: Mapping[str, Moment]

    def refusal(self, reason: str) -> dict[str, Any]:
        """The JSON that refuses a call. An allowed call gets none: `allow` would skip the agent's permission prompt."""
        if self is GEMINI:
            return {"decision": "deny", "reason": reason}
        verdict = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": verdict}


_COMMON_EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "Stop": "stop",
}
CLAUDE_CODE = Agent(
    "claude-code",
    "Claude Code",
    "claude-code",
    ".claude/settings.json",
    _COMMON_EVENTS | {"PostToolUseFailure": "after"},
)
CODEX = Agent("codex", "Codex", "codex", ".codex/hooks.json", _COMMON_EVENTS)
GEMINI = Agent(
    "gemini",
    "Gemini CLI",
    "gemini-cli",
    ".gemini/settings.json",
    {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "BeforeTool": "before",
        "AfterTool": "after",
        "AfterAgent": "stop",
    },
)
AGENTS = {agent.name: agent for agent in (CLAUDE_CODE, CODEX, GEMINI)}
