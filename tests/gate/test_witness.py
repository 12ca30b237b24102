"""What the witness's word is worth."""

import pytest

from gitledger.errors import ChgError
from gitledger.gate.trust import Trust
from gitledger.ledger.layout import PLAIN
from tests.gate.simulator import ALICE, BOB, POLICY, SIGNERS, Branch, owners, policy, signers
from tests.gate.witnessed import ACCOUNTS, HISTORIES, WITNESS, Forged, play, rules


@pytest.mark.parametrize("name", HISTORIES)
def test_whether_a_change_lands(name):
    branch, landed = play(name)
    assert (landed, branch.problems) == (HISTORIES[name][1], [])


def test_a_landing_says_who_was_only_witnessed():
    branch = Forged(need=2)
    branch.decide(ALICE, change := branch.reviewed(by=["alice", "bob"]))
    branch.apply(change)
    landing = branch.events.landings[-1]
    assert (landing.approvers, landing.witnessed) == (("alice", "bob"), ("bob",))


def test_a_dismissal_that_arrives_late_lands_what_waited():
    branch = Forged()
    objection = branch.review("carol", change := branch.reviewed(), "needs_changes")
    assert branch.apply(change) == []
    branch.dismiss(objection)
    assert branch.commit() == [change]


def test_the_witness_counts_from_the_commit_after_an_upgrade():
    branch = Forged.__new__(Forged)
    Branch.__init__(branch)
    change = branch.reviewed()
    upgrade = branch.approved({POLICY: rules()})
    assert branch.apply(upgrade, change) == [upgrade]
    branch.review("carol", change)
    assert branch.commit() == [change]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (rules(), None),
        (rules(witness=BOB), "witness-is-a-person"),
        (rules(reviewers=["@frank"]), "quorum-out-of-reach"),
        (rules(need=5), "quorum-out-of-reach"),
        (rules(owners(["a.md"], ["@frank"]) + "personal_keys = true"), "quorum-out-of-reach"),
        (rules(accounts=ACCOUNTS | {"eve": 2}), "bad-policy"),
        (rules(accounts=ACCOUNTS | {"BOB": 9}), "bad-policy"),
        (rules(accounts=ACCOUNTS | {"eve": '"9"'}), "bad-policy"),
        (rules(accounts=ACCOUNTS | {"eve": -2}), "bad-policy"),
        (rules(accounts=ACCOUNTS | {"*": 9}), "bad-policy"),
        (rules(accounts=ACCOUNTS | {"eve": 0}), "bad-policy"),
        (rules(accounts=ACCOUNTS | {"eve": 2**53}), "bad-policy"),
        (rules(accounts=ACCOUNTS | {"eve": 2**53 - 1}), None),
        (rules(accounts={}).replace("[forge.accounts]", "accounts = 5"), "bad-policy"),
        (rules(carry_approvals="no"), "bad-policy"),
        (rules(unheard_of=1), "policy-unknown-key"),
        (rules(format=2.0), "policy-unknown-key"),
        (rules().replace("kind =", "# kind ="), "bad-policy"),
        (rules().replace("url =", "# url ="), "bad-policy"),
        (rules().replace("gitea", "other"), "bad-policy"),
        (rules().replace("ssh-ed25519 ", "ssh-ed25519 A"), "bad-policy"),
        (rules().replace("witness =", "# witness ="), "bad-policy"),
        (rules(forge="witnesses = 2"), "policy-unknown-key"),
        (rules().replace("format = 2", ""), "policy-unknown-key"),
        (policy(owners(["a.md"], ["bob"]) + "personal_keys = true"), "policy-unknown-key"),
    ],
)
def test_which_rules_can_work(text, code):
    try:
        Trust(PLAIN, "", {POLICY: text, SIGNERS: signers()})
    except ChgError as error:
        assert error.code == code
    else:
        assert code is None


def _witnessed_entries():
    branch = Forged()
    review = branch.review("bob", change := branch.pull({"a.md": "new"}))
    seen = branch.entries[change.hash]["witnessed"]
    records = change, branch.withdraw(WITNESS, change, witnessed=seen), review, branch.dismiss(review)
    return branch, [branch.entries[one.hash] for one in records]


def test_a_witnessed_entry_of_another_form_is_valid_and_claims_nothing():
    branch, entries = _witnessed_entries()
    for place, entry in enumerate(entries):
        fields = {name: entry[name] for name in entry.keys() - {"entry_hash", "signature", "prev_hash"}}
        assert branch.write(WITNESS, fields).pull_number == 1
        seen = fields["witnessed"]
        faults = [{"witnessed": seen | {name: None}} for name in seen]
        own = fields.keys() - {"schema", "entry_type", "joins"} if place > 1 else ()
        for fault in (*faults, *({name: 5} for name in own)):
            assert branch.write(WITNESS, fields | fault).pull_number == 0, fault
