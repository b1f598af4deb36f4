"""The outside world as one trial meets it: faults first, then stubs, then the real thing."""

from collections import Counter
from collections.abc import Awaitable, Callable

from pydantic import BaseModel, ValidationError

from surefoot.checkpoints.journal import Exchange
from surefoot.errors import StoreError
from surefoot.evaluation.files.documents import Where
from surefoot.evaluation.scenario.keys import Fault, Line, Scenario
from surefoot.evaluation.scenario.stubs import MODEL_CALLS, RULES, Stub
from surefoot.execution.protocols import Model
from surefoot.execution.rules import Ruling
from surefoot.jsonable import canonical, clip
from surefoot.state import Outcome
from surefoot.tools.contract import explain

_RAISED = Outcome(status="failed", code="raised", detail="an injected fault")
_TIMED_OUT = Outcome(status="failed", code="timeout")
OUTCOMES: dict[Fault, Outcome] = {
    "raises": _RAISED,
    "down": _RAISED,
    "times_out": _TIMED_OUT,
    "lands_then_times_out": _TIMED_OUT,
    "returns_nothing": Outcome(status="ok"),
    "returns_error": Outcome(status="ok", result={"error": "an injected fault"}),
    "claims_success": Outcome(status="ok"),
}
# These are answered from the trial's own store and memory.
_INSIDE = ("ledger", "experience")


class NotStubbed(StoreError):
    """Counts as an outage, which a worker passes on at once, where it would retry another error."""


class Stage:
    def __init__(self, scenario: Scenario, *, has_reviewer: bool = True) -> None:
        self._scenario, self._has_reviewer = scenario, has_reviewer
        self._used: set[Where] = set()
        self._faults = scenario.faults
        self._asked: Counter[tuple[int, str]] = Counter()
        self._is_taped = scenario.offline or any(s.kind == "model" for _, s in scenario.all_stubs())
        self._line = -1
        self._own: set[str] = set()
        self._stubs: dict[Where, Stub] = {}
        self._answers: list[Exchange] = []

    def begin(self, where: Where, line: Line, answers: list[Exchange]) -> None:
        """A step's own faults and stubs hold for that step. True answers are added to `answers`."""
        stubs = self._scenario.all_stubs()
        self._stubs = {at: stub for at, stub in stubs if at[:-2] in ((), where)}
        self._answers = answers
        self._line += 1
        self._faults, self._own = self._scenario.faults | line.faults, set(line.faults)

    def next_fault(self, name: str) -> Fault:
        """A list of faults is used in order, and its last one repeats."""
        faults = self._faults.get(name, ["works"])
        key = (self._line if name in self._own else -1, name)
        self._asked[key] += 1
        return faults[min(self._asked[key], len(faults)) - 1]

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> tuple[Model, BaseModel | None]:
        """What the agent is told, and what truly came of the question, if it got through."""
        name = {"tool": asked.name, **dict.fromkeys(MODEL_CALLS, "model")}.get(asked.kind)
        fault = self.next_fault(name) if name else "works"
        if fault == "works":
            truth = await self._noted(asked, shape, act)
            return truth, truth
        told = {"error": "the provider is down"} if asked.kind in MODEL_CALLS else OUTCOMES[fault]
        landed = await self._noted(asked, shape, act) if fault == "lands_then_times_out" else None
        return shape.model_validate(told), landed

    async def _noted(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        truth = await self._truth(asked, shape, act)
        self._answers.append(asked.answered(truth))
        outcome = truth.refusal if isinstance(truth, Ruling) else truth
        if self._scenario.recorded and getattr(outcome, "code", "") == "rule_error":
            # A rule that can't reach its backend refuses everything, which would look like a mend.
            raise NotStubbed(f"'{asked.kind}: {asked.name}' raised: give it a backend, or a stub")
        return truth

    async def _truth(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        stubs = self._stubs
        fitting = [at for at, stub in stubs.items() if stub.answers(asked)]
        fitting = [at for at in fitting if stubs[at].rule] or fitting
        # Stubs are used in order, and the last repeats, except a model's, which would then loop.
        stays = [] if asked.kind in ("model", "experience") else fitting[-1:]
        if usable := [at for at in fitting if at not in self._used] or stays:
            self._used.add(usable[0])
            try:
                return shape.model_validate(stubs[usable[0]].answer)
            except ValidationError as error:
                place = self._scenario.place(*usable[0])
                raise NotStubbed(f"the stub at {place} is wrong: {explain(error)}") from None
        is_cut_off = self._scenario.offline and asked.kind not in _INSIDE
        if self._scenario.recorded and asked.kind in (*RULES, "choices"):
            return await act()
        if self._scenario.recorded and is_cut_off and asked.kind in ("check", "verify"):
            return shape.model_validate({"status": "ok"})  # The write itself was only a stub.
        if self._scenario.recorded and asked.kind == "model" and self._is_taped:
            return shape.model_validate({"error": "the recording has no answer for this"})
        if (is_cut_off and asked.optional) or (asked.kind == "review" and not self._has_reviewer):
            return shape()
        if is_cut_off or (fitting and asked.kind == "model"):
            given = "" if asked.kind == "model" else f" {clip(canonical(asked.input), 300)}"
            raise NotStubbed(f"no stub is left for '{asked.kind}: {asked.name}'{given}")
        return await act()
