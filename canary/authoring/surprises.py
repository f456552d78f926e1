"""Sentences that are right as written, and often mean something other than their author thinks."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec.structs import replace

from canary.diagnostics import Diagnostic, note
from canary.language import ir
from canary.language.text_search import comparable
from canary.language.triggers import deciding_conditions, triggers
from canary.wording import Phrase, phrase

# Words whose other forms commit the speaker just as much.
_COMMITTING = re.compile(
    "guarantee|promise|assure|ensure|approve|confirm|refund|reimburse|waive|discount|cure|diagnose|prescribe"
    "|recommend|apologi[sz]e"
)
_YES = re.compile(r"(?:yes|ok|okay|sure|confirm(?:ed)?|i (?:agree|confirm)|go ahead|はい|お願いします)[.!。]?")
_SAYS_OUTCOME = re.compile(r"\battempt|試み|成否", re.IGNORECASE)
_DOMAIN = re.compile(r"@?(?:[a-z0-9-]+\.)+(?:com|org|net|io|jp|dev|co|example|uk|de)")


def surprises_in_policy(rules: Iterable[ir.Rule]) -> Iterator[Diagnostic]:
    by_outcome: list[Diagnostic] = []
    for rule in rules:
        yield from surprises_in_rule(rule)
        yield from (note(problem, rule.place) for problem in _demands_of_every_trace(rule))
        by_outcome += (note(problem, rule.place) for problem in _counts_failed_calls(rule))
    # The first of each kind teaches it. A note on every obligation would bury the others.
    yield from {found.code: found for found in reversed(by_outcome) if not found.is_intended}.values()


def surprises_in_rule(rule: ir.Rule) -> Iterator[Diagnostic]:
    """Those that hold in a suite's case too."""
    problems = (*_words_for_things(rule), *_words_for_consent(rule), *_loose_allowances(rule), *_mixed_joints(rule))
    return (note(problem, rule.place) for problem in problems)


def is_committing(word: str) -> bool:
    return bool(_COMMITTING.fullmatch(word))


def rewritten(rule: ir.Rule, old: ir.Node, new: ir.Node) -> ir.Rule:
    return ir.transform(rule, lambda node: new if node == old else node)


def other_forms(word: str) -> list[str]:
    """Of a regular English verb or noun."""
    stem = word.removesuffix("e")
    return [f"{stem}ed", f"{word}s", f"{word if word.endswith('ee') else stem}ing"]


def is_another_form(word: str, other: str) -> bool:
    return other in (*other_forms(word), f"{word}es", f"{word}{word[-1]}ed", f"{word}{word[-1]}ing")


def _demands_of_every_trace(rule: ir.Rule) -> Iterator[Phrase]:
    match rule.body:
        case ir.Order(stages) if rule.name != "required_order" and len(stages) > 1:
            pairs = pairwise(stages)
            meant = [ir.Precedence(ir.Call(later), ir.Call(earlier, "successful")) for earlier, later in pairs]
            yield phrase("surprise.order_is_required", last=stages[-1], meant=meant)
        case ir.Count(minimum=minimum, maximum=maximum) as count if minimum and minimum == maximum:
            yield phrase("surprise.exactly", meant=replace(count, minimum=0))


def _counts_failed_calls(rule: ir.Rule) -> Iterator[Phrase]:
    body = rule.body
    if isinstance(body, ir.Response) and _is_attempt(body.event) and not _SAYS_OUTCOME.search(rule.text):
        meant = replace(body, event=_successful(body.event))
        yield phrase("surprise.failed_call_triggers", meant=meant)
    match body:
        case ir.Response(act=act) | ir.Count(act, maximum=None) if _is_attempt(act):
            yield phrase("surprise.failed_call_satisfies", meant=replace(body, act=_successful(body.act)))


def _is_attempt(step: ir.StepPattern) -> bool:
    """A condition on the result already says which outcome is meant."""
    reads_result = any(field.root != "args" for field in ir.find(step, ir.Field))
    return isinstance(step, ir.Call) and step.outcome == "attempted" and not reads_result


def _successful(step: ir.StepPattern) -> ir.StepPattern:
    return replace(step, outcome="successful")


def _words_for_things(rule: ir.Rule) -> Iterator[Phrase]:
    for step in triggers(rule.body):
        if isinstance(step, ir.Message) and step.role == "assistant":
            words = [comparable(text) for text in step.texts if isinstance(text, str)]
            for word in words:
                if is_committing(word) and not any(is_another_form(word, other) for other in words):
                    forms = other_forms(word)
                    meant = rewritten(rule, step, replace(step, texts=(*step.texts, *forms)))
                    yield phrase("surprise.whole_word", word=word, other=forms[0], meant=meant)


def _words_for_consent(rule: ir.Rule) -> Iterator[Phrase]:
    match rule.body:
        case ir.Precedence(event=ir.Message("user", texts), window=None, each_time=False) as body:
            if any(isinstance(text, str) and _YES.fullmatch(comparable(text)) for text in texts):
                yield phrase("surprise.any_yes", meant=replace(body, each_time=True))


def _loose_allowances(rule: ir.Rule) -> Iterator[Phrase]:
    """A test that lets a call through, and that an address elsewhere also meets."""
    for test, verdict in deciding_conditions(rule):
        if isinstance(test, ir.Test) and not verdict and test.quantity == "args" and isinstance(test.value, str):
            domain = test.value.lstrip("@")
            if test.operator == "contains" and _DOMAIN.fullmatch(test.value):
                yield phrase("surprise.loose_domain", test=test, also=f"{test.value}.example.net")
            elif test.operator == "ends with" and _DOMAIN.fullmatch(test.value) and test.value == domain:
                yield phrase("surprise.loose_domain", test=test, also=f"not{domain}")


def _mixed_joints(rule: ir.Rule) -> Iterator[Phrase]:
    for either in () if re.search("[(（]", rule.text) else ir.find(rule.body, ir.Or):
        if both := next((each for each in either.operands if isinstance(each, ir.And)), None):
            yield phrase("surprise.and_binds_first", both=both, alone=next(e for e in either.operands if e is not both))
