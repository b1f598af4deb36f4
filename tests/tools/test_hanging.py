"""A tool that hangs, or never gets to begin, harms nothing else."""

import asyncio
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, contextmanager

import pytest

from surefoot import Context, Reading, tool
from surefoot.tools import threads
from tests.shop import Chat


def by_name(text, state):
    return Reading(intent=text)


@pytest.fixture
def backend_is_back():
    event = threading.Event()
    yield event
    event.set()


async def assert_not_done(agent, turn):
    assert (turn.receipts, turn.pending, await agent.inbox()) == ([], None, [])
    assert "nothing was changed" in turn.text


@pytest.mark.parametrize("async_deps", [False, True])
async def test_a_write_that_waited_too_long_for_its_deps_is_never_sent(
    build, backend_is_back, async_deps
):
    paid, closed = [], threading.Event()

    @contextmanager
    def connection(user_id):
        backend_is_back.wait()
        try:
            yield user_id
        finally:
            closed.set()

    @asynccontextmanager
    async def async_connection(user_id):
        await asyncio.to_thread(backend_is_back.wait)
        with connection(user_id):
            yield user_id

    @tool(timeout=0.5)
    def pay(ctx: Context) -> None:
        paid.append(ctx.idempotency_key)

    deps = (lambda user: async_connection(user)) if async_deps else connection
    agent = build([pay], deps=deps, understanding=by_name)
    chat = Chat(agent)
    await chat.say("pay")
    await assert_not_done(agent, await chat.confirm())
    backend_is_back.set()
    assert await asyncio.to_thread(closed.wait, 10)
    assert paid == []

    await chat.say("pay")
    assert [receipt.id for receipt in (await chat.confirm()).receipts] == paid != []


async def test_a_write_whose_deps_fail_to_open_is_not_done(build):
    def connection(user_id):
        raise ConnectionRefusedError

    @tool
    async def pay(ctx: Context) -> None: ...

    agent = build([pay], deps=connection, understanding=by_name)
    chat = Chat(agent)
    await chat.say("pay")
    await assert_not_done(agent, await chat.confirm())


async def test_a_hanging_write_holds_up_only_its_own_calls(build, backend_is_back, monkeypatch):
    monkeypatch.setattr(threads, "PER_LANE", 1)
    begun = []

    @tool(timeout=0.5)
    def pay(ctx: Context) -> None:
        begun.append(ctx.user_id)
        backend_is_back.wait()

    @tool(read_only=True, reply="{result}")
    def hours() -> str:
        return "9 to 5"

    agent = build([pay, hours], understanding=by_name)
    turns = []
    for user in ("first", "second"):
        asked = await agent.send(user, "pay", user_id=user)
        turns.append(await agent.confirm(user, asked.pending.id, user_id=user))
    assert turns[0].pending.kind == "unknown_outcome"
    assert "nothing was changed" in turns[1].text
    assert (await agent.send("third", "hours", user_id="third")).text == "9 to 5"
    backend_is_back.set()
    await agent.close()
    assert begun == ["first"]


def test_threads_survive_a_fork_and_do_not_delay_exit():
    script = """
import asyncio, os, runpy, sys, threading
in_thread = runpy.run_path(sys.argv[1])["in_thread"]

async def hang():
    await asyncio.wait([asyncio.create_task(in_thread("a", threading.Event().wait))], timeout=0.1)

asyncio.run(hang())
asyncio.run(in_thread("b", os.getpid))
if os.fork() == 0:
    print(asyncio.run(asyncio.wait_for(in_thread("b", lambda: "child"), 10)))
else:
    os.wait()
"""
    command = [sys.executable, "-c", script, threads.__file__]
    assert subprocess.run(command, capture_output=True, timeout=30).stdout == b"child\n"


async def test_a_sync_tool_that_raises_stop_iteration_fails_and_does_not_hang(build):
    @tool(read_only=True, timeout=2)
    def first_order() -> str:
        """Use to see the first order."""
        return next(iter([]))

    chat = Chat(build([first_order], understanding=by_name))
    await chat.say("first_order")
    steps = await chat.agent.history("s")
    assert {e.output["code"] for step in steps for e in step.exchanges if e.kind == "tool"} == {
        "raised"
    }
