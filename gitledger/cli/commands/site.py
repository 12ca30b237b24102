"""`site` and `web`."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from gitledger.audit.pins import parse_root
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Styled, emit_json, say, tell
from gitledger.errors import Refused
from gitledger.git.ledger import Ledger
from gitledger.kinds.journal.store import all_rows
from gitledger.site.build import site_files
from gitledger.site.evidence import Evidence
from gitledger.site.folder import earlier_files, write_site
from gitledger.text import plural

app = typer.Typer()

Revision = Annotated[str, typer.Option("--rev", metavar="REV", help="The branch or commit to show.")]
Root = Annotated[
    str | None, typer.Option("--root", metavar="LEDGER_ID", help="Demand that this is the ledger.")
]


@app.command("site")
def site(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or one that this command wrote.")
    ],
    revision: Revision = "HEAD",
    root: Root = None,
    as_json: AsJson = False,
) -> None:
    """Verify this branch, and write its ledger as a static site with a read API."""
    earlier_files(folder)  # A refusal should not wait for the whole replay.
    evidence = verified_evidence(revision, root)
    _refuse_inside_ledger(folder, evidence.ledger)
    files = site_files(evidence)
    write_site(folder, files)
    if internal := sum(row.is_internal for row in all_rows(evidence.view)):
        hidden = plural(internal, "internal journal row")
        tell(
            Styled("note: ", "yellow"), f"the pages leave out {hidden}, but the site's data holds every entry"
        )
    if as_json:
        counts = {"count": len(evidence.records), "changes": len(evidence.changes), "files": len(files)}
        emit_json({"verified": evidence.report.ok, **counts})
    else:
        say(f"Wrote the site of {plural(len(evidence.changes), 'change')} to {folder}.")
        say("Open ", (folder.resolve() / "index.html").as_uri())


@app.command("web")
def web(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not start a browser.")] = False,
    revision: Revision = "HEAD",
    root: Root = None,
) -> None:
    """Build the site and serve it to this machine alone, until Ctrl-C. No file is written."""
    import webbrowser

    from gitledger.site.server import SiteServer

    with SiteServer(port) as server, suppress(KeyboardInterrupt):
        server.files = site_files(verified_evidence(revision, root))
        say(f"Serving {server.url} (Ctrl-C stops it)")
        sys.stdout.flush()
        # Without a display, a text browser would take over the terminal.
        has_display = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
        if has_display and sys.stdout.isatty() and not no_open:
            Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()


def verified_evidence(revision: str, root: str | None) -> Evidence:
    """A failed verification is evidence too, so it is shown and does not stop the command."""
    evidence = Evidence(None, revision, None if root is None else parse_root(root))
    if not evidence.report.ok:
        problems = plural(len(evidence.report.problems), "problem")
        tell(Styled("warning: ", "yellow"), f"verification FAILED with {problems}; see `git chg verify`")
    return evidence


def _refuse_inside_ledger(folder: Path, ledger: Ledger) -> None:
    layout, top = ledger.layout, ledger.repo.work_tree
    guarded = [top / Path(path).parent for path in (layout.policy, layout.signers)] if top else []
    if any(folder.resolve().is_relative_to(one.resolve()) for one in guarded):
        raise Refused("site-in-ledger", f"{folder} is among the ledger's own files", "name another folder")
