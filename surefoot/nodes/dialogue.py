"""What a reading does to the conversation: begin a request, correct one, or repair the talk."""

from surefoot.graph.state import AgentState, Outcome, Plan, Question, Task
from surefoot.nodes import questions, replies, tasks
from surefoot.nodes.cases import hand_over
from surefoot.nodes.consulting import can_consult
from surefoot.nodes.interpreting import LIKELY, Heard
from surefoot.nodes.outcomes import conclude
from surefoot.nodes.run import Run
from surefoot.nodes.staff import withdraw
from surefoot.tools.text import pick
from surefoot.understanding.consent import read_consent
from surefoot.understanding.reading import Act, Reading
from surefoot.understanding.talk import read_cues


async def follow(
    state: AgentState, run: Run, heard: Heard, text: str, asked: Question | None
) -> str:
    """Apply a reading, and return a reason code."""
    reading = heard.reading
    if reading.act and not reading.intent:
        _repair(state, run, reading.act, asked)
        return reading.act
    if not heard.is_clear:
        state.memory = state.memory.but(misses=state.memory.misses + 1)
        if not (text.strip() and can_consult(state, run, "strong_model")):
            return clarify(state, run, reading, text, asked)
        tasks.put_aside(state)
        state.request, state.plan = text, Plan(hunch=heard.hunch)
        return "needs_planning"

    intent = reading.intent or tasks.tool_in_hand(state) or ""
    reason = _take(state, run, heard, intent, text)
    tasks.queue(state, [task_for(other, state.request) for other in reading.also])
    for problem in heard.problems:
        questions.explain(state, run, run.tools[intent], problem)
        if problem.code == "several" and state.missing_slots[:1] == [problem.slot]:
            await questions.ask_for_slot(state, run, among=problem.options)
    if reason == "no_progress" and not heard.problems and not reading.also:
        _nudge(state, run, asked)
    state.memory = state.memory.but(
        misses=state.memory.misses + 1 if reason == "no_progress" else 0
    )
    return reason


def task_for(reading: Reading, request: str) -> Task:
    return Task(request=request, intent=reading.intent, slots=reading.slots)


def decline(state: AgentState, run: Run) -> None:
    run.services.telemetry.confirmations.add(1, {"surefoot.answer": "declined"})
    conclude(state, run, Outcome(status="declined", message=run.say(state, "declined")))


def clarify(
    state: AgentState, run: Run, reading: Reading, text: str, asked: Question | None
) -> str:
    """Nothing is sure and no model can help: ask, never guess."""
    likely = [
        intent for intent, share in reading.ranked[:2] if share >= LIKELY and intent in run.tools
    ]
    if tasks.is_busy(state) or state.queued:
        _nudge(state, run, asked)
        return "not_understood"
    answer = read_consent(text, run.languages(state))
    if state.cases:
        run.tell(state, "still_waiting")
        state.cases[-1] = state.cases[-1].but(opened_by=state.input.nonce)
        if not likely:
            return "still_waiting"
    if answer.verdict in ("yes", "no") and not answer.rest:
        if answer.verdict == "yes" and asked is None:
            run.tell(state, "nothing_to_confirm")
        questions.ask_what_next(state, run, with_abilities=asked is not None)
        return "nothing_pending"
    if likely:
        state.request = text
        questions.ask_which_request(state, run, likely)
        return "low_confidence"
    run.tell(state, "out_of_scope" if len(text.strip()) > 3 else "not_understood")
    questions.ask_what_next(state, run, with_abilities=True)
    return "out_of_scope"


def _take(state: AgentState, run: Run, heard: Heard, intent: str, text: str) -> str:
    cues, slots = read_cues(text, run.languages(state)), heard.reading.slots
    waiting = [task.intent or (task.calls[0].tool if task.calls else None) for task in state.queued]
    if not tasks.is_busy(state) and intent in waiting:
        tasks.take_up(state, run, waiting.index(intent), quietly=True)
    known = state.calls[0].args if state.calls else state.slots
    contract = run.tools[intent]
    other_id = any(contract.parameters[k].is_id and known.get(k, v) != v for k, v in slots.items())
    if intent != tasks.tool_in_hand(state) or (cues.adds and other_id):
        # A request with nothing filled in was more likely misread than postponed.
        if not contract.read_only and (cues.replaces or not (state.slots or state.calls)):
            tasks.drop(state)
        tasks.put_aside(state)
        state.request = text
        tasks.set_intent(state, run, intent, slots)
        return "new_request"

    doubted = {problem.slot for problem in heard.problems}
    merged = {name: value for name, value in (known | slots).items() if name not in doubted}
    if contract.fingerprint(merged) == contract.fingerprint(known):
        return "no_progress"
    if state.calls:
        tasks.reopen_call(state, run, merged)
    else:
        tasks.set_intent(state, run, intent, merged)
    return "corrected" if known.keys() & (slots.keys() | doubted) else "slot_filled"


def _nudge(state: AgentState, run: Run, asked: Question | None) -> None:
    run.tell(state, "yes_or_no" if asked and asked.kind == "confirm" else "not_understood")


def _repair(state: AgentState, run: Run, act: Act, asked: Question | None) -> None:
    contract = run.tools.get(tasks.tool_in_hand(state) or "")
    if act == "person":
        hand_over(state, run, "customer_asked")
    elif act == "restart":
        tasks.drop_all(state)
        state.memory = state.memory.but(focus={}, misses=0)
        run.tell(state, "restarted")
    elif act == "cancel":
        _cancel(state, run, asked)
    elif act == "goodbye":
        tasks.drop_all(state)
        run.tell(state, act)
    elif act in ("greet", "thanks"):
        run.tell(state, act)
    elif act == "why" and state.calls:
        run.tell(state, "why_confirm")
    elif act == "why" and contract and asked and asked.slot and asked.slot in contract.parameters:
        own = contract.parameters[asked.slot].slot.why
        slot, title = replies.slot_name(state, contract, asked.slot), contract.title(state.language)
        default = run.say(state, "why_slot", slot=slot, action=title)
        state.lines.append(pick(own, state.language) if own else default)
    if act in ("greet", "help", "restart", "why", "repeat") and not tasks.is_busy(state):
        questions.ask_what_next(state, run, with_abilities=act != "restart")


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
