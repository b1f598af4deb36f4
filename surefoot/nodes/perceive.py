"""`perceive`: turn the event into an intent, slots or consent."""

from surefoot.checkpoints.journal import Decision
from surefoot.nodes.hearing import listening, staff
from surefoot.nodes.moves import tasks
from surefoot.nodes.run import Run
from surefoot.policies.memory import after_turn
from surefoot.state import AgentState

_HANDLERS = {
    "confirm": listening.press,
    "decline": listening.press,
    "review": staff.review,
    "settle": staff.settle,
    "reply": staff.reply,
    "hand_back": staff.hand_back,
    "expire": staff.expire,
    "late": staff.late,
}


async def perceive(state: AgentState, run: Run) -> Decision:
    last_lines = _begin_turn(state, run)
    if state.input.gave_up:
        return Decision(verdict="route", reason=staff.give_up(state, run))
    staff.drop_expired_reviews(state, run)
    if state.input.kind != "message":
        return Decision(verdict="route", reason=await _HANDLERS[state.input.kind](state, run))
    if state.intent and not state.calls:  # a deploy may have changed its tool
        tasks.set_intent(state, run, state.intent, state.slots)
    return await listening.hear(state, run, last_lines)


def _begin_turn(state: AgentState, run: Run) -> list[str]:
    last_lines = state.lines
    if run.services.models.has_any:
        reply = "\n".join([*last_lines, state.question.text if state.question else ""]).strip()
        event = state.input
        heard = event.text if event.kind == "message" else f"[{event.kind}] {event.text}".strip()
        state.memory = after_turn(state.memory, reply, heard)
    state.status, state.step_count, state.lines, state.receipts = "running", 0, [], []
    # Those of a finished request stay one turn longer, for the brief if a person is asked for.
    if not state.plan:
        state.observations = [
            seen for seen in state.observations[-3:] if seen.outcome.status != "ok"
        ]
    return last_lines
