"""The session that every contender runs: request, lookup, pause, confirm, refund, reply."""

import asyncio
import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from surefoot import Agent, Context, Refuse, Review, Slot, tool

REQUEST = "PO1001 came broken, refund 40 please"
# Spelling alone settles the request above. This one needs a pass of the sentence encoder.
HARDER_REQUEST = "please reimburse me 40 for PO1001"
REPLY = "I have refunded 40 on order PO1001."
INSTRUCTIONS = "You are a shop's after-sales desk. Look an order up before you refund it."
MOVES = [("lookup", {"order_id": "PO1001"}), ("refund", {"order_id": "PO1001", "amount": 40})]


@dataclass
class Row:
    measure: str
    value: float
    must: str = ""

    @property
    def holds(self) -> bool | None:
        if not self.must:
            return None
        sign, bound = self.must.split()
        return self.value >= float(bound) if sign == ">=" else self.value <= float(bound)

    def __str__(self) -> str:
        verdict = f"  (must {self.must}: {'holds' if self.holds else 'MISSED'})"
        return f"{self.measure:<58}{self.value:>10.2f}{verdict if self.must else ''}"


class Backend:
    """It answers at once, so that only the framework is measured."""

    refunds = 0


async def lookup(order_id: str) -> dict:
    """Use to see an order."""
    return {"id": order_id, "status": "delivered", "total": "250.00"}


async def refund(order_id: str, amount: Decimal) -> dict:
    """Use when the customer wants money back."""
    Backend.refunds += 1
    return {"refunded": str(amount)}


class Model(BaseChatModel):
    """Looks up, refunds, replies. With `counts`, it adds up its calls and prompt tokens."""

    temperature: float = 0
    seconds: float = 0
    counts: dict | None = None
    schemas: str = ""

    @property
    def _llm_type(self) -> str:
        return "instant"

    def bind_tools(self, tools, **options):
        if self.counts is not None:
            self.schemas = json.dumps([convert_to_openai_tool(one) for one in tools])
        return self

    def _generate(self, messages, *args, **options):
        if self.counts is not None:
            self.counts["calls"] += 1
            self.counts["tokens"] += count_tokens_approximately([*messages, self.schemas])
        done = sum(isinstance(message, ToolMessage) for message in messages)
        calls = [{"name": name, "args": args, "id": name} for name, args in MOVES[done : done + 1]]
        message = AIMessage("" if calls else REPLY, tool_calls=calls)
        return ChatResult(generations=[ChatGeneration(message=message)])

    async def _agenerate(self, messages, *args, **options):
        if self.seconds:
            await asyncio.sleep(self.seconds)
        return self._generate(messages)


def surefoot_agent(db, model, *, known: bool, **options) -> Agent:
    """With `known`, refunds are an intent, as the docs advise. Without, the model does it all."""
    OrderId = Annotated[str, Slot(pattern=r"PO\d+")]

    async def delivered(order_id: str) -> Refuse | None:
        order = await lookup(order_id)
        return None if order["status"] == "delivered" else Refuse("not_delivered")

    async def within_limit(amount: Decimal) -> Review | None:
        return Review("over_limit") if amount > 100 else None

    async def was_paid() -> bool:
        return Backend.refunds > 0

    @tool(name="lookup", read_only=True, examples=["where is my order", "order status"] * known)
    async def look(order_id: OrderId) -> dict:
        """Use to see an order."""
        return await lookup(order_id)

    @tool(
        name="refund",
        examples=["I want my money back", "it arrived broken, refund me"] * known,
        rules=[delivered, within_limit],
        needs=[look],
        verify=was_paid,
        confirm="Refund {amount} on order {order_id}?",
        reply="I have refunded {amount} on order {order_id}.",
    )
    async def pay(ctx: Context, order_id: OrderId, amount: Annotated[Decimal, Field(gt=0)]) -> dict:
        """Use when the customer wants money back."""
        return await refund(order_id, amount)

    return Agent([look, pay], db=db, model=model, instructions=INSTRUCTIONS, **options)


async def surefoot_session(agent: Agent, session: str, request: str = REQUEST) -> str:
    turn = await agent.send(session, request, user_id=session)
    return (await agent.confirm(session, turn.pending.id, user_id=session)).text
