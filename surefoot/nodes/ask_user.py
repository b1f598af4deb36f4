"""`ask_user`: pause with a question or a confirmation."""

from langgraph.types import interrupt

from surefoot.checkpoints.journal import Decision
from surefoot.nodes.run import Run
from surefoot.state import AgentState


async def ask_user(state: AgentState, run: Run) -> Decision:
    # On resume this node runs again from the top, so nothing may come before the interrupt.
    state.event = interrupt(state.question)
    return Decision(verdict="perceive", reason="resumed")
