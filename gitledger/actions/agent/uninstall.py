"""Taking out what `agent install` added, as one change."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.agent import removal
from gitledger.actions.agent.install import edited, file_behind, holds_block, need_installable, with_addition
from gitledger.actions.agent.instruction_files import wherever_written
from gitledger.actions.propose import Proposal, describe_proposal
from gitledger.actions.work_tree_edits import on_disk, saved
from gitledger.actions.writing import writing
from gitledger.agents.install import additions, installable
from gitledger.changes import propose as proposing
from gitledger.changes.draft import Details
from gitledger.changes.pending import Workspace
from gitledger.git.writer import Write
from gitledger.kinds import registry


class Removed(NamedTuple):
    vendor: str
    proposal: Proposal | None  # None where no governed file changed.
    files: list[str]


def uninstall(folder: Path | None, vendor: str, *, with_files: bool | None = None) -> Removed:
    need_installable(vendor)
    with writing(folder) as write:
        edits = without_agents(write.ledger.repo.need_work_tree(), [vendor])
        why = f"Disconnect {vendor} from git chg, as `git chg agent uninstall` does."
        return Removed(vendor, propose_edits(write, edits, why, with_files), sorted(edits))


def without_agents(top: Path, vendors: Iterable[str]) -> dict[str, bytes | None]:
    """The files that change, with None for one that held nothing else."""
    leaving, after = list(vendors), dict[str, bytes | None]()
    for addition in (one for vendor in leaving for one in wherever_written(top, vendor)):
        if not _may_hold_ours(top / addition.file):
            continue
        path = file_behind(top, addition.file)
        data = after.get(path, on_disk(top / path)) or b""
        if heir := _other_reader(top, path, leaving):
            if not holds_block(data):
                continue
            rest = edited(path, data, partial(with_addition, path, addition=addition, vendor=heir))
        else:
            rest = edited(path, data, partial(removal.without, path, addition=addition))
        if rest != data:
            is_linked = path != addition.file  # The link would be left dangling.
            after[path] = rest if is_linked or rest != edited(path, data, lambda _: "") else None
    return after


def propose_edits(
    write: Write, edits: dict[str, bytes | None], why: str, with_files: bool | None
) -> Proposal | None:
    """A file that is not governed is only edited."""
    ledger = write.ledger
    with saved(ledger, edits):
        if not (paths := list(filter(ledger.state.scope().governs, edits))):
            return None
        selection = proposing.Selection(Workspace(ledger).contents(paths), None, frozenset(paths))
        proposed = proposing.propose(write, selection, Details(why, registry.annotate), with_files)
    notes = [f"{path} is not governed, so commit its edit yourself" for path in edits if path not in paths]
    return describe_proposal(write, proposed._replace(notes=[*proposed.notes, *notes]))


def _may_hold_ours(file: Path) -> bool:
    """A file that never held us is not parsed, and so cannot stand in the way."""
    return file.is_file() and b"chg" in (on_disk(file) or b"").replace(b"\0", b"")


def _other_reader(top: Path, path: str, leaving: list[str]) -> str | None:
    """An agent that stays connected, and reads the same instructions through a link."""
    for vendor in sorted(set(installable()).difference(leaving)):
        reads = any(
            (top / one.file).resolve() == top / path for one in wherever_written(top, vendor) if not one.keys
        )
        if reads and any(_may_hold_ours(top / one.file) for one in additions(vendor) if one.keys):
            return vendor
    return None
