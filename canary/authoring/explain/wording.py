"""The catalogue as `explain` uses it, in one language."""

import re
from collections.abc import Iterable

from msgspec import Struct

from canary.wording import Language, Phrase, catalogue, joined, say

MAX_LISTED = 30

_CONTINUING = "explain.continuing."


class Wording(Struct, frozen=True):
    language: Language

    def __call__(self, key: str, /, **parts: object) -> str:
        return say(Phrase(f"explain.{key}", parts), self.language)

    def test(self, key: str, /, **parts: object) -> str:
        return say(Phrase(f"condition.test.{key}", parts), self.language)

    def counted(self, unit: str, count: object) -> str:
        return say(Phrase(f"common.unit.{unit}", {"count": count}), self.language)

    def listed(self, items: Iterable[str], joint: str) -> str:
        """`joint` is `or`, `and` or `nor`."""
        shown = list(dict.fromkeys(items))
        if len(shown) > MAX_LISTED:
            shown[MAX_LISTED - 1 :] = [self("list.more", count=f"{len(shown) - MAX_LISTED + 1:,}")]
        return joined(shown, joint, self.language)

    def continuing(self, clause: str) -> str:
        """The form of a clause that another clause can follow. Japanese inflects its verb for this."""
        keys = catalogue(self.language, "explain")
        endings = (key.removeprefix(_CONTINUING) for key in keys if key.startswith(_CONTINUING))
        ending = max((ending for ending in endings if clause.endswith(ending)), key=len, default=None)
        return clause if ending is None else clause.removesuffix(ending) + keys[_CONTINUING + ending]

    def spaced(self, text: str) -> str:
        """Japanese has no spaces, but a code span is easier to read with one on either side."""
        if self.language != "ja":
            return text
        return re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", _with_spaces, text)


def _with_spaces(span: re.Match[str]) -> str:
    before, after = span.string[span.start() - 1 : span.start()], span.string[span.end() : span.end() + 1]
    return " " * before.isalnum() + span[0] + " " * after.isalnum()
