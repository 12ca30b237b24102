"""`blame`, and `show --at`."""

from typing import Annotated

import typer

from gitledger.changes.blame import blame as blame_lines
from gitledger.changes.blame import commit_at, governed_text, origin_json
from gitledger.changes.standing import approvers_text
from gitledger.cli.options import AsJson
from gitledger.cli.terminal.output import Styled, emit_json, paragraph, say
from gitledger.git.ledger import Ledger
from gitledger.git.repo import Repo
from gitledger.git.view import View
from gitledger.ledger.canonical import Json

app = typer.Typer()


@app.command("blame")
def blame(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A governed file.")], as_json: AsJson = False
) -> None:
    """Show for each committed line the change that brought it, who proposed and approved it, and why."""
    ledger = Ledger.open()
    rows = _rows(ledger.view, ledger.repo.relative(path))
    if as_json:
        emit_json(rows)
    else:
        _print_rows(rows)


def print_file_at(when: str, typed_path: str, as_json: bool) -> None:
    repo = Repo()
    view, path = Ledger.open(revision=commit_at(repo, when)).view, repo.relative(typed_path)
    rows, approved = _rows(view, path), path not in view.state.drift
    last_approved = origin_json(view, view.get(view.state.approved_at(path).set_by))
    if as_json:
        about = {"path": path, "commit": view.commit, "approved": approved, "last_approved": last_approved}
        emit_json({**about, "content": governed_text(view, path), "lines": rows})
        return
    verdict = Styled("as approved", "green") if approved else Styled("NOT as approved", "alarm")
    say(Styled(path, "bold"), f" at {view.commit[:10]}: ", verdict)
    say("Last set by ", _label(last_approved), ": ", _people(last_approved))
    say()
    _print_rows(rows)


def _rows(view: View, path: str) -> list[Json]:
    lines = blame_lines(view, path)
    origins = {line.origin and line.origin.hash: line.origin for line in lines}
    described = {name: origin_json(view, origin) for name, origin in origins.items()}
    return [
        {"line": line.number, "text": line.text, **described[line.origin and line.origin.hash]}
        for line in lines
    ]


def _print_rows(rows: list[Json]) -> None:
    width = max((len(_label(row).text) for row in rows), default=0)
    for row in rows:
        label = _label(row)
        say(
            label,
            " " * (width - len(label.text)),
            Styled(f" {row['line']:>4} ", "dim"),
            row["text"].removesuffix("\r"),
        )
    for label, row in {_label(row): row for row in rows}.items():
        say()
        say(label, ": ", _people(row))
        if row["rationale"]:
            paragraph(row["rationale"])


def _label(origin: Json) -> Styled:
    if origin["origin"] == "drift":
        return Styled("UNAPPROVED", "alarm")
    return Styled(origin["change_id"], "cyan") if origin["change_id"] else Styled("adoption", "dim")


def _people(origin: Json) -> str:
    if origin["origin"] == "drift":
        return "committed with no approved change"
    if origin["origin"] == "adoption":
        return f"there already when {origin['proposer']} started the ledger"
    approval = approvers_text(origin["approvers"], origin["self_approved"], origin["delegated_by"])
    return f"proposed by {origin['proposer']}, {approval}"
