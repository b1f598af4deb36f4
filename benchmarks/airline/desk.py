"""The tau-bench airline's tools. There is no database: each returns its recorded result."""

import json
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any, Literal

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from benchmarks.retail.runs import Call
from examples.retail.desk import LIMITS
from surefoot import Agent, Context, Refuse, Review, tool

Cabin = Literal["basic_economy", "economy", "business"]


class Flight(BaseModel):
    flight_number: str
    date: str


class Passenger(BaseModel):
    first_name: str
    last_name: str
    dob: str


class Payment(BaseModel):
    payment_id: str
    amount: float


class Recording:
    """The results of one run's calls. Each is given once, in the order of the recording."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self._left = list(calls)

    def result(self, name: str, **args: Any) -> Any:
        """The next result of this tool for these arguments, which need only tell calls apart."""
        given = to_jsonable_python(args).items()
        for call in self._left:
            if call.name == name and all(_agrees(call.args.get(key), v) for key, v in given):
                self._left.remove(call)
                if call.failed:
                    return Refuse("rejected", call.output.removeprefix("Error:").strip())
                is_json = call.output.startswith(("{", "["))
                return json.loads(call.output) if is_json else call.output
        return Refuse("not_recorded", "The recording holds no result for this call.")


def _agrees(recorded: Any, given: Any) -> bool:
    # The recorded model sometimes adds fields that the tool does not take, such as a price.
    if isinstance(recorded, list) and isinstance(given, list):
        return len(recorded) == len(given) and all(map(_agrees, recorded, given))
    if isinstance(recorded, dict) and isinstance(given, dict):
        return given.items() <= recorded.items()
    return recorded == given


@tool(read_only=True)
def get_user_details(ctx: Context, user_id: str) -> Any:
    """Use to see a customer's profile, payment methods and reservations."""
    return ctx.deps.result("get_user_details", user_id=user_id)


@tool(read_only=True)
def get_reservation_details(ctx: Context, reservation_id: str) -> Any:
    """Use to see a reservation's flights, passengers, bags and payments."""
    return ctx.deps.result("get_reservation_details", reservation_id=reservation_id)


@tool(read_only=True)
def list_all_airports(ctx: Context) -> Any:
    """Use to see the airports' codes and cities."""
    return ctx.deps.result("list_all_airports")


@tool(read_only=True)
def search_direct_flight(ctx: Context, origin: str, destination: str, date: str) -> Any:
    """Use to find direct flights on a date."""
    route = {"origin": origin, "destination": destination, "date": date}
    return ctx.deps.result("search_direct_flight", **route)


@tool(read_only=True)
def search_onestop_flight(ctx: Context, origin: str, destination: str, date: str) -> Any:
    """Use to find flights with one stop on a date."""
    route = {"origin": origin, "destination": destination, "date": date}
    return ctx.deps.result("search_onestop_flight", **route)


@tool(read_only=True)
def calculate(ctx: Context, expression: str) -> Any:
    """Use for arithmetic."""
    return ctx.deps.result("calculate", expression=expression)


@tool(read_only=True)
def think(thought: str) -> str:
    """Use to note a thought. It looks nothing up."""
    return "Noted."


@tool(read_only=True)
def transfer_to_human_agents(summary: str) -> Review:
    """Use when no other tool can meet the request. Summarise it for the colleague."""
    return Review("transfer", "This needs one of my colleagues.")


@tool
def book_reservation(
    ctx: Context,
    user_id: str,
    origin: str,
    destination: str,
    flight_type: Literal["one_way", "round_trip"],
    cabin: Cabin,
    flights: list[Flight],
    passengers: list[Passenger],
    payment_methods: list[Payment],
    total_baggages: int,
    nonfree_baggages: int,
    insurance: Literal["yes", "no"],
) -> Any:
    """Use to book flights."""
    return ctx.deps.result("book_reservation", flights=flights, payment_methods=payment_methods)


@tool
def cancel_reservation(ctx: Context, reservation_id: str) -> Any:
    """Use to cancel a whole reservation."""
    return ctx.deps.result("cancel_reservation", reservation_id=reservation_id)


@tool
def update_reservation_flights(
    ctx: Context, reservation_id: str, cabin: Cabin, flights: list[Flight], payment_id: str
) -> Any:
    """Use to change a reservation's flights or cabin."""
    args = {"reservation_id": reservation_id, "flights": flights, "payment_id": payment_id}
    return ctx.deps.result("update_reservation_flights", **args)


@tool
def update_reservation_baggages(
    ctx: Context, reservation_id: str, total_baggages: int, nonfree_baggages: int, payment_id: str
) -> Any:
    """Use to add checked bags to a reservation."""
    args = {"reservation_id": reservation_id, "payment_id": payment_id}
    return ctx.deps.result("update_reservation_baggages", **args)


@tool
def update_reservation_passengers(
    ctx: Context, reservation_id: str, passengers: list[Passenger]
) -> Any:
    """Use to change who travels on a reservation."""
    return ctx.deps.result("update_reservation_passengers", reservation_id=reservation_id)


@tool
def send_certificate(ctx: Context, user_id: str, amount: float) -> Any:
    """Use to compensate a customer with a travel certificate."""
    return ctx.deps.result("send_certificate", user_id=user_id, amount=amount)


READS = [
    get_user_details,
    get_reservation_details,
    list_all_airports,
    search_direct_flight,
    search_onestop_flight,
    calculate,
    think,
    transfer_to_human_agents,
]
WRITES = [
    book_reservation,
    cancel_reservation,
    update_reservation_flights,
    update_reservation_baggages,
    update_reservation_passengers,
    send_certificate,
]


def build_agent(recording: Recording, **options: Any) -> Agent:
    """`options` are `Agent`'s: give at least `db` and `model`."""
    options = {"limits": LIMITS, "embeddings": None} | options
    return Agent([*READS, *WRITES], deps=lambda user_id: nullcontext(recording), **options)
