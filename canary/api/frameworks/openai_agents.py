"""The OpenAI Agents SDK: a guardrail on each tool, and hooks on each agent."""

from typing import Any
from uuid import uuid4

from agents import Agent, AgentHooks, FunctionTool, RunContextWrapper
from agents.tool_guardrails import ToolGuardrailFunctionOutput, ToolInputGuardrail, ToolInputGuardrailData

from canary.api.frameworks.following import FrameworkFollower
from canary.diagnostics import InputError
from canary.language import ir
from canary.language.names import includes
from canary.traces.live import plain

_RUN = "_llm_canary_run"
_INPUT = "_llm_canary_input"


def guard_agent(agent: Any, follower: FrameworkFollower) -> None:
    if not isinstance(agent, Agent):
        raise InputError(f"expected an agent of the OpenAI Agents SDK, not {type(agent).__name__}")
    if not _is_guarded(agent, follower):
        agent.hooks = _Hooks(follower, agent.hooks)
    for tool in agent.tools:
        if not isinstance(tool, FunctionTool):
            _refuse_if_forbidden(tool.name, follower)
    for holder in [*(tool for tool in agent.tools if isinstance(tool, FunctionTool)), *agent.mcp_servers]:
        earlier = getattr(holder, "tool_input_guardrails", None) or []
        if not any(isinstance(each, _Guardrail) and each.follower is follower for each in earlier):
            holder.tool_input_guardrails = [*earlier, _Guardrail(follower)]
    as_tools = [getattr(tool, "_agent_instance", None) for tool in agent.tools]
    for other in [*agent.handoffs, *as_tools]:
        if isinstance(other, Agent) and not _is_guarded(other, follower):
            guard_agent(other, follower)


def _is_guarded(agent: Any, follower: FrameworkFollower) -> bool:
    hooks = agent.hooks
    while isinstance(hooks, _Hooks) and hooks.follower is not follower:
        hooks = hooks.inner
    return isinstance(hooks, _Hooks)


def _refuse_if_forbidden(name: str, follower: FrameworkFollower) -> None:
    """The SDK cannot guard shell, patch or hosted tools, so refuse a rule about one rather than ignore it."""
    for rule in follower.policy.ruleset.rules:
        act = None if isinstance(rule.body, ir.Response) else getattr(rule.body, "act", None)
        if isinstance(act, ir.Call) and rule.severity == "error" and includes(act.tools, name):
            problem = f"this rule covers `{name}`, whose calls the Agents SDK lets no guard stop"
            raise InputError(problem, rule.place, "make it a function tool, or start the rule with `warn:`")


def _of_run(context: RunContextWrapper[Any]) -> dict[str, Any]:
    """Storage for one run. A run has no id, but all its contexts share one usage object."""
    shared: dict[str, Any] = vars(context.usage)
    shared.setdefault(_RUN, uuid4().hex)
    return shared


class _Guardrail(ToolInputGuardrail[Any]):
    def __init__(self, follower: FrameworkFollower) -> None:
        super().__init__(self._decide, "llm-canary")
        self.follower = follower

    def _decide(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        context, follower = data.context, self.follower
        if not _is_guarded(data.agent, follower):
            # The tool is shared with an agent that is not guarded, or the agent's hooks were replaced.
            raise InputError(
                f"the tool `{context.tool_name}` is guarded, and the agent `{data.agent.name}` is not",
                hint="pass this agent to guard.openai_agents too, after setting its hooks",
            )
        run = _of_run(context)[_RUN]
        call = follower.begin(run, context.turn_input, context.tool_name, context.tool_arguments, context.tool_call_id)
        if call.refusal:
            return ToolGuardrailFunctionOutput.reject_content(f"Error: {call.refusal}")
        # Each call has a task of its own, whose context the tool and its hooks inherit.
        follower.enclosing_call.set(call)
        return ToolGuardrailFunctionOutput.allow()


class _Hooks(AgentHooks[Any]):
    """Wraps the hooks that the agent already had."""

    def __init__(self, follower: FrameworkFollower, inner: Any) -> None:
        self.follower, self.inner = follower, inner or AgentHooks()

    async def on_start(self, context: Any, agent: Any) -> None:
        await self.inner.on_start(context, agent)
        guard_agent(agent, self.follower)

    async def on_handoff(self, context: Any, agent: Any, source: Any) -> None:
        guard_agent(agent, self.follower)
        await self.inner.on_handoff(context, agent=agent, source=source)

    async def on_llm_start(self, context: Any, agent: Any, system_prompt: str | None, input_items: list[Any]) -> None:
        if not self.follower.enclosing_call.get():
            _of_run(context)[_INPUT] = items = list(input_items)
            self.follower.before_model(_of_run(context)[_RUN], items)
        await self.inner.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: Any, agent: Any, response: Any) -> None:
        run, model = _of_run(context), getattr(agent.model, "model", agent.model)
        items = [*run.get(_INPUT, ()), *response.to_input_items()]
        self.follower.after_model(run[_RUN], items, plain(response.usage), model if isinstance(model, str) else None)
        await self.inner.on_llm_end(context, agent, response)

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        await self.inner.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: Any, agent: Any, tool: Any, result: Any) -> None:
        if isinstance(tool, FunctionTool) and (call := self.follower.enclosing_call.get()):
            self.follower.end(call, result)
        await self.inner.on_tool_end(context, agent, tool, result)

    async def on_end(self, context: Any, agent: Any, output: Any) -> None:
        await self.inner.on_end(context, agent, output)
