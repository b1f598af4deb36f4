"""Commands from staff, the backend and the clock, and messages that are left to staff."""

from surefoot.dialogue.commands import Command, Decide, LateResult, Settle
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import offer_undo, record_success, tell_outcome
from surefoot.state import ANSWER_TO_STAFF, COMPLETED, Approval, Args, Call, Case, Outcome, UnderWay
from surefoot.state.session import TAKEN_OVER, UNDELIVERED
from surefoot.text.punctuation import asks


def stay_silent(conversation: Conversation, command: Command) -> str:
    """Leave the message to the person who has the session. No question is repeated."""
    if conversation.state.question:
        conversation.agenda.yield_to_staff(is_question=False)
    return "with_staff"


def note_message(conversation: Conversation, command: Command) -> str:
    """Staff have written. The transcript holds their words. Their own offer is put again."""
    state = conversation.state
    is_question = state.waiting.staff_wrote == "question" or asks(state.input.text)
    told = state.input.expects_answer
    is_question = is_question if told is None else told
    if state.is_offer_shown and not (is_question or state.handoff):
        conversation.agenda.put_again()
    else:
        conversation.agenda.yield_to_staff(is_question=is_question)
    return "staff_replied"


def pass_answer_on(conversation: Conversation, command: Command) -> str:
    """Leave an answer to staff. The agent's own question waits until it is put again."""
    if conversation.state.cases:
        conversation.cases.mention(conversation.state.cases[-1])
    else:
        conversation.cases.open("handoff", [ANSWER_TO_STAFF])
    # If it was sent before their question was shown, the answer has still to come.
    state = conversation.state
    is_open = state.waiting.staff_wrote == "question" and state.input.is_early
    if state.is_offer_shown and not is_open:
        conversation.agenda.put_again()
    else:
        conversation.agenda.yield_to_staff(is_question=is_open)
    conversation.reply.say("answer_passed_on")
    return ANSWER_TO_STAFF


def report_undelivered(conversation: Conversation, command: Command) -> str:
    """Open a case for what could not be delivered, unless one is open. The agent carries on."""
    briefs = [case.pending.brief for case in conversation.state.cases]
    if not any(brief and brief.reasons == [UNDELIVERED] for brief in briefs):
        conversation.cases.open("handoff", [UNDELIVERED], is_about_message=True)
    return UNDELIVERED


def take_over(conversation: Conversation, command: Command) -> str:
    """Stop all work, and leave the conversation to staff. Only a customer who wrote is answered."""
    conversation.cases.keep_with_staff()
    conversation.hand_over(TAKEN_OVER)
    if conversation.state.input.is_from_customer:
        conversation.reply.say("handoff")
    return TAKEN_OVER


def hand_back(conversation: Conversation, command: Command) -> str:
    """End the handoff."""
    conversation.cases.close_handoffs()
    conversation.agenda.ask_again()
    conversation.reply.say("handed_back")
    return "handed_back"


def decide(conversation: Conversation, command: Decide) -> str:
    """Answer a review. An approved write passes every gate again, with those codes waived."""
    state = conversation.state
    if command.args and state.offer and state.offer.key == command.pending_id:
        return _offer_anew(conversation, command, state.offer, command.args)
    case = state.case(command.pending_id)
    call, brief = case.call, case.pending.brief
    if call is None or brief is None:
        raise ValueError("the case holds no call")
    queue, codes = case.pending.queue, brief.reasons
    untold = [a.reason for a in call.review.approvals if (a.queue, a.codes) == (queue, codes)]
    if not command.approve:
        conversation.cases.close(case)
        conversation.reply.say("rejected", action=case.pending.summary)
        _tell_reasons(conversation, *untold, command.reason)
        _offer_undo_of_earlier(conversation, case)
        return "rejected"
    if command.args:
        # Neither the customer nor any other colleague has agreed to these terms.
        origin = "intent" if call.is_from_model else call.origin
        call = call.unapproved().with_review(proposed=call.review.proposed or call.args)
        call = call.with_consent(asked=None, confirmed=False).but(args=command.args, origin=origin)
    given = call.review.approvals
    approval = Approval(by=command.by, at=state.input.at, queue=queue, codes=codes)
    call = call.with_review(approvals=[*given, approval])
    if not command.args and len(so_far := call.review.approvers(codes, queue)) < brief.approvals:
        call = call.with_review(approvals=[*given, approval.but(reason=command.reason)])
        conversation.cases.note_approval(case, call, brief.but(approved_by=so_far))
        return "approved_in_part"
    conversation.cases.close(case)
    conversation.agenda.begin(brief.asked)
    conversation.agenda.add_call(
        call.with_review(waived=[*call.review.waived, *codes], was_held=True)
    )
    conversation.agenda.set_completed(case.earlier)
    conversation.reply.say(
        "other_terms" if command.args else "approved", action=case.pending.summary
    )
    _tell_reasons(conversation, *untold, command.reason)
    return "terms_changed" if command.args else "approved"


def _offer_anew(conversation: Conversation, command: Decide, offer: Call, args: Args) -> str:
    """Replace an offer. The new terms have only this colleague's approval."""
    approval = offer.review.approvals[-1].but(by=command.by, at=conversation.state.input.at)
    offer = offer.with_consent(asked=None).with_review(approvals=[approval], was_held=True)
    conversation.agenda.update_call(offer.but(args=args))
    conversation.agenda.ask_again()
    conversation.reply.say("new_offer")
    _tell_reasons(conversation, command.reason)
    return "terms_changed"


def settle(conversation: Conversation, command: Settle) -> str:
    """Close a case of unknown outcome, as staff have found it."""
    case, call = _take_case(conversation, command.pending_id)
    outcome = Outcome(status="ok" if command.happened else "refused", code="settled_by_staff")
    _settled(conversation, case, call, outcome)
    return "happened" if command.happened else "did_not_happen"


def take_late_result(conversation: Conversation, command: LateResult) -> str:
    """Settle a write with its own late answer. If staff said otherwise, reopen its case."""
    call, outcome, recorder = command.call, command.outcome, conversation.recorder
    if write := conversation.state.accepted(call.key):
        if (
            outcome.code != COMPLETED
        ):  # It is a first try's answer, and the second has been reading.
            return "late_result_agrees"
        conversation.cases.end_wait(write)
        _settled(conversation, write, write.call, outcome)
        return COMPLETED if command.succeeded else "did_not_happen"
    if case := conversation.state.unsettled(call.key):
        call = case.call or call
        if outcome.status == "unknown":  # The answer has failed the tool's checks.
            recorder.add_evidence(call.tool, call.args, outcome, write=True)
            return "late_and_unclear"
        conversation.cases.close(case)
        _settled(conversation, case, call, outcome)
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
    conversation.cases.open("unknown_outcome", ["late_result_differs"], call, doubt)
    conversation.reply.say("reopened", action=conversation.wording.action(call.tool, call.args))
    return "late_result_differs"


def expire(conversation: Conversation, command: Command) -> str:
    """End a confirmation that nobody answered in time, with the requests behind it.

    A write that the backend never completed goes to staff.
    """
    if write := conversation.state.accepted(conversation.state.input.pending_id):
        _ask_staff_about(conversation, write)
    shown = conversation.state.pending_confirm
    if shown and shown.expired(conversation.state.input.at):
        conversation.recorder.count("confirmations", "expired")
        conversation.reply.say("confirm_expired")
        conversation.agenda.drop_all()
    return "expired"


def give_up(conversation: Conversation, command: Command) -> str:
    """Fetch a person for an event that keeps failing, and touch as little else as can be."""
    event = conversation.state.input
    answered = [case for case in conversation.state.cases if case.pending.id == event.pending_id]
    if event.call and event.kind != "late":
        # Its write had been started, and whatever the tool answered was never checked.
        for case in answered:
            conversation.cases.close(case)
        outcome = Outcome(status="unknown", code="interrupted")
        conversation.recorder.marks[event.call.key] = outcome
        conversation.cases.open("unknown_outcome", ["event_kept_failing"], event.call, outcome)
        conversation.reply.say("unknown_outcome")
    elif event.kind != "message" and answered:
        conversation.cases.renew(answered[0])
    conversation.hand_over("event_kept_failing")
    return "event_kept_failing"


def _tell_reasons(conversation: Conversation, *reasons: str) -> None:
    for reason in filter(None, reasons):
        conversation.reply.add_once(conversation.wording("staff_reason", reason=reason))


def _take_case(conversation: Conversation, pending_id: str | None) -> tuple[Case, Call]:
    case = conversation.state.case(pending_id)
    if case.call is None:
        raise ValueError("the case holds no call")
    conversation.cases.close(case)
    return case, case.call


def _ask_staff_about(conversation: Conversation, write: UnderWay) -> None:
    call, detail = write.call, f"the backend accepted it as {write.reference}, and said no more"
    outcome = Outcome(status="unknown", code="never_completed", detail=detail)
    conversation.recorder.marks[call.key] = outcome
    conversation.cases.end_wait(write)
    conversation.cases.open("unknown_outcome", [outcome.code], call, outcome)
    conversation.reply.say("overdue", action=conversation.wording.action(call.tool, call.args))


def _settled(
    conversation: Conversation, case: Case | UnderWay, call: Call, outcome: Outcome
) -> None:
    conversation.recorder.marks[call.key] = outcome
    conversation.recorder.add_evidence(call.tool, call.args, outcome, write=True)
    note = outcome.message if outcome.code == COMPLETED else ""
    if outcome.status == "ok":
        record_success(conversation, call, outcome)
        tell_outcome(conversation, call, outcome)
        conversation.reply.add_once(note)
    elif outcome.status == "accepted":
        conversation.reply.add(conversation.cases.await_completion(call, outcome).message)
    else:
        if isinstance(case, Case):
            conversation.reply.say("did_not_happen", action=case.pending.summary)
        else:
            conversation.reply.say(
                "not_completed", action=conversation.wording.action(call.tool, call.args)
            )
        conversation.reply.add_once(note)
        _offer_undo_of_earlier(conversation, case)
    if call.attempt.sent_for != conversation.state.user_id:
        conversation.agenda.check_again()


def _offer_undo_of_earlier(conversation: Conversation, case: Case | UnderWay) -> None:
    # A procedure is resumed with the failure, and decides for itself.
    if (
        case.earlier
        and not conversation.state.handoff
        and case.call
        and not case.call.is_from_procedure
    ):
        conversation.agenda.put_aside()
        conversation.agenda.set_completed(case.earlier)
        offer_undo(conversation)
