"""The end of a call: its receipt, its line in the reply, and what follows from a failure."""

from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.jsonable import shortened
from surefoot.policies.disclosure import visible
from surefoot.policies.loops import AGAINST_POLICY, ALREADY_DONE
from surefoot.policies.requests import is_pending
from surefoot.policies.results import says_no
from surefoot.state import Call, Outcome, Plan, Receipt
from surefoot.tools.verdicts import InputRequired


def conclude(conversation: Conversation, outcome: Outcome) -> None:
    """Finish the next call: record it, tell the customer, and deal with a failure."""
    call = conversation.agenda.take_call()
    if outcome.status == "ok" and says_no(outcome.result) and _is_awaited(conversation, call):
        _note_check(conversation, call, outcome)
        outcome = Outcome(
            status="refused", code="check_failed", message=conversation.wording("not_passed")
        )
    if outcome.status == "ok":
        record_success(conversation, call, outcome)
    elif outcome.status in ("declined", "held", "unknown", "accepted"):
        conversation.agenda.drop_twins(call)
    if call.is_from_procedure:
        _answer_procedure(conversation, call, outcome)
        return
    if outcome.status == "refused" and outcome.code != ALREADY_DONE and not call.undoes:
        conversation.memory.note_turned_down()
    if _is_told_by_template(conversation, call, outcome):
        outcome = tell_outcome(conversation, call, outcome)
    _observe(conversation, call, outcome)
    if call.is_from_intent:
        conversation.agenda.finish_intent(conversation.services.ids_among(call.tool, call.args))
    state = conversation.state
    is_unworded = outcome.status == "ok" and _is_left_to_model(conversation, call)
    if is_unworded and state.reply.stand_ins and not (state.plan or state.handoff):
        # Its plan ended when it went to staff, so the model is asked once more, for the words.
        conversation.agenda.set_plan(Plan(rounds=[{}], follows_up=True))
    if call.is_prerequisite and outcome.status != "ok":
        _stop_what_needed(conversation, call, outcome)
    elif outcome.status in ("refused", "failed") and outcome.code != ALREADY_DONE:
        _recover(conversation, call, outcome)


def record_success(conversation: Conversation, call: Call, outcome: Outcome) -> None:
    """Remember a call that went well. A write gets its receipt."""
    state = conversation.state
    if contract := conversation.tools.get(call.tool):
        conversation.memory.focus_on(contract, visible(conversation.tools, call.tool, call.args))
    _note_check(conversation, call, outcome)
    if not conversation.services.is_write(call):
        conversation.agenda.log_outcome(call, outcome)
        return
    summary = conversation.wording.action(call.tool, call.args, call.labels)
    receipt = Receipt(
        id=call.key,
        tool=call.tool,
        args=call.args,
        result=outcome.result,
        at=state.input.at,
        summary=summary,
        title=conversation.wording.title(call.tool),
        details=conversation.wording.itemised(call),
    )
    conversation.agenda.log_outcome(call, outcome, receipt)
    # The customer neither asked for nor agreed to such a write, and it may return the code it sent.
    if contract and contract.internal and not contract.needs_consent:
        return
    conversation.reply.attach(receipt)
    conversation.agenda.drop_twins(call)
    conversation.memory.note_done(receipt.summary)
    if not (call.undoes or call.is_from_procedure):
        conversation.agenda.set_completed([*state.request.completed, receipt])


def tell_outcome(conversation: Conversation, call: Call, outcome: Outcome) -> Outcome:
    """Tell the customer how a call ended. A success keeps those words as its `message`."""
    if outcome.status != "ok":
        state, line = conversation.state, outcome.message or conversation.wording("refused")
        is_among_others = conversation.services.is_confirmed_with_others(call) and (
            state.calls or state.reply.lines
        )
        if is_among_others and call.confirmed and outcome.status in ("refused", "held", "unknown"):
            action = conversation.wording.action(call.tool, call.args, call.labels)
            line = conversation.wording("detail", name=action, value=line)
        add = (
            conversation.reply.add_once if outcome.status == "declined" else conversation.reply.add
        )
        add(line)
        return outcome
    own = conversation.tools.get(call.tool)
    tool = (
        call.attempt.backup_for
        if call.attempt.backup_for and not (own and own.reply)
        else call.tool
    )
    line = conversation.wording.success(call.but(tool=tool), outcome.result)
    if _is_left_to_model(conversation, call):
        conversation.reply.add_stand_in(line)
        return outcome
    if line:
        conversation.reply.add(line)
    return outcome.but(message=line)


def tell_what_stands(conversation: Conversation) -> None:
    """Remind the customer of this request's earlier writes."""
    conversation.agenda.tell_what_stands(conversation.state.request.completed)


def offer_undo(conversation: Conversation) -> None:
    """A later write of the request has failed: say what stands, and offer to reverse it."""
    tell_what_stands(conversation)
    undos = []
    for receipt in conversation.state.request.completed:
        done = conversation.tools.get(receipt.tool)
        if done and done.undo:
            fields = receipt.result if isinstance(receipt.result, dict) else {}
            args = conversation.tools[done.undo].usable(fields | receipt.args)
            undo = Call(id=f"undo.{receipt.id}", tool=done.undo, args=args, origin="undo")
            undos.append(undo.but(undoes=receipt))
    conversation.agenda.set_completed([])
    if undos:
        conversation.reply.say("offer_undo")
        conversation.agenda.replace_calls(undos[::-1])


def _is_left_to_model(conversation: Conversation, call: Call) -> bool:
    """A model words the outcome of its own write, unless the tool has a template for that."""
    contract, services = conversation.tools.get(call.tool), conversation.services
    has_no_template = contract is not None and not contract.reply
    return call.is_from_model and has_no_template and not services.strict_replies


def _is_awaited(conversation: Conversation, call: Call) -> bool:
    """Whether a call was made because another needs it."""
    tool = call.attempt.backup_for or call.tool
    is_waited_for = call.is_from_intent and any(
        t.waits_for == tool for t in conversation.state.queued
    )
    return call.is_prerequisite or is_waited_for


def _note_check(conversation: Conversation, call: Call, outcome: Outcome) -> None:
    """Remember whether a step that others need has passed. A guest's is not the user's."""
    is_blank = outcome.result is None and not conversation.services.is_write(call)
    for tool in conversation.services.needed.intersection([call.tool, call.attempt.backup_for]):
        if is_blank or says_no(outcome.result):
            conversation.memory.note_failure(tool, call.args)
        elif call.attempt.sent_for == conversation.state.user_id:
            conversation.memory.note_success(tool, call.args)


def _answer_procedure(conversation: Conversation, call: Call, outcome: Outcome) -> None:
    """The customer always hears of a write that they confirmed. The rest is for the procedure."""
    contract = conversation.tools.get(call.tool)
    _observe(conversation, call, outcome)
    if outcome.status == "ok":
        is_quiet = contract and (
            contract.read_only or not (contract.needs_consent or contract.reply)
        )
        if not is_quiet:
            tell_outcome(conversation, call, outcome)
    elif outcome.status in ("held", "unknown", "accepted"):
        tell_outcome(conversation, call, outcome)
        conversation.agenda.park(call)
    else:
        outcome = outcome.but(message=outcome.message or conversation.wording("refused"))
        if not conversation.agenda.log_outcome(call, outcome):
            tell_outcome(conversation, call, outcome)


def _is_told_by_template(conversation: Conversation, call: Call, outcome: Outcome) -> bool:
    # A model words its own reads, and hears of its own mistakes and of the reviewer's objections.
    if outcome.code in (ALREADY_DONE, AGAINST_POLICY) or (
        outcome.status == "invalid" and call.is_from_model
    ):
        return False
    return conversation.services.is_write(call) or call.is_from_intent


def _observe(conversation: Conversation, call: Call, outcome: Outcome) -> None:
    # The state keeps only what a model may see. The whole result is in the journal.
    contract = conversation.tools.get(call.tool)
    result = contract.result.trim(outcome.result) if contract else None
    result = shortened(result, conversation.limits.max_shown_chars)
    conversation.agenda.observe(seen := call.ended(outcome.but(result=result)))
    conversation.memory.note_found(result if contract and contract.fallback else None)
    if call.is_from_model or not (call.is_from_procedure or (contract and contract.internal)):
        conversation.show(seen)
    if outcome.status == "refused":
        conversation.recorder.count("refusals", call.tool if contract else "unknown")


def _stop_what_needed(conversation: Conversation, needed: Call, outcome: Outcome) -> None:
    contract = conversation.tools.get(needed.tool)
    if not conversation.state.calls:  # It has come back from staff, and what needed it is parked.
        return
    if contract and is_pending(conversation.state, contract, needed.args):
        conversation.agenda.put_aside(waits_for=needed.tool)
        return
    status = "refused" if outcome.status in ("held", "unknown", "accepted") else outcome.status
    blocked = conversation.wording("needs_first", action=conversation.wording.title(needed.tool))
    message = (
        blocked
        if _is_told_by_template(conversation, needed, outcome)
        else outcome.message or blocked
    )
    conclude(conversation, outcome.but(status=status, message=message, result=None))


def _recover(conversation: Conversation, call: Call, outcome: Outcome) -> None:
    if call.undoes:
        conversation.hand_over("undo_failed")
    elif conversation.services.is_write(call):
        offer_undo(conversation)
    is_last = not (conversation.state.calls or conversation.state.queued)
    is_stuck = outcome.status == "failed" or outcome.code == InputRequired.code
    if is_stuck and call.is_from_intent and is_last:
        if outcome.code == "rule_error":
            conversation.reply.fail()
        else:
            questions.offer_person(conversation)
