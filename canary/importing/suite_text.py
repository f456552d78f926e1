"""Writing a suite as a person would lay it out."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from canary.documents.scalars import plain_value


@dataclass(frozen=True)
class RelativePath:
    """A path that is written relative to the file that contains it."""

    path: Path
    suffix: str = ""

    def seen_from(self, folder: Path) -> str:
        # Resolve links first, since `..` goes up from the real folder, not from the link.
        path = self.path.parent.resolve() / self.path.name
        return Path(os.path.relpath(path, folder.resolve())).as_posix() + self.suffix


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    text = text.encode(errors="replace").decode()
    style = "|" if "\n" in text else None if isinstance(plain_value(text), str) else "'"
    # Readers differ on whether these end a line, so they are escaped.
    return dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, '"' if re.search("[\x85\u2028\u2029]", text) else style
    )


_Dumper.add_representer(str, _text)


def suite_text(suite: dict[str, Any], folder: Path, heading: str = "") -> str:
    """`folder` is where the suite will be saved."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return value.seen_from(folder) if isinstance(value, RelativePath) else value

    comment = "".join(f"# {line}".rstrip() + "\n" for line in heading.splitlines())
    return comment + yaml.dump(plain(suite), Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=10**9)


def non_empty(**fields: Any) -> dict[str, Any]:
    """The keyword arguments that are not empty."""
    return {key: value for key, value in fields.items() if value}


class UniqueNames:
    """Hands out unique names, ignoring letter case."""

    def __init__(self, separator: str = "-") -> None:
        self._separator = separator
        self._last: dict[str, int] = {}

    def new(self, wanted: str) -> str:
        name, key = wanted, wanted.lower()
        while name.lower() in self._last:
            self._last[key] += 1
            name = f"{wanted}{self._separator}{self._last[key]}"
        self._last[name.lower()] = 1
        return name
