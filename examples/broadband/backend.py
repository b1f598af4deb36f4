"""What each tool gets as `ctx.deps`, and the rules that several of them share."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy.orm import Session

from examples.broadband.records import Customer
from surefoot import Context, Refuse


@dataclass
class Backend:
    db: Session
    text_a_code: Callable[[str], str]
    """Sends a new one-time code to a phone, and returns it."""


def print_a_code(phone: str) -> str:
    """Stands for an SMS gateway."""
    code = f"{secrets.randbelow(10**6):06}"
    print(f"Text to {phone}: your code is {code}")
    return code


def customer(ctx: Context) -> Customer:
    found: Customer = ctx.deps.db.get_one(Customer, ctx.user_id)
    return found


def logged_in(ctx: Context) -> Refuse | None:
    if ctx.deps.db.get(Customer, ctx.user_id) is None:
        return Refuse("guest", "Please log in first. This conversation will still be here.")
    return None


def subscribed(ctx: Context) -> Refuse | None:
    if guest := logged_in(ctx):
        return guest
    if customer(ctx).status == "cancelled":
        return Refuse("cancelled", "Your subscription is already cancelled.")
    return None


def active(ctx: Context) -> Refuse | None:
    if refusal := subscribed(ctx):
        return refusal
    if (status := customer(ctx).status) != "active":
        return Refuse(status, f"Your subscription is {status}, so I can't do that.")
    return None
