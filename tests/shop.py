"""A small backend with its own records, so that tests can count what was really paid."""

from decimal import Decimal
from typing import Annotated

import pytest
from pydantic import Field

from surefoot import Context, Refuse, Review, Slot, tool

on_both_stores = pytest.mark.parametrize("store", ["sqlite", "postgres"], indirect=True)

Money = Annotated[Decimal, Field(gt=0, decimal_places=2)]
OrderId = Annotated[str, Slot(ask="Which order is it?", pattern=r"PO\d+")]


class Shop:
    def __init__(self):
        self.status = {"PO1001": "delivered", "PO1002": "paid", "PO1003": "shipped"}
        self.addresses = {}
        self.refunds = []
        self.lookups = []

    def tools(self, **refund_options):
        return [self.lookup_tool(), self.refund_tool(**refund_options), self.address_tool()]

    def lookup_tool(self, **options):
        def lookup(order_id: OrderId) -> dict | Refuse:
            """Use to see an order's status."""
            self.lookups.append(order_id)
            if order_id not in self.status:
                return Refuse("no_such_order", "There is no such order.")
            return {"id": order_id, "status": self.status[order_id], "total": "250.00"}

        defaults = {
            "examples": ["where is my order", "what is the status of my parcel", "我的订单到哪了"],
            "reply": "Order {order_id} is {result.status}.",
        }
        return tool(lookup, read_only=True, **defaults | options)

    def refund_tool(self, **options):
        def refund(order_id: OrderId, amount: Money) -> dict:
            """Use when the customer wants money back."""
            self.refunds.append((order_id, amount))
            return {"number": len(self.refunds)}

        defaults = {
            "examples": ["I want my money back", "it arrived broken, refund me", "我要退款"],
            "rules": [within_limit],
            "confirm": "Refund {amount} on order {order_id}?",
            "reply": "I have refunded {amount} on order {order_id}.",
        }
        return tool(refund, **defaults | options)

    def address_tool(self, **options):
        def not_shipped(order_id: str):
            if self.status[order_id] != "paid":
                return Refuse("shipped", "That order has already shipped.")
            return None

        def change_address(order_id: OrderId, address: str) -> None:
            """Use to send an order somewhere else."""
            self.addresses[order_id] = address

        defaults = {
            "examples": ["change my delivery address", "send it somewhere else", "修改收货地址"],
            "rules": [not_shipped],
        }
        return tool(change_address, **defaults | options)


def within_limit(ctx: Context, amount: Decimal):
    if amount + sum(earlier.args["amount"] for earlier in ctx.granted("refund")) > 100:
        return Review("over_limit", "A colleague has to approve this amount.")
    return None


class Chat:
    """One customer in one session. `turn` is the latest."""

    def __init__(self, agent, session="s", user_id="u1"):
        self.agent, self.session, self.user_id = agent, session, user_id
        self.turn = None

    async def say(self, *texts, **options):
        for text in texts:
            self.turn = await self.agent.send(self.session, text, user_id=self.user_id, **options)
        return self.turn

    async def confirm(self):
        self.turn = await self.agent.confirm(
            self.session, self.turn.pending.id, user_id=self.user_id
        )
        return self.turn

    async def decline(self):
        self.turn = await self.agent.decline(
            self.session, self.turn.pending.id, user_id=self.user_id
        )
        return self.turn

    async def reasons(self):
        return [step.decision.reason for step in await self.agent.history(self.session)]
