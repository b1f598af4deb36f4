"""Sessions a second on PostgreSQL with 1, 2 and 4 workers, and what each turn asks of it."""

import asyncio
import multiprocessing
import secrets
import time
from unittest.mock import patch

from speed_desk import Model, Row, surefoot_agent, surefoot_session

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

    schema, rows = f"speed_{secrets.token_hex(4)}", []
    url = f"{server}{'&' if '?' in server else '?'}options=-csearch_path%3D{schema}"
    spawn = multiprocessing.get_context("spawn")
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE SCHEMA {schema}")
        try:
            for number in (1, 2, 4):
                ready, counts = spawn.Barrier(number), spawn.Queue()
                workers = [
                    spawn.Process(target=work, args=(url, ready, counts)) for _ in range(number)
                ]
                for worker in workers:
                    worker.start()
                rate = sum(counts.get(timeout=180) for _ in workers)
                rows.append(Row(f"sessions a second on PostgreSQL, workers: {number}", rate))
                for worker in workers:
                    worker.join()
            rows += await _load(url, psycopg.Connection)
        finally:
            admin.execute(f"DROP SCHEMA {schema} CASCADE")
    return rows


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
