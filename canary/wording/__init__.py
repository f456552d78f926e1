"""Messages as data, and the catalogues that put them into words.

A phrase is a code with typed values. `violation.banned` is the entry `banned` of `en/violation.toml`; another
language's folder may have it too. An entry is a template, or a table with `text` and `hint`, or with `one` and `many`
for a `count`. In a template:

    {name}         the value in words      {name:hint}   the hint of a phrase
    {name:,}       a number, grouped       {name:or}     a list, joined as `common.list.or` says
    [[ … ]]        left out unless each value in it is given; {name:?} asks for one without showing it
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache, singledispatch
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar, get_args

from msgspec import Struct

T = TypeVar("T")
Language: TypeAlias = Literal["en", "ja"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
LANGUAGE_VARIABLE = "LLM_CANARY_LANG"

_OPTIONAL = re.compile(r"\[\[(.*?)\]\]", re.DOTALL)
PLACEHOLDER = re.compile(r"\{(\w+)(?::([\w,?]+))?\}")

_reader: ContextVar[Language | None] = ContextVar("language", default=None)


class Phrase(Struct, frozen=True):
    code: str
    values: dict[str, Any] = {}
    """Texts, numbers, phrases, lists of these, and whatever `in_words` is registered for."""


def phrase(code: str, /, **values: object) -> Phrase:
    return Phrase(code, values)


@contextmanager
def speaking(language: Language | None) -> Iterator[None]:
    """Sets the language of the messages that are worded in this thread and the tasks that it starts.

    Another thread or process must be handed `chosen_language()`, by `spoken`. None changes nothing.
    """
    token = _reader.set(language or _reader.get())
    try:
        yield
    finally:
        _reader.reset(token)


def spoken(language: Language | None, function: Callable[..., T], /, *arguments: Any) -> T:
    """For a job in another thread or process."""
    with speaking(language):
        return function(*arguments)


@lru_cache(maxsize=16)
def language_named(tag: str) -> Language | None:
    """For `ja`, and for a locale such as `ja-JP` or `ja_JP.UTF-8`."""
    name = tag.strip().lower().replace("_", "-").partition("-")[0]
    return next((language for language in LANGUAGES if language == name), None)


def chosen_language() -> Language | None:
    """None where the reader has not said."""
    return _reader.get() or language_named(os.environ.get(LANGUAGE_VARIABLE, ""))


def reader_language(default: Language = "en") -> Language:
    """`default` is the language of the sentence that a message is about."""
    return chosen_language() or default


def say(value: object, language: Language | None = None) -> str:
    return in_words(value, language or reader_language())


def hint_of(said: Phrase, language: Language | None = None) -> str | None:
    language = language or reader_language()
    template = _template(f"{said.code}.hint", language)
    return (template and _filled(template, said.values, language)) or None


@singledispatch
def in_words(value: object, language: Language) -> str:
    """The packages above register their own types: a part of a rule is printed, a logged value is masked."""
    return str(value)


@in_words.register
def _phrase_in_words(said: Phrase, language: Language) -> str:
    number = "one" if str(said.values.get("count")) == "1" else "many"
    for key in (said.code, f"{said.code}.text", f"{said.code}.{number}"):
        if (template := _template(key, language)) is not None:
            return _filled(template, said.values, language)
    raise KeyError(said.code)


def distinct(phrases: Iterable[Phrase]) -> list[Phrase]:
    """Without those that would read the same as an earlier one."""
    return list({say(said): said for said in phrases}.values())


def as_data(value: Any) -> Any:
    """As a result stores it: phrases stay phrases, so that they can be worded again, and other types become text."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Phrase):
        return Phrase(value.code, {name: as_data(item) for name, item in value.values.items() if item is not None})
    return list(map(as_data, value)) if isinstance(value, list | tuple) else say(value)


def from_data(value: Any) -> Any:
    """The phrases of a result that was read back from JSON."""
    if isinstance(value, dict):
        if not re.match(r"[a-z]+\.", value["code"]):
            raise KeyError(value["code"])  # A code names a file, and a result may come from anyone.
        return Phrase(value["code"], {name: from_data(item) for name, item in value.get("values", {}).items()})
    return list(map(from_data, value)) if isinstance(value, list) else value


def _filled(template: str, values: Mapping[str, Any], language: Language) -> str:
    def if_given(part: re.Match[str]) -> str:
        needed = (values.get(name) for name, _ in PLACEHOLDER.findall(part[1]))
        return "" if any(value is None or value is False or value in ("", (), []) for value in needed) else part[1]

    def fill(placeholder: re.Match[str]) -> str:
        value = values[placeholder[1]]
        match placeholder[2]:
            case None:
                return in_words(value, language)
            case "?":
                return ""
            case ",":
                return f"{value:,}"
            case "hint":
                return hint_of(value, language) or ""
            case joint:
                return joined([in_words(item, language) for item in value], joint, language)

    return PLACEHOLDER.sub(fill, _OPTIONAL.sub(if_given, template) if "[[" in template else template)


def joined(items: list[str], joint: str, language: Language) -> str:
    between = in_words(Phrase(f"common.list.{joint}.between"), language)
    last = _template(f"common.list.{joint}.last", language) or between
    return last.join([between.join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


@cache
def _template(key: str, language: Language) -> str | None:
    """English stands in for what a language lacks."""
    topic = key.partition(".")[0]
    return catalogue(language, topic).get(key, catalogue("en", topic).get(key))


@cache
def catalogue(language: Language, topic: str) -> dict[str, str]:
    """The templates of one file, by their dotted keys. Read on first use, since a run that passes needs none."""
    import tomllib

    file = Path(__file__).with_name(language) / f"{topic}.toml"
    return dict(_flattened(tomllib.loads(file.read_text(encoding="utf-8")), topic)) if file.is_file() else {}


def _flattened(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        yield from _flattened(value, f"{prefix}.{key}") if isinstance(value, dict) else [(f"{prefix}.{key}", value)]
