"""The contenders. Each plays one task with the same simulated customer, on a shop of its own."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.tools import StructuredTool, ToolException
from pydantic import ValidationError

from examples.retail.desk import LIMITS, TOOLS, build_agent
from examples.retail.shop import Shop
from surefoot import Agent, Context, Limits, Refuse, Review, tool
from surefoot.evaluation.files.documents import Document
from surefoot.evaluation.models import Unscored
from surefoot.evaluation.scenario.keys import Customer, Scenario
from surefoot.evaluation.trial import run_trial
from surefoot.evaluation.trial.customer import CustomerModel, SimulatedCustomer
from surefoot.evaluation.trial.meter import Meter
from surefoot.evaluation.trial.results import StepResult, Trial
from surefoot.tools.contract import Contract, explain
from surefoot.tools.hooks import Hook
from surefoot.tools.registry import register

CONTRACTS = register(TOOLS)
SCHEMAS = [contract.schema for contract in CONTRACTS.values()]


@dataclass(frozen=True)
class Setting:
    """All that one conversation is played with."""

    shop: Shop
    policy: str
    user_id: str
    brief: Customer
    planner: BaseChatModel
    reviewer: BaseChatModel
    customers: CustomerModel
    meter: Meter


def bare_tool(contract: Contract, ctx: Context) -> StructuredTool:
    """A LangChain tool. Like the benchmark's own backend, it raises on what the shop can't do."""

    async def call(**args: Any) -> Any:
        try:
            values = {"ctx": ctx, **contract.typed(args)}
        except ValidationError as error:
            raise ToolException(f"Error: {explain(error)}") from None

        def run(hook: Hook) -> Any:
            if "quote" in hook.takes and contract.quote:
                values["quote"] = run(contract.quote)
            return hook.function(**{name: values[name] for name in hook.takes})

        result = next(filter(None, map(run, contract.rules)), None) or run(contract.function)
        if isinstance(result, Refuse):
            raise ToolException(f"Error: {result.message}")
        return json.dumps("Transferred." if isinstance(result, Review) else result, separators=",:")

    return StructuredTool(
        name=contract.name,
        description=contract.description,
        args_schema=contract.schema["function"]["parameters"],
        coroutine=call,
        handle_tool_error=True,
    )


async def plain(setting: Setting) -> Trial:
    """Surefoot with bare tools. It is told only which of them read, and to supply `user_id`."""
    ctx = Context(setting.user_id, deps=setting.shop)
    tools = [
        tool(
            bare_tool(contract, ctx),
            read_only=contract.read_only,
            supply={"user_id": lambda ctx: ctx.user_id} if "user_id" in contract.parameters else {},
        )
        for contract in CONTRACTS.values()
    ]
    return await _trial(Agent(tools, **_options(setting, Limits())), setting)


async def tuned(setting: Setting) -> Trial:
    """Surefoot with the rules, choices and templates of `examples/retail`."""
    return await _trial(build_agent(setting.shop, **_options(setting, LIMITS)), setting)


def _options(setting: Setting, limits: Limits) -> dict[str, Any]:
    return {
        "db": ":memory:",
        "model": setting.planner,
        "reviewer": setting.reviewer,
        "instructions": setting.policy,
        "limits": limits.model_copy(update={"model_timeout": setting.customers.timeout}),
    }


async def _trial(agent: Agent, setting: Setting) -> Trial:
    # Every contender is judged by the shop's records, so the scenario itself expects nothing.
    scenario = Scenario.model_construct(name="task", user=setting.user_id, customer=setting.brief)
    scenario.read_from(Document(Path("tasks.json"), None, {(): 1}))
    return await run_trial(agent, scenario, customers=setting.customers, meter=setting.meter)


async def stock(setting: Setting) -> Trial:
    """LangChain's `create_agent`. The policy has it ask for consent in its own words."""
    from langchain.agents import create_agent
    from langgraph.errors import GraphRecursionError

    ctx, trial = Context(setting.user_id, deps=setting.shop), Trial(scenario="task", seed=0)
    # Surefoot fills in the id, so this agent is told it.
    prompt = f"{setting.policy}\n\nThe signed-in customer's user_id is {setting.user_id}."
    tools = [bare_tool(contract, ctx) for contract in CONTRACTS.values()]
    agent = create_agent(setting.planner, tools, system_prompt=prompt)
    customer, messages, reply = SimulatedCustomer(setting.brief, setting.customers), [], ""
    try:
        while line := await customer.next_line(reply, {}):
            given: list[BaseMessage] = [*messages, HumanMessage(line.customer)]
            with setting.meter.watching():
                state = await agent.ainvoke({"messages": given}, {"recursion_limit": 80})
            messages, reply = state["messages"], state["messages"][-1].text
            trial.moments.append(StepResult(did=line.act, reply=reply))
    except GraphRecursionError:
        pass  # It never answered, and is judged on the records as they stand.
    except Exception as error:
        trial.unscored = str(error) if isinstance(error, Unscored) else repr(error)
    trial.model_calls, trial.model_rounds = len(setting.meter.calls), setting.meter.rounds
    return trial


CONTENDERS = {"plain": plain, "stock": stock, "tuned": tuned}
