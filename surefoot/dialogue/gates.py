"""The gates between a proposed call and the backend. Each stops the call, or returns `None`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, TypeAlias

from pydantic import ValidationError

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue import approvals, questions
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.execution import writes
from surefoot.execution.backend import Backend
from surefoot.execution.rules import Ruling, run_rules
from surefoot.execution.run import Run
from surefoot.execution.sources import Sources
from surefoot.policies.loops import ALREADY_DONE
from surefoot.policies.results import unstorable
from surefoot.policies.tasks import is_pending
from surefoot.state import Call, Outcome
from surefoot.tools.contract import Contract, explain

Gate: TypeAlias = Callable[[Conversation, Run, Call], Awaitable[Decision | None]]


async def fits_contract(talk: Conversation, run: Run, call: Call) -> Decision | None:
    """The tool exists, and takes these arguments."""
    contract, slot, limits = talk.tools.get(call.tool), None, talk.limits
    if contract is None or not _may_call(talk, contract, call):
        names = ", ".join(other.name for other in talk.services.tools_of(None))
        code, fault = "unknown_tool", f"no such tool; the tools are: {names}"
    else:
        try:
            args = contract.final(call.args)
        except ValidationError as error:
            code, fault = "bad_arguments", explain(error)
            slot = next((str(e["loc"][0]) for e in error.errors() if e["loc"]), None)
        else:
            if unstorable(args, limits.max_args_chars, limits) in ("too_large", "too_deep"):
                return _stop(talk, "refused", "too_large", talk.wording("too_large"))
            if call.asked is None or (args == call.asked.args and not contract.read_only):
                talk.agenda.update_call(call.but(args=args))
                return None
            code, fault = "bad_arguments", "the tool has changed"
    if call.asked:  # It fitted when the customer was asked, so a deploy has come between.
        if contract:
            talk.reply.say("tool_changed")
        talk.agenda.amend(talk.state.slots_in_hand if talk.state.procedure else call.args)
        if not talk.state.intent and not talk.state.queued:
            questions.ask_what_next(talk, with_abilities=True)
        return Decision(verdict="route", reason="tool_changed")
    if call.origin != "model":
        return _stop(talk, "refused", code, talk.wording("refused"), fault)
    return _stop(talk, "invalid", code, _question_for(talk, contract, slot), fault)


async def has_sourced_ids(talk: Conversation, run: Run, call: Call) -> Decision | None:
    """Each id in a model's call came from the customer or from a tool."""
    if call.origin != "model" or call.asked:
        return None
    contract = talk.tools[call.tool]
    for slot, value in await Sources(talk.state, run).invented_ids(contract, call.args):
        fault = f"{slot}: {value!r} came neither from the customer nor from a tool's result"
        return _stop(talk, "invalid", "invented_id", _question_for(talk, contract, slot), fault)
    return None


async def is_not_a_repeat(talk: Conversation, run: Run, call: Call) -> Decision | None:
    """The same write does not wait already, and the model has not just made it."""
    contract = talk.tools[call.tool]
    if contract.read_only:
        return None
    for case in talk.state.cases:
        if case.pending.tool == call.tool and contract.is_same(case.pending.args, call.args):
            talk.cases.mention(case)
            return _stop(talk, "held", "already_waiting", talk.wording("already_waiting"))
    for write in talk.state.under_way:
        if write.call.tool == call.tool and contract.is_same(write.call.args, call.args):
            return _stop(talk, "held", "already_under_way", talk.wording("already_under_way"))
    for own in (own for task in talk.state.queued if task.procedure for own in task.calls):
        is_twin = own.tool == call.tool and contract.is_same(own.args, call.args)
        if is_twin and own.asked and call.origin == "model":  # Its question comes back next.
            return _stop(talk, "held", "asked_by_procedure", talk.wording("nothing_done_yet"))
    for seen in talk.state.observations if call.origin == "model" else ():
        is_over = seen.tool == call.tool and seen.outcome.status in ("ok", "declined")
        if is_over and contract.is_same(seen.args, call.args):
            return _stop(talk, "refused", ALREADY_DONE, "")
    return None


async def has_what_it_needs(talk: Conversation, run: Run, call: Call) -> Decision | None:
    """The tools in its `needs` have succeeded. If not, the first of them goes ahead of it."""
    for needed in map(talk.services.tools.__getitem__, talk.tools[call.tool].needs):
        # A check that held when the customer confirmed does not lapse while staff decide.
        is_renewed = call.is_freshly_approved(talk.state.input.at, talk.limits.confirm_ttl)
        if talk.memory.has_succeeded(needed, call.args, ever=is_renewed):
            continue
        shared = needed.usable(call.args)
        can_go_first = not (needed.is_procedure or needed.missing(shared))
        if can_go_first and not is_pending(talk.state, needed, shared):
            first = Call(id=f"needs.{needed.name}", tool=needed.name, args=shared, origin="needs")
            talk.agenda.add_call(first, first=True)
            stopped = await first_stop(talk, run, GATES)
            return stopped or Decision(verdict="execute", reason="needs_first")
        if (
            call.origin == "model"
            and needed.is_offered
            and not (can_go_first or needed.is_procedure)
        ):
            return _stop(talk, "invalid", "skipped_step", "", f"call {needed.name} first")
        talk.agenda.wait_for(needed, shared)
        return Decision(verdict="route", reason="needs_first", alternative=needed.name)
    return None


async def passes_rules(talk: Conversation, run: Run, call: Call) -> Decision | None:
    """No rule refuses it, the customer has agreed, and staff have too if a rule asks for them."""
    ruling = await run_rules(Backend.of(talk.state, run, call))
    if ruling.refusal:
        return refuse(talk, ruling)
    twins = await writes.twins(talk.state, run, call)
    # An approval is not held up by a twin. Once it has gone through, the twin is asked about anew.
    if twins.waiting and not (call.waived and not ruling.outstanding(call)):
        return _stop(talk, "held", "already_waiting", talk.wording("already_waiting"))
    asking = approvals.ask_for_consent(talk, call, ruling, twins.done_at)
    return asking or approvals.hold_for_review(talk, talk.state.calls[0], ruling)


async def has_its_secret(talk: Conversation, run: Run, call: Call) -> Decision | None:
    """A secret lasts for one turn, so it is asked for last, when nothing else can pause."""
    secret = talk.tools[call.tool].secret
    if secret is None or call.secret_turn == talk.state.input.nonce:
        return None
    questions.ask_for_secret(talk, secret)
    return Decision(verdict="ask_user", reason="needs_secret")


GATES = (
    fits_contract,
    has_sourced_ids,
    is_not_a_repeat,
    has_what_it_needs,
    passes_rules,
    has_its_secret,
)


async def first_stop(talk: Conversation, run: Run, gates: Sequence[Gate]) -> Decision | None:
    """Take the next call through the gates, in order, until one stops it."""
    for gate in gates:
        if stopped := await gate(talk, run, talk.state.calls[0]):
            return stopped
    return None


def refuse(talk: Conversation, ruling: Ruling) -> Decision:
    """End the next call with a rule's refusal, or ask again for the one value that it faults."""
    call, slot = talk.state.calls[0], ruling.bad_slot
    refusal = ruling.refusal or Outcome(status="refused")
    if slot and call.origin == "intent" and not call.asked and not call.backup_for:
        talk.reply.add(refusal.message or talk.wording("refused"))
        talk.recorder.count("refusals", call.tool)
        talk.agenda.amend({name: value for name, value in call.args.items() if name != slot})
        talk.memory.forget_id(slot)
        if slot not in talk.state.missing_slots:
            talk.agenda.drop()
    else:
        conclude(talk, refusal)
    return Decision(verdict="route", reason=refusal.code)


def _may_call(talk: Conversation, contract: Contract, call: Call) -> bool:
    """Only the host's own code reaches an internal tool: a procedure, `needs`, `undo`, `backup`."""
    if contract.is_offered or call.backup_for or call.origin not in ("intent", "model"):
        return True
    waiting = (*talk.state.queued, *talk.state.parked)
    return call.origin == "intent" and any(task.waits_for == call.tool for task in waiting)


def _stop(
    talk: Conversation,
    status: Literal["refused", "invalid", "held"],
    code: str,
    message: str,
    detail: str = "",
) -> Decision:
    conclude(talk, Outcome(status=status, code=code, message=message, detail=detail))
    return Decision(verdict="route", reason=code)


def _question_for(talk: Conversation, contract: Contract | None, slot: str | None) -> str:
    """What to ask the customer if the model can't mend its call."""
    if contract and slot and slot in contract.parameters:
        return talk.wording.slot_question(contract, slot)
    return ""
