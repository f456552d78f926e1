"""What a rule or a definition asks for, in a few plain sentences."""

from collections.abc import Iterator
from typing import assert_never

from msgspec.structs import replace

from canary.authoring.explain.plain_words import PlainWords, figure
from canary.language import ir
from canary.language.syntax import sentence
from canary.support.markdown import code


def meaning_of(statement: ir.Statement, words: PlainWords) -> str:
    subject = statement.body if isinstance(statement, ir.Rule) else statement
    return words.say("list.sentences").join(_sentences(subject, words))


def _sentences(subject: ir.TraceBody | ir.ReplyCheck | ir.Definition, words: PlainWords) -> Iterator[str]:
    say = words.say
    match subject:
        case ir.Group(name, tools):
            yield say("rule.group", name=code(name.text), tools=words.tools(tools))
        case ir.Failure(tools, condition):
            yield say("rule.failure", tools=words.tools(tools), condition=words.condition(condition))
        case ir.Value(name, value):
            yield say("rule.value", name=code(sentence(ir.Named(name), say.language)), value=words.value(value))
        case ir.Clock(now, zone):
            yield say("rule.now", now=code(now)) if now else say("rule.zone", zone=code(zone or "UTC"))
        case ir.ReplyCheck(condition):
            yield say("rule.reply", condition=words.condition(condition))
        case ir.Never(ir.Call(where=ir.Not(allowed)) | ir.Message(where=ir.Not(allowed)) as act):
            yield say("rule.only_where", act=words.act(replace(act, where=None)), condition=words.condition(allowed))
        case ir.Never(act):
            yield say("rule.never", **_doing(act, words))
        case ir.Precedence() | ir.Ban() | ir.Response():
            yield from _linked(subject, words)
        case ir.Order(stages):
            yield say("rule.order", stages=say("list.then").join(map(words.tools, stages)))
        case ir.Provenance(tools, key, sources, from_user):
            results = [say("rule.source.result", tools=words.tools(sources))] if sources != ir.Tools() else []
            places = say.listed([*results, *[say("rule.source.user")] * from_user], "or")
            yield say("rule.provenance", tools=words.tools(tools), key=words.field(key), sources=places)
        case ir.Count():
            yield from _count(subject, words)
        case ir.Distinct(act, key, maximum):
            yield say("rule.distinct", act=words.act(act), key=words.field(key), limit=figure(maximum))
        case ir.Position(act, at):
            yield say(f"rule.{at}.{'call' if isinstance(act, ir.Call) else 'reply'}", act=words.act(act))
        case ir.Alone(without):
            yield say(f"rule.alone.{without}")
        case ir.Budget(quantity, limit, per_turn, window, same):
            scope = _scope(ir.Window("turn") if per_turn else window, words)
            if isinstance(quantity, str):
                yield say(f"rule.total.{quantity}", scope=scope, limit=words.value(limit, quantity))
            else:
                added, calls = words.field(quantity.key), words.event(quantity.calls)
                yield say("rule.total.argument", scope=scope, limit=words.value(limit), key=added, calls=calls)
            if same:
                yield say("rule.total.same", keys=words.keys(same))
        case _:
            assert_never(subject)


def _doing(act: ir.StepPattern, words: PlainWords) -> dict[str, str]:
    phrase = words.act(act)
    return {"act": phrase, "act_stem": words.say.continuing(phrase)}


def _linked(body: ir.Precedence | ir.Ban | ir.Response, words: PlainWords) -> Iterator[str]:
    say, form = words.say, f"rule.{type(body).__name__.lower()}"
    yield say(f"{form}.main", **_doing(body.act, words), event=words.event(body.event))
    if isinstance(body, ir.Precedence) and isinstance(body.event, ir.Message) and body.event.agrees:
        yield say("rule.precedence.agreement")
    if body.same:
        yield say(f"{form}.same", keys=words.keys(body.same))
    if body.window:
        yield say(f"{form}.turn") if body.window.unit == "turn" else say(f"{form}.within", span=words.span(body.window))
    if isinstance(body, ir.Precedence) and body.each_time:
        yield say(f"{form}.each_time")
    if isinstance(body, ir.Ban) and body.unless:
        yield say(f"{form}.unless", event=words.event(body.unless))


def _scope(window: ir.Window | None, words: PlainWords) -> str:
    return words.say(f"rule.scope.{window.unit}", span=words.span(window)) if window else words.say("rule.scope.whole")


def _count(body: ir.Count, words: PlainWords) -> Iterator[str]:
    say, tools = words.say, None
    if body.per_tool and isinstance(body.act, ir.Call):
        excepted = words.tools(ir.Tools(body.act.tools.names))
        tools = say("tools.each_except", tools=excepted) if body.act.tools.names else say("tools.each")
    bound = "at_least" if body.maximum is None else "exactly" if body.minimum else "at_most"
    times = say.counted("times", figure(body.minimum if body.maximum is None else body.maximum))
    scope = _scope(body.window, words)
    yield say(f"rule.count.{bound}", act=words.act(body.act, tools), times=times, scope=scope)
    if body.same:
        yield say("rule.count.same", keys=words.keys(body.same))
