"""A session run on from one of its steps with something changed. Writes are always simulated."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from pydantic import ValidationError

from surefoot.checkpoints.journal import Exchange, RecordedTurn, Step
from surefoot.checkpoints.pendings import ANSWERS
from surefoot.checkpoints.recorder import Recorder
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.reply import turn_of
from surefoot.errors import SurefootError
from surefoot.execution.protocols import Model, Past
from surefoot.execution.run import Run
from surefoot.graph.builder import Invocation
from surefoot.graph.transitions import ENTRY
from surefoot.jsonable import Json
from surefoot.replay.recording import Recording, after_turn, recorder_after
from surefoot.state import AgentState, Call, Event, Frozen, Turn
from surefoot.tools.contract import explain
from surefoot.tools.registry import Registry

# These only read, so with no recording they are run afresh.
_HARMLESS = ("rules", "choices", "understanding")


class Fork(Frozen):
    steps: list[Step]
    turns: list[Turn]
    """The replies to the forked turn and to each later event that still applies."""
    unrecorded: list[Exchange]
    """What had no recording. A rule was run afresh, a write simulated, and a read failed."""


@dataclass
class _Forking:
    turn: RecordedTurn
    recorder: Recorder
    tools: Registry
    earlier: Past
    pool: list[Exchange]
    unrecorded: list[Exchange]
    has_new_text: bool
    has_new_model: bool

    async def past(self) -> Past:
        return self.earlier

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        if asked.kind == "model" and self.has_new_model:
            return await act()
        own = [exchange for step in self.turn.steps for exchange in step.exchanges]
        if asked.kind == "ledger":
            return shape.model_validate({"state": "new"})
        if asked.kind == "experience":
            kept = [] if self.has_new_text or self.has_new_model else own
            return shape.model_validate(self._next_of(kept, asked) or {})
        pool = own + self.pool
        if asked.kind == "understanding":  # a reading holds only for the message that it read
            pool = [] if self.has_new_text else own
        if (recorded := self._next_of(pool, asked)) is not None:
            return shape.model_validate(recorded)
        if asked.kind in _HARMLESS:
            answer = await act()
        else:
            answer = shape.model_validate(self._stand_in(asked))
        in_brief = asked.but(input=None) if asked.kind == "model" else asked
        self.unrecorded.append(in_brief.answered(answer))
        return answer

    def _next_of(self, pool: list[Exchange], asked: Exchange) -> Json:
        """Recordings of one question are given in order, and the last one again after that."""
        so_far = [exchange for step in self.recorder.steps for exchange in step.exchanges]
        so_far += self.recorder.notes.exchanges
        found = [exchange.output for exchange in pool if _same(exchange, asked)]
        used = sum(_same(exchange, asked) for exchange in so_far)
        return found[min(used, len(found) - 1)] if found else None

    def _stand_in(self, asked: Exchange) -> Json:
        if asked.kind == "model":
            return {"error": "not recorded: give the fork a model"}
        if asked.kind == "tool" and self.tools[asked.name].read_only:
            return {"status": "failed", "code": "not_recorded"}
        return {"status": "ok", "code": "simulated"}


def _same(recorded: Exchange, asked: Exchange) -> bool:
    def question(exchange: Exchange) -> Json:
        # The system message may have been reworded since. The conversation must be the same.
        given = exchange.input["messages"][1:] if exchange.kind == "model" else exchange.input
        return exchange.kind, exchange.name, given

    return bool(question(recorded) == question(asked))


async def fork(
    recording: Recording,
    at_step: int,
    text: str | None,
    slots: Mapping[str, Any],
    model: BaseChatModel | None,
) -> Fork:
    start, services = recording.position_of(at_step), recording.services(model)
    first = recording.turns[start]
    if text is not None:
        if slots:
            raise SurefootError("fork with another message or with other slots, not both")
        at_step = first.steps[0].number
    elif slots and at_step == first.steps[0].number:
        at_step += 1  # after `perceive`, which would overwrite them
    done = [step for step in first.steps if step.number < at_step]
    state, node = recording.state_before(at_step), first.steps[len(done)].node
    if slots:
        _set_slots(Conversation(state, services, Recorder(0, 0, 0)), slots, at_step)
        node = "route"

    past = recording.past_before(start)
    result = Fork(steps=[], turns=[], unrecorded=[])
    number = first.steps[0].number
    pool = [exchange for step in recording.steps for exchange in step.exchanges]
    for turn in recording.turns[start:]:
        event: Event | None = turn.event
        if turn is not first:
            event, node, done = _applied(turn.event, state), ENTRY, []
        elif text is not None:
            typed = Event(kind="message", key="fork", at=turn.event.at, nonce="fork", text=text)
            event = _applied(typed, state)
        if event is None:
            continue
        recorder, is_new = (
            recorder_after(turn.number, number, past, done),
            event.text != turn.event.text,
        )
        effects = _Forking(
            turn, recorder, services.tools, past, pool, result.unrecorded, is_new, model is not None
        )
        run = Run(services, recorder, effects, recording.ledger_at(turn.event.at))
        state = state.model_copy(update={"event": event})
        state, _ = await recording.worker.machine.run(Invocation(run, entry=node), state)
        result.steps.extend(recorder.steps[len(done) :])
        result.turns.append(turn_of(state))
        past, number = after_turn(past, event, recorder.steps), recorder.step_number
    return result


def _set_slots(talk: Conversation, slots: Mapping[str, Any], step: int) -> None:
    """Change the request in hand, so that it is checked and asked anew."""
    state, agenda = talk.state, talk.agenda
    contract = talk.tools.get(state.calls[0].tool if state.calls else state.intent or "")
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
        if state.observations and state.observations[-1].call_id == old.id:
            agenda.take_observation()
    if state.intent:
        agenda.set_intent(state.intent, state.slots | changed)
    agenda.ask_again()


def _applied(event: Event, state: AgentState) -> Event | None:
    """An event, aimed at the pause that stands in the fork, if there is one for it."""
    shown = state.pending_confirm.id if state.pending_confirm else None
    if event.kind == "message":
        return event.but(pending_id=shown)
    if event.kind in ("confirm", "decline"):
        return event.but(pending_id=shown) if shown else None
    cases = (case.pending for case in state.cases)
    case = next((case for case in cases if case.kind == ANSWERS.get(event.kind)), None)
    return event.but(pending_id=case.id) if case else None
