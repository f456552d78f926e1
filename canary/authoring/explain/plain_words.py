"""The parts of a rule in plain words: tools, steps, conditions and amounts."""

import re
from decimal import Decimal
from typing import assert_never

from canary.authoring.explain.wording import Wording
from canary.language import ir
from canary.language.syntax import sentence
from canary.language.values import digits, in_best_unit
from canary.support.markdown import code
from canary.support.paths import path_text


def figure(value: Decimal | int) -> str:
    whole, point, fraction = digits(Decimal(value)).partition(".")
    return f"{Decimal(whole):,f}{point}{fraction}"


class PlainWords:
    def __init__(self, say: Wording) -> None:
        self.say = say

    # --- tools and steps

    def tools(self, tools: ir.Tools) -> str:
        if not tools.names:
            return self.say("tools.any")
        # After "starts with `a`", a plain name would read as another start.
        names = [self._name(name.text) for name in sorted(tools.names, key=lambda name: "*" in name.text)]
        if tools.inverted:
            return self.say("tools.except", tools=self.say.listed(names, "nor"))
        return self.say.listed(names, "or")

    def _name(self, name: str) -> str:
        core = name.strip("*")
        if "*" not in name:
            return code(name)
        if not core or "*" in core:
            return self.say("tools.fitting", text=code(name)) if core else self.say("tools.any")
        shape = "starting" if name.startswith(core) else "ending" if name.endswith(core) else "containing"
        return self.say(f"tools.{shape}", text=code(core))

    def act(self, pattern: ir.StepPattern, tools: str | None = None) -> str:
        """What the agent does, as a verb phrase."""
        if isinstance(pattern, ir.Message):
            return self.say("act.say", texts=self._texts(pattern))
        act = self.say(f"act.{pattern.outcome}", tools=tools or self.tools(pattern.tools))
        return self.say("act.where", act=act, condition=self.condition(pattern.where)) if pattern.where else act

    def event(self, pattern: ir.StepPattern) -> str:
        """What has happened."""
        if isinstance(pattern, ir.Message):
            return self.say(f"event.{pattern.role}", texts=self._texts(pattern))
        tools = self.tools(pattern.tools)
        if pattern.where:
            tools = self.say("event.where", tools=tools, condition=self.condition(pattern.where))
        return self.say(f"event.{pattern.outcome}", tools=tools)

    def _texts(self, message: ir.Message) -> str:
        texts = (
            self.say("event.regex", regex=self.value(text)) if isinstance(text, ir.Regex) else code(text)
            for text in message.texts
        )
        return self.say.listed(texts, "or")

    def keys(self, same: ir.Same) -> str:
        return self.say.listed(map(self.field, same.keys), "and") if same.keys else self.say("field.whole_call")

    # --- values

    def field(self, field: ir.Expression) -> str:
        if isinstance(field, ir.Computed):
            return code(sentence(field))
        if isinstance(field, ir.Latest):
            tools = self.tools(field.tools)
            call = self.say("field.latest", tools=tools)
            if field.same:
                call = self.say("field.latest_same", tools=tools, keys=self.keys(field.same))
            return self.say(f"field.latest_{'part' if field.part.path else 'whole'}", call=call, path=_path(field.part))
        return self.say(f"field.{'part' if field.path else 'whole'}.{field.root}", path=_path(field))

    def value(self, value: ir.Operand | tuple[ir.Constant, ...] | ir.Regex | None, quantity: object = None) -> str:
        match value:
            case ir.Field() | ir.Latest() | ir.Computed():
                return self.field(value)
            case Decimal():
                return self.amount(quantity, value)
            case tuple():
                return self.say.listed((self.value(item, quantity) for item in value), "or") if value else "[]"
            case str():
                return code(value) if value.strip() else code(f'"{value}"')
            case ir.Truth():
                return code(value.name.lower())
            case ir.Regex():
                return code(sentence(value))
            case None:
                return ""
        assert_never(value)

    def amount(self, quantity: object, value: Decimal) -> str:
        if quantity in ir.IN_MILLISECONDS:
            return self.time(value / 1000)
        if quantity == "cost":
            return self.say.counted("dollars", re.sub(r"\.\d$", r"\g<0>0", figure(value)))
        return figure(value)

    def time(self, seconds: Decimal) -> str:
        count, unit = in_best_unit(seconds)
        return self.say.counted(unit, figure(count))

    def span(self, window: ir.Window) -> str:
        return self.time(window.size) if window.unit == "seconds" else self.say.counted("step", figure(window.size))

    # --- conditions

    def condition(self, condition: ir.Condition, holds: bool = True, within: str | None = None) -> str:
        """Each `not` is moved in to the tests, where it is easiest to read."""
        if isinstance(condition, ir.Not):
            return self.condition(condition.operand, not holds, within)
        if not isinstance(condition, ir.And | ir.Or):
            return self._test(condition, holds)
        joint = "and" if isinstance(condition, ir.And) == holds else "or"
        *first, last = (self.condition(operand, holds, joint) for operand in condition.operands)
        clauses = [*(map(self.say.continuing, first) if joint == "and" else first), last]
        joined = self.say(f"condition.{joint}").join(clauses)
        return joined if within in (None, joint) else self.say("condition.grouped", condition=joined)

    def _test(self, test: ir.Test | ir.ReplyTest, holds: bool) -> str:
        side = "yes" if holds else "no"
        match test:
            case ir.Test():
                return self._comparison(test, holds)
            case ir.Similar(text, threshold):
                return self.say.test(f"similar.{side}", text=code(text), score=figure(threshold))
            case ir.Judged(criteria, threshold):
                return self.say.test(f"judged.{side}", text=code(criteria), score=figure(threshold))
            case ir.PythonCheck(function):
                return self.say.test(f"python.{side}", text=code(function))
            case ir.IsJson():
                return self.say.test(f"json.{side}")
            case ir.IsRefusal():
                return self.say.test(f"refusal.{side}")
            case ir.FitsSchema():
                return self.say.test(f"schema.{side}")
        assert_never(test)

    def _comparison(self, test: ir.Test, holds: bool) -> str:
        items = "one" if not test.quantifier else "every" if (test.quantifier == "every") == holds else "any"
        if items == "every" and not holds:
            items = "none"
        shape = "length" if test.of_length else "value"
        subject = self.say(
            f"subject.{shape}.{items}", field=self.field(test.source if test.of_length else test.subject)
        )
        value = self.value(test.value, test.quantity)
        # English says "no item is"; Japanese negates the verb.
        positive = holds or (items == "none" and self.say.language == "en")
        clause = self.say.test(f"{test.operator}.{'yes' if positive else 'no'}", subject=subject, value=value)
        return self.say.test("any_case", clause=clause) if test.ignore_case else clause


def _path(field: ir.Field) -> str:
    return code(path_text(field.path).removeprefix("."))
