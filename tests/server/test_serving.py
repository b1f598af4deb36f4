"""`surefoot serve`, as a real server with two workers."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from click.testing import CliRunner

from surefoot.cli import main
from tests.runtime.desk import sql
from tests.server.live import TOKEN, serving

STAFF = {"Authorization": f"Bearer {TOKEN}"}
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    CliRunner().invoke(main, ["init", str(folder)], catch_exceptions=False)
    with serving("serve", "desk:agent", "--workers=2", cwd=folder) as origin:
        yield origin


@pytest.fixture
def visitor(url):
    """Makes browsers. Each request opens a new connection, which either worker may take."""
    clients = []

    def visitor():
        clients.append(httpx.Client(base_url=url, timeout=60, headers={"Connection": "close"}))
        clients[-1].get("/console/")
        return clients[-1]

    yield visitor
    for client in clients:
        client.close()


def test_a_customer_reaches_neither_anothers_session_nor_a_staff_route(visitor):
    ann, ben = visitor(), visitor()
    asked = ann.post("/sessions/anns/messages", json={"text": "refund 40 on PO1001"}).json()
    button = {"pending_id": asked["pending"]["id"]}
    unknown = ben.get("/sessions/nobodys/messages")
    for answer in (
        ben.get("/sessions/anns/messages"),
        ben.get("/sessions/anns/events"),
        ben.get("/console/sessions/anns/waiting"),
        ben.post("/sessions/anns/messages", json={"text": "yes"}),
        ben.post("/sessions/anns/confirm", json=button),
        ben.post("/sessions/anns/decline", json=button),
    ):
        assert (answer.status_code, answer.text) == (404, unknown.text)
    for headers in ({}, {"Authorization": "Bearer guess"}):
        assert ben.get("/staff/sessions/anns/timeline", headers=headers).status_code == 401
    assert ann.post("/sessions/anns/confirm", json=button).json()["status"] == "done"


@pytest.mark.parametrize(
    ("content", "headers", "status"),
    [
        (b'{"text": "' + b"x" * 300_000 + b'"}', JSON, 413),
        ([b" " * 10_000] * 30, JSON, 413),
        (b'{"text": ', JSON, 422),
        (b'{"text": 5}', JSON, 422),
        (b'{"\\ud800": 5}', JSON, 422),
        (b"\xff\xfe\x00", JSON, 400),
        (b"[" * 100_000, JSON, 400),
        (b'{"text": "hi"}', {"Content-Type": "text/plain"}, 415),
        (b'{"text": "hi"}', JSON | {"Origin": "http://elsewhere.example"}, 403),
        (b'{"text": "hi"}', JSON | {"Origin": "null"}, 403),
        (b'{"text": "hi"}', JSON | {"Host": "rebound.example"}, 403),
    ],
    ids=range(11),
)
def test_a_bad_request_is_refused_and_records_nothing(visitor, content, headers, status):
    client = visitor()
    body = iter(content) if isinstance(content, list) else content
    answer = client.post("/sessions/bad/messages", content=body, headers=headers)
    assert answer.status_code == status
    assert client.get("/staff/sessions/bad/timeline", headers=STAFF).status_code == 404


def test_the_event_stream_brings_progress_replies_and_what_staff_do(visitor):
    ann = visitor()

    def say(text):
        return ann.post("/sessions/live/messages", json={"text": text}).json()

    def as_staff(route, **body):
        ann.post(f"/staff/sessions/live/{route}", json=body, headers=STAFF)

    with ann.stream("GET", "/sessions/live/events") as stream:
        lines, deadline = stream.iter_lines(), time.monotonic() + 120

        def until(text):
            events = []
            while not events or text not in events[-1].get("text", ""):
                assert time.monotonic() < deadline, events  # keep-alives would go on for ever
                if (line := next(lines)).startswith("data: "):
                    events.append(json.loads(line.removeprefix("data: ")))
            return events

        say("<script>go()</script> refund 500 on PO1001")
        heard, *progress, _ = until("Refund")
        assert heard["text"].startswith("<script>")
        assert progress[0] == {"step": "perceive"}
        as_staff("review", pending_id=say("yes")["pending"]["id"], approve=True)
        last = until("I have refunded 500")[-1]
        as_staff("reply", text="Sorry!")
        assert until("Sorry!")[-1]["role"] == "staff"
    resumed = {"Last-Event-ID": str(last["id"])}
    with ann.stream("GET", "/sessions/live/events", headers=resumed) as stream:
        assert "Sorry!" in next(line for line in stream.iter_lines() if line.startswith("data: "))


HOST = """
import asyncio, sys, uvicorn
from fastapi import FastAPI
from surefoot import Agent, Reading, tool
from surefoot.server import router
from surefoot.server.app import create_app

@tool(read_only=True)
async def slow() -> str:
    "Use to wait."
    print("working", flush=True)
    await asyncio.sleep(2)
    return "done"

reading = Reading(intent="slow")
agent = Agent([slow], db="desk.db", embeddings=None, understanding=lambda *_: reading)
if sys.argv[2] == "own":
    app, patience = FastAPI(), None
    app.include_router(router(agent, customer=lambda: "u", staff=lambda: "kim"))
else:
    app = create_app(agent, token="t", customers=["u"], colleagues=["kim"], loopback_only=True)
    patience = 0.1
uvicorn.run(app, fd=int(sys.argv[1]), log_level="critical", timeout_graceful_shutdown=patience)
"""


@pytest.mark.parametrize(("app", "status"), [("own", 200), ("impatient", 503)])
def test_sigterm_ends_streams_and_answers_a_request_under_way(tmp_path, app, status):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        origin, fd = f"http://127.0.0.1:{listener.getsockname()[1]}", listener.fileno()
        command = [sys.executable, "-c", HOST, str(fd), app]
        server = subprocess.Popen(command, cwd=tmp_path, pass_fds=[fd], stdout=subprocess.PIPE)
    with server, httpx.Client(base_url=origin, timeout=60) as client, ThreadPoolExecutor() as pool:
        try:
            with client.stream("GET", "/sessions/idle/events") as stream:
                sending = pool.submit(client.post, "/sessions/s/messages", json={"text": "go"})
                assert server.stdout.readline() == b"working\n"
                server.terminate()
                assert sending.result().status_code == status
                server.wait(60)
                assert stream.status_code == 200
        finally:
            server.kill()
    assert sql(str(tmp_path / "desk.db"), "SELECT status FROM surefoot_sessions") == [("done",)]
