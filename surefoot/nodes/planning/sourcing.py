"""Holding what a model produced against what the session has seen: its ids and its wording."""

from collections.abc import Sequence

from surefoot.checkpoints import evidence as stored
from surefoot.grounding import Claim, ClaimWords, Evidence, Fact, check_reply
from surefoot.grounding.provenance import ids_in, unsourced
from surefoot.jsonable import canonical
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Args
from surefoot.text.language import load_language
from surefoot.tools.contract import Contract


async def invented_ids(
    state: AgentState, run: Run, contract: Contract, args: Args
) -> list[tuple[str, str]]:
    """The ids among `args` that came from nowhere. The store is read only if need be."""
    results = [seen.outcome.result for seen in state.observations if seen.outcome.status == "ok"]
    known = [state.user_id, state.memory.focus, run.services.instructions, *results]
    doubtful = unsourced(ids_in(contract, args), [state.request, state.input.text], known)
    if not doubtful:
        return []
    past = await run.past()
    records = [*past.evidence, *run.recorder.evidence]
    return unsourced(doubtful, past.said, [r.result for r in records if r.status == "ok"])


def can_check_wording(state: AgentState, run: Run) -> bool:
    return run.languages(state)[0].has("claims")


async def false_claims(state: AgentState, run: Run, reply: str) -> list[Claim]:
    """Check a model's reply, journal each claim, and return those that don't hold."""
    claims = await run.off_the_loop(_check, state, run, reply, run.recorder.evidence, [])
    if any(claim.verdict != "supported" for claim in claims):
        past = await run.past()
        records = [*past.evidence, *run.recorder.evidence]
        claims = await run.off_the_loop(_check, state, run, reply, records, past.said)
    run.recorder.notes.claims += [claim.model_dump() for claim in claims]
    return [claim for claim in claims if claim.verdict != "supported"]


def _check(
    state: AgentState, run: Run, reply: str, records: Sequence[stored.Evidence], said: Sequence[str]
) -> list[Claim]:
    refusals = [seen.outcome.message for seen in state.observations if seen.outcome.status != "ok"]
    waiting = [case.pending.summary for case in state.cases]
    given = [state.user_id, canonical(state.memory.focus), *refusals, *waiting]
    evidence = Evidence(
        facts=[fact for record in records if (fact := _fact(record))],
        said=[*said, state.request, state.input.text],
        given=[text for text in given if text],
        writes={name: run.tools[name].wording for name in sorted(run.services.writes)},
        instructions=run.services.instructions or "",
    )
    # English always: its pack says which actions move money, and a model may slip into it.
    packs = dict.fromkeys([*run.languages(state), load_language("en")])
    words = [pack.section("claims", ClaimWords) for pack in packs if pack.has("claims")]
    return check_reply(reply, evidence, words)


def _fact(record: stored.Evidence) -> Fact | None:
    pointer = f"evidence {record.number}"
    if record.status == "held" and not record.write:  # a read that handed the session over
        return Fact(pointer, "escalate", {}, None, write=True)
    if record.status == "ok":
        return Fact(pointer, record.tool, record.args, record.result, record.write)
    return None
