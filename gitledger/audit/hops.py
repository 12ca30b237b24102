"""What stands between an approved file and the agent is approved too: the files it names, and attributes."""

from collections.abc import Iterator

from gitledger.changes.attributes import unapproved_attributes
from gitledger.changes.checkout_paths import Checkout
from gitledger.changes.references import Loose, References, remembered_names
from gitledger.gate.findings import Finding
from gitledger.git.steps import difference
from gitledger.git.view import View
from gitledger.kinds import registry


def new_loose_ends(before: View | None, after: View) -> list[Finding]:
    """What the range leads into or edits. With no `before`, the range starts at the adoption."""
    start = before.tree if before else after.source.store.tree(after.state.adopted_at or None)
    changed = {
        path for path in difference(after.source.store, start, after.tree) if not after.layout.is_record(path)
    }
    if not changed and before and before.state.approved == after.state.approved:
        return []
    found: list[Finding] = []
    if loose := loose_references(after):
        known = {one.path for one in loose_references(before)} if before else {one.path for one in loose}
        found += reference_findings(
            after, [one for one in loose if one.path in changed or one.path not in known]
        )
    if attributes := list(attribute_findings(after)):
        excused = {one.identity for one in attribute_findings(before)} if before else set()
        found += [one for one in attributes if one.path in changed or one.identity not in excused]
    return found


def loose_references(view: View) -> list[Loose]:
    with remembered_names(view.index) as names:
        references = References(Checkout(view.source, view.tree), view.state.scope(), names)
        loose = list(references.loose(_governed(view), view.trust))
    return [one for one in loose if not registry.is_generated(view, one.path)]


def reference_findings(view: View, loose: list[Loose]) -> Iterator[Finding]:
    fix = f"run `git chg propose -m WHY` to govern it, or add it to `exclude` in {view.layout.policy}"
    for referrer, target in dict.fromkeys((one.referrer, one.through) for one in loose):
        message = f"this file refers to {target}, which is not governed"
        yield Finding("ungoverned-reference", message, referrer, fix=fix, object=target)


def attribute_findings(view: View) -> Iterator[Finding]:
    checkout = Checkout(view.source, view.tree)
    for path, affected in unapproved_attributes(view, checkout, _governed(view)).items():
        message = f"this changes what {affected} looks like on disk, without approval"
        yield Finding("unapproved-attributes", message, path, fix="git chg propose -m WHY", object=affected)


def _governed(view: View) -> list[str]:
    scope, tree = view.state.scope(), view.tree
    paths = sorted({*view.state.approved_paths(), *view.state.drift})
    return [path for path in paths if (node := tree.node(path)) and scope.governs(path, node.mode)]
