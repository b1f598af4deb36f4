"""AG-UI, as the real `@ag-ui/client` sees it."""

import asyncio
import json
from decimal import Decimal
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import pytest
from fastapi import FastAPI, Request

from surefoot.channels import ag_ui
from tests.channels.providers import served

CLIENT = Path(__file__).with_name("agui")

pytestmark = pytest.mark.skipif(
    not (CLIENT / "node_modules").is_dir(), reason="no AG-UI client: run `make ag-ui-client`"
)


@pytest.fixture
def agent(build, shop):
    return build(shop.tools(label="Refunding your order"), embeddings=None)


@pytest.fixture
async def run(agent):
    def customer(request: Request):
        return request.headers.get("x-user")

    async def run(*say, user=None, **more):
        if user is not None:  # The page is loaded anew.
            headers = {"x-user": user}
            more["connect"] = {"url": f"{origin}/ag-ui", "threadId": "s", "headers": headers}
        node.stdin.write(json.dumps({"say": say, **more}).encode() + b"\n")
        line = await asyncio.wait_for(node.stdout.readline(), 120)
        return SimpleNamespace(**json.loads(line))

    (app := FastAPI()).include_router(ag_ui.router(agent, customer=customer))
    node = await asyncio.create_subprocess_exec(
        "node", "client.js", cwd=CLIENT, stdin=PIPE, stdout=PIPE
    )
    async with served(app) as origin:
        yield run
        node.stdin.close()
        await node.wait()


def answer(asked, payload=None):
    status = {"status": "resolved", "payload": payload} if payload else {"status": "cancelled"}
    return [{"interruptId": asked.interrupts[0]["id"], **status}]


async def test_a_confirmation_is_an_interrupt_and_a_label_is_progress(run, shop):
    asked = await run("refund 40 on PO1001", user="ann")
    assert asked.interrupts[0]["message"] == "Refund 40 on order PO1001?"
    for unclear in ({"approved": "no"}, {"approved": True, "amount": 30}):
        assert "approved" in (await run(resume=answer(asked, unclear))).error
    assert shop.refunds == []
    done = await run(resume=answer(asked, {"approved": True}))
    assert (done.error, done.interrupts, done.steps) == (None, [], ["Refunding your order"])
    assert done.messages[2:] == [["assistant", "I have refunded 40 on order PO1001."]]
    assert (await run(resume=answer(asked, {"approved": True}))).messages == done.messages
    assert shop.refunds == [("PO1001", Decimal(40))]


async def test_a_customer_may_type_instead_or_cancel(run, shop):
    first = await run("refund 40 on PO1001", user="ann")
    second = await run("make it 30", resume=answer(first))
    assert "Refund 30" in second.interrupts[0]["message"]
    late = await run(resume=answer(first, True) + answer(second))
    assert (late.result["stale"], late.interrupts, shop.refunds) == (True, [], [])


async def test_a_yes_to_a_question_that_the_client_never_had_is_not_consent(run, agent, shop):
    await run("refund 40 on PO1001", "yes", user="ann")
    await agent.send("s", "refund 30 on PO1002", user_id="ann")
    assert (await run("yes", user="ann")).interrupts
    assert shop.refunds == []


async def test_a_run_with_no_message_brings_staffs_words_and_restores_a_thread(run, agent):
    await run("I want to talk to a human", user="ann")
    await run("are you there")
    await agent.reply("s", "Kim here.", by="kim")
    held = (await run()).messages
    assert held[-2:] == [["user", "are you there"], ["assistant", "Kim here."]]
    assert (await run(user="ann")).messages == held
    assert "404" in (await run(user="bob")).error
    assert "401" in (await run(user="")).error


async def test_a_refused_message_does_not_block_the_next(run):
    assert "max_message_chars" in (await run("x" * 20_001, user="ann")).error
    inline = {"type": "image", "source": {"type": "data", "value": "AA==", "mimeType": "image/png"}}
    assert "as a link" in (await run([inline])).error
    assert "shipped" in (await run("where is my order PO1003")).messages[-1][1]
