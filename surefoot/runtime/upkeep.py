"""Work that no message starts: warming up, sweeping and retention."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Iterable
from datetime import timedelta
from typing import TypeVar

from surefoot.checkpoints import arrivals, completions, pendings, retention
from surefoot.checkpoints.completions import Completion
from surefoot.errors import DefinitionError, StoreError, SurefootError
from surefoot.execution.services import Services
from surefoot.policies.privacy import impersonal
from surefoot.runtime.late_results import deliver
from surefoot.runtime.worker import Worker
from surefoot.state import Args, Event, Frozen, Pending

T = TypeVar("T")

_AT_ONCE = 32
_SCRUB_SECONDS = 5.0
_WAITS_FOR_DELIVERIES = 5


class Swept(Frozen):
    """How many abandoned events were finished, pauses expired and cases told to the host."""

    finished: int
    expired: int
    announced: int
    delivered: int = 0
    """How many deliveries this process made meanwhile."""
    failed: list[str]
    """Sessions that could not be served. The log says why."""


async def sweep(worker: Worker) -> Swept:
    """Finish abandoned events, expire old pauses, and tell the host of cases that it missed."""
    db, failed, delivered = worker.db, [], worker.deliveries.delivered

    async def serve(session_id: str, work: Awaitable[T]) -> T | None:
        # One broken session must not keep the others waiting. A broken store stops them all.
        try:
            return await work
        except StoreError:
            raise
        except SurefootError as error:
            worker.services.telemetry.warn("sweep", error.__cause__ or error)
            failed.append(session_id)
            return None

    async def finish(session_id: str) -> int:
        return await serve(session_id, worker.finish_abandoned(session_id, is_patient=True)) or 0

    async def complete(completion: Completion) -> int:
        return bool(
            await serve(completion.session_id or "", deliver(db, worker.submit, completion))
        )

    async def expire(due: tuple[str, str]) -> int:
        session_id, key = due
        event = Event.new("expire", key, pending_id=key)
        return bool(await serve(session_id, worker.submit(session_id, None, event)))

    finished = await _total(finish, await db.run(arrivals.abandoned))
    finished += await _total(complete, await db.run(completions.ready))
    ttl = worker.services.limits.accepted_ttl.total_seconds()
    await db.run(completions.drop_unmatched, ttl)
    lapsed = [(pending.session_id, pending.id) for pending in await db.run(pendings.expired)]
    expired = await _total(expire, [*lapsed, *await db.run(completions.overdue, ttl)])
    expired += await db.run(retention.escalate_overdue, ttl)
    retries = await worker.deliveries.start_due()
    announced = await _announce(worker)
    if retries:  # One that hangs goes on in the background.
        await asyncio.wait(retries, timeout=_WAITS_FOR_DELIVERIES)
    delivered = worker.deliveries.delivered - delivered
    return Swept(
        finished=finished, expired=expired, announced=announced, delivered=delivered, failed=failed
    )


async def _announce(worker: Worker) -> int:
    unannounced = await worker.db.run(pendings.unannounced) if worker.on_escalation else []
    if len(unannounced) > _AT_ONCE:
        # Unshuffled, the same few cases that hang would use up every sweep's time.
        random.shuffle(unannounced)
    deadline = time.monotonic() + worker.services.limits.tool_timeout

    async def announce(pending: Pending) -> int:
        return time.monotonic() < deadline and await worker.announce(pending)

    return await _total(announce, unannounced)


async def _total(count: Callable[[T], Awaitable[int]], items: Iterable[T]) -> int:
    """Work on several items at once, so that a slow one holds up no other."""
    waiting = iter(items)

    async def lane() -> int:
        return sum([await count(item) for item in waiting])

    lanes = [asyncio.create_task(lane()) for _ in range(_AT_ONCE)]
    try:
        return sum(await asyncio.gather(*lanes))
    finally:
        for task in lanes:
            task.cancel()


async def forget(worker: Worker, session_ids: Iterable[str]) -> int:
    """Forget these sessions, and return how many of them there were."""
    gone = 0
    try:
        for session_id in session_ids:
            # An abandoned turn may hold a write that was started.
            await worker.finish_abandoned(session_id)
            gone += await worker.db.run(retention.forget, session_id)
    finally:
        await _scrub(worker)
    return gone


async def purge(worker: Worker, older_than: timedelta, ledger_older_than: timedelta | None) -> int:
    """Forget the sessions that have been idle this long, and return how many."""
    db = worker.db
    now = await db.run(lambda db: db.now())
    since = now - older_than.total_seconds()
    gone = [
        await db.run(retention.forget, idle, since) for idle in await db.run(retention.idle, since)
    ]
    if ledger_older_than is not None:
        await db.run(retention.drop_bare_rows, now - ledger_older_than.total_seconds())
    await _scrub(worker)
    return sum(gone)


async def _scrub(worker: Worker) -> None:
    """Remove what is left of forgotten sessions, or raise if some of it has to stay for now."""

    def of_tool(tool: str, args: Args) -> tuple[Args, bool]:
        contract = worker.services.tools.get(tool)
        kept = impersonal(args, contract.parameters if contract else {})
        return kept, contract is not None and kept.keys() >= contract.parameters.keys()

    while await worker.db.run(retention.screen, of_tool):
        pass
    deadline = time.monotonic() + _SCRUB_SECONDS
    while not await worker.db.run(lambda db: db.scrub()):
        if time.monotonic() > deadline:
            raise StoreError(
                "the sessions are deleted, but not yet scrubbed from the SQLite files, because "
                "another program is reading them. Repeat the call when it has finished."
            )
        await asyncio.sleep(0.2)


async def warm_up(services: Services, prepare: Callable[[], None], *, is_bounded: bool) -> None:
    """Train the intent classifier. If the host's embeddings are down, a message tries again."""
    try:
        async with asyncio.timeout(services.limits.model_timeout if is_bounded else None):
            await services.caller.in_thread(prepare)
    except DefinitionError:
        raise
    except Exception as error:
        services.telemetry.warn("embeddings", error)
