"""`escalate`: pause for staff. The state's cases enter the inbox when the turn commits."""

from langgraph.types import interrupt

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.conversation import Conversation
from surefoot.execution.run import Run


async def escalate(conversation: Conversation, run: Run) -> Decision:
    # On resume this node runs again from the top, so nothing may come before the interrupt.
    conversation.receive(interrupt([case.pending.id for case in conversation.state.cases]))
    return Decision(verdict="perceive", reason="resumed")
