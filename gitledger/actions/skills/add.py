"""`skill add`."""

from pathlib import Path

from gitledger.actions.skills.proposing import Asking, Drafted, Taken, propose_copy
from gitledger.errors import BadInput, Refused
from gitledger.git.ledger import Ledger
from gitledger.kinds.skills import taking
from gitledger.kinds.skills.managed import need_allowed
from gitledger.kinds.skills.source import parse_wanted
from gitledger.kinds.skills.upstream import Copy, sources
from gitledger.ledger.schema import is_safe_path
from gitledger.paths import folders_above


def add(folder: Path | None, source: str, asking: Asking, to: Path | None = None) -> Taken:
    wanted, ledger = parse_wanted(source), Ledger.open(folder)
    top = ledger.repo.need_work_tree()
    need_allowed(ledger.trust, wanted.url)
    with sources() as elsewhere:
        copy = elsewhere.fetch(wanted)
    scan = taking.checked(copy)
    place = ledger.repo.start / to if to else top / taking.skills_folder(ledger.view)
    if to is None or taking.is_folder_of_skills(ledger.repo.relative(place.resolve())):
        place /= taking.folder_name(copy, scan)
    # One agent's folder of skills is often a link to another's.
    path = ledger.repo.relative(place.parent.resolve() / place.name)

    def draft(ledger: Ledger) -> Drafted:
        _need_vacant(ledger, path, copy)
        return Drafted(copy.files)

    return propose_copy(folder, Taken(path, copy, None), draft, asking)


def _need_vacant(ledger: Ledger, path: str, copy: Copy) -> None:
    top, elsewhere = ledger.repo.need_work_tree(), "name a new folder with --to DIR"
    if not is_safe_path(path) or f"{path}/".startswith((ledger.layout.ledger, ledger.layout.keys)):
        raise BadInput("bad-path", "a skill cannot go there", elsewhere)
    for above in sorted(folders_above([path]) - {""}):
        if (top / above / "SKILL.md").is_file():
            raise BadInput("bad-path", f"{path} would be part of the skill {above}", elsewhere)
    place = top / path
    is_on_disk = place.is_symlink() or (any(place.iterdir()) if place.is_dir() else place.exists())
    if is_on_disk:
        fix = f"git chg skill update {path} --from {copy.origin} -m WHY; or {elsewhere}"
        raise Refused("skill-exists", f"{path} is there already", fix)
    if ledger.view.tree.has_folder(path):
        fix = f"bring it back with `git checkout HEAD -- {path}`, or propose its deletion first"
        raise Refused("skill-exists", f"{path} is committed, and deleted only on disk", fix)
