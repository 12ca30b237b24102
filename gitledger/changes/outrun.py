"""A merge that outran the witness: the ledger held an approval that the forge had already ended.

Replay lets such a landing stand. The witness records nothing that came after a merge, so what it adds to a
landed change was true at the merge.
"""

from gitledger.gate.branch import BranchRecords
from gitledger.gate.state import Landing
from gitledger.gate.status import judge
from gitledger.gate.trust import Trust
from gitledger.ledger.record import Record
from gitledger.ledger.schema import APPROVED, DISMISSAL
from gitledger.ledger.signers import person

OUTRUN = "before the merge, the forge had a dismissal or a request for changes that was not yet on the ledger"


def was_outrun(change: Record, landing: Landing, records: BranchRecords, rules: Trust) -> bool:
    witnessed = list(filter(rules.is_witnessed, records.responses_to(change.hash))) if rules.witness else []
    dismissed = {person(one.author) for one in witnessed if one.kind == DISMISSAL}
    if not (dismissed or any(one.is_objection for one in witnessed)):
        return False
    verdict = judge(change, records, rules)
    is_gone = bool(dismissed.intersection(landing.witnessed).difference(verdict.standing))
    return verdict.status != APPROVED and (is_gone or any(one in witnessed for one in verdict.objections))
