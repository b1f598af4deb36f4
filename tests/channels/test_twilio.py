"""WhatsApp and SMS, through Twilio's own SDK and a mock of its API."""

import base64
import random
from decimal import Decimal

import pytest
from fastapi import FastAPI

import surefoot.server
from surefoot import DefinitionError, Limits
from surefoot.channels import twilio as adapter
from surefoot.testing import ScriptedModel
from tests.channels.providers import PHOTO, Twilio, client_of, served, until

SESSION = f"twilio:{Twilio.OURS},{Twilio.THEIRS}"
SETTINGS = {"account_sid": Twilio.SID, "auth_token": Twilio.TOKEN, "url": Twilio.URL}


@pytest.fixture
async def twilio():
    mock = Twilio()
    async with served(mock.app) as mock.origin, served(mock.cdn) as mock.cdn_origin:
        yield mock


@pytest.fixture
def desk(twilio, build, shop):
    def desk(customer=None, **options):
        limits = Limits(burst_wait=0.05, delivery_backoff=0.01)
        agent, app = build(shop.tools(), limits=limits, embeddings=None, **options), FastAPI()
        routes = adapter.router(agent, **SETTINGS, api_url=twilio.origin, customer=customer)
        app.include_router(routes)
        app.include_router(surefoot.server.router(agent, customer=lambda: "u", staff=lambda: "kim"))
        twilio.host, twilio.agent = client_of(app), agent
        return agent

    return desk


async def test_a_repeated_webhook_is_answered_once_and_pays_once(twilio, desk, shop):
    agent = desk()
    assert await twilio.ask("refund 40 on PO1001") == "Refund 40 on order PO1001?"
    yes = twilio.form("yes")
    for _ in range(3):
        assert (await twilio.post(yes)).status_code == 200
    await agent.close()
    assert (len(twilio.sent), shop.refunds) == (2, [("PO1001", Decimal(40))])
    assert (twilio.sent[1]["From"], twilio.sent[1]["To"]) == (Twilio.OURS, Twilio.THEIRS)


async def test_a_webhook_that_cant_be_verified_is_refused(twilio, desk):
    agent, form = desk(), twilio.form("hello")
    assert (await twilio.post(form, token="another-token")).status_code == 403
    assert (await twilio.host.post("/twilio", data=form)).status_code == 403
    assert await agent.sessions() == []


@pytest.mark.parametrize("token", ["", None, "token\n"])
def test_an_unset_token_is_a_mistake(agent, token):
    with pytest.raises(DefinitionError, match="auth_token"):
        adapter.router(agent, **SETTINGS | {"auth_token": token})


async def test_a_long_text_goes_in_parts_and_a_retry_repeats_none(twilio, desk):
    agent, chance = desk(), random.Random(1)
    words = [chance.choice(["box", "🥕🥕", "退款\n", "x" * 40]) for _ in range(400)] + ["🥕" * 900]
    twilio.failures = [None, 503, 429]
    await agent.notify(SESSION, " ".join(words), user_id=Twilio.THEIRS)
    await until(lambda: "".join("".join(twilio.texts).split()) == "".join("".join(words).split()))
    assert " ".join(twilio.texts).split()[:400] == " ".join(words).split()[:400]


async def test_a_number_that_twilio_refuses_becomes_a_case(twilio, desk):
    agent, twilio.failures = desk(), [400]
    await twilio.write("hello")
    assert (await until(agent.inbox))[0].brief.reasons == ["undelivered"]


async def test_a_question_that_fails_later_becomes_a_case_and_takes_no_yes(twilio, desk, shop):
    agent = desk()
    await twilio.ask("refund 40 on PO1001")
    for status in ("sent", "undelivered", "undelivered"):
        form = {"MessageSid": "SM9", "From": Twilio.OURS, "To": Twilio.THEIRS}
        answer = await twilio.post(
            form | {"MessageStatus": status}, twilio.sent[0]["StatusCallback"]
        )
        assert (answer.status_code, len(await agent.inbox())) == (200, status != "sent")
    assert "Refund 40" in await twilio.ask("yes")
    assert shop.refunds == []


async def test_a_number_that_changes_hands_starts_a_new_session(twilio, desk):
    users = {}
    agent = desk(customer=users.get)
    await twilio.ask("hello")
    users[Twilio.THEIRS] = 42
    await twilio.ask("", Latitude="51.5", Longitude="-0.1")
    await twilio.write("STOP", OptOutType="STOP")
    await agent.close()
    found = {session.user_id: session.first_message for session in await agent.sessions()}
    assert found == {Twilio.THEIRS: "hello", "42": "51.5, -0.1"}
    assert [form["To"] for form in twilio.sent] == [Twilio.THEIRS] * 2


async def test_a_web_customer_cant_start_a_phone_numbers_session(twilio, desk):
    agent = desk()
    for route in ("messages", "receive"):
        answer = await twilio.host.post(f"/sessions/{SESSION}/{route}", json={"text": "hello"})
        assert answer.status_code == 404
    assert await agent.sessions() == []


async def test_the_model_sees_twilios_photo_and_no_other_host_gets_the_token(twilio, desk):
    model = ScriptedModel(["What happened to it?"] * 2)
    desk(model=model)
    await twilio.ask("", **twilio.photo() | {"MediaUrl0": f"{twilio.cdn_origin}/photo"})
    assert twilio.cdn_logins == []
    await twilio.ask("", **twilio.photo())
    assert base64.b64encode(PHOTO).decode() in str(model.prompts[-1])
    assert twilio.cdn_logins == [None]
