"""As much of GitHub's comment API as we use, on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "token-for-the-mock"
BOT = "github-actions[bot]"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        server.requests.append((self.command, url.path))
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        route = self.command, url.path.removeprefix("/repos/team/agents/issues/")
        if server.status or self.headers["Authorization"] != f"Bearer {TOKEN}":
            self._answer(server.status or 401, {})
        elif url.path == "/user":
            self._answer(403 if server.login == BOT else 200, {"login": server.login})
        elif route == ("GET", "7/comments"):
            size, page = (int(parse_qs(url.query)[key][0]) for key in ("per_page", "page"))
            self._answer(200, server.comments[(page - 1) * size : page * size])
        elif len(body.get("body", "")) > 65_536:
            self._answer(422, {})
        elif route == ("POST", "7/comments"):
            server.comments.append({"id": len(server.comments), "user": {"login": server.login}} | body)
            self._answer(201, server.comments[-1])
        elif self.command == "PATCH" and route[1].startswith("comments/"):
            server.comments[int(route[1].removeprefix("comments/"))].update(body)
            self._answer(200, {})
        else:
            self._answer(404, {})

    do_POST = do_PATCH = do_GET

    def _answer(self, status, data):
        self.send_response(status)
        self.send_header("Location", self.server.redirect)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    def log_message(self, *_):
        pass


@contextmanager
def mock_github():
    """Serves pull request 7 of team/agents."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.redirect = f"{server.url}/elsewhere"
        server.comments, server.requests, server.status, server.login = [], [], None, BOT
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
