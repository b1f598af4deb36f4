"""Answers to a confirmation. A write gets its consent here, and nowhere else."""

from typing import Any

from surefoot.dialogue.commands import Cancel, Crossed, GiveSecret, Hedge, NearYes, No, Yes
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.policies.consent import is_agreed_again, is_shown_in, why_no_consent
from surefoot.state import Call, Outcome, Pending, Plan


def confirm(conversation: Conversation, command: Yes) -> str:
    """Let the write go ahead, if the yes answers the confirmation that stands."""
    state, shown = conversation.state, conversation.state.pending_confirm
    fault = why_no_consent(state, command.pending_id)
    conversation.agenda.ask_again()
    _queue_rest(conversation, command)
    if fault or shown is None:
        conversation.reply.say(
            "confirm_expired" if fault == "confirmation_expired" else "check_again"
        )
        return fault or "yes_to_another_question"

    conversation.recorder.count("confirmations", "confirmed")
    conversation.memory.progress()
    _mark(conversation, shown, confirmed=True)
    return "confirmed"


def weigh(conversation: Conversation, command: NearYes) -> str:
    """Leave a wordy yes to the planner and the reviewer, or else put the question again."""
    state, shown = conversation.state, conversation.state.pending_confirm
    _mark(conversation, shown, near_yes=state.input.nonce, is_reviewed_yes=False)
    if not command.to_model:
        return "near_yes"
    conversation.agenda.begin(state.input.text)
    conversation.agenda.set_plan(
        Plan(follows_up=True, reads_message=True, doubtful_yes=command.question)
    )
    return "needs_planning"


def confirm_repeated(conversation: Conversation, call: Call) -> Call:
    """The planner proposes the waiting write again. With the reviewer's yes, that is consent."""
    state = conversation.state
    if not is_agreed_again(state, call, list(filter(conversation.services.is_write, state.calls))):
        # The model took the message for a yes, so the customer is told why they are asked again.
        nonce = state.input.nonce if call.asked else None
        return call.with_consent(near_yes=nonce, is_reviewed_yes=False)
    conversation.recorder.count("confirmations", "confirmed")
    conversation.memory.progress()
    return call.with_consent(confirmed=True, near_yes=None)


def relay_answer(conversation: Conversation, *, agrees: bool) -> str | None:
    """Take the planner's reading of the answer about a write that only the host's code can propose.

    A yes still needs the reviewer's. Returns `None` if no such write waits.
    """
    state, agenda = conversation.state, conversation.agenda
    waiting = [call for request in state.queued[:1] for call in request.calls[:1]]
    if not (waiting and waiting[0].asked) or waiting[0].is_requested:
        return None
    agenda.drop()
    agenda.take_up(quietly=True)
    if not state.calls:
        return "not_understood"
    if not agrees:
        return decline(conversation, No())
    call = confirm_repeated(conversation, agenda.take_call())
    agenda.add_call(call, first=True)
    return "confirmed" if call.confirmed else "near_yes"


def decline(conversation: Conversation, command: No | Cancel) -> str:
    """Drop the writes that the confirmation shows."""
    conversation.recorder.count("confirmations", "declined")
    conversation.memory.progress()
    # A procedure can handle a decline, but not a cancel.
    if isinstance(command, Cancel) and conversation.state.procedure:
        conversation.agenda.cancel()
        return "cancel"
    shown = conversation.state.pending_confirm
    declined = Outcome(status="declined", message=conversation.wording("declined"))
    # At a secret's question, the other writes of the same yes have not run yet.
    first, *others = conversation.state.calls
    refused = [first, *(call for call in others if call.confirmed or is_shown_in(call, shown))]
    for _ in refused:
        conclude(conversation, declined)
    if isinstance(command, Cancel):
        return "cancel"
    # A model that answers the rest of the message can't propose these writes again.
    seen = [call.but(id="declined").ended(declined) for call in refused]
    conversation.agenda.queue([t.but(observations=seen) if t.plan else t for t in command.later])
    return "declined"


def ask_plainly(conversation: Conversation, command: Hedge) -> str:
    """Ask for a plain yes or no."""
    conversation.reply.say("yes_or_no")
    return "unclear"


def show_again(conversation: Conversation, command: Crossed) -> str:
    """Put the question again, since the customer may not have seen it when they answered."""
    if command.is_yes_or_no:
        conversation.reply.say("check_again")
    return "answer_to_another_question"


def take_secret(conversation: Conversation, command: GiveSecret) -> str:
    """Let the call or the procedure that asked for a secret use this event's."""
    state = conversation.state
    if not command.is_valid:
        conversation.memory.miss()
        conversation.reply.say("invalid_secret")
        return "invalid_secret"
    conversation.memory.progress()
    if state.calls:
        conversation.agenda.update_call(state.calls[0].with_attempt(secret_turn=state.input.nonce))
    else:
        conversation.agenda.log_answers({"turn": state.input.nonce})
    return "secret_given"


def _mark(conversation: Conversation, shown: Pending | None, **answer: Any) -> None:
    """Note the customer's answer on each write that the confirmation shows."""
    calls = conversation.state.calls
    conversation.agenda.set_calls(
        [c.with_consent(**answer) if is_shown_in(c, shown) else c for c in calls]
    )


def _queue_rest(conversation: Conversation, command: Yes) -> None:
    """A model that is still at work on the request will see the rest of the message itself."""
    later, plan = command.later, conversation.state.plan
    if plan and any(request.plan for request in later):
        conversation.agenda.set_plan(plan.but(likely_intent=None, is_final=False))
        later = [request for request in later if not request.plan]
    conversation.agenda.queue(later)
