"""Under `as_node()`, each thing that the customer writes is read, and read once."""

import operator
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from surefoot import InputTooLarge, tool


class WithoutIds(TypedDict):
    messages: Annotated[list, operator.add]


@pytest.fixture
def host(agent, request):
    graph = StateGraph(getattr(request, "param", MessagesState))
    graph = graph.add_node("desk", agent.as_node()).add_edge(START, "desk").compile(InMemorySaver())

    async def host(*given, resume=None):
        """The turn that the host's graph paused on or ended with."""
        messages = [HumanMessage(each) if isinstance(each, str) else each for each in given]
        config = {"configurable": {"thread_id": "s", "user_id": "u1"}}
        state = await graph.ainvoke(
            {"messages": messages} if given else Command(resume=resume), config
        )
        paused = state.get("__interrupt__")
        return paused[0].value if paused else state["messages"][-1].response_metadata["turn"]

    return host


with_and_without_ids = pytest.mark.parametrize("host", [MessagesState, WithoutIds], indirect=True)


async def read(agent):
    messages = await agent.messages("s", user_id="u1")
    return [message.text for message in messages if message.role == "customer" and message.text]


@with_and_without_ids
async def test_each_new_message_is_read_once_through_reruns_and_later_inputs(host, agent, shop):
    await host("an earlier matter", AIMessage("Dealt with."), "I want my money back", "PO1001")
    assert (await host("40"))["pending"]["args"] == {"order_id": "PO1001", "amount": "40"}
    await host(resume=True)
    assert await read(agent) == ["I want my money back", "PO1001", "40"]
    assert len(shop.refunds) == 1


async def test_the_reply_answers_every_message(host):
    turn = await host("where is my order PO1002", "refund 40 on PO1001")
    assert "PO1002" in turn["text"]
    assert turn["text"].endswith(turn["pending"]["summary"])


@with_and_without_ids
async def test_a_yes_counts_only_for_a_question_that_could_be_seen(host, shop):
    turn = await host("refund 40 on PO1001", "yes")
    assert (turn["text"].count(turn["pending"]["summary"]), shop.refunds) == (1, [])
    assert (await host("yes"))["receipts"]


async def test_an_edit_is_read_and_a_repeat_is_not(host, agent):
    amounts = []
    for amount in (40, 40, 15, 40):
        turn = await host(HumanMessage(f"refund {amount} on PO1001", id="m1"))
        amounts.append(turn["pending"]["args"]["amount"])
    assert (amounts, len(await read(agent))) == (["40", "40", "15", "40"], 3)


async def test_an_edit_further_back_is_read_too(host, agent, shop):
    await host(HumanMessage("where is my order PO1002", id="m1"))
    await host("thanks")
    await host(HumanMessage("refund 40 on PO1001", id="m1"))
    await host(resume="yes")
    assert ((await read(agent))[2:], len(shop.refunds)) == (["refund 40 on PO1001", "yes"], 1)


async def test_a_true_that_is_sent_twice_does_not_confirm_the_next_write(host, shop):
    await host("refund 40 on PO1001 and refund 15 on PO1002")
    second = await host(resume=True)
    again = await host(resume=True)
    assert (again["pending"], "twice" in again["error"]) == (second["pending"], True)
    await host(resume=False)
    assert len(shop.refunds) == 1


@pytest.fixture
def chat(agent):
    """Sends a whole list of messages, as a chat page that can fork its thread does."""
    graph = StateGraph(MessagesState).add_node("desk", agent.as_node(interrupts=False))
    graph = graph.add_edge(START, "desk").compile()

    async def chat(*messages):
        config = {"configurable": {"thread_id": "s", "user_id": "u1"}}
        return (await graph.ainvoke({"messages": list(messages)}, config))["messages"]

    return chat


async def test_without_interrupts_a_yes_counts_only_for_the_question_above_it(chat, shop):
    first = await chat("refund 40 on PO1001")
    await chat(*first, "make it 15")
    forked = await chat(*first, "yes")
    assert ("15" in forked[-1].text, shop.refunds) == (True, [])
    await chat(*forked, "yes")
    assert shop.refunds == [("PO1001", 15)]


async def test_an_oversized_message_does_not_block_the_thread(chat):
    huge = HumanMessage("word " * 100_000, id="m1")
    with pytest.raises(InputTooLarge):
        await chat(huge)
    assert "PO1001" in (await chat(huge, "refund 40 on PO1001"))[-1].text


async def test_a_message_of_a_burst_does_not_answer_a_question_that_nobody_saw(build):
    @tool(examples=["book a courier"])
    def pickup(name: str) -> None:
        """Use to book a courier."""

    agent = build([pickup])
    graph = StateGraph(MessagesState).add_node("desk", agent.as_node()).add_edge(START, "desk")
    config = {"configurable": {"thread_id": "s", "user_id": "u1"}}
    burst = {"messages": ["book a courier", "Ann"]}
    await graph.compile(InMemorySaver()).ainvoke(burst, config)
    assert (await agent.state("s")).missing_slots == ["name"]
