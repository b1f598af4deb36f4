"""`execute`: run the tool under its timeout. A write goes through the ledger."""

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.conversation import Conversation
from surefoot.execution.backend import Backend
from surefoot.execution.run import Run
from surefoot.execution.writes import write


async def execute(talk: Conversation, run: Run) -> Decision:
    call = talk.state.calls[0]
    if call.confirmed:
        outcome = await write(talk.state, run, call)
    elif talk.tools[call.tool].read_only:
        outcome = await Backend.of(talk.state, run, call).send(call)
    else:
        raise PermissionError(f"the write {call.tool} has no confirmation")
    talk.agenda.observe(call.ended(outcome))
    return Decision(verdict="validate", reason=outcome.code or outcome.status)
