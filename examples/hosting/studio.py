"""A refund desk for LangGraph Studio's chat. Run `langgraph dev` in this folder.

The server brings its own checkpointer, which holds the thread's messages. Surefoot's store holds
the session, under the thread's id. Try "I want a refund", "PO1001", "40" and "yes".
"""

from decimal import Decimal
from pathlib import Path
from typing import Annotated

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import Field

from surefoot import Agent, Refuse, Slot, tool

TOTALS = {"PO1001": Decimal(80), "PO1002": Decimal(25)}


def within_total(order_id: str, amount: Decimal, ctx) -> Refuse | None:
    earlier = [paid.args for paid in ctx.granted("refund") if paid.args["order_id"] == order_id]
    left = TOTALS[order_id] - sum(args["amount"] for args in earlier)
    return Refuse("too_much", f"I can refund at most {left}.") if amount > left else None


@tool(
    examples=["I want a refund", "refund my order", "give me my money back"],
    rules=[within_total],
    confirm="Refund {amount} on order {order_id}?",
    reply="I have refunded {amount} on order {order_id}.",
)
def refund(
    order_id: Annotated[str, Slot(ask="Which order?", pattern=r"PO\d+", choices=list(TOTALS))],
    amount: Annotated[Decimal, Field(gt=0), Slot(ask="How much?")],
) -> None:
    """Refund money on an order."""
    print(f"Paid {amount} on {order_id}", flush=True)


# The server keeps its threads in this folder too.
folder = Path(".langgraph_api")
folder.mkdir(exist_ok=True)
node = Agent([refund], db=folder / "desk.db").as_node(interrupts=False)


async def desk(state: MessagesState, config: RunnableConfig) -> dict:
    # Everyone is one customer here. In production, take the user from your own login.
    configurable = {**config["configurable"], "user_id": "u1"}
    return await node.ainvoke(state, {**config, "configurable": configurable})


graph = StateGraph(MessagesState).add_node(desk).add_edge(START, "desk").compile()
