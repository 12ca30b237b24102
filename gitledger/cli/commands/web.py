"""`web`."""

import sys
import webbrowser
from contextlib import suppress
from threading import Thread
from typing import Annotated

import typer

from gitledger.actions.site import serving
from gitledger.cli.site_options import Revision, Root
from gitledger.cli.views.site import print_served
from gitledger.system import has_display

app = typer.Typer()


@app.command("web")
def web(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not start a browser.")] = False,
    revision: Revision = "HEAD",
    root: Root = None,
) -> None:
    """Build the site and serve it to this machine alone, until Ctrl-C. No file is written."""
    with suppress(KeyboardInterrupt), serving(None, port, revision=revision, root=root) as served:
        print_served(served)
        sys.stdout.flush()
        if has_display() and sys.stdout.isatty() and not no_open:
            Thread(target=webbrowser.open, args=[served.server.url], daemon=True).start()
        served.server.serve_forever()
