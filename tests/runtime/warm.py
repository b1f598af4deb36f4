"""Imported by the fork server, so that each worker inherits all that a first turn loads."""

import asyncio
import gc
import tempfile

import surefoot.checkpoints.postgres  # noqa: F401
from surefoot import Agent
from tests.runtime.desk import PLAIN, Bank, confirmed


async def _one_refund(folder):
    async with Agent(Bank(folder).tools(), db=":memory:", **PLAIN) as agent:
        await (await confirmed(agent)).say("yes")
    agent._db._threads.shutdown()  # no thread may be running at a fork


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(_one_refund(folder))
gc.freeze()
