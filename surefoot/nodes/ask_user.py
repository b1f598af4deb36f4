"""`ask_user`: pause with a question or a confirmation."""

from langgraph.types import interrupt

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.conversation import Conversation
from surefoot.execution.run import Run


async def ask_user(conversation: Conversation, run: Run) -> Decision:
    # On resume this node runs again from the top, so nothing may come before the interrupt.
    conversation.receive(interrupt(conversation.state.question))
    return Decision(verdict="perceive", reason="resumed")
