"""How the report, the searches and a replay scale.

python -m benchmarks.staff.run [--sessions 100000] [--postgres URL] [--cpu]

Ten real sessions are copied until the store holds that many. It has no copies of journals.
"""

import argparse
import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.scratch import scratch_schema
from benchmarks.staff.crowd import FIGURES, multiply
from surefoot import Agent
from tests.shop import Chat, Shop

SESSIONS = [
    *[["refund 40 on PO1001", "yes", "thanks"]] * 3,
    *[["where is my order", "PO1002"]] * 2,
    ["change my delivery address for PO1003"],
    ["do you sell zebras at seed-6?"],
    ["refund 40 on PO1001"],
    ["refund 500 on PO1001", "yes"],
    ["let me talk to a person"],
]
SEARCHES = {
    "a word that none has": "nobody",
    "one customer": "SEED-8-977",
    "an order id that many have": "po1001",
    "four words of one message": "do you sell zebras",
    "two common words that never meet": "zebras po1002",
}


async def milliseconds(
    work: Callable[[], Awaitable[Any]], clock: Callable[[], float] = time.perf_counter
) -> float:
    """The median of five runs."""
    times = []
    for _ in range(5):
        began = clock()
        await work()
        times.append(clock() - began)
    return round(1000 * median(times), 1)


async def searches(agent: Agent, sessions: int, clock: Callable[[], float]) -> dict[str, float]:
    for number, texts in enumerate(SESSIONS):
        name = f"seed-{number}"
        turn = await Chat(agent, name, name).say(*texts)
        if turn.pending and turn.pending.kind == "review":
            await agent.review(name, turn.pending.id, approve=True, by="kim")
        await multiply(agent, name, sessions // len(SESSIONS) - 1, FIGURES, days=30)
    calls = {
        "report": agent.report,
        "sessions by reason": partial(agent.sessions, reason="not_shipped"),
        "sessions behind a figure": partial(agent.sessions, figure="outcomes:written"),
    }
    lists = {
        "sessions": agent.sessions,
        "inbox": agent.inbox,
        "writes": partial(agent.writes, limit=50),
    }
    for name, find in lists.items():
        calls |= {
            f"{name}, {what}": partial(find, search=words) for what, words in SEARCHES.items()
        }
    counts = {
        "sessions": (await agent.report()).sessions,
        "cases": len(await agent.inbox(sessions)),
    }
    return counts | {f"{name}, ms": await milliseconds(call, clock) for name, call in calls.items()}


async def replays(agent: Agent) -> dict[str, float]:
    took = []
    for turns in (30, 300):
        chat = Chat(agent, f"long-{turns}", f"long-{turns}")
        for _ in range(turns // 3):
            await chat.say("where is my order PO1001", "refund 40 on PO1001", "no")
        took.append(await milliseconds(partial(agent.replay, chat.session), time.process_time))
    return {"replay of 300 turns against 30": round(took[1] / took[0], 1)}


async def measure(
    db: str | Path, sessions: int, clock: Callable[[], float] = time.perf_counter
) -> dict[str, float]:
    async with Agent(Shop().tools(), db=db, embeddings=None) as agent:
        return await replays(agent) | await searches(agent, sessions, clock)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=100_000)
    parser.add_argument("--postgres", metavar="URL", help="By default, a temporary SQLite file.")
    parser.add_argument("--cpu", action="store_true", help="Time this process, and not the clock.")
    args = parser.parse_args()
    clock = time.process_time if args.cpu else time.perf_counter
    with scratch_schema(args.postgres, "staff") if args.postgres else TemporaryDirectory() as place:
        db = place if args.postgres else Path(place) / "desk.db"
        figures = asyncio.run(measure(db, args.sessions, clock))
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
