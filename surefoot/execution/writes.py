"""Sending a write through the ledger, so that it is never sent twice by accident."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from surefoot.checkpoints.ledger import LedgerEntry, Write
from surefoot.checkpoints.repeats import Twins
from surefoot.execution.backend import Backend
from surefoot.execution.checks import examine
from surefoot.execution.rules import Ruling, run_rules
from surefoot.execution.run import Run
from surefoot.execution.sending import send_call
from surefoot.policies.repeats import fingerprint, same_values
from surefoot.state import AgentState, Call, Outcome
from surefoot.state.session import TOOL_DISABLED

VERIFIED = "verified"


async def find(run: Run, call: Call) -> LedgerEntry:
    """A write's row in the ledger."""
    return await run.ask("ledger", "find", None, LedgerEntry, lambda: run.ledger.find(call.key))


async def twins(state: AgentState, run: Run, call: Call) -> Twins:
    """The same write by the same user: when it lately went through, and whether it waits."""
    contract = run.services.tools[call.tool]
    if not contract.asks_for_consent:
        return Twins()
    since = (state.input.at - run.services.limits.repeat_window).timestamp()

    async def act() -> Twins:
        found = await run.ledger.twins(state, call.tool, fingerprint(contract, call.args), since)
        return found.but(waiting=[a for a in found.waiting if same_values(contract, a, call.args)])

    return await run.ask("ledger", "twins", None, Twins, act, optional=True)


@dataclass(frozen=True)
class Writer:
    """One confirmed write. `is_as_shown` says whether a ruling has the terms that were agreed."""

    state: AgentState
    run: Run
    call: Call
    is_as_shown: Callable[[Ruling], bool]
    switches: Sequence[str]

    async def send(self) -> Outcome:
        """Send the write, unless the ledger shows that it was sent or may not be."""
        run, call = self.run, self.call
        if not run.services.can_take(call):
            # A deploy came between a crash and its recovery. Only the ledger knows anything.
            return (await find(run, call)).outcome or Outcome(status="unknown", code="interrupted")
        backend = Backend.of(self.state, run, call)
        async with run.ledger.exclusive():
            entry = await self._start(backend)
            if entry.state == "overtaken":
                return Outcome(status="stale", code="rules_changed")
            if entry.state == "disabled":
                return Outcome(status="stale", code=TOOL_DISABLED)
            if entry.state in ("blocked", "under_way"):
                key = "already_waiting" if entry.state == "blocked" else "already_under_way"
                return Outcome(status="declined", code="unsettled", message=backend.say(key))
            if entry.outcome:
                return entry.outcome
            outcome = Outcome(status="failed", code="interrupted")
            if entry.state == "new":
                outcome = await send_call(backend, call)
            if outcome.status not in ("ok", "refused", "accepted"):
                outcome = await self._find_out(backend, outcome.but(status="unknown"))
            await run.ledger.finish(call, outcome)
            return outcome

    async def _is_permitted(self, backend: Backend) -> bool:
        """Whether the rules, run again, allow just the write that was confirmed."""
        ruling = await run_rules(backend)
        is_waived = not ruling.outstanding(self.call)
        return ruling.refusal is None and is_waived and self.is_as_shown(ruling)

    async def _is_disabled(self) -> bool:
        """A second try does not pass the ledger's own look at the switches."""

        async def act() -> LedgerEntry:
            is_off = (await self.run.switches(True)).keys() & self.switches
            return LedgerEntry(state="disabled" if is_off else "absent")

        entry = await self.run.ask("ledger", "switches", None, LedgerEntry, act, optional=True)
        return entry.state == "disabled"

    async def _start(self, backend: Backend) -> LedgerEntry:
        state, run, call = self.state, self.run, self.call
        contract, args = run.services.tools[call.tool], call.args
        bare, approvals = contract.bare(args), call.review.approvals
        mark = fingerprint(contract, args)
        row = Write(call.key, call.tool, args, bare, mark, approvals, self.switches)
        while True:
            entry = await run.ask(
                "ledger", "start", None, LedgerEntry, lambda: run.ledger.start(state, row)
            )
            if entry.state != "overtaken":
                return entry
            # Another session of this user wrote since the rules ran, so they must see that write.
            await run.ledger.catch_up()
            is_repeat = (await twins(state, run, call)).done_at > call.consent.twin_at
            if is_repeat or not await self._is_permitted(backend):
                return entry

    async def _find_out(self, backend: Backend, unknown: Outcome) -> Outcome:
        """Look for the write's effect; failing that, send it again if that is safe."""
        call, contract = self.call, self.run.services.tools[self.call.tool]

        async def landed() -> bool:
            if contract.verify is None:
                return False
            return (await examine(backend, "verify", call, None)).status == "ok"

        if await landed():
            return Outcome(status="ok", code=VERIFIED)
        # The first try may have used up a one-time code.
        if contract.secret or not (contract.idempotent and await self._is_permitted(backend)):
            return unknown
        if await self._is_disabled():
            return unknown
        self.run.recorder.add_evidence(call.tool, call.args, unknown, write=True)
        # A refusal of the second try says nothing about the first.
        if (again := await send_call(backend, call)).status in ("ok", "accepted"):
            return again
        return Outcome(status="ok", code=VERIFIED) if await landed() else unknown
