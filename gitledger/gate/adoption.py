"""Rule 1 of replay: which adoption a branch starts from."""

from collections.abc import Iterable

from gitledger.errors import ChgError
from gitledger.gate.findings import Finding
from gitledger.gate.sources import Objects, Step
from gitledger.gate.state import Approved, State
from gitledger.gate.trust import Trust, rules_text
from gitledger.ledger.layout import LAYOUTS, Layout
from gitledger.ledger.record import Record
from gitledger.ledger.schema import ADOPTION, RISK_LEVELS, InvalidRecord
from gitledger.ledger.signers import person

_ENTRY_FOLDERS = tuple(layout.entries for layout in LAYOUTS.values())


def first_adoption(step: Step, objects: Objects) -> State | list[Finding]:
    """The state that an arriving adoption starts, or why what arrived is none."""
    adoptions, faults = [], []
    for path, (_, node) in step.changes.items():
        if node is None or not path.startswith(_ENTRY_FOLDERS):
            continue
        layout = next(layout for layout in LAYOUTS.values() if path.startswith(layout.entries))
        if layout.named_hash(path) is None:
            continue  # Before adoption, the folder may be the project's own.
        try:
            record = objects.record(layout, path, node)
        except InvalidRecord as error:
            fix = "drop the commit, and run `git chg init` again"
            faults.append(
                Finding(error.code, f"this record {error.reason}", path, step.commit, fix, node.oid)
            )
        else:
            if record and record.kind == ADOPTION:
                adoptions.append((layout, record))
    started = start_from(adoptions, step, objects)
    return started if isinstance(started, State) else faults + started


def start_from(
    adoptions: Iterable[tuple[Layout, Record]], step: Step, objects: Objects
) -> State | list[Finding]:
    """Of several at once, the one whose policy and keys are the tree's; ties go to the lowest hash."""

    def differences(candidate: tuple[Layout, Record]) -> tuple[list[bool], str]:
        layout, adoption = candidate
        differs = []
        for path in layout.trust_files:
            node = step.tree.node(path)
            in_tree = objects.version(node) if node else None
            differs.append(in_tree != adoption.baseline.get(path))
        return differs, adoption.hash

    chosen = min(adoptions, key=differences, default=None)
    if chosen is None:
        return []
    layout, adoption = chosen
    try:
        return _initial_state(layout, adoption, step.commit)
    except ChgError as error:
        message = f"this adoption cannot be used: {error.message}"
        return [Finding(error.code, message, layout.entry_path(adoption.hash), step.commit, error.fix)]


def _initial_state(layout: Layout, adoption: Record, commit: str) -> State:
    texts = {
        path: rules_text(path, text.encode())
        for path, text in adoption.trust_files.items()
        if path in layout.trust_files
    }
    trust = Trust(layout, adoption.hash, texts)
    baseline = {path: Approved(version, adoption.hash) for path, version in adoption.baseline.items()}
    delegated = [level for level in RISK_LEVELS if not trust.policy.approvals[level]]
    state = State(trust, commit, baseline, delegations=dict.fromkeys(delegated, (person(adoption.author),)))
    if adoption.previous_root:
        state.earlier_roots.append(adoption.previous_root)
    return state
