"""YAML's syntax errors in plain words, with the typos that usually cause them."""

import json
import re
from collections import deque

import yaml

from canary.diagnostics import Diagnostic, Fix, InputError, Place, diagnostic
from canary.documents.positions import Lines
from canary.wording import phrase

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
MAX_DEPTH = 100
TOO_DEEP = phrase("yaml.too_deep", limit=MAX_DEPTH)

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_KEY = r"[A-Za-z_][A-Za-z0-9_]*"
_LEAD = r"^ *(?:- +)*"
_SPACE_SLOT = rf"{_LEAD}(?:-|{_KEY}:)?"
# Each finds a look-alike where YAML needs the ASCII character: its pattern, its name, and what to type.
_LOOK_ALIKES = [
    (re.compile(pattern), name, replacement)
    for pattern, name, replacement in (
        (r"^ *-?(\t+)", "tab", "  "),
        (r"^ *(\u3000)", "wide_space", "  "),
        (rf"{_SPACE_SLOT}(\u3000+)", "wide_space", " "),
        (rf"{_SPACE_SLOT}([\xa0\u2000-\u200a\u202f]+)", "odd_space", " "),
        (rf"{_LEAD}(?:{_KEY})?([\u200b-\u200d\u2060\ufeff]+)", "invisible", ""),
        (rf"{_LEAD}{_KEY} *(：[ \u3000]?)", "wide_colon", ": "),
        (r"^ *([－ー−–—・•])\s", "dash", "-"),
    )
]
_TIGHT_COLON = re.compile(rf"{_LEAD}{_KEY}(:)[^\s/]")
_TIGHT_DASH = re.compile(r"^ *(-)[^\W\d]")
_ODD_INDENT = re.compile(rf" *[^\S ]\s*(?:- |{_KEY}:)")
_CONFLICT = re.compile(r"^<{7} .*", re.MULTILINE)
_FENCE = re.compile(r"\s*(```.*)")
_LINES_SEARCHED = 10
_PLAIN_VALUE = re.compile(rf" *(?:(?:- +)*{_KEY}: +|(?:- +)+)(?P<value>[^\s\"'\[{{|>&*#].*?) *$")

# Text in PyYAML's error, our message for it, and whether to point at where the construct opened.
_PLAIN_WORDS = (
    ("nesting", TOO_DEEP, False),
    ("mapping values are not allowed", phrase("yaml.unexpected_colon"), False),
    ("expected ',' or ']'", phrase("yaml.open_list"), True),
    ("expected ',' or '}'", phrase("yaml.open_mapping"), True),
    ("escape", phrase("yaml.escape"), False),
    ("hexdecimal", phrase("yaml.escape"), False),
    ("quoted scalar", phrase("yaml.open_quote"), True),
    ("expected ':'", phrase("yaml.no_colon"), True),
    ("cannot start any token", phrase("yaml.first_character"), False),
    ("scanning an a", phrase("yaml.alias"), False),
    ("block scalar", phrase("yaml.block"), False),
)


def refuse_control_characters(lines: Lines) -> None:
    if found := _CONTROL.search(lines.text):
        raise InputError(phrase("yaml.control", number=f"{ord(found[0]):04X}"), lines.place(*found.span()))


def punctuation_typo(place: Place) -> Diagnostic | None:
    """Finds a look-alike character or missing space. Call it only for a line that is already known to be wrong."""
    for pattern, name, replacement in _LOOK_ALIKES:
        if found := pattern.match(place.source_line):
            spot = _within(place, *found.span(1))
            return diagnostic(phrase(f"yaml.lookalike.{name}"), spot, fixes=(Fix(spot, replacement),))
    if found := _TIGHT_COLON.match(place.source_line) or _TIGHT_DASH.match(place.source_line):
        spot = _within(place, *found.span(1))
        return diagnostic(phrase("yaml.no_space", sign=found[1]), spot, fixes=(Fix(spot, f"{found[1]} "),))
    return None


def needs_quotes(code: str, place: Place, text: str) -> Diagnostic:
    """A diagnostic whose fix puts `text`, at `place`, in single quotes, so that YAML takes it literally."""
    quoted = "'" + text.replace("'", "''") + "'"
    return diagnostic(phrase(code, quoted=quoted), place, fixes=(Fix(place, quoted),))


def json_problem(error: json.JSONDecodeError, place: Place) -> Diagnostic:
    return diagnostic(phrase("yaml.invalid_json", reason=error.msg.lower().removesuffix(" at")), place)


def code_fence(lines: Lines) -> Diagnostic | None:
    """Detects a Markdown code fence on the first line, left over from pasting the file."""
    if fence := _FENCE.match(lines.text):
        return diagnostic(phrase("yaml.code_fence"), lines.place(*fence.span(1)))
    return None


def syntax_problem(error: yaml.MarkedYAMLError, lines: Lines) -> Diagnostic:
    if conflict := _CONFLICT.search(lines.text):
        return diagnostic(phrase("yaml.merge_conflict"), lines.place(*conflict.span()))
    last = len(lines.text.rstrip())
    marks = [min(mark.index, last) for mark in (error.context_mark, error.problem_mark) if mark] or [0]
    opening, place = lines.place(marks[0], marks[0]), lines.place(marks[-1], marks[-1])
    if found := code_fence(lines) or _broken_json(lines) or _cause(lines, opening, place):
        return found
    said = f"{error.context} {error.problem}"
    for sign, problem, at_opening in _PLAIN_WORDS:
        if sign in said:
            return diagnostic(problem, opening if at_opening else place)
    starts_line = not place.source_line[: place.column - 1].strip()
    return diagnostic(phrase("yaml.indentation") if starts_line else phrase("yaml.unexpected"), place)


def _broken_json(lines: Lines) -> Diagnostic | None:
    if re.match(r'\s*\{\s*"', lines.text):
        try:
            json.loads(lines.text, parse_int=len)
        except json.JSONDecodeError as error:
            return json_problem(error, lines.place(error.pos, error.pos))
        except RecursionError:
            return diagnostic(TOO_DEEP, Place(lines.file))
    return None


def _cause(lines: Lines, opening: Place, place: Place) -> Diagnostic | None:
    """YAML often fails some lines after the typo. An earlier line is blamed if fixing it gets past the error."""
    if found := punctuation_typo(place) or _colon_in_text(place):
        return found
    nearby = range(place.line - 1, max(place.line - 1 - _LINES_SEARCHED, 0), -1)
    for number in dict.fromkeys([*nearby, opening.line]):
        line = lines.line(number)
        found = punctuation_typo(line) or _colon_in_text(line)
        if found and (_ODD_INDENT.match(line.source_line) or _parses_through(lines, found.fixes[0], place.line)):
            return found
    return None


def _parses_through(lines: Lines, fix: Fix, last_line: int) -> bool:
    mended, spot = lines.all[:last_line], fix.place
    line = spot.source_line
    mended[spot.line - 1] = line[: spot.column - 1] + fix.text + line[spot.column - 1 + spot.length :]
    try:
        deque(yaml.parse("\n".join(mended), LOADER), maxlen=0)
    except (yaml.YAMLError, UnicodeDecodeError):
        return False
    return True


def _colon_in_text(place: Place) -> Diagnostic | None:
    found = _PLAIN_VALUE.match(place.source_line)
    if not found or not re.search(r":( |$)", found["value"].split(" #")[0]) or re.fullmatch(r"\S+:", found["value"]):
        return None
    return needs_quotes("yaml.colon_in_text", _within(place, *found.span(1)), found["value"])


def _within(line: Place, start: int, end: int) -> Place:
    return Place(line.file, line.line, start + 1, end - start, line.source_line)
