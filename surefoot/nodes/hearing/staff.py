"""Events that come from staff, or from the passing of time. None reads a customer's words."""

from surefoot.checkpoints.ledger import Entry
from surefoot.nodes.calls.judging import judge
from surefoot.nodes.calls.outcomes import note_success, offer_undo, tell_success
from surefoot.nodes.calls.writes import still_fits
from surefoot.nodes.moves import replies, tasks
from surefoot.nodes.moves.cases import hand_over, open_case
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Call, Case, Outcome


def case_named(state: AgentState) -> Case | None:
    return next((case for case in state.cases if case.pending.id == state.input.pending_id), None)


def withdraw(state: AgentState, run: Run, case: Case) -> None:
    state.cases.remove(case)
    run.tell(state, "withdrawn", action=case.pending.summary)


def drop_expired_reviews(state: AgentState, run: Run) -> None:
    for case in [case for case in state.cases if case.pending.expired(state.input.at)]:
        state.cases.remove(case)
        run.tell(state, "review_expired", action=case.pending.summary)


async def expire(state: AgentState, run: Run) -> str:
    if state.pending_confirm and state.pending_confirm.expired(state.input.at):
        run.services.telemetry.confirmations.add(1, {"surefoot.answer": "expired"})
        run.tell(state, "confirm_expired")
        tasks.drop_all(state)
    return "expired"


async def review(state: AgentState, run: Run) -> str:
    case, call = _take_case(state)
    if not state.input.verdict:
        run.tell(state, "rejected", action=case.pending.summary)
        _after_failure(state, run, case)
        return "rejected"
    tasks.put_aside(state)
    shown = case.pending.brief.reasons if case.pending.brief else []
    state.calls, state.completed = [call.but(waived=[*call.waived, *shown])], list(case.earlier)
    state.request = case.pending.brief.asked if case.pending.brief else ""
    run.tell(state, "approved")
    return "approved"


async def settle(state: AgentState, run: Run) -> str:
    case, call = _take_case(state)
    outcome = Outcome(status="ok" if state.input.verdict else "refused", code="settled_by_staff")
    _settled(state, run, case, call, outcome)
    return "happened" if state.input.verdict else "did_not_happen"


async def late(state: AgentState, run: Run) -> str:
    """A write that had timed out, or whose worker had stalled, has answered after all."""
    call, outcome = state.input.call, state.input.outcome
    assert call is not None
    assert outcome is not None
    is_done = outcome.status == "ok"
    if is_done and still_fits(run, call):
        outcome = await judge(state, run, call, outcome)
    for case in state.cases:
        if case.pending.kind == "unknown_outcome" and case.call and case.call.key == call.key:
            if outcome.status == "unknown":  # it failed the tool's checks
                run.recorder.add_evidence(call.tool, call.args, outcome, write=True)
                return "late_and_unclear"
            state.cases.remove(case)
            _settled(state, run, case, call, outcome)
            return "late_result"
    entry = await run.ask("ledger", "find", None, Entry, lambda: run.find_write(call.key))
    if entry.state == ("done" if is_done else "failed"):
        if outcome.status != "unknown":
            run.marks[call.key] = outcome
        run.recorder.add_evidence(call.tool, call.args, outcome, write=True)
        return "late_result_agrees"
    doubt = outcome.but(
        status="unknown",
        code="late_result",
        detail=f"the tool has since answered: {'ok' if is_done else 'refused'}",
    )
    run.marks[call.key] = doubt
    run.recorder.add_evidence(call.tool, call.args, doubt, write=True)
    open_case(state, run, "unknown_outcome", ["late_result_differs"], call, doubt)
    run.tell(state, "reopened", action=replies.action(state, run, call.tool, call.args))
    return "late_result_differs"


async def reply(state: AgentState, run: Run) -> str:
    return "staff_replied"


async def hand_back(state: AgentState, run: Run) -> str:
    state.cases = [case for case in state.cases if case.pending.kind != "handoff"]
    run.tell(state, "handed_back")
    return "handed_back"


def give_up(state: AgentState, run: Run) -> str:
    """The event has failed three times. Touch as little as can be, and fetch a person."""
    event = state.input
    if event.call and event.kind != "late":
        # Its write had been started. Whatever the tool answered was never checked.
        state.cases = [case for case in state.cases if case.pending.id != event.pending_id]
        run.marks[event.call.key] = outcome = Outcome(status="unknown", code="interrupted")
        open_case(state, run, "unknown_outcome", ["event_kept_failing"], event.call, outcome)
        run.tell(state, "unknown_outcome")
    elif event.kind != "message" and (case := case_named(state)):
        # The answer is used up though it was never carried out, so the case needs a new id.
        pending = case.pending.but(id=run.new_id(state, "again"))
        state.cases[state.cases.index(case)] = case.but(pending=pending)
    hand_over(state, run, "event_kept_failing")
    return "event_kept_failing"


def _take_case(state: AgentState) -> tuple[Case, Call]:
    case = case_named(state)
    if case is None or case.call is None:
        raise ValueError("the event answers no case that stands")
    state.cases.remove(case)
    return case, case.call


def _settled(state: AgentState, run: Run, case: Case, call: Call, outcome: Outcome) -> None:
    run.marks[call.key] = outcome
    run.recorder.add_evidence(call.tool, call.args, outcome, write=True)
    if outcome.status == "ok":
        note_success(state, run, call, outcome, is_write=True)
        tell_success(state, run, call, outcome)
    else:
        run.tell(state, "did_not_happen", action=case.pending.summary)
        _after_failure(state, run, case)


def _after_failure(state: AgentState, run: Run, case: Case) -> None:
    if case.earlier and not state.handoff:
        tasks.put_aside(state)
        state.completed = list(case.earlier)
        offer_undo(state, run)
