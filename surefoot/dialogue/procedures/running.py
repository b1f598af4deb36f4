"""Taking a procedure on from where its log ends: to its next question, its next call or its end."""

from itertools import takewhile
from typing import assert_never

from pydantic import ValidationError

from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.languages import learn
from surefoot.dialogue.outcomes import offer_undo
from surefoot.dialogue.procedures.asking import Form
from surefoot.dialogue.procedures.coroutines import Endless
from surefoot.dialogue.procedures.corrections import start_again, take_correction
from surefoot.dialogue.procedures.new_terms import rests_on_old_terms, take_new_terms
from surefoot.dialogue.procedures.places import path_to
from surefoot.dialogue.procedures.rerun import (
    Broken,
    Changed,
    Ended,
    Position,
    Proposed,
    Succeeded,
)
from surefoot.execution.backend import Backend
from surefoot.execution.rules import check_choices
from surefoot.execution.run import Run
from surefoot.jsonable import clean, clip
from surefoot.state import Args, Call, Logged, Outcome, ProcedureLog
from surefoot.state.requests import RESEND
from surefoot.text.templates import Text
from surefoot.tools.contract import Contract
from surefoot.tools.procedures import HandOver, Say, Stopped

_STARTED = Outcome(status="ok", code="started")
_FOR_A_MODEL = "Only started. The desk now leads the customer through it, and reports each outcome."
_MOST_RESTARTS = 2


def admit(conversation: Conversation) -> None:
    """Start the procedure whose call has passed the gates."""
    state, agenda, call = conversation.state, conversation.agenda, conversation.agenda.take_call()
    if call.is_from_procedure:
        agenda.log_outcome(call, _STARTED)
        return
    if call.is_from_model:
        agenda.observe(seen := call.ended(_STARTED.but(result=_FOR_A_MODEL)))
        conversation.show(seen)
    agenda.replace_calls([])
    ids = conversation.services.ids_among(call.tool, call.args).items()
    for position, request in enumerate(() if state.procedure else state.queued):
        if request.procedure and request.intent == call.tool and ids <= request.slots.items():
            # It was put aside, and has been asked for again. It goes on, with any new values.
            agenda.replace_queued(position, request.but(slots=request.slots | call.args))
            agenda.drop()
            if not request.waits_for:
                agenda.take_up(position, quietly=True)
            return
    agenda.set_intent(call.tool, call.args)
    agenda.set_log((state.procedure or ProcedureLog()).but(args=call.args))


async def proceed(conversation: Conversation, run: Run) -> bool:
    """Take one action of the procedure in hand. Returns whether there may be another."""
    state = conversation.state
    if state.question or state.handoff or not state.intent:
        return False
    position, log = conversation.tools.position(), state.procedure
    if position is None or log is None:
        return bool(state.missing_slots) and _checks_first(conversation)
    wanted = position.next
    is_sound = not isinstance(wanted, Changed | Broken)
    if take_new_terms(conversation, log) or (
        is_sound and await take_correction(conversation, run, log, position)
    ):
        return True
    if rests_on_old_terms(log, wanted):
        _fail(
            conversation,
            "terms_changed",
            "staff changed a write, and what follows has the old values",
        )
        return True
    if isinstance(wanted, Form | Proposed) and _needs_have_lapsed(conversation, position):
        return True
    if len(_since_last_question(log)) > conversation.limits.max_procedure_actions:
        wanted = Broken(Endless())
    match wanted:
        case Say():
            await learn(conversation, run, [wanted.text])
            _say(conversation, wanted.text)
            _append(conversation, log, Logged(mark=position.mark))
        case Succeeded():
            if wanted.tool in conversation.services.needed:
                conversation.memory.note_success(wanted.tool, wanted.args)
            _append(conversation, log, Logged(mark=position.mark))
        case Form():
            await _ask(conversation, run, log, position, wanted)
        case Proposed():
            return not state.calls and _propose(conversation, log, position, wanted)
        case HandOver():
            conversation.hand_over(str(clean(wanted.reason)))
        case Ended():
            # The message of a call that was stopped is in the customer's language already.
            told = [entry.outcome.message for entry in log.entries if entry.outcome]
            if wanted.stopped and wanted.stopped.message not in told:
                await learn(conversation, run, [wanted.stopped.message])
            _end(conversation, log, wanted.stopped)
        case Changed() if log.restarts < _MOST_RESTARTS:
            start_again(conversation, log)
        case Changed():
            _fail(
                conversation,
                "procedure_unstable",
                "it does something else each time that it is run",
            )
        case Broken(error=Endless()):
            _fail(conversation, "procedure_loops", "it goes on without asking anything")
        case Broken(error=error):
            conversation.services.telemetry.warn(f"procedure {state.intent}", error)
            _fail(conversation, "procedure_failed", f"it raised {type(error).__name__}: {error}")
        case _:
            assert_never(wanted)
    return True


def send_secret_again(conversation: Conversation, call: Call) -> bool:
    """Go back from a check to the question for its secret, if a new one may still be sent."""
    log = conversation.state.procedure
    if log is None or not log.waits_on(call) or len(log.entries) < 2:
        return False
    *earlier, asked, _ = log.entries
    if asked.answers != {"turn": call.attempt.secret_turn}:
        return False
    conversation.agenda.set_log(log.but(entries=[*earlier, asked.but(is_open=True, answers=None)]))
    position = conversation.tools.position()
    if not (position and position.can_resend):
        conversation.agenda.set_log(log)
        return False
    conversation.agenda.take_call()
    conversation.agenda.log_answers(RESEND)
    return True


def _checks_first(conversation: Conversation) -> bool:
    """Run a needed procedure before slots are asked for, since their choices may be private."""
    state = conversation.state
    needs = map(
        conversation.services.tools.__getitem__, conversation.tools[state.intent or ""].needs
    )
    checks = [c for c in needs if c.is_procedure and not c.missing(c.usable(state.slots))]
    return any(_runs_first(conversation, needed, state.slots) for needed in checks)


def _needs_have_lapsed(conversation: Conversation, position: Position) -> bool:
    tools = conversation.services.tools
    needs = [(tools[name], args) for running, args in position.stack for name in running.needs]
    return any(_runs_first(conversation, needed, args) for needed, args in needs)


def _runs_first(conversation: Conversation, needed: Contract, args: Args) -> bool:
    if conversation.memory.has_succeeded(needed, args):
        return False
    conversation.agenda.wait_for(needed, args)
    return True


def _is_a_check(conversation: Conversation, position: Position) -> bool:
    return any(running.name in conversation.services.needed for running, _ in position.stack)


def _since_last_question(log: ProcedureLog) -> list[Logged]:
    return [*takewhile(lambda entry: not entry.was_asked, reversed(log.entries))]


async def _ask(
    conversation: Conversation, run: Run, log: ProcedureLog, position: Position, form: Form
) -> None:
    state, agenda, name = conversation.state, conversation.agenda, conversation.state.intent or ""
    slots = [parameter.slot for parameter in form.parameters.values()]
    await learn(conversation, run, [form.question, *(slot.ask for slot in slots)])
    if position.entry is None:
        spare = log.spare_for(position.mark)
        if form.model and not spare:
            _say(conversation, form.question)
        path, is_check = path_to(position, form), _is_a_check(conversation, position)
        asked = Logged(mark=position.mark, path=path, is_open=True, is_check=is_check)
        _append(conversation, log.without(spare), asked)
        others = {k: v for k, v in state.slots.items() if k not in form.parameters}
        agenda.set_intent(name, others | ((spare and spare.answers) or {}))
    elif form.secret:
        questions.ask_for_secret(conversation, form.secret)
    elif state.missing_slots:
        await questions.ask_for_slot(conversation, run)
    else:
        answers = {k: v for k, v in state.slots.items() if k in form.parameters}
        if faulted := await _faulted(conversation, run, form, answers):
            agenda.set_intent(name, {k: v for k, v in state.slots.items() if k not in faulted})
        else:
            agenda.log_answers(answers)


async def _faulted(conversation: Conversation, run: Run, form: Form, answers: Args) -> list[str]:
    """The slots to ask for again, once the customer has been told why. Any reader may be wrong."""
    state, contract = conversation.state, conversation.tools[conversation.state.intent or ""]
    ruling = await check_choices(Backend(state, run, contract, state.slots), answers)
    if ruling.refusal and ruling.bad_slot:
        conversation.reply.add(ruling.refusal.message)
        return [ruling.bad_slot]
    try:
        form.value(answers)
    except ValidationError as error:
        conversation.reply.say("invalid_together")
        named = [str(fault["loc"][0]) for fault in error.errors() if fault["loc"]]
        return [name for name in named if name in answers] or list(answers)
    return []


def _propose(
    conversation: Conversation, log: ProcedureLog, position: Position, wanted: Proposed
) -> bool:
    if position.entry:  # Its call was taken off the agenda before it ran.
        log = log.but(entries=log.entries[:-1])
    if done := log.spare_for(position.mark):
        _append(conversation, log.without(done), done)
        return True
    if any(e.mark == position.mark and e.wrote for e in _since_last_question(log)):
        _fail(conversation, "procedure_loops", f"it repeats {wanted.contract.name} without asking")
        return True
    id = conversation.new_id(f"procedure.{len(log.entries)}")
    call = Call(id=id, tool=wanted.contract.name, args=wanted.args, origin="procedure")
    is_check = call.tool in conversation.services.needed or _is_a_check(conversation, position)
    path = path_to(position, wanted)
    begun = Logged(mark=position.mark, path=path, is_open=True, call_id=id, is_check=is_check)
    _append(conversation, log, begun)
    conversation.agenda.add_call(call.with_attempt(secret_turn=wanted.secret_turn))
    return False


def _end(conversation: Conversation, log: ProcedureLog, stopped: Stopped | None) -> None:
    state, agenda, name = conversation.state, conversation.agenda, conversation.state.intent or ""
    request = state.request
    if stopped and stopped.code != "declined":
        conversation.memory.note_turned_down()
    agenda.set_log(None)
    agenda.replace_calls([], queue_from=len(state.calls))
    agenda.finish_intent(conversation.services.ids_among(name, log.args or {}))
    if stopped:
        message = _say(conversation, stopped.message)
        if not state.reply.lines:
            conversation.reply.say("refused")
        outcome = Outcome(status="refused", code=str(clean(stopped.code)), message=message)
        if stopped.code == "declined":
            outcome = outcome.but(status="declined")
            if not log.receipts:
                agenda.tell_dropped(request)
        agenda.observe(Call(id="intent", tool=name, args=log.args or {}).ended(outcome))
        agenda.set_completed(log.receipts)
        offer_undo(conversation)
    elif not (state.reply.lines or state.queued) and state.input.is_from_customer:
        questions.ask_what_next(conversation)


def _fail(conversation: Conversation, code: str, detail: str) -> None:
    outcome = Outcome(status="failed", code=code, detail=clip(clean(detail), 300))
    conversation.agenda.observe(
        Call(id="intent", tool=conversation.state.intent or "", args={}).ended(outcome)
    )
    conversation.recorder.count("halts", code)
    conversation.hand_over(code)


def _say(conversation: Conversation, text: Text) -> str:
    line: str = clean(conversation.wording.translate(text))
    conversation.reply.add_once(line)
    return line


def _append(conversation: Conversation, log: ProcedureLog, entry: Logged) -> None:
    conversation.agenda.set_log(log.but(entries=[*log.entries, entry]))
