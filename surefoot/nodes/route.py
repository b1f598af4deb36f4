"""`route`: choose to ask, call, answer or escalate, and guard `max_steps`."""

from surefoot.checkpoints.journal import Decision
from surefoot.nodes.moves import questions, tasks
from surefoot.nodes.moves.cases import hand_over
from surefoot.nodes.planning import plans
from surefoot.nodes.run import Run
from surefoot.policies.loops import why_plan_ends
from surefoot.policies.routing import choose_route
from surefoot.state import AgentState


async def route(state: AgentState, run: Run) -> Decision:
    halted = _end_finished_plan(state, run)
    decision = await _next_move(state, run)
    if decision.verdict == "plan" and state.step_count >= run.limits.max_steps:
        run.services.telemetry.halts.add(1, {"surefoot.reason": "max_steps"})
        hand_over(state, run, "max_steps")
        decision = Decision(verdict="escalate", reason="max_steps")
    elif not state.calls:  # the calls of one model message are one step
        state.step_count = min(state.step_count + 1, run.limits.max_steps)
    if decision.verdict in ("ask_user", "escalate"):
        state.status = "need_user_input" if decision.verdict == "ask_user" else "escalated"
    return decision.but(reason=halted) if halted else decision


def _end_finished_plan(state: AgentState, run: Run) -> str | None:
    if state.plan is None or state.calls:
        return None
    if reason := why_plan_ends(state.plan, state.observations, run.services.writes):
        plans.halt(state, run, reason)
    return reason


async def _next_move(state: AgentState, run: Run) -> Decision:
    while state.queued and not (tasks.is_busy(state) or state.question):
        if state.queued[0].wants_person:
            hand_over(state, run, "customer_asked")
        else:
            tasks.take_up(state, run)
    decision = choose_route(state)
    needs_question = decision.verdict == "ask_user" and not state.question
    if needs_question and not await questions.ask_for_slot(state, run):
        return await _next_move(state, run)
    return decision
