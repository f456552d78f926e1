"""The terminal view of `explain`."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from canary.authoring.explain import Example, Explanation
from canary.authoring.explain.explaining import ExplainedStatement
from canary.reports.paint import Paint
from canary.reports.text import escape_ci_commands, one_line, visible, width

INDENT = "   "
GAP = 4

# A line may end after a space or a Japanese character, but not inside a short code span or before closing punctuation.
_PIECE = re.compile(r"[（「]*(?:`[^`]{1,40}`|[ァ-ー]+|[一-鿿]{1,4}|[^\s\u3000-\uffff`]+|\S)[、。）」.,:)]*\s*")


def render_entry(entry: ExplainedStatement, columns: int, paint: Paint) -> str:
    explanation = entry.explanation
    lines = [paint(f"{f'{entry.number}. ' if entry.number else ''}{one_line(explanation.sentence, 2000)}", "strong")]
    if origin := ", ".join(filter(None, [entry.name, entry.place.short if entry.place else None])):
        lines.append(INDENT + paint(one_line(origin), "faint"))
    if entry.original:
        lines.append(INDENT + paint(one_line(entry.original, 2000), "faint"))
    lines += _wrapped(explanation.meaning, "", columns)
    for note in explanation.notes:
        lines += _wrapped(note, "- ", columns)
    lines += _examples(explanation, columns, paint)
    if explanation.remark:
        lines += ["", *(paint(line, "warn") for line in _wrapped(explanation.remark, "", columns))]
    return escape_ci_commands("\n".join(lines)) + "\n"


def _wrapped(text: str, bullet: str, columns: int) -> Iterator[str]:
    line = INDENT + bullet
    for piece in _PIECE.findall(visible(text)):
        if width(line + piece.rstrip()) > columns and line.strip(" -"):
            yield line.rstrip()
            line = INDENT + " " * len(bullet)
        line += piece
    yield line.rstrip()


def _examples(explanation: Explanation, columns: int, paint: Paint) -> Iterator[str]:
    def column(example: Example) -> list[tuple[str, str]]:
        """Each line plain, and painted."""
        rows = [(visible(row), line.breaks) for row, line in zip(example.rows(), example.lines, strict=True)]
        title = paint(example.title, "pass" if example is explanation.passing else "fail")
        return [(example.title, title), *((row, paint(row, "fail") if breaks else row) for row, breaks in rows)]

    sides = list(map(column, explanation.examples))
    widths = [max(width(plain) for plain, _ in side) for side in sides]
    if len(sides) == 2 and len(INDENT) + sum(widths) + GAP <= columns:
        yield ""
        for (plain, left), (_, right) in zip_longest(*sides, fillvalue=("", "")):
            yield f"{INDENT}{left}{' ' * (widths[0] + GAP - width(plain))}{right}".rstrip()
    else:
        for side in sides:
            yield from ("", *(INDENT + painted for _, painted in side))
