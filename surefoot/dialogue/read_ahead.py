"""Running the independent reads of one model message, with their rules, side by side."""

from dataclasses import replace
from functools import partial
from itertools import takewhile

from surefoot.checkpoints.recorder import Notes
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.gating import first_stop
from surefoot.execution.backend import Backend
from surefoot.execution.run import Run
from surefoot.execution.sending import send_call
from surefoot.incidents import witnessed_by
from surefoot.state import AgentState, Call


async def read_ahead(conversation: Conversation, run: Run) -> None:
    """Begin the next reads, up to a write or a tool that has `needs`."""

    def is_independent(call: Call) -> bool:
        contract = conversation.tools.get(call.tool)
        return bool(call.is_from_model and contract and contract.read_only and not contract.needs)

    if run.ahead:
        reads = list(takewhile(is_independent, conversation.state.calls))[
            : conversation.limits.max_parallel_reads
        ]
        fetch = partial(_fetch, conversation.state.model_copy(), run)
        run.recorder.notes.failures += await run.ahead.turn_to(reads, fetch)


async def _fetch(state: AgentState, run: Run, call: Call) -> Notes:
    """Take a read through the gates and send it, on a copy of the state that is thrown away."""
    recorder = replace(run.recorder, notes=Notes(), counts=[])
    state = state.but(request=state.request.but(calls=[call]))
    run = replace(run, recorder=recorder, ahead=None)
    with witnessed_by(recorder.notes):
        if not await first_stop(Conversation(state, run.services, recorder), run):
            await send_call(Backend.of(state, run, state.calls[0]), state.calls[0])
    return recorder.notes
