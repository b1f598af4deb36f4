"""`on_message` and `on_case_closed`: at least once, in order, and in the end a case."""

import asyncio
import os
import signal
import threading
from datetime import timedelta

import pytest

from surefoot import Agent, DefinitionError, Limits, Undeliverable
from tests.runtime.desk import PLAIN, Bank, asked, confirmed, eventually, sql
from tests.runtime.phone import Phone, write
from tests.runtime.test_receive import pickup
from tests.shop import Chat, on_both_stores

EAGER = Limits(burst_wait=0, delivery_backoff=0.01, delivery_attempts=1000)
SLOW = Limits(delivery_backoff=300)


@on_both_stores
async def test_the_customer_gets_what_their_transcript_shows_whoever_wrote_it(desk):
    phone, closed = Phone(), []
    agent = desk(on_message=phone, on_case_closed=closed.append)
    case = (await confirmed(agent, "refund 200 PO1001")).turn.pending
    await agent.reply("s", "I am looking at it.", by="maria")
    await agent.review("s", case.id, approve=True, by="maria")
    await agent.notify("s", "It has left the bank.", user_id="u1")
    await agent.close()
    shown = [m for m in await agent.messages("s", user_id="u1") if m.role != "customer"]
    assert phone.got["s"] == shown
    assert [m.role for m in shown] == ["agent", "agent", "staff", "agent", "agent"]
    assert "maria" not in str(shown)
    assert "over_limit" not in str(shown)
    assert [(each.id, each.brief.reasons) for each in closed] == [(case.id, ["over_limit"])]


async def test_choices_and_buttons_come_as_data(build):
    phone = Phone()
    chat = Chat(agent := build([pickup], on_message=phone))
    listed = await chat.say("book a courier", "Ann")
    await chat.say("blue", "2", "tomorrow")
    await agent.close()
    _, sizes, again, _, confirmation = phone.got["s"]
    assert sizes.text == listed.text == "Which size?\n1. small\n2. large"
    assert (sizes.body, list(sizes.choices), sizes.buttons) == (
        "Which size?",
        ["small", "large"],
        {},
    )
    assert again.body.endswith("Which size?")
    assert "number" not in again.body
    assert confirmation.buttons == {"confirm": "Confirm", "decline": "Decline"}
    assert confirmation.body == confirmation.text


@on_both_stores
async def test_a_dead_recipient_gets_everything_in_order_later_and_holds_up_no_other(desk):
    phone = Phone()
    phone.dead.add("s")
    agent = desk(on_message=phone, limits=EAGER)
    for session in "s", "t":
        await agent.notify(session, "one", user_id="u1")
        await agent.notify(session, "two", user_id="u1")
    await phone.nth(2, "t")
    assert phone.got["s"] == []
    phone.dead.clear()
    await phone.nth(2)
    assert [message.text for message in phone.got["s"]] == ["one", "two"]


async def test_blocking_functions_that_hang_hold_up_no_other(desk):
    go, got = threading.Event(), []

    def deliver(session, message):
        if session != "alive":
            go.wait()
        got.append(session)

    agent = desk(on_message=deliver)
    await asyncio.gather(*(agent.notify(str(n), "hello", user_id=str(n)) for n in range(80)))
    await agent.notify("alive", "hello", user_id="u1")
    try:
        assert await eventually(lambda: asyncio.sleep(0, got)) == ["alive"]
    finally:
        go.set()


@on_both_stores
async def test_a_sweep_on_any_worker_retries_once_the_back_off_is_over(desk, store):
    dead, phone = Phone(), Phone()
    dead.dead.add("s")
    await (first := desk(on_message=dead, limits=SLOW)).notify("s", "hello", user_id="u1")
    await first.close()
    other = desk(on_message=phone)
    assert (await other.sweep()).delivered == 0
    sql(store, "UPDATE surefoot_outbox SET due_at = 0")
    assert [(await other.sweep()).delivered for _ in range(2)] == [1, 0]
    assert [message.text for message in phone.got["s"]] == ["hello"]


async def test_a_worker_without_the_function_still_records_for_it(desk):
    phone = Phone()
    web, console = desk(on_message=phone), desk()
    await Chat(web).say("person")
    await console.reply("s", "Hello, I am here.", by="maria")
    await web.sweep()
    assert (await phone.nth(2)).text == "Hello, I am here."


@on_both_stores
async def test_a_delivery_that_fails_for_good_becomes_a_case_and_asks_nothing(desk, shop):
    phone, told = Phone(), []
    phone.dead.add("s")
    limits = Limits(burst_wait=0, delivery_backoff=0.01, delivery_attempts=3)
    agent = desk(on_message=phone, on_escalation=told.append, limits=limits)
    await write(agent, "refund 40 PO1001")
    (case,) = await eventually(agent.inbox)
    await agent.close()
    assert (case.brief.reasons, phone.tries["s"], len(told)) == (["undelivered"], 3, 1)
    assert "Refund 40 on order PO1001?" in case.brief.asked
    phone.dead.clear()
    await write(agent, "yes")
    assert (await phone.nth(1)).buttons
    assert shop.refunds == []
    await write(agent, "yes")
    assert (await phone.nth(2)).receipts
    assert (await agent.replay("s")).diverged is None


async def test_undeliverable_skips_the_retries_and_one_case_serves_a_session(desk):
    def deliver(session, message):
        raise Undeliverable("no such number")

    agent = desk(on_message=deliver, on_case_closed=lambda case: deliver("", ""), limits=SLOW)
    await Chat(agent).say("lookup PO1001", "lookup PO1002")
    await agent.close()
    assert [case.brief.reasons for case in await agent.inbox()] == [["undelivered"]]


async def test_a_channel_is_added_beside_the_hosts_function_and_fails_alone(desk):
    host, sms, cases = Phone(), Phone(), []
    host.dead.add("sms:1")
    agent = desk(on_message=host, limits=EAGER)
    agent.add_channel(
        "sms",
        prefix="sms:",
        on_message=sms,
        on_escalation=lambda case: cases.append("opened"),
        on_case_closed=lambda case: cases.append("closed"),
    )
    await write(agent, "refund 40 PO1001", session="sms:1")
    await sms.nth(1, "sms:1")
    await write(agent, "yes", session="sms:1")
    assert (await sms.nth(2, "sms:1")).receipts
    for session in "sms:2", "web":
        await Chat(agent, session).say("person")
        await agent.hand_back(session, by="maria")
    await agent.close()
    assert (len(host.got["sms:2"]), len(host.got["web"]), sms.got["web"]) == (2, 2, [])
    assert cases == ["opened", "closed"]
    with pytest.raises(DefinitionError, match="'sms' already"):
        agent.add_channel("sms")


@on_both_stores
async def test_forget_and_purge_remove_what_waits(desk, store):
    phone = Phone()
    phone.dead |= {"s", "t"}
    agent = desk(on_message=phone, limits=SLOW)
    for session in "s", "t":
        await agent.notify(session, "private", user_id="u1")
    await agent.forget("s")
    assert sql(store, "SELECT session_id FROM surefoot_outbox") == [("t",)]
    await agent.purge(timedelta(0))
    assert sql(store, "SELECT session_id FROM surefoot_outbox") == []


async def die_delivering(say, store, folder, pending_id):
    def deliver(session, message):
        say(message.id)
        os.kill(os.getpid(), signal.SIGKILL)

    agent = Agent(Bank(folder).tools(), db=store, on_message=deliver, **PLAIN)
    await agent.confirm("s", pending_id, user_id="u1")
    await agent.close()


@on_both_stores
async def test_a_delivery_cut_short_by_a_kill_comes_again_with_its_id(desk, spawn, store, tmp_path):
    bank, phone = Bank(tmp_path), Phone()
    chat = await asked(desk(bank.tools()))
    child = spawn(die_delivering, store, tmp_path, chat.turn.pending.id)
    first_id = await child.answer()
    assert await child.killed()
    sql(store, "UPDATE surefoot_outbox SET due_at = 0")
    await desk(bank.tools(), on_message=phone).sweep()
    assert ((await phone.nth(1)).id, bank.paid) == (first_id, [40])


async def test_a_delivery_that_outlasts_its_session_takes_none_from_the_next(desk):
    go, got = asyncio.Event(), []

    async def deliver(session, message):
        await go.wait()
        got.append(message.text)

    agent = desk(on_message=deliver)
    await agent.notify("s", "old", user_id="u1")
    await agent.forget("s")
    await agent.notify("s", "new", user_id="u1")
    go.set()
    await agent.close()
    assert got == ["old", "new"]
