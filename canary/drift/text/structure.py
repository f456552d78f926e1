"""Changes to an answer's JSON and code, and the stretches of prose that are left to compare."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from canary.drift.text.answer import Answer
from canary.drift.text.change import Change
from canary.support.redaction import excerpt

MIN_PROSE_WORDS = 5

_TYPES = {bool: "true or false", int: "a number", float: "a number", str: "text", list: "a list", dict: "an object"}
_JAPANESE_PROSE = re.compile(
    r"[ぁ-ん].*(?:[。！？]|ます|です|ません|ました|ください)|(?:[^ぁ-ん]+[ぁ-ん]+){4}", re.DOTALL
)


class ProsePair(Struct, frozen=True):
    recorded: str
    current: str
    path: str = ""


def compare_structure(recorded: Answer, current: Answer) -> Iterator[Change | ProsePair]:
    if recorded.json_form != current.json_form:
        before, after = recorded.json_form or "not JSON", current.json_form or "not valid JSON"
        # When the JSON is surrounded by prose, gaining or losing a code fence is not a conflict.
        sure = not (recorded.json_form and current.json_form and recorded.prose and current.prose)
        message = f"the answer was {before} and is now {after}"
        yield Change("json", message, recorded.whole, current.whole, "form", disputed=sure)
    if recorded.json_form and current.json_form:
        yield from _compare_values(json.loads(recorded.json_text), json.loads(current.json_text), "json")
    elif recorded.json_form or current.json_form:
        return
    yield from _compare_code(recorded, current)


def _compare_values(recorded: Any, current: Any, path: str) -> Iterator[Change | ProsePair]:
    before, after = (_TYPES.get(type(value), "null") for value in (recorded, current))
    if before != after:
        yield _value_change(f"{path} was {before} and is now {after}", recorded, current, path, "type")
    elif isinstance(recorded, dict):
        yield from _compare_objects(recorded, current, path)
    elif isinstance(recorded, list):
        yield from _compare_lists(recorded, current, path)
    elif recorded == current or _phrase(recorded) == _phrase(current):
        return
    elif isinstance(recorded, str) and _is_prose(recorded) and _is_prose(current):
        yield ProsePair(recorded, current, path)
    else:
        message = f"{path} was {excerpt(_written(recorded), 80)} and is now {excerpt(_written(current), 80)}"
        yield _value_change(message, recorded, current, path, "value")


def _compare_objects(recorded: dict[str, Any], current: dict[str, Any], path: str) -> Iterator[Change | ProsePair]:
    for key in recorded | current:
        inner = f"{path}.{key}" if key.isidentifier() else f"{path}[{_written(key)}]"
        if key not in current:
            yield Change("json", f"{inner} is gone", _written(recorded[key]), None, "presence", inner, disputed=True)
        elif key not in recorded:
            yield Change("json", f"{inner} is new", None, _written(current[key]), "presence", inner, disputed=True)
        else:
            yield from _compare_values(recorded[key], current[key], inner)


def _compare_lists(recorded: list[Any], current: list[Any], path: str) -> Iterator[Change | ProsePair]:
    if len(recorded) != len(current):
        message = f"the number of items in {path} was {len(recorded)} and is now {len(current)}"
        yield _value_change(message, recorded, current, path, "length")
        return
    for index, (before, after) in enumerate(zip(recorded, current, strict=True)):
        yield from _compare_values(before, after, f"{path}[{index}]")


def _value_change(message: str, recorded: Any, current: Any, path: str, subject: str) -> Change:
    return Change("json", message, _written(recorded), _written(current), subject, path, disputed=True)


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _phrase(value: Any) -> object:
    """Ignores case and commas in a value of three or more words, since no program would match it exactly."""
    words = value.casefold().split() if isinstance(value, str) else []
    return [word.rstrip(",.") for word in words if word != "and"] if len(words) > 2 else _written(value)


def _is_prose(text: str) -> bool:
    """A label, name or code must stay as it is; sentences may be reworded."""
    words = len(text.split())
    if words >= MIN_PROSE_WORDS or (words > 1 and text.endswith((".", "!", "?"))):
        return True
    return bool(_JAPANESE_PROSE.search(text[:100]))


def _compare_code(recorded: Answer, current: Answer) -> Iterator[Change | ProsePair]:
    gone, current_prose = _unmatched_code(recorded, current)
    new, recorded_prose = _unmatched_code(current, recorded)
    for before, after in zip_longest(gone, new):
        what = "changed" if before and after else "is gone" if before else "is new"
        yield Change("code", f"a block of code {what}", before, after, before or "", disputed=bool(before and after))
    if recorded_prose != current_prose:
        yield ProsePair(recorded_prose, current_prose)


def _unmatched_code(answer: Answer, other: Answer) -> tuple[list[str], str]:
    """Returns the code blocks that `other` lacks, and the prose of `other` less any that it has without a fence."""
    unmatched, prose, fenced = [], other.prose, set(other.code)
    for block in answer.code:
        if block not in fenced:
            prose, found = re.subn(rf"(?m)`{re.escape(block)}`|^{re.escape(block)}$", "", prose, count=1)
            if not found:
                unmatched.append(block)
    return unmatched, prose
