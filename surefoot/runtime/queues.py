"""Fair, in-process locks by name. They only spare the store from polling: the lease decides."""

import asyncio
from weakref import WeakValueDictionary


class Queues:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[tuple[int, str], asyncio.Lock] = WeakValueDictionary()

    def __getitem__(self, name: str) -> asyncio.Lock:
        # An agent may serve several event loops, and a lock belongs to one.
        return self._locks.setdefault((id(asyncio.get_running_loop()), name), asyncio.Lock())
