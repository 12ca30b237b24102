"""A change that leads into ungoverned files brings them under control, in the same proposal."""

from collections.abc import Callable, Iterable, Sequence

from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.contents import Content, approved_content
from gitledger.changes.pending import Workspace
from gitledger.changes.policy_file import with_governed
from gitledger.changes.propose import Selection, changes_here
from gitledger.changes.query import is_stale
from gitledger.changes.references import Loose, References
from gitledger.errors import Refused
from gitledger.gate.trust import Trust, rules_text
from gitledger.git.ledger import Ledger
from gitledger.ledger.versions import FILE, mode_of, version_of


def governing_all_it_leads_to(
    ledger: Ledger,
    workspace: Workspace,
    selection: Selection,
    referrers: Iterable[str],
    is_generated: Callable[[str], bool],
    also: Sequence[Loose] = (),
) -> tuple[Selection, list[Loose]]:
    """The larger selection, and what was added to it. The policy in it may be one that is not on disk yet."""
    layout, contents, taken = ledger.layout, dict(selection.contents), list[Loose]()
    policy = contents.get(layout.policy) or Content(FILE, approved_content(ledger.view, layout.policy) or b"")
    checkout, waiting = workspace.checkout(selection.contents), list(referrers)
    while waiting or also:
        rules = rules_after(ledger, contents)
        references = References(
            checkout, ledger.state.scope([p for p, one in contents.items() if one], rules)
        )
        loose = [one for one in references.loose(waiting, rules) if not is_generated(one.path)]
        loose, also = [*also, *loose], ()
        if not loose:
            break
        for one in loose:
            if one.path in contents or layout.is_record(one.path):
                message = f"{one.referrer} refers to {one.path}, which cannot be governed"
                raise Refused("ungoverned-reference", message, "take that reference out")
        text = with_governed(
            rules_text(layout.policy, policy.data),
            sorted({one.pattern for one in loose}),
            [one.path for one in loose],
        )
        policy = contents[layout.policy] = policy._replace(data=text.encode())
        waiting = sorted({one.path for one in loose})
        contents |= {path: _content(checkout, workspace, path) for path in waiting}
        taken += loose
    if not taken:
        return selection, []
    _need_no_other_edit_of_the_policy(ledger, selection)
    on_disk = selection.on_disk.union(one.path for one in taken) - {layout.policy}
    return selection._replace(contents=contents, on_disk=on_disk, extends=(layout.policy,)), taken


def drafted_policy(ledger: Ledger, workspace: Workspace, text: str) -> Content:
    """Refused where it waits for approval already, or would overwrite somebody's edit."""
    path = ledger.layout.policy
    approved = ledger.state.approved_at(path).version or ""
    version = version_of(*(policy := Content(mode_of(approved), text.encode())))
    for change in changes_here(ledger, {path}):
        record, name = change.record, change.record.change_id
        if change.is_open and record.files[path].after == version and not is_stale(ledger, record):
            raise Refused("nothing-to-propose", f"{name} proposes this already", f"git chg show {name}")
    if workspace.versions([path])[path] not in (approved, version):
        message = f"{path} has edits that are not approved"
        raise Refused("uncommitted-edits", message, "land them or set them aside, and run this again")
    return policy


def rules_after(ledger: Ledger, contents: dict[str, Content | None]) -> Trust:
    if ledger.layout.policy not in contents:
        return ledger.trust
    return ledger.trust.with_files({path: content and content.data for path, content in contents.items()})


def _content(checkout: Checkout, workspace: Workspace, path: str) -> Content | None:
    return checkout.content(path) or workspace.contents([path])[path]  # That refuses one that is too large.


def _need_no_other_edit_of_the_policy(ledger: Ledger, selection: Selection) -> None:
    path = ledger.layout.policy
    proposed = selection.contents.get(path)
    expected = [ledger.state.approved_at(path).version, *([version_of(*proposed)] if proposed else [])]
    if Workspace(ledger).versions([path])[path] not in expected:
        message = f"this change leads into files that {path} must govern, and that file has other edits"
        raise Refused(
            "ungoverned-reference", message, "add them to `govern` there, and propose it all together"
        )
