"""A session run on from one of its steps with something changed. Writes are always simulated."""

from collections.abc import Mapping
from typing import Any

from langchain_core.language_models import BaseChatModel
from pydantic import ValidationError

from surefoot.checkpoints.endings import opened_at
from surefoot.checkpoints.journal import Decision, Exchange, NodeName, Step
from surefoot.checkpoints.pendings import ANSWERS
from surefoot.checkpoints.recorder import Recorder
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.procedures.view import ToolsInView
from surefoot.dialogue.reply import turn_of
from surefoot.errors import SurefootError
from surefoot.execution.run import Run
from surefoot.execution.services import Services
from surefoot.graph.builder import Invocation
from surefoot.graph.transitions import ENTRY
from surefoot.policies.secrets import HIDDEN
from surefoot.replay.answers import Answers, Doubt, RecordingEnds, recorded_questions
from surefoot.replay.backend_today import BackendToday
from surefoot.replay.ledger import PastLedger
from surefoot.replay.questions import sent_in
from surefoot.replay.recording import Recording, after_turn, recorder_after
from surefoot.runtime.sealing import Sealer
from surefoot.state import AgentState, Call, Event, Frozen, Pending, Turn
from surefoot.tools.contract import explain


class Fork(Frozen):
    steps: list[Step]
    turns: list[Turn]
    """The replies to the forked turn and to each later event that still applies."""
    unrecorded: list[Exchange]
    """The questions that the session never asked like this, each with the fork's answer."""
    doubts: list[Doubt] = []
    """The steps at which the fork may part from what would have happened."""
    stopped_at: int | None = None
    """The step at which the recording ran out. That turn has no reply."""


async def fork(
    recording: Recording,
    at_step: int,
    text: str | None,
    slots: Mapping[str, Any],
    model: BaseChatModel | None,
) -> Fork:
    """Run a session on from a step with another message, other slots or another model."""
    start, services = recording.position_of(at_step), recording.services(model)
    first = recording.turns[start]
    at_step = _first_step_to_run(first.steps, at_step, text, slots)
    done = [step for step in first.steps if step.number < at_step]
    state, node = recording.state_before(at_step), first.steps[len(done)].node
    if slots:
        _set_slots(Conversation(state, services, Recorder(0, 0, 0)), slots, at_step)
        node = "route"

    ledger, past = await PastLedger.load(recording), recording.past_before(start)
    answers = Answers(
        services,
        recorded_questions(recording, services),
        await BackendToday.probe(recording, services, ledger),
        ledger,
        has_new_model=model is not None,
        sent=list(sent_in(recording.steps[: at_step - 1], services)),
        state=state,
    )
    ledger.follow(first.event.at, Recorder(first.number, at_step - 1, 0))
    ledger.branch()
    # The agent's own sealer knows the secrets that were given, and would tell a guess from a miss.
    sealer = Sealer(services, recording.worker.db)
    steps, turns, number, stopped_at = list[Step](), list[Turn](), first.steps[0].number, None
    for turn in recording.turns[start:]:
        event: Event | None = turn.event
        then = recording.states[turn.steps[0].number - 1]
        if turn is not first:
            node, done = ENTRY, []
            event = _retargeted(turn.event, then, state, answers, number)
        elif text is not None:
            event = _retyped(turn.event, await sealer.masked(text, state), state)
            answers.retyped = turn.number
        if event is None:
            continue
        recorder = recorder_after(turn.number, number, past, done)
        is_later_message = turn is not first and event.kind == "message"
        if is_later_message and _asked_in(then, services) != _asked_in(state, services):
            # A message is masked by the question that it meets, and this one meets another.
            if HIDDEN in event.text:
                answers.doubt("secret", "message", "unknown", number)
                steps.append(_stop(recorder, node, 0))
                stopped_at = number
                break
            if (masked := await sealer.masked(event.text, state)) != event.text:
                event, answers.retyped = event.but(text=masked, parts=[]), turn.number
        state, ledger.now = state.model_copy(update={"event": event}), event.at
        answers.state, answers.recorder, answers.earlier = state, recorder, past
        answers.disabled = recording.states[turn.steps[-1].number].host.disabled
        run = Run(services, recorder, answers, ledger, switches=answers.switches)
        invocation = Invocation(run, answers.follow, node)
        try:
            state, _ = await recording.worker.machine.run(invocation, state)
        except RecordingEnds:
            stopped_at = _stop(recorder, node, len(done)).number
        steps += recorder.steps[len(done) :]
        if stopped_at:
            break
        for key, outcome in recorder.marks.items():
            ledger.mark(key, outcome)
        turns.append(turn_of(state, services.tools))
        past, number = after_turn(past, event, recorder.steps, turns[-1]), recorder.step_number
    unrecorded, doubts = answers.unrecorded, answers.doubts
    return Fork(
        steps=steps, turns=turns, unrecorded=unrecorded, doubts=doubts, stopped_at=stopped_at
    )


def _first_step_to_run(
    steps: list[Step], wanted: int, text: str | None, slots: Mapping[str, Any]
) -> int:
    if text is not None and slots:
        raise SurefootError("fork with another message or with other slots, not both")
    if text is not None:
        return steps[0].number
    # `perceive` would overwrite the slots, and by `validate` the old call has been sent.
    node = steps[wanted - steps[0].number].node
    return wanted + {"perceive": 1, "validate": -1}.get(node, 0) if slots else wanted


def _asked_in(state: AgentState, services: Services) -> tuple[object, ...]:
    """What decides which of a message's words are masked as a secret."""
    secret, memory = ToolsInView(state, services).secret_asked(), state.memory
    asked = (secret.name, secret.slot.pattern) if secret else state.question and state.question.slot
    return state.tool_in_hand, asked, memory.owes_secret, memory.left_secret


def _stop(recorder: Recorder, entry: NodeName, taken_over: int) -> Step:
    node: Any = recorder.steps[-1].decision.verdict if recorder.steps[taken_over:] else entry
    return recorder.end_step(node, Decision(verdict="stop", reason="not_recorded"), {}, 0)


def _set_slots(conversation: Conversation, slots: Mapping[str, Any], step: int) -> None:
    """Change the request in hand, so that it is checked and asked anew."""
    state, agenda = conversation.state, conversation.agenda
    contract = conversation.tools.get(state.calls[0].tool if state.calls else state.intent or "")
    if contract is None:
        raise SurefootError(f"no request is in hand at step {step}, so it has no slots to change")
    changed = {}
    for name, value in slots.items():
        if name not in contract.parameters:
            raise SurefootError(
                f"{contract.name} has no slot {name!r}; it has: {', '.join(contract.parameters)}"
            )
        try:
            changed[name] = contract.parameters[name].plain(value)
        except ValidationError as error:
            raise SurefootError(f"slot {name!r} can't take that {explain(error)}") from error
    if state.calls:
        old = state.calls[0]
        agenda.update_call(
            Call(id=old.id, tool=old.tool, args=old.args | changed, origin=old.origin)
        )
        if state.request.observations and state.request.observations[-1].call_id == old.id:
            agenda.take_observation()
    if state.intent:
        agenda.set_intent(state.intent, state.slots | changed)
    agenda.ask_again()


def _retyped(event: Event, text: str, state: AgentState) -> Event:
    """A message in place of an event. It keeps what the host sent along with the old one."""
    shown = state.pending_confirm.id if state.pending_confirm else None
    blank = Event(kind="message", key=event.key, at=event.at, nonce=event.nonce)
    typed = event if event.kind == "message" else blank
    return typed.but(text=text, pending_id=shown, parts=[], is_early=False)


def _retargeted(
    event: Event, then: AgentState, state: AgentState, answers: Answers, step: int
) -> Event | None:
    """A later event, aimed at the fork's own pause. `None` if it has nothing to answer there."""
    asked_then, shown = then.pending_confirm, state.pending_confirm
    answered_it = asked_then is not None and asked_then.id == event.pending_id
    if event.kind == "message":
        is_current = answered_it or (asked_then is None and event.pending_id in (None, "none"))
        return event.but(pending_id=shown and shown.id) if is_current else event
    overdue = then.accepted(event.pending_id)
    if about := event.call or (overdue and overdue.call):
        # A webhook result or a timeout applies only to the write that it was about.
        calls = [*(c.call for c in state.cases if c.call), *(w.call for w in state.under_way)]
        if call := next((c for c in calls if (c.tool, c.args) == (about.tool, about.args)), None):
            return event.but(call=call) if event.call else event.but(pending_id=call.key)
    elif event.kind not in ANSWERS:
        return event
    elif answered_it:
        if shown and not shown.expired(event.at):
            return event.but(pending_id=shown.id)
    elif pair := _counterparts(event, then, state):
        old, new = pair
        if event.by and (old.tool, old.args) != (new.tool, new.args):
            answers.doubt("event", event.kind, "assumed", step)
        return event.but(pending_id=new.id)
    answers.doubt("event", event.kind, "skipped", step)
    return None


def _counterparts(
    event: Event, then: AgentState, state: AgentState
) -> tuple[Pending, Pending] | None:
    """The case that an event answered, and the fork's of that kind: the same one if it has it."""
    kinds = ANSWERS[event.kind]
    answered = (c.pending for c in then.cases if event.pending_id in (None, c.pending.id))
    if (old := next((case for case in answered if case.kind in kinds), None)) is None:
        return None
    others = [opened_at(case.pending) for case in then.cases if case.pending.id != old.id]
    cases = [c.pending for c in state.cases if c.pending.kind == old.kind]
    fitting = [c for c in cases if opened_at(c) == opened_at(old) or opened_at(c) not in others]
    fitting.sort(key=lambda case: (opened_at(case) != opened_at(old), case.args != old.args))
    return next(((old, new) for new in fitting if not new.expired(event.at)), None)
