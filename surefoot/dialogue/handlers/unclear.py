"""Messages that bring the work no further. The agent asks, and never guesses."""

from surefoot.dialogue import questions
from surefoot.dialogue.commands import Command, No, Unclear, Yes
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.procedures.rerun import Changed
from surefoot.text.acts import Cues


def clarify(talk: Conversation, command: Unclear) -> str:
    """Ask which request is meant, or say that the agent can't help with this one."""
    if talk.state.queued:
        return nudge(talk, command)
    if command.likely:
        talk.agenda.set_text(command.text)
        questions.ask_which_request(talk, command.likely)
        return "low_confidence"
    if talk.state.cases:
        return still_waiting(talk)
    talk.reply.say("out_of_scope" if len(command.text.strip()) > 3 else "not_understood")
    questions.ask_what_next(talk, with_abilities=True)
    return "out_of_scope"


def nothing_pending(talk: Conversation, command: Yes | No) -> str:
    """Answer a yes or a no when no confirmation stands."""
    asked, is_yes = talk.asked, isinstance(command, Yes)
    if talk.state.queued:
        return nudge(talk, command)
    if asked and asked.kind == "intent" and is_yes:
        talk.reply.say("hint_choice")
        questions.ask_which_request(talk, [i for i in asked.choices if i in talk.tools])
        return "low_confidence"
    if talk.state.cases:
        return still_waiting(talk)
    if is_yes and asked is None:
        talk.reply.say("nothing_to_confirm")
    questions.ask_what_next(talk, with_abilities=asked is not None)
    return "nothing_pending"


def nudge(talk: Conversation, command: Command) -> str:
    """Say what kind of answer would do. The question is then put again."""
    hint(talk, command.cues if isinstance(command, Unclear) else Cues())
    return "not_understood"


def hint(talk: Conversation, cues: Cues) -> None:
    """Add the lines that come before a question which is put again."""
    asked, contract = talk.asked, talk.contract_in_hand
    if (position := talk.tools.position()) and isinstance(position.next, Changed):
        return  # The customer did answer. They are about to be told that the question is gone.
    is_confirm = asked is not None and asked.kind == "confirm"
    if cues.question and not cues.shrugs:
        talk.reply.say("cannot_answer")
    elif not (is_confirm or (cues.shrugs and asked and asked.choices)):
        talk.reply.say("not_understood")
    if is_confirm:
        talk.reply.say("yes_or_no")
    elif (slot := talk.parameter_asked) and slot.kind in ("money", "integer", "number"):
        talk.reply.say("hint_number", slot=slot.title(talk.state.language))
    elif asked and asked.choices:
        talk.reply.say("hint_choice")
    if asked and asked.unplaced and contract and asked.choices.keys() <= contract.parameters.keys():
        questions.ask_which_slot(talk, asked.unplaced, list(asked.choices))


def still_waiting(talk: Conversation) -> str:
    """Say that a colleague still has the latest case."""
    talk.reply.say("still_waiting")
    talk.cases.mention(talk.state.cases[-1])
    return "still_waiting"
