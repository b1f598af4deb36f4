"""Taking a call through the gates. `policies` decides, and the conversation follows here.

Each gate stops the call with a decision, or returns `None`.
"""

from dataclasses import replace

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue import confirming, questions, reviewing, switches
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.execution import writes
from surefoot.execution.backend import Backend
from surefoot.execution.rules import Ruling, run_rules
from surefoot.execution.run import Run
from surefoot.execution.sources import invented_ids
from surefoot.policies.consent import is_renewed
from surefoot.policies.gates import Stop, final_arguments, repeat_of
from surefoot.policies.requests import is_pending
from surefoot.state import Call, Outcome


async def fits_contract(conversation: Conversation, run: Run, call: Call) -> Decision | None:
    """The tool exists, and takes these arguments."""
    state = conversation.state
    found = final_arguments(state, conversation.tools, conversation.limits, call)
    if not isinstance(found, Stop):
        conversation.agenda.update_call(call.but(args=found))
        return None
    if found.status == "invalid" and call.asked:
        # It fitted when the customer was asked, so a deploy has come between.
        if call.tool in conversation.tools:
            conversation.reply.say("tool_changed")
        conversation.agenda.amend(state.request.values)
        if not state.intent and not state.queued:
            questions.ask_what_next(conversation, with_abilities=True)
        return Decision(verdict="route", reason="tool_changed")
    if found.status == "invalid" and not call.is_from_model:
        found = replace(found, status="refused", wording="refused")
    return _stop(conversation, found)


async def has_sourced_ids(conversation: Conversation, run: Run, call: Call) -> Decision | None:
    """Each id in a model's call came from the customer or from a tool."""
    if call.is_from_model and not call.asked:
        for slot, value in await invented_ids(
            conversation.state, run, conversation.tools[call.tool], call.args
        ):
            fault = f"{slot}: {value!r} came neither from the customer nor from a tool's result"
            return _stop(conversation, Stop("invalid", "invented_id", detail=fault, slot=slot))
    return None


async def is_not_a_repeat(conversation: Conversation, run: Run, call: Call) -> Decision | None:
    """The same write does not wait already, and the model has not just made it."""
    stop = repeat_of(conversation.state, conversation.tools, call)
    return _stop(conversation, stop) if stop else None


async def has_what_it_needs(conversation: Conversation, run: Run, call: Call) -> Decision | None:
    """The tools in its `needs` have succeeded. If not, the first of them goes ahead of it."""
    for needed in map(conversation.services.tools.__getitem__, conversation.tools[call.tool].needs):
        # A check that held when the customer confirmed does not lapse while staff decide.
        has_waited = is_renewed(conversation.state, call, conversation.limits)
        if conversation.memory.has_succeeded(needed, call.args, ever=has_waited):
            continue
        shared = needed.usable(call.args)
        lacks_values = bool(needed.missing(shared))
        if not (
            needed.is_procedure or lacks_values or is_pending(conversation.state, needed, shared)
        ):
            first = Call(id=f"needs.{needed.name}", tool=needed.name, args=shared, origin="needs")
            conversation.agenda.add_call(first, first=True)
            return await first_stop(conversation, run) or Decision(
                verdict="execute", reason="needs_first"
            )
        if call.is_from_model and lacks_values and needed.is_offered and not needed.is_procedure:
            return _stop(
                conversation, Stop("invalid", "skipped_step", detail=f"call {needed.name} first")
            )
        conversation.agenda.wait_for(needed, shared)
        return Decision(verdict="route", reason="needs_first", alternative=needed.name)
    return None


async def passes_rules(conversation: Conversation, run: Run, call: Call) -> Decision | None:
    """No rule or reviewer objects, the customer has agreed, and staff have too if need be."""
    ruling = await run_rules(Backend.of(conversation.state, run, call))
    if ruling.refusal:
        return refuse(conversation, ruling)
    twins = await writes.twins(conversation.state, run, call)
    # A twin does not hold an approval up. Once this has gone through, the twin is asked about anew.
    if twins.waiting and not (call.review.waived and not ruling.outstanding(call)):
        return _stop(conversation, Stop("held", "already_waiting", "already_waiting"))
    await reviewing.review_writes(conversation, run)
    if objected := reviewing.return_objections(conversation):
        return objected
    call = conversation.state.calls[0]
    asking = confirming.ask_for_consent(conversation, call, ruling, twins.done_at)
    return asking or confirming.hold_for_review(conversation, conversation.state.calls[0], ruling)


async def has_its_secret(conversation: Conversation, run: Run, call: Call) -> Decision | None:
    """A secret lasts for one turn, so it is asked for last, when nothing else can pause."""
    secret = conversation.tools[call.tool].secret
    if secret is None or call.attempt.secret_turn == conversation.state.input.nonce:
        return None
    questions.ask_for_secret(conversation, secret)
    return Decision(verdict="ask_user", reason="needs_secret")


GATES = (
    switches.is_switched_on,
    fits_contract,
    has_sourced_ids,
    is_not_a_repeat,
    has_what_it_needs,
    passes_rules,
    has_its_secret,
)


async def first_stop(conversation: Conversation, run: Run) -> Decision | None:
    """Take the next call through the gates, in order, until one stops it."""
    for gate in GATES:
        if stopped := await gate(conversation, run, conversation.state.calls[0]):
            return stopped
    return None


def refuse(conversation: Conversation, ruling: Ruling) -> Decision:
    """End the next call with a rule's refusal, or ask again for the one value that it faults."""
    call, slot = conversation.state.calls[0], ruling.bad_slot
    refusal = ruling.refusal or Outcome(status="refused")
    if slot and call.is_from_intent and not call.asked and not call.attempt.backup_for:
        conversation.reply.add(refusal.message or conversation.wording("refused"))
        conversation.recorder.count("refusals", call.tool)
        conversation.agenda.amend(
            {name: value for name, value in call.args.items() if name != slot}
        )
        conversation.memory.forget_id(slot)
        if slot not in conversation.state.missing_slots:
            conversation.agenda.drop()
    else:
        conclude(conversation, refusal)
    return Decision(verdict="route", reason=refusal.code)


def _stop(conversation: Conversation, stop: Stop) -> Decision:
    contract, message = conversation.tools.get(conversation.state.calls[0].tool), ""
    if stop.case:
        conversation.cases.mention(stop.case)
    if stop.wording:
        message = conversation.wording(stop.wording)
    elif contract and stop.slot and stop.slot in contract.parameters:
        message = conversation.wording.slot_question(contract, stop.slot)
    conclude(
        conversation,
        Outcome(status=stop.status, code=stop.code, message=message, detail=stop.detail),
    )
    return Decision(verdict="route", reason=stop.code)
