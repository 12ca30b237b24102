"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def diff(self):
        return self.body["messages"][-1]["content"]


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: dict | None = None


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {"finish_reason": finish_reason, "message": {"role": "assistant", "content": content, **message}}
    return Reply({"choices": [choice], "usage": usage})


def answer(*quotes, summary="The agent does more alone.", level="high", why="Nobody is asked.", file=""):
    findings = [{"file": file, "quote": quote, "why": why, "level": level} for quote in quotes]
    return json.dumps({"summary": summary, "findings": findings})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        reply = self.server.reply(request) if callable(self.server.reply) else self.server.reply
        reply = completion(reply) if isinstance(reply, str) else reply
        with suppress(OSError):  # The client has given up.
            self.send_response(reply.status)
            for name, value in {"Content-Type": "application/json", **(reply.headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            if isinstance(reply.body, dict):
                self.wfile.write(json.dumps(reply.body).encode())
            else:
                self.wfile.writelines(reply.body)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    """`reply` is what the model says, a `Reply`, or a function from the request to either."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.requests, self.ended = answer(), [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.env = {"CHG_MODEL_URL": self.url, "CHG_MODEL": "stand-in"}


@contextmanager
def serving():
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()
