"""Refusing tests that could never pass or never fail."""

import re
from datetime import UTC

from canary.diagnostics import InputError, Place
from canary.language import ir
from canary.language.dates import read_date
from canary.language.tests import TESTS
from canary.language.values import NUMBER_IN_TEXT, PLACEHOLDER, Logged
from canary.support.patterns import compile_pattern
from canary.support.redaction import excerpt
from canary.wording import phrase

_EMPTY_ALTERNATIVE = re.compile(r"^\||(?<!\\)\|(?:$|\|)")


def check_condition(condition: ir.Node, place: Place | None) -> None:
    """Also for tests that come from typed assertions, or whose variables have been put in."""
    if isinstance(condition, ir.Similar | ir.Judged):
        if not 0 <= condition.threshold <= 1:
            raise InputError(phrase("sentence.score_out_of_range", score=condition.threshold), place)
        if not (condition.text if isinstance(condition, ir.Similar) else condition.criteria).strip():
            raise InputError(phrase("sentence.nothing_to_score"), place)
    elif isinstance(condition, ir.Grounded):
        if not 0 < condition.threshold <= 1:
            raise InputError(phrase("retrieval.threshold_out_of_range"), place)
    elif isinstance(condition, ir.Retrieved):
        ids = condition.ids
        is_list = isinstance(ids, tuple) and all(type(each) is not ir.Truth and str(each).strip() for each in ids)
        if not (is_list or (isinstance(ids, str) and "{" in ids)):
            raise InputError(phrase("retrieval.not_ids"), place)
        if condition.percent is not None and not 0 < condition.percent <= 100:
            raise InputError(phrase("retrieval.share_out_of_range"), place)
    elif isinstance(condition, ir.Test):
        _check_value(condition, place)


def _check_value(test: ir.Test, place: Place | None) -> None:
    value, takes = test.value, TESTS[test.operator].takes
    if isinstance(value, ir.Regex):
        pattern = compile_pattern(value.source, place=place)
        if _EMPTY_ALTERNATIVE.search(value.source) and pattern.search("") and pattern.search("x"):
            raise InputError(phrase("regex.empty_alternative"), place)
    sought = value if isinstance(value, tuple) else (value.source if isinstance(value, ir.Regex) else value,)
    if takes in ("text", "texts", "regex") and "" in sought:
        raise InputError(phrase("sentence.empty_text", test="contains" if takes == "texts" else test.operator), place)
    if isinstance(value, ir.Now) and takes != "date":
        raise InputError(phrase("sentence.misplaced_now", value=value), place)
    if isinstance(value, ir.Constant) and not (isinstance(value, str) and PLACEHOLDER.search(value)):
        if takes in ("values", "texts"):
            raise InputError(phrase("sentence.not_a_list", value=Logged(value)), place)
        if takes == "date" and read_date(value, UTC) is None:
            raise InputError(phrase("sentence.not_a_date", value=Logged(value)), place)
        if takes == "folder" and not (isinstance(value, str) and value.strip()):
            raise InputError(phrase("sentence.not_a_folder"), place)
    if takes == "number" and isinstance(value, ir.Truth):
        raise InputError(phrase("sentence.not_a_number", value=phrase("sentence.a_truth")), place)
    if (
        takes == "number"
        and isinstance(value, str)
        and not (NUMBER_IN_TEXT.fullmatch(value) or PLACEHOLDER.search(value))
    ):
        raise InputError(phrase("sentence.not_a_number", value=f'"{excerpt(value, 40)}"'), place)
