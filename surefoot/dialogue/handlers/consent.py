"""Answers to a confirmation. A write gets its consent here, and nowhere else."""

from typing import Any

from surefoot.dialogue.commands import Cancel, Crossed, GiveSecret, Hedge, NearYes, No, Yes
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.policies.consent import is_agreed_again, is_shown_in, why_no_consent
from surefoot.state import Call, Outcome, Pending, Plan


def confirm(talk: Conversation, command: Yes) -> str:
    """Let the write go ahead, if the yes answers the confirmation that stands."""
    state, shown = talk.state, talk.state.pending_confirm
    fault = why_no_consent(state, command.pending_id)
    talk.agenda.ask_again()
    _queue_rest(talk, command)
    if fault or shown is None:
        talk.reply.say("confirm_expired" if fault == "confirmation_expired" else "check_again")
        return fault or "yes_to_another_question"

    talk.recorder.count("confirmations", "confirmed")
    talk.memory.progress()
    _mark(talk, shown, confirmed=True)
    return "confirmed"


def weigh(talk: Conversation, command: NearYes) -> str:
    """Leave a wordy yes to the model, or else put the question again."""
    state, shown = talk.state, talk.state.pending_confirm
    _mark(talk, shown, near_yes=state.input.nonce, is_unopposed=command.is_unopposed)
    if not command.to_model:
        return "near_yes"
    talk.agenda.begin(state.input.text)
    talk.agenda.set_plan(Plan(follows_up=True))
    return "needs_planning"


def confirm_repeated(talk: Conversation, call: Call) -> Call:
    """A model has proposed the waiting write again. After an unopposed yes, that is consent."""
    state = talk.state
    if not is_agreed_again(state, call, list(filter(talk.services.is_write, state.calls))):
        # The model took the message for a yes, so the customer is told why they are asked again.
        nonce = state.input.nonce if call.asked else None
        return call.with_consent(near_yes=nonce, is_unopposed=False)
    talk.recorder.count("confirmations", "confirmed")
    talk.memory.progress()
    return call.with_consent(confirmed=True, near_yes=None)


def decline(talk: Conversation, command: No | Cancel) -> str:
    """Drop the writes that the confirmation shows."""
    talk.recorder.count("confirmations", "declined")
    talk.memory.progress()
    # A procedure can handle a decline, but not a cancel.
    if isinstance(command, Cancel) and talk.state.procedure:
        talk.reply.say("cancelled")
        talk.agenda.drop()
        return "cancel"
    shown = talk.state.pending_confirm
    declined = Outcome(status="declined", message=talk.wording("declined"))
    # At a secret's question, the other writes of the same yes have not run yet.
    first, *others = talk.state.calls
    refused = [first, *(call for call in others if call.confirmed or is_shown_in(call, shown))]
    for _ in refused:
        conclude(talk, declined)
    if isinstance(command, Cancel):
        return "cancel"
    # A model that answers the rest of the message can't propose these writes again.
    seen = [call.but(id="declined").ended(declined) for call in refused]
    talk.agenda.queue([t.but(observations=seen) if t.plan else t for t in command.later])
    return "declined"


def ask_plainly(talk: Conversation, command: Hedge) -> str:
    """Ask for a plain yes or no."""
    talk.reply.say("yes_or_no")
    return "unclear"


def show_again(talk: Conversation, command: Crossed) -> str:
    """Put the question again, since the customer may not have seen it when they answered."""
    talk.reply.say("check_again")
    return "answer_to_another_question"


def take_secret(talk: Conversation, command: GiveSecret) -> str:
    """Let the call or the procedure that asked for a secret use this event's."""
    state = talk.state
    if not command.is_valid:
        talk.memory.miss()
        talk.reply.say("invalid_secret")
        return "invalid_secret"
    talk.memory.progress()
    if state.calls:
        talk.agenda.update_call(state.calls[0].with_attempt(secret_turn=state.input.nonce))
    else:
        talk.agenda.log_answers({"turn": state.input.nonce})
    return "secret_given"


def _mark(talk: Conversation, shown: Pending | None, **answer: Any) -> None:
    """Note the customer's answer on each write that the confirmation shows."""
    calls = talk.state.calls
    talk.agenda.set_calls([c.with_consent(**answer) if is_shown_in(c, shown) else c for c in calls])


def _queue_rest(talk: Conversation, command: Yes) -> None:
    """A model that is still at work on the request will see the rest of the message itself."""
    later, plan = command.later, talk.state.plan
    if plan and any(request.plan for request in later):
        talk.agenda.set_plan(plan.but(likely_intent=None, is_final=False))
        later = [request for request in later if not request.plan]
    talk.agenda.queue(later)
