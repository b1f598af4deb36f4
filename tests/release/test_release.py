"""The release's manual still runs, and the stores of every release still open.

`frozen/` holds their files. Commit 0440838 wrote format 1, and the release, 20f0dd2, format 2.
"""

import json
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from surefoot import Agent
from tests.pages import run_page
from tests.release.desk import Desk, tools
from tests.release.workshop import Workshop
from tests.runtime.desk import connection_to
from tests.shop import Chat, on_both_stores

FROZEN = Path(__file__).with_name("frozen")
PROGRAMS = {"format_1": [Desk], "format_2": [Desk, Workshop]}


def unzipped(archive, name):
    with ZipFile(archive) as files:
        return files.read(name).decode()


def cut_to(released, today):
    """Today's value, without the fields that were added since the release."""
    if isinstance(released, dict) and isinstance(today, dict):
        return {key: cut_to(released[key], today[key]) for key in released if key in today}
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        return [cut_to(*pair) for pair in zip(released, today, strict=True)]
    return today


@pytest.fixture(params=PROGRAMS)
def frozen(request):
    """The folder of one format's files."""
    return FROZEN / request.param


@pytest.fixture
async def desks(store, frozen):
    """A desk for each conversation, on a store that a release left behind."""
    dump = unzipped(frozen / "store.zip", "dump.sql")
    with connection_to(store) as connection:
        getattr(connection, "executescript", connection.execute)(dump)
    # A replay reports new wording as a difference, so the desks keep the release's.
    packs = frozen / "packs.zip"
    en, zh = (tomllib.loads(unzipped(packs, f"{code}/wording.toml")) for code in ("en", "zh"))
    wording = {key: {"en": en[key], "zh": zh[key]} for key in en}

    async def each():
        for program in PROGRAMS[frozen.name]:
            for name in program.conversations:
                desk = program(name, store, wording)
                async with desk.agent:
                    yield desk

    opened = each()
    yield opened
    await opened.aclose()


@pytest.mark.parametrize("page", sorted(FROZEN.glob("manual/*.md")), ids=lambda page: page.name)
async def test_the_code_in_the_released_manual_runs(page, tmp_path):
    await run_page(page, tmp_path)


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("en", ["I want a refund of forty", "the lamp", "yes"]),
        ("zh", ["我要退款四十元", "PO1002", "确认"]),
    ],
)
async def test_a_copy_of_a_released_language_pack_works(code, texts, tmp_path, db):
    with ZipFile(FROZEN / "format_2/packs.zip") as packs:
        packs.extractall(tmp_path)
    writes = []
    async with Agent(tools(writes), db=db, languages=[tmp_path / code], embeddings=None) as agent:
        await Chat(agent).say(*texts)
    assert writes == ["refund 40 PO1002"]


@on_both_stores
async def test_stored_sessions_open_whole(desks, frozen):
    contents = json.loads(unzipped(frozen / "store.zip", "contents.json"))
    async for desk in desks:
        released = contents.pop(desk.name)
        assert cut_to(released, await desk.contents()) == released
        assert await desk.agent.audit(desk.name) == []
    assert contents == {}


@on_both_stores
async def test_stored_sessions_can_be_searched_and_counted(desks):
    agent = (await anext(desks)).agent
    sessions = [session for session in await agent.sessions() if session.steps]
    assert (await agent.report()).sessions == len(sessions) > 10
    for session in sessions:
        assert session.first_message == (await agent.transcript(session.id))[0].text
    assert await agent.sessions(outcome="written", tool="refund")
    assert await agent.inbox(search="refund", kind="review")
    assert any(write.approved_by for write in await agent.writes())


@on_both_stores
async def test_stored_sessions_resume_and_replay(desks):
    async for desk in desks:
        conversation = desk.conversation
        assert (await desk.agent.replay(desk.name)).diff == "", desk.name
        for move in conversation.then:
            await desk.make(move)
        assert (await desk.agent.replay(desk.name)).diff == "", desk.name
        assert await desk.agent.audit(desk.name) == [], desk.name
        assert desk.writes == conversation.writes, desk.name
