"""LangChain: middleware for `create_agent`."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, NotRequired
from uuid import uuid4

from langchain.agents.middleware import AgentMiddleware, AgentState
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import ToolMessage
from langgraph.errors import GraphBubbleUp

from canary.api.frameworks.following import FrameworkFollower, GuardedCall


class _State(AgentState[Any]):
    llm_canary_run: NotRequired[Annotated[str, PrivateStateAttr]]  # type: ignore[valid-type]
    """Names the conversation where there is no `thread_id`."""


class GuardMiddleware(AgentMiddleware[_State, Any, Any]):
    state_schema = _State

    def __init__(self, follower: FrameworkFollower) -> None:
        self._follower = follower

    @property
    def name(self) -> str:
        """An agent's middleware must have different names, and it may have two guards."""
        return f"llm_canary_{id(self._follower):x}"

    def before_agent(self, state: _State, runtime: Any) -> dict[str, Any]:
        return {"llm_canary_run": state.get("llm_canary_run") or uuid4().hex}

    def wrap_model_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        self._follower.before_model(_conversation_id(request), request.state["messages"])
        return self._replied(request, handler(request))

    async def awrap_model_call(self, request: Any, handler: Callable[[Any], Awaitable[Any]]) -> Any:
        self._follower.before_model(_conversation_id(request), request.state["messages"])
        return self._replied(request, await handler(request))

    def wrap_tool_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        if (call := self._begin(request)).refusal:
            return _refusal(call, request)
        with self._follower.running(call, (GraphBubbleUp,)):
            answer = handler(request)
        return self._ended(call, request, answer)

    async def awrap_tool_call(self, request: Any, handler: Callable[[Any], Awaitable[Any]]) -> Any:
        if (call := self._begin(request)).refusal:
            return _refusal(call, request)
        with self._follower.running(call, (GraphBubbleUp,)):
            answer = await handler(request)
        return self._ended(call, request, answer)

    def _replied(self, request: Any, response: Any) -> Any:
        self._follower.after_model(_conversation_id(request), [*request.state["messages"], *response.result])
        return response

    def _begin(self, request: Any) -> GuardedCall:
        asked, messages = request.tool_call, request.state["messages"]
        return self._follower.begin(_conversation_id(request), messages, asked["name"], asked["args"], asked["id"])

    def _ended(self, call: GuardedCall, request: Any, answer: Any) -> Any:
        """A tool may answer with a `Command`, whose update holds its message."""
        update = getattr(answer, "update", None)
        messages = update.get("messages", ()) if isinstance(update, dict) else [answer]
        own = (each for each in messages if getattr(each, "tool_call_id", None) == request.tool_call["id"])
        message = next(own, None)
        self._follower.end(call, message and message.content, (message and message.status == "error") or None)
        return answer


def _conversation_id(request: Any) -> str:
    thread = getattr(request.runtime.execution_info, "thread_id", None)
    return str(request.state["llm_canary_run"] if thread is None else thread)


def _refusal(call: GuardedCall, request: Any) -> ToolMessage:
    asked = request.tool_call
    return ToolMessage(f"Error: {call.refusal}", tool_call_id=asked["id"], name=asked["name"], status="error")
