"""A customer on a channel: what they send goes to `receive`, and what they read is delivered."""

import asyncio
from collections import defaultdict

from tests.runtime.desk import PATIENCE


class Phone:
    """An `on_message` function. It fails for the sessions in `dead`."""

    def __init__(self):
        self.got, self.dead, self.tries = defaultdict(list), set(), defaultdict(int)

    async def __call__(self, session, message):
        self.tries[session] += 1
        if session in self.dead:
            raise ConnectionError
        self.got[session].append(message)

    async def nth(self, count, session="s"):
        async with asyncio.timeout(PATIENCE):
            while len(self.got[session]) < count:
                await asyncio.sleep(0.005)
        return self.got[session][count - 1]


async def write(agent, *texts, session="s", **options):
    for text in texts:
        await agent.receive(session, text, user_id="u1", **options)


async def lines(agent, session="s"):
    return [(m.role, m.text) for m in await agent.messages(session, user_id="u1")]
