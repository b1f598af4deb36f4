"""What the host knows and does: notices, logins, the page in view, and files."""

from contextlib import closing
from typing import Annotated

import httpx
import pytest
from fastapi import FastAPI

from surefoot import (
    Context,
    InputTooLarge,
    NotYourSession,
    Review,
    Slot,
    StalePending,
    SurefootError,
    procedure,
    tool,
)
from surefoot.server import router
from tests.shop import Chat

PHOTO = "https://files.example.com/a.jpg"
InvoiceId = Annotated[str, Slot(ask="Which invoice?", pattern=r"INV\d+")]


@pytest.fixture
def seen():
    return []


@pytest.fixture
def agent(build, seen):
    def is_large(invoice_id):
        return Review("large") if invoice_id == "INV9" else None

    @tool(examples=["dispute an invoice", "我要申诉账单"], rules=[is_large])
    def dispute(ctx: Context, invoice_id: InvoiceId) -> None:
        seen.append((ctx.user_id, invoice_id, ctx.context, [a.url for a in ctx.attachments]))

    @tool(read_only=True, internal=True)
    def whoami(ctx: Context) -> str:
        return ctx.user_id

    @procedure(examples=["greet me by name"])
    async def greet_me(flow):
        await flow.ask(f"Are you {await flow.call(whoami)}?", bool)

    return build([dispute, whoami, greet_me], embeddings=None)


async def test_the_backend_writes_first_and_only_once(agent):
    for _ in range(2):
        await agent.notify("s", "Your engineer is near.", user_id="u1", message_id="n1")
    [message] = await agent.messages("s", user_id="u1")
    assert (message.role, message.text) == ("agent", "Your engineer is near.")
    with pytest.raises(NotYourSession):
        await agent.notify("s", "Hello", user_id="u2")


async def test_a_notice_leaves_a_confirmation_standing(agent, seen):
    chat = Chat(agent)
    shown = (await chat.say("dispute INV1")).pending
    turn = await agent.notify("s", "We close at five.", user_id="u1")
    assert (turn.text, turn.pending) == (f"We close at five.\n{shown.summary}", shown)
    await chat.say("yes")
    assert len(seen) == 1
    assert (await agent.replay("s")).diff == ""


async def test_a_guest_who_logs_in_keeps_the_conversation_and_confirms_again(agent, seen):
    old = (await Chat(agent, user_id="guest").say("dispute INV1")).pending
    with pytest.raises(NotYourSession):
        await agent.identify("s", user_id="eve", previous="another guest")
    turn = await agent.identify("s", user_id="ann", previous="guest")
    assert await agent.identify("s", user_id="ann", previous="guest") == turn
    assert (turn.pending.summary, turn.pending.id != old.id) == (old.summary, True)
    with pytest.raises(NotYourSession):
        await agent.confirm("s", turn.pending.id, user_id="guest")
    with pytest.raises(StalePending):
        await agent.confirm("s", old.id, user_id="ann")
    await agent.confirm("s", turn.pending.id, user_id="ann")
    assert seen == [("ann", "INV1", {}, [])]
    assert [write.user_id for write in await agent.writes(user_id="ann")] == ["ann"]
    assert (await agent.messages("s", user_id="ann"))[0].text == "dispute INV1"
    assert (await agent.replay("s")).diff == ""


async def test_each_login_and_logout_counts_and_a_retry_does_not(agent):
    await Chat(agent, user_id="guest").say("dispute INV1")
    asked = set()
    for user, previous in [("ann", "guest"), ("guest", "ann")] * 3:
        turn = await agent.identify("s", user_id=user, previous=previous)
        assert await agent.identify("s", user_id=user, previous=previous) == turn
        assert [session.user_id for session in await agent.sessions()] == [user]
        asked.add(turn.pending.id)
    assert (len(asked), (await agent.replay("s")).diff) == (6, "")


async def test_a_user_is_warned_of_a_write_that_they_made_as_a_guest(agent):
    await Chat(agent, user_id="guest").say("dispute INV1", "yes")
    await agent.identify("s", user_id="ann", previous="guest")
    again = await Chat(agent, user_id="ann").say("dispute INV1")
    first = await Chat(agent, "other", user_id="bob").say("dispute INV1")
    assert again.text.endswith(f"\n{first.text}")


def test_threaded_code_can_follow_a_session(agent):
    with closing(agent.sync.follow("s", user_id="u1")) as news:
        messages = (item.text for item in news if not isinstance(item, str))
        for text in ("Your engineer is near.", "Your engineer is here."):
            agent.sync.notify("s", text, user_id="u1")
            assert next(messages) == text


async def test_nothing_read_or_agreed_for_a_guest_is_kept(agent):
    guest = Chat(agent, user_id="guest")
    assert (await guest.say("dispute INV9", "yes", "greet me by name")).text == "Are you guest?"
    turn = await agent.identify("s", user_id="ann", previous="guest")
    assert ("withdrawn" in turn.text, turn.text.endswith("Are you ann?")) == (True, True)
    assert await agent.inbox() == []
    assert (await agent.replay("s")).diff == ""


@pytest.mark.parametrize(
    ("texts", "invoice"),
    [
        (["dispute this invoice"], "INV7"),
        (["我要申诉这张账单"], "INV7"),
        (["dispute an invoice", "this one"], "INV7"),
        (["dispute this invoice INV2"], "INV2"),
        (["dispute INV2", "no", "dispute this invoice"], "INV7"),
        (["dispute an invoice"], None),
    ],
)
async def test_this_invoice_is_the_one_in_view(agent, texts, invoice):
    turn = await Chat(agent).say(*texts, context={"invoice_id": "INV7"})
    assert (turn.pending and turn.pending.args["invoice_id"]) == invoice


async def test_a_tool_gets_the_context_that_was_confirmed_and_every_file(agent, seen):
    chat = Chat(agent)
    await chat.say("dispute INV1", context={"page": "a"})
    assert (await chat.say("", attachments=[PHOTO])).text.startswith("Thank you")
    await chat.say("yes", context={"page": "b"})
    assert seen == [("u1", "INV1", {"page": "a"}, [PHOTO])]
    assert (await agent.replay("s")).diff == ""


async def test_staff_get_the_links(agent):
    await Chat(agent).say("talk to a person", attachments=[{"url": PHOTO, "name": "a.jpg"}])
    [case], [said, _] = await agent.inbox(), await agent.messages("s", user_id="u1")
    assert [(a.url, a.name) for a in case.brief.attachments] == [(PHOTO, "a.jpg")]
    assert said.attachments == case.brief.attachments


@pytest.mark.parametrize(
    ("given", "error", "cause"),
    [
        ({"context": {"page": "x" * 5000}}, InputTooLarge, "max_context_chars"),
        ({"context": ["a"]}, SurefootError, "context must be"),
        ({"context": {"n": float("nan")}}, SurefootError, "not_a_number"),
        ({"attachments": [PHOTO] * 11}, InputTooLarge, "max_attachments"),
        ({"attachments": PHOTO}, SurefootError, "must be a list"),
        ({"attachments": ["javascript:alert(1)"]}, SurefootError, "url"),
        ({"attachments": ["data:image/png;base64,AAAA"]}, SurefootError, "url"),
        ({"attachments": [PHOTO + "a" * 3000]}, SurefootError, "url"),
    ],
)
async def test_bad_context_and_attachments_record_nothing(agent, given, error, cause):
    with pytest.raises(error, match=cause):
        await agent.send("s", "hello", user_id="u1", **given)
    assert await agent.sessions() == []


async def test_over_http_the_context_is_the_hosts_and_never_the_bodys(agent):
    app = FastAPI()
    logins = {"customer": lambda: "u1", "staff": lambda: "kim"}
    app.include_router(router(agent, context=lambda: {"invoice_id": "INV7"}, **logins))
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://d") as web:
        body, url = {"text": "dispute this invoice"}, "/sessions/s/messages"
        forged = await web.post(url, json=body | {"context": {"invoice_id": "INV1"}})
        sent = await web.post(url, json=body | {"attachments": [{"url": PHOTO}]})
        assert (forged.status_code, sent.json()["pending"]["args"]) == (422, {"invoice_id": "INV7"})
        assert (await web.get(url)).json()[0]["attachments"][0]["url"] == PHOTO


async def test_over_http_a_receipt_comes_without_what_the_backend_returned(build):
    @tool(examples=["close my account"], reply="Closed on {result.day}.")
    def close() -> dict:
        return {"day": "Monday", "fraud_score": 97}

    agent, app = build([close], embeddings=None), FastAPI()
    app.include_router(router(agent, customer=lambda: "u1", staff=lambda: "kim"))
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://d") as web:
        url = "/sessions/s/messages"
        asked = (await web.post(url, json={"text": "close my account"})).json()
        done = await web.post("/sessions/s/confirm", json={"pending_id": asked["pending"]["id"]})
        for seen in (done.json(), (await web.get(url)).json()[-1]):
            assert (seen["text"], seen["receipts"][0]["result"]) == ("Closed on Monday.", None)
    assert (await agent.writes())[0].result["fraud_score"] == 97
