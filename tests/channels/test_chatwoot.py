"""The agent bot, against a mock of Chatwoot that also sends the bot its own messages."""

import base64
from decimal import Decimal

import pytest
from fastapi import FastAPI

from surefoot import Limits
from surefoot.channels import chatwoot as adapter
from surefoot.testing import ScriptedModel
from tests.channels.providers import PHOTO, Chatwoot, client_of, served, until

SESSION, CONSOLE = "chatwoot:3:7", "https://shop.example/help/console/staff"


@pytest.fixture
async def chatwoot():
    mock = Chatwoot()
    async with served(mock.app) as mock.origin:
        yield mock


@pytest.fixture
def desk(chatwoot, build, shop):
    def desk(**options):
        agent = build(shop.tools(), limits=Limits(burst_wait=0.05), embeddings=None, **options)
        settings = {"access_token": Chatwoot.TOKEN, "secret": Chatwoot.SECRET, "account_id": 3}
        routes = adapter.router(agent, url=chatwoot.origin, console_url=CONSOLE, **settings)
        (app := FastAPI()).include_router(routes)
        chatwoot.host, chatwoot.agent = client_of(app), agent
        return agent

    return desk


async def under_review(chatwoot, agent):
    await chatwoot.ask("refund 200 on PO1001")
    await chatwoot.ask("yes")
    await until(lambda: chatwoot.notes)
    return (await agent.inbox())[0]


async def test_a_webhook_that_cant_be_verified_is_refused(chatwoot, desk):
    agent, event = desk(), chatwoot.message("hello")
    answers = [
        await chatwoot.post(event, secret="another"),
        await chatwoot.post(event, age=600),
        await chatwoot.post(event | {"account": {"id": 4}}),
        await chatwoot.host.post("/chatwoot", json=event),
    ]
    assert ([answer.status_code for answer in answers], await agent.sessions()) == ([403] * 4, [])


async def test_a_review_opens_the_conversation_and_links_to_the_console(chatwoot, desk, shop):
    case = await under_review(chatwoot, agent := desk())
    assert chatwoot.status == "open"
    assert "A colleague has to approve this amount." in chatwoot.notes[0]
    assert chatwoot.notes[0].endswith(f"{CONSOLE}#inbox={case.id}")
    assert "shipped" in await chatwoot.ask("where is my order PO1003")
    await agent.review(SESSION, case.id, approve=True, by="kim")
    await until(lambda: chatwoot.status == "pending" and "refunded 200" in chatwoot.said[-1])
    assert shop.refunds == [("PO1001", Decimal(200))]


async def test_a_person_who_joins_a_review_keeps_the_conversation(chatwoot, desk, shop):
    case = await under_review(chatwoot, agent := desk())
    await chatwoot.write("I am looking at it.", "outgoing", "user")
    await chatwoot.write("where is my order PO1003")
    await agent.review(SESSION, case.id, approve=True, by="kim")
    await agent.close()
    assert (chatwoot.status, shop.lookups) == ("open", [])
    assert "refunded 200" in chatwoot.said[-1]


async def test_a_persons_reply_silences_the_agent_until_they_resolve(chatwoot, desk, shop):
    agent = desk()
    await chatwoot.ask("refund 40 on PO1001")
    await chatwoot.write("A note to self.", "outgoing", "user", private=True)
    assert chatwoot.status == "pending"
    await chatwoot.write("Is it the blue one?", "outgoing", "user")
    await chatwoot.write("yes")
    await agent.close()
    assert (chatwoot.status, len(chatwoot.said), shop.refunds) == ("open", 1, [])
    await chatwoot.resolve()
    assert "shipped" in await chatwoot.ask("where is my order PO1003")


async def test_resolving_ends_a_handoff_and_the_consoles_reply_is_sent(chatwoot, desk):
    agent = desk()
    await chatwoot.ask("I want to talk to a human")
    await until(lambda: chatwoot.notes)
    await agent.claim(SESSION, (await agent.inbox())[0].id, by="kim")
    await agent.reply(SESSION, "Hello {{contact.email}}", by="kim")
    await until(lambda: chatwoot.said[-1].replace("\u200b", "") == "Hello {{contact.email}}")
    await chatwoot.resolve()
    await agent.close()
    assert (chatwoot.status, await agent.inbox()) == ("resolved", [])
    assert "shipped" in await chatwoot.ask("where is my order PO1003")


async def test_a_repeated_webhook_with_a_photo_reaches_the_model_once(chatwoot, desk):
    agent = desk(model=(model := ScriptedModel(["What happened to it?"])))
    url = f"{chatwoot.origin}/rails/active_storage/blobs/redirect/abc/box.png"
    event = chatwoot.message(None, attachments=[{"file_type": "image", "data_url": url}])
    for _ in range(2):
        await chatwoot.post(event)
    await agent.close()
    assert chatwoot.said == ["What happened to it?"]
    assert base64.b64encode(PHOTO).decode() in str(model.prompts[-1])
