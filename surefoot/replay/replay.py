"""Today's code over a session's recorded inputs. No tool, model or provider is called."""

from collections.abc import Awaitable, Callable, Collection, Iterator
from itertools import islice

from surefoot.checkpoints.changes import states
from surefoot.checkpoints.journal import Decision, Exchange, RecordedTurn, Step
from surefoot.checkpoints.recorder import Recorder
from surefoot.errors import SurefootError
from surefoot.execution.protocols import Model, Past
from surefoot.execution.run import Run
from surefoot.graph.builder import Invocation
from surefoot.jsonable import Json
from surefoot.replay.gist import diff, gist
from surefoot.replay.recording import Recording, after_turn, recorder_after
from surefoot.state import AgentState, Event, Frozen
from surefoot.tools.registry import Registry


class Replay(Frozen):
    steps: list[Step]
    """What today's code did, up to and including the first step that differs."""
    diverged: Step | None = None
    """That step, as today's code took it."""
    recorded: Step | None = None
    """The same step, as it was recorded."""
    diff: str = ""


class _Diverged(Exception):
    def __init__(self, step: Step, recorded: Step | None, then: Json, now: Json) -> None:
        self.result = {"diverged": step, "recorded": recorded, "diff": diff(step.number, then, now)}


class _Turn:
    """The `Effects` of one replayed turn. It also holds each step against the recorded one."""

    def __init__(
        self,
        recorded: list[tuple[Step, AgentState]],
        recorder: Recorder,
        past: Past,
        is_fresh: Callable[[Exchange], bool],
    ) -> None:
        self._expected = [(step, state) for step, state in recorded if not _is_pause(step)]
        self._unused = [exchange for step, _ in recorded for exchange in step.exchanges]
        self._recorder, self._past, self._is_fresh = recorder, past, is_fresh

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        if self._is_fresh(asked):
            return await act()
        for position, exchange in enumerate(self._unused):
            if _same(exchange, asked):
                return shape.model_validate(self._unused.pop(position).output)
        if asked.optional:
            return shape()
        recorded, state = self._expected[0]
        self._recorder.notes.exchanges.append(asked)
        stop = Decision(verdict="stop", reason="not_recorded")
        step = self._recorder.end_step(recorded.node, stop, {}, 0)
        wanted = {asked.kind: asked.name, "given": None if asked.kind == "model" else asked.input}
        raise _Diverged(
            step, recorded, gist(recorded, state), {"node": step.node, "no recording of": wanted}
        )

    async def past(self) -> Past:
        return self._past

    def compare(self, step: Step, state: AgentState) -> None:
        if not _is_pause(step):
            recorded, state_then = self._expected.pop(0)
            if (then := gist(recorded, state_then)) != (now := gist(step, state)):
                raise _Diverged(step, recorded, then, now)


async def replay(
    recording: Recording, from_step: int, fresh_rules: bool | Collection[str]
) -> Replay:
    """Run a session again from a step, until it ends or first differs."""
    services, session = recording.services(), recording.session
    fresh = _rule_names(services.tools, fresh_rules)

    def is_fresh(asked: Exchange) -> bool:
        if asked.kind == "choices":
            return any(hook.name in fresh for hook in services.tools[asked.name].choices.values())
        return asked.kind == "rules" and asked.input["rule"] in fresh

    start = recording.position_of(from_step) if recording.turns else 0
    recorded_states = islice(
        states(session.id, session.user_id, recording.turns), from_step - 1, None
    )
    state = state_then = next(recorded_states)
    past, steps = recording.past_before(start), list[Step]()
    for turn in recording.turns[start:]:
        done = [step for step in turn.steps if step.number < from_step]
        recorded = list(zip(turn.steps[len(done) :], recorded_states, strict=False))
        recorder = recorder_after(turn.number, turn.steps[0].number, past, done)
        effects = _Turn(recorded, recorder, past, is_fresh)
        run = Run(services, recorder, effects, recording.ledger_at(turn.event.at))
        state = state.model_copy(update={"event": _aimed(turn, state_then, state)})
        try:
            invocation = Invocation(run, effects.compare, entry=recorded[0][0].node)
            state, _ = await recording.worker.machine.run(invocation, state)
        except _Diverged as found:
            return Replay.model_validate(
                {"steps": steps + recorder.steps[len(done) :], **found.result}
            )
        steps += recorder.steps[len(done) :]
        past, state_then = after_turn(past, turn.event, turn.steps), recorded[-1][1]
    return Replay(steps=steps)


def _aimed(turn: RecordedTurn, then: AgentState, today: AgentState) -> Event:
    """A recorded event, with the ids that today's code gave to the same pauses and writes."""
    event, ids = turn.event, dict(zip(_ids(then), _ids(today), strict=False))
    if event.call and (asked := event.call.asked):
        event = event.but(call=event.call.but(asked=asked.but(id=ids.get(asked.id, asked.id))))
    return event.but(pending_id=ids.get(event.pending_id or "", event.pending_id))


def _ids(state: AgentState) -> Iterator[str]:
    for case in state.cases:
        yield from (case.pending.id, case.call.key if case.call else "-")
    if state.pending_confirm:
        yield state.pending_confirm.id


def _is_pause(step: Step) -> bool:
    return step.decision.verdict == "pause"


def _rule_names(tools: Registry, wanted: bool | Collection[str]) -> set[str]:
    hooks = [
        hook for c in tools.values() for hook in (*c.rules, *c.choices.values(), c.quote) if hook
    ]
    known = {hook.name for hook in hooks}
    if isinstance(wanted, bool):
        return known if wanted else set()
    names = {wanted} if isinstance(wanted, str) else set(wanted)
    if unknown := names - known:
        raise SurefootError(
            f"no rule is named {min(unknown)!r}; there are: {', '.join(sorted(known))}"
        )
    return names


def _same(recorded: Exchange, asked: Exchange) -> bool:
    # A reworded prompt still gets the recorded answer: what counts is what is done with it.
    same_input = asked.kind == "model" or recorded.input == asked.input
    return (recorded.kind, recorded.name) == (asked.kind, asked.name) and same_input
