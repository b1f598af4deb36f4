"""`media`: models see the images that the host fetches, and rules know whose they are."""

import base64
import hashlib
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage

from surefoot import Context, Limits, Refuse, Review
from surefoot.testing import ScriptedModel
from tests.runtime.desk import PLAIN
from tests.shop import Chat

PNG = b"\x89PNG\r\n\x1a\n" + b"a crushed box" * 5
PHOTO, OTHER = "https://files.example/1", "https://files.example/2"
CALL = {"name": "refund", "args": {"order_id": "PO1001", "amount": 40}, "id": "c1"}


def images(prompt):
    blocks = [b for m in prompt if isinstance(m.content, list) for b in m.content]
    return [b["image_url"]["url"] for b in blocks if b["type"] == "image_url"]


class Watched(ScriptedModel):
    """Also keeps the reviewer's prompts, and can refuse images as a text-only model does."""

    everything: list = []
    is_blind: bool = False

    def _generate(self, messages, *args, **options):
        if self.is_blind and images(messages):
            raise ValueError("this model takes no images")
        self.everything.append(messages)
        return super()._generate(messages, *args, **options)


async def test_both_models_see_a_photo_and_the_store_keeps_only_its_digest(build, shop, db):
    fetched, encoded = [], base64.b64encode(PNG).decode()
    model = Watched([AIMessage("", tool_calls=[CALL])])
    agent = build(
        shop.tools(examples=[]),
        model=model,
        instructions="Refund damaged goods.",
        media=lambda file: fetched.append(file.url) or PNG,
    )
    turn = await Chat(agent).say("look at the state of PO1001, 40 seems fair", attachments=[PHOTO])
    assert turn.pending.kind == "confirm"
    assert [images(p) for p in model.everything] == [[f"data:image/png;base64,{encoded}"]] * 2
    seen = [e for step in await agent.history("s") for e in step.exchanges]
    digests = [e.output["photos"] for e in seen if e.kind in ("model", "review")]
    assert digests == [[hashlib.sha256(PNG).hexdigest()]] * 2
    assert (await agent.replay("s")).diverged is None
    assert fetched == [PHOTO]
    await agent.close()
    assert encoded[:40].encode() not in Path(db).read_bytes()


@pytest.mark.parametrize(
    ("media", "why"),
    [
        (lambda file: None, "not available"),
        (lambda file: PNG * 100, "too large"),
        (lambda file: b"<svg onload=x>", "not a JPEG"),
        (lambda file: "a string", "could not be fetched"),
        (lambda file: 1 / 0, "could not be fetched"),
    ],
)
async def test_the_model_is_told_why_a_file_is_not_shown(build, shop, media, why):
    model = ScriptedModel(["Could you send it again?"])
    agent = build(shop.tools(), model=model, media=media, limits=Limits(max_image_bytes=1000))
    assert (await Chat(agent).say("", attachments=[PHOTO])).text == "Could you send it again?"
    assert images(model.prompts[0]) == []
    assert why in model.prompts[0][-1].text


async def test_only_the_latest_images_are_fetched(build, shop):
    fetched, model = [], ScriptedModel(["Which order is this?"])

    async def media(file):
        fetched.append(file.url)
        return PNG

    agent = build(shop.tools(), model=model, limits=Limits(max_images=1))
    agent.add_channel("sms", media=media)
    pdf = {"url": "https://files.example/3", "media_type": "application/pdf"}
    await Chat(agent).say("", attachments=[PHOTO, OTHER, pdf])
    assert (fetched, len(images(model.prompts[0]))) == ([OTHER], 1)


async def test_a_model_that_refuses_an_image_is_asked_without_it(build, shop):
    model = Watched(["What does it show?"])
    model.is_blind = True
    agent = build(shop.tools(), model=model, media=lambda file: PNG)
    assert (await Chat(agent).say("", attachments=[PHOTO])).text == "What does it show?"


async def test_a_photo_with_a_refused_message_is_never_fetched(build, shop):
    fetched, model = [], ScriptedModel(["How can I help?"])
    rules = [lambda text: Refuse("rude", "No.") if text == "damn" else None]
    chat = Chat(build(shop.tools(), model=model, media=fetched.append, message_rules=rules))
    await chat.say("damn", attachments=[PHOTO])
    await chat.say("do you sponsor football teams")
    assert (len(model.prompts), fetched) == (1, [])


def needs_photo(ctx: Context):
    return None if ctx.request_attachments else Refuse("no_photo", "Please send a photo.")


async def test_one_photo_serves_one_claim(build, shop):
    chat = Chat(build(shop.tools(rules=[needs_photo]), **PLAIN))
    await chat.say("", attachments=[PHOTO])
    await chat.say("lookup PO1001", "refund 40 PO1001", "yes")
    assert (await chat.say("refund 30 PO1002")).text == "Please send a photo."
    await chat.say("refund 30 PO1002", attachments=[OTHER])
    await chat.confirm()
    assert shop.refunds == [("PO1001", 40), ("PO1002", 30)]


async def test_a_claim_with_staff_keeps_its_photo_and_takes_no_later_one(build, shop):
    seen = []

    def held(ctx: Context):
        seen.append([file.url for file in ctx.request_attachments])
        return Review("claim", "A colleague will look.")

    chat = Chat(agent := build(shop.tools(rules=[needs_photo, held]), **PLAIN))
    await chat.say("refund 40 PO1001", attachments=[PHOTO])
    case = (await chat.confirm()).pending
    assert (await chat.say("refund 30 PO1002")).text == "Please send a photo."
    await chat.say("", attachments=[OTHER])
    assert (await agent.review("s", case.id, approve=True, by="maria")).receipts
    assert seen[-1] == [PHOTO]
    await chat.say("refund 30 PO1002")
    assert seen[-1] == [OTHER]


async def test_writes_that_are_confirmed_together_share_their_photo(build, shop):
    chat = Chat(build(shop.tools(rules=[needs_photo]), confirm_together=True, **PLAIN))
    await chat.say("refund 40 PO1001; refund 30 PO1002", attachments=[PHOTO])
    assert len((await chat.confirm()).receipts) == 2
