"""Only a finished answer, in the customer's language, is there to be sent."""

import pytest

from surefoot.llm.finished import is_other_language
from surefoot.runtime.arguments import load_languages
from surefoot.testing import ScriptedModel
from tests.llm.asking import LOOK, ask
from tests.llm.mock import Fails, Says

HALF = "You can return it, as long as you have not"


@pytest.mark.parametrize(
    ("kind", "stop", "why"),
    [
        ("openai", "length", "cut_off"),
        ("openai", "content_filter", "filtered"),
        ("openai", "refusal", "refused"),
        ("responses", "max_output_tokens", "cut_off"),
        ("responses", "content_filter", "filtered"),
        ("responses", "refusal", "refused"),
        ("azure", "content_filter", "filtered"),
        ("anthropic", "max_tokens", "cut_off"),
        ("anthropic", "model_context_window_exceeded", "cut_off"),
        ("anthropic", "refusal", "refused"),
        ("gemini", "MAX_TOKENS", "cut_off"),
        ("gemini", "OTHER", "cut_off"),
        ("gemini", "SAFETY", "refused"),
        ("gemini", "RECITATION", "filtered"),
        ("gemini", "LANGUAGE", "filtered"),
        ("gemini", "MALFORMED_FUNCTION_CALL", "malformed"),
        ("bedrock", "max_tokens", "cut_off"),
        ("bedrock", "guardrail_intervened", "filtered"),
        ("deepseek", "insufficient_system_resource", "cut_off"),
        ("ollama", "length", "cut_off"),
    ],
)
@pytest.mark.parametrize("version", ["v0", "v1"])
async def test_an_unfinished_answer_has_neither_words_nor_calls(serve, kind, stop, why, version):
    answer = await ask(serve(Says(HALF, LOOK, stop)).client(kind, output_version=version))
    assert (answer.unfinished, answer.text, answer.calls, answer.error) == (why, "", [], "")


async def test_a_prompt_that_azure_filters_is_no_outage(serve):
    provider = serve(Fails(400, "The prompt triggered our content filtering policies."))
    answer = await ask(provider.client("azure"))
    assert (answer.unfinished, answer.error) == ("filtered", "")


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<think>Fraud?</think>It has shipped.", "It has shipped."),
        ("Fraud?\n</think>\nIt has shipped.", "It has shipped."),
        ("<thinking>Fraud?</thinking> It has shipped.<think>Or not", "It has shipped."),
        ("[THINK]Fraud?[/THINK]It has shipped.", "It has shipped."),
        ("<think>Fraud? I never stop", ""),
        ("I think it has shipped.", "I think it has shipped."),
    ],
)
async def test_reasoning_between_tags_is_taken_out(written, text):
    assert (await ask(ScriptedModel([written]))).text == text


@pytest.mark.parametrize(
    "written",
    [
        '<tool_call>{"name": "lookup"}</tool_call>',
        'Sure. {"name": "refund", "arguments": {"order_id": "PO1001"}}',
        '```json\n{"get_order": {"order_id": "PO1001"}}\n```',
        'I will run get_order(order_id="PO1001") now.',
        "[TOOL_CALLS]get_order",
        '<function=refund>{"order_id": "PO1001"}',
        "<｜tool▁calls▁begin｜>",
        "Thought: look it up\nAction: get_order\nAction Input: PO1001",
    ],
)
async def test_a_call_written_as_text_is_neither_run_nor_shown(written):
    answer = await ask(ScriptedModel([written]))
    assert (answer.unfinished, answer.text, answer.calls) == ("malformed", "", [])


@pytest.mark.parametrize(
    "text",
    ["Your refund (if any) takes 5 days.", "The refund(s) are on the way.", "Your refund($40)."],
)
async def test_prose_that_names_a_tool_stands(text):
    assert (await ask(ScriptedModel([text]))).text == text


@pytest.mark.parametrize(
    ("code", "reply", "is_other"),
    [
        ("zh", "Order PO1001 has shipped.", True),
        ("zh", "Ваш заказ уже отправлен.", True),
        ("zh", "ご注文の商品はすでに発送されました。", True),
        ("zh", "您的 Apple Watch Series 9 和 Lord of the Rings 已发货。", False),
        ("zh", "PO1001：https://example.com/track/the/order", False),
        ("en", "您的订单 PO1001 已发货。", True),
        ("en", "Su pedido ya fue enviado y llegará el próximo martes por la mañana.", True),
        ("en", "Your order of 龙井茶 has shipped.", False),
        (
            "en",
            "Here they are:\n- kettle, steel, large, silver, cordless, boxed, new, spare",
            False,
        ),
        ("en", "Done.", False),
    ],
)
def test_a_reply_in_another_language_is_noticed(code, reply, is_other):
    packs = load_languages(["en", "zh"], has_reviewer=False).read
    [language] = [pack for pack in packs if pack.code == code]
    assert is_other_language(reply, language, packs) == is_other
