"""Flags that several commands share."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from canary.diagnostics import Diagnostic, warning
from canary.wording import LANGUAGE_VARIABLE, LANGUAGES, Language, chosen_language, phrase, speaking

F = TypeVar("F", bound=Callable[..., Any])

MAX_WORKERS = 1024
MAX_REPEAT = 1000
MAX_SHARDS = 10_000

_PERCENT = ("%", "％")

PATH = click.Path(path_type=Path, readable=False)
"""A path that click does not check, since the code that opens it gives a better error."""


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


class Proportion(click.ParamType[float]):
    """A number from 0 to 1, or a percentage. Unlike click's FloatRange, it refuses `nan`."""

    name = "0..1"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip()
        # Parse 7% as 7e-2, to avoid the rounding error that dividing by 100 can add.
        number = _number(f"{text[:-1].strip()}e-2" if text.endswith(_PERCENT) else text)
        if not 0 <= number <= 1:
            self.fail(f"{value!r} is not a number from 0 to 1; for one in twenty, write 0.05 or 5%.", param, ctx)
        return number


class Tolerance(NamedTuple):
    share: float | None = None
    warnings: tuple[Diagnostic, ...] = ()


class ToleratedProportion(click.ParamType[Tolerance]):
    """The share that may fail. A bare `1` gets a warning, since it may have been meant as 1%."""

    name = "0..1"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Tolerance:
        share = Proportion().convert(value, param, ctx)
        if share < 1 or str(value).strip().endswith(_PERCENT):
            return Tolerance(share)
        return Tolerance(share, (warning(phrase("doubt.rate_of_one", flag=param and param.opts[0], value=value)),))


class NonNegativeNumber(click.ParamType[float]):
    """A finite number that is not negative."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = _number(str(value).removeprefix("$"))
        if not 0 <= number < math.inf:
            self.fail(f"{value!r} is not a number of 0 or more, such as 2.50.", param, ctx)
        return number


class ShardChoice(click.ParamType[tuple[int, int]]):
    name = "I/N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[int, int]:
        match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(value))
        if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
            self.fail(
                f"{value!r} is not a shard; write 1/4 to 4/4 for four machines (at most {MAX_SHARDS:,}).", param, ctx
            )
        return int(match[1]), int(match[2])


def language_option(command: F) -> F:
    """Adds --lang, which sets the language until the program ends, so that a final error message uses it too."""
    return click.option(
        "--lang",
        type=click.Choice(LANGUAGES, case_sensitive=False),
        is_eager=True,
        expose_value=False,
        callback=lambda context, _, language: context.find_root().with_resource(speaking(language)),
        help=f"The language of messages. Default: ${LANGUAGE_VARIABLE}.",
    )(command)


def use_default_language(language: Language | None) -> None:
    """Uses `language` for the rest of the command, unless the user has chosen one."""
    if language != "en":
        click.get_current_context().find_root().with_resource(speaking(chosen_language() or language))


def selection_options(command: F) -> F:
    """Passes `keywords` and `tags`."""
    keywords = click.option(
        "-k",
        "keywords",
        metavar="TEXT",
        multiple=True,
        help="Only cases whose PROVIDER/NAME holds TEXT; =NAME asks for that name exactly. May be repeated.",
    )
    tags = click.option(
        "--tag", "tags", metavar="TAG", multiple=True, help="Only cases with this tag. May be repeated."
    )
    return keywords(tags(command))


def max_workers_option(command: F) -> F:
    """Passes `max_workers`."""
    return click.option(
        "--max-workers",
        type=click.IntRange(1, MAX_WORKERS),
        metavar="N",
        help="Calls at once per provider. Default: 8 for a model API, 1 for your own bot.",
    )(command)


def spend_options(command: F) -> F:
    """Passes `cache` and `budget_usd`."""
    cache = click.option("--cache", is_flag=True, help="Reuse the answers of model APIs and judges to equal requests.")
    budget = click.option(
        "--budget",
        "budget_usd",
        type=NonNegativeNumber(),
        metavar="USD",
        help="Start no new call once this much is spent.",
    )
    return cache(budget(command))


def resume_option(command: F) -> F:
    """Passes `resume`."""
    return click.option(
        "--resume", is_flag=True, help="Continue after a stop, without asking again what was answered."
    )(command)


def shard_option(command: F) -> F:
    """Passes `shard`: the index from 1 and the count, or None."""
    return click.option(
        "--shard", type=ShardChoice(), metavar="I/N", help="Do part I of N; `merge` joins the parts' JSON results."
    )(command)
