"""Anthropic's thinking: the room that it needs, and the settings that cannot work with it."""

from collections.abc import Mapping
from typing import Any

from canary.providers.settings import Settings

ROOM_FOR_THINKING = 16_000
ROOM_FOR_AN_ANSWER = 1024
MIN_BUDGET = 1024


def read_thinking(settings: Settings) -> dict[str, Any] | None:
    thinking: dict[str, Any] | None = settings.value("thinking")
    if thinking and (written := thinking.get("budget_tokens")) is not None:
        return thinking | {"budget_tokens": int(settings.number("thinking", least=0, value=written) or 0)}
    return thinking


def default_max_tokens(settings: Settings, thinking: Mapping[str, Any] | None, *, is_claude: bool) -> int:
    """Claude's newer models think by default. Another server may refuse a limit larger than its model's context."""
    may_think = is_claude or thinking or settings.value("effort")
    return ROOM_FOR_THINKING + (thinking or {}).get("budget_tokens", 0) if may_think else ROOM_FOR_AN_ANSWER


def check_thinking(settings: Settings, body: Mapping[str, Any], *, is_claude: bool) -> None:
    """`body` holds the parameters as they will be sent."""
    if not isinstance(thinking := body.get("thinking"), dict):
        return
    kind, budget = thinking.get("type"), thinking.get("budget_tokens")
    # With this beta, the budget is for a whole turn and `max_tokens` for one request.
    interleaved = any("interleaved-thinking" in value.text() for value in settings.headers().values())
    limit = body["max_tokens"]
    if isinstance(budget, int) and isinstance(limit, int) and budget >= limit and not interleaved:
        message = f"`max_tokens` ({limit}) leaves no room for an answer after `budget_tokens` ({budget})"
        raise settings.error("max_tokens", message, f"raise `max_tokens` above {budget}, or leave it out")
    if not is_claude:
        return
    if kind is None or (kind == "enabled") != (budget is not None):
        hint = "write {type: adaptive}, {type: disabled}, or for older models {type: enabled, budget_tokens: 2048}"
        raise settings.error("thinking", "`thinking` needs a `type`, and `budget_tokens` only with `enabled`", hint)
    if isinstance(budget, int) and budget < MIN_BUDGET:
        raise settings.error("thinking", f"`budget_tokens` must be at least {MIN_BUDGET}", "raise it")
    if kind in ("enabled", "adaptive") and (option := _clashing_option(body, forces_no_tool=kind == "enabled")):
        raise settings.error(option, f"this `{option}` cannot be used with `thinking`", "remove one of the two")


def _clashing_option(body: Mapping[str, Any], *, forces_no_tool: bool) -> str | None:
    top_p, choice = body.get("top_p"), body.get("tool_choice")
    clashes = {
        "temperature": body.get("temperature", 1) != 1,
        "top_k": "top_k" in body,
        "top_p": isinstance(top_p, int | float) and top_p < 0.95,
        "tool_choice": forces_no_tool and isinstance(choice, dict) and choice.get("type") in ("any", "tool"),
    }
    return next((option for option, clash in clashes.items() if clash), None)
