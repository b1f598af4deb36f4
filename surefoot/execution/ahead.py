"""Answers that were fetched ahead of their step, so that reads can run side by side."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from surefoot.checkpoints.journal import Exchange
from surefoot.checkpoints.recorder import Notes
from surefoot.incidents import Failure
from surefoot.jsonable import canonical
from surefoot.state import Call


class Ahead:
    """Each step still asks its own questions, so the journal keeps the order of the calls."""

    def __init__(self) -> None:
        self._running: dict[str, asyncio.Task[Notes]] = {}
        self._ready: list[Exchange] = []

    async def turn_to(
        self, calls: Sequence[Call], fetch: Callable[[Call], Coroutine[Any, Any, Notes]]
    ) -> list[Failure]:
        """Begin these calls in order, unless there is only one. Returns the first's failures."""
        wanted = {canonical([call.id, call.tool, call.args]): call for call in calls}
        for key in self._running.keys() - wanted.keys():
            self._running.pop(key).cancel()
        first, *later = wanted or [""]
        for key in wanted if later else ():
            if key not in self._running:
                self._running[key] = asyncio.create_task(fetch(wanted[key]))
        notes = await self._running.pop(first) if first in self._running else Notes()
        self._ready = notes.exchanges
        return notes.failures

    def take(self, asked: Exchange) -> Exchange | None:
        """The answer to this question, if it was fetched."""
        for position, early in enumerate(self._ready):
            if (early.kind, early.name, early.input) == (asked.kind, asked.name, asked.input):
                return self._ready.pop(position)
        return None

    def cancel(self) -> None:
        """Stop whatever is still being fetched."""
        for task in self._running.values():
            task.cancel()
