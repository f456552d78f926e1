"""How a reply ended. It is whole only if the reason is one that is known to mean so."""

from typing import Literal

from msgspec import Struct

from canary.support.redaction import excerpt

Kind = Literal["whole", "unconfirmed", "wants tools", "cut off", "refused", "failed"]

_REASONS: dict[Kind, str] = {
    "whole": """stop end_turn stop_sequence eos eos_token end_of_text end complete completed finish finished done normal
        success succeeded partial_succeeded""",
    "wants tools": "tool_calls tool_call tool_use function_call",
    "cut off": """length max_tokens max_output_tokens model_length model_context_window_exceeded pause_turn incomplete
        abort aborted cancelled canceled stopped interrupt interrupted timeout truncated other unknown""",
    "refused": """refusal content_filter content_filtered guardrail_intervened safety prohibited_content blocklist spii
        recitation sensitive""",
    "failed": """error failed network_error insufficient_system_resource malformed_function_call
        schema_enforcement_failed""",
}
_KINDS = {reason: kind for kind, reasons in _REASONS.items() for reason in reasons.split()}
_TOKEN_LIMITS = ("length", "max_tokens", "max_output_tokens")
_WHAT_HAPPENED = {
    "wants tools": "stops for a tool call that was not made",
    "cut off": "was cut off",
    "refused": "was refused or filtered",
    "failed": "ended in an error",
}


class Ending(Struct, frozen=True):
    kind: Kind = "whole"
    """`unconfirmed` is checked as if whole, with a warning. `refused` came in place of a reply, or of its rest."""
    reason: str | None = None
    """What `finish reason` reads."""
    detail: str = ""
    declined: bool = False
    """The whole reply is a refusal, and the API marks it as one."""

    @property
    def is_whole(self) -> bool:
        return self.kind in ("whole", "unconfirmed")

    @property
    def is_refusal(self) -> bool:
        return self.declined or self.kind == "refused"

    def explain(self, what: str) -> tuple[str, str]:
        """A message and a hint, for one that is not whole."""
        cause = f" (finish reason: {excerpt(self.reason)})" if self.reason else ""
        cause += f": {excerpt(self.detail, 400)}" if self.detail else ""
        hint = "look at the log of the server, and of any proxy before it"
        if (self.reason or "").lower() in _TOKEN_LIMITS:
            hint = "raise max_tokens, which reasoning uses up too"
        elif self.kind == "refused":
            hint = "check the prompt"
        return f"{what} {_WHAT_HAPPENED[self.kind]}{cause or ': the server gave no finish reason'}", hint


WHOLE = Ending()
NEVER_ENDED = Ending("cut off", detail="the stream stopped before its last event")


def ending_for(reason: str | None, detail: str = "", *, unknown: Kind = "cut off") -> Ending:
    """`unknown` is the kind for a reason that no vendor is known to use."""
    return Ending(_KINDS.get((reason or "").lower().replace("-", "_"), unknown), reason, detail)


def with_refusal(ending: Ending, text: str, refusal: str | None) -> tuple[Ending, str]:
    """The ending and the text of a reply for which OpenAI's `refusal` may be set."""
    if not refusal:
        return ending, text
    if text.strip() or not ending.is_whole:
        return Ending("refused", ending.reason, refusal), text
    return Ending(ending.kind, ending.reason, declined=True), refusal
