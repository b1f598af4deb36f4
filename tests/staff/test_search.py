"""Search finds what people type, in the inbox, the sessions and the writes."""

import pytest

from surefoot.staff import search as search_module
from tests.runtime.desk import contents
from tests.shop import Chat, on_both_stores
from tests.staff.team import PERSON, held, team_agent

HEX = "5c0777fe9a1b"


@pytest.fixture
def agent(build, shop):
    return team_agent(build, shop)


@pytest.fixture
async def desk(agent):
    """Two sessions, each with a write and an open case."""
    for session, order in (("one", "PO1001"), (HEX, "PO1002")):
        await Chat(agent, session, f"user-{order[-1]}x").say(f"refund 40 on {order}", "yes")
    await held(agent, 2000, "one", "user-1x")
    await agent.reply("one", "We will ask the ÉCOLE.", by="kim", expects_answer=False)
    await agent.note("one", "Rang twice.", by="mei")
    await Chat(agent, HEX, "user-2x").say(
        PERSON, "Die Straße, ＫＥＴＴＬＥ，水壶漏水", "x " * 400 + "tail"
    )
    return agent


@on_both_stores
@pytest.mark.parametrize("few", [3000, 1], ids=["rare", "common"])
async def test_each_list_finds_what_staff_can_read(desk, monkeypatch, few):
    monkeypatch.setattr(search_module, "_FEW", few)
    for words, found in {
        "école": {"one"},
        "STRASSE kettle 漏水 tail": {HEX},
        "FINAN": {"one"},
        "must agr": {"one"},
        "两人同意": {"one"},
        "asked for a person": {HEX},
        "po1002": {HEX},
        "rang mei": {"one"},
        "USER-2X": {HEX},
        HEX.upper(): {HEX},
        "退款": {"one", HEX},
        "école kettle": set(),
        "777": set(),
        "nonce": set(),
        "po_002": set(),
        "%": set(),
    }.items():
        lists = [
            {session.id for session in await desk.sessions(search=words)},
            {case.session_id for case in await desk.inbox(search=words)},
            {write.session_id for write in await desk.writes(search=words)},
        ]
        assert lists == [found] * 3, words


async def test_a_case_is_found_by_its_whole_id_and_by_no_part_of_it(desk):
    case, _ = await desk.inbox()
    assert (await desk.inbox(search=case.id), await desk.inbox(search=case.id[-6:])) == ([case], [])


async def test_a_word_is_found_wherever_it_falls_in_a_long_message(agent):
    words = [f"word{number}z" for number in range(150)]
    await Chat(agent).say(PERSON, " ".join(words), "y" * 500)
    assert len(await agent.sessions(search="Y" * 150)) == 1
    assert [word for word in words if not await agent.sessions(search=word)] == []


@on_both_stores
async def test_forgetting_takes_the_words_and_the_notes(desk, store):
    await desk.forget("one")
    assert [
        word for word in ("école", "rang", "user-1x") if word in str(contents(store)).lower()
    ] == []
    assert [write.session_id for write in await desk.writes(search="po1001")] == [None]
