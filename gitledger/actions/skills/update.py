"""`skill update`: the source's newer version, merged with what was edited here."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from gitledger.actions.skills.proposing import Asking, Drafted, Taken, committed_files, propose_copy
from gitledger.changes.query import is_within, is_within_any
from gitledger.errors import BadInput, ChgError, Refused
from gitledger.files import write_atomically
from gitledger.git.ledger import Ledger
from gitledger.git.worktree import work_tree_nodes
from gitledger.kinds.skills import content, merging, taking
from gitledger.kinds.skills.content import File, Files
from gitledger.kinds.skills.installed import find_skill, present_source
from gitledger.kinds.skills.managed import need_allowed
from gitledger.kinds.skills.origin import Landed
from gitledger.kinds.skills.source import Wanted, parse_wanted, typed_ref
from gitledger.kinds.skills.upstream import Copy, Sources, sources
from gitledger.text import some_of


def update(
    folder: Path | None,
    name: str,
    asking: Asking,
    *,
    ref: str | None = None,
    source: str | None = None,
    keep: Sequence[str] = (),
    take: Sequence[str] = (),
) -> Taken:
    """`keep` and `take` settle conflicts: they name files that stay as on disk, or become the source's."""
    ledger = Ledger.open(folder)
    skill = find_skill(ledger, name)
    path, present = skill.folder, present_source(ledger, skill.folder)
    if managed := skill.managed:
        message = (
            f"{path} belongs to the installer `{managed.origin.installer}`, as {managed.origin.record} says"
        )
        raise Refused(
            "other-installer", message, f"run `{managed.update_command}`, then `git chg propose -m WHY`"
        )
    wanted = _wanted(path, present, source, ref)
    need_allowed(ledger.trust, wanted.url)
    with sources() as elsewhere:
        copy = _fetched(elsewhere, wanted, path)
        taken = Taken(path, copy, present and present.origin)
        is_current = present and present.origin == copy.origin._replace(commit=present.origin.commit)
        if is_current and not take:
            return taken
        taking.checked(copy)
        base = present and _base(ledger, path, present, elsewhere)
    kept, given_up = ({_within(ledger, path, one) for one in named} for named in (keep, take))
    if is_current and _merged(ledger, taken, base, kept, given_up).files == committed_files(ledger, path):
        return taken

    def draft(ledger: Ledger) -> Drafted:
        now = present_source(ledger, path)
        if (now and now.origin) != taken.earlier:
            raise Refused("branch-moved", f"the source of {path} changed meanwhile", "run it again")
        return _merged(ledger, taken, base, kept, given_up)

    return propose_copy(folder, taken, draft, asking)


def _wanted(path: str, present: Landed | None, source: str | None, ref: str | None) -> Wanted:
    if source is not None:
        wanted = parse_wanted(source)
    elif present:
        wanted = Wanted(present.origin.url, present.origin.ref, present.origin.path)
    else:
        fix = f"give it one: git chg skill update {path} --from URL@REF:PATH -m WHY"
        raise Refused("no-source", f"no approved change says where {path} came from", fix)
    return wanted if ref is None else wanted._replace(ref=typed_ref(ref))


def _fetched(elsewhere: Sources, wanted: Wanted, path: str) -> Copy:
    try:
        return elsewhere.fetch(wanted)
    except BadInput as error:
        if error.code != "not-a-skill":
            raise
        fix = f"if it has moved, run `git chg skill update {path} --from {wanted.url}:PATH`; {error.fix}"
        raise BadInput(error.code, error.message, fix) from None


def _base(ledger: Ledger, path: str, present: Landed, elsewhere: Sources) -> Files | None:
    """The source's version that ours started from. Our history may have it even if the source has lost it."""
    for files in (committed_files(ledger, path), committed_files(ledger, present.folder, present.commit)):
        if content.digest(files) == present.origin.digest:
            return files
    with suppress(ChgError):
        need_allowed(ledger.trust, present.origin.url)
        return elsewhere.as_stated(present.origin)
    return None


def _within(ledger: Ledger, path: str, typed: str) -> str:
    """A file may be named from the current folder, or from the skill's."""
    with suppress(BadInput):
        if is_within(named := ledger.repo.relative(typed), path):
            return named[len(path) + 1 :]
    return "" if typed in (".", "./") else typed.removeprefix("./").rstrip("/")


def _merged(ledger: Ledger, taken: Taken, base: Files | None, keep: set[str], take: set[str]) -> Drafted:
    path, theirs, ours = taken.folder, taken.copy.files, committed_files(ledger, taken.folder)
    files, conflicts = merging.merged(ledger.repo, base, ours, theirs)
    every = {*ours, *theirs}
    for name in sorted(keep | take):
        if not any(is_within(one, name) for one in every):
            raise BadInput("unknown-path", f"neither {path} nor its source has {name}", "check the name")
    kept = {name for name in every if is_within_any(name, keep)}
    paths = [f"{path}/{name}" for name in kept]
    on_disk = work_tree_nodes(ledger.repo, {one: ledger.view.tree.node(one) for one in paths})
    settled = {name: theirs.get(name) for name in every if is_within_any(name, take)}
    settled |= {
        name[len(path) + 1 :]: node and File(node.mode, ledger.source.content(node))
        for name, node in on_disk.items()
    }
    files = {name: file for name, file in (files | settled).items() if file}
    conflicts = {name: data for name, data in conflicts.items() if name not in settled}
    if conflicts := conflicts | dict.fromkeys(merging.in_the_way(files)):
        raise _conflict(ledger, path, conflicts, has_base=base is not None)
    edited = sorted(name for name in files.keys() | theirs.keys() if files.get(name) != theirs.get(name))
    return Drafted(files, frozenset(on_disk), [f"your edits are kept in {some_of(edited)}"] if edited else [])


def _conflict(ledger: Ledger, path: str, conflicts: Mapping[str, bytes | None], *, has_base: bool) -> Refused:
    """The other side is left in the git directory, where no agent reads it and no commit takes it along."""
    aside = ledger.repo.data_dir / "skill-conflicts"
    shutil.rmtree(aside, ignore_errors=True)
    for name, data in conflicts.items():
        if data is not None:
            write_atomically(aside / name, data)
    cause = (
        "you and the source have both changed"
        if has_base
        else "with no earlier version to go by, it differs in"
    )
    where = f"; see {aside}" if aside.exists() else ""
    return Refused(
        "merge-conflict",
        f"{path} is left as it is: {cause} {some_of(list(conflicts), 20)}{where}",
        "run this again with --keep FILE for each that is right on disk, or --take FILE for the source's",
    )
