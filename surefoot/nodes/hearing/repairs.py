"""Talk about the conversation itself, and what is said when a message brings it no further."""

from surefoot.nodes.calls.outcomes import conclude
from surefoot.nodes.hearing.staff import withdraw
from surefoot.nodes.moves import questions, replies, tasks
from surefoot.nodes.moves.cases import hand_over
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Outcome, Question
from surefoot.text.templates import pick
from surefoot.understanding.reading import Act
from surefoot.understanding.talk import read_remark


def repair(state: AgentState, run: Run, act: Act, asked: Question | None) -> None:
    if act == "person":
        hand_over(state, run, "customer_asked")
    elif act == "restart":
        tasks.drop_all(state)
        state.observations = []
        state.memory = state.memory.but(focus={}, last_intent=None, misses=0)
        run.tell(state, "restarted")
        questions.ask_what_next(state, run)
    elif act == "cancel":
        _cancel(state, run, asked)
    elif act == "goodbye":
        tasks.drop_all(state)
        run.tell(state, act)
    elif act == "thanks":
        run.tell(state, act)
    elif act == "why" and (reason := _why(state, run, asked)):
        state.lines.append(reason)
    else:
        if act == "greet":
            run.tell(state, act)
        if act == "greet" and state.cases:
            tell_still_waiting(state, run)
        elif not tasks.is_busy(state):
            questions.ask_what_next(state, run, with_abilities=True)


def answer_remark(state: AgentState, run: Run, text: str, asked: Question | None) -> str | None:
    """Answer "any news?" and the like, and return the remark. `None` if it makes no sense here."""
    remark = read_remark(text, run.languages(state))
    if remark is None or (asked and asked.kind == "model"):
        return None
    if remark == "withdraws" and state.cases and not tasks.is_busy(state):
        _cancel(state, run, None)
    elif remark == "asks_for_news" and state.calls:
        run.tell(state, "not_yet")
    elif remark == "asks_for_news" and state.cases:
        tell_still_waiting(state, run)
    elif remark == "asks_for_news" and (news := _news(state, run)):
        state.lines.append(news)
    elif remark == "holds_on":
        run.tell(state, "take_your_time")
    elif remark == "complains" and _slot_kind(state, run, asked) != "text":  # it may be a reason
        run.tell(state, "apology")
        state.memory = state.memory.but(misses=questions.MISSES_BEFORE_A_PERSON)
        if not tasks.is_busy(state):
            questions.offer_person(state, run)
    else:
        return None
    return remark


def decline(state: AgentState, run: Run) -> None:
    run.services.telemetry.confirmations.add(1, {"surefoot.answer": "declined"})
    conclude(state, run, Outcome(status="declined", message=run.say(state, "declined")))


def tell_still_waiting(state: AgentState, run: Run) -> None:
    run.tell(state, "still_waiting")
    state.cases[-1] = state.cases[-1].but(opened_by=state.input.nonce)


def nudge(state: AgentState, run: Run, text: str, asked: Question | None) -> None:
    """Say what kind of answer would do, before the question is put again."""
    cues = run.cues(state, text)
    is_confirm = asked is not None and asked.kind == "confirm"
    if cues.question and not cues.shrugs:
        run.tell(state, "cannot_answer")
    elif not (is_confirm or (cues.shrugs and asked and asked.choices)):
        run.tell(state, "not_understood")
    if is_confirm:
        run.tell(state, "yes_or_no")
    elif asked and asked.slot and _slot_kind(state, run, asked) in ("money", "integer", "number"):
        contract = run.tools[tasks.tool_in_hand(state) or ""]
        run.tell(state, "hint_number", slot=replies.slot_name(state, contract, asked.slot))
    elif asked and asked.choices:
        run.tell(state, "hint_choice")


def _slot_kind(state: AgentState, run: Run, asked: Question | None) -> str | None:
    contract = tasks.contract_in_hand(state, run)
    parameter = contract.parameters.get(asked.slot or "") if contract and asked else None
    return parameter.kind if parameter else None


def _why(state: AgentState, run: Run, asked: Question | None) -> str | None:
    if state.calls:
        return run.say(state, "why_confirm")
    if asked and asked.slot and _slot_kind(state, run, asked):
        contract = run.tools[state.intent or ""]
        if own := contract.parameters[asked.slot].slot.why:
            return pick(own, state.language)
        slot = replies.slot_name(state, contract, asked.slot)
        return run.say(state, "why_slot", slot=slot, action=contract.title(state.language))
    refused = tasks.setback(state)
    if refused and refused.outcome.status == "refused":
        questions.offer_person(state, run)
        return refused.outcome.message or run.say(state, "refused")
    return None


def _news(state: AgentState, run: Run) -> str | None:
    """What became of the last request, if it was a write."""
    if tasks.is_busy(state) or state.memory.last_intent not in run.services.writes:
        return None
    if setback := tasks.setback(state):
        action = replies.action(state, run, setback.tool, setback.args)
        return run.say(state, "not_done", action=action)
    return run.say(state, "last_done", action=state.memory.done[-1]) if state.memory.done else None


def _cancel(state: AgentState, run: Run, asked: Question | None) -> None:
    reviews = [case for case in state.cases if case.pending.kind == "review"]
    state.memory = state.memory.but(misses=0)
    if state.calls:
        decline(state, run)
    elif tasks.is_busy(state) or (asked and not reviews):
        tasks.drop(state)
        run.tell(state, "cancelled")
    elif reviews:
        withdraw(state, run, reviews[-1])
    else:
        run.tell(state, "nothing_to_cancel")
