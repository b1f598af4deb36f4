"""Each example of examples/hosting, run as its host would run it."""

import asyncio
from collections import UserDict
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from langchain_core.tools import ToolException
from langchain_core.tools import tool as langchain_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from sqlalchemy import create_engine, text

from examples.hosting import flask_app, langgraph_host, mcp_tools, sqlalchemy_deps, tickets
from surefoot import SurefootError, tool
from tests.shop import Chat

CONFIG = {"configurable": {"thread_id": "s", "user_id": "u1"}}


def test_flask_threads_that_race_one_button_pay_once(agent, shop):
    app = flask_app.create_app(agent)
    app.secret_key = "for this test"

    def post(path, user="u1", **body):
        client = app.test_client()
        with client.session_transaction() as session:
            session["user"] = user
        return client.post(f"/chats/s/{path}", json=body)

    asked = post("messages", text="refund 40 on PO1001", id="m1").json["pending"]["id"]
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(lambda _: post("confirm", pending_id=asked).text, range(8)))
    assert (len(set(answers)), shop.refunds) == (1, [("PO1001", Decimal(40))])
    assert post("confirm", pending_id="old").status_code == 409
    assert post("confirm", user="u2", pending_id=asked).status_code == 404


async def test_a_sqlalchemy_commit_gives_a_receipt_and_a_rollback_does_not(tmp_path, db):
    engine = create_engine(f"sqlite:///{tmp_path}/shop.db")
    sqlalchemy_deps.Table.metadata.create_all(engine)
    async with sqlalchemy_deps.build_agent(engine, db) as agent:
        assert len((await Chat(agent).say("send me a voucher", "yes")).receipts) == 1
        assert (await Chat(agent).say("send me a voucher", "yes")).receipts == []
    with engine.connect() as connection:
        assert connection.scalar(text("SELECT count(*) FROM vouchers")) == 1


async def test_an_mcp_tool_is_a_write_behind_its_rules(db):
    async with await mcp_tools.build_agent(db) as agent:
        chat = Chat(agent)
        refused = await chat.say("credit my account", "A123", "70")
        assert refused.text == "I can credit at most 50.\nWhat is the amount?"
        assert (await chat.say("20")).pending.kind == "confirm"
        assert (await chat.confirm()).receipts[0].result == {"account_id": "A123", "credited": 20}


async def test_a_langchain_tool_keeps_its_contract_and_its_handled_error_is_no_success(build):
    @langchain_tool
    def pay(amount: Decimal, note: str = "none") -> str:
        """Pay out."""
        if amount > 50:
            raise ToolException("out of funds")
        return f"paid {amount!r}, {note}"

    pay.handle_tool_error = True
    chat = Chat(build([tool(pay, examples=["pay me some money"])]))
    assert (await chat.say("pay me 20", "yes")).receipts[0].result == "paid Decimal('20'), none"
    assert (await chat.say("pay me 70", "yes")).pending.kind == "unknown_outcome"


async def test_a_ticket_that_could_not_be_opened_is_opened_by_the_next_sweep(db, shop):
    class Flaky(UserDict):
        is_down = True

        def __setitem__(self, key, value):
            if self.is_down:
                raise ConnectionError
            self.data[key] = value

    opened = Flaky()
    async with tickets.build_agent(shop.tools(), db, opened) as agent:
        held = await Chat(agent).say("refund 500 on PO1001", "yes")
        opened.is_down = False
        assert [(await agent.sweep()).announced for _ in range(2)] == [1, 0]
        handed = await Chat(agent, "other").say("let me talk to a person")
    assert list(opened) == [held.pending.id, handed.pending.id]


@pytest.fixture
def host(agent):
    graph = langgraph_host.build_graph(agent, InMemorySaver())

    async def host(given):
        """The question that the host's graph paused on, or else its messages."""
        given = given if isinstance(given, Command) else {"messages": [("user", given)]}
        result = await graph.ainvoke(given, CONFIG)
        paused = result.get("__interrupt__")
        return paused[0].value if paused else [message.text for message in result["messages"]]

    return host


async def test_the_hosts_reruns_of_the_node_repeat_no_message_and_no_write(host, agent, shop):
    await host("I want my money back")
    await host(Command(resume="PO1001"))
    asked = await host(Command(resume="40"))
    assert (asked["pending"]["kind"], shop.refunds) == ("confirm", [])
    said = await host(Command(resume={"confirm": asked["pending"]["id"]}))
    assert said[1:] == ["I have refunded 40 on order PO1001.", "Thank you for shopping with us."]
    assert (len(shop.refunds), len(await agent.messages("s", user_id="u1"))) == (1, 8)


async def test_a_doubled_resume_pays_once(host, shop):
    await host("refund 40 on PO1001")
    await asyncio.gather(*(host(Command(resume=answer)) for answer in (True, True, "yes")))
    assert len(shop.refunds) == 1


async def test_an_old_button_does_not_confirm_the_hosts_next_question(host, shop):
    old = (await host("refund 40 on PO1001"))["pending"]["id"]
    await host(Command(resume="make it 90"))
    again = await host(Command(resume={"confirm": old}))
    assert (again["pending"]["args"]["amount"], shop.refunds) == ("90", [])


async def test_rules_run_again_after_the_hosts_pause(host, shop):
    await host("change my delivery address for PO1002")
    await host(Command(resume="5 Main Street"))
    shop.status["PO1002"] = "shipped"
    assert "That order has already shipped." in await host(Command(resume=True))
    assert shop.addresses == {}


async def test_a_malformed_resume_is_refused_and_the_pause_still_works(host, shop):
    await host("refund 40 on PO1001")
    assert "resume with" in (await host(Command(resume=[1])))["error"]
    assert shop.refunds == []
    await host(Command(resume="yes"))
    assert len(shop.refunds) == 1


def test_a_blocking_host_graph_works_too(agent, shop):
    graph = langgraph_host.build_graph(agent, InMemorySaver())
    graph.invoke({"messages": [("user", "refund 40 on PO1001")]}, CONFIG)
    graph.invoke(Command(resume=True), CONFIG)
    assert len(shop.refunds) == 1
    with pytest.raises(SurefootError, match="user_id"):
        graph.invoke({"messages": [("user", "hello")]}, {"configurable": {"thread_id": "t"}})
