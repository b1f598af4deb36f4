"""A customer's message or button. Consent is read here, by Surefoot alone."""

import re
from dataclasses import replace

from surefoot.checkpoints.journal import Decision
from surefoot.nodes.hearing import dialogue, repairs
from surefoot.nodes.hearing.heard import Heard
from surefoot.nodes.hearing.interpreting import ask_custom, interpret
from surefoot.nodes.hearing.staff import case_named, withdraw
from surefoot.nodes.moves import questions, replies, tasks
from surefoot.nodes.moves.cases import hand_over
from surefoot.nodes.planning.consulting import can_consult
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Pending, Plan, Task
from surefoot.understanding.consent import Consent, read_consent
from surefoot.understanding.talk import detect_language

_CLAUSE_END = re.compile("[,.;!，。；！]")
_MOST_CLAUSES = 8


async def press(state: AgentState, run: Run) -> str:
    """The store lets a button through only while its pause stands."""
    if case := case_named(state):
        withdraw(state, run, case)
        return "withdrawn"
    shown = state.pending_confirm
    if shown is None or shown.id != state.input.pending_id:
        raise ValueError("the button does not answer the question that stands")
    return _answer(state, run, is_yes=state.input.kind == "confirm")


async def hear(state: AgentState, run: Run, last_lines: list[str]) -> Decision:
    text = state.input.text
    state.language = detect_language(text, run.languages(state)).code
    if state.handoff:
        return _by_rule("with_staff")
    asked, shown, consent = state.question, state.pending_confirm, None
    if shown:
        consent = _consent_to(state, run, shown, text)
        is_yes = consent.verdict == "yes" and not await _vetoed(state, run, shown, consent)
        if is_yes or consent.verdict == "no":
            return _by_rule(await _typed_answer(state, run, shown, consent))
        if consent.verdict == "unclear":
            run.tell(state, "yes_or_no")
            state.question = state.pending_confirm = None  # it is checked, and put again
            return _by_rule("unclear")
    elif asked and asked.offers_person and (reason := _answer_to_offer(state, run, text)):
        return _by_rule(reason)

    if remark := repairs.answer_remark(state, run, text, asked):
        if state.question is asked:  # what still stands is checked, and put again
            state.question = state.pending_confirm = None
        return _by_rule(remark)
    heard = await interpret(state, run, text, asked)
    if heard.reading.act == "repeat" and (last_lines or asked):
        state.lines += last_lines
        if shown:
            state.question = state.pending_confirm = None  # it may have expired: check it again
        return heard.decision("repeat")
    state.question = state.pending_confirm = None
    if consent and consent.verdict == "change":
        if _reopen_named(state, run, heard, text):
            return heard.decision("corrected")
        heard = replace(heard, replaces=not run.cues(state, text).adds)
    return heard.decision(await dialogue.follow(state, run, heard, text, asked))


def _by_rule(reason: str) -> Decision:
    return Decision(verdict="route", reason=reason)


def _consent_to(state: AgentState, run: Run, shown: Pending, text: str) -> Consent:
    consent = read_consent(
        text, run.languages(state), question=shown.summary, args=shown.args, tool=shown.tool or ""
    )
    if consent.verdict != "yes" and _faults_a_slot(state, run, consent.rest or text):
        return Consent("change")
    return consent


def _answer(state: AgentState, run: Run, *, is_yes: bool) -> str:
    state.question = state.pending_confirm = None
    state.memory = state.memory.but(misses=0)
    if not is_yes:
        repairs.decline(state, run)
        return "declined"
    run.services.telemetry.confirmations.add(1, {"surefoot.answer": "confirmed"})
    state.calls[0] = state.calls[0].but(confirmed=True)
    return "confirmed"


async def _typed_answer(state: AgentState, run: Run, shown: Pending, consent: Consent) -> str:
    is_yes = consent.verdict == "yes"
    if is_yes and (shown.expired(state.input.at) or state.input.pending_id != shown.id):
        expired = shown.expired(state.input.at)
        run.tell(state, "confirm_expired" if expired else "check_again")
        state.question = state.pending_confirm = None
        reason = "confirmation_expired" if expired else "yes_to_another_question"
    else:
        reason = _answer(state, run, is_yes=is_yes)
    if consent.rest:
        await _queue_rest(state, run, shown, consent)
    return reason


async def _queue_rest(state: AgentState, run: Run, shown: Pending, consent: Consent) -> None:
    rest = consent.rest
    # Read as a message of its own, with nothing in hand that it could be taken to correct.
    apart = state.model_copy(update={"intent": None, "calls": [], "slots": {}})
    heard = await interpret(apart, run, rest, None)
    state.memory = apart.memory
    reading, cues = heard.reading, run.cues(state, rest)
    is_no, asks = consent.verdict == "no", cues.question or cues.request
    is_write = reading.intent in run.services.writes
    is_other_write = is_write and reading.intent != shown.tool
    if is_no and not (asks or reading.act or reading.slots or is_other_write):
        return  # the reason for the no, as in "no, keep the order"
    if reading.intent:
        # A question after a yes, or a request after a no, is about the same order.
        is_related = (is_no or not is_write) and reading.intent != shown.tool
        if is_related and not (cues.widens or heard.problems):
            ids = tasks.ids_among(run, shown.tool, shown.args)
            reading = reading.but(slots=ids | reading.slots)
        requests = (reading, *reading.also)
        tasks.queue(state, [dialogue.task_for(state, run, each, rest) for each in requests])
    elif reading.act == "person":
        tasks.queue(state, [Task(request=rest, wants_person=True)])
    elif asks and not reading.act:
        plan = Plan(hunch=heard.hunch) if can_consult(state, run, "strong_model") else None
        tasks.queue(state, [Task(request=rest, plan=plan)])


async def _vetoed(state: AgentState, run: Run, shown: Pending, consent: Consent) -> bool:
    """The host's understanding may take a yes for a change or a refusal, and never the reverse."""
    contract = run.tools.get(shown.tool or "")
    if run.services.understanding is None or contract is None:
        return False
    heard = await ask_custom(state, run, state.input.text)
    if heard.reading.act in ("cancel", "restart"):
        return True
    if heard.reading.intent not in (None, contract.name) or consent.rest:
        return False
    is_same = contract.is_same(shown.args, shown.args | heard.reading.slots)
    return not is_same or bool(heard.problems)


def _answer_to_offer(state: AgentState, run: Run, text: str) -> str | None:
    answer = read_consent(text, run.languages(state))
    if answer.verdict == "yes":
        hand_over(state, run, "offer_accepted")
        return "person"
    if answer.verdict != "no" or answer.rest:
        return None
    state.question, state.memory = None, state.memory.but(misses=0)
    if not tasks.is_busy(state):
        questions.ask_what_next(state, run)
    return "offer_declined"


def _reopen_named(state: AgentState, run: Run, heard: Heard, text: str) -> bool:
    """After "the address is wrong", with no new value, ask for that slot again."""
    contract = tasks.contract_in_hand(state, run)
    reading, args = heard.reading, tasks.slots_in_hand(state)
    named = _slot_named(state, run, text)
    if contract is None or named is None or heard.problems or reading.act:
        return False
    if any(args.get(slot) != value for slot, value in reading.slots.items()):
        return False
    # Any sentence may speak of "the order" without wanting another one.
    is_passing = contract.parameters[named].is_id and not run.cues(state, text).widens
    is_other = reading.intent not in (None, contract.name)
    if (is_passing or is_other) and not _faults_a_slot(state, run, text):
        return False
    tasks.reopen_call(state, run, {slot: value for slot, value in args.items() if slot != named})
    return True


def _faults_a_slot(state: AgentState, run: Run, text: str) -> bool:
    """As in "no, the address is wrong", which wants the write mended, not dropped."""
    return any(
        _slot_named(state, run, clause) and run.cues(state, clause).faults
        for clause in _CLAUSE_END.split(text)[:_MOST_CLAUSES]
    )


def _slot_named(state: AgentState, run: Run, text: str) -> str | None:
    contract = tasks.contract_in_hand(state, run)
    if contract is None:
        return None
    slots = contract.missing({})
    named = [slot for slot in slots if _is_named(replies.slot_name(state, contract, slot), text)]
    return named[0] if len(named) == 1 else None


def _is_named(name: str, text: str) -> bool:
    """By a word of the slot's name, or, where words are not spaced, by its last two characters."""
    if not name.isascii():
        return name[-2:] in text.casefold()
    return any(word in text.casefold() for word in name.casefold().split() if len(word) > 3)
