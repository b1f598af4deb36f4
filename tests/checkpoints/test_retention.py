import asyncio
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import pytest

from surefoot import (
    Accepted,
    Limits,
    Reading,
    SessionBusy,
    Slot,
    StoreError,
    SurefootError,
    UnknownSession,
    tool,
)
from surefoot.runtime import upkeep
from tests.runtime.desk import PATIENCE, SlowRefund, asked, confirmed, connection_to, contents, sql
from tests.shop import Chat, OrderId, on_both_stores

pytestmark = on_both_stores

DAY = timedelta(days=1)
USER, MOVE = "customer-7731", "change_address PO1002 to 1 Mill Lane"


def age(store, days):
    seconds = days * DAY.total_seconds()
    sql(store, "UPDATE surefoot_sessions SET updated_at = updated_at - ?", seconds)
    sql(store, "UPDATE surefoot_ledger SET at = at - ?", seconds)


def stored_bytes(store):
    if "://" in store:
        return repr(contents(store)).encode()
    return b"".join(file.read_bytes() for file in Path(store).parent.glob("desk.db*"))


@pytest.fixture
def flaky_address():
    @tool
    def change_address(order_id: OrderId, address: str) -> None:
        """Use to send an order somewhere else."""
        calls.append(address)
        if len(calls) == 1:
            raise ConnectionError(address)

    calls = change_address.calls = []
    return change_address


async def test_forgetting_a_user_leaves_no_personal_text(desk, shop, store, flaky_address):
    agent = desk([flaky_address, shop.refund_tool()])
    await confirmed(agent, MOVE, "unknown", USER)
    await confirmed(agent, MOVE + " West", "done", USER)
    await asked(agent, MOVE + " East", "paused", USER)
    await confirmed(agent, "refund 500 PO1001 for Mill Lane", "review", USER)
    await Chat(agent, "handoff", USER).say("person at Mill Lane")
    await agent.reply("handoff", "Is that Mill Lane?", by="staff")
    other = await asked(agent)
    assert b"Mill Lane" in stored_bytes(store)

    assert await agent.forget_user(USER) == 5

    assert b"Mill Lane" not in stored_bytes(store)
    assert USER.encode() not in stored_bytes(store)
    assert [case.kind for case in await agent.inbox()] == ["unknown_outcome"]
    assert (await other.confirm()).receipts


async def test_a_forgotten_session_is_unknown_and_its_button_dead(desk, shop):
    chat = await asked(agent := desk())
    await agent.forget("s")
    for call in (agent.state("s"), agent.history("s"), agent.forget("s"), chat.confirm()):
        with pytest.raises(UnknownSession):
            await call
    await Chat(agent, "s", "u2").say("yes")
    assert shop.refunds == []


async def test_forgetting_resets_no_limit(desk, shop):
    await confirmed(agent := desk(), "refund 60 PO1001")
    await agent.forget_user("u1")
    assert (await confirmed(agent, "refund 60 PO1002")).turn.pending.kind == "review"
    assert shop.refunds == [("PO1001", 60)]


async def test_a_forgotten_unsettled_write_blocks_until_it_is_settled(desk, store, flaky_address):
    chat = await asked(agent := desk([flaky_address]), MOVE)
    key = chat.turn.pending.id
    await chat.confirm()
    await agent.forget("s")
    await agent.purge(timedelta(0), ledger_older_than=timedelta(0))
    assert "already looking" in (await confirmed(agent, MOVE)).turn.text
    (case,) = await agent.inbox()
    assert (case.args, key in case.summary) == ({"order_id": "PO1002"}, True)
    await agent.settle("s", case.id, happened=False, by="staff")
    assert (await confirmed(agent, MOVE)).turn.receipts
    assert (len(flaky_address.calls), await agent.inbox()) == (2, [])


async def test_a_late_result_settles_a_forgotten_write(desk, shop, store):
    slow = SlowRefund(shop, timeout=0.01)
    agent = (await confirmed(desk(slow.tools))).agent
    await agent.forget("s")
    slow.go.set()
    async with asyncio.timeout(PATIENCE):
        while await agent.inbox():
            await asyncio.sleep(0.02)
    assert sql(store, "SELECT state, outcome FROM surefoot_ledger") == [("done", None)]


async def test_a_session_is_not_forgotten_in_the_middle_of_a_write(desk, shop):
    slow = SlowRefund(shop)
    chat = await asked(desk(slow.tools))
    running = asyncio.create_task(chat.confirm())
    await slow.entered.wait()
    with pytest.raises(SessionBusy):
        await chat.agent.forget("s")
    assert await chat.agent.purge(timedelta(0)) == 0
    slow.go.set()
    assert (await running).receipts


async def test_a_purge_takes_only_old_sessions_in_which_nothing_waits(desk, store):
    await confirmed(agent := desk(), session="done")
    await asked(desk(limits=Limits(confirm_ttl=0.001)), session="expired")
    await asked(agent, session="paused")
    await Chat(agent, "handoff").say("person")
    age(store, 31)
    await Chat(agent, "new").say("lookup PO1001")
    assert await agent.purge(30 * DAY) == 2
    assert {session.id for session in await agent.sessions()} == {"paused", "handoff", "new"}


async def test_a_purge_keeps_limits_until_the_ledger_is_old_too(desk, store):
    await confirmed(agent := desk(), "refund 60 PO1001")
    age(store, 31)
    await agent.purge(30 * DAY, ledger_older_than=365 * DAY)
    assert (await confirmed(agent, "refund 60 PO1002", "t")).turn.status == "escalated"
    age(store, 365)
    await agent.purge(30 * DAY, ledger_older_than=365 * DAY)
    assert (await confirmed(agent, "refund 60 PO1003", "v")).turn.status == "done"


async def test_a_purge_refuses_an_age_that_is_negative_or_a_bare_number(desk):
    for wrong in (-DAY, 30):
        with pytest.raises(SurefootError, match="timedelta"):
            await desk().purge(wrong)
        with pytest.raises(SurefootError, match="timedelta"):
            await desk().purge(DAY, ledger_older_than=wrong)


Patterned = Annotated[str, Slot(pattern=".+")]
PERSONAL = {
    "payee": "erika@example.com",
    "contact": "+86 138-1234-5678",
    "number": "13912345678",
    "account_id": "DE89370400440532013000",
    "holder": "Erika Mustermann",
    "postcode": "SW1A1AA",
    "phone": 4917612345678,
}
IMPERSONAL = {"amount": "25000000", "order_id": "1002003004", "booking": "QX7P2K"}


@pytest.fixture
def payout(desk):
    @tool
    def pay_out(
        amount: Decimal,
        order_id: Patterned,
        booking: Patterned,
        payee: Patterned,
        contact: Patterned,
        number: Patterned,
        account_id: Patterned,
        holder: Patterned,
        postcode: Patterned,
        phone: int,
    ) -> None:
        """Use to pay out."""
        raise ConnectionError

    reading = Reading(intent="pay_out", slots=PERSONAL | IMPERSONAL)
    return desk([pay_out], understanding=lambda text, state: reading)


def personal_values_in(store):
    return [value for value in PERSONAL.values() if str(value).encode() in stored_bytes(store)]


async def test_contact_details_are_forgotten_though_their_slots_have_patterns(payout, store):
    await confirmed(payout)
    assert personal_values_in(store) == list(PERSONAL.values())
    await payout.forget("s")
    assert personal_values_in(store) == []
    assert [case.args for case in await payout.inbox()] == [IMPERSONAL]


async def test_what_an_earlier_release_forgot_badly_goes_at_the_next_purge(
    payout, store, monkeypatch
):
    await confirmed(payout)
    with monkeypatch.context() as earlier:
        earlier.setattr(upkeep.retention, "screen", lambda db, impersonal: False)
        await payout.forget("s")
    assert personal_values_in(store)
    await payout.purge(DAY)
    assert personal_values_in(store) == []


async def test_forget_says_so_if_a_reader_keeps_it_from_scrubbing(desk, store, monkeypatch):
    if "://" in store:
        pytest.skip("PostgreSQL scrubs by its own vacuum")
    monkeypatch.setattr(upkeep, "_SCRUB_SECONDS", 0.5)
    agent = (await asked(desk(), MOVE, user_id=USER)).agent
    with connection_to(store) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM surefoot_sessions").fetchall()
        forgetting = asyncio.create_task(agent.forget_user(USER))
        assert (await confirmed(agent, session="other")).turn.receipts
        with pytest.raises(StoreError, match="not yet scrubbed"):
            await forgetting
    assert await agent.forget_user(USER) == 0
    assert b"Mill Lane" not in stored_bytes(store)


async def test_personal_numbers_are_forgotten_whatever_their_type(desk, store):
    @tool
    def top_up(
        amount: Decimal,
        card_fee: Decimal,
        mobile_data_gb: int,
        mobile_number: Decimal,
        recipient: int,
        account_number: int,
        zip_code: int,
        latitude: float,
        customer_id: str,
    ) -> None:
        """Use to top up."""

    kept = {"amount": "25000000", "card_fee": "2", "mobile_data_gb": 5}
    personal = {"mobile_number": "13812345678", "recipient": 7700900123, "account_number": 319268}
    personal |= {"zip_code": 90210, "latitude": 51.5, "customer_id": "C77"}
    reading = Reading(intent="top_up", slots=kept | personal)
    await confirmed(agent := desk([top_up], understanding=lambda text, state: reading))
    await agent.forget("s")
    assert [write.args for write in await agent.writes()] == [kept]
    assert sql(store, "SELECT fingerprint FROM surefoot_ledger") == [("",)]


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("is_forgotten_first", [True, False])
async def test_a_bounce_goes_to_staff_though_its_session_is_gone(desk, first, is_forgotten_first):
    @tool
    def pay(amount: Decimal) -> Accepted:
        """Use to pay."""
        return Accepted("re_1")

    reading = Reading(intent="pay", slots={"amount": "40"})
    await confirmed(agent := desk([pay], understanding=lambda text, state: reading))
    await agent.complete("re_1", ok=first)
    if not is_forgotten_first:
        await agent.complete("re_1", ok=not first)
    await agent.forget("s")
    for ok in (first, not first, not first, first):  # A webhook may be repeated, in any order.
        await agent.complete("re_1", ok=ok)
    (case,) = await agent.inbox()
    assert (case.args, (await agent.writes())[0].state) == ({"amount": "40"}, "unknown")
    await agent.settle(case.session_id, case.id, happened=False, by="kim")
    assert (await agent.inbox(), (await agent.writes())[0].state) == ([], "failed")
