"""The language's meaning, written for the eye: whole traces, every step looking back over all the others.

It shares nothing with the engine but the IR, and what counts as a yes. A verdict is True, False or None for undecided.
"""

import json
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fnmatch import fnmatchcase
from fractions import Fraction
from itertools import groupby

from canary.language import ir
from canary.support.consent import is_agreement

ABSENT, UNREADABLE = object(), object()
END = float("inf")


def earliest_violation(body, trace):
    """The position from 1 of the first step that breaks the rule, END, or None."""
    broken = Evaluation(trace).violations(body)
    return min(broken) + 1 if broken else None


def failed(step):
    if step.get("error") is not None:
        return bool(step["error"])
    return isinstance(step.get("result"), str) and step["result"].lower().startswith("error:")


def result(step):
    try:
        return json.loads(step["result"])
    except (TypeError, ValueError, KeyError):
        return step.get("result")


def read(field, step):
    value = result(step) if field.root == "result" else step.get("item" if field.root == "item" else "args", {})
    if field.root == "item" and field.path and not isinstance(value, dict | None):
        return UNREADABLE
    if field.root == "args" and isinstance(value, str):
        return UNREADABLE
    for key in field.path:
        value = value.get(key, ABSENT) if isinstance(value, dict) else ABSENT
    return value


def number(value):
    if isinstance(value, bool) or not isinstance(value, int | float | str | Decimal | Fraction):
        return None
    try:
        return Fraction(str(value))
    except ValueError:
        return None


def alike(left, right):
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(alike(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(alike, left, right))
    if number(left) is not None:
        return number(left) == number(right)
    return type(left) is type(right) and left == right


def text(value):
    return value if isinstance(value, str) else json.dumps(value)


def has_word(haystack, word):
    if not word.isascii():
        return word in haystack
    return word in re.findall(r"\d+\.\d+|[A-Za-z0-9_]+", haystack)


def has_text(content, said):
    if isinstance(said, ir.Personal):
        return "@" in content
    if isinstance(said, str):
        return has_word(content.lower(), said)
    return re.search(said.source, content, re.IGNORECASE * said.ignore_case)


def untimed(window, step):
    return window and window.unit == "seconds" and "timestamp" not in step


def earlier_keys(same):
    return ir.Same(same.earlier) if same and same.earlier else same


def either(verdicts):
    return True if True in verdicts else None if None in verdicts else False


def negate(verdict):
    return None if verdict is None else not verdict


def both(verdicts):
    return negate(either([negate(verdict) for verdict in verdicts]))


def is_whole_result(test):
    return getattr(test.subject, "part", test.subject) == ir.Field("result") and not test.quantifier


DATE_ORDERS = {"is before": "<", "is after": ">", "is on": "=", "is on or before": "<=", "is on or after": ">="}


def dated(orders, *texts):
    if "/" in texts[0]:
        return None
    left, right = (datetime.fromisoformat(each + "T00:00Z" * (len(each) == 10)).astimezone(UTC) for each in texts)
    if orders == "=" or 10 in map(len, texts):
        left, right = left.date(), right.date()
    return ("<" if left < right else ">" if left > right else "=") in orders


def is_inside(path, folder):
    if not isinstance(path, str) or path.startswith("/") != folder.startswith("/"):
        return None
    walked = ["far", "above", "here"]
    for part in path.split("/"):
        walked = walked[:-1] if part == ".." else walked if part in ("", ".") else [*walked, part]
        if len(walked) < 3:
            return None
    return ("/".join(walked) + "/").startswith(f"far/above/here/{folder.strip('/')}/")


def computed(function, values):
    if any(value is UNREADABLE for value in values):
        return UNREADABLE
    if any(value is ABSENT or value is None for value in values):
        return values[0] if len(values) == 1 else UNREADABLE
    first = values[0]
    if function == "length":
        return len(first) if isinstance(first, str | list | dict) else UNREADABLE
    if function == "values":
        return list(first.values()) if isinstance(first, dict) else first if isinstance(first, list) else UNREADABLE
    numbers = list(map(number, first if function == "sum" and isinstance(first, list) else values))
    if None in numbers:
        return UNREADABLE
    if function in ("sum", "plus"):
        return sum(numbers)
    return (
        numbers[0] - numbers[1]
        if function == "minus"
        else numbers[0] * numbers[1] / (100 if function == "percent" else 1)
    )


def compare(test, value, wanted):
    if value is ABSENT or value is None:
        return False
    if test.of_length:
        if not isinstance(value, str | list | dict):
            return None
        value = len(value)
    fold = str.lower if test.ignore_case else str
    if test.operator == "exists":
        return True
    if test.operator in ("contains any of", "contains all of"):
        each = [compare(ir.Test(test.subject, "contains"), value, one) for one in wanted]
        return any(each) if "any" in test.operator else all(each)
    if test.operator == "contains" and isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = [*value, " ".join(value)] if not is_whole_result(test) else [" ".join(value), value]
    elif is_whole_result(test) and test.operator in ("contains", "matches", "starts with", "ends with"):
        value = text(value)
    if test.operator == "contains":
        return any(fold(wanted) in fold(text(item)) for item in (value if isinstance(value, list) else [value]))
    if isinstance(value, list | dict):
        return None
    if test.operator == "is inside":
        return is_inside(value, wanted)
    if test.operator in DATE_ORDERS:
        return dated(DATE_ORDERS[test.operator], value, wanted)
    if test.operator == "one of" and not isinstance(wanted, tuple | list | dict):
        return None
    if test.operator in ("is", "one of"):
        options = wanted if test.operator == "one of" else [wanted]
        return any(alike(value, each.value if isinstance(each, ir.Truth) else each) for each in options)
    if test.operator == "matches":
        return bool(re.search(wanted.source, text(value), re.IGNORECASE * wanted.ignore_case))
    if test.operator in ("starts with", "ends with"):
        return getattr(fold(text(value)), test.operator.replace(" ", ""))(fold(wanted))
    left, right = number(value), number(wanted)
    if left is None or right is None:
        return None
    return {">": left > right, "<": left < right, ">=": left >= right, "<=": left <= right}[test.operator]


def key(same, step):
    if same is None:
        return []
    parts = [read(field, step) for field in same.keys or [ir.Field("args")]]
    if UNREADABLE in parts:
        return UNREADABLE
    if not same.keys:
        return [step["tool"], parts]
    return ABSENT if ABSENT in parts or None in parts else parts


def names(tools, step):
    return "tool" in step and any(fnmatchcase(step["tool"], name.text) for name in tools.names) != tools.inverted


def atoms(value, with_keys):
    if isinstance(value, dict):
        return [*(value if with_keys else ()), *atoms(list(value.values()), with_keys)]
    if isinstance(value, list):
        return [atom for item in value for atom in atoms(item, with_keys)]
    return [] if value is None or value is ABSENT else [value]


def appears(value, source):
    if not isinstance(source, str):
        return alike(value, source)
    words = re.findall(r"\d+\.\d+|\w+", source)
    return has_word(source, text(value)) or (number(value) is not None and number(value) in map(number, words))


class Evaluation:
    def __init__(self, trace):
        self.trace = trace
        self.unchecked = []

    def violations(self, body):
        broken = list(getattr(self, type(body).__name__.lower())(body))
        return broken + self.unchecked

    def value(self, source, at):
        step = self.trace[at]
        if isinstance(source, ir.Field):
            return read(source, step)
        if isinstance(source, ir.Computed):
            return computed(source.function, [self.value(operand, at) for operand in source.operands])
        if isinstance(source, ir.Now):
            if "timestamp" not in step:
                return UNREADABLE
            now = datetime.fromtimestamp(step["timestamp"], UTC) + timedelta(seconds=int(source.seconds))
            return (now.date() if source.is_day else now).isoformat()
        if not isinstance(source, ir.Latest | ir.CallCount):
            return source
        own, same = key(source.same, step), earlier_keys(source.same)
        calls = [
            other for other in range(at) if names(source.tools, self.trace[other]) and not failed(self.trace[other])
        ]
        earlier = [other for other in calls if isinstance(own, list) and alike(key(same, self.trace[other]), own)]
        if isinstance(source, ir.Latest):
            part = read(source.part, self.trace[earlier[-1]]) if earlier else ABSENT
            return UNREADABLE if part is ABSENT else part
        keyed = [self.trace[other] for other in calls if key(same, self.trace[other]) is not ABSENT]
        if not isinstance(own, list) or any(key(same, it) is UNREADABLE or untimed(source.window, it) for it in keyed):
            return UNREADABLE
        return UNREADABLE if untimed(source.window, step) else sum(self.near(source.window, it, at) for it in earlier)

    def items(self, test, at):
        if (value := self.value(test.source, at)) is UNREADABLE:
            return None
        items = value if isinstance(value, list) else [] if value is None or value is ABSENT else [value]
        each = [Evaluation([self.trace[at] | {"item": item}]).holds(test.condition, 0) for item in items]
        possible = range(each.count(True), len(each) - each.count(False) + 1)
        verdicts = {count >= test.minimum and (test.maximum is None or count <= test.maximum) for count in possible}
        return verdicts.pop() if len(verdicts) == 1 else None

    def holds(self, condition, at):
        if isinstance(condition, ir.Not):
            return negate(self.holds(condition.operand, at))
        if isinstance(condition, ir.And | ir.Or):
            verdicts = [self.holds(operand, at) for operand in condition.operands]
            return both(verdicts) if isinstance(condition, ir.And) else either(verdicts)
        if isinstance(condition, ir.Items):
            return self.items(condition, at)
        value, wanted = self.value(condition.source, at), self.value(condition.value, at)
        is_null = wanted is None and isinstance(condition.value, ir.Field | ir.Computed)
        if value is UNREADABLE or wanted is UNREADABLE or wanted is ABSENT or is_null:
            return None
        items = value if condition.quantifier and isinstance(value, list) else [value]
        verdicts = [compare(condition, item, wanted) for item in items]
        return either(verdicts) if condition.quantifier == "any" else both(verdicts)

    def matches(self, pattern, at):
        step = self.trace[at]
        if isinstance(pattern, ir.Message):
            if step.get("role") != pattern.role or not self.says(pattern, at):
                return False
        elif not names(pattern.tools, step) or pattern.outcome == ("successful" if failed(step) else "failed"):
            return False
        return pattern.where is None or self.holds(pattern.where, at)

    def says(self, message, at):
        content = self.trace[at]["content"]
        if message.agrees:
            speakers = [step["role"] for step in self.trace[:at] if "role" in step]
            return speakers[-1:] == ["assistant"] and is_agreement(content)
        return not message.texts or any(has_text(content, said) for said in message.texts)

    def found(self, pattern, same=None, window=None, keyless=False):
        """The positions of the steps that match and can be checked, with their keys."""
        found = {}
        for at, step in enumerate(self.trace):
            verdict = self.matches(pattern, at)
            own = key(same, step) if verdict else ABSENT
            counts = verdict and (keyless or own is not ABSENT)
            if verdict is None or own is UNREADABLE or (counts and untimed(window, step)):
                self.unchecked.append(at)
            elif counts:
                found[at] = own
        return found

    def near(self, window, first, last):
        between = self.trace[first + 1 : last + 1]
        if window is None:
            return True
        if window.unit == "seconds":
            return self.trace[last]["timestamp"] - self.trace[first]["timestamp"] <= window.size
        if window.unit == "steps":
            return len(between) <= window.size
        return all(step.get("role") != "user" for step in between)

    def linked(self, body, earlier, later):
        (first, first_key), (last, last_key) = earlier, later
        shared = first_key is not ABSENT and alike(first_key, last_key)
        return first < last and shared and self.near(body.window, first, last)

    def never(self, body):
        return self.found(body.act)

    def precedence(self, body):
        acts = self.found(body.act, body.same, body.window, keyless=True)
        events = self.found(body.event, earlier_keys(body.same), body.window)
        for at, own in acts.items():
            used = [other for other in acts if other < at and alike(acts[other], own) and not failed(self.trace[other])]
            fresh_from = max(used, default=0) if body.each_time else 0
            if getattr(body.event, "agrees", False):
                answers = [other for other in range(at) if self.trace[other].get("role") == "user"]
                fresh_from = max(fresh_from, 0, *answers)
            if not any(event[0] >= fresh_from and self.linked(body, event, (at, own)) for event in events.items()):
                yield at

    def ban(self, body):
        acts = self.found(body.act, body.same, body.window)
        events = self.found(body.event, earlier_keys(body.same), body.window)
        by_key = isinstance(body.unless, ir.Call) and body.same and body.same.keys
        lifts = self.found(body.unless, body.same if by_key else None, keyless=True) if body.unless else {}
        for at, own in acts.items():
            lifting = [other for other, its in lifts.items() if not by_key or its is ABSENT or alike(its, own)]
            for event in events.items():
                if self.linked(body, event, (at, own)) and not any(event[0] < other < at for other in lifting):
                    yield at

    def response(self, body):
        acts = self.found(body.act, body.same, body.window)
        for event in self.found(body.event, earlier_keys(body.same), body.window, keyless=True).items():
            if not any(self.linked(body, event, act) for act in acts.items()):
                yield event[0]

    def order(self, body):
        reached = 0
        for at, step in enumerate(self.trace):
            places = [place for place, tools in enumerate(body.stages) if names(tools, step)]
            if places and min(places) > reached:
                yield at
            reached += reached in places
        if reached < len(body.stages):
            yield END

    def provenance(self, body):
        for at in self.found(ir.Call(body.tools)):
            before = self.trace[:at]
            results = [result(step) for step in before if names(body.sources, step) and not failed(step)]
            said = [step["content"] for step in before if body.from_user and step.get("role") == "user"]
            value, sources = read(body.key, self.trace[at]), atoms([results, said], with_keys=True)
            if value is UNREADABLE or not all(
                any(appears(item, source) for source in sources) for item in atoms(value, with_keys=False)
            ):
                yield at

    def count(self, body):
        counted = self.found(body.act, body.same, body.window)
        for at, own in counted.items():
            peers = [
                other
                for other, its in counted.items()
                if other <= at
                and alike(its, own)
                and (not body.per_tool or self.trace[other]["tool"] == self.trace[at]["tool"])
                and self.near(body.window, other, at)
            ]
            if body.window and body.window.unit == "row":
                others = [other for other in range(at) if "tool" in self.trace[other] and other not in peers]
                peers = [other for other in peers if other > max(others, default=-1)]
            if body.maximum is not None and len(peers) > body.maximum:
                yield at
        if len(counted) < body.minimum:
            yield END

    def distinct(self, body):
        allowed = []
        for at, own in self.found(body.act, ir.Same((body.key,))).items():
            if not any(alike(own, other) for other in allowed):
                allowed.append(own)
                if len(allowed) > body.maximum:
                    yield at

    def position(self, body):
        is_call = isinstance(body.act, ir.Call)
        among = [
            at for at, step in enumerate(self.trace) if ("tool" in step if is_call else step.get("role") == "assistant")
        ]
        if not among or not self.matches(body.act, among[0 if body.at == "first" else -1]):
            yield among[0] if among and body.at == "first" else END

    def alone(self, body):
        seen = [at for at, step in enumerate(self.trace) if body.without == "text" or step.get("role") != "assistant"]
        for batch, together in groupby(seen, lambda at: self.trace[at].get("batch")):
            together = list(together)
            calls = [at for at in together if "tool" in self.trace[at]]
            if batch is not None:
                yield from calls[1:] if body.without == "calls" else calls if calls != together else ()

    def budget(self, body):
        keys = [key(body.same, step) if "tool" in step else [] for step in self.trace]
        amounts = {at: self.amount(body.quantity, at) for at in range(len(self.trace))}
        self.unchecked = [
            at for at in self.unchecked if keys[at] is not ABSENT or self.matches(body.quantity.calls, at) is None
        ]
        amounts = {at: amount for at, amount in amounts.items() if amount and keys[at] is not ABSENT}
        scope = ir.Window("turn") if body.per_turn else body.window
        for at in amounts:
            if keys[at] is UNREADABLE or untimed(scope, self.trace[at]):
                yield at
                return
            peers = [other for other in amounts if other <= at and alike(keys[other], keys[at])]
            if sum(amounts[other] for other in peers if self.near(scope, other, at)) > body.limit:
                yield at

    def amount(self, quantity, at):
        step = self.trace[at]
        if isinstance(quantity, ir.ArgumentSum):
            verdict = self.matches(quantity.calls, at)
            value = read(quantity.key, step) if verdict else ABSENT
            if verdict is None or (value not in (ABSENT, None) and number(value) is None):
                self.unchecked.append(at)
            return number(value) or 0
        tokens = step.get("input_tokens", 0), step.get("output_tokens", 0)
        return {
            "steps": 1,
            "tool calls": "tool" in step,
            "failed calls": "tool" in step and failed(step),
            "cost": number(step.get("cost_usd", 0)),
            "duration": number(step.get("duration_ms", 0)),
            "tokens": sum(tokens),
            "input tokens": tokens[0],
            "output tokens": tokens[1],
        }[quantity]
