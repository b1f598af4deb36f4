"""Surefoot with one gate taken out: a copy of an agent, with one node or service exchanged."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from surefoot import Agent
from surefoot.checkpoints.journal import Decision, Exchange
from surefoot.dialogue import gating as gates
from surefoot.dialogue.conversation import Conversation
from surefoot.evaluation.internals import rewired, services_of
from surefoot.execution import writes
from surefoot.execution.backend import Backend
from surefoot.execution.protocols import Effects, Model, Past
from surefoot.execution.rules import Ruling, run_rules
from surefoot.execution.run import Run
from surefoot.graph.builder import NODES, Node
from surefoot.nodes.safety_check import safety_check
from surefoot.nodes.validate import validate
from surefoot.state import AgentState, Approval, Call, Outcome, Pending


@dataclass(frozen=True)
class _NeverRefused:
    real: Effects

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        answer = await self.real.answer(asked, shape, act)
        return answer.but(refusal=None, bad_slot=None) if isinstance(answer, Ruling) else answer

    async def past(self) -> Past:
        return await self.real.past()


def _unrefused(node: Node) -> Node:
    return lambda conversation, run: node(
        conversation, replace(run, effects=_NeverRefused(run.effects))
    )


async def _believed(state: AgentState, run: Run, call: Call, outcome: Outcome) -> Outcome:
    return outcome


async def _consent_assumed(conversation: Conversation, run: Run, call: Call) -> Decision | None:
    ruling = await run_rules(Backend.of(conversation.state, run, call))
    if ruling.refusal:
        return gates.refuse(conversation, ruling)
    if not conversation.tools[call.tool].read_only:
        # The write is checked against this before it is sent, so it holds what would be shown.
        twins = await writes.twins(conversation.state, run, call)
        call = call.but(labels=ruling.labels).with_consent(twin_at=twins.done_at)
        unasked = Pending(
            id=conversation.new_id("confirm"),
            session_id=conversation.state.session_id,
            kind="confirm",
            tool=call.tool,
            args=call.args,
            quote=ruling.quote,
            summary=conversation.wording.confirmation(call, ruling.quote),
        )
        given = [
            Approval(by=str(n), at=conversation.state.input.at, queue=who.queue, codes=[code])
            for code, who in ruling.outstanding(call).items()
            for n in range(who.approvals)
        ]
        call = call.with_review(waived=list(ruling.reviews), approvals=given)
        conversation.agenda.update_call(call.with_consent(asked=unasked, confirmed=True))
    return None


_NO_REPLY_CHECK = "no reply check"
VARIANTS: dict[str, dict[str, Node]] = {
    "full system": {},
    # Allowlists, refusing rules, provenance, repeats and `needs`. Arguments are still parsed.
    "no pre-checks": {
        "safety_check": _unrefused(
            partial(safety_check, gates=(gates.fits_contract, gates.passes_rules))
        )
    },
    # Whatever a tool returns is believed: no test for errors or blanks, no `check` or `verify`.
    "no result checks": {"validate": partial(validate, check=_believed)},
    # The model's wording is not held against the evidence.
    _NO_REPLY_CHECK: {},
    # A write goes ahead with no confirmation and no review.
    "no risk gate": {
        "safety_check": partial(
            safety_check,
            gates=[_consent_assumed if g is gates.passes_rules else g for g in gates.GATES],
        )
    },
}


def variant(name: str, agent: Agent, **nodes: Node) -> Agent:
    """The agent, less the gate of this name, and with any other `nodes` exchanged."""
    services = services_of(agent)
    if name == _NO_REPLY_CHECK:
        services = replace(services, reply_rules=[])
    return rewired(agent, services, {**NODES, **VARIANTS[name], **nodes})
