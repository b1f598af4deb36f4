"""Real worker processes, which can be made to die or stall at a chosen point of a turn."""

import asyncio
import multiprocessing
import os
import signal
from contextlib import contextmanager

import pytest

from surefoot import Agent, Limits, SurefootError
from tests.runtime.desk import PATIENCE, PLAIN, Bank

# Forked from a server that has done the imports, a worker starts in a few hundredths of a second.
context = multiprocessing.get_context("forkserver")
context.set_forkserver_preload([__name__, "tests.runtime.warm"])

# A confirmed refund commits four times: the lease, the `started` row, the result and the turn.
COMMITS = ("lease", "start", "result", "turn")


class Child:
    def __init__(self, target, *args, **options):
        self._answers, theirs = context.Pipe(duplex=False)
        self.process = context.Process(
            target=_report, args=(theirs, target, args, options), daemon=True
        )
        self.process.start()
        theirs.close()

    async def answer(self):
        """The next thing that it says or returns. Raises `EOFError` if it died first."""
        assert await asyncio.to_thread(self._answers.poll, PATIENCE)
        return self._answers.recv()

    async def killed(self):
        await asyncio.to_thread(self.process.join, PATIENCE)
        return self.process.exitcode == -signal.SIGKILL

    async def resume(self):
        """Wake it, and return its answer. It says that it stalls just before it does."""
        async with asyncio.timeout(PATIENCE):
            while not self._answers.poll():
                os.kill(self.process.pid, signal.SIGCONT)
                await asyncio.sleep(0.02)
        return await self.answer()


@pytest.fixture
def spawn():
    children = []

    def spawn(target, *args, **options):
        children.append(Child(target, *args, **options))
        return children[-1]

    yield spawn
    for child in children:
        child.process.kill()
        child.process.join()


def _report(pipe, target, args, options):
    try:
        pipe.send(asyncio.run(target(pipe.send, *args, **options)))
    except SurefootError as error:
        pipe.send(error)


async def serve(
    say, store, folder, call, *, kind="plain", die=None, stall=None, together=None, lease=PATIENCE
):
    """Make one call, such as `("confirm", "s", pending_id)`, as the user u1."""
    points = []

    def at(point):
        points.append(point)
        if point == die:
            os.kill(os.getpid(), signal.SIGKILL)
        if point == stall and points.count(point) == 1:
            say("stalling")
            os.kill(os.getpid(), signal.SIGSTOP)

    def rule():
        at("in a rule")

    bank = Bank(folder)
    tools = bank.tools(kind, at, **{"rules": [rule]} if stall == "in a rule" else {})
    async with Agent(tools, db=store, limits=Limits(lease_timeout=lease), **PLAIN) as agent:
        _watch_commits(agent._db, at)
        if together:
            together.wait(PATIENCE)
        name, *args = call
        options = {"message_id": args[1]} if name == "send" else {}
        say(await getattr(agent, name)(*args, user_id="u1", **options))
        await asyncio.sleep(PATIENCE)  # it may still have a late result to report


def _watch_commits(db, at):
    transaction, names = db.transaction, iter(COMMITS)

    @contextmanager
    def watched(*args, **options):
        name = next(names, "another")
        with transaction(*args, **options) as tx:
            yield tx
            at(f"before {name}")
        at(f"after {name}")

    db.transaction = watched


async def race(spawn, store, folder, calls):
    together = context.Barrier(len(calls))
    children = [spawn(serve, store, folder, call, together=together) for call in calls]
    return [await child.answer() for child in children]
