"""One leased event: run through the graph and committed, under one span."""

import time
from typing import Any

from langgraph.checkpoint.base import CheckpointTuple

from surefoot.checkpoints.commit import Finished, commit
from surefoot.checkpoints.sessions import state_in
from surefoot.graph.machine import Machine
from surefoot.nodes.moves.replies import turn_of
from surefoot.runtime.live import LiveRun
from surefoot.state import AgentState
from surefoot.telemetry import traceparent

ATTEMPTS = 3
"""An event that has failed this often is only handed to a person."""


async def run_and_commit(machine: Machine, run: LiveRun) -> Finished:
    lease, telemetry, started = run.lease, run.services.telemetry, time.perf_counter()
    about = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": "surefoot",
        "gen_ai.provider.name": "surefoot",
        "gen_ai.conversation.id": lease.session_id,
        "surefoot.event": lease.event.kind,
    }
    paused_in = lease.session["paused_trace"]
    with telemetry.span("invoke_agent surefoot", about, follows=paused_in) as span:
        before = state_in(lease.saved, lease.session_id, lease.session["user_id"])
        after, saved = await _run(machine, run, before)
        reply = turn_of(after)
        finished = Finished(
            before=before,
            after=after,
            saved=saved,
            steps=run.recorder.steps,
            evidence=run.recorder.evidence,
            marks=run.marks,
            reply=reply,
            paused_trace=traceparent() if after.question or after.cases else None,
        )
        await run.db.run(commit, lease, finished)
        span.set_attribute("surefoot.status", after.status)
        telemetry.content(span, "gen_ai.input.messages", _messages("user", lease.event.text))
        telemetry.content(span, "gen_ai.output.messages", _messages("assistant", reply.text))
    telemetry.turns.add(1, {"surefoot.status": after.status})
    telemetry.latency.record(time.perf_counter() - started, {"surefoot.status": after.status})
    return finished


async def _run(
    machine: Machine, run: LiveRun, before: AgentState
) -> tuple[AgentState, CheckpointTuple]:
    event, progress = run.lease.event, run.lease.progress
    if run.lease.attempt > ATTEMPTS:
        call = progress.state.calls[0] if progress else event.call
        return await machine.take(run, before, None, event.but(gave_up=True, call=call))
    if progress is None:
        return await machine.take(run, before, run.lease.saved, event)
    # Its write was started: go on from there, and never read consent or decide it anew.
    run.recorder.steps, run.recorder.evidence = list(progress.steps), list(progress.evidence)
    return await machine.enter(run, progress.state, "execute")


def _messages(role: str, text: str) -> list[dict[str, Any]]:
    return [{"role": role, "parts": [{"type": "text", "content": text}]}]
