"""Where the work goes next. Routing chooses a kind of move; planning names the call."""

from surefoot.checkpoints.journal import Decision, Verdict
from surefoot.state import ANSWER_TO_STAFF, AgentState, Case


def choose_route(state: AgentState) -> Decision:
    """The next node for this state, and why."""
    verdict, reason = _route(state)
    return Decision(verdict=verdict, reason=reason)


def _route(state: AgentState) -> tuple[Verdict, str]:
    if state.waiting.staff_wrote and state.input.kind == "message":
        return "escalate", "handoff" if state.handoff else ANSWER_TO_STAFF
    if state.question:
        return "ask_user", f"{state.question.kind}_question"
    if state.calls:
        return "safety_check", "call_proposed"
    if state.handoff:
        return "escalate", "handoff"
    if state.missing_slots:
        # Rules look at what is known, so that nobody is asked for details and then refused.
        return "safety_check" if state.slots else "ask_user", "missing_slots"
    if state.intent:
        return "plan", "slots_complete"
    if state.plan and state.plan.draft is None:
        return "plan", "open_request"
    if case := case_in_view(state):
        return "escalate", case.pending.kind
    return "answer", "nothing_left"


def case_in_view(state: AgentState) -> Case | None:
    """The case that this turn is about: one it opened or spoke of, or any if it had no news."""
    for case in reversed(state.cases):
        if case.opened_by == state.input.nonce or not (state.reply.lines or state.plan):
            return case
    return state.handoff
