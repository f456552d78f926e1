"""The fixed words of reports and pages, such as headings and buttons. Each is known by its English text.

A message is a phrase, which has a code and is stored. A label is neither, and in English it costs no catalogue.
"""

from functools import cache
from pathlib import Path

from canary.wording import Language, reader_language


def label(english: str, /, **values: object) -> str:
    """Where one English text has two translations, it has a context before it, as in `step|failed`."""
    template = english.rpartition("|")[2]
    if (language := reader_language()) != "en":
        template = translations(language).get(english, template)
    return template.format(**values) if values else template


def label_count(number: int, noun: str) -> str:
    """Such as `3 steps`, whose translation is that of `{count} step`."""
    language = reader_language()
    if language != "en" and (template := translations(language).get(f"{{count}} {noun}")):
        return template.format(count=f"{number:,}")
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@cache
def translations(language: Language) -> dict[str, str]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name(f"labels.{language}.toml").read_text(encoding="utf-8"))
