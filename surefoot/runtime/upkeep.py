"""Work that no customer sets off: sweeping and retention."""

from datetime import timedelta

from surefoot.checkpoints import arrivals, pendings, retention
from surefoot.errors import StoreError, SurefootError
from surefoot.runtime.worker import Worker
from surefoot.state import Event, Frozen


class Swept(Frozen):
    """How many abandoned events were finished, pauses expired and cases told to the host."""

    finished: int
    expired: int
    announced: int
    failed: list[str]
    """Sessions that could not be served. The log says why."""


async def sweep(worker: Worker) -> Swept:
    db, finished, expired, failed = worker.db, 0, 0, []

    def note(session_id: str, error: SurefootError) -> None:
        # One broken session must not keep the others waiting. A broken store stops them all.
        if isinstance(error, StoreError):
            raise error
        worker.services.telemetry.warn("sweep", error.__cause__ or error)
        failed.append(session_id)

    for session_id in await db.run(arrivals.abandoned):
        try:
            finished += await worker.finish_abandoned(session_id)
        except SurefootError as error:
            note(session_id, error)
    for pending in await db.run(pendings.expired):
        try:
            event = Event.new("expire", pending.id, pending_id=pending.id)
            await worker.submit(pending.session_id, None, event)
            expired += 1
        except SurefootError as error:
            note(pending.session_id, error)
    untold = await db.run(pendings.unannounced) if worker.on_escalation else []
    announced = [await worker.announce(pending) for pending in untold]
    return Swept(finished=finished, expired=expired, announced=sum(announced), failed=failed)


async def forget(worker: Worker, session_id: str) -> bool:
    await worker.finish_abandoned(session_id)  # it may hold a write that was started
    found = await worker.db.run(retention.forget, session_id)
    await worker.db.run(lambda db: db.scrub())
    return found


async def purge(worker: Worker, older_than: timedelta, ledger_older_than: timedelta | None) -> int:
    for age in (older_than, timedelta(0) if ledger_older_than is None else ledger_older_than):
        if not isinstance(age, timedelta) or age < timedelta(0):
            raise SurefootError(f"an age must be a timedelta that is not negative, not {age!r}")
    db = worker.db
    now = await db.run(lambda db: db.now())
    since = now - older_than.total_seconds()
    gone = [
        await db.run(retention.forget, idle, since) for idle in await db.run(retention.idle, since)
    ]
    if ledger_older_than is not None:
        await db.run(retention.drop_bare_rows, now - ledger_older_than.total_seconds())
    await db.run(lambda db: db.scrub())
    return sum(gone)
