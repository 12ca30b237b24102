"""A governed file, line by line, with where each line came from."""

from gitledger.actions.as_it_was import FileAt, FolderAt
from gitledger.actions.blame import BEFORE_ADOPTION
from gitledger.changes.standing import approvers_text
from gitledger.cli.terminal.output import Styled, paragraph, say, table
from gitledger.cli.views.earlier import claimed_author, subject
from gitledger.cli.views.view import View
from gitledger.ledger.canonical import Json
from gitledger.text import plural


def _print_file_at(file: FileAt) -> None:
    verdict = _verdict(file.approved, file.last_approved)
    say(Styled(file.path, "bold"), f" at {file.commit[:10]}: ", verdict)
    say("Last set by ", _label(file.last_approved), ": ", _people(file.last_approved))
    _print_doubt([(file.approved, file.last_approved)])
    say()
    _print_rows(file.lines)


def _print_folder_at(folder: FolderAt) -> None:
    count, where = plural(len(folder.files), "governed file"), f" in {folder.path}" if folder.path else ""
    say(Styled(count + where, "bold"), f" at {folder.commit[:10]}, {folder.committed_at}")
    table(
        (
            _verdict(file["approved"], file["last_approved"]),
            _label(file["last_approved"]),
            "differs now" if file["differs_now"] else "",
            file["path"] + ("" if file["exists"] else " (deleted)"),
        )
        for file in folder.files
    )
    _print_doubt([(file["approved"], file["last_approved"]) for file in folder.files])
    if folder.files:
        say(f"To read one: git chg show --at {folder.commit[:10]} PATH")


def _print_doubt(standings: list[tuple[bool, Json]]) -> None:
    if any(not approved and origin["origin"] != BEFORE_ADOPTION for approved, origin in standings):
        say("A rebase or a fast-forward may have brought this commit from a branch that was under review.")
        say("`git chg report` lists such commits apart from drift.")


def _verdict(approved: bool, origin: Json) -> Styled:
    if origin["origin"] == BEFORE_ADOPTION:
        return Styled("not reviewed here", "yellow")
    return Styled("as approved", "green") if approved else Styled("NOT as approved", "alarm")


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
        elif row["earlier"]:
            paragraph(subject(row["earlier"]))


def _label(origin: Json) -> Styled:
    if origin["origin"] == "drift":
        return Styled("UNAPPROVED", "alarm")
    if origin.get("earlier"):
        return Styled(f"git {origin['earlier']['commit'][:10]}", "dim")
    if origin["origin"] == BEFORE_ADOPTION:
        return Styled("git", "dim")
    return Styled(origin["change_id"], "cyan") if origin["change_id"] else Styled("adoption", "dim")


def _people(origin: Json) -> str:
    if origin["origin"] == "drift":
        return "committed with no approved change"
    if origin.get("earlier"):
        return f"before adoption, not reviewed here; git names {claimed_author(origin['earlier'])}"
    if origin["origin"] == BEFORE_ADOPTION:
        return "before adoption, not reviewed here"
    if origin["origin"] == "adoption":
        return f"there already when {origin['proposer']} started the ledger"
    approval = approvers_text(
        *(origin[key] for key in ("approvers", "self_approved", "delegated_by", "witnessed"))
    )
    return f"proposed by {origin['proposer']}, {approval}"


BLAME = View(_print_rows, lambda rows: rows)
FILE_AT = View(_print_file_at, FileAt._asdict)
FOLDER_AT = View(_print_folder_at, FolderAt._asdict)
