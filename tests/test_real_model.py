"""The model path against a real server. Its model is tiny, so only the promises are asserted."""

import json
import socket

import pytest
from langchain_openai import ChatOpenAI

from surefoot import Limits
from tests.llm.desk import POLICY, is_review, tools_of
from tests.shop import Chat

END_OF_TURN = 2  # SmolLM2's token.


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


class Prompted(ChatOpenAI):
    """So small a model can't plan, so each answer is begun for it, and it has only to end it.

    The server still applies its template, counts and reads the prompt, and parses the calls.
    """

    moves: list[str]

    def _get_request_payload(self, *args, **kwargs):
        payload = super()._get_request_payload(*args, **kwargs)
        allows = written_call("report_review", reason="Fine.", decision="allow", confidence=1)
        begun = allows if is_review(payload) else self.moves[0]
        payload["messages"].append({"role": "assistant", "content": begun})
        return payload | {"logit_bias": {END_OF_TURN: 100}, "tool_choice": "auto"}


def written_call(name, **arguments):
    return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"


async def test_a_refund_runs_before_and_after_the_servers_window_overflows(
    build, shop, model_url, caplog
):
    model = Prompted(base_url=model_url, api_key="none", model="local", max_tokens=48, moves=[""])
    options = {"instructions": POLICY, "capture_content": True, "limits": Limits(model_timeout=300)}
    chat = Chat(build(tools_of(shop), model=model, **options))

    async def refund(order_id):
        model.moves[0] = written_call("refund", order_id=order_id, amount=40)
        asked = await chat.say(f"Something seems off with {order_id}, could you sort out 40?")
        assert asked.text == f"Refund 40 on order {order_id}?"
        model.moves[0] = "Is there anything else?"
        assert (await chat.confirm()).text.endswith(model.moves[0])

    await refund("PO1001")
    assert "exceeds the available context size" not in caplog.text
    story = "The courier came and then went away again. " * 200
    assert (await chat.say(story)).text == model.moves[0]
    assert "exceeds the available context size" in caplog.text
    await refund("PO1002")
    assert shop.refunds == [("PO1001", 40), ("PO1002", 40)]
    assert (await chat.agent.replay("s")).diverged is None


async def test_a_real_client_whose_server_is_gone_loses_nothing(build, shop):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        model = served_at(f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        chat = Chat(build(shop.tools(), model=model))
        assert (await chat.say("what is the capital of Peru")).status == "need_user_input"
    assert "model_unavailable" in await chat.reasons()
