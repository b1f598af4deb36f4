"""The shop's policy. Rules run in order, before the customer is asked and again after."""

from collections import Counter
from collections.abc import Callable

from pydantic import BaseModel

from surefoot import Context, Refuse


class Due(BaseModel):
    """What the customer pays. Below zero, it is a refund."""

    amount: float

    @property
    def words(self) -> str:
        return f"${abs(self.amount):,.2f} {'refunded to' if self.amount < 0 else 'charged to'}"


def own_profile(ctx: Context, user_id: str) -> Refuse | None:
    if user_id == ctx.user_id and user_id in ctx.deps.users:
        return None
    return Refuse("user_not_found", "I can't find that account.")


def own_order(ctx: Context, order_id: str) -> Refuse | None:
    """Another customer's order looks like one that does not exist."""
    if ctx.deps.orders.get(order_id, {}).get("user_id") == ctx.user_id:
        return None
    return Refuse("order_not_found", f"I can't find order {order_id}.")


def status_is(required: str) -> Callable[[Context, str], Refuse | None]:
    def has_status(ctx: Context, order_id: str) -> Refuse | None:
        if (status := ctx.deps.orders[order_id]["status"]) == required:
            return None
        return Refuse("wrong_status", f"I can't do that: order {order_id} is marked '{status}'.")

    return has_status


def items_in_order(ctx: Context, order_id: str, item_ids: list[str]) -> Refuse | None:
    ordered = Counter(item["item_id"] for item in ctx.deps.orders[order_id]["items"])
    for item_id in Counter(item_ids) - ordered:
        return Refuse("item_not_in_order", f"That order has {ordered[item_id]} of item {item_id}.")
    return None


def other_variants(
    ctx: Context, order_id: str, item_ids: list[str], new_item_ids: list[str]
) -> Refuse | None:
    if len(item_ids) != len(new_item_ids):
        return Refuse("unpaired_items", "Each item needs exactly one replacement.")
    for old, new in zip(item_ids, new_item_ids, strict=True):
        variant = ctx.deps.variants(order_id, old).get(new)
        if variant is None or new == old:
            return Refuse("not_a_variant", f"Item {old} can only become another of its variants.")
        if not variant["available"]:
            return Refuse("out_of_stock", f"Item {new} is out of stock.")
    return None


def own_method(ctx: Context, order_id: str, payment_method_id: str) -> Refuse | None:
    if payment_method_id in ctx.deps.methods(order_id):
        return None
    return Refuse("method_not_found", "That payment method is not on your account.")


def balance_covers(
    ctx: Context, order_id: str, payment_method_id: str, quote: Due
) -> Refuse | None:
    balance = ctx.deps.methods(order_id)[payment_method_id].get("balance")
    if balance is None or balance >= quote.amount:
        return None
    return Refuse("low_balance", f"That gift card holds only ${balance:.2f}.")


def refundable_to(ctx: Context, order_id: str, payment_method_id: str) -> Refuse | None:
    original = ctx.deps.orders[order_id]["payment_history"][0]["payment_method_id"]
    source = ctx.deps.methods(order_id)[payment_method_id]["source"]
    if payment_method_id == original or source == "gift_card":
        return None
    return Refuse("wrong_refund_method", "Refunds go back the way you paid, or to a gift card.")


def first_change_of_method(ctx: Context, order_id: str, payment_method_id: str) -> Refuse | None:
    first, *later = ctx.deps.orders[order_id]["payment_history"]
    if later:
        return Refuse("already_changed", "The payment for that order has been changed once.")
    if payment_method_id == first["payment_method_id"]:
        return Refuse("same_method", "That order is already paid that way.")
    return None


# Quotes: the sum that the customer agrees to. If it changes, they are asked again.


def order_total(ctx: Context, order_id: str) -> Due:
    return Due(amount=round(sum(ctx.deps.paid(order_id).values()), 2))


def items_total(ctx: Context, order_id: str, item_ids: list[str]) -> float:
    return float(round(sum(ctx.deps.item(order_id, item)["price"] for item in item_ids), 2))


def price_difference(
    ctx: Context, order_id: str, item_ids: list[str], new_item_ids: list[str]
) -> Due:
    return Due(amount=round(ctx.deps.difference(order_id, item_ids, new_item_ids), 2))
