"""A real server, in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx

TOKEN = "a-token-for-this-test"


@contextmanager
def serving(*arguments, cwd):
    """Runs `surefoot *arguments` on a free port, and gives its origin once it answers."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "surefoot", *arguments, f"--port={port}"]
    env = os.environ | {"SUREFOOT_STAFF_TOKEN": TOKEN}
    origin, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 120
    with subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert f"#token={TOKEN}" in server.stdout.readline() + server.stdout.readline()
            while not _answers(origin):
                assert server.poll() is None, "the server ended"
                assert time.monotonic() < deadline, "the server did not start"
                time.sleep(0.1)
            yield origin
        finally:
            server.terminate()


def _answers(origin):
    with suppress(httpx.TransportError):
        return httpx.get(f"{origin}/console/", trust_env=False).is_success
