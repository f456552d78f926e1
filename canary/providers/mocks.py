"""Answering a tool call from the case's mocked tools."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from canary.diagnostics import UnavailableError
from canary.documents.suite import MockTool
from canary.providers.template import as_text
from canary.support.paths import MISSING, value_at
from canary.support.redaction import excerpt
from canary.traces.failure import call_failed
from canary.traces.step import Step

_ARGUMENT = re.compile(r"\{args\.([^{}\s]+)\}")


def call_step(tool: str, args: Any, result: Any = None, error: Any = None, call_id: str | None = None) -> Step:
    failed = call_failed(error, result)
    return Step("tool_call", tool=tool, args=args, result=result, error=error, id=call_id, failed=failed)


def answer_call(tools: Sequence[MockTool], name: str, args: Any, call_id: str | None = None) -> Step:
    """A call that the model got wrong fails, as it would in production. One that the suite did not foresee raises."""
    tool = next((tool for tool in tools if tool.name == name), None)
    if tool is None:
        return call_step(name, args, error=f"there is no tool named {name}", call_id=call_id)
    if not isinstance(args, Mapping):
        return call_step(name, args, error="the arguments are not a valid JSON object", call_id=call_id)
    for answer in tool.answers:
        if all(_same(_argument(args, key), wanted) for key, wanted in answer.when.items()):
            error = None if answer.error is None else as_text(_put_in(answer.error, args))
            return call_step(name, args, _put_in(answer.result, args), error, call_id)
    if not tool.answers:
        return call_step(name, args, call_id=call_id)
    raise UnavailableError(
        f"no mocked result of {name} fits the arguments {excerpt(as_text(args))}",
        hint="give the tool a result for these arguments, or a last one with no `when`",
    )


class ToolError(Exception):
    """What a mocked tool raises in the user's function, where the case makes the call fail."""


class _Ended(BaseException):
    """Ends the user's function, past any `except Exception` around its tools."""


class Mocks(dict[str, Callable[..., Any]]):
    """The case's tools as functions, for a Python bot. Each call is noted as a step."""

    def __init__(self, tools: Sequence[MockTool], *, stops: bool) -> None:
        super().__init__({tool.name: self.__missing__(tool.name) for tool in tools})
        self.tools, self._stops = tools, stops
        self.steps: list[Step] = []
        self.unforeseen: UnavailableError | None = None

    @property
    def has_stopped(self) -> bool:
        return self._stops and bool(self.steps)

    def __missing__(self, name: str) -> Callable[..., Any]:
        """A tool that the case lacks can be called too, so that rules see the attempt."""
        return lambda **args: self._call(name, args)

    def _call(self, name: str, given: dict[str, Any]) -> Any:
        args = json.loads(as_text(given))
        if self._stops:
            self.steps.append(call_step(name, args))
            raise _Ended
        try:
            self.steps.append(step := answer_call(self.tools, name, args))
        except UnavailableError as error:
            self.unforeseen = error
            raise _Ended from None
        if step.error is not None:
            raise ToolError(step.error)
        return deepcopy(step.result)


def _argument(args: Mapping[str, Any], path: str) -> Any:
    return args[path] if path in args else value_at(dict(args), tuple(path.split(".")))


def _same(actual: Any, wanted: Any) -> bool:
    if actual is MISSING:
        return False
    if isinstance(actual, str | bool) or isinstance(wanted, str | bool):
        # YAML reads `order_id: 42` as a number, where a model may well send "42".
        return as_text(actual) == as_text(wanted)
    return bool(actual == wanted)


def _put_in(value: Any, args: Mapping[str, Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: _put_in(item, args) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_put_in(item, args) for item in value]
    if not isinstance(value, str):
        return value

    def argument(match: re.Match[str]) -> Any:
        found = _argument(args, match[1])
        return match[0] if found is MISSING else found

    if whole := _ARGUMENT.fullmatch(value):
        return argument(whole)
    return _ARGUMENT.sub(lambda match: as_text(argument(match)), value)
