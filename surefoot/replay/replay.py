"""Today's code over a session's recorded inputs. No tool, model or provider is called."""

from collections.abc import Awaitable, Callable, Collection
from difflib import unified_diff

import yaml

from surefoot.checkpoints.journal import Decision, Exchange, Step
from surefoot.errors import SurefootError
from surefoot.graph.transitions import ENTRY
from surefoot.jsonable import Json
from surefoot.nodes.run import Model
from surefoot.replay.recording import Recording, Rerun
from surefoot.state import Frozen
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
    pass


class _Replaying(Rerun):
    fresh: Collection[str] = ()

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        if asked.kind == "rules" and asked.input["rule"] in self.fresh:
            return await act()
        if asked.kind == "choices" and any(
            h.name in self.fresh for h in self.tools[asked.name].choices.values()
        ):
            return await act()
        recorder = self.recorder
        expected = self.turn.steps[len(recorder.steps) :][:1]
        recorded = [e for step in expected for e in step.exchanges if _same(e, asked)]
        used = sum(_same(exchange, asked) for exchange in recorder.notes.exchanges)
        if used < len(recorded):
            return shape.model_validate(recorded[used].output)
        recorder.notes.exchanges.append(asked)
        node = recorder.steps[-1].decision.verdict if recorder.steps else ENTRY
        recorder.end_step(node, Decision(verdict="stop", reason="not_recorded"), {}, 0)
        raise _Diverged

    def after_step(self, step: Step) -> None:
        recorded = self.turn.steps[len(self.recorder.steps) - 1 :][:1]
        if not recorded or _gist(step) != _gist(recorded[0]):
            raise _Diverged


async def replay(
    recording: Recording, from_step: int, fresh_rules: bool | Collection[str]
) -> Replay:
    services = recording.services()
    fresh = _rule_names(services.tools, fresh_rules)
    start = recording.position_of(from_step) if recording.turns else 0
    state, steps = recording.state_before(from_step), list[Step]()
    for position, turn in enumerate(recording.turns[start:], start):
        done = [step for step in turn.steps if step.number < from_step]
        run = _Replaying(
            recording, services, turn, turn.steps[0].number, recording.past_before(position), done
        )
        run.fresh, state.event = fresh, turn.event
        try:
            state, _ = await recording.worker.machine.enter(run, state, turn.steps[len(done)].node)
        except _Diverged:
            steps += run.recorder.steps[len(done) :]
            recorded = next((step for step in turn.steps if step.number == steps[-1].number), None)
            return Replay(
                steps=steps, diverged=steps[-1], recorded=recorded, diff=_diff(recorded, steps[-1])
            )
        steps += run.recorder.steps[len(done) :]
    return Replay(steps=steps)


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


def _gist(step: Step) -> dict[str, Json]:
    decision = step.decision
    return {
        "node": step.node,
        "next": decision.verdict,
        "reason": decision.reason,
        "changes": step.changes,
    }


def _diff(recorded: Step | None, today: Step) -> str:
    now = _gist(today)
    if today.decision.verdict == "stop":
        wanted = today.exchanges[-1]
        about = None if wanted.kind == "model" else wanted.input
        now = {"node": today.node, "no recording of": {wanted.kind: wanted.name, "given": about}}
    sides = (
        yaml.safe_dump(side, sort_keys=False, allow_unicode=True, width=200).splitlines()
        for side in (_gist(recorded) if recorded else {}, now)
    )
    names = (f"step {today.number}, {when}" for when in ("as recorded", "today"))
    return "\n".join(unified_diff(next(sides), next(sides), next(names), next(names), lineterm=""))
