"""`route`: choose to ask, call, answer or escalate, and guard `max_steps`."""

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue import questions, switches
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.planning import Planner
from surefoot.execution.run import Run
from surefoot.policies.loops import why_plan_ends
from surefoot.policies.requests import wait_is_over
from surefoot.policies.routing import choose_route


async def route(conversation: Conversation, run: Run) -> Decision:
    state, halted = conversation.state, None
    if state.plan and not state.calls:
        seen, owes_words = state.request.observations, bool(state.reply.stand_ins)
        halted = why_plan_ends(state.plan, seen, run.services.writes, owes_words)
        if halted:
            Planner(conversation, run).halt(halted)
    decision = await _next_move(conversation, run)
    if decision.verdict == "plan" and state.step_count >= conversation.limits.max_steps:
        run.recorder.count("halts", "max_steps")
        conversation.hand_over("max_steps")
        decision = Decision(verdict="escalate", reason="max_steps")
    elif not state.calls:  # The calls of one model message are one step.
        conversation.count_step()
    return decision.but(reason=halted) if halted else decision


async def _next_move(conversation: Conversation, run: Run) -> Decision:
    state = conversation.state
    while not (disabled := switches.stops_request(conversation)) and (
        _wake(conversation) or _take_up_next(conversation) or await _proceed(conversation, run)
    ):
        pass
    if disabled:
        return Decision(verdict="safety_check", reason="request_disabled")
    if state.question and not state.question.is_worded:
        await questions.ask_for_slot(conversation, run)
        return await _next_move(conversation, run)
    decision = choose_route(state)
    needs_question = decision.verdict == "ask_user" and not state.question
    if needs_question and not await questions.ask_for_slot(conversation, run):
        return await _next_move(conversation, run)
    return decision


def _take_up_next(conversation: Conversation) -> bool:
    state = conversation.state
    if not state.queued or state.is_busy or state.question:
        return False
    if state.queued[0].wants_person:
        conversation.hand_over("customer_asked")
    else:
        conversation.agenda.take_up()
    return True


def _wake(conversation: Conversation) -> bool:
    """Resume a request that was parked on a write, once that write has ended.

    A confirmation that has been shown goes first, or its yes would land on another question.
    """
    state = conversation.state
    ahead = state.calls if state.is_busy or not state.queued else state.queued[0].calls
    if state.handoff or state.plan or any(call.asked for call in ahead):
        return False
    for request in state.waiting.parked:
        if not request.waits_for and wait_is_over(state, request):
            conversation.agenda.unpark(request)
            return True
    if not conversation.agenda.release_checked():
        return False
    if state.question and state.question.kind in ("open", "model"):
        conversation.agenda.ask_again()  # "What can I do for you?" must not hold the request up.
    return True


async def _proceed(conversation: Conversation, run: Run) -> bool:
    """Take one action of the procedure in hand, or start one that the request in hand needs."""
    if conversation.state.procedure is None and not conversation.services.needed:
        return False
    from surefoot.dialogue.procedures.running import proceed

    return await proceed(conversation, run)
