"""Spans and metrics, by the OpenTelemetry GenAI conventions.

What customers write, what tools take and what exceptions say are all content. Content reaches a
span or a log only when the host opts in.
"""

import logging
import os
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias

from opentelemetry import context, metrics, trace
from opentelemetry.trace import Link, Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from surefoot.errors import DefinitionError
from surefoot.incidents import note_error
from surefoot.jsonable import Json, canonical

log = logging.getLogger("surefoot")

Counted: TypeAlias = Literal["turns", "halts", "refusals", "confirmations"]
_LABELS: dict[Counted, str] = {
    "turns": "surefoot.status",
    "halts": "surefoot.reason",
    "refusals": "gen_ai.tool.name",
    "confirmations": "surefoot.answer",
}
_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_MORE = "for the message, see the session's journal or set Agent(capture_content=True)"
_SECONDS = [0.01 * 2**power for power in range(14)]
_TOKENS = [4**power for power in range(14)]
_PROPAGATOR = TraceContextTextMapPropagator()
_CONVERSATION = "gen_ai.conversation.id"
_CONVERSATION_KEY = context.create_key(_CONVERSATION)


class Telemetry:
    def __init__(
        self,
        tracers: trace.TracerProvider | None = None,
        meters: metrics.MeterProvider | None = None,
        capture_content: bool | None = None,
    ) -> None:
        if capture_content is None:
            capture_content = os.environ.get(_CAPTURE, "").lower() == "true"
        self._capture = capture_content
        self._tracer = trace.get_tracer("surefoot", tracer_provider=tracers)
        meter = metrics.get_meter("surefoot", meter_provider=meters)
        self._counters = {
            name: meter.create_counter(f"surefoot.{name}", f"{{{name[:-1]}}}") for name in _LABELS
        }
        self.latency = meter.create_histogram(
            "surefoot.turn.duration", "s", explicit_bucket_boundaries_advisory=_SECONDS
        )
        self.tokens = meter.create_histogram(
            "gen_ai.client.token.usage", "{token}", explicit_bucket_boundaries_advisory=_TOKENS
        )
        self._durations = meter.create_histogram(
            "gen_ai.client.operation.duration", "s", explicit_bucket_boundaries_advisory=_SECONDS
        )

    @contextmanager
    def span(
        self,
        name: str,
        attributes: Mapping[str, Any],
        *,
        kind: SpanKind = SpanKind.INTERNAL,
        follows: str | None = None,
    ) -> Iterator[Span]:
        """A current span. Unlike the SDK's own, it records no exception's message."""
        span = self._tracer.start_span(name, None, kind, attributes, _links(follows))
        if span is trace.INVALID_SPAN:  # Nobody is tracing, so there is no context to carry.
            yield span
            return
        inside = trace.set_span_in_context(span)
        if conversation := attributes.get(_CONVERSATION):
            inside = context.set_value(_CONVERSATION_KEY, conversation, inside)
        elif conversation := context.get_value(_CONVERSATION_KEY):
            span.set_attribute(_CONVERSATION, str(conversation))
        token = context.attach(inside)
        try:
            yield span
        except Exception as error:
            mark_failed(span, type(error).__name__)
            raise
        finally:
            context.detach(token)
            span.end()

    @contextmanager
    def model_call(self, about: Mapping[str, str]) -> Iterator[Span]:
        """The span of one request to a model. Its duration is measured whether it fails or not."""
        started, failure = time.perf_counter(), {}
        name = f"{about['gen_ai.operation.name']} {about['gen_ai.request.model']}"
        try:
            with self.span(name, about, kind=SpanKind.CLIENT) as span:
                yield span
        except BaseException as error:
            failure["error.type"] = type(error).__name__
            raise
        finally:
            self._durations.record(time.perf_counter() - started, {**about, **failure})

    def count(self, metric: Counted, label: str) -> None:
        """Add one to a counter."""
        self._counters[metric].add(1, {_LABELS[metric]: label})

    def content(self, span: Span, attribute: str, value: Json) -> None:
        if self._capture and span.is_recording():
            span.set_attribute(attribute, canonical(value))

    def warn(self, what: str, error: BaseException, *, quote: bool = True) -> None:
        """Log an exception, and note it in the journal of the step that is running, if any."""
        note_error(what, error, quote=quote)
        self.log_error(what, error, quote=quote)

    def log_error(self, what: str, error: BaseException, *, quote: bool = True) -> None:
        """Log an exception's type and place, and its message if that may be quoted and captured."""
        if self._capture and quote:
            log.warning("%s raised", what, exc_info=error)
            return
        if isinstance(error, DefinitionError):
            # This message is Surefoot's own, and is only about the host's code.
            log.warning("%s is used wrongly: %s", what, error)
            return
        frames = traceback.extract_tb(error.__traceback__)
        place = f" at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""
        log.warning("%s raised %s%s (%s)", what, type(error).__name__, place, _MORE)


SILENT = Telemetry(trace.NoOpTracerProvider(), metrics.NoOpMeterProvider())
"""For work that is no part of an agent's traces or counts, such as a replay."""


def mark_failed(span: Span, error_type: str) -> None:
    span.set_attribute("error.type", error_type)
    span.set_status(StatusCode.ERROR)


def traceparent() -> str | None:
    """The current span as text, so that the turn that resumes a pause can link to it."""
    carrier: dict[str, str] = {}
    _PROPAGATOR.inject(carrier)
    return carrier.get("traceparent")


def trace_id(span: Span) -> str:
    """The id of a span's trace, or nothing if it is not being recorded."""
    return trace.format_trace_id(span.get_span_context().trace_id) if span.is_recording() else ""


def _links(parent: str | None) -> Sequence[Link]:
    if parent is None:
        return ()
    earlier = trace.get_current_span(_PROPAGATOR.extract({"traceparent": parent}))
    return [Link(earlier.get_span_context())]
