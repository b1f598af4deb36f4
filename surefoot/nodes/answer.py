"""`answer`: hold a model's wording against the evidence, and end the turn."""

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.planning import Planner
from surefoot.execution.run import Run


async def answer(talk: Conversation, run: Run) -> Decision:
    reason = await Planner(talk, run).deliver_draft() if talk.state.plan else "template"
    if talk.state.handoff:
        return Decision(verdict="escalate", reason=reason)
    # A reply that asks something waits for its answer like any other question.
    return Decision(verdict="ask_user" if talk.state.question else "end", reason=reason)
