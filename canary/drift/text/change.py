"""What the comparisons find, before samples and settings have had their say."""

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
    """The recorded and the new answer cannot both be right. Not so if the new one only says less or more."""
    elaborates: bool = False
    """A sentence only has more detail than it had."""
    certain: bool = False
    """Read off the text, so that no model overrules it."""

    @property
    def point(self) -> tuple[str, str]:
        return self.path, self.subject or self.kind

    def is_like(self, other: "Change") -> bool:
        """Whether a change from another sample faults the new answer for the same thing."""
        return self.path == other.path and (self.current == other.current or self.point == other.point)


def quoted(text: str) -> str:
    return f'"{excerpt(text, 80)}"'
