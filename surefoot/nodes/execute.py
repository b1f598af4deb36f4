"""`execute`: run the tool under its timeout. A write goes through the ledger."""

from surefoot.checkpoints.journal import Decision
from surefoot.nodes.calls.backend import Backend
from surefoot.nodes.calls.writes import write
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Observation


async def execute(state: AgentState, run: Run) -> Decision:
    call = state.calls[0]
    if call.confirmed:
        outcome = await write(state, run, call)
    elif run.tools[call.tool].read_only:
        outcome = await Backend.of(state, run, call).send(call)
    else:
        raise PermissionError(f"the write {call.tool} has no confirmation")
    state.observations.append(
        Observation(call_id=call.id, tool=call.tool, args=call.args, outcome=outcome)
    )
    return Decision(verdict="validate", reason=outcome.code or outcome.status)
