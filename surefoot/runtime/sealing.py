"""Masking the secrets in a message as it arrives, by what its session is asking for."""

from surefoot.checkpoints import sessions
from surefoot.dialogue.procedures.view import ToolsInView
from surefoot.errors import UnknownSession
from surefoot.execution.services import Services
from surefoot.runtime.worker import Worker
from surefoot.state import AgentState, Event
from surefoot.tools.slots import Parameter
from surefoot.understanding.secrets import hide_secrets, is_bare, take_secret


async def sealed(worker: Worker, session_id: str, event: Event) -> Event:
    """The event with its text masked, and any secret that it answers with in `secret`."""
    services = worker.services
    contracts = services.tools.values()
    if event.kind != "message" or not any(c.secret or c.is_procedure for c in contracts):
        return event
    try:
        state = await worker.db.run(sessions.state, session_id)
    except UnknownSession:
        state = AgentState()
    text, secret = await services.caller.in_thread(_masked, services, state, event.text)
    return event.but(text=text, secret=secret)


def _masked(services: Services, state: AgentState, text: str) -> tuple[str, str | None]:
    contracts, question = services.tools.values(), state.question
    others = [parameter for contract in contracts for parameter in contract.parameters.values()]
    tools = ToolsInView(state, services)
    if question and question.is_secret:
        languages = services.languages_from(state.language)
        if asked := tools.secret_asked():
            return take_secret(text, asked, others, languages)
        # A deploy has taken the question away, but the customer is still answering it.
        return take_secret(text, Parameter.of("secret", str), others, languages)[0], None
    secrets = [contract.secret for contract in contracts if contract.secret]
    in_hand = tools.get(state.tool_in_hand or "")
    fits_a_slot = in_hand and in_hand.usable(dict.fromkeys(in_hand.parameters, text.strip()))
    is_answer = question is not None and (question.kind == "model" or bool(fits_a_slot))
    memory = state.memory
    was_cut_off = memory.owes_secret or (memory.left_secret and state.handoff is not None)
    if is_answer and not was_cut_off and is_bare(text):
        return text, None
    awaited = secrets if was_cut_off else list(tools.secrets_put_aside())
    return hide_secrets(text, secrets, others, awaited=awaited), None
