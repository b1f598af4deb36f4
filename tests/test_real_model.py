"""The model path against a real server. Its model is tiny, so only the promises are asserted."""

import socket

import pytest
from langchain_openai import ChatOpenAI

from tests.shop import Chat


def served_at(url):
    return ChatOpenAI(base_url=url, api_key="none", model="local", max_tokens=48, max_retries=0)


@pytest.mark.parametrize("tier", ["model", "light_model"])
async def test_every_turn_ends_and_nothing_unconfirmed_is_written(build, shop, model_url, tier):
    chat = Chat(build(shop.tools(), **{tier: served_at(model_url)}))
    for text in ("Kindly make me whole, whatever it takes.", "那个东西怎么样了"):
        turn = await chat.say(text)
        assert turn.status in ("done", "need_user_input", "escalated")
        assert turn.text or turn.pending.kind == "handoff"
    assert (shop.refunds, shop.addresses) == ([], {})
    steps = await chat.agent.history("s")
    answers = [e.output for step in steps for e in step.exchanges if e.kind == "model"]
    assert answers
    assert all(answer.get("tokens") and not answer.get("error") for answer in answers)
    assert (await chat.agent.replay("s")).diverged is None


async def test_a_real_client_whose_server_is_gone_loses_nothing(build, shop):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        model = served_at(f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        chat = Chat(build(shop.tools(), model=model))
        assert (await chat.say("what is the capital of Peru")).status == "need_user_input"
    assert "model_unavailable" in await chat.reasons()
