import json
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from surefoot.cli import main


@pytest.fixture
def run(db):
    """Runs a command on the demo's database, where a request for 500 waits in session `s`."""

    def run(command, *arguments, lines=None, status=0):
        result = CliRunner().invoke(
            main, [command, f"demo:{db}", *arguments], lines, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    lines = "I want 500 in compensation for PO1001\nyes\n\x1b[31m[bold]thanks\n"
    CliRunner().invoke(main, ["demo", "--db", db, "--session", "s"], lines, catch_exceptions=False)
    return run


def test_staff_review_from_the_inbox(run):
    (case,) = run("inbox", "--json")
    assert case["id"] in run("inbox")
    assert "--approve or --reject" in run("review", "s", case["id"], status=2)
    assert "I have paid you 500" in run("review", "s", case["id"], "--approve")
    assert "is not pending" in run("review", "s", case["id"], "--reject", status=1)
    assert "is not pending" in run("settle", "s", case["id"], "--happened", status=1)
    assert run("inbox") == "Nothing waits for staff.\n"


def test_a_handoff_by_chat_reply_and_hand_back(run):
    assert run("chat", "--session", "s", "--json", lines="a person please")["status"] == "escalated"
    run("reply", "s", "Kim here.")
    assert "back with the assistant" in run("hand-back", "s")
    assert [m["text"] for m in run("show", "s", "--json")["messages"] if m["role"] == "staff"] == [
        "Kim here."
    ]


def test_show_prints_a_customers_text_as_text(run):
    shown = run("show", "s")
    assert "\ufffd[31m[bold]thanks" in shown
    assert "over_limit" in shown
    assert "\x1b" not in shown


def test_sessions_are_listed_swept_and_forgotten(run):
    assert [s["id"] for s in run("sessions", "--user", "alice", "--json")] == ["s"]
    assert run("sweep", "--json")["finished"] == 0
    assert run("purge", "--days", "0", "--json") == {"forgotten": 0}
    assert run("forget", "--user", "alice", "--json") == {"forgotten": 1}
    assert run("forget", "s", status=1) == "Error: there is no session 's'\n"


def test_audit_reports_edited_evidence(run, db):
    run("chat", "--session", "s", lines="where is PO1002")
    assert "whole" in run("audit")
    with closing(sqlite3.connect(db)) as store, store:
        store.execute("UPDATE surefoot_evidence SET record = replace(record, '1299', '1')")
    assert run("audit", "--json", status=1) == [{"session": "s", "fault": "record 1 was edited"}]


def test_replay_sets_the_exit_status_and_fork_tries_another_value(run, db):
    run("chat", "--session", "t", lines="cancel PO1004\nyes")
    assert "Replayed 2, of which 0 diverged" in run("replay")
    diff = run("replay", "--fresh-rule", "not_shipped", status=1)
    assert "t differs at step 4 (safety_check)" in diff
    assert "+reason: cancelled" in diff
    assert "I have paid you 20" in run("fork", "s", "1", "--slot", "amount=20")
    assert "No model was asked" in run("drift", "s")


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("nonsense", "module:name"),
        ("no_such_module:agent", "No module named"),
        ("json:dumps", "not an Agent"),
        ("demo:missing.db", "there is no file"),
    ],
)
def test_a_wrong_target_is_a_one_line_error(target, cause):
    result = CliRunner().invoke(main, ["inbox", target], catch_exceptions=False)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert cause in result.output


def test_init_writes_an_agent_whose_test_passes_and_overwrites_nothing(tmp_path):
    assert CliRunner().invoke(main, ["init", str(tmp_path)]).exit_code == 0
    tested = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "2 passed" in tested.stdout
    assert "would be overwritten" in CliRunner().invoke(main, ["init", str(tmp_path)]).output


def test_help_loads_no_heavy_library():
    code = "import sys, surefoot.cli; print({'langgraph', 'pydantic', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_an_otlp_receiver_gets_a_paused_and_resumed_session_without_its_text(db):
    posts = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = os.environ | {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        for line in ("把PO1002的地址改成幸福路8号电话13812345678", "确认"):
            command = [sys.executable, "-m", "surefoot", "demo", "--db", db, "--session", "s"]
            subprocess.run(command, input=line.encode(), env=env, check=True, capture_output=True)
        server.shutdown()

    requests = [
        ExportTraceServiceRequest.FromString(body) for path, body in posts if path == "/v1/traces"
    ]
    spans = [
        s
        for r in requests
        for rs in r.resource_spans
        for scope in rs.scope_spans
        for s in scope.spans
    ]

    def tree(parent):
        children = [span for span in spans if span.parent_span_id == parent]
        return [
            {span.name: below} if (below := tree(span.span_id)) else span.name for span in children
        ]

    execute = {"execute": ["execute_tool change_address"]}
    assert tree(b"") == [
        {"invoke_agent surefoot": ["perceive", "route", "plan", "safety_check", "ask_user"]},
        {
            "invoke_agent surefoot": [
                "perceive",
                "route",
                "safety_check",
                execute,
                "validate",
                "route",
                "answer",
            ]
        },
    ]
    paused, resumed = (span for span in spans if not span.parent_span_id)
    assert resumed.links[0].span_id == paused.span_id
    assert not any(span.status.code for span in spans)
    assert any(b"surefoot.turns" in body for path, body in posts if path == "/v1/metrics")
    assert not any(
        text.encode() in body for _, body in posts for text in ("13812345678", "幸福路", "PO1002")
    )
