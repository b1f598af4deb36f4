"""How time, bytes and memory grow: long sessions, full stores, many at once, and start-up."""

import asyncio
import gc
import math
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.speed.desk import (
    REPLY,
    REQUEST,
    SURE_REQUEST,
    Model,
    Row,
    surefoot_agent,
    surefoot_session,
)
from surefoot import Limits

UNHURRIED = Limits(messages_per_minute=10**6)
MEMORY_SESSIONS = 20_000


async def timed(work):
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def long_session(folder: Path) -> list[Row]:
    db = folder / "long.db"

    def stored():
        with closing(sqlite3.connect(db)) as store:
            return store.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()[0]

    async with surefoot_agent(db, Model(), known=True, limits=UNHURRIED) as agent:
        empty, sizes = stored(), {}
        for turns in range(2, 1001, 2):
            await surefoot_session(agent, "long")
            if turns in (100, 1000):
                sizes[turns] = stored() - empty
        # Turn about, so that a change in the machine's pace hits both alike.
        early, late = [], []
        for number in range(30):
            for _ in range(4):
                await surefoot_session(agent, f"short{number}")
            early.append(await timed(surefoot_session(agent, f"short{number}")))
            late.append(await timed(surefoot_session(agent, "long")))
    return [
        Row("time at turn 1,000 against turn 10", median(late) / median(early), "<= 1.2"),
        Row("bytes at 1,000 turns against 100", sizes[1000] / sizes[100], "<= 11"),
        Row("kB a turn", sizes[1000] / 1000 / 1000),
    ]


async def long_with_a_model(folder: Path) -> list[Row]:
    """Whole cycles from one fold to the next, since a prompt grows between them."""

    async def cycle(agent, session):
        times, before = [], (await agent.state(session)).memory.folded
        while (await agent.state(session)).memory.folded == before:
            times.append(await timed(surefoot_session(agent, session)))
        return times

    async with surefoot_agent(folder / "long.db", Model(), known=False, limits=UNHURRIED) as agent:
        for session in ("short", "long"):
            await surefoot_session(agent, session)
            await cycle(agent, session)
        while (await agent.state("long")).memory.folded < 1000:
            await cycle(agent, "long")
        early, late = await cycle(agent, "short"), await cycle(agent, "long")
    ratio = median(late) / median(early)
    return [Row("with a model: past turn 1,000 against the first fold", ratio, "<= 1.2")]


def multiply(db: Path, copies: int) -> None:
    """Fill a store with copies of its paused sessions. Making each would take an hour."""
    keys = {"sessions": ["id"], "turns": ["session_id"], "evidence": ["session_id"]}
    keys |= {"checkpoints": ["thread_id"], "pendings": ["id", "session_id"]}
    with closing(sqlite3.connect(db)) as store, store:
        for table, renamed in keys.items():
            columns = [row[1] for row in store.execute(f"PRAGMA table_info(surefoot_{table})")]
            values = ", ".join(f"{c} || '-' || n" if c in renamed else c for c in columns)
            store.execute(
                "WITH RECURSIVE copy(n) AS"
                f" (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < {copies})"
                f" INSERT INTO surefoot_{table} SELECT {values} FROM surefoot_{table}, copy"
            )


async def many_paused(folder: Path) -> list[Row]:
    stores = []
    for total in (1000, 100_000):
        agent = surefoot_agent(folder / f"{total}.db", Model(), known=True)
        asked = [await agent.send(f"s{n}", SURE_REQUEST, user_id=f"s{n}") for n in range(50)]
        for n in range(50):
            held = await agent.send(f"r{n}", SURE_REQUEST.replace("40", "400"), user_id=f"r{n}")
            await agent.confirm(f"r{n}", held.pending.id, user_id=f"r{n}")
        await agent.close()
        multiply(folder / f"{total}.db", total // 100 - 1)
        stores.append((agent, asked, [], []))
    for n in range(50):
        for agent, asked, resumes, pages in stores:
            resumes.append(
                await timed(agent.confirm(f"s{n}", asked[n].pending.id, user_id=f"s{n}"))
            )
            pages.append(await timed(agent.inbox()))
    for agent, *_ in stores:
        await agent.close()
    (_, _, *few), (_, _, *many) = stores
    return [
        Row(f"{what} among 100,000 paused against 1,000", median(large) / median(small), "<= 1.5")
        for what, small, large in zip(("resuming", "inbox page"), few, many, strict=True)
    ]


@contextmanager
def loop_holds():
    """How long each callback held the event loop: in all, and without the garbage collector."""
    whole, own, run_callback = [], [], asyncio.Handle._run
    collections = []  # when each began and ended

    def on_collection(phase, info):
        if phase == "start":
            collections.append([time.perf_counter(), math.inf])
        else:
            collections[-1][1] = time.perf_counter()

    def watched(handle):
        start, first = time.perf_counter(), max(len(collections) - 1, 0)
        run_callback(handle)
        end = time.perf_counter()
        # A collection in another thread may give the GIL back before its end is noted.
        overlaps = (min(ended, end) - max(began, start) for began, ended in collections[first:])
        whole.append(end - start)
        own.append(end - start - sum(max(overlap, 0) for overlap in overlaps))

    gc.callbacks.append(on_collection)
    with patch.object(asyncio.Handle, "_run", watched):
        yield whole, own
    gc.callbacks.remove(on_collection)


async def concurrent(folder: Path) -> list[Row]:
    model = Model()
    async with surefoot_agent(folder / "busy.db", model, known=False) as agent:
        await surefoot_session(agent, "warm")
        gc.collect()
        gc.freeze()  # as a server would after start-up, and here the peers' modules are loaded too
        alone = median([await timed(surefoot_session(agent, f"alone{n}")) for n in range(30)])
        model.seconds = 1
        with loop_holds() as (whole, own):
            start, cpu = time.perf_counter(), time.process_time()
            sessions = (surefoot_session(agent, f"s{n}") for n in range(500))
            replies = await asyncio.gather(*sessions, return_exceptions=True)
            seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    errors = sum(not isinstance(reply, str) or REPLY not in reply for reply in replies)
    return [
        Row("errors in 500 concurrent sessions", errors, "<= 0"),
        Row("longest hold of the event loop by one call, ms", max(own) * 1000, "<= 100"),
        Row("the same with garbage collection, ms", max(whole) * 1000),
        Row("throughput as a share of back-to-back sessions", 500 * alone / seconds),
        Row("share of one core in use", cpu / seconds),
    ]


async def long_message(folder: Path) -> list[Row]:
    most = Limits().max_message_chars
    texts = [
        (part * most)[:most] for part in (f"{REQUEST} on 3 May. ", "PO1001 坏了，退我四十元。")
    ]
    async with surefoot_agent(folder / "letters.db", Model(), known=True) as agent:
        with loop_holds() as (_, own):
            for text in texts * 2:
                await agent.send("s", text, user_id="s")
    return [Row("longest hold by a 20,000-character message, ms", max(own) * 1000, "<= 100")]


async def memory(folder: Path) -> list[Row]:
    def resident():
        gc.collect()
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    sizes = []
    async with surefoot_agent(folder / "many.db", Model(), known=True) as agent:
        for first in range(0, MEMORY_SESSIONS, 10):
            await asyncio.gather(*(surefoot_session(agent, f"s{first + n}") for n in range(10)))
            if first + 10 in (MEMORY_SESSIONS // 10, MEMORY_SESSIONS):
                sizes.append(resident())
    return [
        Row("resident MB after 20,000 sessions", sizes[1] / 1e6),
        Row("memory after 20,000 sessions against 2,000", sizes[1] / sizes[0], "<= 1.05"),
    ]


async def start_up(folder: Path) -> list[Row]:
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def seconds(*arguments):
        start, command = time.perf_counter(), [sys.executable, "-u", "-m", "surefoot", *arguments]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env
        ) as run:
            run.stdin.write(b"my coffee machine from PO1001 leaks, I'd like 40 back\n")
            run.stdin.close()
            if not run.stdout.readline():
                raise RuntimeError(f"{command} printed nothing")
            taken = time.perf_counter() - start
            run.stdout.read()
        return taken

    seconds("demo")  # the download, and compiled bytecode
    return [
        Row("seconds to `surefoot --help`", median(seconds("--help") for _ in range(5)), "<= 0.5"),
        Row("seconds to the demo's first reply", median(seconds("demo") for _ in range(3)), "<= 4"),
    ]
