"""The same session through each interface that a host may call, against `send` and `confirm`."""

import asyncio
import json
import time
from functools import partial
from pathlib import Path
from statistics import median

from fastapi import FastAPI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from benchmarks.speed.desk import REPLY, REQUEST, Model, Row, surefoot_agent, surefoot_session
from surefoot import Limits
from surefoot.server import router

ROUNDS = 100


async def by_sync(agent, session):
    """It is timed inside the host's thread, which a threaded host has already."""

    def call():
        start = time.perf_counter()
        turn = agent.sync.send(session, REQUEST, user_id=session)
        turn = agent.sync.confirm(session, turn.pending.id, user_id=session)
        return turn.text, time.perf_counter() - start

    return await asyncio.to_thread(call)


def by_http(agent):
    """The app is called as a server calls it, so neither a client nor a socket is timed."""
    app, user = FastAPI(), ""

    async def customer():
        return user

    app.include_router(router(agent, customer=customer, staff=customer))

    async def post(path, body):
        sent = []

        async def receive():
            return {"type": "http.request", "body": json.dumps(body).encode()}

        async def send(message):
            sent.append(message.get("body", b""))

        headers = [(b"content-type", b"application/json"), (b"host", b"localhost")]
        scope = {"type": "http", "method": "POST", "path": path, "query_string": b""}
        await app(scope | {"headers": headers}, receive, send)
        return json.loads(b"".join(sent))

    async def run(session):
        nonlocal user
        user = session
        turn = await post(f"/sessions/{session}/messages", {"text": REQUEST})
        pressed = {"pending_id": turn["pending"]["id"]}
        return (await post(f"/sessions/{session}/confirm", pressed))["text"]

    return run


def in_a_graph(node):
    graph = StateGraph(MessagesState).add_node("desk", node).add_edge(START, "desk")
    graph = graph.compile(checkpointer=InMemorySaver())

    async def run(session):
        config = {"configurable": {"thread_id": session, "user_id": session}}
        await graph.ainvoke({"messages": [("user", REQUEST)]}, config)
        return (await graph.ainvoke(Command(resume=True), config))["messages"][-1].text

    return run


async def only_pauses(state):
    interrupt("?")
    return {"messages": [("assistant", REPLY)]}


async def by_receive(agent, heard, session):
    await agent.receive(session, REQUEST, user_id=session)
    await heard.get()
    await agent.receive(session, "yes", user_id=session)
    return (await heard.get()).text


async def against_send(folder: Path) -> list[Row]:
    heard = asyncio.Queue()

    async def deliver(session, message):
        heard.put_nowait(message)

    def agent(name, **options):
        return surefoot_agent(folder / f"{name}.db", Model(), known=False, **options)

    async with (
        agent("plain") as plain,
        agent("channel", on_message=deliver, limits=Limits(burst_wait=0)) as channel,
    ):
        ways = {
            "send": partial(surefoot_session, plain, request=REQUEST),
            "agent.sync": partial(by_sync, plain),
            "HTTP": by_http(plain),
            "as_node()": in_a_graph(plain.as_node()),
            "receive": partial(by_receive, channel, heard),
            "the host's graph alone": in_a_graph(only_pauses),
        }
        times = {name: [] for name in ways}
        for turn in range(ROUNDS):
            for number, (name, run) in enumerate(ways.items()):
                start = time.perf_counter()
                reply = await run(f"s{number}-{turn}")
                reply, seconds = reply if name == "agent.sync" else (reply, None)
                times[name].append(seconds or time.perf_counter() - start)
                if REPLY not in reply:
                    raise RuntimeError(f"{name} answered {reply!r}")
                await asyncio.sleep(0.005)  # What a turn left to the background ends here.
    base, *_ = medians = [median(seconds[ROUNDS // 8 :]) for seconds in times.values()]
    return [
        Row(f"time against send: {name}", seconds / base, "" if "alone" in name else "<= 1.3")
        for name, seconds in list(zip(ways, medians, strict=True))[1:]
    ]
