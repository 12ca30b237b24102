"""The rules in force at one point of history: an approved policy, signer list and seal key."""

from collections.abc import Collection, Mapping
from copy import copy

from gitledger.errors import BadInput, Refused
from gitledger.gate.policy import MAX_POLICY_BYTES, parse_policy
from gitledger.ledger import seal
from gitledger.ledger.layout import Layout
from gitledger.ledger.record import Record
from gitledger.ledger.schema import DECISION
from gitledger.ledger.signers import parse_signers, person
from gitledger.text import decode, with_unix_newlines


class Trust:
    """Can only be made from files that parse and that leave every quorum within reach."""

    def __init__(self, layout: Layout, ledger_id: str, texts: Mapping[str, str]) -> None:
        self.layout = layout
        self.ledger_id = ledger_id
        self.texts = dict(texts)
        for path in (layout.policy, layout.signers):
            if path not in texts:
                raise Refused("rules-missing", f"a ledger cannot do without {path}", f"git restore {path}")
        self.policy = parse_policy(texts[layout.policy])
        self.format = self.policy.format  # The one in force, which lags for the rest of an upgrade's commit.
        self.key_owners = parse_signers(texts[layout.signers])
        self.key_holders = frozenset(self.key_owners.values())
        forge = self.policy.forge
        self.witness = forge.witness if forge else None
        self.account_owners = {number: name for name, number in forge.accounts.items()} if forge else {}
        self.people = self.key_holders.union(self.account_owners.values())
        self.reviewers = self.policy.reviewers & self.people
        self.deciders = self.reviewers.union(*(owners.reviewers for owners in self.policy.owners))
        self.seal_key = seal.key_from_pem(texts.get(layout.seal_key, ""))
        if layout.seal_key in texts and self.seal_key is None:
            raise BadInput(
                "bad-seal-key", f"{layout.seal_key} is not an Ed25519 key in PEM", "git chg signer seal-key"
            )
        self._check_quorums()
        self._check_witness()

    def with_files(self, contents: Mapping[str, bytes | None]) -> "Trust":
        """The rules once these paths are replaced, or deleted where the content is None."""
        texts = dict(self.texts)
        for path, data in contents.items():
            if path not in self.layout.trust_files:
                continue
            if data is None:
                texts.pop(path, None)
            else:
                texts[path] = rules_text(path, data)
        changed = Trust(self.layout, self.ledger_id, texts)
        if changed.policy.format < self.policy.format:
            raise format_lowered(self.policy.format)
        changed.format = self.format
        return changed

    def from_the_next_commit(self) -> "Trust":
        return self if self.format == self.policy.format else Trust(self.layout, self.ledger_id, self.texts)

    @property
    def carries_approvals(self) -> bool:
        return self.format >= 2 and self.policy.carry_approvals

    def deciders_keys(self) -> set[str]:
        """All that can speak for them: their keys, their accounts' numbers and the witness."""
        owners = (*self.key_owners.items(), *self.account_owners.items())
        keys = {str(key) for key, name in owners if name in self.deciders}
        return keys | {self.witness} if self.witness else keys

    def without_keys(self, removed: Collection[str]) -> "Trust":
        """The same quorums, in which these of `deciders_keys` speak for nobody."""
        rules = copy(self)
        rules.key_owners = {key: name for key, name in self.key_owners.items() if key not in removed}
        rules.account_owners = {n: name for n, name in self.account_owners.items() if str(n) not in removed}
        rules.witness = None if self.witness in removed else self.witness
        return rules

    def signer(self, record: Record) -> str | None:
        """The author, if the record belongs to this ledger and was signed with a key of theirs."""
        owner = None if record.is_witnessed_review else self.key_owners.get(record.key)
        return owner if owner == person(record.author) and record.ledger_id == self.ledger_id else None

    def is_witnessed(self, record: Record) -> bool:
        is_ours = record.key == self.witness and record.ledger_id == self.ledger_id
        return is_ours and bool(record.pull) and self.format >= 2

    def speaker(self, record: Record) -> str | None:
        """The signer, or else the author if the witness saw an account act that the policy ties to them."""
        if not self.is_witnessed(record):
            return self.signer(record)
        owner = self.account_owners.get(record.account)
        return owner if owner == person(record.author) else None

    def reviewer(self, record: Record) -> str | None:
        """The signer, if they are a reviewer and no agent wrote the record for them."""
        name = self.signer(record)
        return name if name in self.reviewers and record.agent is None else None

    def is_reviewers_decision(self, record: Record) -> bool:
        """A decision by a reviewer or an owner, which a server keeps from being lost."""
        return record.kind == DECISION and self.speaker(record) in self.deciders

    def same_author(self, one: Record, other: Record) -> bool:
        if one.ledger_id != other.ledger_id:
            return False
        name = self.signer(one)
        return one.key == other.key or (name is not None and name == self.signer(other))

    def _check_quorums(self) -> None:
        add = "add one with `git chg signer add EMAIL PUBKEY_FILE --reviewer`, or ask for fewer"
        quorums = [(max(1, *self.policy.approvals.values()), self.reviewers, "reviewer(s)", add)]
        for owners in self.policy.owners:
            who, fix = f"owner(s) of {owners.paths[0]}", f"edit that [[owners]] table in {self.layout.policy}"
            quorums.append((owners.approvals, owners.reviewers & self.people, who, fix))
        means = "a key or an account" if self.witness else "a key"
        for needed, able, who, fix in quorums:
            if needed > len(able):
                message = f"the policy asks for {needed} approval(s) where {len(able)} {who} have {means}"
                raise Refused("quorum-out-of-reach", message, fix)

    def _check_witness(self) -> None:
        if self.witness in self.key_owners:
            message = (
                f"the witness key is registered to {self.key_owners[self.witness]}, and must be nobody's"
            )
            raise Refused("witness-is-a-person", message, "git chg forge init --new-key")
        groups = {"reviewer": self.reviewers}
        groups |= {
            f"owner of {one.paths[0]}": one.reviewers for one in self.policy.owners if one.personal_keys
        }
        for role, group in groups.items():
            if group.isdisjoint(self.key_holders):
                raise Refused(
                    "quorum-out-of-reach",
                    f"at least one {role} must have a personal key",
                    "add one with `git chg signer add EMAIL PUBKEY_FILE --reviewer`",
                )


def format_lowered(current: int) -> Refused:
    message = f"this ledger has format {current}, and nothing lowers that"
    return Refused("format-lowered", message, f"keep the line `format = {current}` in the policy")


def rules_text(path: str, data: bytes) -> str:
    text = decode(data) if len(data) <= MAX_POLICY_BYTES else None
    if text is None:
        raise BadInput("bad-policy", f"{path} is not text of at most 1 MiB", "save it as UTF-8")
    return with_unix_newlines(text)
