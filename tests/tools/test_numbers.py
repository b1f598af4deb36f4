"""A number that is too long to write out never reaches a confirmation or a tool."""

from decimal import Decimal
from typing import Annotated, Any

import pytest
from pydantic import BaseModel, Field

from surefoot import Reading, Review, Slot, SurefootError, tool
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat


class Line(BaseModel):
    price: Decimal
    weight: float = 1


Cents = Annotated[Decimal, Field(decimal_places=2, multiple_of=Decimal("0.01"))]
ABSURD = [
    (Decimal, "1e999999"),
    (Decimal, "-1e-999999"),
    (Decimal, "0e-999999"),
    (Decimal, "0." + "3" * 5000),
    (Decimal, "NaN"),
    (Cents, "1e999999999999"),
    (int, Decimal("1e999999999")),
    (int, 10**400),
    (float, 1e308),
    (float, "inf"),
    (float, float("nan")),
    (list[Line], [{"price": "1e999999"}]),
    (Line, {"price": 1, "weight": "Infinity"}),
    (dict[str, Any], {"deep": [10**400]}),
]
absurd = pytest.mark.parametrize(("kind", "value"), ABSURD, ids=map(str, range(len(ABSURD))))


def paying(kind, **options):
    def pay(amount: kind): ...

    return tool(pay, **options)


@absurd
@pytest.mark.parametrize("source", ["model", "understanding", "parse"])
async def test_whoever_reads_an_absurd_number_the_customer_is_asked_again(
    build, source, kind, value
):
    slots = {"amount": value} if source == "understanding" else {}
    options = {"understanding": lambda text, state: Reading(intent="pay", slots=slots)}
    if source == "model":
        options = {"model": ScriptedModel([call("pay", amount=value), "How much?"])}
    if source == "parse":
        found = [value]
        kind = Annotated[kind, Slot(parse=lambda text: found[0])]
    turn = await Chat(build([paying(kind)], embeddings=None, **options)).say("the usual sum")
    assert (turn.status, turn.pending) == ("need_user_input", None)
    assert len(turn.text) < 300


async def test_a_readers_int_may_be_too_long_for_python_to_write(build):
    reading = Reading(intent="pay", slots={"amount": 10**5000})
    agent = build([paying(int)], embeddings=None, understanding=lambda *_: reading)
    turn = await Chat(agent).say("the usual sum")
    assert (turn.status, turn.pending) == ("need_user_input", None)


@pytest.mark.parametrize(
    "typed", ["9" * 60, "9" * 6000, "0." + "0" * 500 + "1", "9" * 60 + ".5", "1e999999"], ids=len
)
@pytest.mark.parametrize("kind", [Decimal, int, float])
async def test_a_customers_absurd_number_is_not_confirmed(build, kind, typed):
    chat = Chat(build([paying(kind, examples=["make a payment"])], embeddings=None))
    turn = await chat.say("make a payment", typed)
    assert (turn.status, turn.pending) == ("need_user_input", None)
    assert len(turn.text) < 300


async def test_staff_are_told_why_such_terms_are_refused(build):
    pay = paying(Decimal, examples=["make a payment"], rules=[lambda: Review("all")])
    agent = build([pay], embeddings=None)
    held = await Chat(agent).say("make a payment of 40", "yes")
    for value in ("1e999999", Decimal("1e-999999"), 10**5000):
        with pytest.raises(SurefootError, match="amount: must be a finite number between"):
            await agent.review("s", held.pending.id, approve=True, by="kim", args={"amount": value})


@pytest.mark.parametrize(("kind", "value"), [(str, "1e999999"), (int, 2**128), (float, 1e-18)])
async def test_long_ids_and_text_that_looks_like_a_number_are_kept(build, kind, value):
    reading = Reading(intent="pay", slots={"amount": value})
    agent = build([paying(kind, confirm="Pay {amount:,.2f}?")], understanding=lambda *_: reading)
    turn = await Chat(agent).say("the usual sum")
    assert turn.pending.args == {"amount": value}
    assert len(turn.text) < 100
