"""Forks of sessions with secrets, held against the same changed conversation lived for real."""

import random
from collections import Counter
from datetime import timedelta
from itertools import zip_longest

from surefoot import Refuse, tool
from tests.procedures.desk import CODE, WHICH_CODE, Code

LEAVE = "cancel my subscription"
WRONG = "111222"
ANYWHERE = [LEAVE, "what is my balance", "unlock my card", "hello", "never mind", CODE, WRONG]
AT_A_CODE = [CODE, CODE, f"it is {CODE}", WRONG, WRONG, "12", "send it again"]


def is_right(code):
    return None if code == CODE else Refuse("wrong", "That is not the code.")


@tool(examples=["unlock my card"], rules=[is_right], confirm="Unlock it?", reply="Unlocked.")
def unlock(code: Code) -> None:
    """Use to unlock a card."""


async def first_step_of(agent, turn):
    return next(step.number for step in await agent.history("s") if step.turn == turn)


async def a_message(dice, agent, state):
    if state.question and dice.random() < 0.8:
        return dice.choice(AT_A_CODE if state.question.is_secret else ["yes", "yes", "no"])
    return dice.choice(ANYWHERE)


async def test_a_fork_with_secrets_agrees_with_the_live_conversation_or_doubts_by_then(build, desk):
    agent, endings = build([*desk.tools, unlock], embeddings=None), Counter()

    async def live(texts):
        await agent.forget_user("u1")
        await agent.purge(timedelta(0), ledger_older_than=timedelta(0))
        return [await agent.send("s", text, user_id="u1") for text in texts]

    for seed in range(30):
        dice = random.Random(seed)
        await live(texts := [dice.choice([LEAVE, LEAVE, "unlock my card"])])
        others = [dice.choice(ANYWHERE[:3])]
        for _ in range(dice.randint(2, 5)):
            state = await agent.state("s")
            texts.append(await a_message(dice, agent, state))
            others.append(await a_message(dice, agent, state))
            await agent.send("s", texts[-1], user_id="u1")
        at = dice.randrange(len(texts))
        fork = await agent.fork("s", await first_step_of(agent, at + 1), text=others[at])
        assert CODE not in fork.model_dump_json(), f"seed {seed}"

        turns = (await live([*texts[:at], others[at], *texts[at + 1 :]]))[at:]
        pairs = enumerate(zip_longest(fork.turns, turns), at + 1)
        parting = next((n for n, (ours, real) in pairs if not ours or ours.text != real.text), None)
        turn_of = {step.number: step.turn for step in fork.steps}
        if parting is None:
            endings["agreed"] += 1
        elif parting == turn_of.get(fork.stopped_at):
            endings["stopped"] += 1
        else:
            assert parting in [turn_of[doubt.step] for doubt in fork.doubts], f"seed {seed}"
    assert min(endings["agreed"], endings["stopped"]) >= 5, endings


async def test_a_fork_at_a_code_cannot_know_and_tells_no_right_guess_from_a_wrong_one(
    chat_with, desk
):
    chat = chat_with(desk.tools)
    await chat.say(LEAVE, WRONG, CODE, "no")
    for turn in (2, 3):
        step = await first_step_of(chat.agent, turn)
        for code in (CODE, WRONG):
            fork = await chat.agent.fork("s", step, text=code)
            assert (fork.turns, fork.stopped_at) == ([], fork.doubts[0].step)
            assert "check_code depends on a secret" in str(fork.doubts[0])
    assert desk.tried == [WRONG, CODE]


async def test_an_unchanged_fork_passes_the_code_as_the_session_did(chat_with, desk):
    chat = chat_with([*desk.tools, unlock])
    await chat.say("unlock my card", "yes", CODE, LEAVE, WRONG, CODE)
    told = [m.text for m in await chat.agent.transcript("s") if m.role == "agent"]
    fork = await chat.agent.fork("s", 1)
    assert ([turn.text for turn in fork.turns], fork.doubts) == (told, [])


async def test_each_step_says_where_the_procedure_stands(chat_with, desk):
    chat = chat_with(desk.tools)

    async def place():
        found = (await chat.agent.history("s"))[-1].procedure
        return found and (found.path, found.attempt)

    assert WHICH_CODE in (await chat.say(LEAVE, "send it again")).text
    assert await place() == (["leave", "verified", "code"], 1)
    await chat.say(WRONG)
    assert await place() == (["leave", "verified", "code"], 2)
    await chat.say(CODE)
    assert await place() == (["leave", "Would you stay for half price?"], 1)
    await chat.say("no")
    assert await place() == (["leave", "end_contract"], 1)
    await chat.say("yes")
    assert await place() is None
