"""The agent: sixteen tools over one shop."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from examples.retail import reads, writes
from examples.retail.shop import Shop
from surefoot import Agent, Limits, Tool

READS: list[Tool[..., Any]] = [
    reads.find_user_id_by_email,
    reads.find_user_id_by_name_zip,
    reads.get_user_details,
    reads.get_order_details,
    reads.list_all_product_types,
    reads.get_product_details,
    reads.get_item_details,
    reads.calculate,
    reads.transfer_to_human_agents,
]
WRITES: list[Tool[..., Any]] = [
    writes.cancel_pending_order,
    writes.modify_pending_order_address,
    writes.modify_pending_order_items,
    writes.modify_pending_order_payment,
    writes.modify_user_address,
    writes.return_delivered_order_items,
    writes.exchange_delivered_order_items,
]
TOOLS = [*READS, *WRITES]

# A request here often means reading every order of the customer's, and then their products.
LIMITS = Limits(max_steps=30, max_calls_per_step=16)


def build_agent(shop: Shop, tools: Iterable[Tool[..., Any]] = TOOLS, **options: Any) -> Agent:
    """`options` are `Agent`'s: give at least `db` and `model`."""
    defaults: dict[str, Any] = {"limits": LIMITS, "embeddings": None, "confirm_together": True}
    return Agent(tools, deps=lambda user_id: nullcontext(shop), **defaults | options)
