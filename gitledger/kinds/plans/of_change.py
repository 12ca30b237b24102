"""The impact of a recorded change, among the files of the present branch."""

from gitledger.changes.contents import edits_of
from gitledger.errors import BadInput
from gitledger.git.ledger import Ledger
from gitledger.kinds.plans.explore import Impact, describe_walks, impact_of_edit
from gitledger.kinds.plans.trees import committed_files
from gitledger.ledger.record import Record


def impact_of_change(ledger: Ledger, change: Record) -> Impact | None:
    """None for a change without files. Broken specs give a question: a reviewer still needs the diff."""
    if not change.files:
        return None
    edits = [
        edit
        for edit in edits_of(ledger.view, ledger.everywhere, change)
        if not ledger.layout.holds_rules(edit.path)
    ]
    files = committed_files(ledger.view)
    before = files.with_contents((edit.path, edit.before) for edit in edits)
    after = files.with_contents((edit.path, edit.after) for edit in edits)
    try:
        return impact_of_edit(before, after, [edit.path for edit in edits])
    except BadInput as error:
        return describe_walks([]) | {"openQuestions": [f"The impact is unknown: {error.message}"]}
