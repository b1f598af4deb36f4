"""What a reading does to the conversation: begin a request, correct one, or ask what is meant."""

import re
from collections.abc import Sequence
from dataclasses import replace

from surefoot.nodes.hearing import repairs
from surefoot.nodes.hearing.heard import LIKELY, Heard
from surefoot.nodes.moves import questions, replies, tasks
from surefoot.nodes.planning.consulting import can_consult
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Args, Plan, Question, Task
from surefoot.text.writing import both_ends, split_words
from surefoot.understanding.consent import read_consent
from surefoot.understanding.reading import Reading
from surefoot.understanding.talk import Cues, read_act

_MOST_REQUESTS_OFFERED = 5
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s|(?<=[。！？；\n])")
_WORDS_OF_OTHER_WORK = 12


async def follow(
    state: AgentState, run: Run, heard: Heard, text: str, asked: Question | None
) -> str:
    """Apply a reading, and return a reason code."""
    reading = heard.reading
    if reading.act == "person" and _asks_for_more(state, run, text):
        tasks.put_aside(state)
        tasks.queue(state, [Task(request=text, wants_person=True)])
        state.request, state.plan = text, Plan()
        return "needs_planning"
    if reading.act and not reading.intent:
        repairs.repair(state, run, reading.act, asked)
        return reading.act
    if not heard.is_clear:
        state.memory = state.memory.but(misses=state.memory.misses + 1)
        if not (text.strip() and can_consult(state, run, "strong_model")):
            return clarify(state, run, reading, text, asked, heard.fitting)
        tasks.put_aside(state)
        state.memory = state.memory.but(last_intent=None)
        state.request, state.plan = text, Plan(hunch=heard.hunch)
        return "needs_planning"

    intent = reading.intent or tasks.tool_in_hand(state) or ""
    if asked and asked.kind == "intent" and reading.text == state.request:
        text = state.request  # this message only said which request that one was
    heard = _one_for_each_id(run, heard, intent)
    reading = heard.reading
    reason = _take(state, run, heard, intent, text)
    tasks.queue(state, [task_for(state, run, other, state.request) for other in reading.also])
    for problem in heard.problems:
        questions.explain(state, run, run.tools[intent], problem)
        if problem.code == "several" and state.missing_slots[:1] == [problem.slot]:
            await questions.ask_for_slot(state, run, among=problem.options)
    if reason == "slot_filled" and asked and asked.slot in state.missing_slots:
        run.tell(state, "noted", details=replies.details(state, run, intent, reading.slots))
    if reason == "no_progress" and not heard.problems and not reading.also:
        repairs.nudge(state, run, text, asked)
    misses = state.memory.misses + 1 if reason == "no_progress" else 0
    state.memory = state.memory.but(misses=misses)
    return reason


def task_for(state: AgentState, run: Run, reading: Reading, request: str) -> Task:
    if reading.intent is None and can_consult(state, run, "strong_model"):
        return Task(request=reading.text or request, plan=Plan())
    return Task(request=request, intent=reading.intent, slots=reading.slots)


def clarify(
    state: AgentState,
    run: Run,
    reading: Reading,
    text: str,
    asked: Question | None,
    fitting: Sequence[str] = (),
) -> str:
    """Nothing is sure and no model can help: ask, never guess."""
    likely = [
        intent for intent, share in reading.ranked[:2] if share >= LIKELY and intent in run.tools
    ]
    if len(fitting) <= _MOST_REQUESTS_OFFERED:
        likely = likely or list(fitting)
    answer = read_consent(text, run.languages(state))
    if asked and asked.kind == "slot" and answer.verdict == "no" and not answer.rest:
        repairs.repair(state, run, "cancel", asked)
        return "cancel"
    if tasks.is_busy(state) or state.queued:
        repairs.nudge(state, run, text, asked)
        return "not_understood"
    if asked and asked.kind == "intent" and answer.verdict == "yes" and not answer.rest:
        run.tell(state, "hint_choice")
        questions.ask_which_request(state, run, [i for i in asked.choices if i in run.tools])
        return "low_confidence"
    if state.cases and not likely:
        repairs.tell_still_waiting(state, run)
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


def _asks_for_more(state: AgentState, run: Run, text: str) -> bool:
    """Whether a long message wants work done as well as a person, and a model can do it first."""
    languages = run.languages(state)
    has_waited = any(task.wants_person for task in state.queued)
    if has_waited or not can_consult(state, run, "strong_model"):
        return False
    sentences = _SENTENCE_END.split(both_ends(text))
    others = " ".join(s for s in sentences if read_act(s, languages) != "person")
    is_long = len(split_words(others, languages).words) >= _WORDS_OF_OTHER_WORK
    cues = run.cues(state, others)
    return is_long and (cues.request or cues.question or any(map(str.isdigit, others)))


def _one_for_each_id(run: Run, heard: Heard, intent: str) -> Heard:
    """Two ids make two requests. A sum of money is never doubled: it is asked for each."""
    listed = next((problem for problem in heard.problems if problem.means_each), None)
    if listed is None:
        return heard
    parameters, reading = run.tools[intent].parameters, heard.reading
    shared = {k: v for k, v in reading.slots.items() if parameters[k].kind != "money"}
    first, *later = (
        reading.but(intent=intent, slots=shared | {listed.slot: value}, also=[])
        for value in listed.options
    )
    problems = [problem for problem in heard.problems if problem is not listed]
    return replace(heard, reading=first.but(also=[*later, *reading.also]), problems=problems)


def _take(state: AgentState, run: Run, heard: Heard, intent: str, text: str) -> str:
    cues, slots = run.cues(state, text), heard.reading.slots
    waiting = [task.intent or (task.calls[0].tool if task.calls else None) for task in state.queued]
    if not tasks.is_busy(state) and intent in waiting:
        tasks.take_up(state, run, waiting.index(intent), quietly=True)
    known, contract = tasks.slots_in_hand(state), run.tools[intent]
    doubted = {problem.slot for problem in heard.problems}
    other_id = any(known.get(name, value) != value for name, value in contract.ids(slots).items())
    if intent != tasks.tool_in_hand(state) or (cues.adds and other_id):
        _begin(state, run, heard, text, cues)
        return "new_request"

    merged = {name: value for name, value in (known | slots).items() if name not in doubted}
    if contract.is_same(merged, known):
        return "no_progress"
    if contract.read_only and not known:
        _answer_both(state, contract.ids(slots))
    if state.calls:
        tasks.reopen_call(state, run, merged)
    else:
        tasks.set_intent(state, run, intent, merged)
    return "corrected" if known.keys() & (slots.keys() | doubted) else "slot_filled"


def _begin(state: AgentState, run: Run, heard: Heard, text: str, cues: Cues) -> None:
    """A new request. It replaces the one in hand, or that one waits for it."""
    contract, slots = run.tools[heard.reading.intent or ""], heard.reading.slots
    known = tasks.slots_in_hand(state)
    replaces = not contract.read_only and (cues.replaces or heard.replaces)
    # "Change the address instead" and "when will it come?" are about the same order.
    if (replaces or (contract.read_only and cues.question)) and not (cues.widens or heard.problems):
        slots = tasks.ids_among(run, tasks.tool_in_hand(state), known) | slots
    # A request with nothing filled in was more likely misread than postponed.
    if tasks.is_busy(state) and (replaces or not (contract.read_only or known or state.calls)):
        run.tell(state, "switched", action=contract.title(state.language))
        tasks.drop(state)
    tasks.put_aside(state)
    state.request = text
    tasks.set_intent(state, run, contract.name, slots)


def _answer_both(state: AgentState, ids: Args) -> None:
    """A lookup made to find "which order?" also answers that for the request put aside."""
    if state.queued and state.queued[0].intent and state.queued[0].completed is not None:
        state.queued[0] = state.queued[0].but(slots=ids | state.queued[0].slots)
