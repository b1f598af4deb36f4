"""How soon `receive` returns under load, whether a burst is served, and what idling costs.

python -m benchmarks.receive.run --postgres postgresql://localhost/scratch

Exits with 1 if the median is past 20 ms, a message is not answered, or idling grows with the store.
"""

import argparse
import asyncio
import json
import logging
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.scratch import scratch_schema
from surefoot import Agent, Limits, Message, Reading, tool

_MOST_MS = 20
_RUNNING = 200
_TURN_SECONDS = 5
_PATIENCE = 900
_POLLS = 5


class Desk:
    """An agent with one lookup, which takes `seconds`, and the sessions that it has answered."""

    def __init__(self, db: str, seconds: float = 0, **limits: Any) -> None:
        self.answered: set[str] = set()

        @tool(read_only=True, reply="It is on its way.")
        async def lookup() -> str:
            """Use to see where an order is."""
            await asyncio.sleep(seconds)
            return "shipped"

        async def deliver(session: str, message: Message) -> None:
            if message.text == "It is on its way.":
                self.answered.add(session)

        self.agent = Agent(
            [lookup],
            db=db,
            understanding=lambda text, state: Reading(intent="lookup"),
            limits=Limits(**limits),
            on_message=deliver,
        )

    async def receive(self, session: str) -> None:
        await self.agent.receive(session, "where is my order", user_id=session)


async def until(is_so: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not is_so() and time.monotonic() < deadline:
        await asyncio.sleep(0.01)


async def latency(db: str) -> dict[str, Any]:
    """Turns wait for a backend, as they would for a model. Each that ends is replaced at once."""
    desk, timings, running = Desk(db, _TURN_SECONDS, burst_wait=0), [], []
    async with desk.agent:
        for number in range(4 * _RUNNING):
            # They begin evenly, so that turns are starting and committing all along.
            await asyncio.sleep(0 if number > _RUNNING else _TURN_SECONDS / _RUNNING / 2)
            await until(lambda: number - len(desk.answered) <= _RUNNING)  # noqa: B023
            began = time.perf_counter()
            await desk.receive(f"s{number}")
            if number > _RUNNING:
                timings.append((time.perf_counter() - began) * 1000)
                running.append(number - len(desk.answered))
    return {
        "turns_running": round(statistics.median(running)),
        "median_ms": round(statistics.median(timings), 1),
        "p95_ms": round(statistics.quantiles(timings, n=20)[-1], 1),
    }


async def burst(db: str, size: int) -> dict[str, Any]:
    desk, found = Desk(db), {}
    async with desk.agent:
        began = time.monotonic()
        calls = (desk.receive(f"r{number}") for number in range(size))
        errors = list(filter(None, await asyncio.gather(*calls, return_exceptions=True)))
        found["burst_stored_s"] = round(time.monotonic() - began, 1)
        await until(lambda: len(desk.answered) + len(errors) >= size)
        found["burst_served_s"] = round(time.monotonic() - began, 1)
        sends = (desk.agent.send(f"s{n}", "where is it", user_id=f"s{n}") for n in range(size))
        await asyncio.gather(*sends, return_exceptions=True)
    for way in "receive", "send":
        found[f"unanswered_by_{way}"] = size - sum(s[0] == way[0] for s in desk.answered)
    return found


async def idling(db: str, sessions: int) -> dict[str, Any]:
    """The statements that a polling agent runs in a fixed number of polls, and one sweep's time."""
    desk = Desk(db, lease_timeout=1)
    store, polls, statements = desk.agent._worker.db, 0, []
    with store.transaction("") as tx:
        numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
        tx.change(
            f"INSERT INTO surefoot_sessions (id, user_id, updated_at) {numbers}"
            " SELECT 's' || i, 'u', 0 FROM n",
            sessions,
        )
        tx.change(
            "INSERT INTO surefoot_turns (session_id, number, event_key, event, reply)"
            " SELECT id, 1, 'message:1', '{}', '{}' FROM surefoot_sessions"
        )
    own = store._own  # Every statement passes through here.

    def counted(sql: str) -> str:
        nonlocal polls
        polls += "surefoot_outbox" in sql
        statements.extend([sql] if polls < _POLLS else [])
        return own(sql)

    async with desk.agent:
        with patch.object(store, "_own", counted):
            await until(lambda: polls >= _POLLS)
        began = time.perf_counter()
        await desk.agent.sweep()
        sweep_ms = round((time.perf_counter() - began) * 1000, 1)
    return {f"idle_queries_{sessions}": len(statements) + 1, f"sweep_ms_{sessions}": sweep_ms}


@contextmanager
def new_store(postgres: str | None) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        path = str(Path(folder, "desk.db"))
        yield stack.enter_context(scratch_schema(postgres, "receive")) if postgres else path


class Warnings(logging.Handler):
    """An error in the background reaches no caller, and shows only in the log."""

    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += record.levelno >= logging.WARNING


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--postgres", metavar="URL", help="a server on which to make a schema")
    parser.add_argument("--burst", type=int, default=2500)
    options, is_sound = parser.parse_args(), True
    parts = [(latency,), (burst, options.burst), (idling, 1000), (idling, 100_000)]
    for server in dict.fromkeys([None, options.postgres]):
        found: dict[str, Any] = {"store": "postgres" if server else "sqlite"}
        logging.getLogger("surefoot").addHandler(warnings := Warnings())
        for measure, *args in parts:
            with new_store(server) as db:
                found |= asyncio.run(measure(db, *args))
            print(f"{measure.__name__}: {found}", file=sys.stderr)
        print(json.dumps(found | {"errors_logged": warnings.count}, indent=2), flush=True)
        is_sound &= (
            found["median_ms"] <= _MOST_MS
            and not (
                found["unanswered_by_receive"] or found["unanswered_by_send"] or warnings.count
            )
            and found["idle_queries_100000"] <= found["idle_queries_1000"]
        )
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
