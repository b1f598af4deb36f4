"""examples/hosting/langgraph.json, under LangGraph's real development server."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

pytest.importorskip("langgraph_api", reason="no langgraph-cli[inmem]: .ci/versions installs it")

EXAMPLES = Path(__file__).parents[2] / "examples" / "hosting"
QUIET = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
}


@pytest.fixture
def server(tmp_path):
    for name in ("langgraph.json", "studio.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", tmp_path / "server.log"
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    # With a LangSmith key, the server would report its use.
    plain = {k: v for k, v in os.environ.items() if not k.startswith("LANG")}
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--port", str(port)],
            cwd=tmp_path,
            env=plain | QUIET,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        for _ in range(600):
            assert process.poll() is None, log.read_text()
            with suppress(httpx.TransportError):
                if httpx.get(f"{url}/ok").is_success:
                    break
            time.sleep(0.2)
        yield get_sync_client(url=url, api_key=None)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_whole_refund_is_chatted_through(server, tmp_path):
    (assistant,) = server.assistants.search()
    assert (
        "messages"
        in server.assistants.get_schemas(assistant["assistant_id"])["input_schema"]["properties"]
    )
    thread = server.threads.create()["thread_id"]
    for text in ("I want a refund", "PO1001", "40", "yes", "yes"):
        said = {"messages": [{"type": "human", "content": [{"type": "text", "text": text}]}]}
        messages = server.runs.wait(thread, "desk", input=said)["messages"]

    assert [message["type"] for message in messages] == ["human", "ai"] * 5
    which, how_much, confirmation, outcome, _ = (reply["content"] for reply in messages[1::2])
    assert ("Which order?" in which, how_much) == (True, "How much?")
    assert confirmation == "Refund 40 on order PO1001?"
    assert outcome == "I have refunded 40 on order PO1001."
    log = (tmp_path / "server.log").read_text()
    assert (log.count("Paid 40 on PO1001"), "Blocking call" in log) == (1, False)
