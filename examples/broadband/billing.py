"""Refunds, which the bank finishes later."""

import re
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from examples.broadband.backend import logged_in
from examples.broadband.records import Invoice, Refund
from surefoot import Accepted, Context, Refuse, Review, Slot, tool

_ALL = {"all", "everything", "full", "whole", "全部", "全额", "全部退款", "全额退款"}
_HARMLESS = {"i", "want", "would", "like", "please", "a", "the", "this", "it", "of", "on", "for"}
_HARMLESS |= {"in", "back", "refund", "invoice", "amount"}


def my_invoices(ctx: Context) -> dict[str, str]:
    """The only invoices that this customer may name."""
    invoices = ctx.deps.db.scalars(select(Invoice).filter_by(customer_id=ctx.user_id))
    return {invoice.id: f"{invoice.issued}, ${invoice.total}" for invoice in invoices}


def refundable(ctx: Context, invoice_id: str) -> Decimal:
    """The ledger counts a refund that is still under way, and drops one that failed."""
    earlier = [
        r.args["amount"] for r in ctx.granted("refund") if r.args["invoice_id"] == invoice_id
    ]
    total: Decimal = ctx.deps.db.get_one(Invoice, invoice_id).total
    return total - sum(earlier)


def all_of_it(text: str, ctx: Context, invoice_id: str) -> Decimal | None:
    """Abstains at any other word, which may change the sense, as in "not all of it"."""
    if invoice_id not in my_invoices(ctx):
        return None
    words = set(re.findall(r"\w+", text.lower().replace(invoice_id.lower(), " "))) - _HARMLESS
    return refundable(ctx, invoice_id) if words and words <= _ALL else None


InvoiceId = Annotated[
    str, Slot(ask="Which invoice is it?", pattern=r"INV-\d+", choices=my_invoices, label="invoice")
]
Amount = Annotated[
    Decimal,
    Field(gt=0, decimal_places=2),
    Slot(ask='How much of it? Give a sum, or say "all of it".', currency="USD", parse=all_of_it),
]


def something_left(ctx: Context, invoice_id: str) -> Refuse | None:
    if refundable(ctx, invoice_id) <= 0:
        return Refuse("nothing_left", f"Nothing of {invoice_id} is left to refund.")
    return None


def within_invoice(ctx: Context, invoice_id: str, amount: Decimal) -> Refuse | None:
    if amount > (left := refundable(ctx, invoice_id)):
        return Refuse("too_much", f"At most ${left} of {invoice_id} can still be refunded.")
    return None


def within_limit(ctx: Context, amount: Decimal) -> Review | None:
    lately = ctx.granted("refund", since=timedelta(days=30))
    if amount + sum(earlier.args["amount"] for earlier in lately) > 100:
        return Review("over_limit", "A colleague has to approve refunds above $100 a month.")
    return None


@tool(
    label="refund",
    examples=[
        "I want a refund",
        "refund this invoice",
        "give me my money back",
        "I would like $20 back",
        "我要退款",
    ],
    rules=[logged_in, something_left, within_invoice, within_limit],
    idempotent=True,
    confirm="Refund ${amount:.2f} of {invoice_id} to your card?",
    reply="${amount:.2f} of {invoice_id} is back on your card.",
)
def refund(ctx: Context, invoice_id: InvoiceId, amount: Amount) -> Accepted:
    """Use when the customer wants all or part of an invoice paid back."""
    reference = f"re_{ctx.idempotency_key}"
    if ctx.deps.db.get(Refund, reference) is None:
        ctx.deps.db.add(Refund(reference=reference, invoice_id=invoice_id, amount=amount))
    return Accepted(reference, "I have asked the bank for your refund, and will tell you here.")


TOOLS = [refund]
