"""The end of a call: its receipt, its line in the reply, and what follows from a failure."""

from surefoot.checkpoints.evidence import RESULT_CHARS
from surefoot.jsonable import canonical, clip
from surefoot.nodes.moves import questions, replies, tasks
from surefoot.nodes.moves.cases import hand_over
from surefoot.nodes.run import Run
from surefoot.policies.loops import ALREADY_DONE
from surefoot.policies.memory import with_done, with_focus, with_success
from surefoot.state import AgentState, Call, Observation, Outcome, Receipt, Task


def conclude(state: AgentState, run: Run, outcome: Outcome) -> None:
    """Finish the call at the head of the list."""
    call = state.calls.pop(0)
    state.question = state.pending_confirm = None
    is_write = call.tool in run.services.writes or call.asked is not None
    # A model words its own reads, and hears of its own mistakes, but never words a write's fate.
    is_told = (is_write or call.origin == "intent") and outcome.code != ALREADY_DONE
    is_told = is_told and not (outcome.status == "invalid" and call.origin == "model")
    if outcome.status == "ok":
        note_success(state, run, call, outcome, is_write=is_write)
        if is_told:
            outcome = outcome.but(message=tell_success(state, run, call, outcome))
    elif is_told:
        state.lines.append(outcome.message or run.say(state, "refused"))
    state.observations.append(_observation(run, call, outcome))
    if outcome.status == "refused":
        run.services.telemetry.refusals.add(1, {"gen_ai.tool.name": _known(run, call.tool)})

    went_wrong = outcome.status in ("refused", "failed") and outcome.code != ALREADY_DONE
    if call.origin == "intent":
        _share_ids(state, run, call)
        state.intent, state.slots, state.missing_slots = None, {}, []
    if call.origin == "needs" and outcome.status != "ok":
        status = "refused" if outcome.status in ("held", "unknown") else outcome.status
        blocked = run.say(state, "needs_first", action=replies.action(state, run, call.tool, {}))
        message = blocked if is_told else outcome.message or blocked
        conclude(state, run, outcome.but(status=status, message=message, result=None))
    elif went_wrong and call.origin == "undo":
        hand_over(state, run, "undo_failed")
    elif went_wrong and is_write:
        offer_undo(state, run)
    if outcome.status == "failed" and call.origin == "intent" and not _has_more(state):
        if outcome.code == "rule_error":
            state.status = "error"
        else:
            questions.offer_person(state, run)


def note_success(
    state: AgentState, run: Run, call: Call, outcome: Outcome, *, is_write: bool
) -> None:
    if contract := run.tools.get(call.tool):
        state.memory = with_focus(state.memory, contract, call.args)
    for tool in run.services.needed.intersection([call.tool, call.backup_for]):
        state.memory = with_success(state.memory, tool, call.args)
    if is_write:
        receipt = Receipt(
            id=call.key, tool=call.tool, args=call.args, result=outcome.result, at=state.input.at
        )
        state.receipts.append(receipt)
        state.memory = with_done(state.memory, replies.action(state, run, call.tool, call.args))
        if call.origin != "undo":
            state.completed.append(receipt)


def tell_success(state: AgentState, run: Run, call: Call, outcome: Outcome) -> str:
    own = run.tools.get(call.tool)
    tool = call.backup_for if call.backup_for and not (own and own.reply) else call.tool
    quote = call.asked.quote if call.asked else None
    state.lines.append(replies.success(state, run, tool, call.args, outcome.result, quote))
    return state.lines[-1]


def tell_what_stands(state: AgentState, run: Run) -> None:
    just_told = {receipt.id for receipt in state.receipts}
    for receipt in state.completed:
        if receipt.id not in just_told:
            action = replies.action(state, run, receipt.tool, receipt.args)
            run.tell(state, "still_stands", action=action)


def offer_undo(state: AgentState, run: Run) -> None:
    """A later write of the request has failed: say what stands, and offer to reverse it."""
    tell_what_stands(state, run)
    undos = []
    for receipt in state.completed:
        done = run.tools.get(receipt.tool)
        if done and done.undo:
            fields = receipt.result if isinstance(receipt.result, dict) else {}
            args = run.tools[done.undo].usable(fields | receipt.args)
            undo = Call(id=f"undo.{receipt.id}", tool=done.undo, args=args, origin="undo")
            undos.append(undo.but(undoes=receipt))
    state.completed = []
    if undos:
        run.tell(state, "offer_undo")
        if state.calls:
            tasks.queue(state, [Task(request=state.request, calls=state.calls)])
        state.calls, state.plan = undos[::-1], None


def _has_more(state: AgentState) -> bool:
    return bool(state.calls or state.queued)


def _known(run: Run, tool: str) -> str:
    return tool if tool in run.tools else "unknown"


def _share_ids(state: AgentState, run: Run, call: Call) -> None:
    """In "look up PO1001 and change its address", the second request takes the first one's id."""
    ids = tasks.ids_among(run, call.tool, call.args)
    state.queued = [
        task.but(slots=ids | task.slots)
        if task.request == state.request and task.intent not in (None, call.tool)
        else task
        for task in state.queued
    ]


def _observation(run: Run, call: Call, outcome: Outcome) -> Observation:
    """The state keeps only what a model may see. The whole result is in the journal."""
    contract = run.tools.get(call.tool)
    result = contract.result.trim(outcome.result) if contract else None
    if len(text := canonical(result)) > RESULT_CHARS:
        result = clip(text, RESULT_CHARS)
    return Observation(
        call_id=call.id, tool=call.tool, args=call.args, outcome=outcome.but(result=result)
    )
