"""No dead ends: a proposal that excuses what cannot be mended, and a new root for when no quorum is left."""

from collections.abc import Sequence

from gitledger.changes.adopt import adoption_fields, key_files, reviewer_names
from gitledger.changes.contents import Content
from gitledger.changes.draft import Details, add_proposal, need_reason
from gitledger.changes.lineage import fork_between, records_left_behind
from gitledger.changes.pending import refuse_overwriting
from gitledger.changes.scrubs import named_result
from gitledger.errors import Refused
from gitledger.gate.custody import ALTERED, MISSING
from gitledger.gate.findings import Finding
from gitledger.gate.trust import Trust
from gitledger.git.ledger import Ledger
from gitledger.git.source import too_large
from gitledger.git.view import View
from gitledger.git.writer import Write, signed_entry
from gitledger.ledger.canonical import Json
from gitledger.ledger.record import Excuse
from gitledger.ledger.schema import RISK_LEVELS
from gitledger.ledger.signers import person
from gitledger.ledger.versions import FILE, version_of
from gitledger.scan.model import Flag
from gitledger.text import plural


def recover(
    write: Write,
    details: Details,
    replaced_tip: str | None,
    also: Sequence[Finding],
    generated: Sequence[str],
) -> Json:
    """Proposes to excuse every problem with the records, and to approve the governed files as committed."""
    ledger = write.ledger
    problems = [*ledger.state.custody.problems(), *also]
    contents = {path: _committed(ledger, path) for path in ledger.state.drift}
    explained, result = {problem.path for problem in problems}, []
    if old := _replaced_history(ledger, replaced_tip, explained):
        left = [path for path in records_left_behind(old, ledger.view) if path not in explained]
        problems += [Finding(MISSING, "", path) for path in left]
        versions = {path: content and version_of(*content) for path, content in contents.items()}
        result = named_result(old, ledger.first_parent_view, versions, generated)
    if not (problems or result or contents):
        raise Refused("nothing-to-recover", "this branch has no problem to excuse", "git chg verify")
    for problem in problems:
        if problem.code == ALTERED:
            write.restore(problem.path)
    excuses = [one._asdict() for one in (*(Excuse(*problem.identity) for problem in problems), *result)]
    summary = f"excuses {plural(len(problems) + bool(result), 'problem')}"
    title = "Recovery of the ledger"
    flag = Flag("CHG-LG-001", "ledger", "critical", title, summary, None, ledger.layout.ledger, None)
    details = details._replace(
        change_type="policy_change",
        fields={"excuses": excuses, "target": f"recovery: {summary}"},
        flags=(flag,),
    )
    entry = add_proposal(write, contents, details)
    write.commit(f"Propose {entry['change_id']}: {entry['target']}", entry["rationale"])
    return entry


def start_new_root(
    write: Write, why: str, reviewers: Sequence[tuple[str, str]], agent: str | None = None
) -> Json:
    """Keeps the approved policy, but with the caller and `reviewers` as the only signers."""
    ledger, identity = write.ledger, write.identity
    layout, reason = ledger.layout, need_reason(why)
    policy = _handed_over(ledger.trust.texts[layout.policy], reviewer_names(identity, reviewers))
    trust = Trust(layout, "", {layout.policy: policy, **key_files(layout, identity, reviewers)})
    refuse_overwriting(ledger, {path: Content(FILE, text.encode()) for path, text in trust.texts.items()})
    scope = ledger.state.scope()
    nodes = ledger.view.tree.walk(skip=layout.record_folders)
    governed = {
        path: node for path, node in nodes if scope.governs(path, node.mode) and path not in trust.texts
    }
    fields = adoption_fields(ledger.source, identity, trust, governed, agent)
    fields["previous"] = {"ledger_id": ledger.trust.ledger_id, "reason": reason}
    entry = signed_entry(fields, write.tips, identity)
    write.store(entry)
    for path, text in trust.texts.items():
        write.put(path, text.encode())
    write.commit("Start a new root for the git chg ledger", reason)
    return entry


def _handed_over(policy: str, names: list[str]) -> str:
    """Quorums that the new reviewers could not reach are lowered, and owners who are gone are replaced."""
    import tomlkit

    document = tomlkit.parse(policy)
    document["reviewers"] = names
    approvals = document.get("approvals", {})
    for level in RISK_LEVELS:
        if approvals.get(level, 1) > len(names):
            approvals[level] = len(names)
    for owners in document.get("owners", []):
        remaining = [name for name in names if person(name) in map(person, owners.get("reviewers", []))]
        owners["reviewers"] = remaining or names
        owners["approvals"] = min(owners.get("approvals", 1), len(remaining or names))
    return tomlkit.dumps(document)


def _committed(ledger: Ledger, path: str) -> Content | None:
    node = ledger.view.tree.node(path)
    if node and ledger.source.is_oversize(node):
        raise too_large(path)
    return node and Content(node.mode, ledger.source.content(node))


def _replaced_history(ledger: Ledger, named_tip: str | None, explained: set[str]) -> View | None:
    """Unless a tip is named, the upstream counts only where it is not simply ahead of this branch."""
    upstream = ledger.upstream
    old_tip = ledger.repo.commit(named_tip) if named_tip else upstream and upstream.commit
    old = ledger.history.at(old_tip) if old_tip else None
    shared = old and ledger.repo.merge_base(old.commit, ledger.commit)
    if old is None or shared == old.commit or (shared == ledger.commit and not named_tip):
        return None
    left = [path for path in records_left_behind(old, ledger.view) if path not in explained]
    if not named_tip and (left or not fork_between(ledger.history, old.commit, ledger.commit).left_out):
        return None
    return old
