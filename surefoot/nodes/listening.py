"""A customer's message or button. Consent is read here, by Surefoot alone."""

from surefoot.checkpoints.journal import Decision
from surefoot.graph.state import AgentState, Pending, Plan, Task
from surefoot.nodes import dialogue, questions, replies, tasks
from surefoot.nodes.cases import hand_over
from surefoot.nodes.consulting import can_consult
from surefoot.nodes.interpreting import Heard, ask_custom, interpret
from surefoot.nodes.run import Run
from surefoot.nodes.staff import case_named, withdraw
from surefoot.understanding.consent import Consent, read_consent
from surefoot.understanding.talk import detect_language, read_cues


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
        consent = read_consent(
            text,
            run.languages(state),
            question=shown.summary,
            args=shown.args,
            tool=shown.tool or "",
        )
        if consent.verdict == "no" or (
            consent.verdict == "yes" and not await _vetoed(state, run, shown, consent)
        ):
            return _by_rule(await _typed_answer(state, run, shown, consent))
    elif asked and asked.offers_person and (reason := _answer_to_offer(state, run, text)):
        return _by_rule(reason)

    heard = await interpret(state, run, text, asked)
    if heard.reading.act == "repeat" and (last_lines or asked):
        state.lines += last_lines
        if shown:
            state.question = state.pending_confirm = None  # it may have expired: check it again
        return heard.decision("repeat")
    state.question = state.pending_confirm = None
    if shown and consent and consent.verdict == "change" and _reopen_named(state, run, heard, text):
        return heard.decision("corrected")
    return heard.decision(await dialogue.follow(state, run, heard, text, asked))


def _by_rule(reason: str) -> Decision:
    return Decision(verdict="route", reason=reason)


def _answer(state: AgentState, run: Run, *, is_yes: bool) -> str:
    state.question = state.pending_confirm = None
    state.memory = state.memory.but(misses=0)
    if not is_yes:
        dialogue.decline(state, run)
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
        await _queue_rest(state, run, consent.rest)
    return reason


async def _queue_rest(state: AgentState, run: Run, rest: str) -> None:
    # Read as a message of its own, with nothing in hand that it could be taken to correct.
    apart = state.model_copy(update={"intent": None, "calls": [], "slots": {}})
    heard = await interpret(apart, run, rest, None)
    state.memory = apart.memory
    cues = read_cues(rest, run.languages(state))
    if heard.reading.intent:
        readings = [heard.reading, *heard.reading.also]
        tasks.queue(state, [dialogue.task_for(reading, rest) for reading in readings])
    elif heard.reading.act == "person":
        tasks.queue(state, [Task(request=rest, wants_person=True)])
    elif not heard.reading.act and (cues.question or cues.request):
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
    changed = contract.fingerprint(shown.args | heard.reading.slots) != contract.fingerprint(
        shown.args
    )
    return changed or bool(heard.problems)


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
    contract = run.tools.get(tasks.tool_in_hand(state) or "")
    reading = heard.reading
    if contract is None or reading.slots or heard.problems or reading.act:
        return False
    if reading.intent not in (None, contract.name):
        return False
    args = state.calls[0].args
    named = [
        slot
        for slot in contract.missing({})
        if _is_named(replies.slot_name(state, contract, slot), text)
    ]
    if len(named) != 1:
        return False
    tasks.reopen_call(
        state, run, {slot: value for slot, value in args.items() if slot not in named}
    )
    return True


def _is_named(name: str, text: str) -> bool:
    """By a word of the slot's name, or, where words are not spaced, by its last two characters."""
    words = (
        [word for word in name.casefold().split() if len(word) > 3]
        if name.isascii()
        else [name[-2:]]
    )
    return any(word in text.casefold() for word in words)
