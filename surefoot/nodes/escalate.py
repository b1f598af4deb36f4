"""`escalate`: pause for staff. The state's cases enter the inbox when the turn commits."""

from langgraph.types import interrupt

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.conversation import Conversation
from surefoot.execution.run import Run


async def escalate(talk: Conversation, run: Run) -> Decision:
    # On resume this node runs again from the top, so nothing may come before the interrupt.
    talk.receive(interrupt([case.pending.id for case in talk.state.cases]))
    return Decision(verdict="perceive", reason="resumed")
