"""Writing a request to an HTTP bot, so that a prompt or a variable stays text in the URL, headers and body."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, quote_plus, urlencode

from canary.providers.bot import Slots
from canary.providers.hosts import check_url
from canary.providers.settings import Settings
from canary.providers.template import Slot, Template, Variable, as_text, fill

_JSON, _FORM = "application/json", "application/x-www-form-urlencoded"
_IN_AUTHORITY = re.compile(r"[^/?#]*(?:/(?:/[^/?#]*)?)?")
_BEFORE_USER_ENDS = re.compile(r"[^/?#]*@")
_LINE_ENDS = re.compile(r"[\x00-\x1f\x7f]+")
_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*["{\[])')
_QUOTE_OR_ESCAPE = re.compile(r'\\.|"')


class RequestPlan:
    def __init__(self, settings: Settings) -> None:
        url = settings.tree("url")
        if not isinstance(url, Template):
            raise settings.error("url", "the http provider needs `url`", "write the address that the bot answers at")
        self._url = _settle_variables(settings, url)
        self.origin = check_url(settings, "url", self._url.text())
        self.method = (settings.text("method") or "POST").upper()
        if not (self.method.isascii() and self.method.isalpha()):
            raise settings.error("method", "this is not an HTTP method", "use POST, GET or PUT")
        self._headers = settings.headers()
        self._params = settings.tree("params", {})
        self._body = settings.tree("body")
        parts = [self._url, self._headers, self._params, self._body]
        self.slots = set(_slots(parts))
        self.sends_prompt = bool(self.slots - {"conversation_id"})
        if not self.sends_prompt and self._body is None and self.method != "GET":
            self._body, self.sends_prompt = {"prompt": Template((Slot("prompt"),))}, True

    def url(self, slots: Slots) -> str:
        url = self._url.text(slots, _url_part).partition("#")[0]
        query = _form(fill(self._params, slots))
        return f"{url}{'&' if '?' in url else '?'}{query}" if query else url

    def headers_and_body(self, slots: Slots) -> tuple[dict[str, bytes], bytes | None]:
        headers = {
            name.lower(): _LINE_ENDS.sub(" ", value.text(slots)).strip() for name, value in self._headers.items()
        }
        body = None
        if self._body is not None:
            content_type, text = self._written_body(slots, headers.get("content-type", "").lower())
            headers.setdefault("content-type", content_type)
            body = text.encode(errors="replace")
        return {name: value.encode(errors="replace") for name, value in headers.items()}, body

    def _written_body(self, slots: Slots, declared: str) -> tuple[str, str]:
        body = self._body
        if not isinstance(body, Template):
            value = fill(body, slots)
            return (_FORM, _form(value)) if _FORM in declared and isinstance(value, dict) else (_JSON, _json(value))
        if _FORM in declared:
            return _FORM, body.text(slots, lambda text: quote_plus(text, errors="replace"))
        if "json" in declared or _JSON_START.match(body.text()) or body.pieces == (Slot("messages"),):
            return _JSON, "".join(_json_pieces(body, slots))
        if "xml" in declared:
            from html import escape

            return declared, body.text(slots, escape)
        return "text/plain; charset=utf-8", body.text(slots)


def _settle_variables(settings: Settings, url: Template) -> Template:
    """A variable may give the start of the URL. Further on, it is escaped for the part where it stands."""
    pieces: list[str | Slot] = []
    for position, piece in enumerate(url.pieces):
        before = Template(tuple(pieces)).text()
        in_authority = _IN_AUTHORITY.fullmatch(before) is not None
        if isinstance(piece, Slot) and in_authority:
            message = f"{{{piece.name}}} cannot stand in the host of `url`"
            raise settings.error("url", message, "put it after a / or a ?, or in `params` or `body`")
        if isinstance(piece, Variable):
            written_after = "".join(part for part in url.pieces[position:] if isinstance(part, str))
            if not in_authority:
                piece = quote(piece.value, safe="" if "?" in before else "/:@", errors="replace")
            elif before and _BEFORE_USER_ENDS.match(written_after):
                piece = _url_part(piece.value)
            else:
                piece = piece.value.strip()
                piece = piece.rstrip("/") if written_after.startswith("/") else piece
        pieces.append(piece)
    return Template(tuple(pieces))


def _url_part(text: str) -> str:
    escaped = quote(text, safe="", errors="replace")
    return escaped.replace(".", "%2E") if text in (".", "..") else escaped


def _form(fields: dict[str, Any]) -> str:
    pairs = [
        (name, "" if item is None else as_text(item))
        for name, value in fields.items()
        for item in (value if _is_flat_list(value) else [value])
    ]
    return urlencode(pairs, errors="replace")


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _json_pieces(body: Template, slots: Slots) -> Iterator[str]:
    """JSON written as text: a value is escaped inside quotes, and is one whole JSON value outside them."""
    quoted = False
    for piece in body.pieces:
        if isinstance(piece, str):
            quoted ^= _QUOTE_OR_ESCAPE.findall(piece).count('"') % 2 == 1
            yield piece
        elif quoted:
            yield _json(piece.value if isinstance(piece, Variable) else piece.text(slots))[1:-1]
        elif isinstance(piece, Variable):
            yield piece.value if re.fullmatch(r"-?\d+(\.\d+)?|true|false|null", piece.value) else _json(piece.value)
        else:
            yield _json(piece.value(slots))


def _slots(tree: Any) -> Iterator[str]:
    if isinstance(tree, Template):
        yield from tree.slots
    elif isinstance(tree, dict | list):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from _slots(item)
