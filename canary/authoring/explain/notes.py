"""What a sentence leaves unsaid: whether failed calls count, how far back it looks, what a missing field does.

Notes are optional: a form that has none here is explained without.
"""

import re
from collections.abc import Iterator, Sequence

from canary.authoring.explain.plain_words import PlainWords
from canary.language import ir
from canary.language.names import includes
from canary.language.tests import TESTS, takes_numbers
from canary.language.verdicts import UNKNOWN, Verdict, combine, negate
from canary.support.markdown import code

_UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")


def notes_on(statement: ir.Statement, failures: Sequence[ir.Failure], words: PlainWords) -> Iterator[str]:
    say = words.say
    if isinstance(statement, ir.Failure):
        yield say("note.failure")
        yield from _missing(statement.condition, "failure", words)
        yield from _letter_case(statement, words)
    elif isinstance(statement, ir.Rule):
        if isinstance(statement.body, ir.ReplyCheck):
            yield from _reply(statement.body, words)
        else:
            yield from _form(statement.body, words)
            yield from _details(statement.body, words)
            yield from _defined_failures(statement.body, failures, words)
        if statement.severity == "warning":
            yield say("note.warning")
        if statement.reason:
            yield say("note.reason", reason=code(statement.reason))


def _form(body: ir.TraceBody, words: PlainWords) -> Iterator[str]:
    say = words.say
    match body:
        case ir.Never(act):
            conditional = isinstance(act, ir.Call) and act.where
            yield from _outcome(act, "guarded" if conditional else "banned", words)
        case ir.Precedence(act, event, same, window, each_time):
            yield from _outcome(event, "granting", words)
            yield from _outcome(act, "guarded", words)
            if window is None and not (isinstance(event, ir.Message) and event.agrees):
                reach = "used_up" if each_time else "by_key" if same else "whole"
                yield say(f"note.looks_back.{reach}", keys=same and words.keys(same))
            if same and same.keys:
                yield say("note.keyless.breaks", keys=words.keys(same))
            yield say("note.not_required")
        case ir.Ban(act, event, same, window, unless):
            yield from _outcome(event, "trigger", words)
            yield from _outcome(act, "banned", words)
            if unless:
                yield from _outcome(unless, "lifting", words)
            if window is None:
                yield say("note.ban_lasts.lifted" if unless else "note.ban_lasts.whole")
            if same and same.keys:
                yield say("note.keyless.ignored", keys=words.keys(same))
                if isinstance(unless, ir.Call):
                    yield say("note.lifts_by_key", keys=words.keys(same))
        case ir.Response(event, act, same, window):
            yield from _outcome(event, "trigger", words)
            yield from _outcome(act, "required", words)
            yield say("note.answers.window" if window else "note.answers.whole")
            if same and same.keys:
                yield say("note.keyless.unanswered", keys=words.keys(same))
        case ir.Order():
            yield from (say("note.order"), say("note.all_attempts"))
        case ir.Provenance(_, key):
            yield from (say("note.provenance"), say("note.missing.never.no", fields=words.field(key)))
        case ir.Count(act, minimum, maximum, per_tool, _, same):
            yield from _outcome(act, "required" if maximum is None else "counted", words)
            if isinstance(act, ir.Call) and _are_several(act.tools) and same != ir.Same() and (maximum or minimum > 1):
                yield say("note.per_tool" if per_tool else "note.together")
            if same and same.keys:
                yield say("note.keyless.ignored", keys=words.keys(same))
            if minimum:
                yield say("note.at_the_end")
        case ir.Distinct(act, key):
            yield from _outcome(act, "counted", words)
            yield say("note.keyless.ignored", keys=words.field(key))
        case ir.Position(act):
            yield from _outcome(act, "required", words)
            yield say("note.position.call" if isinstance(act, ir.Call) else "note.position.reply")
        case ir.Alone():
            yield say("note.batch")
        case ir.Budget(ir.ArgumentSum(key)):
            yield say("note.total.argument", key=words.field(key))
        case ir.Budget(quantity):
            yield say(f"note.total.{'tokens' if 'tokens' in str(quantity) else quantity}")


def _are_several(tools: ir.Tools) -> bool:
    return tools.inverted or len(tools.names) > 1 or any("*" in name.text for name in tools.names)


def _outcome(pattern: ir.StepPattern, role: str, words: PlainWords) -> Iterator[str]:
    # A rule about failed calls needs no note on whether they count.
    if isinstance(pattern, ir.Call) and pattern.outcome != "failed":
        call = words.say("note.failed_call.any")
        if not _are_several(pattern.tools):
            call = words.say("note.failed_call.of", tools=words.tools(pattern.tools))
        yield words.say(f"note.{role}.{pattern.outcome}", call=call)


def _details(body: ir.TraceBody, words: PlainWords) -> Iterator[str]:
    say = words.say
    for window in ir.find(body, ir.Window):
        yield say(f"note.window.{window.unit}")
    if isinstance(body, ir.Budget) and body.per_turn:
        yield say("note.window.turn")
    if isinstance(body, ir.Budget) and body.same and body.same.keys:
        yield say("note.keyless.ignored", keys=words.keys(body.same))
    if any(message.agrees for message in ir.find(body, ir.Message)):
        yield say("note.agreement")
    for phrase in (text for message in ir.find(body, ir.Message) for text in message.texts if isinstance(text, str)):
        yield say("note.words.unspaced" if _UNSPACED.search(phrase) else "note.words.spaced")
    for call in ir.find(body, ir.Call):
        if call.where:
            yield from _missing(call.where, "never" if isinstance(body, ir.Never) else "step", words, call.tools)
    tests = list(ir.find(body, ir.Test))
    if numbers := [
        words.field(test.subject)
        for test in tests
        if takes_numbers(test) and not test.of_length and not isinstance(test.subject, ir.CallCount)
    ]:
        yield say("note.not_a_number", fields=say.listed(numbers, "or"))
    if any(test.quantifier for test in tests):
        yield say("note.items")
    for latest in ir.find(body, ir.Latest):
        yield say("note.latest", tools=words.tools(latest.tools))
    if any(ir.find(body, ir.Items)):
        yield say("note.item_count")
    if any(ir.find(body, ir.Judged)):
        yield say("note.judge")
    if any(ir.find(body, ir.Now)):
        yield say("note.now")
    yield from _letter_case(body, words)
    yield from _kinds_of_value(body, words)


def _kinds_of_value(node: ir.Node, words: PlainWords) -> Iterator[str]:
    for test in ir.find(node, ir.Test):
        if (takes := TESTS[test.operator].takes) in ("date", "folder"):
            yield words.say(f"note.{takes}", zone=code((test.clock and test.clock.zone) or "UTC"))
        if isinstance(test.value, ir.Field | ir.Computed):
            yield words.say("note.nothing_to_compare", field=words.field(test.value))
    if any(ir.find(node, ir.Personal)):
        yield words.say("note.personal")


def _letter_case(node: ir.Node, words: PlainWords) -> Iterator[str]:
    for test in ir.find(node, ir.Test):
        values = test.value if isinstance(test.value, tuple) else (test.value,)
        has_case = any(isinstance(value, str) and value.lower() != value.upper() for value in values)
        if (
            has_case
            and TESTS[test.operator].takes in ("value", "values", "text", "texts", "folder")
            and not test.ignore_case
        ):
            yield words.say("note.letter_case")


def _missing(condition: ir.Condition, role: str, words: PlainWords, tools: ir.Tools | None = None) -> Iterator[str]:
    by_verdict: dict[str, list[str]] = {}
    tested = (test.source for test in ir.tests_in(condition) if isinstance(test, ir.Test) and test.operator != "exists")
    for field in list(dict.fromkeys(field for field in tested if isinstance(field, ir.Field)))[:100]:
        verdict = _without(condition, field)
        key = f"{role}.{'yes' if verdict else 'no'}" if isinstance(verdict, bool) else "depends"
        by_verdict.setdefault(key, []).append(words.field(field))
    for key, fields in by_verdict.items():
        yield words.say(
            f"note.missing.{key}", fields=words.say.listed(fields, "or"), tools=tools and words.tools(tools)
        )


def _without(condition: ir.Condition, field: ir.Field) -> Verdict:
    """The condition's verdict on a call that lacks `field`; undecided if that depends on other fields."""
    if isinstance(condition, ir.Not):
        return negate(_without(condition.operand, field))
    if isinstance(condition, ir.And | ir.Or):
        return combine((_without(part, field) for part in condition.operands), isinstance(condition, ir.Or))
    return False if isinstance(condition, ir.Test) and condition.source == field else UNKNOWN


def _defined_failures(body: ir.TraceBody, failures: Sequence[ir.Failure], words: PlainWords) -> Iterator[str]:
    each_time = isinstance(body, ir.Precedence) and body.each_time
    judged = [call.tools for call in ir.find(body, ir.Call) if call.outcome != "attempted" or each_time]
    judged += [latest.tools for latest in ir.find(body, ir.Latest)]
    judged += [count.tools for count in ir.find(body, ir.CallCount)]
    if isinstance(body, ir.Provenance):
        judged.append(body.sources)
    if isinstance(body, ir.Budget) and body.quantity == "failed calls":
        judged.append(ir.ANY_TOOL)
    for failure in failures:
        if any(_overlap(failure.tools, tools) for tools in judged):
            tools, condition = words.tools(failure.tools), words.condition(failure.condition)
            yield words.say("rule.failure", tools=tools, condition=condition)


def _overlap(first: ir.Tools, second: ir.Tools) -> bool:
    names = (name.text for name in first.names + second.names)
    return (first.inverted and second.inverted) or any(includes(first, it) and includes(second, it) for it in names)


def _reply(body: ir.ReplyCheck, words: PlainWords) -> Iterator[str]:
    tests = list(ir.find(body, ir.Test))
    fields = [(test.quantity, test.operator) for test in tests if test.quantity]
    if ("output", "contains") in fields:
        yield words.say("note.reply.contains")
    yield from _letter_case(body, words)
    yield from _kinds_of_value(body, words)
    if any(root == "json" and operator != "exists" for root, operator in fields):
        yield words.say("note.reply.json")
    if any(root not in ("json", "output", "latency", "item") for root, _ in fields):
        yield words.say("note.reply.reported")
    if any(ir.find(body, ir.Similar)):
        yield words.say("note.reply.similar")
    if any(ir.find(body, ir.Judged)):
        yield words.say("note.reply.judge")
