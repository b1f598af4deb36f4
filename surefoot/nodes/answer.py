"""`answer`: hold a model's wording against the evidence, and end the turn."""

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.planning import Planner
from surefoot.execution.run import Run


async def answer(conversation: Conversation, run: Run) -> Decision:
    reason = (
        await Planner(conversation, run).deliver_draft() if conversation.state.plan else "template"
    )
    if conversation.state.handoff:
        return Decision(verdict="escalate", reason=reason)
    if reason == "reply_became_calls":
        return Decision(verdict="route", reason=reason, by="strong_model")
    # A reply that asks something waits for its answer like any other question.
    return Decision(verdict="ask_user" if conversation.state.question else "end", reason=reason)
