"""What only a server can do: restart, stand behind a pooler, be set up oddly."""

import asyncio
import secrets
from contextlib import closing, suppress

import pytest

from surefoot import Agent, StoreError
from surefoot.checkpoints import postgres
from tests.checkpoints.servers import Proxy, own_server
from tests.runtime.desk import PATIENCE, PLAIN, Bank, asked, eventually, lapse_leases, sql
from tests.shop import Chat


@pytest.fixture(scope="module")
def server():
    with own_server() as server:
        yield server


def new_database(server, options=""):
    name = f"desk_{secrets.token_hex(4)}"
    sql(f"{server.url}/postgres", f"CREATE DATABASE {name} {options}")
    return name


@pytest.fixture
def store(request, server):
    how = getattr(request, "param", "direct")
    name = new_database(server, "ENCODING LATIN1 TEMPLATE template0" if how == "latin1" else "")
    if how == "pooled":
        sql(
            f"{server.url}/postgres",
            f"ALTER DATABASE {name} SET default_transaction_isolation = serializable",
        )
        with server.pooler() as url:
            yield f"{url}/{name}"
    else:
        yield f"{server.url}/{name}"


async def test_a_stopped_server_is_a_clear_error_and_the_message_succeeds_later(desk, shop, server):
    chat = await asked(desk())
    server.crash()
    try:
        for _ in range(2):  # once on a dead connection, and once with none
            with pytest.raises(StoreError, match="can't use the PostgreSQL store"):
                await chat.say("yes", message_id="m")
    finally:
        server.start()
    assert (await chat.say("yes", message_id="m")).receipts
    assert shop.refunds == [("PO1001", 40)]


async def test_a_restart_in_the_middle_of_a_write_pays_once(desk, server, store, tmp_path):
    def restart(point):
        if point == "after paying":
            server.crash()
            server.start()

    bank = Bank(tmp_path)
    chat = await asked(desk(bank.tools(at=restart)))
    with suppress(StoreError):  # no error, if a renewal met the dead connection first
        await chat.say("yes", message_id="m")
    lapse_leases(store)
    await chat.say("yes", message_id="m")

    async def receipts():
        return [r for said in await chat.agent.messages("s", user_id="u1") for r in said.receipts]

    assert len(await eventually(receipts)) == 1
    assert (bank.paid, await chat.agent.inbox()) == ([40], [])


@pytest.mark.parametrize("store", ["pooled"], indirect=True)
async def test_workers_behind_a_transaction_pooler_keep_the_promises(desk, shop, store):
    agents = [desk(), desk(), desk()]
    chats = await asyncio.gather(
        *(asked(agents[n % 3], f"refund 30 PO{n}", f"s{n}") for n in range(8))
    )
    questions = [chat.turn.pending for chat in chats]
    await asyncio.gather(
        *(agent.confirm(q.session_id, q.id, user_id="u1") for q in questions for agent in agents)
    )
    assert (len(set(shop.refunds)), len(shop.refunds), len(await agents[0].inbox())) == (3, 3, 5)
    for _ in range(3):
        assert sql(store, "SELECT * FROM pg_locks WHERE locktype = 'advisory'") == []
        assert sql(store, "SELECT * FROM pg_prepared_statements") == []
        assert sql(store, "SHOW lock_timeout") == [("0",)]


@pytest.mark.parametrize("store", ["latin1"], indirect=True)
async def test_a_database_that_cannot_hold_every_language_is_refused(desk):
    with pytest.raises(StoreError, match="needs UTF8"):
        await Chat(desk()).say("hello")


async def test_an_error_names_its_cause_and_not_the_password(shop, server):
    url = server.url.replace("postgres@", "postgres:hunter2@")
    for wrong, cause in [(f"{url}/nowhere", "nowhere"), (f"{url}/x?odd=1", "not a valid")]:
        with pytest.raises(StoreError, match=cause) as raised:
            await Agent(shop.tools(), db=wrong, embeddings=None).sessions()
        assert "hunter2" not in str(raised.value)


async def test_connections_that_were_dropped_while_idle_cost_no_error(desk, shop, store):
    chat = await asked(desk())
    for call in (chat.agent.sessions, chat.confirm):
        sql(
            store,
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()",
        )
        assert await call()
    assert shop.refunds == [("PO1001", 40)]


async def test_connections_that_go_silent_during_a_write_are_replaced(
    server, store, tmp_path, monkeypatch
):
    monkeypatch.setattr(postgres, "_SILENCE_SECONDS", 1.5)
    bank = Bank(tmp_path)
    with closing(Proxy(server.port)) as proxy:
        tools = bank.tools(at=lambda point: point == "after paying" and proxy.freeze())
        url = store.replace(f":{server.port}/", f":{proxy.port}/")
        async with asyncio.timeout(PATIENCE), Agent(tools, db=url, **PLAIN) as agent:
            turn = await (await asked(agent)).confirm()
    assert (len(turn.receipts), bank.paid) == (1, [40])
