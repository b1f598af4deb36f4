"""The end of a call: its receipt, its line in the reply, and what follows from a failure."""

from surefoot.checkpoints.evidence import RESULT_CHARS
from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.jsonable import canonical, clip
from surefoot.policies.disclosure import visible
from surefoot.policies.loops import ALREADY_DONE
from surefoot.policies.requests import is_pending
from surefoot.policies.results import says_no
from surefoot.state import Call, Outcome, Receipt


def conclude(talk: Conversation, outcome: Outcome) -> None:
    """Finish the next call: record it, tell the customer, and deal with a failure."""
    call = talk.agenda.take_call()
    if outcome.status == "ok" and says_no(outcome.result) and _is_awaited(talk, call):
        _note_check(talk, call, outcome)
        outcome = Outcome(status="refused", code="check_failed", message=talk.wording("not_passed"))
    if outcome.status == "ok":
        record_success(talk, call, outcome)
    elif outcome.status in ("declined", "held", "unknown", "accepted"):
        talk.agenda.drop_twins(call)
    if call.is_from_procedure:
        _answer_procedure(talk, call, outcome)
        return
    if _is_told_by_template(talk, call, outcome):
        outcome = tell_outcome(talk, call, outcome)
    _observe(talk, call, outcome)
    if call.is_from_intent:
        talk.agenda.finish_intent(talk.services.ids_among(call.tool, call.args))
    if call.is_prerequisite and outcome.status != "ok":
        _stop_what_needed(talk, call, outcome)
    elif outcome.status in ("refused", "failed") and outcome.code != ALREADY_DONE:
        _recover(talk, call, outcome)


def record_success(talk: Conversation, call: Call, outcome: Outcome) -> None:
    """Remember a call that went well. A write gets its receipt."""
    state = talk.state
    if contract := talk.tools.get(call.tool):
        talk.memory.focus_on(contract, visible(talk.tools, call.tool, call.args))
    _note_check(talk, call, outcome)
    if not talk.services.is_write(call):
        talk.agenda.log_outcome(call, outcome)
        return
    summary = talk.wording.action(call.tool, call.args, call.labels)
    receipt = Receipt(
        id=call.key,
        tool=call.tool,
        args=call.args,
        result=outcome.result,
        at=state.input.at,
        summary=summary,
    )
    talk.agenda.log_outcome(call, outcome, receipt)
    # The customer neither asked for nor agreed to such a write, and it may return the code it sent.
    if contract and contract.internal and not contract.needs_consent:
        return
    talk.reply.attach(receipt)
    talk.agenda.drop_twins(call)
    talk.memory.note_done(receipt.summary)
    if not (call.undoes or call.is_from_procedure):
        talk.agenda.set_completed([*state.request.completed, receipt])


def tell_outcome(talk: Conversation, call: Call, outcome: Outcome) -> Outcome:
    """Tell the customer how a call ended. A success keeps those words as its `message`."""
    if outcome.status != "ok":
        state, line = talk.state, outcome.message or talk.wording("refused")
        is_among_others = talk.services.confirm_together and (state.calls or state.reply.lines)
        if is_among_others and call.confirmed and outcome.status in ("refused", "held", "unknown"):
            action = talk.wording.action(call.tool, call.args, call.labels)
            line = talk.wording("detail", name=action, value=line)
        add = talk.reply.add_once if outcome.status == "declined" else talk.reply.add
        add(line)
        return outcome
    own = talk.tools.get(call.tool)
    tool = (
        call.attempt.backup_for
        if call.attempt.backup_for and not (own and own.reply)
        else call.tool
    )
    line = talk.wording.success(call.but(tool=tool), outcome.result)
    if line:
        talk.reply.add(line)
    return outcome.but(message=line)


def tell_what_stands(talk: Conversation) -> None:
    """Remind the customer of this request's earlier writes."""
    talk.agenda.tell_what_stands(talk.state.request.completed)


def offer_undo(talk: Conversation) -> None:
    """A later write of the request has failed: say what stands, and offer to reverse it."""
    tell_what_stands(talk)
    undos = []
    for receipt in talk.state.request.completed:
        done = talk.tools.get(receipt.tool)
        if done and done.undo:
            fields = receipt.result if isinstance(receipt.result, dict) else {}
            args = talk.tools[done.undo].usable(fields | receipt.args)
            undo = Call(id=f"undo.{receipt.id}", tool=done.undo, args=args, origin="undo")
            undos.append(undo.but(undoes=receipt))
    talk.agenda.set_completed([])
    if undos:
        talk.reply.say("offer_undo")
        talk.agenda.replace_calls(undos[::-1])


def _is_awaited(talk: Conversation, call: Call) -> bool:
    """Whether a call was made because another needs it."""
    tool = call.attempt.backup_for or call.tool
    is_waited_for = call.is_from_intent and any(t.waits_for == tool for t in talk.state.queued)
    return call.is_prerequisite or is_waited_for


def _note_check(talk: Conversation, call: Call, outcome: Outcome) -> None:
    """Remember whether a step that others need has passed. A guest's is not the user's."""
    is_blank = outcome.result is None and not talk.services.is_write(call)
    for tool in talk.services.needed.intersection([call.tool, call.attempt.backup_for]):
        if is_blank or says_no(outcome.result):
            talk.memory.note_failure(tool, call.args)
        elif call.attempt.sent_for == talk.state.user_id:
            talk.memory.note_success(tool, call.args)


def _answer_procedure(talk: Conversation, call: Call, outcome: Outcome) -> None:
    """The customer always hears of a write that they confirmed. The rest is for the procedure."""
    contract = talk.tools.get(call.tool)
    _observe(talk, call, outcome)
    if outcome.status == "ok":
        is_quiet = contract and (
            contract.read_only or not (contract.needs_consent or contract.reply)
        )
        if not is_quiet:
            tell_outcome(talk, call, outcome)
    elif outcome.status in ("held", "unknown", "accepted"):
        tell_outcome(talk, call, outcome)
        talk.agenda.park(call)
    else:
        outcome = outcome.but(message=outcome.message or talk.wording("refused"))
        if not talk.agenda.log_outcome(call, outcome):
            tell_outcome(talk, call, outcome)


def _is_told_by_template(talk: Conversation, call: Call, outcome: Outcome) -> bool:
    # A model words its own reads and hears of its own mistakes. It never words a write's fate.
    if outcome.code == ALREADY_DONE or (outcome.status == "invalid" and call.is_from_model):
        return False
    return talk.services.is_write(call) or call.is_from_intent


def _observe(talk: Conversation, call: Call, outcome: Outcome) -> None:
    # The state keeps only what a model may see. The whole result is in the journal.
    contract = talk.tools.get(call.tool)
    result = contract.result.trim(outcome.result) if contract else None
    if len(text := canonical(result)) > RESULT_CHARS:
        result = clip(text, RESULT_CHARS)
    talk.agenda.observe(seen := call.ended(outcome.but(result=result)))
    if call.is_from_model or not (call.is_from_procedure or (contract and contract.internal)):
        talk.show(seen)
    if outcome.status == "refused":
        talk.recorder.count("refusals", call.tool if contract else "unknown")


def _stop_what_needed(talk: Conversation, needed: Call, outcome: Outcome) -> None:
    contract = talk.tools.get(needed.tool)
    if not talk.state.calls:  # It has come back from staff, and what needed it is parked.
        return
    if contract and is_pending(talk.state, contract, needed.args):
        talk.agenda.put_aside(waits_for=needed.tool)
        return
    status = "refused" if outcome.status in ("held", "unknown", "accepted") else outcome.status
    blocked = talk.wording("needs_first", action=talk.wording.title(needed.tool))
    message = blocked if _is_told_by_template(talk, needed, outcome) else outcome.message or blocked
    conclude(talk, outcome.but(status=status, message=message, result=None))


def _recover(talk: Conversation, call: Call, outcome: Outcome) -> None:
    if call.undoes:
        talk.hand_over("undo_failed")
    elif talk.services.is_write(call):
        offer_undo(talk)
    is_last = not (talk.state.calls or talk.state.queued)
    if outcome.status == "failed" and call.is_from_intent and is_last:
        if outcome.code == "rule_error":
            talk.reply.fail()
        else:
            questions.offer_person(talk)
