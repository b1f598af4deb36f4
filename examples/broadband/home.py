"""The customer's home: an engineer's visit, and the address."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Annotated

from pydantic import BaseModel
from sqlalchemy import select

from examples.broadband.backend import customer, subscribed
from examples.broadband.identity import verified
from examples.broadband.records import Visit, now
from surefoot import Context, Flow, Refuse, Slot, procedure, tool

_STARTS = [time(9), time(11), time(13), time(15)]
_BOOKS_AHEAD = timedelta(days=90)
_WHOLE_ADDRESS = re.compile(
    r"(?P<street>(\w+ \d+\w?,? )?\d+\w? [^,\d]+(,? [^,\d]*\d+\w?)?), *"
    r"(?P<city>[^,\d]+(, [A-Z]{2})?),? +(?P<zip>\d{5})\.?"
)

Day = Annotated[date, Slot(ask="Which day suits you?")]


def has_a_visit(ctx: Context) -> Refuse | None:
    if ctx.deps.db.get(Visit, ctx.user_id) is None:
        return Refuse("no_visit", "You have no visit booked.")
    return None


@tool(internal=True, read_only=True)
def free_times(ctx: Context, day: date) -> list[time]:
    if not now().date() < day <= now().date() + _BOOKS_AHEAD:
        return []
    taken = set(ctx.deps.db.scalars(select(Visit.starts)))
    return [at for at in _STARTS if datetime.combine(day, at) not in taken]


def still_free(ctx: Context, day: date, at: time) -> Refuse | None:
    return None if at in free_times(ctx, day) else Refuse("taken", "That time has just been taken.")


@tool(
    internal=True,
    rules=[subscribed, has_a_visit, still_free],
    confirm="Move your visit to {day:%A %d %B} at {at:%H:%M}?",
    reply="Your engineer will come on {day:%A %d %B} at {at:%H:%M}.",
)
def book_visit(ctx: Context, day: date, at: time) -> None:
    ctx.deps.db.get_one(Visit, ctx.user_id).starts = datetime.combine(day, at)


@procedure(
    label="move a visit",
    examples=["move my engineer visit", "reschedule my appointment", "改约上门时间"],
    rules=[subscribed, has_a_visit],
)
async def move_visit(flow: Flow, day: Day, at: time | None = None) -> None:
    """Use to move an engineer's visit to another day or time."""
    while not (times := await flow.call(free_times, day=day)):
        await flow.say(f"Nothing is free on {day:%A %d %B}.")
        day = await flow.ask("Which other day suits you?", date, name="day")
    if at not in times:
        if at is not None:
            await flow.say(f"{at:%H:%M} is not free.")
        choices = {free: f"{free:%H:%M}" for free in times}
        at = await flow.ask("Which of these times suits you?", time, choices=choices, name="at")
    await flow.call(book_visit, day=day, at=at)


def part(name: str) -> Callable[[str], str | None]:
    """Reads one field of a message that is just an address, like "12 High Street, Salem 97301"."""
    return lambda text: found[name] if (found := _WHOLE_ADDRESS.fullmatch(text.strip())) else None


class Address(BaseModel):
    street: Annotated[str, Slot(ask="What is the street and number?", parse=part("street"))]
    city: Annotated[str, Slot(ask="Which town or city?", parse=part("city"))]
    zip_code: Annotated[str, Slot(ask="And the zip code?", pattern=r"\d{5}", parse=part("zip"))]


@tool(
    internal=True,
    idempotent=True,
    confirm="Change your address to {address.street}, {address.city} {address.zip_code}?",
    reply="Your address is changed.",
)
def set_address(ctx: Context, address: Address) -> None:
    customer(ctx).address = f"{address.street}, {address.city} {address.zip_code}"


@procedure(
    label="change your address",
    examples=["change my address", "update the address on my account", "修改地址"],
    needs=[verified],
)
async def change_address(flow: Flow) -> None:
    """Use to change the address on the customer's account."""
    address = await flow.ask("Now for the new address.", Address)
    await flow.call(set_address, address=address)


TOOLS = [move_visit, free_times, book_visit, change_address, set_address]
