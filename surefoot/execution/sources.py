"""Holding a model's ids against what the session has seen."""

from surefoot.execution.run import Run
from surefoot.jsonable import Json
from surefoot.policies.provenance import ids_in, unsourced
from surefoot.state import AgentState, Args
from surefoot.tools.contract import Contract


async def invented_ids(
    state: AgentState, run: Run, contract: Contract, args: Args
) -> list[tuple[str, str]]:
    """The ids among `args` that came from nowhere, each after its argument's name."""
    results = [s.outcome.result for s in state.request.observations if s.outcome.status == "ok"]
    given = [state.user_id, state.host.context, state.memory.focus, run.services.instructions]
    said = [state.request.text, state.input.text]
    doubtful = unsourced(ids_in(contract, args), said, [*given, *results, listed_choices(run)])
    if not doubtful:  # Earlier turns are loaded only if need be.
        return []
    past = await run.effects.past()
    records = [*past.evidence, *run.recorder.evidence]
    return unsourced(doubtful, past.said, [r.result for r in records if r.status == "ok"])


def listed_choices(run: Run) -> list[Json]:
    """The choices that were listed in this turn."""
    recorder = run.recorder
    asked = [*(e for step in recorder.steps for e in step.exchanges), *recorder.notes.exchanges]
    return [exchange.output for exchange in asked if exchange.kind == "choices"]
