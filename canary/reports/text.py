"""Users' text made safe to show: it can never steer a terminal or a CI runner, or break XML."""

import re

from msgspec import Struct

# Controls, bidirectional overrides, line separators, lone surrogates and the characters that XML forbids.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# GitHub obeys `::name` at the start of a line. It, Azure and TeamCity obey `##[`, `##vso[` and the like anywhere.
_RUNNER_COMMAND = re.compile(r"(?m)^[^\S\n]*:(?=:)|#(?=#\w{0,20}\[)")


def visible(text: str) -> str:
    """Escapes control and other unsafe characters. Line ends and tabs are kept."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, limit: int = 200) -> str:
    """For titles and table cells."""
    shown = visible(text[: limit + 1]).replace("\n", " ").replace("\t", " ")
    return shown if len(text) <= limit else shown[: limit - 1] + "…"


def shorten(text: str, limit: int, max_lines: int | None = None) -> str:
    """Keeps the start and the end, and says how much is left out. Results are masked already, so cutting is safe."""
    head, tail = text[: limit * 3 // 4], text[-(limit // 4) :]
    too_tall = max_lines is not None and text.count("\n") > max_lines
    if max_lines is not None and too_tall:
        head = "\n".join(head.split("\n")[: max_lines * 3 // 4])
        tail = "\n".join(tail.split("\n")[-max(max_lines // 4, 1) :])
    if len(text) <= limit + 50 and not too_tall:
        return text
    return f"{head} [… {len(text) - len(head) - len(tail):,} more characters …] {tail}"


def escape_ci_commands(output: str) -> str:
    """Breaks up whatever a CI runner would take for a command in finished output."""
    if "::" not in output and "##" not in output:
        return output
    return _RUNNER_COMMAND.sub(lambda match: match[0] + "\\", output)


def width(text: str) -> int:
    """The terminal columns that one line of visible text takes."""
    if text.isascii():
        return len(text)
    import wcwidth

    return wcwidth.width(text, control_codes="ignore")


def padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


class SizeLimits(Struct, frozen=True):
    """How much of one item a format can hold."""

    characters: int
    lines: int
    problems: int
    steps: int
    step_characters: int


TIGHT = SizeLimits(characters=200, lines=8, problems=2, steps=6, step_characters=80)
BRIEF = SizeLimits(characters=1000, lines=20, problems=10, steps=24, step_characters=200)
AMPLE = SizeLimits(characters=20_000, lines=400, problems=100, steps=400, step_characters=2000)
