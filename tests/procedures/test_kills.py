"""A real worker process, killed at each step and commit of a procedure with two writes."""

import os
import signal
from contextlib import contextmanager
from decimal import Decimal
from itertools import count

from surefoot import Agent, Context, Reading, procedure, tool
from tests.runtime.desk import Bank, lapse_leases
from tests.runtime.processes import spawn  # noqa: F401  (a fixture)
from tests.shop import on_both_stores

pytestmark = on_both_stores

MESSAGES = ["move", "40", "yes"]


def agent_on(store, folder, at=lambda point: None):
    """The second write needs no consent, so both are sent in one turn, which is the harder case."""
    bank = Bank(folder)

    def enter(ctx, side, amount):
        at(f"before {side}")
        with bank.path.open("a") as file:
            file.write(f"{ctx.idempotency_key} {ctx.session_id}:{side} {amount}\n")
        at(f"after {side}")

    def landed(ctx):
        return bank.has(ctx.idempotency_key)

    # Neither is idempotent, so a second send would show in the bank.
    @tool(internal=True, verify=landed)
    def debit(ctx: Context, amount: Decimal) -> None:
        enter(ctx, "debit", amount)

    @tool(internal=True, needs_consent=False, verify=landed)
    def credit(ctx: Context, amount: Decimal) -> None:
        enter(ctx, "credit", amount)

    @procedure
    async def move(flow):
        amount = await flow.ask("How much?", Decimal, name="amount")
        await flow.call(debit, amount=amount)
        await flow.call(credit, amount=amount)
        await flow.say("Moved.")

    def understanding(text, state):
        return Reading(intent="move", slots={"amount": text} if text.isdigit() else {})

    tools = [move, debit, credit]
    return Agent(tools, db=store, understanding=understanding, embeddings=None, languages=["en"])


async def talk(agent, session):
    """The customer's side. After a failure a host sends the same messages with the same ids."""
    for text in MESSAGES:
        turn = await agent.send(session, text, user_id=session, message_id=text)
    return turn


async def work(say, store, folder, session, die_at):
    points = []

    def at(point):
        points.append(point)
        if len(points) == die_at:
            os.kill(os.getpid(), signal.SIGKILL)

    async with agent_on(store, folder, at) as agent:
        transaction = agent._db.transaction

        @contextmanager
        def watched(*args, **options):
            with transaction(*args, **options) as tx:
                yield tx
            at("commit")

        agent._db.transaction = watched
        agent.watch(lambda session, step: at(step.node))
        await talk(agent, session)
    return points


async def test_no_kill_doubles_or_loses_either_write(spawn, store, tmp_path):  # noqa: F811
    points = await spawn(work, store, tmp_path, "whole", 0).answer()
    assert points.count("execute") == 2
    bank, in_doubt = Bank(tmp_path), 0
    async with agent_on(store, tmp_path) as agent:
        for number, point in zip(count(1), points):
            session = f"{number}-{point}".replace(" ", "-")
            assert await spawn(work, store, tmp_path, session, number).killed(), session
            lapse_leases(store)

            turn = await talk(agent, session)

            if turn.pending:
                # It died between the ledger's row and the bank. Staff find that out, and make it.
                [case] = await agent.inbox()
                assert (case.kind, bank.has(case.brief.idempotency_key)) == ("unknown_outcome", 0)
                with bank.path.open("a") as file:
                    file.write(f"by-hand {session}:{case.tool} 40\n")
                turn = await agent.settle(session, case.id, happened=True, by="kim")
                in_doubt += 1
            made = [entry for _, entry, _ in bank.payments if entry.startswith(f"{session}:")]
            assert made == [f"{session}:debit", f"{session}:credit"]
            assert turn.text.endswith("Moved."), session
            assert (await agent.replay(session)).diverged is None, session
    assert in_doubt == 4  # For each write: just after its ledger row, and just before the bank.
