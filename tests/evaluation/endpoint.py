"""An OpenAI-style chat endpoint on loopback, whose answers come from a function."""

import json
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from uuid import uuid4


@contextmanager
def endpoint(answer, pause=0):
    """`answer(request)` gives a text, a `(tool, arguments)` pair, or an HTTP status."""

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *args): ...

        def do_POST(self):
            raw = self.rfile.read(int(self.headers["content-length"]))
            said = answer(json.loads(raw) | {"key": self.headers["authorization"]})
            time.sleep(pause)
            if isinstance(said, int):
                self.send_error(said)
                return
            message = {"role": "assistant", "content": said}
            if isinstance(said, tuple):
                function = {"name": said[0], "arguments": json.dumps(said[1])}
                call = {"id": uuid4().hex, "type": "function", "function": function}
                message |= {"content": None, "tool_calls": [call]}
            read = len(raw) // 4
            usage = {"prompt_tokens": read, "completion_tokens": 10, "total_tokens": read + 10}
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"id": "1", "choices": [choice], "usage": usage}).encode())

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
