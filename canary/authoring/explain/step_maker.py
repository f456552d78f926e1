"""Makes steps that match a rule's patterns, and steps that narrowly miss them."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any

from msgspec.structs import replace

from canary.authoring.explain.drafts import Draft, NoExampleError
from canary.authoring.explain.regex_samples import regex_samples
from canary.authoring.explain.sample_values import PERSONAL_SAMPLES, SampleValues
from canary.authoring.explain.solving import Goal, solve
from canary.authoring.explain.value_search import Source, Values, decider
from canary.authoring.explain.wording import Wording
from canary.documents.policy import ToolDefinition
from canary.engine.checker import check_example
from canary.language import ir
from canary.language.names import includes
from canary.support.paths import MISSING

MAX_TOOLS_TRIED = 4
MAX_NAMES = 20
MAX_COUNTED = 1000

_EVERYDAY_TOOLS = ("search", "get_order", "send_email", "think", "検索")
_FOR_A_WILDCARD = ("order", "record", "x", "")


class StepMaker:
    """Makes steps for one rule. Where possible, a step matches only the pattern that it was made for."""

    def __init__(
        self, body: ir.Node, failures: Sequence[ir.Failure], tools: Mapping[str, ToolDefinition], wording: Wording
    ) -> None:
        self.wording = wording
        self._failures, self._tools = failures, tools
        self._calls = list(ir.find(body, ir.Call))
        self._messages = list(ir.find(body, ir.Message))
        self._mentioned = list(islice(ir.find(body, ir.Tools), MAX_NAMES))

    def samples(self, tool: str) -> SampleValues:
        return SampleValues(self.wording.language, self._tools[tool].parameters if tool in self._tools else None)

    # --- tools

    def names(self, tools: ir.Tools) -> list[str]:
        """A few tool names that match `tools`, preferring those that no other part of the rule matches."""
        written = (name.text for listed in (tools, *self._mentioned) for name in listed.names[:MAX_NAMES])
        drafts = chain(*map(self._spellings, written), self._tools, _EVERYDAY_TOOLS)
        found = islice((name for name in dict.fromkeys(drafts) if name and includes(tools, name)), MAX_NAMES)
        others = [other for other in self._mentioned if other != tools]
        return sorted(found, key=lambda name: sum(includes(other, name) for other in others))[:MAX_TOOLS_TRIED]

    def _spellings(self, name: str) -> list[str]:
        if "*" not in name:
            return [name]
        declared = [tool for tool in self._tools if includes(ir.Tools.named(name), tool)]
        return declared or [name.replace("*", word) for word in _FOR_A_WILDCARD]

    def other_call(self, tools: ir.Tools) -> Draft:
        """A call of a tool that is not in `tools`."""
        for name in self.names(replace(tools, inverted=not tools.inverted)):
            return self.step(ir.Call(ir.Tools.named(name)), tool=name)
        raise NoExampleError

    # --- steps that match

    def step(self, pattern: ir.StepPattern, preferred: Values | None = None, tool: str | None = None) -> Draft:
        if isinstance(pattern, ir.Message):
            return self._message(pattern, preferred or {})
        if not isinstance(pattern, ir.Call):
            raise NoExampleError
        for name in [tool] if tool else self.names(pattern.tools):
            if (values := self._values(pattern, name, preferred or {})) is not None:
                return Draft("call", name, values, pattern.outcome == "failed")
        raise NoExampleError

    def _values(self, call: ir.Call, tool: str, preferred: Values) -> Values | None:
        goals: list[Goal] = [(call.where, True)] if call.where else []
        values = solve(goals, preferred, self.samples(tool))
        unwanted = [other.where for other in self._calls if other.where and includes(other.tools, tool)]
        if call.outcome != "failed":
            unwanted[:0] = [failure.condition for failure in self._failures if includes(failure.tools, tool)]
        for condition in unwanted:
            if values is not None and condition != call.where and decider(condition)(values) is not False:
                clear = solve([*goals, (condition, False)], values, self.samples(tool))
                # A key that another step shares must stay as it is.
                if clear is not None and all(clear[source] is values[source] for source in preferred):
                    goals, values = [*goals, (condition, False)], clear
        return values

    def _message(self, pattern: ir.Message, preferred: Values) -> Draft:
        texts = [] if pattern.texts else self.wording(f"sample.{'yes' if pattern.agrees else pattern.role}").split("|")
        for text in pattern.texts[:10]:
            if isinstance(text, ir.Regex):
                texts += filter(None, regex_samples(text))
            else:
                text = PERSONAL_SAMPLES[text.kind] if isinstance(text, ir.Personal) else text
                texts.append(text if pattern.role == "user" else self.wording("sample.fragment", text=text))
        values = solve([(pattern.where, True)], preferred, self.samples("")) if pattern.where else {}
        drafts = [Draft(pattern.role, text, values or {}) for text in texts]
        if not drafts or values is None:
            raise NoExampleError
        return next((draft for draft in drafts if not self._is_spoken_of(draft, but=pattern)), drafts[0])

    def keyed(self, pattern: ir.StepPattern, same: ir.Same | None, tool: str | None = None) -> Draft:
        """A step that matches `pattern` and has a value for each key of `same`."""
        step = self.step(pattern, tool=tool)
        if same is None or step.kind != "call":
            return step
        keys: Values = {key: self.sample(step.text, key) for key in self.keys(step, same)}
        given = {source: value for source, value in step.values.items() if value is not MISSING}
        return self.step(pattern, {**keys, **given}, step.text)

    def sample(self, tool: str, key: ir.Field, position: int = 0) -> Any:
        value = self.samples(tool).of(key)[position]
        return [value] if None in key.path else value

    def keys(self, step: Draft, same: ir.Same) -> list[ir.Field]:
        arguments = [source for source in step.values if isinstance(source, ir.Field) and source.root == "args"]
        return list(same.keys) or arguments or [self.samples(step.text).some_argument()]

    def with_same_key(self, pattern: ir.StepPattern, step: Draft, same: ir.Same | None) -> Draft:
        """A step with the same key as `step`."""
        if same is None:
            return self.step(pattern)
        keys: Values = {key: step.values[key] for key in self.keys(step, same) if key in step.values}
        return self.step(pattern, keys, None if same.keys else step.text)

    def pair(self, first: ir.StepPattern, second: ir.StepPattern, same: ir.Same | None) -> tuple[Draft, Draft]:
        tool = None
        if same == ir.Same() and isinstance(first, ir.Call) and isinstance(second, ir.Call):
            both = self.names(first.tools) + self.names(second.tools)
            tool = next((name for name in both if includes(first.tools, name) and includes(second.tools, name)), None)
        if same and same.earlier:
            later = self.keyed(second, ir.Same(same.keys))
            keys: Values = {its: later.values[key] for key, its in zip(same.keys, same.earlier, strict=True)}
            return self.step(first, keys), later
        # Each step is made again with the key of the other, so that the key suits the conditions of both.
        later = self.with_same_key(second, self.keyed(first, same, tool), same)
        return self.with_same_key(first, later, same), later

    def with_earlier_steps(self, step: Draft) -> list[Draft]:
        """`step`, preceded by the calls that its `the latest` and counts read, or the question that it agrees to."""
        if step.kind == "user" and any(message.agrees for message in self._messages):
            return [replace(self.question(), seconds=step.seconds), step]
        wanted: dict[tuple[ir.Tools, ir.Same | None, int], dict[Source, Any]] = {}
        for source, value in step.values.items():
            if isinstance(source, ir.Latest):
                wanted.setdefault((source.tools, source.same, 1), {})[source.part] = value
            elif isinstance(source, ir.CallCount):
                if type(value) is not int or not 0 <= value <= MAX_COUNTED:
                    raise NoExampleError
                wanted.setdefault((source.tools, source.same, value), {})
        calls: dict[str, list[Draft]] = {}
        for (tools, same, times), values in wanted.items():
            keys = self.keys(step, same) if same else []
            for key, its in zip(keys, same.earlier if same and same.earlier else keys, strict=True):
                if key not in step.values:
                    step = step.having(key, self.sample(step.text, key))
                values.setdefault(its, step.values[key])
            call = self.step(ir.Call(tools, "successful"), values, step.text if same == ir.Same() else None)
            shared = (calls.get(call.text) or [call])[0].values
            calls[call.text] = [replace(call, values={**shared, **call.values}, seconds=step.seconds)] * times
        return [*chain(*calls.values()), step]

    # --- steps that miss

    def with_another_key(self, pattern: ir.StepPattern, step: Draft, same: ir.Same | None) -> Draft:
        if same is None:
            raise NoExampleError
        for key in reversed(self.keys(step, same)):
            for position in range(3):
                changed = step.having(key, self.sample(step.text, key, position))
                other = self.step(pattern, changed.values, step.text)
                if other.values.get(key) != step.values.get(key):
                    return other
        raise NoExampleError

    def near_miss(self, pattern: ir.StepPattern, step: Draft) -> tuple[Draft, Draft]:
        """Given a `step` that matches, returns a matching and a non-matching step that differ as little as possible."""
        if isinstance(pattern, ir.Message) and not pattern.where:
            return step, self.other_message(pattern.role)
        if pattern.where:
            miss = self.step(replace(pattern, where=ir.Not(pattern.where)), step.values, step.text)
            # The matching step is made again, so that both have the same fields.
            return self.step(pattern, miss.values, step.text), miss
        if not isinstance(pattern, ir.Call) or pattern.outcome == "attempted":
            raise NoExampleError
        return step, replace(step, failed=not step.failed)

    def other_message(self, role: str) -> Draft:
        for text in self.wording(f"sample.{role}").split("|"):
            if not self._is_spoken_of(draft := Draft("user" if role == "user" else "assistant", text)):
                return draft
        raise NoExampleError

    def unrelated_step(self) -> Draft:
        """A step that matches none of the rule's patterns."""
        for name in islice(chain(self._tools, _EVERYDAY_TOOLS), 200):
            if not any(includes(tools, name) for tools in self._mentioned):
                return Draft("call", name)
        try:
            return self.other_message("assistant")
        except NoExampleError:
            return self.other_message("user")

    def _is_spoken_of(self, message: Draft, but: ir.Message | None = None) -> bool:
        others = (pattern for pattern in self._messages if pattern != but and pattern.role == message.kind)
        steps = [self.question().native()] * (message.kind == "user") + [message.native()]
        return any(check_example(ir.Rule(ir.Never(pattern)), (), steps)[1] for pattern in others if not pattern.where)

    def question(self) -> Draft:
        return Draft("assistant", self.wording("sample.question"))
