"""The ids that writes take, and the words that a customer reads in their place."""

from typing import Annotated

from pydantic import Field

from examples.retail.shop import Record
from surefoot import Context, Slot


def item_name(ctx: Context, item_id: str, order_id: str) -> str:
    item = ctx.deps.item(order_id, item_id)
    return _named(item["name"], item)


def variant_name(ctx: Context, variant_id: str) -> str:
    product = next(p for p in ctx.deps.products.values() if variant_id in p["variants"])
    return _named(product["name"], product["variants"][variant_id])


def method_name(ctx: Context, method_id: str) -> str:
    method = ctx.deps.users[ctx.user_id]["payment_methods"][method_id]
    if method["source"] == "credit_card":
        return f"your {method['brand'].title()} ending {method['last_four']}"
    return "your gift card" if method["source"] == "gift_card" else "your PayPal account"


def _named(name: str, item: Record) -> str:
    """A short value, such as "yes" or "10", means nothing without its option's name."""
    options = (f"{k}: {v}" if len(v) < 5 else v for k, v in item["options"].items())
    return f"{name} ({', '.join(options)})"


Order = Annotated[str, Slot(label="order")]
Items = Annotated[list[str], Field(min_length=1), Slot(label="items", describe=item_name)]
NewItems = Annotated[list[str], Field(min_length=1), Slot(label="new items", describe=variant_name)]
Method = Annotated[str, Slot(label="payment method", describe=method_name)]
