"""What worked with the first release, commit 0440838, still works. `frozen/` holds its files."""

import json
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from surefoot import Agent
from tests.pages import run_page
from tests.release.desk import CONVERSATIONS, Desk, tools
from tests.runtime.desk import connection_to
from tests.shop import Chat, on_both_stores

FROZEN = Path(__file__).with_name("frozen")


def unzipped(archive, name):
    with ZipFile(FROZEN / archive) as files:
        return files.read(name).decode()


def lines_of(path):
    return set(path.read_text("utf-8").splitlines())


def cut_to(released, today):
    """Today's value, without the fields that were added since the release."""
    if isinstance(released, dict) and isinstance(today, dict):
        return {key: cut_to(released[key], today[key]) for key in released if key in today}
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        return [cut_to(*pair) for pair in zip(released, today, strict=True)]
    return today


@pytest.fixture
async def desks(store):
    """A desk for each conversation, on a store that the release left behind."""
    with connection_to(store) as connection:
        getattr(connection, "executescript", connection.execute)(unzipped("store.zip", "dump.sql"))
    # A replay reports new wording as a difference, so the desks keep the release's.
    en, zh = (tomllib.loads(unzipped("packs.zip", f"{code}/wording.toml")) for code in ("en", "zh"))
    wording = {key: {"en": en[key], "zh": zh[key]} for key in en}

    async def each():
        for name in CONVERSATIONS:
            desk = Desk(name, store, wording)
            async with desk.agent:
                yield desk

    opened = each()
    yield opened
    await opened.aclose()


def test_nothing_has_left_the_public_surface():
    assert lines_of(FROZEN / "surface.txt") - lines_of(FROZEN.parents[1] / "surface.txt") == set()


@pytest.mark.parametrize("page", sorted(FROZEN.glob("*.md")), ids=lambda page: page.name)
async def test_the_code_in_its_manual_runs(page, tmp_path):
    await run_page(page, tmp_path)


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("en", ["I want a refund of forty", "the lamp", "yes"]),
        ("zh", ["我要退款四十元", "PO1002", "确认"]),
    ],
)
async def test_a_copy_of_its_language_pack_works(code, texts, tmp_path, db):
    with ZipFile(FROZEN / "packs.zip") as packs:
        packs.extractall(tmp_path)
    writes = []
    async with Agent(tools(writes), db=db, languages=[tmp_path / code], embeddings=None) as agent:
        await Chat(agent).say(*texts)
    assert writes == ["refund 40 PO1002"]


@on_both_stores
async def test_its_sessions_open_whole(desks):
    contents = json.loads(unzipped("store.zip", "contents.json"))
    async for desk in desks:
        released = contents.pop(desk.name)
        assert cut_to(released, await desk.contents()) == released
        assert await desk.agent.audit(desk.name) == []
    assert contents == {}


@on_both_stores
async def test_its_sessions_can_be_searched_and_counted(desks):
    agent = (await anext(desks)).agent
    sessions = [session for session in await agent.sessions() if session.steps]
    assert (await agent.report()).sessions == len(sessions) > 10
    for session in sessions:
        assert session.first_message == (await agent.transcript(session.id))[0].text
    assert await agent.sessions(outcome="written", tool="refund")
    assert await agent.inbox(search="refund", kind="review")
    assert any(write.approved_by for write in await agent.writes())


@on_both_stores
async def test_its_sessions_resume_and_replay(desks):
    async for desk in desks:
        conversation = CONVERSATIONS[desk.name]
        assert (await desk.agent.replay(desk.name)).diff == "", desk.name
        for move in conversation.then:
            await desk.make(move)
        assert (await desk.agent.replay(desk.name)).diff == "", desk.name
        assert await desk.agent.audit(desk.name) == [], desk.name
        assert desk.writes == conversation.writes, desk.name
