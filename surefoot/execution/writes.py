"""Sending a write through the ledger, so that it is never sent twice by accident."""

from surefoot.checkpoints.ledger import Entry, Write
from surefoot.checkpoints.repeats import Twins
from surefoot.execution.backend import Backend, Ruling
from surefoot.execution.run import Run
from surefoot.state import AgentState, Call, Outcome

VERIFIED = "verified"


async def write(state: AgentState, run: Run, call: Call) -> Outcome:
    """Send a confirmed write, unless the ledger shows that it was sent or may not be."""
    if not run.services.can_take(call):
        # A deploy came between a crash and its recovery. Only the ledger knows anything.
        return (await find(run, call)).outcome or Outcome(status="unknown", code="interrupted")
    backend = Backend.of(state, run, call)
    async with run.ledger.exclusive():
        entry = await _start(state, run, call, backend)
        if entry.state == "overtaken":
            return Outcome(status="stale", code="rules_changed")
        if entry.state == "blocked":
            message = run.services.phrasebook.say(state.language, "already_waiting")
            return Outcome(status="declined", code="unsettled", message=message)
        if entry.outcome:
            return entry.outcome
        outcome = Outcome(status="failed", code="interrupted")
        if entry.state == "new":
            outcome = await backend.send(call)
        if outcome.status not in ("ok", "refused"):
            outcome = await _find_out(run, call, backend, outcome.but(status="unknown"))
        await run.ledger.finish(call, outcome)
        return outcome


async def find(run: Run, call: Call) -> Entry:
    """A write's row in the ledger."""
    return await run.ask("ledger", "find", None, Entry, lambda: run.ledger.find(call.key))


async def twins(state: AgentState, run: Run, call: Call) -> Twins:
    """The same write by the same user: when it lately went through, and whether it waits."""
    contract = run.services.tools[call.tool]
    if contract.read_only:
        return Twins()
    since = (state.input.at - run.services.limits.repeat_window).timestamp()

    async def act() -> Twins:
        found = await run.ledger.twins(state, call.tool, contract.fingerprint(call.args), since)
        return found.but(waiting=[a for a in found.waiting if contract.is_same(a, call.args)])

    return await run.ask("ledger", "twins", None, Twins, act)


def _permits(ruling: Ruling, call: Call) -> bool:
    """Whether a ruling allows just the write that was confirmed."""
    same_terms = call.asked is not None and ruling.quote == call.asked.quote
    return ruling.refusal is None and same_terms and set(ruling.reviews) <= set(call.waived)


async def _start(state: AgentState, run: Run, call: Call, backend: Backend) -> Entry:
    contract = run.services.tools[call.tool]
    row = Write(
        call.key, call.tool, call.args, contract.bare(call.args), contract.fingerprint(call.args)
    )
    while True:
        entry = await run.ask("ledger", "start", None, Entry, lambda: run.ledger.start(state, row))
        if entry.state != "overtaken":
            return entry
        # Another session of this user wrote since the rules ran, so they must see that write.
        await run.ledger.catch_up()
        is_repeat = len((await twins(state, run, call)).done_at) > call.repeats
        if is_repeat or not _permits(await backend.rule(), call):
            return entry


async def _find_out(run: Run, call: Call, backend: Backend, unknown: Outcome) -> Outcome:
    """Look for the write's effect; failing that, send it again if that is safe."""
    contract = run.services.tools[call.tool]

    async def landed() -> bool:
        if contract.verify is None:
            return False
        return (await backend.examine("verify", call, None)).status == "ok"

    if await landed():
        return Outcome(status="ok", code=VERIFIED)
    if not (contract.idempotent and _permits(await backend.rule(), call)):
        return unknown
    run.recorder.add_evidence(call.tool, call.args, unknown, write=True)
    # A refusal of the second try says nothing about the first.
    if (again := await backend.send(call)).status == "ok":
        return again
    return Outcome(status="ok", code=VERIFIED) if await landed() else unknown
