"""The two contenders, over one shop with the same tools, rules and policy."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.tools import StructuredTool
from pydantic import ValidationError

from benchmarks.live.meter import Meter
from examples.retail.desk import LIMITS, TOOLS, build_agent
from examples.retail.shop import Shop
from surefoot import Context, Refuse, Review
from surefoot.llm.forms import FOR_WRITES
from surefoot.tools.contract import Contract, explain
from surefoot.tools.hooks import Hook
from surefoot.tools.registry import register

CONTRACTS = register(TOOLS)
SCHEMAS = [contract.schema for contract in CONTRACTS.values()]


@dataclass
class Tally:
    calls: list[tuple[str, str]] = field(default_factory=list)
    """Each call that reached a tool, with its arguments."""
    confirmations: int = 0
    is_with_staff: bool = False


class Surefoot:
    def __init__(self, shop: Shop, user_id: str, model: BaseChatModel, policy: str, db: str):
        patient = LIMITS.model_copy(update={"model_timeout": 3600, "lease_timeout": 600})
        self._agent = build_agent(shop, db=db, model=model, instructions=policy, limits=patient)
        self._user_id, self.tally = user_id, Tally()
        self.meter = Meter([*SCHEMAS, *FOR_WRITES, self._agent.worker.services.reading_form])

    async def answer(self, session: str, text: str) -> str:
        agent, config = self._agent, {"callbacks": [self.meter]}
        turn = await agent.send(session, text, user_id=self._user_id, config=config)
        self.tally.confirmations += bool(turn.pending and turn.pending.kind == "confirm")
        self.tally.is_with_staff = turn.status == "escalated"
        exchanges = (e for step in await agent.history(session) for e in step.exchanges)
        self.tally.calls = [
            (e.name, json.dumps(e.input, sort_keys=True)) for e in exchanges if e.kind == "tool"
        ]
        await agent.close()
        return turn.text


class Stock:
    """LangChain's `create_agent`. The policy has it ask for consent in its own words."""

    def __init__(self, shop: Shop, user_id: str, model: BaseChatModel, policy: str, db: str):
        from langchain.agents import create_agent

        self._ctx, self._messages = Context(user_id, deps=shop), list[BaseMessage]()
        self.meter, self.tally = Meter(SCHEMAS), Tally()
        tools = [
            StructuredTool(
                name=c.name,
                description=c.description,
                args_schema=c.schema["function"]["parameters"],
                coroutine=self._function(c),
            )
            for c in CONTRACTS.values()
        ]
        # Surefoot tells its model who is signed in, so this one is told too.
        signed_in = f"{policy}\n\nThe signed-in customer's user_id is {user_id}."
        self._agent = create_agent(model, tools, system_prompt=signed_in)

    async def answer(self, session: str, text: str) -> str:
        given = {"messages": [*self._messages, HumanMessage(text)]}
        config = {"callbacks": [self.meter], "recursion_limit": 80}
        self._messages = (await self._agent.ainvoke(given, config))["messages"]
        return self._messages[-1].text

    def _function(self, contract: Contract) -> Callable[..., Any]:
        async def call(**args: Any) -> str:
            try:
                values = {"ctx": self._ctx, **contract.typed(args)}
            except ValidationError as error:
                return f"Error: {explain(error)}"

            def run(hook: Hook) -> Any:
                if "quote" in hook.takes and contract.quote:
                    values["quote"] = run(contract.quote)
                return hook.function(**{name: values[name] for name in hook.takes})

            if not (result := next(filter(None, map(run, contract.rules)), None)):
                self.tally.calls.append((contract.name, json.dumps(args, sort_keys=True)))
                result = run(contract.function)
            self.tally.is_with_staff |= isinstance(result, Review)
            if isinstance(result, Refuse | Review):
                return f"Error: {result.message}" if isinstance(result, Refuse) else "Transferred."
            return json.dumps(result, separators=(",", ":"))

        return call


CONTENDERS = {"surefoot": Surefoot, "stock": Stock}
