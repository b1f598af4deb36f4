"""Answers to a confirmation. A write gets its consent here, and nowhere else."""

from surefoot.dialogue.commands import Cancel, Crossed, GiveSecret, Hedge, NearYes, No, Yes
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.errors import SessionBusy
from surefoot.state import Call, Outcome, Pending, Plan


def confirm(talk: Conversation, command: Yes) -> str:
    """Let the write go ahead, if the yes answers the confirmation that stands."""
    state, shown = talk.state, talk.state.pending_confirm
    is_typed_after_staff = state.staff_wrote and state.input.kind == "message"
    talk.agenda.ask_again()
    _queue_rest(talk, command)
    if shown and shown.expired(state.input.at):
        talk.reply.say("confirm_expired")
        return "confirmation_expired"
    if shown is None or command.pending_id != shown.id or is_typed_after_staff:
        talk.reply.say("check_again")
        return "yes_to_another_question"
    for tool in (write.tool or "" for write in shown.calls or [shown]):
        if tool not in talk.tools:
            raise SessionBusy.lacking(tool, state.session_id)
    talk.recorder.count("confirmations", "confirmed")
    talk.memory.progress()
    talk.agenda.set_calls([c.but(confirmed=True) if _is_in(c, shown) else c for c in state.calls])
    return "confirmed"


def weigh(talk: Conversation, command: NearYes) -> str:
    """Leave a wordy yes to the model, or else put the question again."""
    state, shown = talk.state, talk.state.pending_confirm
    mark = {"near_yes": state.input.nonce, "is_unopposed": command.is_unopposed}
    talk.agenda.set_calls([c.but(**mark) if _is_in(c, shown) else c for c in state.calls])
    if not command.to_model:
        return "near_yes"
    talk.agenda.begin(state.input.text)
    talk.agenda.set_plan(Plan(follows_up=True))
    return "needs_planning"


def confirm_repeated(talk: Conversation, call: Call) -> Call:
    """A model has proposed the waiting write again. After an unopposed yes, that is consent."""
    state = talk.state
    # Behind another question, the write would run after the customer may have thought again.
    is_next = all(other.confirmed or not talk.services.is_write(other) for other in state.calls)
    if not (call.is_unopposed and call.near_yes == state.input.nonce and is_next):
        # The model took the message for a yes, so the customer is told why they are asked again.
        return call.but(near_yes=state.input.nonce if call.asked else None, is_unopposed=False)
    talk.recorder.count("confirmations", "confirmed")
    talk.memory.progress()
    return call.but(confirmed=True, near_yes=None)


def decline(talk: Conversation, command: No | Cancel) -> str:
    """Drop the writes that the confirmation shows."""
    talk.recorder.count("confirmations", "declined")
    talk.memory.progress()
    if isinstance(command, Cancel) and talk.state.procedure:  # It can catch a no, but not this.
        talk.reply.say("cancelled")
        talk.agenda.drop()
        return "cancel"
    shown = talk.state.pending_confirm
    declined = Outcome(status="declined", message=talk.wording("declined"))
    # At a secret's question, the other writes of the same yes have not run yet.
    first, *others = talk.state.calls
    refused = [first, *(call for call in others if call.confirmed or _is_in(call, shown))]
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
        talk.agenda.update_call(state.calls[0].but(secret_turn=state.input.nonce))
    else:
        talk.agenda.log_answers({"turn": state.input.nonce})
    return "secret_given"


def _is_in(call: Call, shown: Pending | None) -> bool:
    return bool(shown and call.asked and call.asked.id in [p.id for p in shown.calls or [shown]])


def _queue_rest(talk: Conversation, command: Yes) -> None:
    """A model that is still at work on the request will see the rest of the message itself."""
    later, plan = command.later, talk.state.plan
    if plan and any(task.plan for task in later):
        talk.agenda.set_plan(plan.but(hunch=None, is_final=False))
        later = [task for task in later if not task.plan]
    talk.agenda.queue(later)
