"""HTTP for a stand-in: routes, tokens, pages, staged failures, and git's own protocol."""

import base64
import json
import re
import subprocess
import threading
import traceback
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit


class Reply(NamedTuple):
    status: int
    body: object = None
    headers: tuple = ()


def refusal(status, message="Not Found"):
    return Reply(status, {"message": message})


def route(method, template):
    """The template is spelt as in the vendor's schema, and its values are passed in order."""

    def mark(handler):
        handler.route = method, template, re.compile(re.sub(r"\{\w+\}", "([^/]+)", template))
        return handler

    return mark


class Server:
    api_prefix = ""
    rate_limit = Reply(429, {"message": "Retry later"}, (("Retry-After", "60"),))

    def __init__(self, host):
        """`host` is a folder of a `World`."""
        self.host, self.requests, self.tokens = host, [], {}
        self._failures, self._faults, self._lock = [], [], threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.stand_in = self
        self.site = f"http://127.0.0.1:{self._http.server_port}"

    @contextmanager
    def serving(self):
        thread = threading.Thread(target=self._http.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield self
        finally:
            self._http.shutdown()
            self._http.server_close()
            thread.join()
        assert not self._faults, "\n".join(self._faults)

    def fail_next(self, how, matching="", after=0):
        """`how` is "rate limit", a status or a `Reply`. It hits a request such as "GET /user" once."""
        reply = self.rate_limit if how == "rate limit" else how
        reply = reply if isinstance(reply, Reply) else Reply(how, b"<html>Something went wrong</html>")
        self._failures.append(SimpleNamespace(reply=reply, matching=matching, after=after))

    def check(self, request, reply):
        """Raises if either is not as the vendor's schema has it."""

    def paged(self, request, items, within=None):
        size, page = min(int(request.query.get("per_page", 20)), 100), int(request.query.get("page", 1))
        part, headers = items[(page - 1) * size : page * size], ()
        if page * size < len(items):
            following = f"{self.site}{request.path}?{urlencode(request.query | {'page': page + 1})}"
            headers = (("Link", f'<{following}>; rel="next"'),)
        return Reply(200, {"total_count": len(items), within: part} if within else part, headers)

    def answer(self, method, target, headers, body):
        url = urlsplit(target)
        scheme, _, token = headers.get("Authorization", "").partition(" ")
        if scheme == "Basic":
            token = base64.b64decode(token).decode().partition(":")[2]
        who = self.tokens.get(token)
        if not url.path.startswith("/api/"):
            challenge = Reply(401, b"", (("WWW-Authenticate", 'Basic realm="git"'),))
            return self._git(method, url, headers, body) if who else challenge
        with self._lock:
            try:
                request = SimpleNamespace(method=method, path=url.path, query=dict(parse_qsl(url.query)))
                request.who, request.body = who, json.loads(body or "null")
                return self._api(request)
            except Exception:
                self._faults.append(f"{method} {target}\n{traceback.format_exc()}")
                return refusal(500, "the stand-in failed")

    def _api(self, request):
        path = request.path.removeprefix(self.api_prefix)
        self.requests.append(f"{request.method} {path}")
        for failure in self._failures:
            if failure.matching in self.requests[-1]:
                failure.after -= 1
                if failure.after < 0:
                    self._failures.remove(failure)
                    return failure.reply
        if not request.who:
            return refusal(401, "Bad credentials")
        for handler in vars(type(self)).values():
            method, request.template, pattern = getattr(handler, "route", (None, None, None))
            if method == request.method and (found := pattern.fullmatch(path)):
                reply = handler(self, request, *map(unquote, found.groups()))
                reply = reply if isinstance(reply, Reply) else Reply(200, reply)
                self.check(request, reply)
                return reply
        return refusal(404)

    def _git(self, method, url, headers, body):
        variables = {
            "GIT_PROJECT_ROOT": str(self.host.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "REMOTE_USER": "somebody",
            "REQUEST_METHOD": method,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], input=body, env=self.host.env | variables, capture_output=True
        )
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(int(fields.pop("Status", "200")[:3]), content, tuple(fields.items()))


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers.get("Transfer-Encoding") == "chunked" and (size := int(self.rfile.readline(), 16)):
            body += self.rfile.read(size + 2)[:size]
        status, content, headers = self.server.stand_in.answer(self.command, self.path, self.headers, body)
        if not isinstance(content, bytes):
            content = b"" if content is None else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (*headers, ("Content-Length", len(content))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *arguments):
        pass
