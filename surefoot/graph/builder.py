"""Builds the LangGraph graph. Tracing and journalling wrap each node here, once."""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeAlias

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import GraphInterrupt, GraphRecursionError
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from surefoot.checkpoints.buffer import NO_LEASE
from surefoot.checkpoints.changes import changes, field_of, snapshot
from surefoot.checkpoints.journal import Decision, Step
from surefoot.errors import SurefootError
from surefoot.graph import transitions
from surefoot.nodes.answer import answer
from surefoot.nodes.ask_user import ask_user
from surefoot.nodes.escalate import escalate
from surefoot.nodes.execute import execute
from surefoot.nodes.perceive import perceive
from surefoot.nodes.plan import plan
from surefoot.nodes.route import route
from surefoot.nodes.run import Run
from surefoot.nodes.safety_check import safety_check
from surefoot.nodes.validate import validate
from surefoot.policies.limits import Limits
from surefoot.state import AgentState

Node: TypeAlias = Callable[[AgentState, Run], Awaitable[Decision]]
"""A node changes its own copy of the state, and says where to go."""
Graph: TypeAlias = CompiledStateGraph[AgentState, Any, Any, Any]

NODES: Mapping[str, Node] = {
    node.__name__: node
    for node in (perceive, route, ask_user, plan, safety_check, execute, validate, answer, escalate)
}


def most_steps(limits: Limits) -> int:
    """A last guard, far above what `max_steps` allows: one call can pass many nodes."""
    return (limits.max_steps + 1) * (limits.max_calls_per_step + 1) * 40


def build_graph(saver: BaseCheckpointSaver[Any], nodes: Mapping[str, Node]) -> Graph:
    graph: StateGraph[AgentState, Any, Any, Any] = StateGraph(AgentState)
    for name, ways in transitions.TRANSITIONS.items():
        destinations = tuple(END if way == transitions.END else way for way in ways)
        graph.add_node(name, _as_task(name, nodes), destinations=destinations)
    graph.add_edge(START, transitions.ENTRY)
    return graph.compile(checkpointer=saver, name="surefoot")


def _as_task(first: str, nodes: Mapping[str, Node]) -> Any:
    """One LangGraph superstep: this node, and those after it up to the next pause or the end.

    A superstep costs more than most nodes do, and nothing is stored between those points.
    """

    async def task(state: AgentState, runtime: Runtime[Any]) -> Command[Any]:
        run = runtime.context
        if not isinstance(run, Run):
            raise SurefootError(NO_LEASE)
        name, changed = first, set()
        if run.resuming:
            # The second half of the step that paused. It only hands the event on.
            run.resuming = False
            name, changed = (await nodes[name](state, run)).verdict, {"event"}
        while len(run.recorder.steps) < most_steps(run.limits):
            step = await _step(name, nodes[name], state, run)
            changed |= {field_of(path) for path in step.changes}
            ways, name = transitions.TRANSITIONS[name], step.decision.verdict
            if name not in ways:
                raise ValueError(f"the table has no way from {step.node} to {name}")
            if name in transitions.BOUNDARIES:
                update = {field: getattr(state, field) for field in changed}
                return Command(goto=() if name == transitions.END else name, update=update)
        raise GraphRecursionError("the turn is going round in circles")

    return task


async def _step(name: str, node: Node, state: AgentState, run: Run) -> Step:
    started, before, interrupts = time.perf_counter(), snapshot(state), None
    about = {"gen_ai.conversation.id": state.session_id, "surefoot.step": run.recorder.step_number}
    with run.services.telemetry.span(name, about) as span:
        try:
            decision = await node(state, run)
        except GraphInterrupt as pause:
            # Caught inside the span, since a pause is no error. To keep the exception itself would
            # tie the whole turn into a cycle, which only the garbage collector could free.
            decision, interrupts = Decision(verdict="pause", reason=state.status), pause.args[0]
        span.set_attributes(
            {
                "surefoot.decision": decision.verdict,
                "surefoot.reason": decision.reason,
                "surefoot.decided_by": decision.by,
                "surefoot.confidence": decision.confidence,
            }
        )
    ms = (time.perf_counter() - started) * 1000
    step = run.recorder.end_step(name, decision, changes(before, vars(state)), ms)
    run.after_step(step)
    if interrupts:
        raise GraphInterrupt(interrupts)
    return step
