"""The shop's records and what can be done to them. It knows nothing of Surefoot."""

from collections.abc import Mapping
from typing import Any, TypeAlias

Record: TypeAlias = dict[str, Any]


class Shop:
    """Records are replaced and never edited, so many shops can start from one loaded file."""

    def __init__(self, records: Mapping[str, Mapping[str, Record]]) -> None:
        self.users = dict(records["users"])
        self.orders = dict(records["orders"])
        self.products = dict(records["products"])

    def update_order(self, order_id: str, **fields: Any) -> Record:
        self.orders[order_id] = self.orders[order_id] | fields
        return self.orders[order_id]

    def update_user(self, user_id: str, **fields: Any) -> Record:
        self.users[user_id] = self.users[user_id] | fields
        return self.users[user_id]

    def methods(self, order_id: str) -> dict[str, Record]:
        """The payment methods of the order's owner."""
        return dict(self.users[self.orders[order_id]["user_id"]]["payment_methods"])

    def item(self, order_id: str, item_id: str) -> Record:
        items: list[Record] = self.orders[order_id]["items"]
        return next(item for item in items if item["item_id"] == item_id)

    def variants(self, order_id: str, item_id: str) -> dict[str, Record]:
        """Every variant of the product that an ordered item belongs to."""
        return dict(self.products[self.item(order_id, item_id)["product_id"]]["variants"])

    def paid(self, order_id: str) -> dict[str, float]:
        """What each payment method has paid for the order, less its refunds."""
        net: dict[str, float] = {}
        for entry in self.orders[order_id]["payment_history"]:
            method = entry["payment_method_id"]
            sign = 1 if entry["transaction_type"] == "payment" else -1
            net[method] = net.get(method, 0) + sign * entry["amount"]
        return {method: round(amount, 2) for method, amount in net.items() if round(amount, 2)}

    def difference(self, order_id: str, item_ids: list[str], new_item_ids: list[str]) -> float:
        """How much more the new items cost than the old."""
        difference = 0.0
        for old, new in zip(item_ids, new_item_ids, strict=True):
            price = self.variants(order_id, old)[new]["price"]
            difference += price - self.item(order_id, old)["price"]
        return difference

    def charge(self, order_id: str, method_id: str, amount: float) -> Record:
        """Take a payment, or refund a negative amount. A gift card's balance moves at once."""
        order, methods = self.orders[order_id], self.methods(order_id)
        if "balance" in (card := methods[method_id]):
            methods[method_id] = card | {"balance": round(card["balance"] - amount, 2)}
            self.update_user(order["user_id"], payment_methods=methods)
        entry = {
            "transaction_type": "payment" if amount > 0 else "refund",
            "amount": abs(amount),
            "payment_method_id": method_id,
        }
        return self.update_order(order_id, payment_history=[*order["payment_history"], entry])
