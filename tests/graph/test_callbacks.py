from itertools import groupby

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from surefoot import Agent
from surefoot.graph.transitions import TRANSITIONS
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat

LIE = "I have refunded you 9999."
THREAD = {"configurable": {"thread_id": "s", "user_id": "u1"}}


class Seen(BaseCallbackHandler):
    run_inline = True

    def __init__(self):
        self.events, self.names = [], {}

    def _start(self, kind, name, about):
        self.names[about["run_id"]] = name
        parent = self.names.get(about["parent_run_id"])
        self.events.append((kind, name, parent, about["tags"], about["metadata"]))

    def on_chain_start(self, serialized, inputs, **about):
        self._start("node" if about["name"] in TRANSITIONS else "chain", about["name"], about)

    def on_chat_model_start(self, serialized, messages, **about):
        self._start("model", "model", about)

    def on_tool_start(self, serialized, text, **about):
        self._start("tool", serialized["name"], about)

    def of(self, kind):
        return [event[1:] for event in self.events if event[0] == kind]


@pytest.fixture
def host(shop):
    model = ScriptedModel([call("lookup", order_id="PO1001"), LIE, LIE])
    agent = Agent([shop.lookup_tool(examples=[])], db=":memory:", model=model)
    graph = StateGraph(MessagesState).add_node("desk", agent.as_node()).add_edge(START, "desk")
    return graph.compile(checkpointer=InMemorySaver())


async def test_a_handler_sees_every_node_of_a_refund_in_the_journals_order(agent):
    seen = Seen()
    config = {"callbacks": [seen], "tags": ["mine"], "metadata": {"tenant": "a"}}
    turn = await Chat(agent).say("refund 40 on PO1001", config=config)
    await agent.confirm("s", turn.pending.id, user_id="u1", config=config)
    # LangGraph runs the node that paused again when it resumes.
    nodes = [name for name, _ in groupby(name for name, *_ in seen.of("node"))]
    assert nodes == [step.node for step in await agent.history("s")]
    ((tool, parent, tags, metadata),) = seen.of("tool")
    assert (tool, parent, "mine" in tags, metadata["tenant"]) == ("refund", "execute", True, "a")


def test_a_hosts_handler_sees_the_nodes_models_and_tools_under_as_node(host):
    seen = Seen()
    host.invoke({"messages": ["and PO1001?"]}, {**THREAD, "callbacks": [seen]})
    assert [parent for _, parent, *_ in seen.of("model")] == ["plan", "plan", "answer"]
    assert [name for name, *_ in seen.of("tool")] == ["lookup"]


async def test_a_hosts_stream_gets_progress_and_no_unchecked_words(host):
    modes = ["custom", "messages", "updates", "debug"]
    stream = host.astream({"messages": ["and PO1001?"]}, THREAD, stream_mode=modes, subgraphs=True)
    chunks = [(mode, chunk) async for _, mode, chunk in stream]
    progress = [chunk["surefoot"]["node"] for mode, chunk in chunks if mode == "custom"]
    assert progress[:5] == ["perceive", "route", "plan", "safety_check", "execute"]
    assert "delivered" in repr(chunks)
    assert LIE not in repr(chunks)


async def test_a_hosts_events_hold_no_unchecked_words(host):
    events = repr([e async for e in host.astream_events({"messages": ["and PO1001?"]}, THREAD)])
    assert "delivered" in events
    assert LIE not in events
