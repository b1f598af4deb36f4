import logging
from collections import Counter

import pytest
from opentelemetry import trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import StatusCode

from surefoot import Agent, tool
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat

PHONE = "13812345678"


@pytest.fixture
def traced(build):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))

    def traced(tools, **options):
        return Chat(build(tools, tracer_provider=provider, **options)), exporter.get_finished_spans

    return traced


async def test_each_step_has_one_span_under_its_turn(traced, shop):
    chat, spans = traced(shop.tools())
    await chat.say("refund 40 on PO1001", "yes")
    turns = [span.context.span_id for span in spans() if span.name == "invoke_agent surefoot"]
    steps = [span for span in spans() if span.parent and span.parent.span_id in turns]
    assert [
        (s.name, turns.index(s.parent.span_id) + 1, s.attributes["surefoot.reason"]) for s in steps
    ] == [(step.node, step.turn, step.decision.reason) for step in await chat.agent.history("s")]
    (sent,) = [span for span in spans() if span.name == "execute_tool refund"]
    assert sent.parent.span_id == next(s for s in steps if s.name == "execute").context.span_id
    assert not isinstance(trace.get_tracer_provider(), TracerProvider)


async def test_a_pause_is_no_error_and_the_resuming_trace_links_to_it(traced, shop):
    chat, spans = traced(shop.tools())
    await chat.say("refund 40 on PO1001", "yes")
    paused, resumed = [span for span in spans() if span.parent is None]
    assert [link.context.span_id for link in resumed.links] == [paused.context.span_id]
    assert all(span.status.status_code is not StatusCode.ERROR for span in spans())


@pytest.mark.parametrize("capture", [False, True])
async def test_content_reaches_spans_and_logs_only_when_asked_for(traced, caplog, capture):
    @tool(read_only=True)
    def find(phone: str) -> dict:
        raise LookupError(f"nobody has {phone}")

    model = ScriptedModel([call("find", phone=PHONE), ValueError(f"bad prompt {PHONE}")])
    chat, spans = traced([find], model=model, capture_content=capture)
    with caplog.at_level(logging.DEBUG, "surefoot"):
        await chat.say(f"我的电话是{PHONE}请回电")
    assert (PHONE in "".join(span.to_json() for span in spans())) == capture
    assert (PHONE in caplog.text) == capture
    assert "LookupError" in caplog.text


async def test_a_chat_span_carries_token_usage(traced, shop):
    chat, spans = traced([shop.lookup_tool(examples=[])], model=ScriptedModel(["Hello there."]))
    await chat.say("anything")
    chats = [s.attributes for s in spans() if s.attributes.get("gen_ai.operation.name") == "chat"]
    assert len(chats) == 2  # The planner's, and the reviewer's.
    tokens = sum(s["gen_ai.usage.input_tokens"] + s["gen_ai.usage.output_tokens"] for s in chats)
    assert tokens == sum(step.tokens for step in await chat.agent.history("s")) > 0


async def test_metrics_count_turns_halts_refusals_and_confirmations(build, shop):
    reader = InMemoryMetricReader()
    model = ScriptedModel([call("lookup", order_id="PO1001")], repeat=True)
    chat = Chat(build(shop.tools(), model=model, meter_provider=MeterProvider([reader])))
    await chat.say(
        "refund 40 on PO1001", "yes", "change my delivery address for PO1003", "zzz qqq PO1001"
    )
    metrics = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
    points = {(m.name, *p.attributes.values()): p for m in metrics for p in m.data.data_points}
    assert points["surefoot.turns", "done"].value == 3
    assert points["surefoot.turn.duration", "done"].count == 3
    assert points["surefoot.confirmations", "confirmed"].value == 1
    assert points["surefoot.refusals", "change_address"].value == 1
    assert points["surefoot.halts", "repeated_observation"].value == 1
    assert any(name == "gen_ai.client.token.usage" for name, *_ in points)


async def test_a_warning_names_the_place_where_a_tool_timed_out(caplog):
    @tool(read_only=True, examples=["where is my parcel"])
    def track() -> str:
        """Use to track a parcel."""
        raise TimeoutError

    async with Agent([track], db=":memory:") as agent:
        await agent.send("s", "where is my parcel", user_id="u")
    assert f"raised TimeoutError at {__file__}" in caplog.text


async def test_every_request_to_a_model_is_timed_and_names_its_conversation(traced, shop):
    reader = InMemoryMetricReader()
    model = ScriptedModel([ConnectionError(), call("refund", order_id="PO1001", amount=40)])
    options = {"instructions": "Be fair.", "meter_provider": MeterProvider([reader])}
    chat, spans = traced(
        [shop.refund_tool(examples=[])], model=model, capture_content=True, **options
    )
    await chat.say("Sort out 40 on PO1001")
    failed, planned, reviewed = [s.attributes for s in spans() if s.name.startswith("chat")]
    assert [one["gen_ai.conversation.id"] for one in (failed, planned, reviewed)] == ["s"] * 3
    assert '"finish_reason":"stop"' in spans()[-1].attributes["gen_ai.output.messages"]
    metrics = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
    [timed] = [metric for metric in metrics if metric.name == "gen_ai.client.operation.duration"]
    counts = Counter()
    for point in timed.data.data_points:
        counts[point.attributes.get("error.type")] += point.count
    assert (timed.unit, counts) == ("s", {"ConnectionError": 1, None: 2})
