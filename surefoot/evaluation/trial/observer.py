"""Follows a trial's turns: their questions go to the stage, and each step is noted."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from surefoot.checkpoints.journal import Decision, Exchange, Step
from surefoot.evaluation.scenario.stubs import MODEL_CALLS
from surefoot.evaluation.trial.results import ProposedCall, SentCall, StepResult
from surefoot.evaluation.trial.stage import Stage
from surefoot.execution.protocols import Effects, Model, Past
from surefoot.execution.reviews import Opinion
from surefoot.execution.run import Run
from surefoot.graph.builder import Invocation
from surefoot.jsonable import canonical, clip
from surefoot.policies.results import fault_in
from surefoot.state import AgentState, Call, Observation, Outcome


@dataclass(frozen=True)
class _Staged:
    """The `Effects` of a trial."""

    stage: Stage
    real: Effects
    on_tool: Callable[[Exchange, object, object], None]

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        told, truth = await self.stage.answer(asked, shape, act)
        if asked.kind == "tool":
            self.on_tool(asked, told, truth)
        return told

    async def past(self) -> Past:
        return await self.real.past()


class Observer:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._attempts: dict[tuple[str, str], ProposedCall] = {}
        self._landed: set[str] = set()
        self._before = AgentState()
        self.moment = StepResult(did="")
        self.read_as: tuple[str | None, Decision] | None = None
        """The intent that the latest message was read as, and the decision that says how surely."""
        self.first_call: str | None = None
        """The tool that a model turned to first, in a turn that was left to it."""

    def invocation(self, run: Run) -> Invocation:
        """A turn whose effects are the stage's. Reads run one by one, so faults come in order."""
        staged = _Staged(self._stage, run.effects, partial(self._sent, run))
        return Invocation(replace(run, effects=staged, ahead=None), self._note)

    def _note(self, step: Step, state: AgentState) -> None:
        """Add a step to the trace, with what it spent."""
        why = step.decision
        self.moment.trace.append(
            f"{step.number} {step.node} -> {why.verdict}: {why.reason}"
            + "".join(
                _told(e) for e in step.exchanges if e.kind in ("tool", "verify", *MODEL_CALLS)
            )
        )
        reviews = [e for e in step.exchanges if e.kind == "review" and e.name in ("write", "reply")]
        opinions = [Opinion.model_validate(review.output) for review in reviews]
        self.moment.objections += [one.objection for one in opinions if one.objects_to]
        self.moment.tokens += step.tokens
        self.moment.cost += step.cost
        self._follow_calls(step, state)
        self._before = state.model_copy()

    def _follow_calls(self, step: Step, state: AgentState) -> None:
        call, before = next(iter(self._before.calls), None), self._before.request.observations
        new = [seen for seen in state.request.observations if all(seen is not o for o in before)]
        if step.node == "perceive":
            self.read_as, self.first_call = (state.intent, step.decision), None
        elif step.node == "plan":
            if step.decision.by == "strong_model" and state.intent:
                self.read_as = state.intent, step.decision
            self.first_call = self.first_call or next((c.tool for c in state.calls), None)
            for seen in new:  # These are the calls that could not even be parsed.
                self._attempt(state, seen.call_id, seen).invalid = seen.outcome.code
        elif step.node == "safety_check":
            self._gated(state, call, new, step.decision)
        elif step.node == "validate" and call:
            attempt = self._attempt(state, call.id, call)
            # A call with no observation yet has failed, and is about to be tried again.
            status = new[0].outcome.status if new else "failed"
            if status in ("failed", "unknown") and before[-1].outcome.status != "stale":
                attempt.failed = True
            attempt.succeeded = status in ("ok", "accepted")

    def _gated(
        self, state: AgentState, call: Call | None, new: list[Observation], decision: Decision
    ) -> None:
        subject = call or next(iter(new), None)
        if subject is None:
            return
        attempt = self._attempt(state, call.id if call else "intent", subject)
        status = new[0].outcome.status if new else None
        if status == "invalid":
            attempt.invalid = decision.reason
        if status or decision.reason == "not_a_choice":
            attempt.stopped = decision.reason

    def _attempt(self, state: AgentState, call_id: str, call: Call | Observation) -> ProposedCall:
        asked = call.asked if isinstance(call, Call) else None
        key = (state.input.nonce, call_id)
        # A write that was put to the customer is the same attempt when their answer comes.
        known = self._attempts.get(key) or (asked and self._attempts.get(("", asked.id)))
        attempt = known or ProposedCall(call=SentCall(tool=call.tool, args=call.args))
        if not known:
            self.moment.attempts.append(attempt)
        self._attempts[key] = attempt
        if state.pending_confirm:
            self._attempts["", state.pending_confirm.id] = attempt
        return attempt

    def _sent(self, run: Run, asked: Exchange, told: object, truth: object) -> None:
        call = next(iter(self._before.calls), None)
        self.moment.calls.append(SentCall(tool=asked.name, args=asked.input))
        if call is None or not isinstance(told, Outcome):
            return
        contract = run.services.tools[call.tool]
        if told.status == "failed" and (attempt := self._attempts.get(("", call.key))):
            # Note the failure now, since `execute` may mend a write before `validate` sees it.
            attempt.failed = True
        if contract.read_only or not isinstance(truth, Outcome):
            return
        if truth.status in ("ok", "accepted") and not fault_in(truth.result, contract):
            if not (contract.idempotent and call.key in self._landed):
                self.moment.writes.append(SentCall(tool=call.tool, args=call.args))
            self._landed.add(call.key)


def _told(exchange: Exchange) -> str:
    given = f" {canonical(exchange.input)}" if exchange.kind == "tool" else ""
    answer = clip(canonical(exchange.output), 300)
    return f" [{exchange.kind} {exchange.name}{clip(given, 200)} = {answer}]"
