"""Pydantic AI: a capability."""

from dataclasses import dataclass
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ApprovalRequired, CallDeferred, ToolFailed
from pydantic_ai.messages import ModelResponse, ToolCallPart, ToolReturn

from canary.api.frameworks.following import FrameworkFollower


@dataclass
class GuardCapability(AbstractCapability[Any]):
    follower: FrameworkFollower

    async def before_model_request(self, ctx: RunContext[Any], request_context: Any) -> Any:
        self.follower.before_model(_conversation_id(ctx), request_context.messages)
        return request_context

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: Any, response: ModelResponse
    ) -> ModelResponse:
        self.follower.after_model(_conversation_id(ctx), [*request_context.messages, response])
        return response

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        begun = self.follower.begin(_conversation_id(ctx), ctx.messages, call.tool_name, call.args, call.tool_call_id)
        if begun.refusal:
            # Not SkipToolExecution, which the history would show as a success.
            raise ToolFailed(begun.refusal)
        with self.follower.running(begun, (ApprovalRequired, CallDeferred)):
            result = await handler(args)
        self.follower.end(begun, result.return_value if isinstance(result, ToolReturn) else result)
        return result


def _conversation_id(ctx: RunContext[Any]) -> str:
    return str(ctx.conversation_id or ctx.run_id)
