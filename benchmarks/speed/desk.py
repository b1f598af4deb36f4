"""The session that every contender runs: request, lookup, pause, confirm, refund, reply."""

import asyncio
import json
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile
from typing import Annotated

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from surefoot import Agent, Context, Refuse, Review, Slot, tool
from surefoot.llm.forms import END, REVIEW

REQUEST = "PO1001 came broken, refund 40 please"
# Each takes a pass of the sentence encoder, which is sure of the first and not of the second.
SURE_REQUEST = "please return my money, 40 for PO1001"
UNSURE_REQUEST = "please reimburse me 40 for PO1001"
REPLY = "I have refunded 40 on order PO1001."
ALL_ORDERS, SEEN = "Compare PO1001 PO1002 PO1003 PO1004 PO1005", "They are all delivered."
_OPENINGS = (REQUEST, SURE_REQUEST, UNSURE_REQUEST, ALL_ORDERS)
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
    """By default it answers at once, so that only the framework is measured."""

    refunds = 0
    seconds = 0.0


async def _wait(seconds: float) -> None:
    if seconds:
        await asyncio.sleep(seconds)


async def lookup(order_id: str) -> dict:
    """Use to see an order."""
    await _wait(Backend.seconds)
    return {"id": order_id, "status": "delivered", "total": "250.00"}


async def refund(order_id: str, amount: Decimal) -> dict:
    """Use when the customer wants money back."""
    await _wait(Backend.seconds)
    Backend.refunds += 1
    return {"refunded": str(amount)}


class Model(BaseChatModel):
    """Looks up, refunds, replies. With `counts`, it adds up its calls and prompt tokens.

    If it is offered a way to say that the refund ends the request, it takes it. As a reviewer, it
    allows everything.
    """

    temperature: float = 0
    seconds: float = 0
    counts: dict | None = None
    schemas: str = ""
    offered: tuple[str, ...] = ()

    @property
    def _llm_type(self) -> str:
        return "instant"

    def bind_tools(self, tools, **options):
        offered = tuple(one["function"]["name"] for one in tools if isinstance(one, dict))
        schemas = self.counts and json.dumps([convert_to_openai_tool(one) for one in tools])
        return self.model_copy(update={"offered": offered, "schemas": schemas})

    def _generate(self, messages, *args, **options):
        if self.counts is not None:
            self.counts["calls"] += 1
            self.counts["tokens"] += count_tokens_approximately([*messages, self.schemas])
        latest = takewhile(lambda m: m.content not in _OPENINGS, reversed(messages))
        done = sum(isinstance(message, ToolMessage) for message in latest)
        moves = MOVES[done : done + 1] + [(END, {})] * (done == 1 and END in self.offered)
        if REVIEW in self.offered:
            moves = [(REVIEW, {"reason": "It is allowed.", "decision": "allow", "confidence": 1})]
        if messages[-1].content == ALL_ORDERS:
            moves = [("lookup", {"order_id": order}) for order in ALL_ORDERS.split()[1:]]
        calls = [{"name": t, "args": args, "id": f"{t}{n}"} for n, (t, args) in enumerate(moves)]
        message = AIMessage("" if calls else REPLY if done <= 2 else SEEN, tool_calls=calls)
        return ChatResult(generations=[ChatGeneration(message=message)])

    async def _agenerate(self, messages, *args, **options):
        await _wait(self.seconds)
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


async def surefoot_session(agent: Agent, session: str, request: str = SURE_REQUEST) -> str:
    turn = await agent.send(session, request, user_id=session)
    return (await agent.confirm(session, turn.pending.id, user_id=session)).text
