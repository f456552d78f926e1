"""One agent in each framework, behind the same few calls. The model is a loopback server."""

import asyncio

from openai import AsyncOpenAI


class OpenAIAgents:
    def __init__(self, api, tools, guard=None, *, chat=False):
        from agents import Agent, OpenAIChatCompletionsModel, OpenAIResponsesModel, function_tool

        client = AsyncOpenAI(base_url=api.base_url("openai"), api_key="unused")
        self.model = (OpenAIChatCompletionsModel if chat else OpenAIResponsesModel)("gpt-4o", client)
        listed = [function_tool(function, name_override=name) for name, function in tools.items()]
        self.agent = Agent(name="support", model=self.model, tools=listed)
        if guard:
            guard.openai_agents(self.agent)

    async def ask(self, text, history=()):
        from agents import RunConfig, Runner

        items = [*history, {"role": "user", "content": text}]
        return (await Runner.run(self.agent, items, run_config=RunConfig(tracing_disabled=True))).to_input_list()


class LangChain:
    def __init__(self, api, tools, guard=None, middleware=(), **options):
        from langchain.agents import create_agent
        from langchain_core.tools import tool
        from langchain_openai import ChatOpenAI

        model = ChatOpenAI(model="gpt-4o", base_url=api.base_url("openai"), api_key="unused")
        listed = [tool(name, description=name)(function) for name, function in tools.items()]
        guards = [guard.langchain()] if guard else []
        self.agent = create_agent(model, listed, middleware=[*guards, *middleware], **options)

    async def ask(self, text, history=()):
        # In a thread, since LangChain shares one asynchronous client among all event loops.
        state = await asyncio.to_thread(self.agent.invoke, {"messages": [*history, {"role": "user", "content": text}]})
        return state["messages"]


class PydanticAI:
    def __init__(self, api, tools, guard=None, **options):
        from pydantic_ai import Agent, Tool
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        model = OpenAIChatModel("gpt-4o", provider=OpenAIProvider(base_url=api.base_url("openai"), api_key="unused"))
        listed = [Tool(function, name=name) for name, function in tools.items()]
        self.agent = Agent(model, tools=listed, capabilities=[guard.pydantic_ai()] if guard else [], **options)

    async def ask(self, text, history=()):
        return (await self.agent.run(text, message_history=history)).all_messages()


FRAMEWORKS = (OpenAIAgents, LangChain, PydanticAI)
