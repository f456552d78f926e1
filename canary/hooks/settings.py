"""Adding the hook to an agent's settings, and taking it out. Outside `hooks`, the file stays as it was written."""

import json
import os
import re
from pathlib import Path
from typing import Any

from canary.diagnostics import InputError, Place
from canary.hooks.agents import GEMINI, Agent
from canary.support.files import read_text, write_atomically

TIMEOUT_SECONDS = 60

_TEXT_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*+"|(//[^\n]*|/\*.*?\*/)', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")


def _hook_settings(agent: Agent, command: str, report_only: bool) -> dict[str, list[Any]]:
    settings = {}
    for event, moment in agent.events.items():
        handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS * (1000 if agent is GEMINI else 1)}
        # Block if the hook cannot even start. On other events, that would lock the user out or never end the turn.
        fails_closed = moment == "before" and not report_only
        if fails_closed and os.name != "nt":
            handler["command"] = f"{command} || exit 2"
        if fails_closed and agent is not GEMINI:
            handler["onFailure"] = "block"
        settings[event] = [{"hooks": [handler]}]
    return settings


def install(agent: Agent, command: str, *, report_only: bool) -> None:
    """Replaces any hook of ours that is already there."""
    file = _SettingsFile(Path(agent.settings_file))
    hooks = _without_ours(file.hooks, agent)
    for event, groups in _hook_settings(agent, command, report_only).items():
        if not isinstance(hooks.setdefault(event, []), list):
            raise InputError(f"`hooks.{event}` must be a list", Place(agent.settings_file), "mend it, and try again")
        hooks[event] = [*hooks[event], *groups]
    file.save(hooks)


def uninstall(agent: Agent) -> bool:
    """Whether there was a hook to take out."""
    file = _SettingsFile(Path(agent.settings_file))
    hooks = _without_ours(file.hooks, agent)
    file.save(hooks)
    return hooks != file.hooks


def _without_ours(hooks: dict[str, Any], agent: Agent) -> dict[str, Any]:
    def is_ours(handler: Any) -> bool:
        command = handler.get("command") if isinstance(handler, dict) else None
        return re.search(rf"\shook {agent.name} (?:--report-only )?(?:--policy|-p)\b", str(command)) is not None

    def kept(group: Any) -> list[Any]:
        handlers = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(handlers, list) or not any(map(is_ours, handlers)):
            return [group]
        others = [handler for handler in handlers if not is_ours(handler)]
        return [group | {"hooks": others}] if others else []

    rest = {}
    for event, groups in hooks.items():
        if not isinstance(groups, list) or not groups:
            rest[event] = groups
        elif others := [other for group in groups for other in kept(group)]:
            rest[event] = others
    return rest


class _SettingsFile:
    """JSON, which for Gemini CLI may hold comments."""

    def __init__(self, path: Path) -> None:
        self._path = path
        written = read_text(path) if path.exists() else ""
        self._text = written if written.strip() else "{}\n"
        self._bare = _TEXT_OR_COMMENT.sub(lambda it: re.sub(r"[^\n]", " ", it[0]) if it[1] else it[0], self._text)
        try:
            settings = json.loads(self._bare)
        except (ValueError, RecursionError) as error:
            place = Place(str(path), getattr(error, "lineno", 0), getattr(error, "colno", 0))
            problem = getattr(error, "msg", "it is nested too deeply")
            raise InputError(f"this is not valid JSON: {problem}", place, "mend it, and try again") from None
        if not isinstance(settings, dict) or not isinstance(settings.get("hooks") or {}, dict):
            raise InputError(
                "the settings and their `hooks` must be objects", Place(str(path)), "mend it, and try again"
            )
        self.hooks: dict[str, Any] = settings.get("hooks") or {}

    def save(self, hooks: dict[str, Any]) -> None:
        if hooks == self.hooks:
            return
        text = self._with(hooks)
        if "".join(text.split()) == "{}" and not self._path.is_symlink():
            self._path.unlink()
        else:
            has_crlf = self._path.exists() and b"\r\n" in self._path.read_bytes()
            write_atomically(self._path, text.replace("\n", "\r\n") if has_crlf else text)

    def _with(self, hooks: dict[str, Any]) -> str:
        text, bare, members = self._text, self._bare, self._members()
        indent = found[1] if (found := re.search(r'^([ \t]+)"', bare, re.MULTILINE)) else "  "
        member = '"hooks": ' + json.dumps(hooks, indent=indent, ensure_ascii=False).replace("\n", f"\n{indent}")
        if "hooks" not in members:
            # Insert it as the first member, where no comment can come between it and its comma.
            start = bare.index("{") + 1
            return f"{text[:start]}\n{indent}{member}{',' if members else chr(10)}{text[start:]}"
        start, end = members["hooks"]
        if text[start:end] != bare[start:end]:
            place = Place(str(self._path), text.count("\n", 0, start) + 1)
            raise InputError("the comments inside `hooks` would be lost", place, "move them above it, and try again")
        if hooks:
            return text[:start] + member + text[end:]
        comma = bare.find(",", end) if bare[end:].lstrip().startswith(",") else bare.rfind(",", 0, start)
        if comma >= end:
            text = text[:comma] + text[comma + 1 :]
        text = re.sub(r"\n?[ \t]*\Z", "", text[:start]) + text[end:]
        return text[:comma] + text[comma + 1 :] if 0 <= comma < start else text

    def _members(self) -> dict[str, tuple[int, int]]:
        """Where each member of the outer object starts and ends."""

        def skipped(position: int) -> int:
            return found.end() if (found := _BETWEEN.match(self._bare, position)) else position

        members, decode = {}, json.JSONDecoder().raw_decode
        start = skipped(self._bare.index("{") + 1)
        while self._bare[start] != "}":
            key, end = decode(self._bare, start)
            _, end = decode(self._bare, skipped(end))
            members[key], start = (start, end), skipped(end)
        return members
