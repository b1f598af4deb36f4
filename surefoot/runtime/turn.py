"""One leased event: run through the graph and committed, under one span."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig

from surefoot.checkpoints.commit import Finished, commit
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.lease import Lease
from surefoot.checkpoints.outbox import Recipient
from surefoot.checkpoints.saver import HeldCheckpoint, is_paused
from surefoot.checkpoints.sessions import Controls, state_in
from surefoot.dialogue.reply import Reply, controls_of, pressed, turn_of
from surefoot.graph.builder import Invocation
from surefoot.graph.machine import Machine
from surefoot.policies.repeats import same_values
from surefoot.state import AgentState, Call, Pending
from surefoot.telemetry import traceparent
from surefoot.tools.registry import Registry


async def run_and_commit(
    machine: Machine,
    db: Database,
    lease: Lease,
    turn: Invocation,
    host: RunnableConfig | None,
    recipients: Sequence[Recipient],
) -> tuple[Finished, set[str]]:
    """Take the lease's event through the graph, and store all that came of it.

    Also returns the queues of the outbox that have something new.
    """
    recorder, telemetry = turn.run.recorder, turn.run.services.telemetry
    started = time.perf_counter()
    about = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": "surefoot",
        "gen_ai.provider.name": "surefoot",
        "gen_ai.conversation.id": lease.session_id,
        "surefoot.event": lease.event.kind,
    }
    paused_in = lease.session["paused_trace"]
    with telemetry.span("invoke_agent surefoot", about, follows=paused_in) as span:
        owner = lease.event.previous or lease.session["user_id"]
        before = state_in(lease.saved, lease.session_id, owner)
        after, held = await _run(machine, lease, turn, before, host)
        reply = turn_of(after, turn.run.services.tools)
        trace = traceparent() if after.question or after.cases else None
        controls = None
        if reply.choices or after.pending_confirm:
            controls = controls_of(reply, Reply(after, turn.run.services).wording)
        if lease.event.kind in ("confirm", "decline"):
            label = pressed(before, lease.event, turn.run.services)
            controls = (controls or Controls()).but(pressed=label)
        finished = Finished(before, after, held, recorder, reply, controls, trace)
        is_twin = partial(_is_twin, turn.run.services.tools)
        queues = await db.run(commit, lease, finished, is_twin, recipients)
        span.set_attribute("surefoot.status", after.status)
        telemetry.content(span, "gen_ai.input.messages", _messages("user", lease.event.text))
        said = _messages("assistant", reply.text, finish_reason="stop")
        telemetry.content(span, "gen_ai.output.messages", said)
    for metric, label in recorder.counts:
        telemetry.count(metric, label)
    telemetry.count("turns", after.status)
    telemetry.latency.record(time.perf_counter() - started, {"surefoot.status": after.status})
    return finished, queues


async def _run(
    machine: Machine, lease: Lease, turn: Invocation, state: AgentState, host: RunnableConfig | None
) -> tuple[AgentState, HeldCheckpoint]:
    event, progress, paused = lease.event.but(secret=None), lease.progress, None
    if lease.attempt > turn.run.services.limits.max_attempts:
        event = event.but(gave_up=True, call=progress.state.calls[0] if progress else event.call)
    elif progress:
        # Its write was started: go on from there, and never read consent or decide it anew.
        recorder, turn.entry = turn.run.recorder, "execute"
        recorder.steps, recorder.evidence = list(progress.steps), list(progress.evidence)
        recorder.marks = dict(progress.marks)
        state, event = progress.state, progress.state.input
    elif is_paused(lease.saved):
        paused = lease.saved
    return await machine.run(turn, state.model_copy(update={"event": event}), paused, host)


def _is_twin(tools: Registry, call: Call, review: Pending) -> bool:
    """This must match the gate's own test, or a turn that it refuses would run again forever."""
    contract = tools.get(call.tool)
    if contract is None or not contract.asks_for_consent or review.tool != call.tool:
        return False
    return same_values(contract, review.args, call.args)


def _messages(role: str, text: str, **more: str) -> list[dict[str, Any]]:
    return [{"role": role, "parts": [{"type": "text", "content": text}], **more}]
