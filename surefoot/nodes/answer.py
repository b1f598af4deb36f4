"""`answer`: word the reply, and hold it against the evidence."""

from surefoot.checkpoints.journal import Decision
from surefoot.nodes.planning import plans
from surefoot.nodes.run import Run
from surefoot.state import AgentState


async def answer(state: AgentState, run: Run) -> Decision:
    reason = await plans.deliver_draft(state, run) if state.plan else "template"
    if state.status == "running":
        state.status = "done"
    return Decision(verdict="end", reason=reason)
