"""Warns of valid rules that could hardly ever be broken."""

import re
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal

from canary.diagnostics import Diagnostic, doubt
from canary.documents.stray_syntax import (
    file_address,
    is_comparison,
    mark_in_regex,
    mark_in_sought_text,
    unfilled_variable,
)
from canary.language import ir
from canary.language.triggers import deciding_conditions, triggering_texts
from canary.support.patterns import PatternTimeoutError, compile_pattern
from canary.support.redaction import Excerpt, excerpt
from canary.wording import Phrase, phrase

_NEVER_NEGATIVE = ("latency", "cost", "input tokens", "output tokens")
# What makes a match depend on the text around it.
_ASSERTS = re.compile(r"[$^]|\\[AZbB]|\(\?[=!<(]")
_SEVERAL_NAMES = re.compile(r"[,、;|]|\s(?:-|or)\s|^\w+_\w+(?:\s+\w+_\w+)+$")


def suspect_rule(
    statement: ir.Statement, variables: Mapping[str, str], declared_tools: Collection[str] = ()
) -> Iterator[Diagnostic]:
    place = getattr(statement, "place", None) or next((field.place for field in ir.find(statement, ir.Field)), None)
    if isinstance(statement, ir.Rule | ir.Failure):
        for problem in (*marked_texts(statement, variables), *_unfailing_tests(statement)):
            yield doubt(problem, place)
    for name in () if ir.is_reply_rule(statement) else ir.find(statement, ir.ToolName):
        if name.text not in declared_tools and _SEVERAL_NAMES.search(name.text):
            yield doubt(phrase("doubt.joined_names", name=excerpt(name.text)), name.place)
    if not isinstance(statement, ir.Rule) or not statement.text.isascii():
        from canary.documents.suspect_japanese import suspect_japanese

        yield from suspect_japanese(statement, declared_tools)


def marked_texts(statement: ir.Rule | ir.Failure, variables: Mapping[str, str]) -> Iterator[Phrase]:
    """Finds texts that a rule looks for which contain template, list, regex or escape syntax."""
    place = getattr(statement, "place", None)
    for text, test in triggering_texts(statement):
        in_prose = test is None or test.quantity in ("output", "json")
        if isinstance(text, ir.Regex):
            written, mark = text.source, mark_in_regex(text.source, variables)
        else:
            written, mark = text, mark_in_sought_text(text, variables, in_prose=in_prose)
        if test and test.operator == "is" and isinstance(text, str) and is_comparison(text):
            mark = phrase("doubt.mark.comparison")
        # Quoted words in a message and `is` on a reply ignore the space around them.
        is_exact = isinstance(text, ir.Regex) or (test and (test.operator, test.quantity) != ("is", "output"))
        if is_exact and written.endswith("\n") and written.strip() and not (place and "\\n" in place.source_line):
            mark = mark or phrase("doubt.mark.line_end")
        if mark:
            yield phrase("doubt.marked_text", subject=test and test.source, mark=mark)
    for judged in ir.find(statement, ir.Judged):
        if mark := file_address(judged.criteria) or unfilled_variable(judged.criteria, variables):
            yield phrase("doubt.marked_criteria", mark=mark)


def _unfailing_tests(statement: ir.Rule | ir.Failure) -> Iterator[Phrase]:
    """Finds tests that must be false for the rule to break, but almost never can be."""
    for condition, verdict in deciding_conditions(statement):
        if verdict:
            continue
        if _always_holds(condition):
            yield phrase("doubt.always_holds", test=Excerpt(condition))
        elif isinstance(condition, ir.Test) and _is_one_letter_of_a_word(condition.value):
            yield phrase("doubt.one_letter", test=Excerpt(condition))
        elif isinstance(condition, ir.Test) and (meant := _with_both_anchors(condition.value)):
            yield phrase("doubt.outer_anchors", meant=meant)
        elif isinstance(condition, ir.Or) and _are_absences(condition.operands):
            yield phrase("doubt.either_absent", meant=Excerpt(ir.And(condition.operands)))
        elif isinstance(condition, ir.FitsSchema):
            from canary.support.user_schemas import foreign_keywords, unchecked_formats

            for name, own in foreign_keywords(condition.schema_json).items():
                yield phrase("doubt.foreign_keyword", name=name, own=own)
            for name, close in unchecked_formats(condition.schema_json).items():
                yield phrase("doubt.unchecked_format", name=excerpt(name), close=close)


def _always_holds(test: ir.Condition) -> bool:
    if isinstance(test, ir.Similar | ir.Judged):
        return test.threshold == 0
    if not isinstance(test, ir.Test):
        return False
    # On any other field, even a test that every value passes still requires the field to exist.
    if isinstance(test.value, ir.Regex):
        return test.quantity == "output" and _matches_anything(test.value)
    is_size = test.quantity in _NEVER_NEGATIVE or (test.of_length and test.quantity == "output")
    if not is_size or not isinstance(test.value, Decimal):
        return False
    return (test.operator == ">=" and test.value <= 0) or (test.operator == ">" and test.value < 0)


def _is_one_letter_of_a_word(value: object) -> bool:
    """Whether a regex is a tag like `[OK]` or `[refund]`, not a real class in alphabetical order like `[aeiou]`."""
    tag = re.fullmatch(r"\[([A-Za-z_ ]{2,40})\]", value.source) if isinstance(value, ir.Regex) else None
    return bool(tag and list(tag[1].lower()) != sorted(tag[1].lower()) and (len(tag[1]) > 3 or tag[1] == "OK"))


def _with_both_anchors(value: object) -> ir.Regex | None:
    if isinstance(value, ir.Regex) and (choices := re.fullmatch(r"\^([\w .-]+(?:\|[\w .-]+)+)\$", value.source)):
        return ir.Regex(f"^({choices[1]})$", value.ignore_case)
    return None


def _matches_anything(regex: ir.Regex) -> bool:
    """A regex that matches the empty string, and has no anchor or lookaround, matches every text."""
    inner = re.sub(r"^\^?\.\*\$$|^\^", "", regex.source).replace("[^", "[")
    try:
        return not _ASSERTS.search(inner) and compile_pattern(regex.source).search("") is not None
    except PatternTimeoutError:
        return False


def _are_absences(operands: tuple[ir.Condition, ...]) -> bool:
    tests = [each.operand for each in operands if isinstance(each, ir.Not) and isinstance(each.operand, ir.Test)]
    searches = all(test.operator in ("contains", "matches") for test in tests)
    return len(tests) == len(operands) and searches and len({test.subject for test in tests}) == 1
