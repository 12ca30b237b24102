"""Where each line of a governed file came from, and what the file was at an earlier time."""

from collections.abc import Iterator
from typing import NamedTuple

from gitledger.changes.contents import content_set_by
from gitledger.changes.trail import Renames
from gitledger.dates import iso_moment, parse_moment
from gitledger.errors import BadInput
from gitledger.formats.diff import diff_lines, split_lines
from gitledger.git.repo import Repo
from gitledger.git.view import View
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Record
from gitledger.text import decode


class BlamedLine(NamedTuple):
    number: int
    text: str
    origin: Record | None  # A proposal or the adoption. None for a line that nobody approved.
    source: tuple[str, int]  # Its path and its place in the file as `origin` set it.


def governed_text(view: View, path: str) -> str:
    node, state = view.tree.node(path), view.state
    if node is None:
        raise BadInput(
            "unknown-path", f"there is no file {path} in {view.commit[:10]}", f"git chg log {path}"
        )
    if not state.scope().governs(path, node.mode):
        raise BadInput("not-governed", f"{path} is not governed in {view.commit[:10]}", f"git blame {path}")
    if (text := decode(view.source.content(node))) is None:
        raise BadInput("not-text", f"{path} is not text", f"git chg log {path}")
    return text


def blame(view: View, path: str, renames: Renames | None = None) -> list[BlamedLine]:
    """The file as committed."""
    lines = newer = split_lines(governed_text(view, path))
    blamed = [BlamedLine(place + 1, line, None, (path, place)) for place, line in enumerate(lines)]
    unsettled = {place: place for place in range(len(lines))}  # Its place in `newer`: its place in the file.
    for setter, name, data in approved_versions(view, path, renames):
        older = split_lines(decode(data) or "")
        kept = {
            old_start + offset: unsettled[new_start + offset]
            for tag, old_start, _, new_start, new_end in diff_lines(older, newer)
            if tag == "equal"
            for offset in range(new_end - new_start)
            if new_start + offset in unsettled
        }
        for old_place, place in kept.items():
            blamed[place] = BlamedLine(place + 1, lines[place], setter, (name, old_place))
        unsettled, newer = kept, older
        if not unsettled:
            break
    return blamed


def origin_json(view: View, origin: Record | None) -> Json:
    landing = view.landing(origin.hash) if origin else None
    is_change = origin is not None and origin.kind == schema.PROPOSAL
    return {
        "origin": "change" if is_change else "adoption" if origin else "drift",
        "change_id": origin.change_id if origin and is_change else None,
        "proposer": origin.author if origin else None,
        "approvers": list(landing.approvers) if landing else [],
        "witnessed": list(landing.witnessed) if landing else [],
        "self_approved": bool(landing and landing.self_approved),
        "delegated_by": list(landing.delegated_by) if landing else [],
        "rationale": view.entry(origin)["rationale"] if origin and is_change else None,
    }


def commit_at(repo: Repo, when: str) -> str:
    """A revision, or the last commit at a time by committers' own clocks. A day means its end, in UTC."""
    # A tag may well be called 2026.3.4, and digits alone may start a commit's id.
    if (when.isdigit() or not iso_moment(when)) and repo.find_commit(when):
        return repo.commit(when)
    try:
        seconds = parse_moment(when).timestamp()
    except BadInput as error:
        message = f"'{when}' is neither a commit here nor a plain date"
        fix = "give a commit, a day as 2026-03-04, or a time as 2026-03-04T15:00Z"
        raise BadInput(
            "unknown-revision", error.message if error.code == "ambiguous-date" else message, fix
        ) from None
    for line in repo.text("rev-list", "--timestamp", "--first-parent", repo.commit("HEAD")).split("\n"):
        committed, _, commit = line.partition(" ")
        if int(committed) <= seconds:
            return commit
    raise BadInput("unknown-revision", f"this branch has no commit as old as {when}", "git log --reverse")


def approved_versions(
    view: View, path: str, renames: Renames | None = None
) -> Iterator[tuple[Record, str, bytes]]:
    """Newest first, through renames, for as far back as the text can be found."""
    renames = renames or Renames(view, view)
    version, set_by = view.state.approved_at(path)
    while (setter := view.get(set_by)) and (
        data := content_set_by(view, view, set_by, path, version)
    ) is not None:
        yield setter, path, data
        if setter.kind != schema.PROPOSAL:
            return
        path = renames.path_before(setter, path)
        set_by, version, _ = setter.files[path]
