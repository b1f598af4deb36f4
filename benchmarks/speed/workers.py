"""Sessions a second on PostgreSQL with 1, 2 and 4 workers, and what each turn asks of it."""

import asyncio
import multiprocessing
import secrets
import time
from unittest.mock import patch

from benchmarks.scratch import scratch_schema
from benchmarks.speed.desk import Model, Row, surefoot_agent, surefoot_session

SECONDS, AT_ONCE = 6, 8


def work(url, ready, counts):
    async def customer(agent, until):
        done = 0
        while time.monotonic() < until:
            await surefoot_session(agent, secrets.token_hex(8))
            done += 1
        return done

    async def serve():
        async with surefoot_agent(url, Model(), known=True) as agent:
            await surefoot_session(agent, secrets.token_hex(8))
            ready.wait(120)
            start = time.monotonic()
            done = await asyncio.gather(*(customer(agent, start + SECONDS) for _ in range(AT_ONCE)))
            counts.put(sum(done) / (time.monotonic() - start))

    asyncio.run(serve())


async def throughput(server: str) -> list[Row]:
    import psycopg

    rows, spawn = [], multiprocessing.get_context("spawn")
    with scratch_schema(server, "speed") as url:
        for number in (1, 2, 4):
            ready, counts = spawn.Barrier(number), spawn.Queue()
            workers = [spawn.Process(target=work, args=(url, ready, counts)) for _ in range(number)]
            for worker in workers:
                worker.start()
            rate = sum(counts.get(timeout=180) for _ in workers)
            rows.append(Row(f"sessions a second on PostgreSQL, workers: {number}", rate))
            for worker in workers:
                worker.join()
        return rows + await _load(url, psycopg.Connection)


async def _load(url, connection) -> list[Row]:
    async with surefoot_agent(url, Model(), known=True) as agent:
        with (
            patch.object(
                connection, "execute", autospec=True, side_effect=connection.execute
            ) as sent,
            patch.object(
                connection, "transaction", autospec=True, side_effect=connection.transaction
            ) as begun,
        ):
            await surefoot_session(agent, "counted")
    return [
        Row("statements a turn, without BEGIN and COMMIT", sent.call_count / 2),
        Row("transactions a turn", begun.call_count / 2),
    ]
