"""An OpenAI-compatible server on loopback, whose replies a test chooses."""

import json
import sys
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"headers": dict(self.headers)})
        reply = self.server.reply(request["messages"][-1]["content"])
        if isinstance(reply, int):
            reply = reply, {"error": {"message": f"refused {self.headers['Authorization']}"}}
        status, content = completion(reply) if isinstance(reply, str) else reply
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):  # from a client that gave up
            super().handle_error(request, address)


@contextmanager
def mock_llm(reply):
    """Yield a server with `requests` and `settings`.

    `reply(prompt)` is a text, a status, or a status with a body.
    """
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.reply, server.requests = reply, []
        # The name keeps apart the cached replies of two servers that get the same port.
        url = f"http://127.0.0.1:{server.server_port}/v1"
        server.settings = {"llm_url": url, "llm_model": uuid.uuid4().hex}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
