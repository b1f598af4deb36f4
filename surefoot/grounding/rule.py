"""The built-in reply rule: a model's words may claim only what the session's evidence shows."""

from collections.abc import Sequence

from surefoot.checkpoints import evidence as stored
from surefoot.execution.run import Run
from surefoot.execution.sources import listed_choices
from surefoot.grounding import Claim, ClaimWords, Evidence, Fact, check_reply, without_claims
from surefoot.grounding.sentences import only_asks
from surefoot.jsonable import canonical
from surefoot.state import AgentState, Outcome
from surefoot.text.language import Language, load_language


class Grounded:
    """Its verdict follows from the journal, so it is worked out again in a replay."""

    name = "grounded"

    def __init__(self, languages: Sequence[Language]) -> None:
        _words_of(languages)  # A mistake in a pack shows when the agent is built.

    async def judge(
        self, state: AgentState, run: Run, text: str, *, confirming: bool = False
    ) -> Outcome | None:
        languages = run.services.languages_from(state.language)
        if not (languages[0].has("claims") or only_asks(text)):  # A question makes no claim.
            return Outcome(status="failed", code="unreadable")
        words = _words_of(languages)

        async def claims_on(records: Sequence[stored.Evidence], said: Sequence[str]) -> list[Claim]:
            evidence = _evidence(state, run, records, said, confirming)
            return await run.in_thread(check_reply, text, evidence, words)

        claims = await claims_on(run.recorder.evidence, [])
        # Earlier turns may bear a claim out, or show that "all your orders" were not all changed.
        if any(claim.verdict != "supported" or claim.kind == "action" for claim in claims):
            past = await run.effects.past()
            claims = await claims_on([*past.evidence, *run.recorder.evidence], past.said)
        run.recorder.notes.claims += [claim.model_dump() for claim in claims]
        if not (false := [claim for claim in claims if claim.verdict != "supported"]):
            return None
        why = "\n- ".join(f"{claim.text}: {claim.why}" for claim in false)
        rest = without_claims(text, false, words)
        return Outcome(status="refused", code="unsupported", message=why, result=rest)


def _words_of(languages: Sequence[Language]) -> list[ClaimWords]:
    # The English pack always counts: it says which actions move money, and a model may slip
    # into English.
    packs = dict.fromkeys([*languages, load_language("en")])
    return [pack.section("claims", ClaimWords) for pack in packs if pack.has("claims")]


def _evidence(
    state: AgentState,
    run: Run,
    records: Sequence[stored.Evidence],
    said: Sequence[str],
    confirming: bool,
) -> Evidence:
    services, seen = run.services, state.request.observations
    given = [
        state.user_id,
        canonical(state.memory.focus),
        *(call.outcome.message for call in seen if call.outcome.status != "ok"),
        *(case.pending.summary for case in state.cases),
        *map(canonical, listed_choices(run)),
    ]
    return Evidence(
        facts=[fact for record in records if (fact := _fact(record))],
        said=[*said, state.request.text, state.input.text],
        given=[text for text in given if text],
        writes={name: services.tools[name].wording for name in sorted(services.writes)},
        instructions=services.instructions or "",
        confirming=confirming,
    )


def _fact(record: stored.Evidence) -> Fact | None:
    pointer = f"evidence {record.number}"
    if record.status == "held" and not record.write:  # This read handed the session over.
        return Fact(pointer, "escalate", {}, None, write=True)
    if record.status == "accepted":
        return Fact(pointer, record.tool, record.args, None, write=True, under_way=True)
    if record.status == "ok":
        return Fact(pointer, record.tool, record.args, record.result, record.write)
    return None
