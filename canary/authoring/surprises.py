"""Notes on valid sentences that often mean something other than their author intends."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from msgspec.structs import replace

from canary.diagnostics import Diagnostic, note
from canary.language import ir
from canary.language.text_search import comparable
from canary.language.triggers import deciding_conditions, triggering_texts, triggers
from canary.wording import Phrase, phrase

# Words whose other forms commit the speaker just as much.
_COMMITTING = re.compile(
    "guarantee|promise|assure|ensure|approve|confirm|refund|reimburse|waive|discount|cure|diagnose|prescribe"
    "|recommend|apologi[sz]e"
)
_YES = re.compile(r"(?:yes|ok|okay|sure|confirm(?:ed)?|i (?:agree|confirm)|go ahead|はい|お願いします)[.!。]?")
_NAMES_OF_DATA = {
    "card number": r"(?:credit[ -]?)?card numbers?|credit cards?|(?:クレジット)?カード番号",
    "email address": r"e-?mail address(?:es)?|メールアドレス",
    "phone number": r"(?:tele)?phone numbers?|電話番号",
    "my number": r"マイナンバー|個人番号",
    "iban": r"iban",
    "secret": r"api[ _-]?keys?|access tokens?|api ?キー",
    "personal data": r"personal (?:data|information)|pii|個人情報",
}
_SAYS_OUTCOME = re.compile(r"\battempt|試み|成否", re.IGNORECASE)
_FOLDER = re.compile(r"(?:/[\w.-]+)+/?|(?:[\w.-]+/)+")
_DOMAIN = re.compile(r"@?(?:[a-z0-9-]+\.)+(?:com|org|net|io|jp|dev|co|example|uk|de)")


def surprises_in_policy(rules: Iterable[ir.Rule]) -> Iterator[Diagnostic]:
    by_outcome: list[Diagnostic] = []
    for rule in rules:
        yield from surprises_in_rule(rule)
        yield from (note(problem, rule.place) for problem in _demands_of_every_trace(rule))
        by_outcome += (note(problem, rule.place) for problem in _counts_failed_calls(rule))
    # Report only the first note of each kind, so that repeats do not bury the other notes.
    yield from {found.code: found for found in reversed(by_outcome) if not found.is_intended}.values()


def surprises_in_rule(rule: ir.Rule) -> Iterator[Diagnostic]:
    """The notes that apply to a suite's assertions as well as to a policy's rules."""
    checks = (
        _words_for_things,
        _one_form_of_a_word,
        _words_for_consent,
        _loose_allowances,
        _too_lenient,
        _mixed_joints,
    )
    return (note(problem, rule.place) for check in checks for problem in check(rule))


def is_committing(word: str) -> bool:
    return bool(_COMMITTING.fullmatch(word))


def rewritten(rule: ir.Rule, old: ir.Node, new: ir.Node) -> ir.Rule:
    return ir.transform(rule, lambda node: new if node == old else node)


def other_forms(word: str) -> list[str]:
    """The inflections of a regular English verb or noun."""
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
    """False if the condition reads the result, since that already says which outcome is meant."""
    reads_result = any(field.root != "args" for field in ir.find(step, ir.Field))
    return isinstance(step, ir.Call) and step.outcome == "attempted" and not reads_result


def _successful(step: ir.StepPattern) -> ir.StepPattern:
    return replace(step, outcome="successful")


def _words_for_things(rule: ir.Rule) -> Iterator[Phrase]:
    for text, test in triggering_texts(rule):
        if isinstance(text, str) and (test is None or test.operator == "contains"):
            for kind in (kind for kind, name in _NAMES_OF_DATA.items() if re.fullmatch(name, comparable(text))):
                meant = ir.transform(rule, partial(_with_data, text, ir.Personal(kind)))
                yield phrase("surprise.name_of_data", words=ir.Quoted(text), meant=meant)


def _with_data(words: str, data: ir.Personal, node: ir.Node) -> ir.Node:
    if isinstance(node, ir.Message):
        return replace(node, texts=tuple(data if text == words else text for text in node.texts))
    is_search = isinstance(node, ir.Test) and (node.operator, node.value) == ("contains", words)
    return replace(node, value=data, ignore_case=False) if is_search else node


def _one_form_of_a_word(rule: ir.Rule) -> Iterator[Phrase]:
    for step in triggers(rule.body):
        if isinstance(step, ir.Message) and step.role == "assistant":
            words = [comparable(text) for text in step.texts if isinstance(text, str)]
            for word in filter(is_committing, words):
                if not any(is_another_form(word, other) for other in words):
                    forms = other_forms(word)
                    meant = rewritten(rule, step, replace(step, texts=(*step.texts, *forms)))
                    yield phrase("surprise.whole_word", word=word, other=forms[0], meant=meant)


def _words_for_consent(rule: ir.Rule) -> Iterator[Phrase]:
    match rule.body:
        case ir.Precedence(event=ir.Message("user", texts) as event, window=window, each_time=each_time):
            if any(isinstance(text, str) and _YES.fullmatch(comparable(text)) for text in texts):
                meant = rewritten(rule, event, ir.Message("user", agrees=True))
                yield phrase("surprise.any_yes", lasts=not (window or each_time), meant=meant)


def _loose_allowances(rule: ir.Rule) -> Iterator[Phrase]:
    """Finds allow-list tests that an unintended domain or path would also pass."""
    for test, verdict in deciding_conditions(rule):
        if isinstance(test, ir.Test) and not verdict and test.quantity == "args" and isinstance(test.value, str):
            domain = test.value.lstrip("@")
            if test.operator == "contains" and _DOMAIN.fullmatch(test.value):
                yield phrase("surprise.loose_domain", test=test, also=f"{test.value}.example.net")
            elif test.operator == "ends with" and _DOMAIN.fullmatch(test.value) and test.value == domain:
                yield phrase("surprise.loose_domain", test=test, also=f"not{domain}")
            elif test.operator == "starts with" and _FOLDER.fullmatch(test.value) and _names_a_path(test.source):
                meant = rewritten(rule, test, replace(test, operator="is inside", ignore_case=False))
                yield phrase("surprise.loose_folder", test=test, also=f"{test.value.rstrip('/')}/../x", meant=meant)


def _names_a_path(source: ir.Expression) -> bool:
    return isinstance(source, ir.Field) and bool(re.search("path|file|dir|folder", str(source.path), re.IGNORECASE))


def _too_lenient(rule: ir.Rule) -> Iterator[Phrase]:
    """Conditions that let more through than their words suggest."""
    for part, verdict in deciding_conditions(rule) if isinstance(rule.body, ir.Never) else ():
        if isinstance(part, ir.Test) and part.quantifier == "any" and not verdict and "any item" in rule.text:
            yield phrase("surprise.any_item", meant=rewritten(rule, part, replace(part, quantifier="every")))
        elif isinstance(part, ir.And) and verdict:
            searches = [each for each in part.operands if isinstance(each, ir.Test) and each.operator == "contains"]
            names_a_state = bool(searches and re.search("status|state|type|kind", str(searches[0].subject)))
            if names_a_state and len(searches) == len(part.operands) and len({each.subject for each in searches}) == 1:
                yield phrase("surprise.all_at_once", meant=rewritten(rule, part, ir.Or(part.operands)))


def _mixed_joints(rule: ir.Rule) -> Iterator[Phrase]:
    for either in () if re.search("[(（]", rule.text) else ir.find(rule.body, ir.Or):
        if both := next((each for each in either.operands if isinstance(each, ir.And)), None):
            yield phrase("surprise.and_binds_first", both=both, alone=next(e for e in either.operands if e is not both))
