"""Stock LangGraph as a contender, with the care that a host can take short of its own lock.

It has synchronous durability, resume by interrupt id, and the payment in a node of its own. The
host drops repeated events, runs one event of a thread at a time in each process, waits for a run
that is under way, resumes one that has died, and sends an event again if it did not stick.
"""

import asyncio
import operator
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, StateSnapshot, interrupt

from benchmarks.chaos.fleet import Case, Question, Reply, Setup, Transcript
from benchmarks.chaos.shop import Shop, read

_TRIES = 5


class State(TypedDict, total=False):
    event: dict[str, Any]
    tool: str
    slots: dict[str, Any]
    handled: Annotated[list[str], operator.add]
    said: Annotated[list[str], operator.add]
    refunded: Annotated[list[int], operator.add]


@asynccontextmanager
async def desk(setup: Setup) -> AsyncIterator["Desk"]:
    kind = AsyncPostgresSaver if "://" in setup.db else AsyncSqliteSaver
    async with kind.from_conn_string(setup.db) as saver:
        if isinstance(saver, AsyncSqliteSaver):
            await saver.conn.execute("PRAGMA busy_timeout = 10000")  # as long as Surefoot waits
        yield Desk(build(setup.shop).compile(checkpointer=saver), setup.lease)


def build(shop: Shop) -> StateGraph[State]:
    def hear(state: State) -> Command[Any]:
        event, slots = state["event"], state.get("slots", {})
        noted = {"handled": [event["key"]], "said": [event["text"]] if "text" in event else []}
        if event["answer"] == "confirm":
            return Command(update=noted, goto="pay")
        if event["answer"] == "decline":
            return Command(update=noted | {"slots": {}}, goto=END)
        tool, named = read(event["text"])
        update = noted | {"tool": tool or state.get("tool"), "slots": slots | named}
        return Command(update=update, goto="ask" if len(slots | named) == 2 else END)

    def ask(state: State) -> Command[Any]:
        return Command(update={"event": interrupt(state["slots"]["amount"])}, goto="hear")

    def pay(state: State) -> State:
        slots, key = state["slots"], state["event"]["shown"]
        if not (state["tool"] == "verify" and shop.has_paid(key)):
            shop.pay(**slots, key=key, honour_key=state["tool"] == "idempotent")
        return {"refunded": [slots["amount"]], "slots": {}}

    return StateGraph(State).add_node(hear).add_node(ask).add_node(pay).add_edge(START, "hear")


class Desk:
    def __init__(self, graph: Any, patience: float) -> None:
        self._graph, self._patience = graph, patience
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def migrate(self) -> None:
        await self._graph.checkpointer.setup()

    async def send(self, session: str, user: str, text: str, key: str, shown: str | None) -> Reply:
        answer = "confirm" if text == "yes" else None
        return await self._take(session, key=key, text=text, shown=shown, answer=answer)

    async def press(self, session: str, user: str, button: str, question: str) -> Reply:
        return await self._take(session, key=f"{button}:{question}", shown=question, answer=button)

    async def transcript(self, session: str, user: str) -> Transcript:
        values = (await self._at_rest(session)).values
        return Transcript(values.get("said", []), values.get("refunded", []))

    async def inbox(self) -> list[Case]:
        return []

    async def _take(self, session: str, **event: Any) -> Reply:
        async with self._locks[session]:
            for _ in range(_TRIES):
                snapshot = await self._at_rest(session)
                question = _question(snapshot)
                if event["key"] in snapshot.values.get("handled", []):
                    return Reply(question)
                if event["answer"] and (question is None or question.id != event["shown"]):
                    if "text" not in event:
                        return Reply(stale=True)
                    event["answer"] = None
                given: Any = Command(resume={question.id: event}) if question else {"event": event}
                await self._graph.ainvoke(given, _thread(session), durability="sync")
        raise RuntimeError("the thread did not take the event")

    async def _at_rest(self, session: str) -> StateSnapshot:
        """A run that makes no checkpoint for as long as Surefoot's lease is taken for dead."""
        seen, since = None, 0.0
        while True:  # bounded by the client's patience
            snapshot: StateSnapshot = await self._graph.aget_state(_thread(session))
            if not snapshot.tasks or _question(snapshot):
                return snapshot
            if snapshot.config != seen:
                seen, since = snapshot.config, time.monotonic()
            if time.monotonic() - since > self._patience:
                await self._graph.ainvoke(None, _thread(session), durability="sync")
            else:
                await asyncio.sleep(0.05)


def _question(snapshot: StateSnapshot) -> Question | None:
    if snapshot.next == ("ask",) and snapshot.interrupts:
        return Question(snapshot.interrupts[0].id, snapshot.interrupts[0].value)
    return None


def _thread(session: str) -> dict[str, Any]:
    return {"configurable": {"thread_id": session}}
