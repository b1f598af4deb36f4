"""`safety_check`: take the next call through the gates."""

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue import questions, switches
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.gating import first_stop, refuse
from surefoot.dialogue.read_ahead import read_ahead
from surefoot.execution.backend import Backend
from surefoot.execution.rules import run_rules
from surefoot.execution.run import Run
from surefoot.state import Call


async def safety_check(conversation: Conversation, run: Run) -> Decision:
    state = conversation.state
    if tool := switches.stops_request(conversation):
        return switches.end_request(conversation, tool)
    if state.calls:
        await read_ahead(conversation, run)
        if state.calls[0].attempt.secret_turn and conversation.services.is_write(state.calls[0]):
            # Otherwise the rules would run again, and one of them may use a one-time code up.
            await run.ledger.catch_up()
        if stopped := await first_stop(conversation, run):
            return stopped
        if conversation.tools[state.calls[0].tool].is_procedure:
            from surefoot.dialogue.procedures.running import admit

            admit(conversation)
            return Decision(verdict="route", reason="procedure_started")
        return Decision(verdict="execute", reason="allowed")
    # Slots are missing. Ask for one, unless the rules refuse what is already known.
    contract = conversation.tools[state.intent or ""]
    # A rule may rely on a needed step, such as proof of identity, that has not run yet.
    if not contract.needs:
        ruling = await run_rules(Backend(state, run, contract, state.slots), partly=True)
        if ruling.refusal:
            conversation.agenda.add_call(Call(id="intent", tool=contract.name, args=state.slots))
            return refuse(conversation, ruling)
    is_asked = await questions.ask_for_slot(conversation, run)
    return Decision(verdict="ask_user" if is_asked else "route", reason="missing_slots")
