"""Answers to a confirmation. `confirm` is the only place where a write gets its consent."""

from surefoot.dialogue.commands import Cancel, GiveSecret, Hedge, No, Yes
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.state import Outcome


def confirm(talk: Conversation, command: Yes) -> str:
    """Let the write go ahead, if the yes answers the confirmation that stands."""
    state, shown = talk.state, talk.state.pending_confirm
    is_typed_after_staff = state.staff_wrote and state.input.kind == "message"
    talk.agenda.ask_again()
    talk.agenda.queue(command.later)
    if shown and shown.expired(state.input.at):
        talk.reply.say("confirm_expired")
        return "confirmation_expired"
    if shown is None or command.pending_id != shown.id or is_typed_after_staff:
        talk.reply.say("check_again")
        return "yes_to_another_question"
    talk.recorder.count("confirmations", "confirmed")
    talk.memory.progress()
    talk.agenda.update_call(state.calls[0].but(confirmed=True))
    return "confirmed"


def decline(talk: Conversation, command: No | Cancel) -> str:
    """Drop the write that waits."""
    talk.recorder.count("confirmations", "declined")
    talk.memory.progress()
    if isinstance(command, Cancel) and talk.state.procedure:  # It can catch a no, but not this.
        talk.reply.say("cancelled")
        talk.agenda.drop()
        return "cancel"
    conclude(talk, Outcome(status="declined", message=talk.wording("declined")))
    if isinstance(command, Cancel):
        return "cancel"
    talk.agenda.queue(command.later)
    return "declined"


def ask_plainly(talk: Conversation, command: Hedge) -> str:
    """Ask for a plain yes or no."""
    talk.reply.say("yes_or_no")
    return "unclear"


def take_secret(talk: Conversation, command: GiveSecret) -> str:
    """Let the call or the procedure that asked for a secret use this event's."""
    state = talk.state
    if not command.is_valid:
        talk.memory.miss()
        talk.reply.say("invalid_secret")
        return "invalid_secret"
    talk.memory.progress()
    if state.calls:
        talk.agenda.update_call(state.calls[0].but(secret_turn=state.input.nonce))
    else:
        talk.agenda.log_answers({"turn": state.input.nonce})
    return "secret_given"
