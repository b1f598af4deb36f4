"""An after-sales desk: five tools, their rules, and the words that customers read."""

import tomllib
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from surefoot import Agent, Context, Refuse, Review, Slot, Tool, articles, tool
from surefoot.demo.shop import TRADE_ACCOUNTS, Order, open_shop

PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))


def both(en: str, zh: str) -> dict[str, str]:
    return {"en": en, "zh": zh}


STATUS = {
    "paid": both("not shipped yet", "待发货"),
    "shipped": both("shipped", "已发货"),
    "delivered": both("delivered", "已签收"),
    "cancelled": both("cancelled", "已取消"),
}
SHIPPED = Refuse(
    "already_shipped",
    both(
        "That order has already shipped, so it can't be changed.",
        "这个订单已发货，无法再修改或取消。",
    ),
)
CANCELLED = Refuse("cancelled", both("That order is already cancelled.", "这个订单已经取消了。"))
OVER_LIMIT = Review(
    "over_limit",
    both(
        "Compensation above 100 in all needs a colleague's approval.",
        "累计赔偿超过 100 需要人工审核。",
    ),
)
LARGE = Review(
    "large_sum",
    both(
        "On a trade account, compensation above 1000 needs two approvals from finance.",
        "企业账户累计赔偿超过 1000 需要财务团队两人审核。",
    ),
    queue="finance",
    approvals=2,
)


# Slots: a type says how a value is recognised, asked for and limited.


def describe(order: Order, ctx: Context) -> str:
    item, comma = (order.item_zh, "，") if ctx.language == "zh" else (order.item, ", ")
    return comma.join([item, order.placed_on, ctx.translate(STATUS[order.status])])


def my_orders(ctx: Context) -> dict[str, str]:
    """An allowlist too: any other order looks like one that does not exist."""
    return {order.id: describe(order, ctx) for order in ctx.deps.orders_of(ctx.user_id)}


OrderId = Annotated[
    str,
    Slot(
        ask=both("Which order is it?", "请问是哪个订单？"),
        label=both("order", "订单"),
        pattern=r"PO\d+",
        choices=my_orders,
    ),
]
Address = Annotated[
    str,
    Field(min_length=6, max_length=200),
    Slot(
        ask=both("What is the new address?", "请告诉我新的收货地址。"),
        label=both("address", "地址"),
    ),
]
Money = Annotated[
    Decimal,
    Field(gt=0, le=100_000, decimal_places=2),
    Slot(
        ask=both("How much are you asking for?", "您希望赔偿多少？"),
        label=both("amount", "金额"),
    ),
]


# Rules run before the customer is asked, and again just before the write.


def not_shipped(ctx: Context, order_id: str) -> Refuse | None:
    status = ctx.deps.order(order_id).status
    if status == "cancelled":
        return CANCELLED
    return None if status == "paid" else SHIPPED


def within_limit(ctx: Context, amount: Decimal) -> Review | None:
    """The limit holds for the sum, so it can't be beaten by asking twice."""
    earlier = sum(paid.args["amount"] for paid in ctx.granted(compensate, timedelta(days=30)))
    if earlier + amount > 1000 and ctx.user_id in TRADE_ACCOUNTS:
        return LARGE
    return OVER_LIMIT if earlier + amount > 100 else None


def was_paid(ctx: Context) -> bool:
    return bool(ctx.deps.has_paid(ctx.idempotency_key))


# Tools


@tool(
    read_only=True,
    examples=PHRASES["query_order"],
    label=both("check an order", "查询订单"),
    reply=both(
        "Order {order_id}: {result.summary}. Total {result.total}, to {result.address}.",
        "订单 {order_id}：{result.summary}。金额 {result.total}，收货地址：{result.address}。",
    ),
)
def query_order(ctx: Context, order_id: OrderId) -> dict[str, str]:
    """Use to see an order's status, total and address."""
    order = ctx.deps.order(order_id)
    return {
        "status": order.status,
        "summary": describe(order, ctx),
        "total": order.total,
        "address": order.address,
    }


@tool(
    examples=PHRASES["change_address"],
    label=both("change an address", "修改收货地址"),
    rules=[not_shipped],
    idempotent=True,
    confirm=both(
        "Send order {order_id} to {address}?",
        "确认把订单 {order_id} 的收货地址改为“{address}”吗？",
    ),
    reply=both(
        "Order {order_id} will now go to {address}.",
        "订单 {order_id} 的收货地址已改为“{address}”。",
    ),
)
def change_address(ctx: Context, order_id: OrderId, address: Address) -> Refuse | None:
    """Use to send an order to another address. Only possible before it ships."""
    return None if ctx.deps.set_address(order_id, address) else SHIPPED


@tool(
    examples=PHRASES["compensate"],
    label=both("ask for compensation", "申请赔偿"),
    rules=[within_limit],
    idempotent=True,
    verify=was_paid,
    confirm=both(
        "Pay you {amount} in compensation on order {order_id}?",
        "确认为订单 {order_id} 申请赔偿 {amount} 吗？",
    ),
    reply=both(
        "I have paid you {amount} on order {order_id}.",
        "已为订单 {order_id} 赔付 {amount}。",
    ),
)
def compensate(ctx: Context, order_id: OrderId, amount: Money) -> None:
    """Use when the customer wants a refund or compensation. Don't use to cancel an order."""
    ctx.deps.pay(order_id, amount, key=ctx.idempotency_key)


@tool(
    examples=PHRASES["cancel_order"],
    label=both("cancel an order", "取消订单"),
    rules=[not_shipped],
    verify=lambda ctx, order_id: ctx.deps.order(order_id).status == "cancelled",
    confirm=both("Cancel order {order_id}?", "确认取消订单 {order_id} 吗？"),
    reply=both("Order {order_id} is cancelled.", "订单 {order_id} 已取消。"),
)
def cancel_order(ctx: Context, order_id: OrderId) -> Refuse | None:
    """Use to cancel an order that has not shipped."""
    return None if ctx.deps.cancel(order_id) else SHIPPED


shop_policy = articles(
    Path(__file__).with_name("policies"),
    name="shop_policy",
    description="Use to answer a question about returns, delivery, payment, warranty or invoices.",
    examples=PHRASES["shop_policy"],
    label=both("explain our policies", "了解店铺政策"),
    link="",
    fallback=False,
)

TOOLS: list[Tool[..., Any]] = [query_order, change_address, compensate, cancel_order, shop_policy]


def build_agent(db: str | Path, **options: Any) -> Agent:
    """The desk, with the shop's tables beside Surefoot's in one SQLite file."""
    agent = Agent(TOOLS, db=db, deps=lambda user_id: open_shop(db), **options)
    with open_shop(db) as shop:
        shop.stock()
    return agent
