"""`perceive`: read the event as a command, and apply it by the table."""

from contextlib import aclosing

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue import table
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.languages import follow_event
from surefoot.dialogue.reading.events import read_event
from surefoot.execution.run import Run
from surefoot.state import ANSWER_TO_STAFF

_FOR_STAFF = (ANSWER_TO_STAFF, "with_staff")


async def perceive(conversation: Conversation, run: Run) -> Decision:
    state, event = conversation.state, conversation.state.input
    foreign = await follow_event(conversation, run)
    conversation.begin_turn()
    async with aclosing(read_event(state.model_copy(), run, foreign)) as commands:
        async for command in commands:
            if command.is_miss:
                conversation.memory.miss()
            if reason := table.apply(conversation, command):
                is_for_agent = event.kind == "message" and reason not in _FOR_STAFF
                if is_for_agent and state.question is conversation.asked:
                    conversation.agenda.ask_again()
                if command.reading.is_partly_read and not command.is_for_planner:
                    conversation.reply.say("partly_read")
                if event.is_from_customer:
                    conversation.memory.note_answered()
                else:
                    conversation.memory.note_unanswered(conversation.asked)
                decision = command.decision(reason)
                return decision.but(by="staff", person=event.by) if event.by else decision
    raise ValueError("the table took no reading of the event")
