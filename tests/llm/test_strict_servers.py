"""A whole refund, on servers that refuse what OpenAI's lets pass."""

import json
import re
from itertools import pairwise

import pytest
from langchain_core.messages import HumanMessage

from tests.llm.asking import OPENING, ask
from tests.llm.desk import DONE, LOOKUP, POLICY, REFUND, Desk, is_review, refund, tools_of
from tests.llm.mock import Fails, Says, signature
from tests.shop import Chat

UNSIGNED = "skip_thought_signature_validator"


def calls_in(request):
    return [message["tool_calls"] for message in request["messages"] if message.get("tool_calls")]


def mistral(status):
    def refuses(request):
        messages = request["messages"][1:]
        talk = [m["role"] for m in messages if m["role"] != "tool" and not m.get("tool_calls")]
        if any((role == "user") != (n % 2 == 0) for n, role in enumerate(talk)):
            return Fails(status, "conversation roles must alternate user/assistant")
        if ("tool", "user") in pairwise(m["role"] for m in messages):
            return Fails(status, "Unexpected role 'user' after role 'tool'")
        ids = [call["id"] for calls in calls_in(request) for call in calls]
        # The mock's own ids are a "c" and a few digits.
        if not all(re.fullmatch(r"[a-zA-Z0-9]{9}|c\d+", id_) for id_ in ids):
            return Fails(400, "Tool call id must be a-z, A-Z, 0-9, with a length of 9.")
        return None

    return refuses


def deepseek(request):
    if any(m["role"] == "assistant" and "reasoning_content" not in m for m in request["messages"]):
        return Fails(400, "The `reasoning_content` in the thinking mode must be passed back.")
    return None


def gemini(request):
    if not all("extra_content" in calls[0] for calls in calls_in(request)):
        return Fails(400, "Function call is missing a thought_signature in functionCall parts.")
    return None


@pytest.fixture
def refunded(serve, build, shop):
    async def refunded(desk, kind, name, **settings):
        provider = serve(desk)
        model = provider.client(kind, name, **settings)
        chat = Chat(build(tools_of(shop), model=model, instructions=POLICY))
        await refund(chat)
        await chat.agent.notify("s", "Your parcel is late.", user_id="u1")
        assert (await chat.say("How do you pack things?")).text == DONE
        assert shop.refunds == [("PO1001", 40)]
        return [request for request in provider.requests if not is_review(request)][-1]

    return refunded


@pytest.mark.parametrize(
    ("name", "status", "refusals"),
    [("mistral-small-latest", 400, 0), ("local", 400, 0), ("gpt-4o", 400, 1), ("gpt-4o", 500, 1)],
)
async def test_roles_alternate_and_made_up_ids_have_nine_characters(
    refunded, name, status, refusals
):
    desk = Desk(LOOKUP, REFUND, refuses=mistral(status))
    await refunded(desk, "openai", name)
    assert len(desk.refused) == refusals


async def test_messages_that_are_joined_keep_their_images(serve):
    provider = serve(Says("A parcel."))
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    await ask(provider.client("openai", "local"), [*OPENING, HumanMessage([image])])
    [_, sent] = provider.requests[0]["messages"]
    assert sent["content"] == [{"type": "text", "text": OPENING[1].text}, image]


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize(
    ("kind", "name", "refusals"),
    [("deepseek", None, 0), ("openai", "deepseek-v4-pro", 0), ("openai", "an-alias", 1)],
)
async def test_deepseeks_reasoning_goes_back(refunded, kind, name, refusals, streaming):
    desk = Desk(LOOKUP, REFUND, refuses=deepseek)
    last = await refunded(desk, kind, name, streaming=streaming)
    assert signature(1) in json.dumps(last)
    assert len(desk.refused) == refusals


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize(("name", "refusals"), [("gemini-flash-latest", 0), ("an-alias", 1)])
async def test_geminis_signature_goes_back_through_openais_client(
    refunded, name, refusals, streaming
):
    desk = Desk(LOOKUP, REFUND, refuses=gemini, thinks=False, signs_calls=True)
    last = await refunded(desk, "openai", name, streaming=streaming)
    signed = [calls[0]["extra_content"]["google"]["thought_signature"] for calls in calls_in(last)]
    assert (signed, len(desk.refused)) == ([signature(1), signature(2), UNSIGNED], refusals)


@pytest.mark.parametrize("name", ["gemini-3-flash-preview", "gemini-flash-latest", "tunedModels/a"])
async def test_a_made_up_call_is_marked_for_gemini_under_any_name(refunded, name):
    last = await refunded(Desk(LOOKUP, REFUND), "gemini", name)
    parts = [part for turn in last["contents"] for part in turn["parts"] if "functionCall" in part]
    assert [part["thoughtSignature"] for part in parts] == [signature(1), signature(2), UNSIGNED]
