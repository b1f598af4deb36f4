"""Commands from staff, the backend and the clock, and messages that are left to staff."""

from surefoot.dialogue.commands import Command, Decide, LateResult, Settle
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import offer_undo, record_success, tell_outcome
from surefoot.state import ANSWER_TO_STAFF, COMPLETED, Approval, Call, Case, Outcome, UnderWay


def stay_silent(talk: Conversation, command: Command) -> str:
    """Leave the message to the person who has the session. No question is repeated."""
    if talk.state.question:
        talk.agenda.yield_to_staff(is_question=False)
    return "with_staff"


def note_message(talk: Conversation, command: Command) -> str:
    """Staff have written. The transcript holds their words."""
    state = talk.state
    asks = state.waiting.staff_wrote == "question" or any(
        mark in state.input.text for mark in "?？"
    )
    told = state.input.expects_answer
    talk.agenda.yield_to_staff(is_question=asks if told is None else told)
    return "staff_replied"


def pass_answer_on(talk: Conversation, command: Command) -> str:
    """Leave an answer to staff. The agent's own question waits until it is put again."""
    if talk.state.cases:
        talk.cases.mention(talk.state.cases[-1])
    else:
        talk.cases.open("handoff", [ANSWER_TO_STAFF])
    talk.agenda.yield_to_staff(is_question=False)
    talk.reply.say("answer_passed_on")
    return ANSWER_TO_STAFF


def hand_back(talk: Conversation, command: Command) -> str:
    """End the handoff."""
    talk.cases.close_handoffs()
    talk.agenda.ask_again()
    talk.reply.say("handed_back")
    return "handed_back"


def decide(talk: Conversation, command: Decide) -> str:
    """Answer a review. An approved write passes every gate again, with those codes waived."""
    case = talk.state.case(command.pending_id)
    call, brief = case.call, case.pending.brief
    if call is None or brief is None:
        raise ValueError("the case holds no call")
    if not command.approve:
        talk.cases.close(case)
        talk.reply.say("rejected", action=case.pending.summary)
        _tell_reason(talk, command)
        _offer_undo_of_earlier(talk, case)
        return "rejected"
    if command.args:
        # Neither the customer nor any other colleague has agreed to these terms.
        origin = "intent" if call.is_from_model else call.origin
        call = call.unapproved().with_review(proposed=call.review.proposed or call.args)
        call = call.with_consent(asked=None, confirmed=False).but(args=command.args, origin=origin)
    queue, codes = case.pending.queue, brief.reasons
    approval = Approval(by=command.by, at=talk.state.input.at, queue=queue, codes=codes)
    call = call.with_review(approvals=[*call.review.approvals, approval])
    if not command.args and len(so_far := call.review.approvers(codes, queue)) < brief.approvals:
        talk.cases.note_approval(case, call, brief.but(approved_by=so_far))
        return "approved_in_part"
    talk.cases.close(case)
    talk.agenda.begin(brief.asked)
    talk.agenda.add_call(call.with_review(waived=[*call.review.waived, *codes], was_held=True))
    talk.agenda.set_completed(case.earlier)
    talk.reply.say("other_terms" if command.args else "approved", action=case.pending.summary)
    _tell_reason(talk, command)
    return "terms_changed" if command.args else "approved"


def settle(talk: Conversation, command: Settle) -> str:
    """Close a case of unknown outcome, as staff have found it."""
    case, call = _take_case(talk, command.pending_id)
    outcome = Outcome(status="ok" if command.happened else "refused", code="settled_by_staff")
    _settled(talk, case, call, outcome)
    return "happened" if command.happened else "did_not_happen"


def take_late_result(talk: Conversation, command: LateResult) -> str:
    """Settle a write with its own late answer. If staff said otherwise, reopen its case."""
    call, outcome, recorder = command.call, command.outcome, talk.recorder
    if write := talk.state.accepted(call.key):
        if (
            outcome.code != COMPLETED
        ):  # It is a first try's answer, and the second has been reading.
            return "late_result_agrees"
        talk.cases.end_wait(write)
        _settled(talk, write, write.call, outcome)
        return COMPLETED if command.succeeded else "did_not_happen"
    if case := talk.state.unsettled(call.key):
        call = case.call or call
        if outcome.status == "unknown":  # The answer has failed the tool's checks.
            recorder.add_evidence(call.tool, call.args, outcome, write=True)
            return "late_and_unclear"
        talk.cases.close(case)
        _settled(talk, case, call, outcome)
        return "late_result"
    if command.ledger_agrees:
        if outcome.status not in ("unknown", "accepted"):
            recorder.marks[call.key] = outcome
        recorder.add_evidence(call.tool, call.args, outcome, write=True)
        return "late_result_agrees"
    detail = f"the tool has since answered: {'ok' if command.succeeded else 'refused'}"
    recorder.marks[call.key] = doubt = outcome.but(
        status="unknown", code="late_result", detail=detail
    )
    recorder.add_evidence(call.tool, call.args, doubt, write=True)
    talk.cases.open("unknown_outcome", ["late_result_differs"], call, doubt)
    talk.reply.say("reopened", action=talk.wording.action(call.tool, call.args))
    return "late_result_differs"


def expire(talk: Conversation, command: Command) -> str:
    """End a confirmation that nobody answered in time, with the requests behind it.

    A write that the backend never completed goes to staff.
    """
    if write := talk.state.accepted(talk.state.input.pending_id):
        _ask_staff_about(talk, write)
    shown = talk.state.pending_confirm
    if shown and shown.expired(talk.state.input.at):
        talk.recorder.count("confirmations", "expired")
        talk.reply.say("confirm_expired")
        talk.agenda.drop_all()
    return "expired"


def give_up(talk: Conversation, command: Command) -> str:
    """Fetch a person for an event that keeps failing, and touch as little else as can be."""
    event = talk.state.input
    answered = [case for case in talk.state.cases if case.pending.id == event.pending_id]
    if event.call and event.kind != "late":
        # Its write had been started, and whatever the tool answered was never checked.
        for case in answered:
            talk.cases.close(case)
        outcome = Outcome(status="unknown", code="interrupted")
        talk.recorder.marks[event.call.key] = outcome
        talk.cases.open("unknown_outcome", ["event_kept_failing"], event.call, outcome)
        talk.reply.say("unknown_outcome")
    elif event.kind != "message" and answered:
        talk.cases.renew(answered[0])
    talk.hand_over("event_kept_failing")
    return "event_kept_failing"


def _tell_reason(talk: Conversation, command: Decide) -> None:
    if command.reason:
        talk.reply.say("staff_reason", reason=command.reason)


def _take_case(talk: Conversation, pending_id: str | None) -> tuple[Case, Call]:
    case = talk.state.case(pending_id)
    if case.call is None:
        raise ValueError("the case holds no call")
    talk.cases.close(case)
    return case, case.call


def _ask_staff_about(talk: Conversation, write: UnderWay) -> None:
    call, detail = write.call, f"the backend accepted it as {write.reference}, and said no more"
    outcome = Outcome(status="unknown", code="never_completed", detail=detail)
    talk.recorder.marks[call.key] = outcome
    talk.cases.end_wait(write)
    talk.cases.open("unknown_outcome", [outcome.code], call, outcome)
    talk.reply.say("overdue", action=talk.wording.action(call.tool, call.args))


def _settled(talk: Conversation, case: Case | UnderWay, call: Call, outcome: Outcome) -> None:
    talk.recorder.marks[call.key] = outcome
    talk.recorder.add_evidence(call.tool, call.args, outcome, write=True)
    note = outcome.message if outcome.code == COMPLETED else ""
    if outcome.status == "ok":
        record_success(talk, call, outcome)
        tell_outcome(talk, call, outcome)
        talk.reply.add_once(note)
    elif outcome.status == "accepted":
        talk.reply.add(talk.cases.await_completion(call, outcome).message)
    else:
        if isinstance(case, Case):
            talk.reply.say("did_not_happen", action=case.pending.summary)
        else:
            talk.reply.say("not_completed", action=talk.wording.action(call.tool, call.args))
        talk.reply.add_once(note)
        _offer_undo_of_earlier(talk, case)
    if call.attempt.sent_for != talk.state.user_id:
        talk.agenda.check_again()


def _offer_undo_of_earlier(talk: Conversation, case: Case | UnderWay) -> None:
    # A procedure is resumed with the failure, and decides for itself.
    if case.earlier and not talk.state.handoff and case.call and not case.call.is_from_procedure:
        talk.agenda.put_aside()
        talk.agenda.set_completed(case.earlier)
        offer_undo(talk)
