from pathlib import Path

import pytest

from surefoot import Agent, DefinitionError, StoreError, Turn
from surefoot.checkpoints import schema
from tests.runtime.desk import PATIENCE, PLAIN, Bank, asked, connection_to, contents, sql
from tests.runtime.processes import context
from tests.shop import Chat, on_both_stores

DUMPS = sorted(Path(__file__).parent.glob("dumps/*.sql"))


async def refusal(desk):
    with pytest.raises(StoreError) as raised:
        await desk().sessions()
    return str(raised.value)


@on_both_stores
@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
async def test_every_released_format_opens_and_resumes(desk, shop, store, dump):
    with connection_to(store) as connection:
        getattr(connection, "executescript", connection.execute)(dump.read_text("utf-8"))
    agent = desk()
    cases = {case.kind: case for case in await agent.inbox()}
    for session in await agent.sessions():
        assert await agent.history(session.id)
        assert await agent.audit(session.id) == []
        for message in await agent.transcript(session.id):
            assert session in await agent.sessions(search=message.text.upper()[:200])

    first = await agent.send("finished", "again", user_id="finished", message_id="m1")
    assert (await agent.confirm("finished", first.pending.id, user_id="finished")).receipts
    await Chat(agent, "limited", "finished").say("refund 70 PO1002", "yes")  # 40 was paid before
    assert shop.refunds == []

    await Chat(agent, "confirm", "confirm").say("yes")
    await Chat(agent, "slot", "slot").say("refund 12", "yes")
    await agent.review("review", cases["review"].id, approve=True, by="staff")
    assert shop.refunds == [("PO1001", 11), ("PO1003", 12), ("PO1001", 500)]
    assert (
        await agent.settle("unknown", cases["unknown_outcome"].id, happened=True, by="x")
    ).receipts
    await agent.hand_back("handoff", by="staff")
    assert "delivered" in (await Chat(agent, "handoff", "handoff").say("lookup PO1001")).text

    assert (await agent.sweep()).finished == 1
    assert (await agent.messages("crashed", user_id="crashed"))[-1].receipts
    assert len(shop.refunds) == 3


def test_every_earlier_format_has_a_dump():
    assert {f"format_{n}" for n in range(1, len(schema.MIGRATIONS))} <= {d.stem for d in DUMPS}


@on_both_stores
async def test_a_migration_runs_once_and_keeps_a_pause(desk, shop, store, monkeypatch):
    chat = await asked(desk())
    later = "ALTER TABLE surefoot_sessions ADD COLUMN channel TEXT DEFAULT 'web'"
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, later])
    await desk().sessions()
    chat.agent = desk()
    await chat.confirm()
    assert sql(store, "SELECT version FROM surefoot_format") == [(len(schema.MIGRATIONS),)]
    assert sql(store, "SELECT channel FROM surefoot_sessions") == [("web",)]
    assert shop.refunds == [("PO1001", 40)]


@on_both_stores
async def test_a_migration_that_fails_halfway_changes_nothing(desk, store, monkeypatch):
    await asked(desk())
    before = contents(store)
    later = "ALTER TABLE surefoot_sessions ADD COLUMN channel TEXT; DROP TABLE nothing"
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, later])
    await refusal(desk)
    assert contents(store) == before


@on_both_stores
@pytest.mark.parametrize(("version", "words"), [(99, "upgrade Surefoot"), (0, "damaged")])
async def test_a_format_that_cannot_be_read_is_refused_untouched(desk, store, version, words):
    await (await asked(desk())).agent.close()
    sql(store, "UPDATE surefoot_format SET version = ?", version)
    look = (lambda: contents(store)) if "://" in store else Path(store).read_bytes
    before = look()
    assert words in await refusal(desk)
    assert look() == before


@pytest.mark.parametrize(
    "script",
    [
        None,
        "CREATE TABLE orders (id)",
        "PRAGMA journal_mode = WAL; CREATE TABLE orders (id)",
        "CREATE VIEW answer AS SELECT 42",
    ],
    ids=["text", "tables", "wal", "views"],
)
async def test_a_file_that_is_not_ours_is_refused_untouched(desk, db, tmp_path, script):
    if script is None:
        Path(db).write_text("order,amount\n" * 20)
    else:
        with connection_to(db) as connection:
            connection.executescript(script)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert db in await refusal(desk)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("wrong", ["", None, "mysql://shop/desk"])
def test_a_db_that_names_no_store_is_refused(shop, wrong):
    with pytest.raises(DefinitionError, match="SQLite file"):
        Agent(shop.tools(), db=wrong, **PLAIN)


async def open_and_ask(say, store, folder, together, session):
    tools = Bank(folder).tools()
    together.wait(PATIENCE)
    async with Agent(tools, db=store, **PLAIN) as agent:
        return (await asked(agent, session=session)).turn


@on_both_stores
async def test_sixteen_processes_open_one_new_store_at_once(spawn, store, tmp_path):
    together = context.Barrier(16)
    children = [spawn(open_and_ask, store, tmp_path, together, str(n)) for n in range(16)]
    answers = [await child.answer() for child in children]
    assert [answer for answer in answers if not isinstance(answer, Turn)] == []
    assert sql(store, "SELECT count(*) FROM surefoot_sessions") == [(16,)]
