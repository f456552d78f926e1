"""A raw difference between two answers, before it is filtered by the other samples and the settings."""

from msgspec import Struct

from canary.support.redaction import excerpt


class Change(Struct, frozen=True):
    kind: str
    message: str
    recorded: str | None = None
    current: str | None = None
    subject: str = ""
    """The part of the recorded answer that changed. A part that the samples differ on is not enforced."""
    path: str = ""
    """Where in a JSON answer."""
    score: float | None = None
    disputed: bool = False
    """Whether the two answers conflict. False if the new one only says less or more."""
    elaborates: bool = False
    """Whether the sentence only gained detail."""
    certain: bool = False
    """Whether the change is plain from the text, so that no model may overrule it."""

    @property
    def point(self) -> tuple[str, str]:
        return self.path, self.subject or self.kind

    def is_like(self, other: "Change") -> bool:
        """Whether `other`, a change from another sample, is about the same part of the new answer."""
        return self.path == other.path and (self.current == other.current or self.point == other.point)


def quoted(text: str) -> str:
    return f'"{excerpt(text, 80)}"'
