"""`route`: choose to ask, call, answer or escalate, and guard `max_steps`."""

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.planning import Planner
from surefoot.dialogue.procedures import running as procedures
from surefoot.execution.run import Run
from surefoot.policies.loops import why_plan_ends
from surefoot.policies.routing import choose_route


async def route(talk: Conversation, run: Run) -> Decision:
    state, halted = talk.state, None
    if state.plan and not state.calls:
        halted = why_plan_ends(state.plan, state.request.observations, run.services.writes)
        if halted:
            Planner(talk, run).halt(halted)
    decision = await _next_move(talk, run)
    if decision.verdict == "plan" and state.step_count >= talk.limits.max_steps:
        run.recorder.count("halts", "max_steps")
        talk.hand_over("max_steps")
        decision = Decision(verdict="escalate", reason="max_steps")
    elif not state.calls:  # The calls of one model message are one step.
        talk.count_step()
    return decision.but(reason=halted) if halted else decision


async def _next_move(talk: Conversation, run: Run) -> Decision:
    state = talk.state
    while procedures.wake(talk) or _take_up_next(talk) or await procedures.proceed(talk, run):
        pass
    if state.question and not state.question.is_worded:
        await questions.ask_for_slot(talk, run)
        return await _next_move(talk, run)
    decision = choose_route(state)
    needs_question = decision.verdict == "ask_user" and not state.question
    if needs_question and not await questions.ask_for_slot(talk, run):
        return await _next_move(talk, run)
    return decision


def _take_up_next(talk: Conversation) -> bool:
    state = talk.state
    if not state.queued or state.is_busy or state.question:
        return False
    if state.queued[0].wants_person:
        talk.hand_over("customer_asked")
    else:
        talk.agenda.take_up()
    return True
