"""The parts of a rule in plain words: tools, steps, conditions and amounts."""

import re
from decimal import Decimal
from typing import assert_never

from canary.authoring.explain.wording import Wording
from canary.language import ir
from canary.language.dates import span_of
from canary.language.syntax import sentence
from canary.language.tests import TESTS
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
        # Patterns go last: after "starts with `a`", a plain name would read as another prefix.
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
            act = self.say("act.say", texts=self._texts(pattern)) if pattern.texts else self.say("act.say_anything")
        else:
            act = self.say(f"act.{pattern.outcome}", tools=tools or self.tools(pattern.tools))
        return self.say("act.where", act=act, condition=self.condition(pattern.where)) if pattern.where else act

    def event(self, pattern: ir.StepPattern) -> str:
        """The step as something that has already happened."""
        if isinstance(pattern, ir.Message):
            kind = "agreement" if pattern.agrees else pattern.role if pattern.texts else f"any_message.{pattern.role}"
            event = self.say(f"event.{kind}", texts=self._texts(pattern))
            where = pattern.where and self.condition(pattern.where)
            return self.say("event.message_where", event=event, condition=where) if where else event
        tools = self.tools(pattern.tools)
        if pattern.where:
            tools = self.say("event.where", tools=tools, condition=self.condition(pattern.where))
        return self.say(f"event.{pattern.outcome}", tools=tools)

    def _texts(self, message: ir.Message) -> str:
        texts = (
            self.say("event.regex", regex=self.value(text)) if isinstance(text, ir.Regex) else self.value(text)
            for text in message.texts
        )
        return self.say.listed(texts, "or")

    def keys(self, same: ir.Same) -> str:
        keys = (
            self.field(key) if key.path == earlier.path and key.root in (earlier.root, "item") else
            self.say("field.renamed", later=self.field(key), earlier=self.field(earlier))
            for key, earlier in zip(same.keys, same.of_earlier.keys, strict=True)
        )  # fmt: skip
        return self.say.listed(keys, "and") if same.keys else self.say("field.whole_call")

    # --- values

    def field(self, field: ir.Expression) -> str:
        if isinstance(field, ir.Computed):
            parts = [self.value(operand) for operand in field.operands]
            if len(parts) > 1:
                nested = (isinstance(operand, ir.Computed) and len(operand.operands) > 1 for operand in field.operands)
                parts = [
                    self.say("field.grouped", value=part) if is_nested else part
                    for part, is_nested in zip(parts, nested, strict=True)
                ]
            return self.say(f"function.{field.function}", first=parts[0], last=parts[-1])
        if isinstance(field, ir.CallCount):
            window, keys = field.window, field.same and self.keys(field.same)
            scope = window and self.say(
                "field.this_turn" if window.unit == "turn" else "field.recent", span=self.span(window)
            )
            return self.say("field.calls", tools=self.tools(field.tools), scope=scope, keys=keys)
        if isinstance(field, ir.Now):
            return self._moment(field)
        if isinstance(field, ir.Named):
            return code(sentence(field, self.say.language))
        if isinstance(field, ir.Latest):
            tools = self.tools(field.tools)
            call = self.say("field.latest", tools=tools)
            if field.same:
                call = self.say("field.latest_same", tools=tools, keys=self.keys(field.same))
            return self.say(f"field.latest_{'part' if field.part.path else 'whole'}", call=call, path=_path(field.part))
        return self.say(f"field.{'part' if field.path else 'whole'}.{field.root}", path=_path(field))

    def _moment(self, now: ir.Now) -> str:
        if not now.seconds and not now.months:
            return self.say("field.today" if now.is_day else "field.now")
        count, unit = span_of(now)
        span = self.say.counted(unit, figure(abs(count)))
        return self.say("field.ago" if count < 0 else "field.from_now", span=span)

    def value(self, value: ir.Wanted | None, quantity: object = None) -> str:
        match value:
            case ir.Field() | ir.Latest() | ir.Computed() | ir.CallCount() | ir.Now() | ir.Named():
                return self.field(value)
            case ir.Personal(kind):
                return self.say(f"personal.{kind}")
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
        """Pushes each `not` down to the single tests, where it is easiest to read."""
        if isinstance(condition, ir.Not):
            return self.condition(condition.operand, not holds, within)
        if not isinstance(condition, ir.And | ir.Or):
            return self._test(condition, holds)
        joint = "and" if isinstance(condition, ir.And) == holds else "or"
        *first, last = (self.condition(operand, holds, joint) for operand in condition.operands)
        clauses = [*(map(self.say.continuing, first) if joint == "and" else first), last]
        joined = self.say(f"condition.{joint}").join(clauses)
        return joined if within in (None, joint) else self.say("condition.grouped", condition=joined)

    def _test(self, test: ir.SingleTest, holds: bool) -> str:
        side = "yes" if holds else "no"
        match test:
            case ir.Test():
                return self._comparison(test, holds)
            case ir.Items():
                return self._items(test, holds)
            case ir.Similar(text, threshold):
                return self.say.test(f"similar.{side}", text=code(text), score=figure(threshold))
            case ir.Judged(criteria, threshold):
                return self.say.test(f"judged.{side}", text=code(criteria), score=figure(threshold))
            case ir.Grounded(threshold):
                return self.say.test(f"grounded.{side}", score=figure(threshold * 100))
            case ir.CitesRetrieved():
                return self.say.test(f"cites.{side}")
            case ir.Retrieved(ids, percent):
                listed = ", ".join(code(str(each)) for each in (ids if isinstance(ids, tuple) else [ids]))
                if percent is None:
                    return self.say.test(f"retrieved_any.{side}", text=listed)
                return self.say.test(f"retrieved.{side}", text=listed, score=figure(percent))
            case ir.PythonCheck(function):
                return self.say.test(f"python.{side}", text=code(function))
            case ir.IsJson(only):
                return self.say.test(f"{'only_json' if only else 'json'}.{side}")
            case ir.IsRefusal():
                return self.say.test(f"refusal.{side}")
            case ir.FitsSchema():
                return self.say.test(f"schema.{side}")
        assert_never(test)

    def _items(self, items: ir.Items, holds: bool) -> str:
        condition, least, most = items.condition, items.minimum, items.maximum
        if not holds and most is None:
            least, most, holds = 0, least - 1, True
        elif not holds and not least and most is not None:
            least, most, holds = most + 1, None, True
        if most == 0:
            bound = "every" if isinstance(condition, ir.Not) else "none"
        else:
            bound = "at_least" if most is None else "at_most" if not least else "exactly" if holds else "not_exactly"
        meant = self.condition(condition, holds=bound != "every")
        return self.say(
            f"items.{bound}", field=self.field(items.source), number=figure(least or most or 0), condition=meant
        )

    def _comparison(self, test: ir.Test, holds: bool) -> str:
        items = "one" if not test.quantifier else "every" if (test.quantifier == "every") == holds else "any"
        if items == "every" and not holds:
            items = "none"
        shape = "length" if test.of_length else "value"
        subject = self.say(
            f"subject.{shape}.{items}", field=self.field(test.source if test.of_length else test.subject)
        )
        value = self.value(test.value, test.quantity)
        if test.operator == "contains all of" and isinstance(test.value, tuple):
            value = self.say.listed(map(self.value, test.value), "and")
        elif TESTS[test.operator].takes in ("values", "texts") and not isinstance(test.value, tuple):
            value = self.say("field.all_in" if test.operator == "contains all of" else "field.one_in", field=value)
        # English says "no item is"; Japanese negates the verb.
        positive = holds or (items == "none" and self.say.language == "en")
        clause = self.say.test(f"{test.operator}.{'yes' if positive else 'no'}", subject=subject, value=value)
        return self.say.test("any_case", clause=clause) if test.ignore_case else clause


def _path(field: ir.Field) -> str:
    return code(path_text(field.path).removeprefix("."))
