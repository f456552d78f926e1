"""The templates, and the helpers that they call."""

import re
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment
from markupsafe import Markup

from canary.diagnostics import counted
from canary.reports.figures import percent
from canary.reports.html import environment
from canary.reports.text import visible
from canary.version import __version__

_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)


def render(template: str, **values: Any) -> Markup:
    return Markup(_environment().get_template(template).render(values))


def link(path: str, **query: Any) -> str:
    """Leaves out empty values. Half a surrogate pair is spelt as the database spells it."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given, doseq=True, errors='backslashreplace')}" if given else path


def baseline_path(name: str, version: int | None = None) -> str:
    path = f"/baselines/{quote(name, safe='', errors='backslashreplace')}"
    return path if version is None else f"{path}/versions/{version}"


def moment(stamp: str) -> Markup:
    """In UTC, which the page's script turns into the reader's time."""
    try:
        parsed = datetime.fromisoformat(stamp)
        utc = parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return Markup.escape(stamp)
    return Markup('<time datetime="{}">{}</time>').format(utc.isoformat(), f"{utc:%Y-%m-%d %H:%M} UTC")


def plural(summary: str) -> str:
    """A stored summary says `2 drift(s)`, as the API always has."""
    return re.sub(r"\b(\d{1,18}) (\w+)\(s\)", lambda found: counted(int(found[1]), found[2]), summary)


def with_code(text: str) -> Markup:
    """Markdown's code spans as elements, and everything else as text."""
    parts = _CODE_SPAN.split(visible(text))
    spans = (code[1:-1] if code[0] == code[-1] == " " and code.strip() else code for code in parts[2::3])
    marked = (Markup("{}<code>{}</code>").format(*pair) for pair in zip(parts[::3], spans, strict=False))
    return Markup().join([*marked, parts[-1]])


def around(text: str, markup: Markup) -> Markup:
    """The text, with markup such as a link in place of its one `{name}`."""
    return markup.join(re.split(r"\{\w+\}", text))


@cache
def _environment() -> Environment:
    made = environment(Path(__file__).with_name("templates"))
    made.auto_reload = False
    made.filters.update(percent=percent, moment=moment, plural=plural, with_code=with_code, grouped="{:,}".format)
    made.filters.update(around=around)
    made.globals.update(link=link, baseline_path=baseline_path, VERSION=__version__)
    return made
