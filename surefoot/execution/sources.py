"""Holding a model's ids against what the session has seen."""

from surefoot.execution.run import Run
from surefoot.jsonable import Json
from surefoot.llm.prompts import STATE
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
    # Evidence keeps only the start of a long result. The notes hold the choices of earlier turns.
    shown = [item for turn in past.turns for item in turn.shown]
    outcomes = [item.observation.outcome for item in shown if item.observation]
    results = [record.result for record in records if record.status == "ok"]
    results += [outcome.result for outcome in outcomes if outcome.status == "ok"]
    states = [item.note for item in shown if item.note.startswith(STATE)]
    return unsourced(doubtful, past.said, [*results, *states])


def listed_choices(run: Run) -> list[Json]:
    """The choices that were listed in this turn."""
    return [exchange.output for exchange in run.recorder.exchanges if exchange.kind == "choices"]
