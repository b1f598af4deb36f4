"""Commands from the host's own systems."""

from surefoot.dialogue.commands import Command, Notify
from surefoot.dialogue.conversation import Conversation


def notify(conversation: Conversation, command: Notify) -> str:
    """Pass the backend's words on. A question that stands is put again after them."""
    conversation.reply.add(command.text)
    return "notified"


def identify(conversation: Conversation, command: Command) -> str:
    """A guest has logged in. Whatever was agreed, checked or read was so for the guest."""
    for case in [case for case in conversation.state.cases if case.pending.kind == "review"]:
        conversation.cases.close(case)
        conversation.reply.say("withdrawn", action=case.pending.summary)
    conversation.memory.forget_successes()
    state, refused = conversation.state, conversation.memory.take_turned_down()
    if refused and not (state.is_busy or state.queued or state.handoff):
        # A guest is often refused only for being one. It passes every gate again, as the user's.
        contract = conversation.tools.get(refused.intent or "")
        if refused.plan or (contract and contract.is_offered):
            conversation.agenda.queue([refused])
            conversation.agenda.take_up(quietly=True)
    if state.is_busy:
        conversation.reply.say("logged_in")
    conversation.agenda.begin_afresh()
    return "identified"


def note_attachments(conversation: Conversation, command: Command) -> str:
    """Acknowledge files that came with no words."""
    conversation.reply.say("attached")
    return "attached"
