"""A governed file, line by line, with where each line came from."""

from gitledger.actions.blame import FileAt
from gitledger.changes.standing import approvers_text
from gitledger.cli.terminal.output import Styled, paragraph, say
from gitledger.cli.views.view import View
from gitledger.ledger.canonical import Json


def _print_file_at(file: FileAt) -> None:
    verdict = Styled("as approved", "green") if file.approved else Styled("NOT as approved", "alarm")
    say(Styled(file.path, "bold"), f" at {file.commit[:10]}: ", verdict)
    say("Last set by ", _label(file.last_approved), ": ", _people(file.last_approved))
    say()
    _print_rows(file.lines)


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


BLAME = View(_print_rows, lambda rows: rows)
FILE_AT = View(_print_file_at, FileAt._asdict)
