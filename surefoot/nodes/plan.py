"""`plan`: name the next call: from the intent, else the plan cache, else the model."""

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.planning import Planner
from surefoot.execution.run import Run
from surefoot.state import Call


async def plan(conversation: Conversation, run: Run) -> Decision:
    state = conversation.state
    if not state.intent:
        return await Planner(conversation, run).advance()
    call = Call(id=f"intent.{state.step_count}", tool=state.intent, args=state.slots)
    conversation.agenda.add_call(call)
    return Decision(verdict="safety_check", reason="from_intent")
