"""The commands export telemetry when the standard `OTEL_*` variables ask for it.

The library never does this: only a command owns its process.
"""

import os
from functools import cache
from importlib import import_module
from typing import Any

from surefoot.errors import SurefootError


@cache
def export_if_configured() -> None:
    """Export traces and metrics over OTLP, if the environment asks for that."""
    wanted = [signal for signal in ("TRACES", "METRICS") if _is_wanted(signal)]
    if not wanted:
        return
    from opentelemetry import metrics, trace
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    if "service.name" not in os.environ.get("OTEL_RESOURCE_ATTRIBUTES", ""):
        os.environ.setdefault("OTEL_SERVICE_NAME", "surefoot")
    if "TRACES" in wanted and not isinstance(trace.get_tracer_provider(), TracerProvider):
        provider, exporter = TracerProvider(), _exporters("TRACES", "trace").OTLPSpanExporter()
        provider.add_span_processor(BatchSpanProcessor(exporter))
        trace.set_tracer_provider(provider)
    if "METRICS" in wanted and not isinstance(metrics.get_meter_provider(), MeterProvider):
        reader = PeriodicExportingMetricReader(_exporters("METRICS", "metric").OTLPMetricExporter())
        metrics.set_meter_provider(MeterProvider([reader]))


def _setting(signal: str, name: str) -> str:
    shared = os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")
    return os.environ.get(f"OTEL_EXPORTER_OTLP_{signal}_{name}") or shared


def _is_wanted(signal: str) -> bool:
    exporters = os.environ.get(f"OTEL_{signal}_EXPORTER")
    return "otlp" in exporters if exporters else bool(_setting(signal, "ENDPOINT"))


def _exporters(signal: str, kind: str) -> Any:
    transport = "grpc" if _setting(signal, "PROTOCOL") == "grpc" else "http"
    try:
        return import_module(f"opentelemetry.exporter.otlp.proto.{transport}.{kind}_exporter")
    except ImportError as error:
        package = f"opentelemetry-exporter-otlp-proto-{transport}"
        raise SurefootError(f"to export over {transport}, install {package}") from error
