"""Builds the LangGraph graph. Tracing and journalling wrap each node here, once."""

import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeAlias

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import GraphInterrupt
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from surefoot.checkpoints.changes import changes, field_of
from surefoot.checkpoints.journal import Decision, NodeName, Step
from surefoot.dialogue.conversation import Conversation
from surefoot.execution.run import Run
from surefoot.graph.transitions import ENTRY, TRANSITIONS
from surefoot.incidents import witnessed_by
from surefoot.nodes.answer import answer
from surefoot.nodes.ask_user import ask_user
from surefoot.nodes.escalate import escalate
from surefoot.nodes.execute import execute
from surefoot.nodes.perceive import perceive
from surefoot.nodes.plan import plan
from surefoot.nodes.route import route
from surefoot.nodes.safety_check import safety_check
from surefoot.nodes.validate import validate
from surefoot.state import AgentState
from surefoot.state.session import TOOL_DISABLED
from surefoot.telemetry import trace_id

Node: TypeAlias = Callable[[Conversation, Run], Awaitable[Decision]]
"""A node changes its own copy of the state, and says where to go."""
Graph: TypeAlias = CompiledStateGraph[AgentState, Any, Any, Any]

NODES: Mapping[str, Node] = {
    node.__name__: node
    for node in (perceive, route, ask_user, plan, safety_check, execute, validate, answer, escalate)
}


@dataclass
class Invocation:
    """LangGraph's runtime context for one turn."""

    run: Run
    on_step: Callable[[Step, AgentState], None] = lambda step, state: None
    entry: NodeName = ENTRY
    """Where a run that resumes no pause begins. Recovery and replay enter in mid-turn."""
    is_resuming: bool = False


def build_graph(saver: BaseCheckpointSaver[Any], nodes: Mapping[str, Node]) -> Graph:
    """Compile these nodes, joined by the table of transitions."""
    graph = StateGraph(AgentState, Invocation)
    for name, targets in TRANSITIONS.items():
        destinations = tuple(END if target == "end" else target for target in targets)
        graph.add_node(name, _journalled(name, nodes[name]), destinations=destinations)
    graph.add_conditional_edges(START, enter, list(TRANSITIONS))
    return graph.compile(checkpointer=saver, name="surefoot")


async def enter(state: AgentState, runtime: Runtime[Invocation]) -> str:
    """The conditional entry edge."""
    return runtime.context.entry


def _journalled(name: NodeName, node: Node) -> Any:
    async def superstep(state: AgentState, runtime: Runtime[Invocation]) -> Command[Any]:
        turn, run = runtime.context, runtime.context.run
        conversation = Conversation(state, run.services, run.recorder)
        if turn.is_resuming:
            # This is the second half of the step that paused. It only hands the event on.
            turn.is_resuming = False
            return Command(
                goto=(await node(conversation, run)).verdict, update={"event": state.event}
            )
        started, before = time.perf_counter(), dict(vars(state))
        if _heeds_switches(name, state):
            conversation.note_switches(await run.switches(_may_have_missed_one(run)))
        decision, interrupts = await _traced(name, node, conversation, run)
        conversation.end_step(decision.verdict)
        run.recorder.notes.procedure = conversation.tools.place()
        ms = (time.perf_counter() - started) * 1000
        # A rule may have taken a message out of a burst. The event is stored with its turn.
        changed = changes(before | {"event": state.event}, vars(state))
        step = run.recorder.end_step(name, decision, changed, ms)
        turn.on_step(step, state)
        if interrupts:
            raise GraphInterrupt(interrupts)
        if decision.verdict not in TRANSITIONS[name]:
            raise ValueError(f"the table has no way from {name} to {decision.verdict}")
        update = {field: getattr(state, field) for field in map(field_of, step.changes)}
        if state.event is not before["event"]:
            update["event"] = state.event
        return Command(goto=() if decision.verdict == "end" else decision.verdict, update=update)

    return superstep


def _heeds_switches(name: NodeName, state: AgentState) -> bool:
    """A pause changes no state, and the ledger reads the switches for a write."""
    if name == "execute":
        return not state.calls[0].confirmed
    return name in ("perceive", "route", "plan", "safety_check")


def _may_have_missed_one(run: Run) -> bool:
    """Whether the last step waited for a model, or found that a switch had moved."""
    return any(
        (step.node, step.decision.reason) == ("validate", TOOL_DISABLED)
        or any(exchange.kind in ("model", "review") for exchange in step.exchanges)
        for step in run.recorder.steps[-1:]
    )


async def _traced(
    name: str, node: Node, conversation: Conversation, run: Run
) -> tuple[Decision, Any]:
    state, notes, interrupts = conversation.state, run.recorder.notes, None
    about = {"gen_ai.conversation.id": state.session_id, "surefoot.step": run.recorder.step_number}
    with run.services.telemetry.span(name, about) as span, witnessed_by(notes):
        notes.at, notes.trace_id = datetime.now(UTC), trace_id(span)
        try:
            decision = await node(conversation, run)
        except GraphInterrupt as pause:
            # It is caught inside the span, since a pause is no error. To keep the exception itself
            # would tie the whole turn into a cycle, which only the garbage collector could free.
            decision, interrupts = Decision(verdict="pause", reason=state.status), pause.args[0]
        span.set_attributes(
            {
                "surefoot.decision": decision.verdict,
                "surefoot.reason": decision.reason,
                "surefoot.decided_by": decision.by,
                "surefoot.confidence": decision.confidence,
            }
        )
    return decision, interrupts
