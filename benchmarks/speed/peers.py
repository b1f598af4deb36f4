"""One session's time in Surefoot and in its peers, interleaved."""

import json
import os
import sqlite3
import time
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import TypedDict

from opentelemetry.sdk.trace import TracerProvider

from benchmarks.speed.desk import (
    ALL_ORDERS,
    INSTRUCTIONS,
    MOVES,
    REPLY,
    REQUEST,
    SURE_REQUEST,
    UNSURE_REQUEST,
    Backend,
    Model,
    Row,
    lookup,
    refund,
    surefoot_agent,
    surefoot_session,
)
from benchmarks.speed.scale import timed

ROUNDS = 150


@asynccontextmanager
async def surefoot(db, model, *, known=True, request=SURE_REQUEST, reviewed=False, **options):
    """The reviewer's answers are short, so it is taken to need half of the planner's time."""
    options["reviewer"] = reviewed and model.model_copy(update={"seconds": model.seconds / 2})
    async with surefoot_agent(db, model, known=known, **options) as agent:
        yield partial(surefoot_session, agent, request=request)


@asynccontextmanager
async def stock(db, model, **durability):
    from langchain.agents import create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
    from langgraph.types import Command

    async with AsyncSqliteSaver.from_conn_string(str(db)) as saver:
        agent = create_agent(
            model,
            [lookup, refund],
            system_prompt=INSTRUCTIONS,
            middleware=[HumanInTheLoopMiddleware({"refund": True})],
            checkpointer=saver,
        )

        async def session(name):
            config = {"configurable": {"thread_id": name}}
            await agent.ainvoke({"messages": [("user", REQUEST)]}, config, **durability)
            approve = Command(resume={"decisions": [{"type": "approve"}]})
            return (await agent.ainvoke(approve, config, **durability))["messages"][-1].text

        yield session


@asynccontextmanager
async def bare_graph(db, model):
    """Surefoot's 17 steps and its pause, with nodes that do nothing and no store on disk."""
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, StateGraph
    from langgraph.types import Command, interrupt

    class State(TypedDict):
        step: int

    async def node(state):
        if state["step"] == 10:
            interrupt("?")
        return Command(
            update={"step": state["step"] + 1}, goto="node" if state["step"] < 17 else ()
        )

    graph = StateGraph(State).add_node(node).add_edge(START, "node").compile(InMemorySaver())

    async def session(name):
        config = {"configurable": {"thread_id": name}}
        await graph.ainvoke({"step": 1}, config, durability="exit")
        await graph.ainvoke(Command(resume=True), config, durability="exit")
        await refund("PO1001", 40)
        return REPLY

    yield session


@contextmanager
def saved_by_hand(db):
    """For peers that have no store: one durable row a session."""
    with closing(sqlite3.connect(db, isolation_level=None)) as store:
        store.execute("PRAGMA journal_mode = WAL")
        store.execute("CREATE TABLE state (id TEXT PRIMARY KEY, state TEXT)")

        def save(name, state):
            store.execute("REPLACE INTO state VALUES (?, ?)", [name, state])

        def load(name):
            return store.execute("SELECT state FROM state WHERE id = ?", [name]).fetchone()[0]

        yield save, load


@asynccontextmanager
async def pydantic_ai(db, model):
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, Tool
    from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    async def answer(messages, info):
        done = sum(part.part_kind == "tool-return" for m in messages for part in m.parts)
        calls = [ToolCallPart(name, args, name) for name, args in MOVES[done : done + 1]]
        return ModelResponse(calls or [TextPart(REPLY)])

    agent = Agent(
        FunctionModel(answer),
        instructions=INSTRUCTIONS,
        tools=[lookup, Tool(refund, requires_approval=True)],
        output_type=[str, DeferredToolRequests],
    )
    with saved_by_hand(db) as (save, load):

        async def session(name):
            save(name, (await agent.run(REQUEST)).all_messages_json())
            result = await agent.run(
                message_history=ModelMessagesTypeAdapter.validate_json(load(name)),
                deferred_tool_results=DeferredToolResults(approvals={"refund": True}),
            )
            save(name, result.all_messages_json())
            return result.output

        yield session


@asynccontextmanager
async def openai_agents(db, model):
    import agents
    from openai.types import responses

    agents.set_tracing_disabled(True)  # it would send traces to OpenAI

    class Instant(agents.Model):
        stream_response = None

        async def get_response(self, system_instructions, input, *args, **options):
            done = sum(item.get("type") == "function_call_output" for item in input)
            text = responses.ResponseOutputText(type="output_text", text=REPLY, annotations=[])
            calls = [
                responses.ResponseFunctionToolCall(
                    type="function_call", name=name, call_id=name, arguments=json.dumps(given)
                )
                for name, given in MOVES[done : done + 1]
            ]
            reply = responses.ResponseOutputMessage(
                id="m", type="message", role="assistant", status="completed", content=[text]
            )
            return agents.ModelResponse(calls or [reply], agents.Usage(), None)

    tools = [agents.function_tool(lookup), agents.function_tool(refund, needs_approval=True)]
    agent = agents.Agent("desk", instructions=INSTRUCTIONS, model=Instant(), tools=tools)
    with saved_by_hand(db) as (save, load):

        async def session(name):
            save(name, (await agents.Runner.run(agent, REQUEST)).to_state().to_string())
            state = await agents.RunState.from_string(agent, load(name))
            state.approve(state.get_interruptions()[0])
            result = await agents.Runner.run(agent, state)
            save(name, json.dumps(result.to_input_list()))
            return result.final_output

        yield session


@asynccontextmanager
async def burr(db, model):
    os.environ["BURR_TELEMETRY_ENABLED"] = "false"
    from burr.core import ApplicationBuilder, action, default, when
    from burr.core.graph import GraphBuilder
    from burr.core.persistence import SQLitePersister
    from langchain_core.messages import ToolMessage

    @action(reads=["results"], writes=["move", "args", "reply"])
    async def think(state):
        results = [ToolMessage(result, tool_call_id="call") for result in state["results"]]
        said = await model.ainvoke([("system", INSTRUCTIONS), ("user", REQUEST), *results])
        [call] = said.tool_calls or [{"name": "reply", "args": {}}]
        return state.update(move=call["name"], args=call["args"], reply=said.text)

    @action(reads=["args", "results"], writes=["results"])
    async def call(state, function):
        return state.append(results=json.dumps(await function(**state["args"])))

    graph = (
        GraphBuilder()
        .with_actions(
            think=think, lookup=call.bind(function=lookup), refund=call.bind(function=refund)
        )
        .with_actions(reply=action(reads=[], writes=[])(lambda state: state))
        .with_transitions(
            *(("think", move, when(move=move)) for move in ("lookup", "refund", "reply"))
        )
        .with_transitions(("lookup", "think", default), ("refund", "think", default))
        .build()
    )
    store = SQLitePersister(str(db))
    store.connection.execute("PRAGMA journal_mode = WAL")
    store.initialize()

    async def run(name, halt_before):
        builder = ApplicationBuilder().with_graph(graph).with_identifiers(app_id=name)
        builder = builder.initialize_from(store, True, {"results": []}, "think")
        application = builder.with_state_persister(store).build()
        *_, state = await application.arun(halt_before=[halt_before])
        return state

    async def session(name):
        await run(name, "refund")
        return (await run(name, "reply"))["reply"]

    yield session
    store.cleanup()


CONTENDERS = {
    "stock": stock,
    "examples": surefoot,
    "examples, reviewed": partial(surefoot, reviewed=True),
    "examples, spans recorded": partial(surefoot, tracer_provider=TracerProvider()),
    "examples, but the model plans": partial(surefoot, request=UNSURE_REQUEST),
    "model plans": partial(surefoot, known=False, request=REQUEST),
    "model plans, reviewed": partial(surefoot, known=False, request=REQUEST, reviewed=True),
    'stock, durability="exit"': partial(stock, durability="exit"),
    "17 empty LangGraph steps": bare_graph,
    "Burr": burr,
    "Pydantic AI": pydantic_ai,
    "OpenAI Agents SDK": openai_agents,
}
_MODULES = {"Burr": "burr", "Pydantic AI": "pydantic_ai", "OpenAI Agents SDK": "agents"}


_MUSTS = {"examples": ">= 1.5", "model plans": ">= 1.5", "model plans, reviewed": ">= 1.2"}
_MUSTS_WHEN_SLOW = {"examples, reviewed": ">= 3", "model plans, reviewed": ">= 1.05"}


async def _median_ms(folder: Path, names: list[str], model_seconds: float, rounds: int) -> dict:
    times, warm_up = {name: [] for name in names}, 1 + rounds // 8
    async with AsyncExitStack() as stack:
        running = {
            name: await stack.enter_async_context(
                CONTENDERS[name](folder / f"{number}.db", Model(seconds=model_seconds))
            )
            for number, name in enumerate(names)
        }
        for turn in range(warm_up + rounds):
            for name in names[turn % len(names) :] + names[: turn % len(names)]:
                paid, start = Backend.refunds, time.perf_counter()
                reply = await running[name](f"s{turn}")
                times[name].append(time.perf_counter() - start)
                if REPLY not in reply or Backend.refunds != paid + 1:
                    raise RuntimeError(f"{name} did not refund just once: {reply!r}")
    return {name: median(seconds[warm_up:]) * 1000 for name, seconds in times.items()}


def _against_stock(ms: dict, musts: dict, when: str = "") -> list[Row]:
    rows = [Row(f"ms a session{when}: {name}", value) for name, value in ms.items()]
    for name in list(ms)[1:]:
        rows.append(Row(f"times faster{when}: {name}", ms["stock"] / ms[name], musts.get(name, "")))
    return rows


async def sessions(folder: Path) -> list[Row]:
    names = [name for name in CONTENDERS if find_spec(_MODULES.get(name, "langchain"))]
    rows = _against_stock(await _median_ms(folder, names, 0, ROUNDS), _MUSTS)
    for name in ("stock", "examples", "model plans", *_MUSTS_WHEN_SLOW):
        model = Model(counts={"calls": 0, "tokens": 0})
        async with CONTENDERS[name](folder / f"counted-{len(rows)}.db", model) as session:
            await session("s")
        rows.append(Row(f"model calls a session: {name}", model.counts["calls"]))
        rows.append(Row(f"prompt tokens a session (estimated): {name}", model.counts["tokens"]))
    return rows


@contextmanager
def _tools_taking(seconds: float):
    Backend.seconds = seconds
    try:
        yield
    finally:
        Backend.seconds = 0


async def slow_sessions(folder: Path) -> list[Row]:
    with _tools_taking(0.1):
        ms = await _median_ms(folder, ["stock", *_MUSTS_WHEN_SLOW], 1, 3)
    return _against_stock(ms, _MUSTS_WHEN_SLOW, ", slow")


async def reads(folder: Path) -> list[Row]:
    """Five look-ups of 0.2 s in one model message."""
    from langchain.agents import create_agent
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

    ours, theirs = [], []
    async with (
        AsyncSqliteSaver.from_conn_string(str(folder / "stock.db")) as saver,
        surefoot_agent(folder / "ours.db", Model(), known=False) as agent,
    ):
        plain = create_agent(
            Model(), [lookup, refund], system_prompt=INSTRUCTIONS, checkpointer=saver
        )
        with _tools_taking(0.2):
            for name in map(str, range(15)):
                ours.append(await timed(agent.send(name, ALL_ORDERS, user_id=name)))
                config = {"configurable": {"thread_id": name}}
                theirs.append(await timed(plain.ainvoke({"messages": [ALL_ORDERS]}, config)))
        if sum(len(step.evidence) for step in await agent.history("0")) != 5:
            raise RuntimeError("Surefoot did not make five look-ups")
    return [Row("five slow reads, time against stock", median(ours) / median(theirs), "<= 1.2")]
