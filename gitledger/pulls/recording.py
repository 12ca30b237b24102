"""The witness's entries about one pull request: those that the branch holds, and the writing of new ones."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from gitledger.changes.contents import Content
from gitledger.changes.draft import Details, add_proposal
from gitledger.errors import Refused
from gitledger.forges.model import Account, Pull, Review
from gitledger.gate.reviews import dismissed_among
from gitledger.gate.status import REPLACED, WITHDRAWN, judge
from gitledger.git.writer import Write
from gitledger.kinds import registry
from gitledger.ledger import schema
from gitledger.ledger.canonical import Json
from gitledger.ledger.entry import new_id, now
from gitledger.ledger.record import Record, pull_name
from gitledger.ledger.versions import Version, version_of, version_to_json
from gitledger.reader.reading import Reader
from gitledger.scan.model import storable
from gitledger.scan.secrets import mask_secrets
from gitledger.text import shortened

_LONGEST_REASON = 2000
_ABOUT_FILES = (
    schema.PROPOSAL,
    schema.DECISION,
    schema.DISMISSAL,
    schema.WITHDRAWAL,
    schema.JOIN,
    schema.SEAL,
)


class Drafted(NamedTuple):
    change: Record
    write: Write  # It is recorded only if this becomes the recorder's.


class Recorder:
    def __init__(self, write: Write, pull: Pull, reader: Reader | None = None) -> None:
        self.write, self._pull, self._reader = write, pull, reader
        self.view, self.trust = write.ledger.view, write.ledger.trust
        held = list(filter(self.trust.is_witnessed, self.view.about_pull(name_of(pull))))
        self.proposals = sorted((one for one in held if one.kind == schema.PROPOSAL), key=_age)
        reviews = {one.hash: one for one in held if one.is_witnessed_review}
        self._seen = {name: self.view.entry(one)["witnessed"] for name, one in reviews.items()}
        dismissed = dismissed_among(held, self.trust)
        kept = [
            one for one in reviews.values() if one.decision_id not in dismissed and self.trust.speaker(one)
        ]
        self.live = [one for one in kept if not self.view.landing(one.proposal_hash)]
        self.landed = [one for one in kept if one not in self.live]

    @property
    def reviewed_commits(self) -> dict[str, str]:
        """By the forge's id of each review."""
        return {seen["review"]: seen["commit"] for seen in self._seen.values()}

    def review_id(self, recorded: Record) -> str:
        return str(self._seen[recorded.hash]["review"])

    def open_proposals(self) -> list[Record]:
        """Oldest first."""
        waiting = [one for one in self.proposals if not self.view.landing(one.hash)]
        return [one for one in waiting if not self._has_ended(one)]

    def propose(
        self,
        contents: Mapping[str, Content | None],
        builds_on: Mapping[str, Record],
        drafts: Mapping[str, set[Version]],
        needs_a_person: bool,
    ) -> Drafted:
        pull, write = self._pull, self.write.fork()
        seen = self._seen_of(pull.author, pull.url, pull.head)
        if drafts:
            seen["drafts"] = {
                path: [version_to_json(one) for one in sorted(versions, key=str)]
                for path, versions in drafts.items()
            }
        fields: Json = {"proposer": self._name_of(pull.author), "witnessed": seen}
        # Even one that was withdrawn, so that a request for changes outlasts closing and reopening.
        if earlier := [one for one in self.proposals if not self.view.landing(one.hash)]:
            fields["replaces"] = earlier[-1].hash
        if undone := self._undone_by(contents):
            fields["reverts"] = undone.hash
        why = _reason(f"{pull.title}\n\n{pull.body}") or f"Pull request {pull.number}"
        if needs_a_person:
            fields["review_flags"] = ["Somebody other than its author pushed some of these edits."]
        details = Details(why, registry.annotate, fields=fields, reader=self._reader)
        entry = add_proposal(write, contents, details, builds_on)
        return Drafted(write.added[entry["entry_hash"]], write)

    def add_review(self, change: Record, review: Review) -> None:
        self.write.bring([change.hash])
        entry = self.write.add(
            {
                "schema": schema.WITNESSED_REVIEW,
                "entry_type": "witnessed_review",
                "change_id": change.change_id,
                "proposal_hash": change.hash,
                "decision_id": new_id("dec"),
                "decider": self._name_of(review.account),
                "decided_at": review.time,
                "decision": review.decision,
                "rationale": _reason(review.body),
                "witnessed": self._seen_of(review.account, review.url or self._pull.url, review.commit)
                | {"review": review.id},
            }
        )
        self._seen[entry["entry_hash"]] = entry["witnessed"]
        self.live.append(self.write.added[entry["entry_hash"]])

    def dismiss(self, review: Record, why: str) -> None:
        about = {name: getattr(review, name) for name in ("change_id", "proposal_hash", "decision_id")}
        fields = {"author": review.author, "rationale": why, "witnessed": self._seen[review.hash]}
        self._add(schema.DISMISSAL, "dismissal", about | fields)
        self.live.remove(review)

    def withdraw(self, change: Record, why: str) -> None:
        seen = self._seen_of(self._pull.author, self._pull.url, self._pull.head)
        about = {"change_id": change.change_id, "proposal_hash": change.hash}
        fields = {"author": change.author, "rationale": why, "witnessed": seen}
        self._add(schema.WITHDRAWAL, "withdrawal", about | fields)

    def can_bring(self, record: Record) -> bool:
        """Not if it leads to an entry that could take effect before the merge."""
        with suppress(Refused):
            brought = self.write.fork().bring([record.hash])
            return all(one.kind in _ABOUT_FILES and not (one.is_recovery or one.admits) for one in brought)
        return False

    def _add(self, kind: str, entry_type: str, fields: Json) -> None:
        self.write.add({"schema": kind, "entry_type": entry_type, "created_at": now(), **fields})

    def _has_ended(self, change: Record) -> bool:
        return judge(change, self.view, self.trust).status in (WITHDRAWN, REPLACED)

    def _name_of(self, account: Account) -> str:
        """Somebody else may take a login later, so a stranger's has its number."""
        return self.trust.account_owners.get(account.id) or storable(f"@{account.login}#{account.id}")

    def _seen_of(self, account: Account, url: str, commit: str) -> Json:
        where = {"repository": self._pull.repository.id, "pull": self._pull.number}
        texts = {"login": storable(account.login), "url": storable(url), "commit": commit}
        return {"account": account.id, **where, **texts}

    def _undone_by(self, contents: Mapping[str, Content | None]) -> Record | None:
        setters = {self.view.state.approved_at(path).set_by for path in contents}
        setter = self.view.get(setters.pop()) if len(setters) == 1 else None
        earlier = {path: file.before for path, file in setter.files.items()} if setter else {}
        return setter if earlier == versions_of(contents) else None


def name_of(pull: Pull) -> str:
    return pull_name(pull.repository.id, pull.number)


def versions_of(contents: Mapping[str, Content | None]) -> dict[str, Version]:
    return {path: content and version_of(*content) for path, content in contents.items()}


def _age(change: Record) -> str:
    return change.change_id


def _reason(text: str) -> str:
    return shortened(mask_secrets(storable(text)).strip(), _LONGEST_REASON)
