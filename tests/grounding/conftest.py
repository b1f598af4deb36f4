import pytest

from surefoot.grounding import ClaimWords, Fact, Grounds, check_reply
from surefoot.text.language import load_language

WORDS = [load_language(code).section("claims", ClaimWords) for code in ("en", "zh")]
WRITES = {
    "refund": "Use when the customer wants money back. Don't use to cancel an order.",
    "cancel_order": "Cancel an order that has not shipped.",
    "change_address": "Change where an order goes.",
    "reset_password": "",
    "gift_wrap": "Wrap an order. 包装订单",
    "redeem_points": "",
}


class Desk:
    """A session's evidence, built up call by call."""

    def __init__(self):
        self.facts, self.said, self.given = [], [], []

    def read(self, tool, result, **args):
        self.facts.append(Fact(f"f{len(self.facts)}", tool, args, result, write=False))

    def write(self, tool, result=None, **args):
        self.facts.append(Fact(f"f{len(self.facts)}", tool, args, result, write=True))

    def claims(self, reply):
        return check_reply(reply, Grounds(self.facts, self.said, self.given, WRITES), WORDS)

    def faults(self, reply):
        return {(c.kind, c.verdict) for c in self.claims(reply) if c.verdict != "supported"}


@pytest.fixture
def desk():
    """Two orders have been read, and the customer has asked for 999."""
    desk = Desk()
    desk.said.append("PO1001 came broken, I want 999 back")
    items = [
        {"sku": "LAMP-101", "name": "Lamp", "price": "959.00"},
        {"sku": "BULB-202", "name": "Bulb", "price": "40.00"},
    ]
    first = {"id": "PO1001", "status": "delivered", "total": "999.00", "items": items}
    desk.read("get_order", first, order_id="PO1001")
    desk.read("get_order", {"id": "PO1002", "status": "pending", "total": 25.5}, order_id="PO1002")
    return desk
