from itertools import pairwise

import pytest

from surefoot import SurefootError
from surefoot.checkpoints.journal import Decision
from surefoot.graph.transitions import TRANSITIONS
from surefoot.nodes import safety_check
from tests.shop import Chat


def test_the_compiled_graph_has_the_tables_edges(agent):
    drawn = {(edge.source, edge.target) for edge in agent.graph.get_graph().edges}
    table = {(a, "__end__" if b == "end" else b) for a, ways in TRANSITIONS.items() for b in ways}
    assert drawn == table | {("__start__", "perceive")}
    assert len(TRANSITIONS) == 9


async def test_a_session_passes_every_node_and_only_by_the_tables_edges(agent):
    chat = Chat(agent)
    await chat.say("where is my order", "PO1001", "refund 500 on PO1001", "yes", "thanks")
    nodes = [step.node for step in await agent.history("s")]
    assert set(nodes) == set(TRANSITIONS)
    assert all(b in TRANSITIONS[a] or (a, b) == ("answer", "perceive") for a, b in pairwise(nodes))


async def test_nodes_that_go_round_in_circles_end_with_a_person(agent, monkeypatch):
    async def never_decides(state, run, call):
        return Decision(verdict="route", reason="again")

    monkeypatch.setattr(safety_check, "GATES", [never_decides])
    assert (await Chat(agent).say("refund 40 on PO1001")).pending.kind == "handoff"


async def test_a_pause_is_a_real_interrupt(agent):
    turn = await Chat(agent).say("refund 40 on PO1001")
    snapshot = await agent.graph.aget_state({"configurable": {"thread_id": "s"}})
    assert snapshot.next == ("ask_user",)
    assert snapshot.interrupts[0].value["text"] == turn.text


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
    assert shop.refunds == []
    assert (await chat.confirm()).status == "done"


async def test_the_state_does_not_grow_with_the_conversation(agent):
    chat, sizes = Chat(agent), []
    for _ in range(30):
        await chat.say("where is my order PO1001")
        sizes.append(len((await agent.state("s")).model_dump_json()))
    assert sizes[-1] <= sizes[4] + 10
