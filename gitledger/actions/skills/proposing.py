"""Proposing a fetched skill with its source and attestation, in one commit."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitledger.actions.propose import Proposal, Reason, describe_proposal, propose_with_policy
from gitledger.actions.writing_with_reading import write_with_reading
from gitledger.changes import propose as proposing
from gitledger.changes.contents import Content
from gitledger.changes.draft import Details, need_reason
from gitledger.changes.governing import governing_all_it_leads_to
from gitledger.changes.pending import Workspace, refuse_overwriting
from gitledger.changes.query import is_stale, is_within
from gitledger.errors import BadInput, Refused
from gitledger.gate.status import PROPOSED
from gitledger.git.ledger import Ledger
from gitledger.git.writer import Write
from gitledger.kinds import registry
from gitledger.kinds.skills import attest, content, origin, records, trees
from gitledger.kinds.skills.compared import SkillChange
from gitledger.kinds.skills.content import Files
from gitledger.kinds.skills.origin import Origin
from gitledger.kinds.skills.proposal import changes_in
from gitledger.kinds.skills.scanner import scan_skill
from gitledger.kinds.skills.upstream import Copy
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED
from gitledger.ledger.versions import version_of
from gitledger.reader.reading import Reader


class Asking(NamedTuple):
    why: Reason
    agent: str | None = None
    allow_secret: bool = False
    with_files: bool | None = None


class Taken(NamedTuple):
    folder: str
    copy: Copy
    earlier: Origin | None
    proposal: Proposal | None = None  # None where the source has nothing new.
    changes: Sequence[SkillChange] = ()


class Drafted(NamedTuple):
    files: Files  # The whole skill, as it is to be.
    from_disk: frozenset[str] = frozenset()
    notes: Sequence[str] = ()


def committed_files(ledger: Ledger, path: str, commit: str = "") -> Files:
    store = ledger.source.store
    return trees.tree_files(store, store.tree(commit or ledger.commit), path)


def propose_copy(
    folder: Path | None, taken: Taken, draft: Callable[[Ledger], Drafted], asking: Asking
) -> Taken:
    if callable(why := asking.why):
        draft(Ledger.open(folder))  # Nobody is asked for the reason of what would be refused.
        why = why("Why is this skill needed?", [f"{taken.folder}, from {taken.copy.origin}"])
    details = Details(
        need_reason(why, asking.allow_secret), registry.annotate, None, asking.agent, asking.allow_secret
    )

    def record(write: Write, reader: Reader | None) -> Taken:
        return _record(write, taken, draft(write.ledger), details._replace(reader=reader), asking.with_files)

    done, reading = write_with_reading(folder, record)
    return done._replace(proposal=done.proposal and done.proposal._replace(reading=reading))


def _record(write: Write, taken: Taken, draft: Drafted, details: Details, with_files: bool | None) -> Taken:
    ledger, path, stated = write.ledger, taken.folder, taken.copy.origin
    selection, notes = _selection(ledger, path, draft, stated)
    scan = scan_skill(draft.files, path.rpartition("/")[2])
    attest.need_no_errors([(scan, path)], "nothing was proposed", "mend that, and run this again")
    # With our edits in it, the skill is no longer what the source holds.
    attestation = attest.attestation(scan, path, stated.pinned if scan.digest == stated.digest else None)
    attest.add_once(write, records.ATTESTATION, attestation, details.agent)
    fields = origin.as_fields({path: stated}) | {"target": path}
    proposed = propose_with_policy(write, selection, details._replace(fields=fields), with_files)
    proposal = describe_proposal(write, proposed._replace(notes=[*draft.notes, *notes, *proposed.notes]))
    changes = changes_in(ledger.view, write.with_added(), write.added[proposed.entry["entry_hash"]])
    return taken._replace(proposal=proposal, changes=changes)


def _selection(
    ledger: Ledger, path: str, draft: Drafted, stated: Origin
) -> tuple[proposing.Selection, list[str]]:
    """From what is approved to the draft, so it includes any edit that was committed without approval."""
    state, main = ledger.state, f"{path}/{content.skill_file(draft.files) or 'SKILL.md'}"
    scope = state.scope([main])
    if not scope.governs(main):
        fix = f"name a governed folder with --to DIR, or add it to `govern` in {ledger.layout.policy}"
        raise BadInput("not-governed", f"the policy does not govern {main}", fix)
    wanted, committed = (
        {f"{path}/{name}": Content(*file) for name, file in files.items()}
        for files in (draft.files, committed_files(ledger, path))
    )
    every = {*wanted, *committed, *(one for one in state.approved_paths() if is_within(one, path))}
    written = {one: wanted.get(one) for one in every if wanted.get(one) != committed.get(one)}
    try:
        refuse_overwriting(ledger, {one: written[one] for one in sorted(written.keys() - draft.from_disk)})
    except Refused as error:
        fix = "land your edit to have it merged, set it aside, or add --keep FILE" if committed else error.fix
        raise Refused(error.code, error.message, fix) from None
    paths = {
        one
        for one in every
        if scope.governs(one) and _version(wanted.get(one)) != state.approved_at(one).version
    }
    paths = paths.union(written) or {main}  # A change needs a file, even if only the source is new.
    replaces = _own_earlier_change(ledger, path, {one: wanted.get(one) for one in paths}, stated)
    paths.update(one for one in (replaces.files if replaces else ()) if is_within(one, path))
    contents = {one: wanted.get(one) for one in paths}
    selection, loose = governing_all_it_leads_to(
        ledger,
        Workspace(ledger),
        proposing.Selection(contents, replaces, draft.from_disk & paths),
        [one for one in paths if contents[one]],
        partial(registry.is_generated, ledger.view),
    )
    notes = [f"{one.referrer} refers to {one.path}, so this change governs that too" for one in loose]
    # What is not written stays as it is on disk, uncommitted edits and all.
    return selection._replace(extends=(*selection.extends, *(paths - written.keys()))), notes


def _own_earlier_change(
    ledger: Ledger, path: str, contents: Mapping[str, Content | None], stated: Origin
) -> Record | None:
    """The caller's open change to this skill alone, which the new one takes the place of."""
    earlier = [one for one in proposing.changes_here(ledger, set(contents)) if one.is_open]
    for record, status, *_ in earlier:
        is_live = status in (PROPOSED, APPROVED) and not is_stale(ledger, record)
        if is_live and origin.stated_by(ledger.everywhere, record).get(path) == stated:
            after = {name: file.after for name, file in record.files.items()}
            if all(after.get(name, "") == _version(one) for name, one in contents.items()):
                name = record.change_id
                raise Refused("nothing-to-propose", f"{name} proposes that already", f"git chg show {name}")
    alone = [one for one in earlier if all(is_within(name, path) for name in one.record.files)]
    return proposing.replaceable(ledger, alone)


def _version(one: Content | None) -> str | None:
    return one and version_of(*one)
