"""The built-in reply rule: no id or link that nobody gave, and no write that has no receipt."""

from collections.abc import Iterator, Sequence

from surefoot.checkpoints import evidence as stored
from surefoot.execution.protocols import Past
from surefoot.execution.run import Run
from surefoot.execution.sources import listed_choices
from surefoot.grounding import Claim, ClaimWords, Fact, Grounds, check_reply, without_claims
from surefoot.grounding.words import words_of
from surefoot.jsonable import Json, canonical, clip
from surefoot.state import AgentState, Observation, Outcome
from surefoot.text.language import Language


class Grounded:
    """Its verdict follows from the journal, so it is worked out again in a replay."""

    name = "grounded"

    def __init__(self, languages: Sequence[Language]) -> None:
        for language in languages:  # A mistake in a pack shows when the agent is built.
            words_of([language])

    async def judge(
        self, state: AgentState, run: Run, text: str, *, confirming: bool = False
    ) -> Outcome | None:
        """A refusal if the text is surely false. `None` does not say that it is true."""
        languages = run.services.languages_from(state.language)
        words: Sequence[ClaimWords] = ()
        if state.language in ("", languages[0].code):
            words = words_of(languages)

        async def claims_on(past: Past) -> list[Claim]:
            return await run.in_thread(check_reply, text, _evidence(state, run, past), words)

        claims = await claims_on(Past())
        if any(claim.verdict != "supported" for claim in claims):
            claims = await claims_on(await run.effects.past())  # Earlier turns may bear it out.
        run.recorder.notes.claims += [claim.model_dump() for claim in claims]
        if not (false := [claim for claim in claims if claim.verdict != "supported"]):
            return None
        why = "\n- ".join(f"{claim.text}: {claim.why}" for claim in false)
        rest = without_claims(text, false, words)
        return Outcome(status="refused", code="unsupported", message=why, result=rest)


def _evidence(state: AgentState, run: Run, past: Past) -> Grounds:
    services = run.services
    shown = [item for turn in past.turns for item in turn.shown]
    seen = [*(item.observation for item in shown if item.observation), *state.request.observations]
    given: list[Json] = [
        state.user_id,
        state.memory.focus,
        *(
            call.outcome.result if call.outcome.status == "ok" else call.outcome.message
            for call in seen
        ),
        *([case.pending.id, case.pending.summary] for case in state.cases),
        *(tool.schema for tool in services.tools.values()),
        *(turn.reply for turn in past.turns),
        *listed_choices(run),
        # No other note counts, since an objection quotes the very id that was invented.
        *(item.note for item in shown if '"choices":' in item.note),
    ]
    context = Fact("host", "", {}, state.host.context, write=False)
    return Grounds(
        facts=[context, *_facts([*past.evidence, *run.recorder.evidence], seen, run)],
        said=[*past.said, state.request.text, state.input.text],
        given=given,
        writes={name: services.tools[name].wording for name in sorted(services.writes)},
        instructions=services.instructions or "",
        has_case=bool(state.cases),
    )


def _facts(records: list[stored.Evidence], seen: list[Observation], run: Run) -> Iterator[Fact]:
    """The calls that succeeded, each with its whole result where the record holds only a part."""
    asked = [
        *(e for step in run.recorder.steps for e in step.exchanges),
        *run.recorder.notes.exchanges,
    ]
    answers = [exchange.output for exchange in asked if exchange.kind == "tool" and exchange.output]
    results = [*(call.outcome.result for call in seen), *(a.get("result") for a in answers)]
    clipped = [
        r for r in records if isinstance(r.result, str) and len(r.result) >= stored.RESULT_CHARS
    ]
    whole = {clip(canonical(r), stored.RESULT_CHARS): r for r in results} if clipped else {}
    for record in records:
        ref, result = f"evidence {record.number}", record.result
        if record.status == "held" and not record.write:  # This read handed the session over.
            yield Fact(ref, "escalate", {}, None, write=True)
        elif record.status in ("ok", "accepted"):
            result = whole.get(result, result) if isinstance(result, str) else result
            under_way = record.status == "accepted"
            yield Fact(ref, record.tool, record.args, result, record.write, under_way)
