"""A host's template neither hides what a model chose nor, by failing, shows what it left out."""

import pytest

from surefoot import tool
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat


@pytest.mark.parametrize(
    ("chosen", "added"), [({}, ""), ({"to": "card"}, ""), ({"to": "voucher"}, "\nto: voucher")]
)
async def test_an_option_that_a_model_has_set_is_shown(build, chosen, added):
    @tool(confirm="Refund {amount}?")
    def refund(amount: int, to: str = "card"): ...

    model = ScriptedModel([call("refund", amount=40, **chosen), "Okay."])
    chat = Chat(build([refund], model=model, embeddings=None))
    assert (await chat.say("I would like 40 back")).text == f"Refund 40?{added}"
    assert (await chat.confirm()).receipts


async def test_a_reply_that_cannot_be_filled_shows_only_the_fields_that_it_names(build):
    reply = "It is {result.parcel.status}, due {result.due}."

    @tool(read_only=True, examples=["where is my parcel"], reply=reply)
    def track() -> dict:
        return {"parcel": {"status": "packed", "cost": 3}, "note": "suspected fraud"}

    text = (await Chat(build([track], embeddings=None)).say("where is my parcel")).text
    assert [word in text for word in ("packed", "cost", "fraud")] == [True, False, False]
