"""Taking a procedure on from where its log ends: to its next question, its next call or its end."""

from itertools import takewhile
from typing import assert_never

from pydantic import ValidationError

from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import offer_undo
from surefoot.dialogue.procedures.asking import RESEND, Form
from surefoot.dialogue.procedures.coroutines import Endless
from surefoot.dialogue.procedures.corrections import start_again, take_correction
from surefoot.dialogue.procedures.new_terms import rests_on_old_terms, take_new_terms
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
from surefoot.policies.requests import wait_is_over
from surefoot.state import Args, Call, Logged, Outcome, ProcedureLog
from surefoot.text.templates import Text, pick
from surefoot.tools.contract import Contract
from surefoot.tools.procedures import HandOver, Say, Stopped

_STARTED = Outcome(status="ok", code="started")
_FOR_A_MODEL = "Only started. The desk now leads the customer through it, and reports each outcome."
_MOST_RESTARTS = 2


def admit(talk: Conversation) -> None:
    """Start the procedure whose call has passed the gates."""
    state, agenda, call = talk.state, talk.agenda, talk.agenda.take_call()
    if call.is_from_procedure:
        agenda.log_outcome(call, _STARTED)
        return
    if call.is_from_model:
        agenda.observe(seen := call.ended(_STARTED.but(result=_FOR_A_MODEL)))
        talk.show(seen)
    agenda.replace_calls([])
    ids = talk.services.ids_among(call.tool, call.args).items()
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


def wake(talk: Conversation) -> bool:
    """Resume a request that was parked on a write, once that write has ended.

    A confirmation that has been shown goes first, or its yes would land on another question.
    """
    state = talk.state
    ahead = state.calls if state.is_busy or not state.queued else state.queued[0].calls
    if state.handoff or state.plan or any(call.asked for call in ahead):
        return False
    for request in state.waiting.parked:
        if not request.waits_for and wait_is_over(state, request):
            talk.agenda.unpark(request)
            return True
    if not talk.agenda.release_checked():
        return False
    if state.question and state.question.kind in ("open", "model"):
        talk.agenda.ask_again()  # "What can I do for you?" must not hold the request up.
    return True


async def proceed(talk: Conversation, run: Run) -> bool:
    """Take one action of the procedure in hand. Returns whether there may be another."""
    state = talk.state
    if state.question or state.handoff or not state.intent:
        return False
    position, log = talk.tools.position(), state.procedure
    if position is None or log is None:
        return bool(state.missing_slots) and _checks_first(talk)
    wanted = position.next
    is_sound = not isinstance(wanted, Changed | Broken)
    if take_new_terms(talk, log) or (is_sound and await take_correction(talk, run, log, position)):
        return True
    if rests_on_old_terms(log, wanted):
        _fail(talk, "terms_changed", "staff changed a write, and what follows has the old values")
        return True
    if isinstance(wanted, Form | Proposed) and _needs_have_lapsed(talk, position):
        return True
    if len(_since_last_question(log)) > talk.limits.max_procedure_actions:
        wanted = Broken(Endless())
    match wanted:
        case Say():
            _say(talk, wanted.text)
            _append(talk, log, Logged(mark=position.mark))
        case Succeeded():
            if wanted.tool in talk.services.needed:
                talk.memory.note_success(wanted.tool, wanted.args)
            _append(talk, log, Logged(mark=position.mark))
        case Form():
            await _ask(talk, run, log, position, wanted)
        case Proposed():
            return not state.calls and _propose(talk, log, position, wanted)
        case HandOver():
            talk.hand_over(str(clean(wanted.reason)))
        case Ended():
            _end(talk, log, wanted.stopped)
        case Changed() if log.restarts < _MOST_RESTARTS:
            start_again(talk, log)
        case Changed():
            _fail(talk, "procedure_unstable", "it does something else each time that it is run")
        case Broken(error=Endless()):
            _fail(talk, "procedure_loops", "it goes on without asking anything")
        case Broken(error=error):
            talk.services.telemetry.warn(f"procedure {state.intent}", error)
            _fail(talk, "procedure_failed", f"it raised {type(error).__name__}: {error}")
        case _:
            assert_never(wanted)
    return True


def send_secret_again(talk: Conversation, call: Call) -> bool:
    """Go back from a check to the question for its secret, if a new one may still be sent."""
    log = talk.state.procedure
    if log is None or not log.waits_on(call) or len(log.entries) < 2:
        return False
    *earlier, asked, _ = log.entries
    if asked.answers != {"turn": call.attempt.secret_turn}:
        return False
    talk.agenda.set_log(log.but(entries=[*earlier, asked.but(is_open=True, answers=None)]))
    position = talk.tools.position()
    if not (position and isinstance(position.next, Form) and position.next.can_resend):
        talk.agenda.set_log(log)
        return False
    talk.agenda.take_call()
    talk.agenda.log_answers(RESEND)
    return True


def _checks_first(talk: Conversation) -> bool:
    """Run a needed procedure before slots are asked for, since their choices may be private."""
    state = talk.state
    needs = map(talk.services.tools.__getitem__, talk.tools[state.intent or ""].needs)
    checks = [c for c in needs if c.is_procedure and not c.missing(c.usable(state.slots))]
    return any(_runs_first(talk, needed, state.slots) for needed in checks)


def _needs_have_lapsed(talk: Conversation, position: Position) -> bool:
    tools = talk.services.tools
    needs = [(tools[name], args) for running, args in position.stack for name in running.needs]
    return any(_runs_first(talk, needed, args) for needed, args in needs)


def _runs_first(talk: Conversation, needed: Contract, args: Args) -> bool:
    if talk.memory.has_succeeded(needed, args):
        return False
    talk.agenda.wait_for(needed, args)
    return True


def _is_a_check(talk: Conversation, position: Position) -> bool:
    return any(running.name in talk.services.needed for running, _ in position.stack)


def _since_last_question(log: ProcedureLog) -> list[Logged]:
    return [*takewhile(lambda entry: not entry.was_asked, reversed(log.entries))]


async def _ask(
    talk: Conversation, run: Run, log: ProcedureLog, position: Position, form: Form
) -> None:
    state, agenda, name = talk.state, talk.agenda, talk.state.intent or ""
    if position.entry is None:
        spare = log.spare_for(position.mark)
        if form.model and not spare:
            _say(talk, form.question)
        asked = Logged(mark=position.mark, is_open=True, is_check=_is_a_check(talk, position))
        _append(talk, log.without(spare), asked)
        others = {k: v for k, v in state.slots.items() if k not in form.parameters}
        agenda.set_intent(name, others | ((spare and spare.answers) or {}))
    elif form.secret:
        questions.ask_for_secret(talk, form.secret)
    elif state.missing_slots:
        await questions.ask_for_slot(talk, run)
    else:
        answers = {k: v for k, v in state.slots.items() if k in form.parameters}
        if faulted := await _faulted(talk, run, form, answers):
            agenda.set_intent(name, {k: v for k, v in state.slots.items() if k not in faulted})
        else:
            agenda.log_answers(answers)


async def _faulted(talk: Conversation, run: Run, form: Form, answers: Args) -> list[str]:
    """The slots to ask for again, once the customer has been told why. Any reader may be wrong."""
    state, contract = talk.state, talk.tools[talk.state.intent or ""]
    ruling = await check_choices(Backend(state, run, contract, state.slots), answers)
    if ruling.refusal and ruling.bad_slot:
        talk.reply.add(ruling.refusal.message)
        return [ruling.bad_slot]
    try:
        form.value(answers)
    except ValidationError as error:
        talk.reply.say("invalid_together")
        named = [str(fault["loc"][0]) for fault in error.errors() if fault["loc"]]
        return [name for name in named if name in answers] or list(answers)
    return []


def _propose(talk: Conversation, log: ProcedureLog, position: Position, wanted: Proposed) -> bool:
    if position.entry:  # Its call was taken off the agenda before it ran.
        log = log.but(entries=log.entries[:-1])
    if done := log.spare_for(position.mark):
        _append(talk, log.without(done), done)
        return True
    if any(e.mark == position.mark and e.wrote for e in _since_last_question(log)):
        _fail(talk, "procedure_loops", f"it repeats {wanted.contract.name} without asking")
        return True
    id = talk.new_id(f"procedure.{len(log.entries)}")
    call = Call(id=id, tool=wanted.contract.name, args=wanted.args, origin="procedure")
    is_check = call.tool in talk.services.needed or _is_a_check(talk, position)
    _append(talk, log, Logged(mark=position.mark, is_open=True, call_id=id, is_check=is_check))
    talk.agenda.add_call(call.with_attempt(secret_turn=wanted.secret_turn))
    return False


def _end(talk: Conversation, log: ProcedureLog, stopped: Stopped | None) -> None:
    state, agenda, name = talk.state, talk.agenda, talk.state.intent or ""
    agenda.set_log(None)
    agenda.replace_calls([], queue_from=len(state.calls))
    agenda.finish_intent(talk.services.ids_among(name, log.args or {}))
    if stopped:
        message = _say(talk, stopped.message)
        if not state.reply.lines:
            talk.reply.say("refused")
        outcome = Outcome(status="refused", code=str(clean(stopped.code)), message=message)
        if stopped.code == "declined":
            outcome = outcome.but(status="declined")
        agenda.observe(Call(id="intent", tool=name, args=log.args or {}).ended(outcome))
        agenda.set_completed(log.receipts)
        offer_undo(talk)
    elif not (state.reply.lines or state.queued) and state.input.is_from_customer:
        questions.ask_what_next(talk)


def _fail(talk: Conversation, code: str, detail: str) -> None:
    outcome = Outcome(status="failed", code=code, detail=clip(clean(detail), 300))
    talk.agenda.observe(Call(id="intent", tool=talk.state.intent or "", args={}).ended(outcome))
    talk.recorder.count("halts", code)
    talk.hand_over(code)


def _say(talk: Conversation, text: Text) -> str:
    line: str = clean(pick(text, talk.state.language))
    talk.reply.add_once(line)
    return line


def _append(talk: Conversation, log: ProcedureLog, entry: Logged) -> None:
    talk.agenda.set_log(log.but(entries=[*log.entries, entry]))
