"""Holding a model's ids and wording against what the session has seen."""

from collections.abc import Sequence
from dataclasses import dataclass

from surefoot.checkpoints import evidence as stored
from surefoot.execution.run import Run
from surefoot.grounding import Claim, ClaimWords, Evidence, Fact
from surefoot.grounding.provenance import ids_in, unsourced
from surefoot.grounding.sentences import only_asks
from surefoot.jsonable import Json, canonical
from surefoot.state import AgentState, Args
from surefoot.text.language import load_language
from surefoot.tools.contract import Contract


@dataclass(frozen=True)
class Sources:
    """The customer's words and the tools' results. Earlier turns are loaded only if need be."""

    state: AgentState
    run: Run

    async def invented_ids(self, contract: Contract, args: Args) -> list[tuple[str, str]]:
        """The ids among `args` that came from nowhere, each after its argument's name."""
        state, run = self.state, self.run
        results = [s.outcome.result for s in state.observations if s.outcome.status == "ok"]
        known = [
            state.user_id,
            state.context,
            state.memory.focus,
            run.services.instructions,
            *results,
            self._listed,
        ]
        doubtful = unsourced(ids_in(contract, args), [state.request, state.input.text], known)
        if not doubtful:
            return []
        past = await run.effects.past()
        records = [*past.evidence, *run.recorder.evidence]
        return unsourced(doubtful, past.said, [r.result for r in records if r.status == "ok"])

    def can_check(self, reply: str) -> bool:
        """Whether the reply's claims can be read. In any language, a question makes none."""
        language = self.run.services.languages_from(self.state.language)[0]
        return language.has("claims") or only_asks(reply)

    async def false_claims(self, reply: str, *, confirming: bool = False) -> list[Claim]:
        """Check a model's reply, journal each claim, and return those that don't hold.

        `confirming` says that the reply stands above a confirmation, where "I will" gives terms.
        """
        run = self.run
        claims = await run.in_thread(self._check, reply, run.recorder.evidence, [], confirming)
        # Earlier turns may bear a claim out, or show that "all your orders" were not all changed.
        if any(claim.verdict != "supported" or claim.kind == "action" for claim in claims):
            past = await run.effects.past()
            records = [*past.evidence, *run.recorder.evidence]
            claims = await run.in_thread(self._check, reply, records, past.said, confirming)
        run.recorder.notes.claims += [claim.model_dump() for claim in claims]
        return [claim for claim in claims if claim.verdict != "supported"]

    def _check(
        self, reply: str, records: Sequence[stored.Evidence], said: Sequence[str], confirming: bool
    ) -> list[Claim]:
        state, services = self.state, self.run.services
        refusals = [s.outcome.message for s in state.observations if s.outcome.status != "ok"]
        waiting = [case.pending.summary for case in state.cases]
        given = [
            state.user_id,
            canonical(state.memory.focus),
            *refusals,
            *waiting,
            *map(canonical, self._listed),
        ]
        evidence = Evidence(
            facts=[fact for record in records if (fact := _fact(record))],
            said=[*said, state.request, state.input.text],
            given=[text for text in given if text],
            writes={name: services.tools[name].wording for name in sorted(services.writes)},
            instructions=services.instructions or "",
            confirming=confirming,
        )
        return services.check_reply(reply, evidence, self.words)

    @property
    def _listed(self) -> list[Json]:
        """The choices that were listed in this turn."""
        recorder = self.run.recorder
        asked = [*(e for step in recorder.steps for e in step.exchanges), *recorder.notes.exchanges]
        return [exchange.output for exchange in asked if exchange.kind == "choices"]

    @property
    def words(self) -> list[ClaimWords]:
        """The vocabulary by which a reply in this session is read."""
        # The English pack always counts: it says which actions move money, and a model may slip
        # into English.
        packs = dict.fromkeys(
            [*self.run.services.languages_from(self.state.language), load_language("en")]
        )
        return [pack.section("claims", ClaimWords) for pack in packs if pack.has("claims")]


def _fact(record: stored.Evidence) -> Fact | None:
    pointer = f"evidence {record.number}"
    if record.status == "held" and not record.write:  # This read handed the session over.
        return Fact(pointer, "escalate", {}, None, write=True)
    if record.status == "accepted":
        return Fact(pointer, record.tool, record.args, None, write=True, under_way=True)
    if record.status == "ok":
        return Fact(pointer, record.tool, record.args, record.result, record.write)
    return None
