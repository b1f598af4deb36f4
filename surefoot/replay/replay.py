"""Today's code over a session's recorded inputs. No tool, model or provider is called."""

from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from pydantic import BaseModel

from surefoot.checkpoints.journal import Decision, Exchange, RecordedTurn, Step
from surefoot.checkpoints.recorder import Recorder
from surefoot.errors import SurefootError
from surefoot.execution.protocols import Model, Past
from surefoot.execution.run import Run
from surefoot.execution.services import Services
from surefoot.graph.builder import Invocation
from surefoot.jsonable import Json
from surefoot.replay.gist import diff, gist
from surefoot.replay.ledger import PastLedger
from surefoot.replay.questions import rule_names, takes_a_secret
from surefoot.replay.recording import Recording, after_turn, recorder_after
from surefoot.state import AgentState, Event, Frozen
from surefoot.state.session import Disabled
from surefoot.tools.versions import is_same_code

Cause: TypeAlias = Literal["code", "backend", "unknown"]


class Replay(Frozen):
    steps: list[Step]
    """What today's code did, up to and including the first step that differs."""
    diverged: Step | None = None
    """That step, as today's code took it."""
    recorded: Step | None = None
    """The same step, as it was recorded."""
    diff: str = ""
    cause: Cause | None = None
    """`backend`: a fresh rule's code is the same and its verdict is not. `unknown`: its code can't
    be compared, or only its words differ, which may come from a template or from data."""
    rule: str | None = None
    """The fresh rule whose answer has changed."""
    changed_rules: list[str] = []
    """Rules and checks whose code has changed, and which were not run. They may judge otherwise."""
    uncompared_rules: list[str] = []
    """Those that were not run, and of which it can't be told whether their code has changed."""


@dataclass
class Findings:
    """What a replay has learnt of the host's functions."""

    differing: dict[str, Cause] = field(default_factory=dict)
    """The fresh rules that answer otherwise, each with why."""
    not_run: dict[str, bool | None] = field(default_factory=dict)
    """Those that may have changed, each with what `is_same_code` says."""


class Diverged(Exception):
    """A replayed step differs from the recorded one."""

    def __init__(self, step: Step, recorded: Step | None, then: Json, now: Json) -> None:
        self.result = {"diverged": step, "recorded": recorded, "diff": diff(step.number, then, now)}


class Replaying:
    """The `Effects` of one replayed turn. It compares each step with the recorded one."""

    def __init__(
        self,
        recorded: list[tuple[Step, AgentState]],
        recorder: Recorder,
        past: Past,
        services: Services,
        fresh: set[str],
        findings: Findings | None = None,
    ) -> None:
        self._expected = [(step, state) for step, state in recorded if not _is_pause(step)]
        self._unused = [exchange for step, _ in recorded for exchange in step.exchanges]
        self._recorder, self._past, self.services, self._fresh = recorder, past, services, fresh
        self._findings = findings or Findings()

    def recording_of(self, asked: Exchange) -> Exchange | None:
        """The next recording of a question."""
        return next((exchange for exchange in self._unused if _same(exchange, asked)), None)

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        then = self.recording_of(asked)
        if then:
            self._unused.remove(then)
        names = rule_names(asked, self.services)
        is_same = is_same_code(then.version, asked.version) if then else False
        fresh = self._fresh.intersection(names)
        if fresh and not takes_a_secret(asked, self.services):
            today, earlier = await act(), then and shape.model_validate(then.output)
            if not earlier or earlier.model_dump(mode="json") != today.model_dump(mode="json"):
                is_new_verdict = earlier and _verdict(earlier) != _verdict(today)
                cause: Cause = "backend" if is_same and is_new_verdict else "unknown"
                self._findings.differing[min(fresh)] = "code" if is_same is False else cause
            return today
        if then:
            if asked.version and not is_same:
                for name in names or [f"{asked.kind} of {asked.name}"]:
                    self._findings.not_run[name] = is_same
            return shape.model_validate(then.output)
        if asked.optional:
            return shape()
        recorded, state = self._expected[0]
        self._recorder.notes.exchanges.append(asked)
        stop = Decision(verdict="stop", reason="not_recorded")
        step = self._recorder.end_step(recorded.node, stop, {}, 0)
        wanted = {asked.kind: asked.name, "given": None if asked.kind == "model" else asked.input}
        as_recorded = gist(recorded, state, self.services.tools)
        raise Diverged(step, recorded, as_recorded, {"node": step.node, "no recording of": wanted})

    async def past(self) -> Past:
        return self._past

    async def switches(self, afresh: bool) -> Disabled:
        """The tools that were off in the step that is being run again."""
        return self._expected[0][1].host.disabled if self._expected else {}

    def compare(self, step: Step, state: AgentState) -> None:
        """Raise `Diverged` if a step differs from the next recorded one."""
        if not _is_pause(step):
            (recorded, state_then), tools = self._expected.pop(0), self.services.tools
            if (then := gist(recorded, state_then, tools)) != (now := gist(step, state, tools)):
                raise Diverged(step, recorded, then, now)


async def replay(
    recording: Recording, from_step: int, fresh_rules: bool | Collection[str]
) -> Replay:
    """Run a session again from a step, until it ends or first differs."""
    fresh, findings = _rule_names(recording.services(), fresh_rules), Findings()
    found = await _run(recording, from_step, fresh, findings)
    found = found.but(
        changed_rules=[name for name, is_same in findings.not_run.items() if is_same is False],
        uncompared_rules=[name for name, is_same in findings.not_run.items() if is_same is None],
    )
    if found.diverged is None:
        return found
    suspects = [*findings.differing][::-1]
    plain = await _run(recording, from_step, set(), Findings()) if suspects else found
    if plain.diverged and plain.diverged.number == found.diverged.number:
        # It differs there with no fresh rule too. Only a rule that is new or rewritten adds to it.
        is_more = plain.diff != found.diff
        suspects = [name for name in suspects if is_more and findings.differing[name] == "code"]
    # A rule may answer otherwise to no effect. The cause is one that makes the step differ alone.
    for name in suspects if len(suspects) > 1 else ():
        alone = (await _run(recording, from_step, {name}, Findings())).diverged
        if alone and alone.number == found.diverged.number:
            suspects = [name]
            break
    rule = next(iter(suspects), None)
    return found.but(cause=findings.differing[rule] if rule else "code", rule=rule)


async def _run(recording: Recording, from_step: int, fresh: set[str], findings: Findings) -> Replay:
    services, ledger = recording.services(), await PastLedger.load(recording)
    if not recording.turns:
        return Replay(steps=[])
    start, state = recording.position_of(from_step), recording.state_before(from_step)
    past, steps = recording.past_before(start), list[Step]()
    for turn in recording.turns[start:]:
        done = [step for step in turn.steps if step.number < from_step]
        first = turn.steps[len(done)]
        recorder = recorder_after(turn.number, turn.steps[0].number, past, done)
        recorded = recording.outcomes_of(turn.steps[len(done) :])
        effects = Replaying(recorded, recorder, past, services, fresh, findings)
        ledger.follow(turn.event.at, recorder)
        event = _retargeted(turn, recording.states[first.number - 1], state)
        try:
            run = Run(services, recorder, effects, ledger, switches=effects.switches)
            invocation = Invocation(run, effects.compare, first.node)
            state, _ = await recording.worker.machine.run(
                invocation, state.model_copy(update={"event": event})
            )
        except Diverged as found:
            steps += recorder.steps[len(done) :]
            return Replay.model_validate({"steps": steps, **found.result})
        steps += recorder.steps[len(done) :]
        past = after_turn(past, turn.event, turn.steps, turn.reply)
    return Replay(steps=steps)


def is_same_answer(then: BaseModel, today: BaseModel) -> bool:
    """Whether a rule gives the verdict that it did, however it now labels the values."""
    return then.model_dump(exclude={"labels"}) == today.model_dump(exclude={"labels"})


def _verdict(answer: BaseModel) -> Json:
    """A rule's answer, less the words that the customer reads."""
    found = answer.model_dump(mode="json")
    refusal = found.get("refusal") or found
    offered = {slot: [*dict(pairs)] for slot, pairs in found.get("by_slot", {}).items()}
    codes = refusal.get("status"), refusal.get("code"), [*found.get("reviews", ())]
    return codes, offered, found.get("quote")


def _retargeted(turn: RecordedTurn, then: AgentState, today: AgentState) -> Event:
    """A recorded event, with the ids that today's code gave to the same pauses and writes."""
    event, ids = turn.event, dict(zip(_ids(then), _ids(today), strict=False))
    if event.call and (asked := event.call.asked):
        event = event.but(
            call=event.call.with_consent(asked=asked.but(id=ids.get(asked.id, asked.id)))
        )
    elif event.call:
        event = event.but(call=event.call.but(id=ids.get(event.call.id, event.call.id)))
    return event.but(pending_id=ids.get(event.pending_id or "", event.pending_id))


def _ids(state: AgentState) -> Iterator[str]:
    for case in state.cases:
        yield from (case.pending.id, case.call.key if case.call else "-")
    yield from (write.call.key for write in state.under_way)
    if state.pending_confirm:
        yield state.pending_confirm.id


def _is_pause(step: Step) -> bool:
    return step.decision.verdict == "pause"


def _rule_names(services: Services, wanted: bool | Collection[str]) -> set[str]:
    known = {hook.name for contract in services.tools.values() for hook in contract.judges}
    known |= {rule.name for rule in (*services.message_rules, *services.reply_rules)}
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
