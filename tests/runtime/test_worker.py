import asyncio

import pytest

from surefoot import Limits, SessionBusy
from surefoot.graph.builder import NODES
from surefoot.graph.machine import Machine
from surefoot.local import values_in_view as reader
from tests.runtime.desk import Bank, SlowRefund, asked, confirmed, eventually, sql
from tests.runtime.processes import race
from tests.shop import Chat, on_both_stores

pytestmark = on_both_stores


async def test_a_repeated_message_id_returns_the_first_turn(desk, shop):
    chats = [Chat(desk()), Chat(desk())]
    turns = await asyncio.gather(*(c.say("lookup PO1001", message_id="m") for c in chats * 2))
    turns.append(await chats[0].say("lookup PO1003", message_id="m"))
    assert (turns, shop.lookups) == ([turns[0]] * 5, ["PO1001"])


async def test_a_lease_is_renewed_during_a_long_turn(desk, shop, store):
    slow = SlowRefund(shop)
    chat = await asked(desk(slow.tools, limits=Limits(lease_timeout=3)))
    running = asyncio.create_task(chat.confirm())
    await slow.entered.wait()
    ((first_end,),) = sql(store, "SELECT lease_until FROM surefoot_sessions")
    other = desk(slow.tools)

    async def has_outlived_its_first_lease():
        assert (await other.sweep()).finished == 0
        return sql(store, "SELECT 1 FROM surefoot_sessions WHERE lease_until > ?", first_end + 3)

    await eventually(has_outlived_its_first_lease)
    slow.go.set()
    assert (len((await running).receipts), slow.calls) == (1, 1)


async def test_a_cancelled_caller_does_not_cancel_its_write(desk, shop):
    slow = SlowRefund(shop)
    chat = await asked(desk(slow.tools))
    sending = asyncio.create_task(chat.say("yes", message_id="m"))
    await slow.entered.wait()
    sending.cancel()
    with pytest.raises(asyncio.CancelledError):
        await sending
    slow.go.set()
    assert (await chat.say("yes", message_id="m")).receipts
    assert (slow.calls, shop.refunds) == (1, [("PO1001", 40)])


async def test_a_busy_session_refuses_in_the_end_and_records_nothing(desk, shop):
    slow = SlowRefund(shop)
    running = asyncio.create_task((await asked(desk(slow.tools))).confirm())
    await slow.entered.wait()
    chat = Chat(desk(slow.tools, limits=Limits(busy_timeout=0.05)))
    with pytest.raises(SessionBusy):
        await chat.say("lookup PO1003", message_id="m")
    slow.go.set()
    await running
    await chat.say("lookup PO1001", message_id="m")
    assert shop.lookups == ["PO1001"]


def buggy(agent, name, times, kind=None):
    """The agent with a node that raises, for any event or for one kind, and its list of tries."""
    tries = []

    async def node(talk, run):
        if kind in (None, talk.state.input.kind) and not talk.state.input.gave_up:
            tries.append(name)
            if len(tries) <= times:
                raise RuntimeError("a bug")
        return await NODES[name](talk, run)

    agent._worker.machine = Machine(agent._worker.db, {**NODES, name: node})
    return agent, tries


async def test_an_event_that_fails_twice_is_still_served_once(desk, shop):
    assert (await confirmed(buggy(desk(), "validate", 2)[0])).turn.receipts
    assert shop.refunds == [("PO1001", 40)]


async def test_an_event_that_fails_three_times_goes_to_a_person(desk):
    agent, tries = buggy(desk(), "perceive", 99)
    assert (await Chat(agent).say("lookup PO1001")).status == "escalated"
    (case,) = await agent.inbox()
    assert (case.kind, case.brief.asked, len(tries)) == ("handoff", "lookup PO1001", 3)


async def test_a_write_whose_turn_keeps_failing_is_left_to_staff(desk, shop):
    chat = await confirmed(buggy(desk(), "validate", 99)[0])
    assert {case.kind for case in await chat.agent.inbox()} == {"unknown_outcome", "handoff"}
    assert (chat.turn.receipts, shop.refunds) == ([], [("PO1001", 40)])


async def test_a_review_that_kept_failing_can_be_given_again(desk, shop):
    agent, _ = buggy(desk(), "perceive", 3, "review")
    await confirmed(agent, "refund 500 PO1001")
    for paid in ([], [("PO1001", 500)]):
        (case,) = [case for case in await agent.inbox() if case.kind == "review"]
        await agent.review("s", case.id, approve=True, by="staff")
        assert shop.refunds == paid


async def test_a_limit_holds_for_the_sum_across_sessions_but_not_across_users(desk, shop):
    agent = desk()
    chats = [await confirmed(agent, f"refund {sum} PO1001", sum) for sum in ("60", "61", "62")]
    chats.append(await confirmed(agent, "refund 60 PO1002", "d", "u2"))
    assert [chat.turn.status for chat in chats] == ["done", "escalated", "escalated", "done"]
    assert shop.refunds == [("PO1001", 60), ("PO1002", 60)]


async def test_racing_tasks_cannot_beat_a_limit(desk, shop):
    agents = [desk(), desk(), desk()]
    chats = [await asked(agents[n % 3], f"refund 30 PO{n}", f"s{n}") for n in range(9)]
    turns = await asyncio.gather(*(chat.confirm() for chat in chats))
    assert [amount for _, amount in shop.refunds] == [30] * 3
    assert sorted(turn.status for turn in turns) == ["done"] * 3 + ["escalated"] * 6


async def test_racing_processes_cannot_beat_a_limit(desk, spawn, store, tmp_path):
    bank = Bank(tmp_path)
    agent = desk(bank.tools())
    questions = [(await asked(agent, f"refund 40 PO{n}", f"s{n}")).turn.pending for n in range(5)]
    await race(spawn, store, tmp_path, [("confirm", q.session_id, q.id) for q in questions])
    assert (bank.paid, len(await agent.inbox())) == ([40, 40], 3)


async def test_a_slow_reading_does_not_hold_up_the_event_loop(agent, monkeypatch):
    loop, read_values = asyncio.get_running_loop(), reader.read_values

    def wait_for_the_loop(*args, **options):
        asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result(timeout=5)
        return read_values(*args, **options)

    monkeypatch.setattr(reader, "read_values", wait_for_the_loop)
    assert (await Chat(agent).say("refund 40 on PO1001")).pending.kind == "confirm"
