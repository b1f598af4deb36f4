"""Pausing, changing plan, and leaving after a retention offer."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from examples.broadband.backend import active, customer, logged_in, subscribed
from examples.broadband.identity import verified
from examples.broadband.records import PRICES
from surefoot import Context, Flow, Refuse, Slot, Stopped, procedure, tool

Months = Annotated[int, Field(ge=1, le=3), Slot(ask="For how many months? It can be 1 to 3.")]
Plan = Annotated[Literal["Basic", "Plus", "Giga"], Slot(ask="Which plan would you like?")]


class Account(BaseModel):
    plan: str
    status: str
    discount: int
    address: str


@tool(
    read_only=True,
    label="see your account",
    examples=["which plan am I on", "show my account", "is my subscription active", "查看我的账户"],
    rules=[logged_in],
    reply="You are on {result.plan} at {result.address}, and your line is {result.status}.",
)
def account(ctx: Context) -> Account:
    """Use to see the customer's plan, status and address."""
    return Account.model_validate(customer(ctx), from_attributes=True)


@tool(
    label="pause your subscription",
    examples=["pause my subscription", "put my broadband on hold", "freeze my line", "暂停宽带"],
    rules=[active],
    idempotent=True,
    confirm="Pause your subscription for {months} month(s)? You pay nothing meanwhile.",
    reply="Your subscription is paused for {months} month(s).",
)
def pause(ctx: Context, months: Months) -> None:
    """Use when the customer wants to stop the service for a while."""
    customer(ctx).status, customer(ctx).paused_months = "paused", months


def new_price(ctx: Context, plan: str) -> Decimal | Refuse:
    if plan == customer(ctx).plan:
        return Refuse("same_plan", f"You are already on {plan}.")
    return round(PRICES[plan] * (100 - customer(ctx).discount) / 100, 2)


@tool(
    label="change plan",
    examples=["change my plan", "upgrade me to Giga", "switch me to a cheaper plan", "更换套餐"],
    rules=[active],
    quote=new_price,
    idempotent=True,
    confirm="Move you to {plan} for ${quote} a month?",
    reply="You are now on {plan}, for ${quote} a month.",
)
def change_plan(ctx: Context, plan: Plan) -> None:
    """Use to move the customer to another plan."""
    customer(ctx).plan = plan


@tool(internal=True, read_only=True)
def best_offer(ctx: Context) -> int | None:
    """The discount, in percent, that may be offered to keep this customer."""
    return 20 if customer(ctx).status == "active" and not customer(ctx).discount else None


def still_offered(ctx: Context, percent: int) -> Refuse | None:
    """The account may have changed since the offer was made, as in another conversation."""
    if percent != best_offer(ctx):
        return Refuse("offer_gone", "That offer is no longer open to you.")
    return None


@tool(
    internal=True,
    rules=[active, still_offered],
    idempotent=True,
    confirm="Take {percent}% off your monthly price, and keep your subscription?",
    reply="Thank you for staying. You now pay {percent}% less.",
)
def accept_offer(ctx: Context, percent: int) -> None:
    customer(ctx).discount = percent


@tool(
    internal=True,
    rules=[subscribed],
    idempotent=True,
    confirm="End your subscription? Your line will close at the end of this month.",
    reply="Your subscription is cancelled.",
)
def cancel_subscription(ctx: Context) -> None:
    customer(ctx).status = "cancelled"


@procedure(
    label="cancel your subscription",
    examples=["cancel my subscription", "I want to leave", "end my contract", "我要退订宽带"],
    rules=[subscribed],
    needs=[verified],
)
async def leave(flow: Flow) -> None:
    """Use when the customer wants to end their contract."""
    percent = await flow.call(best_offer)
    if percent and await flow.ask(f"Before you go: would you stay for {percent}% off?", bool):
        try:
            await flow.call(accept_offer, percent=percent)
            return
        except Stopped as stopped:
            # A customer who turns the offer down after all has still asked to leave.
            if stopped.code != "declined":
                raise
    await flow.call(cancel_subscription)


TOOLS = [account, pause, change_plan, leave, best_offer, accept_offer, cancel_subscription]
