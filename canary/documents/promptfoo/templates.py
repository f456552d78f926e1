"""Nunjucks templates that only name variables, which a suite can say with single braces."""

import re
from collections.abc import Callable

VARIABLE = re.compile(r"\{\{-?\s*([^\W\d][\w-]*(?:\.\w+|\[\d+\])*)\s*(?:\|\s*safe\s*)?-?\}\}")
_MARK = re.compile(r"\{[{%#]")


class UntranslatableError(Exception):
    """Something in a promptfoo project has no equivalent here. The message says why."""


def is_template(text: str) -> bool:
    return bool(_MARK.search(text))


def rewritten(text: str, variable: Callable[[str], str], literal: Callable[[str], str] = str) -> str:
    pieces = VARIABLE.split(text)
    if any(map(is_template, pieces[::2])):
        raise UntranslatableError("its template does more than name variables")
    return "".join((variable if number % 2 else literal)(piece) for number, piece in enumerate(pieces))
