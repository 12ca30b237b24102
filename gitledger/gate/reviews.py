"""Which decisions on a change count, and which of them stand. This is the same in both formats."""

from collections.abc import Iterator

from gitledger.gate.quorums import Say
from gitledger.gate.records import Records
from gitledger.gate.trust import Trust
from gitledger.ledger import schema
from gitledger.ledger.chain import ancestors_since
from gitledger.ledger.record import Record

Signed = list[tuple[str, Record]]  # Each with the person who signed it.


def signed_decisions(change: Record, records: Records, trust: Trust) -> Signed:
    """Those that a registered person made in person."""
    return [
        (name, record)
        for record in records.responses_to(change.hash)
        if record.kind == schema.DECISION
        and record.change_id == change.change_id
        and record.agent is None
        and (name := trust.signer(record)) is not None
    ]


def standing_decisions(change: Record, records: Records, trust: Trust, say: Say) -> dict[str, Record]:
    decisions = [pair for pair in signed_decisions(change, records, trust) if pair[0] in say.deciders]
    replaced = _replaced(change, decisions, records, say.proposer)
    live = [pair for pair in decisions if pair[1].hash not in replaced]
    # Among one person's concurrent decisions, the most restrictive is written last, and stands.
    return dict(sorted(live, key=lambda pair: (schema.DECISIONS.index(pair[1].decision), pair[1].hash)))


def replaced_by(change: Record, records: Records, trust: Trust) -> Iterator[Record]:
    """The same author's earlier proposals that this one replaces, directly or in turn. Newest first."""
    while (earlier := records.get(change.replaces)) and trust.same_author(earlier, change):
        yield (change := earlier)


def _replaced(change: Record, decisions: Signed, records: Records, proposer: str) -> set[str]:
    replaced: set[str] = set()
    for name, later in decisions:
        superseded = later.supersedes if name != proposer else ""
        targets = {
            earlier.hash
            for other, earlier in decisions
            if earlier is not later and (other == name or earlier.decision_id == superseded)
        }
        if targets:
            replaced |= targets & ancestors_since([later], change.hash, records.get)
    return replaced
