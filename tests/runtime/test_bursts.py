"""More messages at once than a worker can run."""

import asyncio
import threading

from surefoot import tool
from surefoot.checkpoints.sqlite import SQLite
from tests.shop import Chat


async def test_a_running_turns_call_goes_ahead_of_a_burst_of_arrivals(db):
    store, order, go = SQLite(str(db)), [], threading.Event()

    def note(_, name):
        go.wait()
        order.append(name)

    arrivals = [store.admit(note, n) for n in range(100)]
    calls = asyncio.gather(*arrivals, store.run(note, "renewal"))
    await asyncio.sleep(0)
    go.set()
    await calls
    assert order.index("renewal") < 10
    assert [name for name in order if name != "renewal"] == list(range(100))


async def test_turns_that_wait_for_a_backend_keep_no_other_turn_out(build):
    everyone = asyncio.Barrier(30)

    @tool(read_only=True, examples=["what is my balance"], reply="You owe {result}.")
    async def balance() -> int:
        await everyone.wait()
        return 12

    agent = build([balance], embeddings=None)
    chats = [Chat(agent, f"s{n}", f"u{n}") for n in range(everyone.parties)]
    turns = await asyncio.gather(*(chat.say("what is my balance") for chat in chats))
    assert {turn.text for turn in turns} == {"You owe 12."}
