"""`execute`: run the tool under its timeout. A write goes through the ledger."""

from functools import partial

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.confirming import is_as_shown
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.switches import stops_call, tools_behind
from surefoot.execution.backend import Backend
from surefoot.execution.run import Run
from surefoot.execution.sending import send_call
from surefoot.execution.writes import Writer
from surefoot.state import Outcome
from surefoot.state.session import TOOL_DISABLED


async def execute(conversation: Conversation, run: Run) -> Decision:
    conversation.agenda.update_call(
        call := conversation.state.calls[0].with_attempt(sent_for=conversation.state.user_id)
    )
    if call.confirmed:
        as_shown, tools = partial(is_as_shown, conversation, call), tools_behind(conversation, call)
        outcome = await Writer(conversation.state, run, call, as_shown, tools).send()
    elif stops_call(conversation, call):
        outcome = Outcome(status="stale", code=TOOL_DISABLED)
    elif conversation.tools[call.tool].read_only:
        outcome = await send_call(Backend.of(conversation.state, run, call), call)
    else:
        raise PermissionError(f"the write {call.tool} has no confirmation")
    conversation.agenda.observe(call.ended(outcome))
    return Decision(verdict="validate", reason=outcome.code or outcome.status)
