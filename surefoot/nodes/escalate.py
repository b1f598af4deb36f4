"""`escalate`: pause for staff. The state's cases enter the inbox when the turn commits."""

from langgraph.types import interrupt

from surefoot.checkpoints.journal import Decision
from surefoot.nodes.run import Run
from surefoot.state import AgentState


async def escalate(state: AgentState, run: Run) -> Decision:
    # On resume this node runs again from the top, so nothing may come before the interrupt.
    state.event = interrupt([case.pending.id for case in state.cases])
    return Decision(verdict="perceive", reason="resumed")
