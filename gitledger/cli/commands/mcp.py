"""`mcp`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from gitledger.errors import BadInput

app = typer.Typer()


@app.command("mcp")
def mcp(
    agent: Annotated[
        str | None,
        typer.Option("--agent", metavar="NAME", help="The name on what it records. Default: the client's."),
    ] = None,
) -> None:
    """Serve an agent's tools over MCP, on standard input and output.

    The tools read, scan, plan and propose. None approves, confirms, seals or recovers.
    It needs git-chg installed with its extra, [mcp].
    """
    if find_spec("mcp") is None or find_spec("mcp.server.mcpserver") is None:
        fix = "install git-chg again with its extra, as in `pip install '.[mcp]'` in its checkout"
        raise BadInput("mcp-not-installed", "version 2 of the MCP SDK is not installed", fix)
    from gitledger.cli.mcp import build_server

    build_server(Path.cwd(), agent).run()
