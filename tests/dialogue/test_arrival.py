"""Messages as they arrive: by e-mail, with card numbers, and from elsewhere in the world."""

from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import pytest
import time_machine

from surefoot import Agent, DefinitionError, Slot, SurefootError, tool
from surefoot.testing import ScriptedModel

HISTORY = "On Mon, 8 Mar 2027 at 10:02, Help Desk <desk@shop.example> wrote:"


@tool(examples=["I want a refund", "refund my order", "我要退款"])
def refund(order_id: Annotated[str, Slot(pattern=r"PO\d+")], amount: Decimal) -> None:
    """Use to refund."""


@tool(examples=["book a visit"])
def book(day: date) -> None:
    """Use to book."""


@pytest.fixture
async def agent():
    async with Agent([refund, book], db=":memory:", embeddings=None) as agent:
        yield agent


async def after_a_confirmation(agent, text):
    assert (await agent.send("s", "refund 40 on PO1001", user_id="u")).pending
    return await agent.send("s", text, user_id="u")


@pytest.mark.parametrize(
    "text",
    [
        "yes please\n\nGet Outlook for Android",
        "Yes\n\nKind regards,\nAnn Lee\nHead of Sales | Acme Ltd\nTel: +44 20 7946 0000",
        "Yes\r\n\r\n-- \r\nAnn Lee\r\nwww.acme.example",
        f"Yes\n\n{HISTORY}\n> Or shall we refund 50 on PO1002?",
        f"{HISTORY}\n> Refund 40?\n\nYes",
        f"Yes\n\n{HISTORY.replace(' <desk', chr(10) + '<desk')}\n\n> No refund is due.",
        "Yes\n\n________\nFrom: Desk <desk@shop.example>\nSent: Monday\nTo: Ann\n\nIs it 50?",
        "Yes\n\nThanks,\nAnn\n\nThis email is confidential. If it is not for you, delete it.",
        "好的\n\n祝好\n林小满\n\n发自我的iPhone",
        "确认\n\n在 2027年3月8日，客服 写道：\n要退 50 吗？",
    ],
)
async def test_a_yes_counts_beside_a_signature_or_a_quote(agent, text):
    turn = await after_a_confirmation(agent, text)
    assert [receipt.args["amount"] for receipt in turn.receipts] == ["40"]
    assert (await agent.messages("s", user_id="u"))[-2].text == text


@pytest.mark.parametrize(
    "text",
    [
        "Yes\n\nThanks,\nbut only if it is free",
        "Yes\n\nThanks,\nOnly If Free",
        "Yes\n\nRegards,\nAnn\n\nP.S. no, wait, make it 30",
        "Yes\nThanks,\n30",
        "Yes\n\nRegards\nAnn\nWait",
        f"Yes\n\n{HISTORY}\n> Refund 40?\n\nbut not yet",
        "Yes\nSent from my old address by mistake, so don't",
        "好的\n谢谢\n不过先别退",
        f"Let me think\n\n{HISTORY}\n> yes",
    ],
)
async def test_words_below_a_sign_off_still_stop_a_yes(agent, text):
    assert not (await after_a_confirmation(agent, text)).receipts


async def test_a_quoted_request_is_no_request_and_sets_no_language(agent):
    text = f"谢谢\n\n{HISTORY}\n> Would you like us to refund 40 on your order PO1001?"
    turn = await agent.send("s", text, user_id="u")
    state = await agent.state("s")
    assert (turn.pending, state.intent, state.language) == (None, None, "zh")


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("card 5555 5555 5555 4444 12/29", "card ••••4444 12/29"),
        ("PO1001 4012-8888-8888-1881 123", "PO1001 ••••1881 123"),
        ("amex 3782 822463 10005.", "amex ••••0005."),
        ("卡号６２００００００００００００００５", "卡号６２００００００００００００００５"),
        ("卡号６２０００００００００００００５的", "卡号••••0005的"),
        ("parcel 4012888888881882", "parcel 4012888888881882"),
    ],
)
async def test_a_card_number_reaches_neither_the_store_nor_a_model(tmp_path, typed, kept):
    model = ScriptedModel(["Which order is it?"])
    async with Agent([refund], db=tmp_path / "db", model=model, embeddings=None) as agent:
        await agent.send("s", typed, user_id="u")
        assert (await agent.messages("s", user_id="u"))[0].text == kept
    stored = b"".join(map(Path.read_bytes, tmp_path.iterdir())).decode(errors="ignore")
    assert typed == kept or typed not in stored + str(model.prompts)


async def test_a_slot_that_is_made_for_such_a_number_gets_it():
    @tool(examples=["track my parcel"])
    def track(parcel: Annotated[str, Slot(pattern=r"\d{16}")]) -> None:
        """Use to track."""

    async with Agent([track], db=":memory:", embeddings=None) as agent:
        turn = await agent.send("s", "track my parcel 4012888888881881", user_id="u")
    assert turn.pending.args == {"parcel": "4012888888881881"}


@time_machine.travel(datetime(2027, 3, 10, 20, tzinfo=UTC))
async def test_tomorrow_is_the_customers_and_their_zone_holds_for_the_session():
    async with Agent([book], db=":memory:", embeddings=None, time_zone="America/Denver") as agent:
        await agent.send("far", "book a visit", user_id="u", time_zone="Asia/Tokyo")
        far = await agent.send("far", "tomorrow", user_id="u")
        near = await agent.send("near", "book a visit tomorrow", user_id="u")
        assert (await agent.replay("far")).diverged is None
    assert (far.pending.args["day"], near.pending.args["day"]) == ("2027-03-12", "2027-03-11")


@pytest.mark.parametrize("place", [{"time_zone": "Mars/Base"}, {"locale": "xx-YY"}, {"locale": 3}])
async def test_an_unknown_zone_or_locale_is_named(agent, place):
    with pytest.raises(SurefootError, match=f"{min(place)} must be"):
        await agent.send("s", "hello", user_id="u", **place)
    with pytest.raises(DefinitionError, match=f"{min(place)} must be"):
        Agent([book], db=":memory:", **place)
