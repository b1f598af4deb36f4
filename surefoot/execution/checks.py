"""Whether a result that came back is believed: default checks, then the tool's own."""

import asyncio
from typing import Any, get_args

from surefoot.checkpoints.journal import Check
from surefoot.errors import DefinitionError
from surefoot.execution.backend import Backend
from surefoot.execution.run import Run
from surefoot.jsonable import Json
from surefoot.policies.results import agreement, fault_in, is_sampled
from surefoot.state import AgentState, Call, Outcome
from surefoot.tools.hooks import Hook


async def check_result(state: AgentState, run: Run, call: Call, outcome: Outcome) -> Outcome:
    """The outcome after its checks. A write that fails one is `unknown`, since it may have run."""
    if not run.services.can_take(call):
        return outcome
    contract = run.services.tools[call.tool]
    code = fault_in(outcome.result, contract)
    # To a procedure, "there is none" is an answer to branch on.
    if code and not (code == "empty_result" and call.is_from_procedure):
        return outcome.but(status="failed" if contract.read_only else "unknown", code=code)
    seed = [state.input.nonce, call.id]
    is_thorough = not contract.read_only or is_sampled(seed, run.services.limits.read_check_rate)
    roles: tuple[Check, ...] = get_args(Check) if is_thorough else ("check",)
    backend = Backend.of(state, run, call)
    found = await asyncio.gather(
        *(examine(backend, role, call, outcome.result) for role in roles if getattr(contract, role))
    )
    for objection in found:
        if objection.status != "ok":
            status = objection.status if contract.read_only else "unknown"
            return objection.but(status=status, result=outcome.result)
    return next((outcome.but(code=flag.code) for flag in found if flag.code), outcome)


async def examine(backend: Backend, role: Check, call: Call, result: Json) -> Outcome:
    """Run the tool's `check`, `verify` or `recompute` on a result."""
    hook: Hook = getattr(backend.contract, role)

    def judged(found: Any) -> Outcome:
        if role == "check":
            return Outcome(status="ok") if found is None else backend.refusal(found)
        if role == "verify":
            if not isinstance(found, bool):
                raise DefinitionError(f"verify must return a bool, not {type(found).__name__}")
            return Outcome(status="ok") if found else Outcome(status="failed", code="unverified")
        return {
            "agrees": Outcome(status="ok"),
            "close": Outcome(status="ok", code="recompute_close"),
            "differs": Outcome(status="failed", code="recompute_differs"),
        }[agreement(result, found)]

    async def act() -> Outcome:
        revived = None if result is None else backend.contract.result.revive(result)
        returned = (
            revived if result is None else backend.run.recorder.returned.get(call.id, revived)
        )
        try:
            outcome: Outcome = await backend.call(hook, judged, result=returned)
        except Exception as error:
            return backend.blame(hook, error).but(code=f"{role}_error")
        return outcome

    name = backend.contract.name
    return await backend.run.ask(role, name, backend.args, Outcome, act, version=hook.version)
