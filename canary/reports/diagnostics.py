"""A diagnostic as text: its place, the source line, a caret and the hint."""

from collections.abc import Iterable

from canary.diagnostics import Diagnostic, Place
from canary.reports.paint import Paint, plain
from canary.reports.text import escape_ci_commands, one_line, shorten, visible, width
from canary.support.redaction import Redactor

WINDOW = 110
"""The width of the part of a long source line that is shown."""
MAX_MESSAGE = 4000


def format_diagnostics(diagnostics: Iterable[Diagnostic], paint: Paint = plain) -> str:
    masked = map(Redactor().diagnostic, diagnostics)
    return escape_ci_commands("\n".join(line for diagnostic in masked for line in _lines(diagnostic, paint)))


def _lines(diagnostic: Diagnostic, paint: Paint) -> list[str]:
    role = {"error": "fail", "warning": "warn", "note": "hint"}[diagnostic.severity]
    where = paint(f"{one_line(str(diagnostic.place), 1000)}:", "strong") + " " if diagnostic.place else ""
    first, *rest = visible(shorten(diagnostic.message, MAX_MESSAGE)).split("\n")
    lines = [f"{where}{paint(diagnostic.severity + ':', role)} {first}", *(f"    {line}" for line in rest)]
    if diagnostic.place:
        lines += (f"  {line}" for line in source_lines(diagnostic.place, paint, role))
    if diagnostic.hint:
        hint = visible(shorten(diagnostic.hint, MAX_MESSAGE)).replace("\n", "\n" + " " * len("  hint: "))
        lines.append(f"  {paint('hint:', 'hint')} {hint}")
    return lines


def source_lines(place: Place, paint: Paint, role: str) -> list[str]:
    """The line number and source line, and a caret under the place if its column is known."""
    if not place.source_line.strip():
        return []
    before, marked, after = source_window(place)
    number = str(place.line or "")
    lines = [f"{paint(number + ' |', 'faint')} {before}{marked}{after}".rstrip()]
    if place.column:
        carets = paint("^" * max(width(marked), 1), role)
        lines.append(f"{paint(' ' * len(number) + ' |', 'faint')} {' ' * width(before)}{carets}")
    return lines


def source_window(place: Place) -> tuple[str, str, str]:
    """The text before, at and after a place, cut to fit on a line."""
    line = place.source_line.rstrip("\r\n")
    start = min(max(place.column - 1, 0), len(line))
    end = start + max(place.length, 1) if place.column else 0
    parts = line[max(start - 2 * WINDOW, 0) : start], line[start:end], line[end:]
    before, marked, after = (one_line(part[: 2 * WINDOW].replace("\t", "    "), 8 * WINDOW) for part in parts)
    if width(before + marked + after) <= WINDOW:
        return before, marked, after
    before = _fit(before[::-1], max(WINDOW // 3, WINDOW - width(marked + after)))[::-1]
    room = WINDOW - width(before)
    if width(marked) >= room:
        return before, _fit(marked + after, room), ""
    return before, marked, _fit(after, room - width(marked))


def _fit(text: str, columns: int) -> str:
    if width(text) <= columns:
        return text
    text = text[:columns]
    while text and width(text) > columns - 3:
        text = text[:-1]
    # Three dots, since terminals disagree on the width of an ellipsis.
    return text + "..."
