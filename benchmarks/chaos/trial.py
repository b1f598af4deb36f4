"""One contender on one store: the storm, the clearing up, and the count."""

import asyncio
import itertools
import math
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from benchmarks.chaos.customers import Customer, cast
from benchmarks.chaos.fleet import Case, Fleet, Setup, Unanswered
from benchmarks.chaos.shop import TOOLS

_CUSTOMERS_PER_WORKER = 5
_RANDOM_KILLS_PER_TRAP = 4
_VISITS = 3
_SWITCHED = "idempotent"
"""The tool that is switched off. It is the one whose writes may be tried again."""
_SURE_TO_PAY = ("confirms", "repeats_message_ids", "double_clicks", "clicks_and_types_yes")


@dataclass(frozen=True)
class Stalls:
    """How many tools hang, and how often a worker or else every connection is frozen."""

    hangs: int = 0
    freezes: int = 0
    freeze_connections: Callable[[], None] | None = None
    switches: bool = False
    """Whether a tool is switched off for the last third of the storm."""


class Trial:
    """The seed fixes the customers and the schedule of kills. Timing is the machine's."""

    def __init__(
        self, setup: Setup, sessions: int, workers: int, kills: int, seed: int, stalls: Stalls
    ) -> None:
        chance = random.Random(seed)
        self._setup, self._workers = setup, workers
        self._customers = cast(sessions, chance)
        # Each kill waits for a session to begin. The last tenth keeps workers busy for late ones.
        self._kills = sorted(
            (chance.uniform(0, 0.9 * sessions), chance.uniform(0, 0.05), chance.random())
            for _ in range(kills)
        )
        harms = ["kill"] * (kills // _RANDOM_KILLS_PER_TRAP) + ["hang"] * stalls.hangs
        self._traps, self._stalls = _traps(self._customers, harms, chance), stalls
        self._freezes = sorted(
            (chance.uniform(0, 0.8 * sessions), chance.random()) for _ in range(stalls.freezes)
        )
        self._begun = self._killed = self._frozen = 0
        self._cases: set[Case] = set()
        self._off_from = self._off_until = math.inf

    async def run(self, time_limit: float) -> dict[str, Any]:
        started = time.monotonic()
        self._setup.shop.create(self._traps)
        with closing(Fleet(self._setup, self._workers)) as fleet:
            await fleet.start()
            await fleet.call(0, "migrate")
            for customer in self._customers:
                customer.fleet = fleet
            with suppress(TimeoutError):  # whoever has not left by then counts as stuck
                async with asyncio.timeout(time_limit) as limit:
                    await self._storm(fleet)
                    await self._clear_up(fleet)
        seconds = round(time.monotonic() - started)
        return self._count(fleet) | {"seconds": seconds, "cut_short": limit.expired()}

    async def _storm(self, fleet: Fleet) -> None:
        async def play(customer: Customer) -> None:
            self._begun += 1
            await customer.play()

        async def kill() -> None:
            for after_sessions, delay, pick in self._kills:
                while self._begun < after_sessions:
                    await asyncio.sleep(0.005)
                await asyncio.sleep(delay)
                await fleet.kill_a_busy_worker(pick)
                self._killed += 1

        async def freeze() -> None:
            for after_sessions, pick in self._freezes:
                while self._begun < after_sessions:
                    await asyncio.sleep(0.005)
                self._frozen += 1
                if self._stalls.freeze_connections and self._frozen % 2:
                    self._stalls.freeze_connections()
                else:
                    await fleet.freeze_a_busy_worker(pick, 2 * self._setup.lease)

        async def switch_off() -> None:
            while self._begun < len(self._customers) * 2 / 3:
                await asyncio.sleep(0.005)
            await fleet.call(0, "switch", _SWITCHED, False)
            self._off_from = time.time()

        async with asyncio.TaskGroup() as tasks:
            if self._stalls.switches:
                tasks.create_task(switch_off())
            troubles = tasks.create_task(kill()), tasks.create_task(freeze())
            await self._each(self._customers, play)
            for trouble in troubles:
                trouble.cancel()

    async def _clear_up(self, fleet: Fleet) -> None:
        returning = self._customers
        if self._stalls.switches:
            # Its unpaid customers try again first, so that even a small run meets the switch.
            its_own = [c for c in returning if c.tool == _SWITCHED]
            await self._each(its_own, partial(Customer.come_back, visit=-1))
            self._off_until = time.time()
            await fleet.call(0, "switch", _SWITCHED, True)
        for visit in range(_VISITS):
            await self._staff(fleet)
            await self._each(returning, partial(Customer.come_back, visit=visit))
            returning = [c for c in returning if c.transcript and not c.transcript.refunded]
        await self._staff(fleet)
        for customer in self._customers:
            customer.transcript = None
        await self._each(self._customers, Customer.leave)
        waiting = {case.session for case in await fleet.call(0, "inbox")}
        for customer in self._customers:
            if customer.order in waiting:
                customer.trouble = "its case is still in the inbox"

    async def _staff(self, fleet: Fleet) -> None:
        for lane, case in enumerate(await fleet.call(0, "inbox")):
            self._cases.add(case)
            with suppress(Unanswered):  # it stays in the inbox, and counts as stuck
                await fleet.call(lane, "resolve", case)

    async def _each(
        self, customers: list[Customer], act: Callable[[Customer], Awaitable[None]]
    ) -> None:
        queue = iter(customers)

        async def line() -> None:
            for customer in queue:
                try:
                    await act(customer)
                except Unanswered as error:
                    customer.trouble = customer.trouble or str(error)

        await asyncio.gather(*(line() for _ in range(self._workers * _CUSTOMERS_PER_WORKER)))

    def _count(self, fleet: Fleet) -> dict[str, Any]:
        shop, by_order = self._setup.shop, {c.order: c for c in self._customers}
        paid, versions = shop.payments(), shop.versions()
        sprung = Counter(self._traps.values()) - Counter(shop.traps_left())
        phones = {order: shop.delivered(order) for order in by_order if self._setup.channel}
        verdicts = {
            o: c.faults(paid[o], versions.get(o, 0), phones.get(o)) for o, c in by_order.items()
        }
        tried = shop.tried_between(self._off_from, self._off_until)
        for order, found in verdicts.items():
            found["writes_while_off"] = order in tried and by_order[order].tool == _SWITCHED
        faults = {
            fault: [by_order[order] for order, found in verdicts.items() if found[fault]]
            for fault in verdicts[self._customers[0].order]
        }
        unknown = [by_order[c.session] for c in self._cases if c.kind == "unknown_outcome"]
        return {
            "sessions": len(self._customers),
            "requests": fleet.requests,
            "random_kills": self._killed,
            "aimed_kills": sprung["kill before"] + sprung["kill after"],
            "hung_tools": sprung["hang before"] + sprung["hang after"],
            "freezes": self._frozen,
            "met_the_switch": sum(customer.met_switch for customer in self._customers),
            "payments": sum(map(len, paid.values())),
            "deliveries": sum(len(set(got)) for got in phones.values()),
            "repeated_deliveries": sum(len(got) - len(set(got)) for got in phones.values()),
            "faults": {fault: len(hit) for fault, hit in faults.items()},
            "unknown_outcomes": len(unknown),
            "unknown_outcomes_by_tool": Counter(c.tool for c in unknown),
            "unknown_outcomes_by_fate": Counter(
                "asked again" if "again0" in c.answered else "had been paid" for c in unknown
            ),
            "handoffs": sum(case.kind == "handoff" for case in self._cases),
            "retries": fleet.retries,
            "details": {
                fault: {
                    "by_script": Counter(c.script for c in hit),
                    "by_tool": Counter(c.tool for c in hit),
                    "examples": [f"{c.order} {c.trouble or c.script}" for c in hit[:5]],
                }
                for fault, hit in faults.items()
                if hit
            },
        }


def _traps(customers: list[Customer], harms: list[str], chance: random.Random) -> dict[str, str]:
    """Kills and hangs at the worst moments, for each tool in turn, so that no run misses them."""
    free = [customer for customer in customers if customer.script in _SURE_TO_PAY]
    chance.shuffle(free)
    aims = itertools.cycle(itertools.product(("after", "before"), TOOLS))
    traps = {}
    for harm, (moment, tool) in zip(harms, aims, strict=False):
        if customer := next((c for c in free if c.tool == tool and c.order not in traps), None):
            traps[customer.order] = f"{harm} {moment}"
    return traps
