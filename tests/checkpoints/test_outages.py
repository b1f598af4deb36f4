import asyncio
import os
import resource
import signal
from pathlib import Path

import pytest

from surefoot import Agent, StoreError
from surefoot.checkpoints import database, ledger, sqlite
from tests.runtime.desk import PATIENCE, PLAIN, Bank, asked, connection_to, eventually, lapse_leases
from tests.shop import Chat, on_both_stores


async def test_a_locked_file_is_a_clear_error_and_the_message_succeeds_later(
    desk, shop, db, monkeypatch
):
    monkeypatch.setattr(sqlite, "_BUSY_SECONDS", 0.05)
    chat = await asked(desk())
    with connection_to(db) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError, match=r"desk\.db: database is locked"):
            await chat.say("yes", message_id="m")
    assert (await chat.say("yes", message_id="m")).receipts
    assert shop.refunds == [("PO1001", 40)]


async def refund_as_the_disk_fills(say, db, folder):
    """Leaves a little more room each time, so that each commit of the turn is the one to fail."""
    bank, errors = Bank(folder), []
    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    async with Agent(bank.tools(rules=[]), db=db, **PLAIN) as agent:
        for room in range(0, 2**20, 12_000):
            await agent.close()  # which empties the log
            chat = await asked(agent, session=str(room), user_id=str(room))
            resource.setrlimit(
                resource.RLIMIT_FSIZE, (Path(f"{db}-wal").stat().st_size + room, most)
            )
            try:
                await chat.say("yes", message_id="m")
                return errors, len(bank.paid)
            except StoreError as error:
                errors.append(str(error))
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
            lapse_leases(db)
            await chat.say("yes", message_id="m")

            async def has_receipt(chat=chat):
                said = await agent.messages(chat.session, user_id=chat.user_id)
                return said[-1].receipts

            await eventually(has_receipt)
    return None


async def test_a_full_disk_is_a_clear_error_and_the_message_succeeds_later(spawn, db, tmp_path):
    errors, payments = await spawn(refund_as_the_disk_fills, db, tmp_path).answer()
    assert len(errors) >= 4
    assert all(f"{db}: disk I/O error" in error for error in errors)
    assert payments == len(errors) + 1


@on_both_stores
async def test_an_outage_under_a_rule_is_an_error_and_not_a_refusal(desk, shop, monkeypatch):
    def down(*args):
        raise StoreError("the store is down")

    chat = await asked(desk())
    with monkeypatch.context() as outage:
        outage.setattr(ledger, "granted", down)
        for _ in range(5):  # more than three: an outage is not the event's own failure
            with pytest.raises(StoreError):
                await chat.confirm()
    assert (await chat.confirm()).receipts
    assert shop.refunds == [("PO1001", 40)]


def test_an_old_sqlite_is_named_before_a_file_is_made(shop, tmp_path, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 35, 5))
    with pytest.raises(StoreError, match=r"needs SQLite 3\.36"):
        Agent(shop.tools(), db=tmp_path / "desk.db")
    assert not list(tmp_path.iterdir())


def test_a_missing_folder_is_a_clear_error(shop, tmp_path):
    with pytest.raises(StoreError, match="nowhere"):
        Agent(shop.tools(), db=tmp_path / "nowhere" / "desk.db", **PLAIN)


async def test_calls_do_not_wait_out_each_others_timeouts(desk, db, monkeypatch):
    monkeypatch.setattr(sqlite, "_BUSY_SECONDS", 0.2)
    agent = (await asked(desk())).agent
    monkeypatch.setattr(database, "_QUEUE_SECONDS", 0.3)
    with connection_to(db) as other:
        other.execute("BEGIN EXCLUSIVE")
        calls = (Chat(agent, str(n)).say("lookup PO1001") for n in range(50))
        errors = await asyncio.gather(*calls, return_exceptions=True)
    assert {type(error) for error in errors} == {StoreError}
    assert sum("locked" in str(error) for error in errors) <= 2


async def fork_between_question_and_answer(say, store, folder):
    bank = Bank(folder)
    agent = Agent(bank.tools(), db=store, **PLAIN)
    first, second = (
        agent.sync.send(s, f"refund {s} PO1001", user_id="u1").pending for s in ("7", "8")
    )
    if (child := os.fork()) == 0:
        try:
            signal.alarm(PATIENCE // 2)
            agent.sync.confirm("7", first.id, user_id="u1")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    agent.sync.confirm("8", second.id, user_id="u1")
    return bank.paid, [session.status for session in agent.sync.sessions()]


@on_both_stores
async def test_parent_and_child_both_work_after_a_fork(spawn, store, tmp_path):
    answer = await spawn(fork_between_question_and_answer, store, tmp_path).answer()
    assert answer == ([7, 8], ["done", "done"])
