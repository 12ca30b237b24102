import importlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support import mcp_server


class Scripted:
    """A server outside the repository, whose answers a test can change."""

    def __init__(self, file):
        self.file = file
        self.table = {"command": sys.executable, "args": ["-S", mcp_server.__file__, str(file)]}
        self.says(tools=[self.tool("add", "Adds two numbers.")])

    @staticmethod
    def tool(name, description, **more):
        return {"name": name, "description": description, "inputSchema": {"type": "object"}, **more}

    def says(self, **script):
        self.file.write_text(json.dumps(script))
        Path(f"{self.file}.started").unlink(missing_ok=True)

    @property
    def pids(self):
        """Its own and its child's, if it was started since `says`."""
        note = Path(f"{self.file}.started")
        return note.read_text().split() if note.exists() else []

    @property
    def running(self):
        states = (Path("/proc", pid, "stat") for pid in self.pids)
        return [file for file in states if file.exists() and " Z " not in file.read_text()]


@pytest.fixture
def scripted(tmp_path, forked_here):
    importlib.import_module("gitledger.live.mcp_client")  # Once, and not in the fork of each command.
    return lambda name="server": Scripted(tmp_path / f"{name}.json")


@pytest.fixture
def server(scripted):
    return scripted()


@pytest.fixture
def address(server):
    """Where the same server answers over HTTP."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            script = json.loads(server.file.read_text())
            self.send_response(script.get("status", 200 if "id" in request else 202))
            for name, value in {"Content-Type": "application/json", **script.get("headers", {})}.items():
                self.send_header(name, value)
            self.end_headers()
            context = {f"header:{name}": value for name, value in self.headers.items()} | {"path": self.path}
            try:
                while script.get("fault") == "line":
                    self.wfile.write(b" " * 65536)
                if "id" in request:
                    self.wfile.write(mcp_server.respond(script, request, context).encode())
            except ConnectionError:
                pass

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()
