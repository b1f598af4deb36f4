"""Commands from the host's own systems."""

from surefoot.dialogue.commands import Command, Notify
from surefoot.dialogue.conversation import Conversation


def notify(talk: Conversation, command: Notify) -> str:
    """Pass the backend's words on. A question that stands is put again after them."""
    talk.reply.add(command.text)
    return "notified"


def identify(talk: Conversation, command: Command) -> str:
    """A guest has logged in. Whatever was agreed, checked or read was so for the guest."""
    for case in [case for case in talk.state.cases if case.pending.kind == "review"]:
        talk.cases.close(case)
        talk.reply.say("withdrawn", action=case.pending.summary)
    talk.memory.forget_successes()
    if talk.state.is_busy:
        talk.reply.say("logged_in")
    talk.agenda.begin_afresh()
    return "identified"


def note_attachments(talk: Conversation, command: Command) -> str:
    """Acknowledge files that came with no words."""
    talk.reply.say("attached")
    return "attached"
