"""The texts and ids in a context, in the shapes that retrievers give them."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from canary.language.spelling import folded

_TEXT_KEYS = ("text", "content", "page_content", "pageContent", "chunk", "snippet", "passage", "body", "document")
_ID_KEY = re.compile(r"(?:.*_)?(?:ids?_?|url|uri|path|name)|.*[a-z]Id|source|title|link|file|file[nN]ame")
_NESTED_KEYS = ("metadata", "meta", "node", "payload", "document")
_LABEL = re.compile(r"\s*(?:[\[【]([^\[\]【】\n]{1,200})[\]】]|(\S{1,200})[:：]\s)")
_MAX_BARE_ID = 200


class Passage(Struct, frozen=True):
    text: str
    ids: tuple[str, ...]

    def has_id(self, wanted: str) -> bool:
        """A file may be named without its folder."""
        wanted = folded(wanted.strip())
        return any(own == wanted or own.endswith(f"/{wanted}") for own in map(folded, self.ids))


def passages_in(context: list[Any] | dict[str, Any]) -> list[Passage]:
    if isinstance(context, dict) and not any(isinstance(context.get(key), str) for key in _TEXT_KEYS):
        # A search's whole response, with its hits under some key.
        lists = (value for value in context.values() if isinstance(value, list) and value and type(value[0]) is dict)
        context = next(lists, context)
    items = context if isinstance(context, list) else [context]
    found = (Passage("\n".join(_texts(item)).strip(), tuple(dict.fromkeys(_ids(item)))) for item in items)
    return [passage for passage in found if passage.text or passage.ids]


def _texts(item: Any) -> Iterator[str]:
    if isinstance(item, list):
        for part in item:
            yield from _texts(part)
    elif not isinstance(item, dict):
        yield "" if item is None else str(item)
    elif key := next((key for key in (*_TEXT_KEYS, "node", "payload") if item.get(key) is not None), None):
        yield from _texts([item.get("title"), item[key]])
    else:
        yield from (f"{key}: {text}" for key, value in item.items() for text in _texts(value) if text)


def _ids(item: Any) -> Iterator[str]:
    if isinstance(item, dict):
        for key, value in item.items():
            if key in _NESTED_KEYS and isinstance(value, dict):
                yield from _ids(value)
            elif _ID_KEY.fullmatch(key) and not isinstance(value, dict):
                yield from filter(None, _texts(value))
    elif isinstance(item, list):  # Such as a document with its score.
        yield from (found for part in item if not isinstance(part, int | float) for found in _ids(part))
    elif item is not None:
        # Text is its own id if it is short, and may start with one: `[faq-1] …` or `faq-1: …`.
        text = str(item).strip()
        if label := _LABEL.match(text):
            yield label[1] or label[2]
        elif 0 < len(text) <= _MAX_BARE_ID:
            yield text
