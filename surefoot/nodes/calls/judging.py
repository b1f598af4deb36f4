"""Whether a result that came back is believed: default checks, then the tool's own."""

import asyncio

from surefoot.nodes.calls.backend import Backend
from surefoot.nodes.run import Run
from surefoot.policies.results import fault_in, is_sampled
from surefoot.state import AgentState, Call, Outcome


async def judge(state: AgentState, run: Run, call: Call, outcome: Outcome) -> Outcome:
    """A write that fails a check is `unknown`: the tool says that it did something."""
    contract = run.tools[call.tool]
    if code := fault_in(outcome.result, contract):
        return outcome.but(status="failed" if contract.read_only else "unknown", code=code)
    seed = [state.input.nonce, call.id]
    is_thorough = not contract.read_only or is_sampled(seed, run.limits.read_check_rate)
    roles = ["check", "verify", "recompute"] if is_thorough else ["check"]
    backend = Backend.of(state, run, call)
    found = await asyncio.gather(
        *(backend.examine(role, call, outcome.result) for role in roles if getattr(contract, role))
    )
    for objection in found:
        if objection.status != "ok":
            status = objection.status if contract.read_only else "unknown"
            return objection.but(status=status, result=outcome.result)
    return next((outcome.but(code=flag.code) for flag in found if flag.code), outcome)
