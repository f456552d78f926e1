"""An answer taken apart into its JSON, its code and its prose, with the masks applied."""

import json
import re
import textwrap

from msgspec import Struct

from canary.documents.suite import DriftSettings
from canary.drift.text.masks import mask_json, mask_text
from canary.support.json_in_text import FoundJson, find_json
from canary.support.reasoning import split_reasoning
from canary.traces.limits import is_too_deep

MAX_JSON_DEPTH = 100

_FORMS = {"whole": "plain JSON", "fenced": "JSON in a code fence", "in prose": "JSON with text around it"}
_FENCE = re.compile(r"```(?:[\w+#-]*[ \t]*\r?\n)?(.*?)```", re.DOTALL)


class Answer(Struct, frozen=True):
    prose: str
    code: tuple[str, ...] = ()
    json_form: str | None = None
    json_text: str = ""
    """The first JSON object or array, with its key order and spacing normalised."""

    @property
    def whole(self) -> str:
        return "\n".join(part for part in (self.prose, self.json_text, *self.code) if part)


def read_answer(text: str, settings: DriftSettings) -> Answer:
    """Raises UnavailableError if a mask takes too long."""
    text = split_reasoning(text).answer.strip()
    found = _json_in(text)
    rest = mask_text(f"{text[: found.start]}\n{text[found.end :]}" if found else text, settings.mask_patterns)
    code = tuple(_tidy_code(block) for block in _FENCE.findall(rest))
    prose = _FENCE.sub("\n", rest).strip()
    if not found:
        return Answer(prose, code)
    masked = mask_json(found.value, settings.mask_patterns, settings.mask_paths)
    return Answer(prose, code, _FORMS[found.form], json.dumps(masked, ensure_ascii=False, sort_keys=True))


def _json_in(text: str) -> FoundJson | None:
    found = find_json(text)
    if not found or not isinstance(found.value, dict | list) or is_too_deep(found.value, MAX_JSON_DEPTH):
        return None
    # An object within a block of code is code.
    return None if found.form == "in prose" and ("```" in text or not found.value) else found


def _tidy_code(block: str) -> str:
    return "\n".join(line.rstrip() for line in textwrap.dedent(block).splitlines() if line.strip())
