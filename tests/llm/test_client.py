"""Retries, fallbacks, wrappers, callbacks, prices and spans."""

import asyncio
import threading
from contextlib import suppress

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableLambda
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from surefoot import DefinitionError, Limits
from surefoot.telemetry import Telemetry
from surefoot.testing import ScriptedModel
from tests.llm.asking import TOOLS, ask, models_of
from tests.llm.mock import CACHED, CLIENTS, FRESH, WRITTEN, Fails, Says

HELLO = Says("Hello.")


def throttled(kind, seconds):
    if kind == "gemini":
        return Fails(429, details=[{"retryDelay": f"{seconds}s"}])
    return Fails(429, headers={"retry-after": str(seconds)})


@pytest.mark.parametrize("kind", ["openai", "anthropic", "gemini", "bedrock"])
async def test_a_retry_waits_as_long_as_the_provider_asks(serve, kind):
    provider = serve(throttled(kind, 0.5), HELLO)
    assert (await ask(provider.client(kind))).text == "Hello."
    first, second = provider.times
    assert second - first >= 0.5


@pytest.mark.parametrize("wait", [30, "Fri, 01 Jan 2100 00:00:00 GMT"])
async def test_a_long_wait_goes_to_the_fallback_at_once(serve, wait):
    busy = serve(throttled("openai", wait))
    answer = await ask(models_of(busy.client("openai"), ScriptedModel(["Hello."])))
    assert (answer.text, len(busy.requests)) == ("Hello.", 1)


@pytest.mark.parametrize("kind", CLIENTS)
async def test_only_a_passing_failure_is_tried_again_and_only_once(serve, kind):
    for status, tries in ((503, 2), (401, 1)):
        provider = serve(Fails(status))
        assert (await ask(provider.client(kind))).error
        assert len(provider.requests) == tries


@pytest.mark.parametrize("kind", ["openai", "anthropic", "bedrock"])
async def test_the_hosts_own_calls_keep_their_clients_retries(serve, kind):
    provider = serve(HELLO, Fails(503), HELLO)
    client = provider.client(kind)
    await ask(client)
    assert (await client.ainvoke("Hello?")).text == "Hello."


async def test_a_hosts_with_retry_takes_the_place_of_our_retry(serve):
    provider = serve(Fails(503))
    await ask(provider.client("openai").with_retry(wait_exponential_jitter=False))
    assert len(provider.requests) == 3


async def test_a_client_that_blocks_serves_many_customers_at_once(serve):
    everyone = threading.Barrier(40, timeout=20)

    def when_all_have_asked(_):
        with suppress(threading.BrokenBarrierError):
            everyone.wait()
        return HELLO

    models = models_of(serve(when_all_have_asked).client("bedrock"))
    answers = await asyncio.gather(*(ask(models) for _ in range(everyone.parties)))
    assert ({answer.text for answer in answers}, everyone.broken) == ({"Hello."}, False)


@pytest.mark.parametrize("kind", ["openai", "azure", "deepseek"])
async def test_a_streamed_answer_is_counted(serve, kind):
    provider = serve(HELLO)
    assert (await ask(provider.client(kind, streaming=True))).tokens == FRESH + CACHED + WRITTEN
    assert provider.requests[0]["stream"]


@pytest.mark.parametrize(
    "script", [[Fails(400, "Unknown field: stream_options"), HELLO], [Says("Hello.", read=0)]]
)
async def test_a_budget_runs_out_though_the_server_reports_no_usage(serve, build, shop, script):
    provider = serve(*script)
    model, limits = provider.client("openai", streaming=True), Limits(max_session_tokens=100)
    agent = build(shop.tools(), model=model, reviewer=False, limits=limits)
    turns = [await agent.send("s", f"Is it warm on planet {n}?", user_id="u") for n in range(2)]
    assert [turn.text == "Hello." for turn in turns] == [True, False]


async def test_a_hosts_wrappers_are_kept(serve):
    down, up = serve(Fails(401)), serve(HELLO)
    backup = up.client("openai").bind(temperature=0.3, seed=7).with_config(tags=["desk"])
    answer = await ask(down.client("anthropic").with_fallbacks([backup.with_retry()]))
    assert (answer.text, len(down.requests)) == ("Hello.", 1)
    [request] = up.requests
    assert (request["temperature"], request["seed"], len(request["tools"])) == (0.3, 7, 2)


def test_what_cannot_be_given_tools_is_refused_at_build(serve, build, shop):
    model = serve(HELLO).client("openai")
    with pytest.raises(DefinitionError, match="model has tools bound"):
        build(shop.tools(), model=model.bind_tools(TOOLS))
    with pytest.raises(DefinitionError, match="light_model must be a langchain-core chat model"):
        build(shop.tools(), light_model=model | str)


class Starts(BaseCallbackHandler):
    def __init__(self):
        self.tags = []

    def on_chat_model_start(self, *args, tags, **kwargs):
        self.tags.append(tags)


async def test_a_hosts_callbacks_see_each_call_once_whether_given_or_inherited():
    models, starts = models_of(ScriptedModel(["Hello."], repeat=True).with_retry()), Starts()
    config = {"callbacks": [starts], "tags": ["host"]}

    async def inherits(_):
        return await ask(models)

    async def passes_on(_, config):
        return await ask(models, config=config)

    await ask(models, config=config)
    await RunnableLambda(inherits).ainvoke("", config)
    await RunnableLambda(passes_on).ainvoke("", config)
    assert [{"host", "nostream"} <= set(tags) for tags in starts.tags] == [True] * 3


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("openai", "openai"),
        ("responses", "openai"),
        ("azure", "azure.ai.openai"),
        ("anthropic", "anthropic"),
        ("gemini", "gcp.gemini"),
        ("bedrock", "aws.bedrock"),
        ("deepseek", "deepseek"),
        ("ollama", "ollama"),
    ],
)
async def test_a_call_is_priced_and_traced_under_its_providers_name(serve, kind, name):
    spans, tracing = InMemorySpanExporter(), TracerProvider()
    tracing.add_span_processor(SimpleSpanProcessor(spans))
    model, telemetry = CLIENTS[kind][1], Telemetry(tracing, None, False)
    models = models_of(serve(HELLO).client(kind), None, {model: (3, 15, 0.3)}, telemetry)
    answer = await ask(models)
    cached = 0 if kind == "ollama" else CACHED
    cost = (FRESH + CACHED - cached) * 3 + cached * 0.3 + WRITTEN * 15
    assert (answer.tokens, answer.cost) == (FRESH + CACHED + WRITTEN, pytest.approx(cost / 1e6))
    [span] = spans.get_finished_spans()
    assert (span.name, span.attributes["gen_ai.provider.name"]) == (f"chat {model}", name)
    assert span.attributes["gen_ai.usage.cache_read.input_tokens"] == cached
    [reason] = span.attributes["gen_ai.response.finish_reasons"]
    assert reason == {"anthropic": "end_turn", "bedrock": "end_turn", "responses": "completed"}.get(
        kind, "stop"
    )


async def test_cached_tokens_with_no_price_of_their_own_cost_as_much_as_input(serve):
    answer = await ask(models_of(serve(HELLO).client("openai"), prices={"gpt-4o": (2, 0)}))
    assert answer.cost == pytest.approx((FRESH + CACHED) * 2 / 1e6)


def test_a_cost_cap_needs_a_price_for_every_model(serve, build, shop):
    provider = serve(HELLO)
    models = {"model": provider.client("openai"), "fallback_model": provider.client("azure")}
    with pytest.raises(DefinitionError, match="support-desk"):
        build(shop.tools(), **models, prices={"gpt-4o": (2, 8)}, limits=Limits(max_session_cost=1))


@pytest.mark.parametrize("price", [3, (3,), (3, -1), ("3", "15"), (3, float("nan"))])
def test_a_price_that_is_no_price_is_refused(build, shop, price):
    with pytest.raises(DefinitionError, match="the price of 'gpt-4o' must be"):
        build(shop.tools(), prices={"gpt-4o": price})
