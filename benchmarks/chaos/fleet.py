"""Worker processes that are replaced when they die, and a client that retries as a host would."""

import asyncio
import gc
import itertools
import multiprocessing
import os
import re
import signal
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from benchmarks.chaos.shop import Shop

_TRIES = 30
_PATIENCE = 90
_processes = multiprocessing.get_context("forkserver")


@dataclass(frozen=True)
class Setup:
    """What a worker needs. `module` has `desk(setup)`, which opens the calls that it serves."""

    module: str
    db: str
    shop: Shop
    lease: float
    ledger: bool = True
    channel: bool = False
    """Messages go in by `receive`, and replies come out by `on_message`."""
    version: int = 0
    """The second half of the workers run version 1."""


@dataclass(frozen=True)
class Question:
    id: str
    amount: int
    version: int = 0
    """The version of the desk whose words it has."""


@dataclass(frozen=True)
class Reply:
    question: Question | None = None
    stale: bool = False
    escalated: bool = False
    switched_off: bool = False


@dataclass(frozen=True)
class Transcript:
    """The customer's messages, and the amounts that the customer has been told were refunded."""

    said: list[str]
    refunded: list[int]
    replies: tuple[int, ...] = ()
    """The id of each message to the customer."""


@dataclass(frozen=True)
class Case:
    session: str
    id: str
    kind: str


class Unanswered(Exception):
    """A request failed, or its worker died."""


def preload(modules: list[str]) -> None:
    """Import these once, in the fork server, so that replacing a worker is cheap."""
    _processes.set_forkserver_preload(modules)


class Fleet:
    def __init__(self, setup: Setup, size: int) -> None:
        self.requests, self.is_channel = 0, setup.channel
        self.retries: Counter[str] = Counter()
        self._setups = [replace(setup, version=2 * place // size) for place in range(size)]
        self._workers = [_Worker(own) for own in self._setups]
        self._failed_starts = [0] * size

    async def start(self) -> None:
        async with asyncio.timeout(_PATIENCE):
            while len(self._ready()) < len(self._workers):
                await asyncio.sleep(0.01)

    async def call(self, lane: int, method: str, *args: object) -> Any:
        """Lanes next to each other reach different workers. A retry repeats the same ids."""
        self.requests += 1
        causes: Counter[str] = Counter()
        for attempt in range(_TRIES):
            try:
                async with asyncio.timeout(_PATIENCE):
                    while not (ready := self._ready()):
                        await asyncio.sleep(0.01)
                    return await ready[(lane + attempt) % len(ready)].call(method, args)
            except TimeoutError:  # not retried: a hang that a retry hides is still a fault
                raise Unanswered(f"{method} hung for {_PATIENCE} s") from None
            except Unanswered as error:
                self.retries[re.sub(r"\d+", "N", str(error))] += 1
                causes[str(error)[:40]] += 1
                await asyncio.sleep(0.02 * (attempt + 1))
        raise Unanswered(f"{method} got no answer in {_TRIES} tries: {dict(causes)}")

    async def kill_a_busy_worker(self, pick: float) -> None:
        (await self._busy(pick)).kill()

    async def freeze_a_busy_worker(self, pick: float, seconds: float) -> None:
        """Stop its process, and so its connections, wherever it is."""
        worker = await self._busy(pick)
        worker.send_signal(signal.SIGSTOP)
        try:
            await asyncio.sleep(seconds)
        finally:
            worker.send_signal(signal.SIGCONT)

    async def _busy(self, pick: float) -> "_Worker":
        while not (busy := [worker for worker in self._ready() if worker.waiting]):
            await asyncio.sleep(0.002)
        return busy[int(pick * len(busy))]

    def close(self) -> None:
        for worker in self._workers:
            worker.bury()

    def _ready(self) -> list["_Worker"]:
        for place, worker in enumerate(self._workers):
            if not worker.pipe.closed:
                continue
            # A freeze can catch a worker as it opens its store, so it gets three tries.
            self._failed_starts[place] = 0 if worker.has_started else self._failed_starts[place] + 1
            if self._failed_starts[place] > 2:
                raise RuntimeError("a worker could not start: its traceback is above")
            self._workers[place] = _Worker(self._setups[place])
        return [worker for worker in self._workers if worker.has_started and not worker.is_killed]


class _Worker:
    def __init__(self, setup: Setup) -> None:
        self.has_started = self.is_killed = False
        self.waiting: dict[int, asyncio.Future[Any]] = {}
        self._numbers = itertools.count()
        self.pipe, theirs = _processes.Pipe()
        self._process = _processes.Process(target=_work, args=(setup, theirs), daemon=True)
        self._process.start()
        theirs.close()
        asyncio.get_running_loop().add_reader(self.pipe, self._receive)

    async def call(self, method: str, args: tuple[object, ...]) -> Any:
        number = next(self._numbers)
        self.waiting[number] = asyncio.get_running_loop().create_future()
        try:
            with suppress(OSError):  # it has just died, and `_receive` is about to say so
                self.pipe.send((number, method, args))
            answer = await self.waiting[number]
        finally:
            del self.waiting[number]
        if isinstance(answer, Unanswered):
            raise answer
        return answer

    def kill(self) -> None:
        self.is_killed = True
        self._process.kill()

    def send_signal(self, number: int) -> None:
        if self._process.pid and self._process.is_alive():
            os.kill(self._process.pid, number)

    def bury(self) -> None:
        if self.pipe.closed:
            return
        asyncio.get_running_loop().remove_reader(self.pipe)
        self.pipe.close()
        self.kill()
        self._process.join()
        for number in self.waiting:
            self._answer(number, Unanswered("worker died"))

    def _receive(self) -> None:
        try:
            message = self.pipe.recv()
        except (EOFError, OSError):
            self.bury()
            return
        if message == "started":
            self.has_started = True
        else:
            self._answer(*message)

    def _answer(self, number: int, answer: object) -> None:
        if (future := self.waiting.get(number)) and not future.done():
            future.set_result(answer)


def _work(setup: Setup, pipe: Connection) -> None:
    gc.freeze()  # or the first collection copies every page shared with the fork server
    asyncio.run(_serve(setup, pipe))


async def _serve(setup: Setup, pipe: Connection) -> None:
    async def answer(number: int, method: str, args: tuple[object, ...]) -> None:
        try:
            result = await getattr(desk, method)(*args)
        except Exception as error:
            result = Unanswered(f"{type(error).__name__}: {error}"[:200])
        pipe.send((number, result))

    def receive() -> None:
        try:
            tasks.create_task(answer(*pipe.recv()))
        except (EOFError, OSError):
            os._exit(0)  # the benchmark has gone

    async with import_module(setup.module).desk(setup) as desk, asyncio.TaskGroup() as tasks:
        asyncio.get_running_loop().add_reader(pipe, receive)
        pipe.send("started")
        await asyncio.Future()
