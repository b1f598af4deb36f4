"""Messages that bring the work no further. The agent asks, and never guesses."""

from surefoot.dialogue import questions
from surefoot.dialogue.commands import Command, No, Unclear, Yes
from surefoot.dialogue.conversation import Conversation
from surefoot.state import Question
from surefoot.text.acts import Cues


def clarify(conversation: Conversation, command: Unclear) -> str:
    """Ask which request is meant, or say that the agent can't help with this one."""
    if conversation.state.queued:
        return nudge(conversation, command)
    if command.likely:
        conversation.agenda.set_text(command.text)
        questions.ask_which_request(conversation, command.likely)
        return "low_confidence"
    if conversation.state.cases:
        return still_waiting(conversation)
    if command.is_vague:
        questions.put(conversation, Question(kind="open", text=conversation.wording("say_more")))
        return "low_confidence"
    conversation.reply.say("out_of_scope" if len(command.text.strip()) > 3 else "not_understood")
    questions.ask_what_next(conversation, with_abilities=True)
    return "out_of_scope"


def nothing_pending(conversation: Conversation, command: Yes | No) -> str:
    """Answer a yes or a no when no confirmation stands."""
    asked, is_yes = conversation.asked, isinstance(command, Yes)
    if conversation.state.queued:
        return nudge(conversation, command)
    if asked and asked.kind == "intent" and is_yes:
        conversation.reply.say("hint_choice")
        questions.ask_which_request(
            conversation, [i for i in asked.choices if i in conversation.tools]
        )
        return "low_confidence"
    if conversation.state.cases:
        return still_waiting(conversation)
    if is_yes and asked is None:
        conversation.reply.say("nothing_to_confirm")
    questions.ask_what_next(conversation, with_abilities=asked is not None)
    return "nothing_pending"


def nudge(conversation: Conversation, command: Command) -> str:
    """Say what kind of answer would do. The question is then put again."""
    hint(conversation, command.cues if isinstance(command, Unclear) else Cues())
    return "not_understood"


def hint(conversation: Conversation, cues: Cues) -> None:
    """Add the lines that come before a question which is put again."""
    asked, contract = conversation.asked, conversation.contract_in_hand
    if (position := conversation.tools.position()) and position.has_changed:
        return  # The customer did answer. They are about to be told that the question is gone.
    slot = conversation.parameter_asked
    is_confirm = asked is not None and asked.kind == "confirm"
    if cues.question and not cues.shrugs:
        conversation.reply.say("cannot_answer")
    elif not (is_confirm or (cues.shrugs and asked and asked.choices)):
        conversation.reply.say("not_understood")
    if is_confirm or (slot and slot.kind == "boolean"):
        conversation.reply.say("yes_or_no")
    elif slot and slot.kind in ("money", "integer", "number"):
        conversation.reply.say("hint_number", slot=conversation.wording.translate(slot.label))
    elif asked and asked.choices:
        conversation.reply.say("hint_choice")
    if asked and asked.unplaced and contract and asked.choices.keys() <= contract.parameters.keys():
        questions.ask_which_slot(conversation, asked.unplaced, list(asked.choices))


def still_waiting(conversation: Conversation) -> str:
    """Say that a colleague still has the latest case."""
    conversation.reply.say("still_waiting")
    conversation.cases.mention(conversation.state.cases[-1])
    return "still_waiting"
