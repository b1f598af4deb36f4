"""Real worker processes, killed or stopped in the middle of a refund."""

import asyncio

import pytest

from surefoot import Limits, Refuse
from surefoot.checkpoints import arrivals
from tests.runtime.desk import (
    PATIENCE,
    Bank,
    asked,
    eventually,
    has_reason,
    lapse_leases,
    sql,
)
from tests.runtime.processes import serve
from tests.shop import Chat, on_both_stores

pytestmark = on_both_stores

NOT_STARTED = ["before lease", "after lease", "before start"]
STARTED_NOT_PAID = ["after start", "before paying"]
PAID_NOT_RECORDED = ["after paying", "before result"]
RECORDED = ["after result", "before turn", "after turn"]


@pytest.fixture
def bank(tmp_path):
    return Bank(tmp_path)


@pytest.fixture
def worker(spawn, store, tmp_path):
    """Confirms a chat's question in another process."""
    return lambda chat, **options: spawn(
        serve, store, tmp_path, ("confirm", chat.session, chat.turn.pending.id), **options
    )


@pytest.mark.parametrize("kind", ["plain", "idempotent", "verify"])
async def test_a_kill_at_any_point_never_pays_twice(desk, bank, worker, store, kind):
    agent = desk(bank.tools(kind, rules=[]))
    in_doubt = {
        "plain": STARTED_NOT_PAID + PAID_NOT_RECORDED,
        "verify": STARTED_NOT_PAID,
        "idempotent": [],
    }[kind]
    for point in NOT_STARTED + STARTED_NOT_PAID + PAID_NOT_RECORDED + RECORDED:
        chat = await asked(agent, "refund 1 PO1001", point)
        key = chat.turn.pending.id
        assert await worker(chat, kind=kind, die=point).killed(), point
        assert bank.has(key) == (point in PAID_NOT_RECORDED + RECORDED), point
        lapse_leases(store)

        turn = await chat.confirm()

        times_paid = [paid for paid, _, _ in bank.payments].count(key)
        if point in in_doubt:
            assert (turn.pending.kind, turn.receipts) == ("unknown_outcome", []), point
            assert times_paid == (point in PAID_NOT_RECORDED), point
            await agent.settle(point, turn.pending.id, happened=bool(times_paid), by="staff")
        else:
            assert (times_paid, [receipt.id for receipt in turn.receipts]) == (1, [key]), point
        assert await agent.confirm(point, key, user_id="u1") == turn
        assert await agent.audit(point) == []
        assert (await agent.replay(point)).diverged is None, point
    assert await agent.inbox() == []


async def test_a_refund_commits_no_more_often_than_those_points(desk, bank, worker):
    chat = await asked(desk(bank.tools()))
    assert (await worker(chat, die="before another").answer()).receipts


async def test_a_dead_workers_lease_runs_out_by_itself(desk, bank, worker):
    chat = await asked(desk(bank.tools()))
    assert await worker(chat, die="after lease", lease=0.5).killed()
    assert (await chat.confirm()).receipts
    assert bank.paid == [40]
    assert Limits().lease_timeout < 10


async def test_a_dead_workers_message_is_answered_before_the_next(
    desk, bank, spawn, store, tmp_path
):
    call = ("send", "s", "refund 40 PO1001")
    assert await spawn(serve, store, tmp_path, call, die="after lease").killed()
    lapse_leases(store)
    agent = desk(bank.tools())
    turn = await Chat(agent).say("yes")
    said = await agent.messages("s", user_id="u1")
    assert [message.role for message in said] == ["customer", "agent"] * 2
    assert said[1].pending.args["amount"] == "40"
    assert turn.pending.kind == "confirm"  # that yes came before the question
    assert bank.paid == []


async def test_a_sweep_finishes_a_dead_workers_turn_but_not_a_leased_one(desk, bank, worker, store):
    agent = desk(bank.tools("verify"))
    assert await worker(await asked(agent), die="after paying").killed()
    assert (await agent.sweep()).finished == 0
    lapse_leases(store)
    assert [(await agent.sweep()).finished for _ in range(2)] == [1, 0]
    assert (await agent.messages("s", user_id="u1"))[-1].receipts
    assert bank.paid == [40]


async def test_an_idempotent_write_is_not_resent_once_its_rules_refuse(desk, bank, worker, store):
    chat = await asked(desk(bank.tools()))
    assert await worker(chat, die="after start").killed()
    lapse_leases(store)
    chat.agent = desk(bank.tools("idempotent", rules=[lambda: Refuse("frozen")]))
    assert (await chat.confirm()).pending.kind == "unknown_outcome"
    assert bank.paid == []


async def test_a_started_write_whose_tool_is_gone_goes_to_staff(desk, bank, shop, worker, store):
    chat = await asked(desk(bank.tools()))
    assert await worker(chat, die="after paying").killed()
    lapse_leases(store)
    chat.agent = desk([shop.lookup_tool()])
    case = (await chat.confirm()).pending
    assert (await chat.agent.settle("s", case.id, happened=True, by="staff")).receipts


async def test_an_event_that_kills_three_workers_goes_to_a_person(desk, bank, worker, store):
    agent = desk(bank.tools("idempotent"))
    chat = await asked(agent)
    for _ in range(3):
        assert await worker(chat, kind="idempotent", die="after paying").killed()
        lapse_leases(store)
    assert (await chat.confirm()).receipts == []
    assert {case.kind for case in await agent.inbox()} == {"unknown_outcome", "handoff"}
    assert bank.paid == [40]


async def test_a_recovery_does_not_queue_behind_a_write_that_waits_for_it(
    desk, bank, worker, store
):
    agent = desk(bank.tools("verify"))
    first, second = await asked(agent), await asked(agent, "refund 5 PO1002", "t")
    assert await worker(first, die="after paying").killed()
    waiting = asyncio.create_task(second.confirm())
    await asyncio.sleep(0.3)
    assert not waiting.done()

    def take(db):
        # In one go, so that the waiting write has no time to see the lease free.
        lapse_leases(store)
        return arrivals.take_over(db, "s", agent._worker._terms)

    async with asyncio.timeout(PATIENCE / 2):
        await agent._worker.attempt(await agent._db.run(take))
        await waiting
    assert bank.paid == [40, 5]


async def test_a_stalled_worker_cannot_start_a_write(desk, bank, worker, store):
    chat = await asked(desk(bank.tools()))
    stalled = worker(chat, stall="in a rule")
    assert await stalled.answer() == "stalling"
    lapse_leases(store)
    chat.agent = desk(bank.tools(rules=[lambda: Refuse("frozen", "That account is frozen.")]))
    turn = await chat.confirm()
    assert await stalled.resume() == turn
    assert (bank.paid, sql(store, "SELECT * FROM surefoot_ledger")) == ([], [])


async def test_a_worker_that_stalled_after_its_started_row_does_not_send(desk, bank, worker):
    chat = await asked(desk(bank.tools()))
    stalled = worker(chat, stall="after start", lease=3)
    assert await stalled.answer() == "stalling"
    turn = await chat.confirm()
    assert turn.pending.kind == "unknown_outcome"
    assert await stalled.resume() == turn
    assert bank.paid == []


async def test_a_stalled_workers_payment_reopens_a_case_settled_without_it(
    desk, bank, worker, store
):
    agent = desk(bank.tools())
    stalled = worker(chat := await asked(agent), stall="before paying")
    assert await stalled.answer() == "stalling"
    lapse_leases(store)
    turn = await chat.confirm()
    await agent.settle("s", turn.pending.id, happened=False, by="staff")
    resumed = asyncio.create_task(stalled.resume())
    await eventually(lambda: has_reason(chat, "late_result_differs"))
    assert await resumed == turn
    assert [case.brief.reasons for case in await agent.inbox()] == [["late_result_differs"]]
    assert bank.paid == [40]
