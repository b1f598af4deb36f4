"""The phase and the status. Both are derived from the state, here and nowhere else."""

from typing import Literal, TypeAlias

from surefoot.checkpoints.journal import Verdict
from surefoot.state import AgentState, Status

Phase: TypeAlias = Literal["idle", "collecting", "confirming", "planning", "with_staff"]


def phase_of(state: AgentState) -> Phase:
    """What the conversation is waiting for."""
    if state.handoff:
        return "with_staff"
    if state.calls:
        return "confirming"
    if state.intent:
        return "collecting"
    if state.plan or (state.question and state.question.kind == "model"):
        return "planning"
    return "idle"


def status_of(state: AgentState, going_to: Verdict) -> Status:
    """The status after a step that goes on to this node."""
    if going_to == "ask_user":
        # A model's "anything else?" does not make a finished write unfinished.
        is_courtesy = state.reply.receipts and state.question and state.question.kind == "model"
        return "done" if is_courtesy else "need_user_input"
    if going_to == "escalate":
        return "escalated"
    if going_to == "end":
        return "error" if state.reply.failed else "done"
    return state.status if going_to == "pause" else "running"
