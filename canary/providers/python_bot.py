"""A bot that is a Python function, sync or async."""

import inspect
import json
import time
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from canary.diagnostics import InputError, UnavailableError
from canary.providers.bot import BotAnswer, BotProvider, Slots
from canary.providers.credentials import inherited_secrets
from canary.providers.ending import WHOLE
from canary.providers.gate import milliseconds_since
from canary.providers.mocks import Mocks
from canary.providers.replies import MAX_REPLY_BYTES, timed_out, too_long
from canary.providers.settings import Settings
from canary.providers.signals import failure_in, stated_ending
from canary.providers.template import as_text
from canary.support.user_code import FunctionTimeoutError, call_function, describe_error, load_function

_OFFERED = ("prompt", "messages", "conversation_id", "variables")
_ON_REQUEST = ("system_prompt", "mocks")
"""Only for a parameter of that name, and never for `**kwargs`, which a bot may hand on."""
_REPLY_KEYS = ("output", "text", "reply")
_TRACE_KEYS = ("steps", "trace", "messages")
_COST_KEYS = ("cost_usd", "cost")


class PythonProvider(BotProvider):
    empty_hint = "return the reply, as text or as {'output': text, 'steps': […], 'cost_usd': number}"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._name = settings.text("function") or ""
        try:
            self._function = load_function(self._name, settings.spec.folder)
            self._positional, self._by_name, self._optional = _plan_arguments(self._function)
        except InputError as error:
            problem = error.diagnostics[0]
            raise InputError(problem.message, settings.place("function"), problem.hint) from None
        self.takes = {*self._positional, *self._by_name}
        settings.secrets.update(inherited_secrets())

    async def ask(self, slots: Slots, session: dict[str, Any]) -> BotAnswer:
        variables = {name.removeprefix("vars."): value for name, value in slots.items() if name.startswith("vars.")}
        offered = {**slots, "variables": variables}
        args = [offered[name] for name in self._positional]
        # Where the case has no system prompt or no tools, the function's own default stands.
        kwargs = {name: offered[name] for name in self._by_name if offered[name] or name not in self._optional}
        mocks: Mocks = slots["mocks"]
        start = time.perf_counter()
        try:
            result = await call_function(self._call, args, kwargs, timeout=self.timeout)
        except FunctionTimeoutError:
            raise timed_out(self._name, self.timeout) from None
        except UnavailableError:
            raise
        except Exception as error:
            if not (mocks.has_stopped or mocks.unforeseen):
                message = f"{self._name} raised {describe_error(error)}"
                raise UnavailableError(message, hint="call the function by hand with this prompt") from None
        if mocks.unforeseen:
            raise mocks.unforeseen
        answer = self._answer("" if mocks.has_stopped else result, milliseconds_since(start))
        if answer.trace is None and "mocks" in kwargs and (mocks.tools or mocks.steps):
            answer.trace = [step.own_fields() for step in mocks.steps]
        return answer

    def _call(self, args: list[Any], kwargs: dict[str, Any]) -> Any:
        result = self._function(*args, **kwargs)
        if inspect.isasyncgen(result):
            return _join_async(result)
        return _join(result) if inspect.isgenerator(result) else result

    def _answer(self, result: Any, latency_ms: float) -> BotAnswer:
        try:
            value = msgspec.to_builtins(result, enc_hook=_plain, str_keys=True)
        except (TypeError, ValueError, RecursionError) as error:
            raise UnavailableError(f"{self._name} returned what is not JSON: {error}", hint=self.empty_hint) from None
        trace = cost = context = None
        ending = WHOLE
        if _is_envelope(value):
            ending = failure.ending if (failure := failure_in(value)) else stated_ending([value]) or WHOLE
            context = value.get("context")
            value, trace, cost = (_first(value, keys) for keys in (_REPLY_KEYS, _TRACE_KEYS, _COST_KEYS))
        text = "" if value is None else as_text(value)
        if len(text) > MAX_REPLY_BYTES:
            raise too_long("the function's reply")
        trace = list(trace) if isinstance(trace, tuple) else trace
        return BotAnswer(text, "", ending, latency_ms, trace, cost, context=context and json.loads(json.dumps(context)))


def _plan_arguments(function: Callable[..., Any]) -> tuple[list[str], list[str], set[str]]:
    """What to pass by position, what by name, and which of those may be left out.

    The first parameter gets the prompt, unless it is named after another argument that we offer.
    """
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return ["prompt"], [], set()
    parameters = list(signature.parameters.values())
    positional = []
    if parameters and parameters[0].kind < inspect.Parameter.KEYWORD_ONLY:
        first = parameters.pop(0).name
        positional = [first if first in _OFFERED else "prompt"]
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    named = {parameter.name for parameter in parameters}
    by_name = [name for name in _OFFERED if name not in positional and (takes_any or name in named)]
    by_name += (name for name in _ON_REQUEST if name in named)
    optional = {each.name for each in parameters if each.name in _ON_REQUEST and each.default is not each.empty}
    hint = f"take the prompt first; these are passed by name if it has them: {', '.join(_OFFERED[1:] + _ON_REQUEST)}"
    try:
        signature.bind(*positional, **dict.fromkeys(by_name))
    except TypeError as error:
        raise InputError(f"this function cannot be called as a bot: {error}", hint=hint) from None
    if not positional and not by_name:
        raise InputError("this function takes no prompt", hint=hint)
    return positional, by_name, optional


def _is_envelope(value: Any) -> bool:
    """Any other mapping is the bot's structured reply."""
    if not isinstance(value, dict) or not any(key in value for key in _REPLY_KEYS):
        return False
    return len(value) == 1 or any(key in value for key in (*_TRACE_KEYS, *_COST_KEYS, "context"))


def _first(fields: Mapping[str, Any], keys: tuple[str, ...]) -> Any:
    return next((fields[key] for key in keys if key in fields), None)


def _plain(value: Any) -> Any:
    """The messages of the OpenAI, Anthropic and LangChain libraries are pydantic models."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if isinstance(value, str):
        return str.__str__(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def _join(chunks: Any) -> str:
    text = bytearray()
    for chunk in chunks:
        _append(text, chunk)
    return text.decode()


async def _join_async(chunks: Any) -> str:
    text = bytearray()
    async for chunk in chunks:
        _append(text, chunk)
    return text.decode()


def _append(text: bytearray, chunk: Any) -> None:
    text += as_text("" if chunk is None else chunk).encode(errors="replace")
    if len(text) > MAX_REPLY_BYTES:
        raise too_long("the function's reply")
