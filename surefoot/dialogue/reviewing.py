"""Holding writes against the written policy, and a wordy yes against its question."""

from itertools import takewhile

from pydantic import ValidationError

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.execution.rules import as_text
from surefoot.execution.run import Run
from surefoot.policies.loops import AGAINST_POLICY
from surefoot.policies.repeats import fingerprint
from surefoot.state import Args, Call, Outcome, Plan

_NEXT_MOVES = (
    "Mend the call, look the fact up, or explain to the customer. If you are sure that it is "
    "right, call it again and a colleague will decide."
)
_BESIDE = "Not run, since a change beside it met an objection. Call it again if it still stands."


async def review_writes(conversation: Conversation, run: Run) -> None:
    """Have the reviewer read, in one call, each write in hand that it has not read.

    A write that it has objected to goes to staff if it comes again with nothing new known, or if
    it meets a second objection.
    """
    state, reviewer = conversation.state, run.services.reviewer
    # A write behind a read is reviewed later, when the result is known.
    writes = takewhile(run.services.is_write, state.calls)
    unread = {call.id: key for call in writes if (key := _unread(conversation, call))}
    if not (reviewer and unread):
        return
    known = f"{run.recorder.turn}.{len(run.recorder.evidence)}"
    earlier = {id: state.memory.objections.get(key, ("", "")) for id, key in unread.items()}
    found = {id: ("to_staff", why) for id, (then, why) in earlier.items() if then == known}
    if calls := [call for call in state.calls if call.id in unread and call.id not in found]:
        opinion = await reviewer.ask(state, run, "write", [as_text(c.tool, c.args) for c in calls])
        can_mend = conversation.services.models.has("strong_model")
        for position, call in enumerate(calls):
            if opinion.error:
                found[call.id] = "to_staff", ""
            elif position in opinion.objects_to:
                is_first = can_mend and not earlier[call.id][0]
                found[call.id] = "objected" if is_first else "to_staff", opinion.objection
                conversation.memory.note_objection(unread[call.id], known, opinion.objection)
            else:
                found[call.id] = "passed", ""
    conversation.agenda.set_calls(
        [
            c.with_review(policy=found[c.id][0], objection=found[c.id][1]) if c.id in found else c
            for c in state.calls
        ]
    )


def return_objections(conversation: Conversation) -> Decision | None:
    """Give the planner back the writes that met an objection, with those proposed beside them."""
    state = conversation.state
    objected = [call for call in state.calls if call.review.policy == "objected"]
    if not objected:
        return None
    beside = [
        c for c in state.calls if c.is_from_model and c.review.policy == "passed" and not c.asked
    ]
    returned = [*objected, *beside]
    conversation.agenda.set_calls([*returned, *(c for c in state.calls if c not in returned)])
    for call in returned:
        objection = f"A reviewer objects: {call.review.objection} {_NEXT_MOVES}"
        detail = objection if call in objected else _BESIDE
        conclude(conversation, Outcome(status="invalid", code=AGAINST_POLICY, detail=detail))
    plan = state.plan or Plan()
    conversation.agenda.set_plan(plan.but(is_final=False, likely_intent=None))
    return Decision(verdict="route", reason=AGAINST_POLICY, by="reviewer")


async def review_yes(conversation: Conversation, run: Run, question: str) -> None:
    """Have the reviewer read a message that may be a yes, with only the question on the screen."""
    state, reviewer = conversation.state, run.services.reviewer
    if not (reviewer and question and state.queued):
        return
    opinion = await reviewer.ask(
        state, run, "consent", [state.input.text], question=question, with_record=False
    )
    is_sure = opinion.confidence >= conversation.limits.min_confidence and not opinion.error
    # The writes wait at the front of the queue while the planner reads the message.
    request = state.queued[0]
    answer: Args = {"near_yes": None} if opinion.objects_to else {"is_reviewed_yes": is_sure}
    calls = [
        call.with_consent(**answer) if call.consent.near_yes == state.input.nonce else call
        for call in request.calls
    ]
    conversation.agenda.replace_queued(0, request.but(calls=calls))


def _unread(conversation: Conversation, call: Call) -> str | None:
    """The fingerprint of a write that is due a review. A procedure's are the host's decision."""
    services = conversation.services
    contract = services.tools.get(call.tool)
    is_due = call.is_requested and call.review.policy == "unread" and not call.review.approvals
    if not (services.instructions and is_due and contract) or call.asked:
        return None
    if contract.read_only or contract.is_procedure or not contract.is_offered:
        return None
    needs = (services.tools[name] for name in contract.needs)
    is_ready = all(conversation.memory.has_succeeded(needed, call.args) for needed in needs)
    if not is_ready and call is not conversation.state.calls[0]:
        return None  # Its turn comes once those steps have run.
    try:
        return fingerprint(contract, contract.final(call.args))
    except ValidationError:  # It will not pass the first gate.
        return None
