"""Random demo sessions are forked, and the same changed conversation is then held for real."""

import os
import random
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import timedelta
from itertools import zip_longest

from surefoot.demo.desk import build_agent
from surefoot.demo.shop import open_shop

SESSIONS = int(os.environ.get("SUREFOOT_TEST_FORKS", 30))
ORDERS = ["PO1001", "PO1002", "PO1002", "PO1004", "PO1004", "PO2001"]
AMOUNTS = [20, 20, 50, 50, 90, 500]
REQUESTS = [
    *["I want {amount} in compensation for {order}"] * 4,
    *["cancel order {order}", "where is order {order}?"] * 2,
    "change the address of {order} to {amount} Station Road, York",
    "订单{order}，我要赔偿{amount}元",
    "I want to cancel an order",
    "what is your return policy?",
    "how long does delivery take?",
    "I want to talk to a human",
]


def a_request(dice):
    values = {"order": dice.choice(ORDERS), "amount": dice.choice(AMOUNTS)}
    return dice.choice(REQUESTS), values


async def a_move(dice, agent):
    """What a customer or a colleague might well do next."""
    state = await agent.state("s")
    if state.handoff:
        return dice.choice([("reply", "Kim here."), ("hand_back", None), ("hand_back", None)])
    if state.cases and dice.random() < 0.7:
        return "review", dice.choice([{}, {}, {"approve": False}, {"args": {"amount": 30}}])
    if state.pending_confirm and dice.random() < 0.9:
        return dice.choice([("confirm", None), ("say", ("yes", {}))] * 3 + [("decline", None)])
    return "say", (dice.choice(ORDERS), {}) if state.missing_slots else a_request(dice)


async def make(agent, move):
    """A move with nothing to answer is left out, as the fork leaves it out."""
    kind, what = move
    if kind == "say":
        return await agent.send("s", what[0].format(**what[1]), user_id="alice")
    state = await agent.state("s")
    reviews = [case.pending for case in state.cases if case.pending.kind == "review"]
    if kind in ("confirm", "decline") and state.pending_confirm:
        return await getattr(agent, kind)("s", state.pending_confirm.id, user_id="alice")
    if kind == "review" and reviews:
        return await agent.review("s", reviews[-1].id, **{"approve": True, "by": "kim"} | what)
    if kind == "hand_back" and state.handoff:
        return await agent.hand_back("s", by="kim")
    return await agent.reply("s", what, by="kim") if kind == "reply" else None


async def start_afresh(agent, db):
    await agent.forget_user("alice")
    await agent.purge(timedelta(0), ledger_older_than=timedelta(0))
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript("DELETE FROM compensations; DELETE FROM orders")
    with open_shop(db) as shop:
        shop.stock()


def seen_in(step):
    """What a step decided, sent, was told and said. A simulated write counts as one that worked."""
    if step is None:
        return None
    reason = step.decision.reason.replace("simulated", "ok")
    asked = [
        (e.name, e.input, {k: v for k, v in (e.output or {}).items() if v != "simulated"})
        for e in step.exchanges
        if e.kind in ("tool", "rules", "verify")
    ]
    words = {k: v for k, v in step.changes.items() if k.startswith(("lines", "question"))}
    return step.node, step.decision.verdict, reason, asked, words


async def fork_and_live(seed, agent, db):
    dice = random.Random(seed)
    await start_afresh(agent, db)
    moves = [("say", a_request(dice))]
    await make(agent, moves[0])
    for _ in range(dice.randint(3, 7)):
        moves.append(await a_move(dice, agent))
        await make(agent, moves[-1])

    turn = dice.choice([n for n, (kind, what) in enumerate(moves) if kind == "say" and what[1]])
    first = next(step for step in await agent.history("s") if step.turn == turn + 1)
    template, values = moves[turn][1]
    if "amount" in first.changes.get("slots", {}) and dice.random() < 0.7:
        slots = {"amount": dice.choice(AMOUNTS)}
        moves[turn] = "say", (template, values | slots)
        fork = await agent.fork("s", first.number, slots=slots)
    else:
        template, values = a_request(dice)
        moves[turn] = "say", (template, values)
        fork = await agent.fork("s", first.number, text=template.format(**values))

    await start_afresh(agent, db)
    turns = [await make(agent, move) for move in moves]
    steps = (await agent.history("s"))[fork.steps[0].number - 1 :]
    return fork, steps, [told for told in turns[turn:] if told]


async def test_a_fork_agrees_with_the_live_conversation_or_flags_the_step_where_they_part(db):
    endings = Counter()
    async with build_agent(db, embeddings=None) as agent:
        for seed in range(SESSIONS):
            fork, steps, turns = await fork_and_live(seed, agent, db)
            pairs = zip_longest(fork.steps, steps)
            parting = next((a or b for a, b in pairs if seen_in(a) != seen_in(b)), None)
            if parting:
                assert parting.number in [doubt.step for doubt in fork.doubts], f"seed {seed}"
                endings["stopped" if parting.number == fork.stopped_at else "parted"] += 1
            else:
                told = [[(t.status, t.text) for t in side] for side in (fork.turns, turns)]
                assert told[0] == told[1], f"seed {seed}"
                endings["agreed"] += 1
            endings["steps"] += len(fork.steps)
            endings["flagged steps"] += len({doubt.step for doubt in fork.doubts})
    print(dict(endings))
    # A fork that always gave up, or that flagged every step, would pass the checks above.
    assert endings["agreed"] > SESSIONS / 2
    assert endings["flagged steps"] < endings["steps"] / 3
