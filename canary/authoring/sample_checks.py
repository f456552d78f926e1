"""Runs a policy on sample logs, to find tools, fields and values that it names but the logs never contain."""

from collections import Counter
from collections.abc import Callable, Iterator
from copy import copy
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from canary.authoring.sample_logs import SampleLogs
from canary.authoring.surprises import is_another_form, is_committing, rewritten
from canary.authoring.tool_names import listed
from canary.diagnostics import Diagnostic, Place, Problems, diagnostic, nearest, note
from canary.documents.policy import Policy
from canary.engine.checker import Checker
from canary.engine.coverage import Coverage
from canary.language import ir
from canary.language.reads import fields_read
from canary.language.spelling import is_typo_for
from canary.language.text_search import comparable
from canary.language.triggers import texts_of, triggers
from canary.language.values import Logged, as_number, as_text, equal
from canary.support.redaction import Redactor, redacting
from canary.wording import Phrase, phrase

MAX_VALUES_SHOWN = 8
MIN_TRACES_TO_DOUBT = 3

_FINDS: dict[str, Callable[[str, str], bool]] = {
    "is": equal,
    "one of": equal,
    "starts with": str.startswith,
    "ends with": str.endswith,
}


def check_against_logs(policy: Policy, sample: SampleLogs) -> list[Diagnostic]:
    """Returns the warnings that `trace` would give, and notes on what never occurs in the logs.

    Those are only notes, because a well-behaved agent never does what is banned.
    """
    redactor, found = Redactor(patterns=policy.redact), Problems()
    with redacting(redactor):
        coverage, broken = _checked(policy, sample)
        warnings = coverage.warnings(policy.tools or (), len(sample.traces))
        found.add(*(_with_location_hint(each, policy, sample) for each in warnings))
        warned = {each.place.short for each in warnings if each.place}
        for number, rule in enumerate(policy.ruleset.rules):
            if rule.place and rule.place.short not in warned:
                found.add(*_absent_tools(rule, sample), *_absent_values(rule, sample), *_near_words(rule, sample))
            if broken[number] == len(sample.traces) >= MIN_TRACES_TO_DOUBT:
                found.add(note(phrase("sample.always_broken", count=len(sample.traces)), rule.place))
        if sample.is_cut:
            found.add(note(phrase("sample.cut", steps=sum(map(len, sample.traces))), Place(policy.file)))
    return [redactor.diagnostic(each) for each in found.all]


def _checked(policy: Policy, sample: SampleLogs) -> tuple[Coverage, Counter[int]]:
    coverage, broken = Coverage(), Counter[int]()
    checker = Checker(policy.ruleset, coverage)
    for trace in sample.traces:
        run = checker.start()
        # `define failure` mutates the steps, and the sample is reused for the next edit of the policy.
        run.feed(list(map(copy, trace)) if policy.ruleset.failures else trace)
        run.finish()
        broken.update(rule for rule in run.broken_rules() if not run.violations_of(rule)[0].is_unjudged)
    return coverage, broken


def _with_location_hint(found: Diagnostic, policy: Policy, sample: SampleLogs) -> Diagnostic:
    """If a field is missing from the rule's tools, adds a hint naming other tools whose results have it."""
    for rule in policy.ruleset.rules if found.code == "coverage.no_such_field" else ():
        for tools, field in fields_read(rule):
            if field.place == found.place and (elsewhere := _found_in_other_results(field, tools, sample)):
                may_recall = isinstance(rule.body, ir.Never)
                hint = phrase("sample.lives_in" if may_recall else "sample.lives_elsewhere", homes=elsewhere[:3])
                return replace(found, hint=diagnostic("", found.place, hint).hint)
    return found


def _found_in_other_results(field: ir.Field, tools: ir.Tools, sample: SampleLogs) -> list[ir.Latest]:
    own = sample.tools_among(tools)
    if any(other.root == field.root and other.path[-1] == field.path[-1] for t in own for other in sample.fields(t)):
        return []
    elsewhere = [
        ir.Latest(other, ir.Tools.named(tool))
        for tool in sample.calls
        for other in sample.fields(tool)
        if tool not in own and other.root == "result" and other.path[-1] == field.path[-1]
    ]
    return sorted(elsewhere, key=lambda home: (len(home.part.path), str(home)))


def _absent_tools(rule: ir.Rule, sample: SampleLogs) -> Iterator[Diagnostic]:
    absent = [name for name in dict.fromkeys(ir.find(rule.body, ir.ToolName)) if not _is_called(name, sample)]
    if absent:
        close = nearest(absent[0].text, sample.calls, 0.6) if len(absent) == 1 else None
        names, tools = listed([name.text for name in absent]), listed(sample.calls) if sample.calls else None
        yield note(phrase("sample.no_call", names=names, close=close, tools=tools), absent[0].place or rule.place)


def _is_called(name: ir.ToolName, sample: SampleLogs) -> bool:
    return bool(sample.tools_among(ir.Tools((name,))))


def _absent_values(rule: ir.Rule, sample: SampleLogs) -> Iterator[Diagnostic]:
    for call in ir.find(rule.body, ir.Call):
        for test in ir.find(call.where, ir.Test):
            if isinstance(source := test.subject, ir.Field | ir.Latest):
                tools, field = (source.tools, source.part) if isinstance(source, ir.Latest) else (call.tools, source)
                values = sample.values(tools, field) if tools.inverted or sample.tools_among(tools) else []
                if values and (problem := _absent_value(test, values)):
                    yield note(problem, field.place or rule.place)


def _absent_value(test: ir.Test, values: list[Any]) -> Phrase | None:
    if test.operator in (">", "<", ">=", "<="):
        others = [Logged(value, test.source) for value in values if as_number(value) is None]
        return phrase("sample.no_number", field=test.source, values=others[:3]) if others else _scale(test, values)
    if test.operator not in _FINDS:
        return None
    fold = str.casefold if test.ignore_case else str
    texts = [fold(as_text(value)) for value in values]
    wanted = [text for text in texts_of(test) if isinstance(text, str)]
    absent = [text for text in wanted if not any(_FINDS[test.operator](each, fold(text)) for each in texts)]
    if not absent:
        return None
    around = next((value for value in values if absent[0].casefold() in as_text(value).casefold()), None)
    return phrase(
        "sample.no_value",
        field=test.source,
        wanted=[Logged(text) for text in absent[:MAX_VALUES_SHOWN]],
        around=None if around is None else Logged(around, test.source),
        values=[Logged(value, test.source) for value in values[:MAX_VALUES_SHOWN]] if around is None else None,
    )


def _scale(test: ir.Test, values: list[Any]) -> Phrase | None:
    """Detects a limit on the wrong scale: a percentage against fractions, or a positive limit on negative amounts."""
    numbers = [number for value in values if (number := as_number(value)) is not None]
    low, high = min(numbers), max(numbers)
    if isinstance(test.value, Decimal) and ((test.value > 1 and 0 < high < 1) or high < 0 < test.value):
        return phrase(
            "sample.other_scale", field=test.source, low=Logged(low, test.source), high=Logged(high, test.source)
        )
    return None


def _near_words(rule: ir.Rule, sample: SampleLogs) -> Iterator[Diagnostic]:
    for message in (step for step in triggers(rule.body) if isinstance(step, ir.Message)):
        wanted = [comparable(text) for text in message.texts if isinstance(text, str)]
        for word in (word for word in wanted if word.isascii() and word.isalpha()):
            words = sample.words(message.role)
            # `surprises.py` already reports the other forms of a committing word.
            near = [other for other in words if is_another_form(word, other) and not is_committing(word)]
            near += [other for other in words if word not in words and is_typo_for(word, other) and word not in other]
            if near := [other for other in near if other not in wanted]:
                meant = rewritten(rule, message, replace(message, texts=(*message.texts, *near[:3])))
                yield note(phrase("sample.near_word", word=word, near=near[0], meant=meant), rule.place)
