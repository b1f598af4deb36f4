"""What the real clients send, for each provider."""

import json

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from surefoot.llm.client import Answer
from tests.llm.asking import LOOK, OPENING, after, ask, declared, models_of
from tests.llm.mock import CLIENTS, THOUGHT, Fails, Says, signature

THINKING = {"type": "enabled", "budget_tokens": 1024}
ON_BEDROCK = {"additional_model_request_fields": {"thinking": THINKING}}
DEEPSEEK_PLAIN = {"extra_body": {"thinking": {"type": "disabled"}}}
THINKERS = {
    "responses": {"reasoning": {"effort": "low"}, "store": False},
    "anthropic": {"thinking": THINKING},
    "gemini": {},
    "bedrock": ON_BEDROCK,
    "deepseek": {},
    "ollama": {"reasoning": True},
}


def found(value, key):
    """Every value under this key, at any depth."""
    if isinstance(value, dict):
        inner = found(list(value.values()), key)
        return [value[key], *inner] if value.get(key) is not None else inner
    return [one for item in value for one in found(item, key)] if isinstance(value, list) else []


def turns(request):
    return request.get("messages") or request.get("input") or request["contents"]


def is_forced(request):
    choices = [found(request, key) for key in ("tool_choice", "toolChoice", "toolConfig")]
    return any(word in json.dumps(choices[:2]) for word in ("required", "any")) or (
        found(choices[2], "mode") == ["ANY"]
    )


@pytest.mark.parametrize(
    ("kind", "model", "settings", "temperature", "forced"),
    [
        ("openai", "gpt-4o", {}, 0, True),
        ("openai", "gpt-4o", {"temperature": 0.4}, 0.4, True),
        ("openai", "gpt-5-mini", {}, None, True),
        ("openai", "o4-mini", {}, None, True),
        ("responses", "gpt-4.1", {}, 0, True),
        ("responses", "gpt-5.4", THINKERS["responses"], None, True),
        ("azure", "support-desk", {}, None, True),
        ("anthropic", "claude-sonnet-4-6", {}, 0, True),
        ("anthropic", "claude-sonnet-4-6", {"top_p": 0.9}, None, True),
        ("anthropic", "claude-sonnet-4-6", {"thinking": THINKING}, None, False),
        ("anthropic", "claude-opus-5-5", {}, None, False),
        ("gemini", "gemini-2.5-flash", {}, None, True),
        ("gemini", "gemini-3-flash-preview", {}, None, True),
        ("bedrock", "us.anthropic.claude-sonnet-4-6", {}, 0, True),
        ("bedrock", "us.anthropic.claude-sonnet-4-6", ON_BEDROCK, None, False),
        ("bedrock", "us.meta.llama3-3-70b-instruct-v1:0", {}, 0, False),
        ("deepseek", "deepseek-v4-pro", {}, None, False),
        ("deepseek", "deepseek-v4-pro", DEEPSEEK_PLAIN, 0, True),
        ("ollama", "qwen3", {}, 0, False),
        ("ollama", "qwen3", {"reasoning": True}, None, False),
    ],
)
async def test_temperature_and_a_forced_call_go_only_where_they_are_taken(
    serve, kind, model, settings, temperature, forced
):
    provider = serve(Says(calls=LOOK))
    client = provider.client(kind, model, **settings)
    before = client.temperature
    answer = await ask(client, must_call=True)
    assert [(call.name, call.args) for call in answer.calls] == list(LOOK.items()), answer.error
    [request] = provider.requests
    assert found(request, "temperature") == ([] if temperature is None else [temperature])
    assert is_forced(request) == forced
    assert client.temperature == before


@pytest.mark.parametrize("option", ["temperature", "tool_choice"])
async def test_an_option_that_a_server_refuses_is_left_out_from_then_on(serve, option):
    provider = serve(Fails(400, f"Unsupported parameter: '{option}'"), Says(calls=LOOK))
    models = models_of(provider.client("openai", "a-new-model"))
    assert [(await ask(models, must_call=True)).error for _ in range(2)] == ["", ""]
    assert [option in request for request in provider.requests] == [True, False, False]


@pytest.mark.parametrize(
    ("kind", "version"),
    [*((kind, v) for kind in THINKERS for v in ("v0", "v1")), ("responses", "responses/v1")],
)
async def test_a_models_reasoning_goes_back_to_it_and_to_no_reader(serve, kind, version):
    provider = serve(Says("One moment.", LOOK), Says(calls=LOOK), Says("It has shipped."))
    models = models_of(provider.client(kind, output_version=version, **THINKERS[kind]))
    messages, texts = OPENING, []
    for _ in range(4):
        answer = await ask(models, messages)
        assert not answer.error
        messages, texts = after(messages, answer), [*texts, answer.text]
    assert texts == ["One moment.", "", "It has shipped.", "It has shipped."]
    last = json.dumps(provider.requests[-1])
    assert [last.count(signature(number)) for number in (1, 2)] == [1, 1]
    assert last.count("One moment.") == 1
    assert last.count("PO1001") == 3
    if kind == "bedrock":
        assert found(provider.requests[-1], "redactedContent")[0] == signature(-1)
    if kind == "responses":
        ids = [item.get("id") for item in turns(provider.requests[1])]
        assert (ids[2], ids[4]) == ("rs_1", "fc_10")


@pytest.mark.parametrize("kind", CLIENTS)
async def test_each_request_begins_with_the_one_before(serve, kind):
    provider = serve(Says(calls=LOOK), Says("It has shipped."))
    models, messages = models_of(provider.client(kind)), OPENING
    for _ in range(3):
        messages = after(messages, await ask(models, messages))
    sent = [turns(request) for request in provider.requests]
    if kind == "bedrock":  # Its cache mark moves along with the last message.
        for turn in (turn for prompt in sent for turn in prompt):
            turn["content"] = [block for block in turn["content"] if "cachePoint" not in block]
    assert len(sent[0]) < len(sent[1]) < len(sent[2])
    assert [sent[1][: len(sent[0])], sent[2][: len(sent[1])]] == sent[:2]


@pytest.mark.parametrize("first", THINKERS)
async def test_a_fallback_gets_the_words_and_calls_of_another_provider_alone(serve, first):
    failing = serve(Says("One moment.", LOOK), Fails(401))
    model = failing.client(first, **THINKERS[first])
    messages = after(OPENING, await ask(model))
    for second in CLIENTS.keys() - {first}:
        backup = serve(Says("It has shipped."))
        answer = await ask(models_of(model, backup.client(second)), messages)
        assert answer.text == "It has shipped.", (second, answer.error)
        sent = json.dumps(backup.requests)
        assert (sent.count("One moment."), sent.count("PO1001")) == (1, 2), second
        assert not any(part in sent for part in (THOUGHT, signature(1), "rs_1")), second
        if second == "gemini":  # Gemini 3 refuses a call with no signature at all.
            assert found(backup.requests, "thoughtSignature")
        if second == "deepseek":
            assert found(backup.requests, "reasoning_content") == [""]


async def test_claudes_reasoning_is_dropped_once_the_prompt_before_it_has_changed(serve):
    provider = serve(Says(calls=LOOK), Says("It has shipped."))
    models = models_of(provider.client("anthropic", thinking=THINKING))
    _, *rest = after(OPENING, await ask(models))
    await ask(models, [SystemMessage("New instructions."), *rest])
    assert [block["type"] for block in turns(provider.requests[1])[1]["content"]] == ["tool_use"]


async def test_a_refused_signature_costs_one_more_request_and_not_the_turn(serve):
    provider = serve(Says(calls=LOOK), Fails(400, "Corrupted thought signature"), Says("Shipped."))
    models = models_of(provider.client("gemini"))
    assert (await ask(models, after(OPENING, await ask(models)))).text == "Shipped."
    assert [signature(1) in json.dumps(r) for r in provider.requests] == [False, True, False]


@pytest.mark.parametrize("kind", CLIENTS)
async def test_a_call_that_the_desk_dropped_is_not_sent_back(serve, kind):
    provider = serve(Says(calls=LOOK | {"refund": {"order_id": "PO2002"}}))
    models = models_of(provider.client(kind))
    answer = await ask(models)
    await ask(models, after(OPENING, answer.but(calls=answer.calls[:1])))
    assert "PO2002" not in json.dumps(provider.requests[1])


async def test_the_prefix_is_marked_for_the_providers_that_cache_only_when_told(serve):
    marks = {}
    for kind in CLIENTS:
        provider = serve(Says("Hello."))
        await ask(provider.client(kind))
        [request] = provider.requests
        marks[kind] = [key for key in request if found({key: request[key]}, "cache_control")] or [
            key for key in ("system", "messages") if found(request.get(key), "cachePoint")
        ]
    assert {kind: sorted(places) for kind, places in marks.items() if places} == {
        "anthropic": ["cache_control", "system"],
        "bedrock": ["messages", "system"],
    }


@pytest.mark.parametrize("kind", ["gemini", "bedrock"])
async def test_a_conversation_that_the_desk_opened_still_starts_with_the_user(serve, kind):
    provider = serve(Says("Hello."))
    await ask(provider.client(kind), [OPENING[0], AIMessage("It is late."), HumanMessage(" ")])
    sent = turns(provider.requests[0])
    assert [turn["role"] == "user" for turn in sent] == [True, False, True]
    assert all(text.strip() for text in found(sent, "text"))


@pytest.mark.parametrize("kind", CLIENTS)
async def test_names_and_schemas_that_a_provider_refuses_are_translated_both_ways(serve, kind):
    provider = serve(Says("Hello."))
    stars, notes = {"type": "integer", "enum": [1, 2]}, {"type": "object"}
    tools = [declared("评价", 星级=stars, notes=notes)]
    models = models_of(provider.client(kind))
    assert (await ask(models, tools=tools)).text == "Hello."
    [request] = provider.requests
    [name] = found(request.get("tools") or request["toolConfig"], "name")
    [alias, _] = found(request, "required")[0]
    assert f"{name}{alias}".isascii()
    provider.script = [Says(calls={name: {alias: 2, "notes": '{"box": "torn"}'}})]
    [call] = (await ask(models, tools=tools)).calls
    assert (call.name, call.args) == ("评价", {"星级": 2, "notes": {"box": "torn"}})


def test_an_answer_from_a_format_1_journal_loads():
    calls = [{"id": "c1", "name": "get_order", "args": {"order_id": "PO1001"}}]
    old = {"text": "Hm.", "calls": calls, "blocks": [{"type": "thinking"}], "extras": {"a": 1}}
    message = Answer.model_validate(old).as_message()
    assert (message.content, message.tool_calls) == ("Hm.", calls)
