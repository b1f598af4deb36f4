"""Whether today's backend can stand in for the one that a fork's rules would have read."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from surefoot.checkpoints.journal import Exchange
from surefoot.execution.protocols import Model, Past
from surefoot.execution.run import Run
from surefoot.execution.services import Services
from surefoot.graph.builder import Invocation
from surefoot.replay.ledger import PastLedger
from surefoot.replay.questions import RULES, Inquiry, rule_names, sent_in, takes_a_secret
from surefoot.replay.recording import Recording, after_turn, recorder_after
from surefoot.replay.replay import Diverged, Replaying, is_same_answer
from surefoot.state import AgentState
from surefoot.tools.versions import is_same_code


@dataclass(frozen=True)
class ChangedRule:
    """A rule that now answers a recorded question otherwise, with no known change to its code."""

    kind: str
    names: list[str]
    ids: frozenset[str]
    """The records that it was asked about. With none, any of its answers may have changed."""
    reads_ledger: bool


@dataclass
class BackendToday:
    services: Services
    written: set[tuple[str, frozenset[str]]]
    """The tool and the ids of each write that the session really made."""
    changed: list[ChangedRule] = field(default_factory=list)

    @classmethod
    async def probe(
        cls, recording: Recording, services: Services, ledger: PastLedger
    ) -> "BackendToday":
        """Replay each turn that ran a rule, and put its questions to today's backend as well."""
        writes = sent_in(recording.steps, services)
        backend, past = cls(services, {(write.tool, write.ids) for write in writes}), Past()
        for turn in recording.turns:
            if any(exchange.kind in RULES for step in turn.steps for exchange in step.exchanges):
                first = turn.steps[0]
                state = recording.state_before(first.number).model_copy(
                    update={"event": turn.event}
                )
                recorder = recorder_after(turn.number, first.number, past, [])
                replaying = Replaying(
                    recording.outcomes_of(turn.steps), recorder, past, services, set()
                )
                run = Run(services, recorder, _Probe(replaying, backend, ledger, state), ledger)
                ledger.follow(turn.event.at, recorder)
                with suppress(Diverged):
                    await recording.worker.machine.run(Invocation(run, entry=first.node), state)
            past = after_turn(past, turn.event, turn.steps, turn.reply)
        return backend

    def changed_for(self, question: Inquiry) -> list[ChangedRule]:
        """The signs that what a rule reads has changed since, perhaps by the session itself."""
        asked = question.exchange
        return [
            rule
            for rule in self.changed
            if (rule.kind, rule.names) == (asked.kind, rule_names(asked, self.services))
            if not rule.ids or rule.ids & question.ids
        ]

    def lacks_write_for(self, question: Inquiry) -> bool:
        """Whether the fork has done to a rule's record what the session never did to it."""
        asked = question.exchange
        if not question.ids:
            return False
        listings = {hook.name for hook in self.services.tools[asked.name].choices.values()}
        if listings.issuperset(rule_names(asked, self.services)):
            return False  # A write seldom changes whose record it is.
        return any(
            w.ids & question.ids and (w.tool, w.ids) not in self.written for w in question.sent
        )


@dataclass(frozen=True)
class _Probe:
    """`Effects` that follow the recording, and note each rule that would now answer otherwise."""

    replaying: Replaying
    backend: BackendToday
    ledger: PastLedger
    state: AgentState

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        recorded, services = self.replaying.recording_of(asked), self.backend.services
        is_same = recorded and is_same_code(recorded.version, asked.version)
        can_run = asked.kind in RULES and not takes_a_secret(asked, services)
        if recorded and can_run and is_same is not False:
            reads = self.ledger.reads
            if not is_same_answer(shape.model_validate(recorded.output), await act()):
                ids = Inquiry.of(asked, services, self.state, 0, ()).ids if is_same else frozenset()
                names = rule_names(asked, services)
                self.backend.changed.append(
                    ChangedRule(asked.kind, names, ids, self.ledger.reads > reads)
                )
        return await self.replaying.answer(asked, shape, act)

    async def past(self) -> Past:
        return await self.replaying.past()
