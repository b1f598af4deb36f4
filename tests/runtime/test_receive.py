"""`receive`: a message is stored at once, and a burst of them is read as one."""

import asyncio
import os
import random
import re
import signal
from datetime import date
from typing import Annotated, Literal

import pytest
from fastapi import FastAPI
from httpx import ASGITransport, AsyncClient

from surefoot import Agent, Limits, NotYourSession, Refuse, Review, Slot, tool
from surefoot.checkpoints import database
from surefoot.server import router
from surefoot.testing import ScriptedModel
from tests.runtime.desk import PLAIN, Bank, asked, contents, sql
from tests.runtime.phone import Phone, lines, write
from tests.shop import Chat, on_both_stores

AT_ONCE = Limits(burst_wait=0)
UNTIL_CLOSE = Limits(burst_wait=3600)
"""A burst then ends only when `close` is called, so no test depends on the clock."""


@tool(examples=["book a courier", "send a parcel", "arrange a pickup"])
def pickup(
    name: Annotated[str, Slot(ask="Your name?")],
    size: Annotated[Literal["small", "large"], Slot(ask="Which size?")],
    day: Annotated[date, Slot(ask="Which day?")],
) -> None:
    """Use to book a pickup."""


@on_both_stores
async def test_a_burst_gets_one_answer_and_each_message_stays_in_the_transcript(build, shop):
    agent = build(shop.tools(), limits=UNTIL_CLOSE)
    said = ["I want my money back", "thanks", "order PO1001", "40"]
    for text in [*said, *said[:2]]:
        await write(agent, text, message_id=text)
    await agent.close()
    await write(agent, said[0], message_id=said[0])
    await agent.close()
    answer = ("agent", "Refund 40 on order PO1001?")
    assert await lines(agent) == [*(("customer", text) for text in said), answer]
    assert (await agent.replay("s")).diverged is None


@on_both_stores
async def test_a_turn_runs_by_itself_once_the_customer_pauses(desk, shop):
    phone = Phone()
    agent = desk(on_message=phone, limits=Limits(burst_wait=0.05))
    await write(agent, "refund 40 PO1001")
    await phone.nth(1)
    await write(agent, "yes")
    assert (await phone.nth(2)).receipts
    assert shop.refunds == [("PO1001", 40)]


async def test_messages_that_are_far_apart_are_not_joined(desk, store):
    agent = desk(limits=UNTIL_CLOSE)
    await write(agent, "lookup PO1001")
    sql(store, "UPDATE surefoot_turns SET received_at = received_at - 4000")
    await write(agent, "lookup PO1002")
    await agent.close()
    assert [role for role, _ in await lines(agent)] == ["customer", "agent"] * 2


@pytest.mark.parametrize("seed", range(3))
async def test_no_burst_loses_or_reorders_a_message_or_passes_a_limit(desk, seed):
    dice, read = random.Random(seed), []

    def understanding(text, state):
        read.append(text)
        return PLAIN["understanding"]("lookup PO1001", state)

    limits = Limits(burst_wait=3600, max_message_chars=dice.choice([40, 2000]))
    agent = desk(understanding=understanding, limits=limits)
    said = [f"item {n} " + "x" * dice.randrange(1, 30) for n in range(45)]
    await write(agent, *said)
    await agent.close()
    assert [text for role, text in await lines(agent) if role == "customer"] == said
    assert "\n".join(read).split("\n") == said
    assert all(len(t) <= limits.max_message_chars and t.count("\n") < 20 for t in read)


async def test_a_yes_that_the_same_burst_takes_back_is_no_consent(build, shop):
    agent = build(shop.tools(), limits=UNTIL_CLOSE)
    await Chat(agent).say("refund 40 on PO1001")
    await write(agent, "yes", "no wait")
    await agent.close()
    assert shop.refunds == []


async def test_another_users_message_is_refused_at_once(desk):
    agent = desk()
    await write(agent, "lookup PO1001")
    with pytest.raises(NotYourSession):
        await agent.receive("s", "yes", user_id="u2")


def test_threaded_code_can_receive(db, shop):
    got = []
    agent = Agent(shop.tools(), db=db, on_message=lambda _, m: got.append(m.text), **PLAIN)
    agent.sync.receive("s", "lookup PO1001", user_id="u1")
    agent.sync.close()
    assert got == ["Order PO1001 is delivered."]


def rude(text):
    if "hurt" in text:
        return Review("safety", "A colleague will help.")
    return Refuse("rude", "Please be polite.") if text.startswith("damn") else None


async def test_a_rule_refuses_one_message_of_a_burst_and_the_rest_is_served(build, shop):
    model = ScriptedModel(["We open at nine."])
    agent = build(shop.tools(), model=model, message_rules=[rude], limits=UNTIL_CLOSE)
    await write(agent, "what are your opening hours", "damn you all", "on Mondays")
    await agent.close()
    said = await lines(agent)
    assert said[1] == ("customer", "damn you all")
    assert said[-1] == ("agent", "Please be polite.\nWe open at nine.")
    assert "on Mondays" in str(model.prompts)
    assert "damn" not in str(model.prompts)
    assert (await agent.replay("s")).diverged is None


async def test_a_yes_beside_a_refused_message_is_no_consent(desk, shop):
    agent = desk(message_rules=[rude], limits=UNTIL_CLOSE)
    await asked(agent)
    await write(agent, "yes", "damn, I meant 30")
    await agent.close()
    assert shop.refunds == []


async def test_a_rule_hands_over_for_any_message_of_a_burst(desk):
    agent = desk(message_rules=[rude], limits=UNTIL_CLOSE)
    await write(agent, "damn", "I am hurt", "lookup PO1001")
    await agent.close()
    assert [case.brief.reasons for case in await agent.inbox()] == [["safety"]]


@pytest.mark.parametrize(
    "burst",
    [
        ["unlock my card", "my pin is 4821", "thanks"],
        ["unlock my card", "my pin is", "4821"],
        ["unlock my card", "4821"],
        [None, "4821", "thanks"],
    ],
)
async def test_no_secret_in_a_burst_is_kept(build, store, burst):
    given = []

    @tool(read_only=True, examples=["unlock my card"], reply="Done.")
    def unlock(pin: Annotated[str, Slot(secret=True, pattern=r"\d{4}")]) -> None:
        given.append(pin)

    agent = build([unlock], limits=UNTIL_CLOSE)
    if burst[0] is None:
        await Chat(agent).say("unlock my card")
    await write(agent, *filter(None, burst))
    await agent.close()
    assert given == (["4821"] if burst[0] is None else [])
    assert not re.search(r"[\" n]4821", str(contents(store)["turns"]))


async def together(agent, *texts):
    return await asyncio.gather(*(agent.send("s", text, user_id="u1") for text in texts))


@pytest.mark.parametrize(
    ("earlier", "burst", "slots"),
    [
        ([], ["book a courier", "it's quite urgent"], {}),
        ([], ["book a courier", "Ann"], {}),
        (["book a courier"], ["Ann", "2"], {"name": "Ann"}),
    ],
)
async def test_a_message_sent_before_a_question_is_not_its_answer(build, earlier, burst, slots):
    agent = build([pickup])
    await Chat(agent).say(*earlier)
    first, second = await together(agent, *burst)
    assert (await agent.state("s")).slots == slots
    assert second.text == first.text


@on_both_stores
@pytest.mark.parametrize("call", ["send", "receive"])
async def test_a_yes_held_up_in_a_backlog_does_not_answer_what_overtook_it(desk, shop, call):
    busy, has_asked = desk(), asyncio.Event()
    admit = busy._worker.db.admit

    async def held_up(*args, **options):
        await has_asked.wait()
        return await admit(*args, **options)

    busy._worker.db.admit = held_up
    yes = asyncio.create_task(getattr(busy, call)("s", "yes", user_id="u1"))
    await asyncio.sleep(0)
    await asked(desk())
    has_asked.set()
    await yes
    await busy.close()
    assert shop.refunds == []
    assert "check this" in (await lines(busy))[-1][1]


async def test_the_answer_to_a_colleagues_question_is_the_message_after_it_was_shown(desk):
    await (chat := Chat(agent := desk())).say("lookup PO1001")
    await asyncio.gather(agent.reply("s", "Which colour?", by="maria"), chat.say("hello"))
    await chat.say("lookup PO1002")
    assert (await chat.reasons()).count("answer_to_staff") >= 2
    assert "PO1002" not in chat.turn.text


async def test_an_early_yes_accepts_no_offer(build, shop):
    agent = build(shop.tools(), limits=Limits(max_misses=1))
    offer, after = await together(agent, "purple monkey dishwasher", "yes")
    assert (await agent.inbox(), offer.status) == ([], "need_user_input")
    assert after.status != "escalated"


async def test_an_early_message_is_still_served(build, shop):
    agent = build(shop.tools())
    _, second = await together(agent, "I want my money back", "where is my order PO1002")
    assert "Order PO1002 is paid." in second.text
    assert (await agent.replay("s")).diverged is None


async def test_the_planner_is_told_that_a_message_was_early(build, shop):
    model = ScriptedModel(["What is your name?", "Understood. What is your name?"])
    await together(build(shop.tools(), model=model), "can you sponsor us", "it is urgent")
    assert ["before your last reply" in str(prompt) for prompt in model.prompts] == [False, True]


@on_both_stores
async def test_a_yes_to_a_question_that_is_not_delivered_yet_is_no_consent(desk, shop):
    phone = Phone()
    phone.dead.add("s")
    agent = desk(on_message=phone, limits=Limits(burst_wait=0, delivery_backoff=0.02))
    for text in "refund 40 PO1001", "yes":
        await write(agent, text)
        await agent.close()
    assert shop.refunds == []
    assert "check this" in (await lines(agent))[-1][1]


async def test_a_yes_for_a_tool_that_no_worker_has_blocks_its_session_only_for_a_while(desk, shop):
    await asked(desk())
    phone, limits = Phone(), Limits(burst_wait=0, busy_timeout=0.2, lease_timeout=2)
    agent = desk([shop.lookup_tool()], on_message=phone, limits=limits)
    await write(agent, "yes")
    assert "nothing has been done" in (await phone.nth(1)).text
    assert (await Chat(agent).say("lookup PO1001")).text == "Order PO1001 is delivered."


async def test_such_a_yes_is_left_for_a_worker_that_has_the_tool(desk, shop):
    await asked(able := desk(limits=AT_ONCE))
    unable = desk([shop.lookup_tool()], limits=AT_ONCE)
    await write(unable, "yes")
    await unable.close()
    await able.sweep()
    assert shop.refunds == [("PO1001", 40)]


async def receive_and_die(say, store, folder):
    agent = Agent(Bank(folder).tools(), db=store, on_message=print, limits=UNTIL_CLOSE, **PLAIN)
    await write(agent, "refund 40 PO1001")
    os.kill(os.getpid(), signal.SIGKILL)


@on_both_stores
async def test_a_received_message_outlives_its_process(desk, spawn, store, tmp_path):
    assert await spawn(receive_and_die, store, tmp_path).killed()
    phone, limits = Phone(), Limits(burst_wait=0, lease_timeout=1)
    async with desk(Bank(tmp_path).tools(), on_message=phone, limits=limits):
        assert (await phone.nth(1)).pending.args["amount"] == "40"


async def test_a_backlog_waits_for_as_long_as_the_store_works(desk, monkeypatch):
    monkeypatch.setattr(database, "_QUEUE_SECONDS", 0.001)
    agent = desk()
    turns = await asyncio.gather(*(Chat(agent, f"s{n}").say("lookup PO1001") for n in range(40)))
    assert {turn.status for turn in turns} == {"done"}


async def test_forgetting_does_not_wait_for_a_burst(desk):
    agent = desk(limits=UNTIL_CLOSE)
    await write(agent, "lookup PO1001")
    await agent.forget("s")
    assert await agent.sessions() == []


async def test_the_route_answers_before_the_turn(desk):
    agent, app = desk(limits=UNTIL_CLOSE), FastAPI()
    app.include_router(router(agent, customer=lambda: "u1", staff=lambda: "maria"))
    async with AsyncClient(transport=ASGITransport(app), base_url="http://desk") as client:
        answer = await client.post("/sessions/s/receive", json={"text": "lookup PO1001"})
    assert (answer.status_code, await lines(agent)) == (202, [])
    await agent.close()
    assert (await lines(agent))[-1] == ("agent", "Order PO1001 is delivered.")
