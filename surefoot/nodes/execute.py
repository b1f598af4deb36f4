"""`execute`: run the tool under its timeout. A write goes through the ledger."""

from functools import partial

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.confirming import is_as_shown
from surefoot.dialogue.conversation import Conversation
from surefoot.execution.backend import Backend
from surefoot.execution.run import Run
from surefoot.execution.sending import send_call
from surefoot.execution.writes import Writer


async def execute(talk: Conversation, run: Run) -> Decision:
    talk.agenda.update_call(call := talk.state.calls[0].with_attempt(sent_for=talk.state.user_id))
    if call.confirmed:
        outcome = await Writer(talk.state, run, call, partial(is_as_shown, talk, call)).send()
    elif talk.tools[call.tool].read_only:
        outcome = await send_call(Backend.of(talk.state, run, call), call)
    else:
        raise PermissionError(f"the write {call.tool} has no confirmation")
    talk.agenda.observe(call.ended(outcome))
    return Decision(verdict="validate", reason=outcome.code or outcome.status)
