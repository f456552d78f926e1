"""The `--json` report."""

import json
import re

from canary.results.common import Result
from canary.results.stored import encode_json

# These characters occur only inside JSON strings. Escaping them keeps the meaning, and stops them from affecting a
# terminal or CI runner.
_CONTROL = re.compile(r"[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
_RUNNER_COMMAND = re.compile(r"#(?=#\w{0,20}\[)")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")


def render(result: Result, *, ascii_only: bool = False) -> str:
    """`ascii_only` suits a reader that will not decode the document as UTF-8."""
    document = _RUNNER_COMMAND.sub(_escape, encode_json(result).decode())
    if not document.isascii() or "\x7f" in document:
        document = _CONTROL.sub(_escape, document)
    return _BEYOND_ASCII.sub(lambda match: json.dumps(match[0])[1:-1], document) if ascii_only else document


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"
