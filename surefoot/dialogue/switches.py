"""What becomes of a request or a call whose tool has been switched off."""

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.execution.run import Run
from surefoot.state import Call, Outcome, Request
from surefoot.state.session import TOOL_DISABLED
from surefoot.text.templates import pick


def tools_behind(conversation: Conversation, call: Call) -> list[str]:
    """A call's tool, and each procedure that it is a step of. Any of them can switch it off."""
    state = conversation.state
    makers = (state.request, *state.waiting.parked)
    waiting = (r for r in makers if r.procedure and r.procedure.waits_on(call))
    return [call.tool, *(name for request in waiting for name in _running(conversation, request))]


def stops_call(conversation: Conversation, call: Call) -> str | None:
    """The tool that is switched off, if there is one behind this call."""
    off = conversation.state.host.disabled
    return next(filter(off.__contains__, tools_behind(conversation, call)), None) if off else None


def stops_request(conversation: Conversation) -> str | None:
    """The same for the request in hand, so that nobody is asked for details and then refused."""
    state, off = conversation.state, conversation.state.host.disabled
    if not (off and state.intent) or (state.calls and not state.procedure):
        return None
    if state.question and (state.waiting.staff_wrote or not state.input.is_from_customer):
        return None  # The tool may be back by the time that the customer answers.
    return next(filter(off.__contains__, _running(conversation, state.request)), None)


def end_request(conversation: Conversation, tool: str) -> Decision:
    """Give up the request in hand, and tell the customer why."""
    refusal, state = _refusal(conversation, tool), conversation.state
    seen = Call(id="intent", tool=state.intent or tool, args={}).ended(refusal)
    conversation.reply.add_once(refusal.message)
    conversation.recorder.count("refusals", tool)
    conversation.agenda.observe(seen)
    conversation.agenda.drop()
    return Decision(verdict="route", reason=TOOL_DISABLED)


async def is_switched_on(conversation: Conversation, run: Run, call: Call) -> Decision | None:
    """The first gate. The customer reads the message, whatever a model or a procedure says next."""
    if (tool := stops_call(conversation, call)) is None:
        return None
    conclude(conversation, refusal := _refusal(conversation, tool))
    if not any(refusal.message in line for line in conversation.state.reply.lines):
        conversation.reply.add(refusal.message)
    return Decision(verdict="route", reason=TOOL_DISABLED)


def _refusal(conversation: Conversation, tool: str) -> Outcome:
    state = conversation.state
    message = pick(state.host.disabled[tool], state.language) or conversation.wording(TOOL_DISABLED)
    return Outcome(status="refused", code=TOOL_DISABLED, message=message)


def _running(conversation: Conversation, request: Request) -> list[str]:
    contract, log = conversation.services.tools.get(request.intent or ""), request.procedure
    if not (contract and contract.is_procedure and log and log.args is not None):
        return [request.intent or ""]
    from surefoot.dialogue.procedures.rerun import rerun

    is_in_hand = request is conversation.state.request
    known = conversation.tools.position() if is_in_hand else None
    stack = (known or rerun(conversation.services, contract, log)).stack
    return [contract.name, *(inner.name for inner, _ in stack)]
