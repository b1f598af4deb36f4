"""Talk about the conversation itself.

A handler returns `None`, having changed nothing, if its remark makes no sense just now. The
message is then read as something else.
"""

from itertools import takewhile

from surefoot.dialogue import questions
from surefoot.dialogue.commands import Command, Person, SmallTalk, Withdraw
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.handlers.staff import hand_back
from surefoot.dialogue.handlers.unclear import still_waiting
from surefoot.state.requests import RESEND


def hand_over(conversation: Conversation, command: Person) -> str:
    """Give the session to a person."""
    conversation.hand_over(command.reason)
    return "person"


def decline_person(conversation: Conversation, command: Command) -> str:
    """Go on, since the customer does not want the person that was offered."""
    conversation.memory.progress()
    if not conversation.state.is_busy:
        questions.ask_what_next(conversation)
    return "offer_declined"


def restart(conversation: Conversation, command: Command) -> str:
    """Drop every request, and what was being spoken of."""
    conversation.agenda.drop_all()
    conversation.agenda.forget_observations()
    conversation.memory.start_over()
    conversation.reply.say("restarted")
    questions.ask_what_next(conversation)
    return "restart"


def drop(conversation: Conversation, command: Command) -> str:
    """Drop the request in hand."""
    conversation.memory.progress()
    conversation.agenda.cancel()
    return "cancel"


def cancel_latest(conversation: Conversation, command: Command) -> str:
    """With no request in hand, withdraw the latest one that waits for review."""
    if not _withdraw_review(conversation):
        conversation.reply.say("declined" if conversation.asked else "nothing_to_cancel")
    return "cancel"


def withdraw(conversation: Conversation, command: Withdraw) -> str:
    """Take a request, or the whole conversation, out of the staff's inbox."""
    case = conversation.state.case(command.pending_id)
    if case.pending.kind == "handoff":
        hand_back(conversation, command)
        return "left_handoff"
    conversation.cases.close(case)
    conversation.reply.say("withdrawn", action=case.pending.summary)
    return "withdrawn"


def withdraw_latest(conversation: Conversation, command: SmallTalk) -> str | None:
    """Answer "I withdraw my request"."""
    if not conversation.state.cases:
        return None
    if not _withdraw_review(conversation):
        conversation.reply.say("nothing_to_cancel")
    return command.topic


def greet(conversation: Conversation, command: SmallTalk) -> str:
    """Greet back, and say where things stand."""
    conversation.reply.say("greet")
    if conversation.state.cases:
        still_waiting(conversation)
    else:
        offer_help(conversation, command)
    return command.topic


def offer_help(conversation: Conversation, command: SmallTalk) -> str:
    """Say what the agent can do, unless a request is in hand."""
    if not conversation.state.is_busy:
        questions.ask_what_next(conversation, with_abilities=True)
    return command.topic


def thank(conversation: Conversation, command: SmallTalk) -> str:
    """Answer thanks."""
    conversation.reply.say("thanks")
    return command.topic


def say_goodbye(conversation: Conversation, command: SmallTalk) -> str:
    """Drop every request, and say goodbye."""
    conversation.agenda.tell_dropped(conversation.state.request, *conversation.state.queued)
    conversation.agenda.drop_all()
    conversation.reply.say("goodbye")
    return command.topic


def repeat(conversation: Conversation, command: SmallTalk) -> str:
    """Say the last reply again."""
    if not (conversation.last_lines or conversation.asked):
        return offer_help(conversation, command)
    conversation.reply.add(*conversation.last_lines)
    # A confirmation is checked anew instead, since it may have expired.
    if conversation.asked and conversation.asked.kind != "confirm":
        conversation.agenda.ask(conversation.asked.but())
    return command.topic


def go_back(conversation: Conversation, command: SmallTalk) -> str | None:
    """Put the last question that was answered again, be it a tool's or a procedure's."""
    state, contract = conversation.state, conversation.contract_in_hand
    is_models = not state.intent or any(call.is_from_model for call in state.calls)
    if is_models and conversation.services.models.has("strong_model"):
        return None
    position, values = conversation.tools.position(), state.request.values
    last = position and position.last_answered(values)
    if contract and not (last or is_models):
        earlier = takewhile(
            lambda p: p.name not in state.missing_slots, contract.parameters.values()
        )
        last = next((p for p in reversed([*earlier]) if p.required and p.name in values), None)
    if last:
        conversation.agenda.amend({name: v for name, v in values.items() if name != last.name})
        return command.topic
    conversation.reply.say("nothing_earlier")
    if not state.is_busy:
        questions.ask_what_next(conversation)
    return command.topic


def turn_page(conversation: Conversation, command: SmallTalk) -> str | None:
    """Show the next page of a list. After the last page, the list begins again."""
    asked = conversation.asked
    if not (asked and asked.slot and asked.choices):
        return None
    if asked.further:
        questions.narrow_down(conversation, asked.slot, asked.further)
    else:
        conversation.reply.say("no_more_choices")
    return command.topic


def resend(conversation: Conversation, command: SmallTalk) -> str | None:
    """Answer "I got no code" at a secret's question, by having it sent again if that is allowed."""
    if not conversation.tools.secret_asked():
        return None
    position = conversation.tools.position()
    if position and position.can_resend:
        conversation.agenda.log_answers(RESEND)
    else:
        conversation.reply.say("cannot_resend")
        conversation.memory.lose_patience()
    return command.topic


def explain_confirmation(conversation: Conversation, command: SmallTalk) -> str:
    """Answer "why?" after a confirmation."""
    if conversation.tools.secret_asked():
        return explain_slot(conversation, command)
    conversation.reply.say("why_confirm")
    return command.topic


def explain_slot(conversation: Conversation, command: SmallTalk) -> str:
    """Answer "why?" after the question for a slot."""
    contract, parameter = (
        conversation.contract_in_hand,
        conversation.tools.secret_asked() or conversation.parameter_asked,
    )
    if not (contract and parameter):
        return explain_refusal(conversation, command)
    if own := parameter.slot.why:
        conversation.reply.add(conversation.wording.translate(own))
    else:
        name = conversation.wording.translate(parameter.label)
        conversation.reply.say(
            "why_slot", slot=name, action=conversation.wording.title(contract.name)
        )
    return command.topic


def explain_refusal(conversation: Conversation, command: SmallTalk) -> str:
    """Answer "why?" after a refusal, and offer a person."""
    refused = conversation.state.setback
    if not (refused and refused.outcome.status == "refused"):
        return offer_help(conversation, command)
    conversation.reply.add(refused.outcome.message or conversation.wording("refused"))
    questions.offer_person(conversation)
    return command.topic


def not_yet(conversation: Conversation, command: SmallTalk) -> str:
    """Answer "is it done?" while the write still waits for a yes."""
    conversation.reply.say("not_yet")
    return command.topic


def give_news(conversation: Conversation, command: SmallTalk) -> str | None:
    """Answer "any news?" with the open case, or with what became of the last write."""
    state = conversation.state
    if state.cases:
        still_waiting(conversation)
    elif state.under_way:
        for write in state.under_way:
            action = conversation.wording.action(write.call.tool, write.call.args)
            conversation.reply.say("still_under_way", action=action)
    elif state.is_busy or state.memory.last_intent not in conversation.services.writes:
        return None
    elif setback := state.setback:
        conversation.reply.say(
            "not_done", action=conversation.wording.action(setback.tool, setback.args)
        )
    elif state.memory.done:
        conversation.reply.say("last_done", action=state.memory.done[-1])
    else:
        return None
    return command.topic


def wait(conversation: Conversation, command: SmallTalk) -> str:
    """Answer "one moment"."""
    conversation.reply.say("take_your_time")
    return command.topic


def apologise(conversation: Conversation, command: SmallTalk) -> str:
    """Answer a complaint, and offer a person."""
    conversation.reply.say("apology")
    conversation.memory.lose_patience()
    if not conversation.state.is_busy:
        questions.offer_person(conversation)
    return command.topic


def _withdraw_review(conversation: Conversation) -> bool:
    conversation.memory.progress()
    reviews = [case for case in conversation.state.cases if case.pending.kind == "review"]
    return bool(reviews and withdraw(conversation, Withdraw(reviews[-1].pending.id)))
