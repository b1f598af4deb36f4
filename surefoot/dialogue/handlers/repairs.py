"""Talk about the conversation itself.

A handler returns `None`, having changed nothing, if its remark makes no sense just now. The
message is then read as something else.
"""

from surefoot.dialogue import questions
from surefoot.dialogue.commands import Command, Person, SmallTalk, Withdraw
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.handlers.staff import hand_back
from surefoot.dialogue.handlers.unclear import still_waiting
from surefoot.dialogue.procedures.asking import RESEND, Form
from surefoot.text.templates import pick


def hand_over(talk: Conversation, command: Person) -> str:
    """Give the session to a person."""
    talk.hand_over(command.reason)
    return "person"


def decline_person(talk: Conversation, command: Command) -> str:
    """Go on, since the customer does not want the person that was offered."""
    talk.memory.progress()
    if not talk.state.is_busy:
        questions.ask_what_next(talk)
    return "offer_declined"


def restart(talk: Conversation, command: Command) -> str:
    """Drop every request, and what was being spoken of."""
    talk.agenda.drop_all()
    talk.agenda.forget_observations()
    talk.memory.start_over()
    talk.reply.say("restarted")
    questions.ask_what_next(talk)
    return "restart"


def drop(talk: Conversation, command: Command) -> str:
    """Drop the request in hand."""
    talk.memory.progress()
    talk.agenda.drop()
    talk.reply.say("cancelled")
    return "cancel"


def cancel_latest(talk: Conversation, command: Command) -> str:
    """With no request in hand, withdraw the latest one that waits for review."""
    if not _withdraw_review(talk):
        talk.reply.say("cancelled" if talk.asked else "nothing_to_cancel")
    return "cancel"


def withdraw(talk: Conversation, command: Withdraw) -> str:
    """Take a request, or the whole conversation, out of the staff's inbox."""
    case = talk.state.case(command.pending_id)
    if case.pending.kind == "handoff":
        hand_back(talk, command)
        return "left_handoff"
    talk.cases.close(case)
    talk.reply.say("withdrawn", action=case.pending.summary)
    return "withdrawn"


def withdraw_latest(talk: Conversation, command: SmallTalk) -> str | None:
    """Answer "I withdraw my request"."""
    if not talk.state.cases:
        return None
    if not _withdraw_review(talk):
        talk.reply.say("nothing_to_cancel")
    return command.topic


def greet(talk: Conversation, command: SmallTalk) -> str:
    """Greet back, and say where things stand."""
    talk.reply.say("greet")
    if talk.state.cases:
        still_waiting(talk)
    else:
        offer_help(talk, command)
    return command.topic


def offer_help(talk: Conversation, command: SmallTalk) -> str:
    """Say what the agent can do, unless a request is in hand."""
    if not talk.state.is_busy:
        questions.ask_what_next(talk, with_abilities=True)
    return command.topic


def thank(talk: Conversation, command: SmallTalk) -> str:
    """Answer thanks."""
    talk.reply.say("thanks")
    return command.topic


def say_goodbye(talk: Conversation, command: SmallTalk) -> str:
    """Drop every request, and say goodbye."""
    talk.agenda.drop_all()
    talk.reply.say("goodbye")
    return command.topic


def repeat(talk: Conversation, command: SmallTalk) -> str:
    """Say the last reply again."""
    if not (talk.last_lines or talk.asked):
        return offer_help(talk, command)
    talk.reply.add(*talk.last_lines)
    # A confirmation is checked anew instead, since it may have expired.
    if talk.asked and talk.asked.kind != "confirm":
        talk.agenda.ask(talk.asked.but())
    return command.topic


def go_back(talk: Conversation, command: SmallTalk) -> str | None:
    """Have a procedure put its last question again."""
    position, slots = talk.tools.position(), talk.state.slots
    if not (position and (last := position.last_answered(slots))):
        return None
    talk.agenda.amend({name: value for name, value in slots.items() if name != last.name})
    return command.topic


def resend(talk: Conversation, command: SmallTalk) -> str | None:
    """Answer "I got no code" at a secret's question, by having it sent again if that is allowed."""
    if not talk.tools.secret_asked():
        return None
    position = talk.tools.position()
    if position and isinstance(position.next, Form) and position.next.can_resend:
        talk.agenda.log_answers(RESEND)
    else:
        talk.reply.say("cannot_resend")
        talk.memory.lose_patience()
    return command.topic


def explain_confirmation(talk: Conversation, command: SmallTalk) -> str:
    """Answer "why?" after a confirmation."""
    if talk.tools.secret_asked():
        return explain_slot(talk, command)
    talk.reply.say("why_confirm")
    return command.topic


def explain_slot(talk: Conversation, command: SmallTalk) -> str:
    """Answer "why?" after the question for a slot."""
    contract, parameter = talk.contract_in_hand, talk.tools.secret_asked() or talk.parameter_asked
    if not (contract and parameter):
        return explain_refusal(talk, command)
    if own := parameter.slot.why:
        talk.reply.add(pick(own, talk.state.language))
    else:
        name = parameter.title(talk.state.language)
        talk.reply.say("why_slot", slot=name, action=talk.wording.title(contract.name))
    return command.topic


def explain_refusal(talk: Conversation, command: SmallTalk) -> str:
    """Answer "why?" after a refusal, and offer a person."""
    refused = talk.state.setback
    if not (refused and refused.outcome.status == "refused"):
        return offer_help(talk, command)
    talk.reply.add(refused.outcome.message or talk.wording("refused"))
    questions.offer_person(talk)
    return command.topic


def not_yet(talk: Conversation, command: SmallTalk) -> str:
    """Answer "is it done?" while the write still waits for a yes."""
    talk.reply.say("not_yet")
    return command.topic


def give_news(talk: Conversation, command: SmallTalk) -> str | None:
    """Answer "any news?" with the open case, or with what became of the last write."""
    state = talk.state
    if state.cases:
        still_waiting(talk)
    elif state.under_way:
        for write in state.under_way:
            action = talk.wording.action(write.call.tool, write.call.args)
            talk.reply.say("still_under_way", action=action)
    elif state.is_busy or state.memory.last_intent not in talk.services.writes:
        return None
    elif setback := state.setback:
        talk.reply.say("not_done", action=talk.wording.action(setback.tool, setback.args))
    elif state.memory.done:
        talk.reply.say("last_done", action=state.memory.done[-1])
    else:
        return None
    return command.topic


def wait(talk: Conversation, command: SmallTalk) -> str:
    """Answer "one moment"."""
    talk.reply.say("take_your_time")
    return command.topic


def apologise(talk: Conversation, command: SmallTalk) -> str:
    """Answer a complaint, and offer a person."""
    talk.reply.say("apology")
    talk.memory.lose_patience()
    if not talk.state.is_busy:
        questions.offer_person(talk)
    return command.topic


def _withdraw_review(talk: Conversation) -> bool:
    talk.memory.progress()
    reviews = [case for case in talk.state.cases if case.pending.kind == "review"]
    return bool(reviews and withdraw(talk, Withdraw(reviews[-1].pending.id)))
