"""The commands export telemetry when the environment asks for it."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def exported(db, lines):
    """What a receiver is sent, by path, while each line goes to a `surefoot demo` of its own."""
    posts = {"/v1/traces": [], "/v1/metrics": []}

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            posts[self.path].append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    command = [sys.executable, "-m", "surefoot", "demo", "--db", db, "--session", "s"]
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = os.environ | {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        for line in lines:
            subprocess.run(command, input=line.encode(), env=env, check=True, capture_output=True)
        server.shutdown()
    return posts["/v1/traces"], posts["/v1/metrics"]


def spans_in(body):
    for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
        for scope in resource.scope_spans:
            yield from scope.spans


def test_a_receiver_gets_a_paused_and_resumed_session_without_its_text(db):
    traces, metrics = exported(db, ["把PO1002的地址改成幸福路8号电话13812345678", "确认"])
    spans = [span for body in traces for span in spans_in(body)]

    def tree(span):
        below = [tree(child) for child in spans if child.parent_span_id == span.span_id]
        return {span.name: below} if below else span.name

    asking = ["perceive", "route", "plan", "safety_check", "ask_user"]
    execute = {"execute": ["execute_tool change_address"]}
    writing = ["perceive", "route", "safety_check", execute, "validate", "route", "answer"]
    paused, resumed = (span for span in spans if not span.parent_span_id)
    assert tree(paused) == {"invoke_agent surefoot": asking}
    assert tree(resumed) == {"invoke_agent surefoot": writing}
    assert resumed.links[0].span_id == paused.span_id
    assert not any(span.status.code for span in spans)
    assert any(b"surefoot.turns" in body for body in metrics)
    for text in ("13812345678", "幸福路", "PO1002"):
        assert text.encode() not in b"".join(traces + metrics)
