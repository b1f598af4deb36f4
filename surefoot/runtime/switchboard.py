"""A worker's latest reading of the switches, which its turns share, and the switching itself."""

import asyncio
import time
from collections.abc import Mapping

from surefoot.checkpoints import switches
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.switches import Switch
from surefoot.errors import SurefootError
from surefoot.execution.services import Services
from surefoot.runtime.arguments import clean_text
from surefoot.state.session import Disabled
from surefoot.text.templates import Text, versions

_GOOD_FOR_SECONDS = 0.05
_WAIT_SECONDS = 5


class Switchboard:
    def __init__(self, services: Services, db: Database) -> None:
        self._services, self._db = services, db
        self._latest: tuple[float, float, Disabled] = (0, 0, {})
        """When the reading was asked for, when it came, and what it said."""

    def note(self, column: str | None, asked_at: float) -> None:
        """Keep a reading, unless a later one has overtaken it."""
        if asked_at >= self._latest[0]:
            self._latest = asked_at, time.monotonic(), switches.parsed(column)

    async def disabled(self, afresh: bool) -> Disabled:
        """The tools that are off. Steps that follow each other closely share one reading."""
        now = time.monotonic()
        if afresh or now - self._latest[1] > _GOOD_FOR_SECONDS:
            self.note(await self._db.run(switches.read), now)
        return self._latest[2]

    async def switch(self, tool: str, message: Text | None, by: str | None) -> Switch:
        """Switch a tool off with a message, which may be empty, or on with `None`."""
        tools = self._services.tools
        # A tool that a deploy has removed can still be switched on, ready for its return.
        if tool not in tools and tool not in await self.disabled(afresh=True):
            raise SurefootError(f"there is no tool {tool!r}; there are: {', '.join(tools)}")
        for text in versions(message or ""):
            if clean_text(text, self._services.limits) != text:
                raise SurefootError("the message has a character that can't be stored")
        words = dict(message) if isinstance(message, Mapping) else message
        switch = await self._db.run(switches.record, tool, words, by)
        await self.disabled(afresh=True)
        if message is not None and tool in tools:
            await self._wait_for_writes(None if tools[tool].is_procedure else tool)
        return switch

    async def _wait_for_writes(self, tool: str | None) -> None:
        """Give writes under way a moment to end. They need the store's threads for that."""
        began_by = await self._db.run(switches.let_writes_in)
        end = time.monotonic() + _WAIT_SECONDS
        while time.monotonic() < end and await self._db.run(switches.is_writing, tool, began_by):
            await asyncio.sleep(0.02)
