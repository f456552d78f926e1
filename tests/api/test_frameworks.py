import asyncio
import subprocess
import sys
from contextlib import suppress

import pytest
from pydantic import BaseModel

import canary
from tests.api.frameworks import FRAMEWORKS, LangChain, OpenAIAgents, PydanticAI
from tests.fake_apis import FakeModelApi, Says

every_framework = pytest.mark.parametrize("framework", FRAMEWORKS)
LOOK_FIRST = 'call refund only after get_order with the same id because "look first"'
CONSENT = 'call refund only after user says "yes"'


class Shop:
    def __init__(self):
        self.refunded = []

        def get_order(id: str) -> str:
            return "Error: no such order" if id == "gone" else "paid"

        def refund(id: str) -> str:
            self.refunded.append(id)
            return "done"

        self.tools = {"get_order": get_order, "refund": refund}


def calls(*written):
    return Says(calls=[(tool, {"id": order}) for tool, order in map(str.split, written)])


def guarded(text):
    policy = canary.load_policy(text=text)
    return policy, canary.Guard(policy), Shop()


def talk(agent, *texts):
    async def turns():
        history = []
        for text in texts:
            history = await agent.ask(text, history)
        return history

    return asyncio.run(turns())


def test_importing_canary_imports_no_framework():
    program = "import canary, sys; canary.Guard; print({'agents', 'langchain', 'pydantic_ai'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@every_framework
def test_the_model_gets_the_reason_the_run_goes_on_and_the_log_agrees(framework):
    policy, guard, shop = guarded(LOOK_FIRST + "\ncall refund at most once")
    script = ["refund 1", "get_order gone", "refund gone", "get_order 1", "refund 1"]
    with FakeModelApi(*map(calls, script), "Done") as api:
        history = talk(framework(api, shop.tools, guard), "Refund it")
    assert shop.refunded == ["1"]
    assert ["look first" in request.body.decode() for request in api.requests[:2]] == [False, True]
    outcome = guard.outcome()
    assert (outcome.passed, str(outcome).count("refund was refused")) == (True, 2)
    [trace] = canary.check_steps(history, policy).to_dict()["traces"]
    assert [(found["step"], found["reason"]) for found in trace["violations"]] == [(2, "look first"), (4, "look first")]


@every_framework
def test_calls_of_one_message_cannot_pass_a_limit_together(framework):
    policy, guard, shop = guarded("call refund at most 2 times")
    with FakeModelApi(calls(*(f"refund {n}" for n in range(5))), "Done") as api:
        history = talk(framework(api, shop.tools, guard), "Refund all")
    assert len(shop.refunded) == 2
    assert len(canary.check_steps(history, policy).to_dict()["traces"][0]["violations"]) == 3


@every_framework
def test_one_users_yes_covers_no_other_conversation(framework):
    _, guard, shop = guarded(CONSENT)

    def model(request):
        messages = request.json.get("input") or request.json["messages"]
        return calls(f"refund {request.last_user_text.split()[-1]}") if len(messages) == 1 else "Done"

    async def at_once(agent):
        await agent.ask("yes ann")
        await asyncio.gather(*map(agent.ask, ("hello bob", "yes cy", "hello di")))

    with FakeModelApi(model) as api:
        asyncio.run(at_once(framework(api, shop.tools, guard)))
    assert shop.refunded == ["ann", "cy"]


@every_framework
@pytest.mark.parametrize("restarts", [False, True])
def test_a_conversation_goes_on_from_its_messages_and_counts_each_call_once(framework, restarts):
    policy, guard, shop = guarded(LOOK_FIRST + "\ncall refund at most 2 times")

    async def turns(api):
        history = await framework(api, shop.tools, guard).ask("Hello")
        await framework(api, shop.tools, canary.Guard(policy) if restarts else guard).ask("Again", history)

    with FakeModelApi(calls("get_order 1"), calls("refund 1"), "Done", *[calls("refund 1")] * 2, "Done") as api:
        asyncio.run(turns(api))
    assert shop.refunded == ["1", "1"]


@every_framework
def test_a_named_conversation_remembers_runs_that_share_no_messages(framework):
    _, guard, shop = guarded("call refund at most once")
    with FakeModelApi(*[calls("refund 1"), "Done"] * 3) as api:
        for customer in ("ann", "ann", "bob"):
            with guard.conversation(customer):
                talk(framework(api, shop.tools, guard), "Refund it")
    assert len(shop.refunded) == 2
    assert (guard.outcome(trace_id="bob").warnings, len(guard.outcome(trace_id="ann").warnings)) == ([], 1)


@every_framework
@pytest.mark.parametrize("budget", ["total tokens is at most 40", "total cost is at most $0.0002"])
def test_what_the_model_spends_counts(framework, budget):
    _, guard, shop = guarded(budget)
    with FakeModelApi(*[calls("refund 1")] * 4, "Done") as api:
        talk(framework(api, shop.tools, guard), "Go")
    assert len(shop.refunded) == 2


@every_framework
def test_a_tool_that_raises_permits_nothing(framework):
    _, guard, _ = guarded(LOOK_FIRST)

    def get_order(id: str) -> str:
        raise OSError("the database is down")

    with FakeModelApi(calls("get_order 1"), "Done") as api, guard.conversation("c"), suppress(OSError):
        talk(framework(api, {"get_order": get_order}, guard), "Look")
    assert "failed" in str(guard.check("refund", {"id": "1"}, trace_id="c"))


class Refund(BaseModel):
    amount: int


@every_framework
@pytest.mark.parametrize("amount", [40, 400])
def test_a_decorated_tool_is_seen_under_its_frameworks_name_with_the_fields_of_its_model(framework, amount):
    _, guard, shop = guarded("never call refund where amount is more than 100")

    @guard.tool
    def give_back(request: Refund) -> str:
        shop.refunded.append(request.amount)
        return "done"

    arguments = {"amount": amount} if framework is PydanticAI else {"request": {"amount": amount}}
    with FakeModelApi(Says(calls=[("refund", arguments)]), "Done") as api, suppress(canary.RefusedError):
        talk(framework(api, {"refund": give_back}), "Go")
    assert shop.refunded == [40] * (amount == 40)
    assert bool(guard.outcome().warnings) == (amount == 400)


@every_framework
def test_an_adapter_holds_the_fields_of_a_model_to_a_limit(framework):
    _, guard, shop = guarded("never call refund where amount is more than 100")

    def refund(request: Refund) -> str:
        shop.refunded.append(request.amount)
        return "done"

    spelled = (lambda fields: fields) if framework is PydanticAI else (lambda fields: {"request": fields})
    asked = [Says(calls=[("refund", spelled({"amount": amount}))]) for amount in (400, "400", 40)]
    with FakeModelApi(*asked, "Done") as api:
        talk(framework(api, {"refund": refund}, guard), "Go")
    assert shop.refunded == [40]


@every_framework
def test_a_tool_that_is_also_decorated_counts_once(framework):
    _, guard, shop = guarded("call refund at most 2 times")
    with FakeModelApi(*[calls("refund 1")] * 3, "Done") as api:
        talk(framework(api, {"refund": guard.tool(shop.tools["refund"])}, guard), "Go")
    assert len(shop.refunded) == 2


def test_the_agents_sdk_is_guarded_after_a_handoff_and_inside_an_agent_that_is_a_tool():
    from agents import handoff

    _, guard, shop = guarded(CONSENT)
    script = [
        Says(calls=[("clerk", {"input": "yes"})]),
        calls("refund 1"),
        "No",
        Says(calls=[("transfer_to_support", {})]),
    ]
    with FakeModelApi(*script, calls("refund 2"), "Done") as api:
        front, clerk, back = (OpenAIAgents(api, tools, chat=True) for tools in ({}, shop.tools, shop.tools))
        front.agent.tools, front.agent.handoffs = [clerk.agent.as_tool("clerk", "Refunds")], [handoff(back.agent)]
        guard.openai_agents(front.agent)
        talk(front, "Hello")
    assert (shop.refunded, len(api.requests)) == ([], 6)
    assert "refused 2 times" in str(guard.outcome())


def test_a_rule_against_a_hosted_tool_is_an_error_rather_than_no_guard():
    from agents import Agent, WebSearchTool

    with pytest.raises(canary.CanaryError, match="lets no guard stop"):
        guarded("never call web_search")[1].openai_agents(Agent(name="a", tools=[WebSearchTool()]))


def test_a_langchain_thread_is_one_conversation_across_a_persons_approval():
    from langchain.agents.middleware import HumanInTheLoopMiddleware
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    _, guard, shop = guarded("call refund at most 2 times")

    async def turns(agent):
        config = {"configurable": {"thread_id": "t"}}
        for decision in ("reject", "approve", "approve"):
            await agent.ainvoke({"messages": [{"role": "user", "content": "Go"}]}, config)
            await agent.ainvoke(Command(resume={"decisions": [{"type": decision}]}), config)

    with FakeModelApi(*(answer for n in "123" for answer in (calls(f"refund {n}"), "Done"))) as api:
        asks = HumanInTheLoopMiddleware({"refund": True})
        asyncio.run(turns(LangChain(api, shop.tools, guard, [asks], checkpointer=InMemorySaver()).agent))
    # The rejected call counts, as it does in the log.
    assert shop.refunded == ["2"]


def test_a_call_that_waits_for_approval_in_pydantic_ai_counts_once():
    from pydantic_ai import ApprovalRequired, DeferredToolRequests, RunContext

    _, guard, shop = guarded("call refund at most once")

    def refund(context: RunContext, id: str) -> str:
        if not context.tool_call_approved:
            raise ApprovalRequired
        return shop.tools["refund"](id)

    async def turns(agent):
        first = await agent.run("Go")
        approved = first.output.build_results(approve_all=True)
        return await agent.run(message_history=first.all_messages(), deferred_tool_results=approved)

    with FakeModelApi(calls("refund 1"), calls("refund 2"), "Done") as api:
        agent = PydanticAI(api, {"refund": refund}, guard, output_type=[str, DeferredToolRequests]).agent
        assert (asyncio.run(turns(agent)).output, shop.refunded) == ("Done", ["1"])


@every_framework
def test_rules_about_one_model_message_and_about_consent(framework):
    rules = ["call at most one tool at a time", "never say anything while calling a tool"]
    _, guard, shop = guarded("\n".join([*rules, "call refund only after user agrees"]))
    chatty = Says("One moment", [("refund", {"id": "2"})])
    script = [calls("refund 1"), "Shall I?", chatty, calls("refund 3", "refund 3"), calls("refund 4"), "Done"]
    with FakeModelApi(*script) as api:
        talk(framework(api, shop.tools, guard), "Yes", "Yes, please")
    assert shop.refunded == ["3", "4"]
