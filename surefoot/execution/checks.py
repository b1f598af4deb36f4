"""Whether a result that came back is believed: default checks, then the tool's own."""

import asyncio
from typing import get_args

from surefoot.checkpoints.journal import Check
from surefoot.execution.backend import Backend
from surefoot.execution.run import Run
from surefoot.policies.results import fault_in, is_sampled
from surefoot.state import AgentState, Call, Outcome


async def check_result(state: AgentState, run: Run, call: Call, outcome: Outcome) -> Outcome:
    """The outcome after its checks. A write that fails one is `unknown`, since it may have run."""
    if not run.services.can_take(call):
        return outcome
    contract = run.services.tools[call.tool]
    code = fault_in(outcome.result, contract)
    # To a procedure, "there is none" is an answer to branch on.
    if code and (code, call.origin) != ("empty_result", "procedure"):
        return outcome.but(status="failed" if contract.read_only else "unknown", code=code)
    seed = [state.input.nonce, call.id]
    is_thorough = not contract.read_only or is_sampled(seed, run.services.limits.read_check_rate)
    roles: tuple[Check, ...] = get_args(Check) if is_thorough else ("check",)
    backend = Backend.of(state, run, call)
    found = await asyncio.gather(
        *(backend.examine(role, call, outcome.result) for role in roles if getattr(contract, role))
    )
    for objection in found:
        if objection.status != "ok":
            status = objection.status if contract.read_only else "unknown"
            return objection.but(status=status, result=outcome.result)
    return next((outcome.but(code=flag.code) for flag in found if flag.code), outcome)
