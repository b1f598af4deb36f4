from itertools import pairwise

import pytest

from surefoot import Agent, Limits, SurefootError
from surefoot.checkpoints.journal import Decision
from surefoot.graph.builder import NODES
from surefoot.graph.machine import Machine
from surefoot.graph.transitions import TRANSITIONS
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat


def test_the_compiled_graph_has_the_tables_edges(agent):
    drawn = {(edge.source, edge.target) for edge in agent.graph.get_graph().edges}
    table = {(a, "__end__" if b == "end" else b) for a, ways in TRANSITIONS.items() for b in ways}
    assert drawn == table | {("__start__", node) for node in TRANSITIONS}
    assert len(TRANSITIONS) == 9


async def test_a_session_passes_every_node_and_only_by_the_tables_edges(agent):
    chat = Chat(agent)
    await chat.say("where is my order", "PO1001", "refund 500 on PO1001", "yes", "thanks")
    nodes = [step.node for step in await agent.history("s")]
    assert set(nodes) == set(TRANSITIONS)
    assert all(b in TRANSITIONS[a] or (a, b) == ("answer", "perceive") for a, b in pairwise(nodes))


async def test_nodes_that_go_round_in_circles_end_with_a_person(build, shop):
    agent = build(shop.tools(), limits=Limits(max_steps=1, max_calls_per_step=1))

    async def never_decides(talk, run):
        return Decision(verdict="route", reason="again")

    agent._worker.machine = Machine(agent._worker.db, {**NODES, "safety_check": never_decides})
    assert (await Chat(agent).say("refund 40 on PO1001")).pending.kind == "handoff"


async def test_a_pause_is_a_real_interrupt(agent):
    turn = await Chat(agent).say("refund 40 on PO1001")
    snapshot = await agent.graph.aget_state({"configurable": {"thread_id": "s"}})
    assert snapshot.next == ("ask_user",)
    assert snapshot.interrupts[0].value["text"] == turn.text


async def test_a_models_question_is_a_real_interrupt_too(shop):
    model = ScriptedModel(["Which order do you mean?", call("lookup", order_id="PO1001"), "Fine."])
    agent = Agent([shop.lookup_tool(examples=[])], db=":memory:", model=model)
    assert (await Chat(agent).say("any news of it")).status == "need_user_input"
    snapshot = await agent.graph.aget_state({"configurable": {"thread_id": "s"}})
    assert (snapshot.next, len(snapshot.interrupts)) == (("ask_user",), 1)
    assert (await Chat(agent).say("PO1001")).text == "Fine."


async def test_the_state_history_has_a_snapshot_for_each_step(agent):
    await Chat(agent).say("I want my money back for PO1001", "40", "yes")
    config, steps = {"configurable": {"thread_id": "s"}}, await agent.history("s")
    history = list(agent.graph.get_state_history(config))
    assert history == [snapshot async for snapshot in agent.graph.aget_state_history(config)]
    assert [s.metadata["node"] for s in reversed(history)] == [step.node for step in steps]
    assert history[0].values == dict(await agent.state("s"))
    assert (history[0].next, history[-1].next) == ((), ("route",))
    assert history[-1].values["missing_slots"] == ["amount"]
    earlier = agent.graph.get_state_history(config, before=history[1].config, limit=2)
    assert list(earlier) == history[2:4]
    (sending,) = agent.graph.get_state_history(config, filter={"node": "execute"})
    assert agent.graph.get_state(sending.config) == sending
    assert await agent.graph.aget_state(sending.config) == sending
    assert list(agent.graph.get_state_history({"configurable": {"thread_id": "none"}})) == []


async def test_the_state_shows_what_is_missing_and_what_is_pending(agent):
    chat = Chat(agent)
    await chat.say("I want my money back for PO1001")
    state = await agent.state("s")
    assert (state.intent, state.slots, state.missing_slots) == (
        "refund",
        {"order_id": "PO1001"},
        ["amount"],
    )
    assert (state.status, state.step_count) == ("need_user_input", 1)
    turn = await chat.say("40")
    assert (await agent.state("s")).pending_confirm == turn.pending


@pytest.mark.parametrize("session", ["s", "new"])
async def test_the_bare_graph_refuses_and_harms_no_session(agent, shop, session):
    chat = Chat(agent)
    await chat.say("refund 40 on PO1001")
    with pytest.raises(SurefootError, match=r"agent\.send"):
        await agent.graph.ainvoke({"intent": "refund"}, {"configurable": {"thread_id": session}})
    with pytest.raises(SurefootError, match=r"agent\.send"):
        await agent.graph.aupdate_state({"configurable": {"thread_id": session}}, {"slots": {}})
    with pytest.raises(SurefootError, match=r"agent\.forget"):
        await agent.graph.checkpointer.adelete_thread("s")
    assert shop.refunds == []
    assert (await chat.confirm()).status == "done"


async def test_the_state_does_not_grow_with_the_conversation(agent):
    chat, sizes = Chat(agent), []
    for _ in range(30):
        await chat.say("where is my order PO1001")
        sizes.append(len((await agent.state("s")).model_dump_json()))
    assert sizes[-1] <= sizes[4] + 10
