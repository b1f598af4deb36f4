"""Today's code over a session's recorded inputs. No tool, model or provider is called."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from opentelemetry import metrics, trace

from surefoot.checkpoints import ledger, sessions
from surefoot.checkpoints.changes import rebuild
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.journal import Decision, Exchange, RecordedTurn, Step, recorded_turns
from surefoot.checkpoints.recorder import Recorder
from surefoot.errors import SurefootError
from surefoot.graph.state import Frozen, Receipt
from surefoot.nodes.run import Model, Past, Run
from surefoot.nodes.services import Services
from surefoot.runtime.worker import Worker
from surefoot.telemetry import Telemetry


class Replay(Frozen):
    steps: list[Step]
    """What today's code did, up to and including the first step that differs."""
    diverged: Step | None = None
    """That step, as today's code took it."""
    recorded: Step | None = None
    """The same step, as it was recorded."""


class _Diverged(Exception):
    pass


class _Rerun(Run):
    def __init__(
        self, services: Services, db: Database, turns: Sequence[RecordedTurn], done: Sequence[Step]
    ) -> None:
        """Runs the last of `turns`, of which the steps `done` are taken as recorded."""
        *earlier, self._turn = turns
        self._db = db
        evidence = [record for turn in earlier for step in turn.steps for record in step.evidence]
        said = [turn.event.text for turn in earlier[-self.PAST_MESSAGES :]]
        self._past = Past(evidence[-self.PAST_EVIDENCE :], said)
        recorder = Recorder(
            self._turn.number, self._turn.steps[0].number - 1, len(evidence), list(done)
        )
        recorder.evidence = [record for step in done for record in step.evidence]
        super().__init__(services, recorder)

    @property
    def expected(self) -> Step | None:
        return next(iter(self._turn.steps[len(self.recorder.steps) :]), None)

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        recorded = [
            e for e in (self.expected.exchanges if self.expected else []) if _same(e, asked)
        ]
        used = sum(_same(exchange, asked) for exchange in self.recorder.notes.exchanges)
        if used >= len(recorded):
            self.recorder.notes.exchanges.append(asked)
            raise _Diverged
        return shape.model_validate(recorded[used].output)

    async def past(self) -> Past:
        return self._past

    def granted(self, user_id: str, tool: str, since: float, but_for: str) -> list[Receipt]:
        rows = ledger.granted(self._db, user_id, tool, since, but_for)
        return [row for row in rows if row.at < self._turn.event.at]

    def after_step(self, step: Step) -> None:
        recorded = self._turn.steps[len(self.recorder.steps) - 1 :][:1]
        if not recorded or not _agree(step, recorded[0]):
            raise _Diverged(step)


def _same(recorded: Exchange, asked: Exchange) -> bool:
    # A reworded prompt still gets the recorded answer: what counts is what is done with it.
    same_input = asked.kind == "model" or recorded.input == asked.input
    return (recorded.kind, recorded.name) == (asked.kind, asked.name) and same_input


def _agree(step: Step, recorded: Step) -> bool:
    def gist(step: Step) -> object:
        return step.node, step.decision.verdict, step.decision.reason, step.changes

    return gist(step) == gist(recorded)


async def replay(worker: Worker, session_id: str, from_step: int = 1) -> Replay:
    session = await worker.db.run(sessions.find, session_id)
    turns = await worker.db.run(recorded_turns, session_id)
    history = [step for turn in turns for step in turn.steps]
    if not 1 <= from_step <= max(len(history), 1):
        raise SurefootError(
            f"session {session_id!r} has steps 1 to {len(history)}, not {from_step}"
        )
    silent = Telemetry(trace.NoOpTracerProvider(), metrics.NoOpMeterProvider())
    services = replace(worker.services, telemetry=silent)
    state = rebuild(
        session_id, session.user_id, (step.changes for step in history[: from_step - 1])
    )
    steps: list[Step] = []
    for position, turn in enumerate(turns):
        done = [step for step in turn.steps if step.number < from_step]
        if len(done) == len(turn.steps):
            continue
        run = _Rerun(services, worker.db, turns[: position + 1], done)
        entry = state.model_copy(update={"event": turn.event})
        try:
            state, _ = await worker.machine.enter(run, entry, turn.steps[len(done)].node)
        except _Diverged as stop:
            if not stop.args:  # it asked for something that was never recorded
                node = run.recorder.steps[-1].decision.verdict if run.recorder.steps else "perceive"
                run.recorder.end_step(node, Decision(verdict="stop", reason="not_recorded"), {}, 0)
            steps += run.recorder.steps[len(done) :]
            recorded = next((step for step in turn.steps if step.number == steps[-1].number), None)
            return Replay(steps=steps, diverged=steps[-1], recorded=recorded)
        steps += run.recorder.steps[len(done) :]
    return Replay(steps=steps)
