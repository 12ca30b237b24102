"""Histories with a witness, whose last change lands or does not. Some are published in docs/vectors.json.

Alice, Bob and Carol are reviewers, each with a key and an account. Frank is one with only an account.
"""

from gitledger.ledger import schema
from tests.gate.simulator import (
    ALICE,
    BOB,
    CAROL,
    DAVE,
    EVE,
    POLICY,
    SIGNERS,
    TIME,
    Branch,
    Key,
    owners,
    policy,
    signers,
)

WITNESS, NEW_WITNESS = Key("witness"), Key("new witness")
ACCOUNTS = {"alice": 1, "bob": 2, "carol": 3, "dave": 4, "@frank": 6}
REVIEWERS = ["alice", "bob", "carol", "@frank"]
HISTORIES = {}


def rules(tail="", forge="", witness=WITNESS, accounts=ACCOUNTS, **keys):
    table = (
        f'[forge]\nkind = "gitea"\nurl = "https://example.com/a/b"\nwitness = "ssh-ed25519 {witness.base64}"'
    )
    lines = [table, forge, "[forge.accounts]", *(f'"{name}" = {number}' for name, number in accounts.items())]
    return policy("\n".join([tail, *lines]), **{"format": 2, "reviewers": REVIEWERS} | keys)


class Forged(Branch):
    def __init__(self, *arguments, **keys):
        super().__init__(rules(*arguments, **keys))

    def pull(self, edits, author="dave", account=None, key=WITNESS, **fields):
        return self.propose(edits, by=key, proposer=author, witnessed=_seen(author, account), **fields)

    def review(self, name, change, verdict="approved", account=None, key=WITNESS, **fields):
        body = self._decision(name, change, verdict)
        del body["protocol"]
        body |= {"schema": schema.WITNESSED_REVIEW, "entry_type": "witnessed_review"}
        body |= {"ledger_id": self.root.hash, "proposal_hash": change.hash}
        return self.write(key, body | {"witnessed": _seen(name, account) | {"review": "1"}} | fields)

    def dismiss(self, review, key=WITNESS):
        about = {name: getattr(review, name) for name in ("change_id", "proposal_hash", "decision_id")}
        return self.authored(key, schema.DISMISSAL, witnessed=_seen("bob"), rationale=TIME, **about)

    def reviewed(self, edits=None, by=("bob",), **fields):
        change = self.pull(edits or {"a.md": "new"}, **fields)
        for name in by:
            self.review(name, change)
        return change


def _seen(name, account=None):
    number = account or ACCOUNTS.get(name, 99)
    return {"account": number, "login": name, "repository": 7, "pull": 1, "url": "", "commit": "0" * 40}


def _history(expected):
    def register(history=None, *, published=False):
        if history is None:
            return lambda one: register(one, published=published)
        HISTORIES[history.__name__] = (history, expected, published)
        return history

    return register


lands, waits = _history(True), _history(False)


def play(name):
    branches = []

    def start(*arguments, **keys):
        branches.append(Forged(*arguments, **keys))
        return branches[0]

    change = HISTORIES[name][0](start)
    return branches[0], change in branches[0].apply(change)


@lands(published=True)
def a_witnessed_review(start):
    return start().reviewed(by=["@frank"])


@lands
def a_strangers_pull_request_that_a_reviewer_approves(start):
    return start().reviewed(author="@zoe#99")


@waits
def a_strangers_pull_request_where_proposers_must_be_registered(start):
    return start(proposers="registered").reviewed(author="@zoe#99")


@lands
def a_tied_authors_pull_request_where_proposers_must_be_registered(start):
    return start(proposers="registered").reviewed()


@waits
def a_witnessed_review_of_somebody_who_is_no_reviewer(start):
    return start().reviewed(by=["dave"], author="carol")


@waits(published=True)
def a_witnessed_review_under_a_reviewers_name_from_another_account(start):
    branch = start()
    branch.review("bob", change := branch.pull({"a.md": "new"}), account=99)
    return change


@waits
def a_witnessed_review_from_a_reviewers_account_under_another_name(start):
    branch = start()
    branch.review("carol", change := branch.pull({"a.md": "new"}), account=2)
    return change


@waits
def a_witnessed_review_that_a_stranger_signed(start):
    branch = start()
    branch.review("bob", change := branch.pull({"a.md": "new"}), key=EVE)
    return change


@waits(published=True)
def a_witnessed_review_that_the_reviewer_signed(start):
    branch = start()
    branch.review("bob", change := branch.pull({"a.md": "new"}), key=BOB)
    return change


@waits
def a_witnessed_review_from_another_ledger(start):
    branch = start()
    branch.review("bob", change := branch.pull({"a.md": "new"}), ledger_id="0" * 64)
    return change


@waits
def a_witnessed_review_that_an_agent_made(start):
    branch = start()
    branch.review("bob", change := branch.pull({"a.md": "new"}), agent="helper")
    return change


@waits(published=True)
def a_witnessed_review_of_the_wrong_form(start):
    branch = start()
    branch.review("bob", change := branch.pull({"a.md": "new"}), witnessed={"account": 2})
    return change


@waits(published=True)
def an_ordinary_review_that_the_witness_signed(start):
    branch = start()
    branch.decide(WITNESS, change := branch.pull({"a.md": "new"}), decider="bob", witnessed=_seen("bob"))
    return change


@waits(published=True)
def the_authors_witnessed_review(start):
    return start(reviewers=["bob"]).reviewed(author="bob")


@waits
def the_authors_witnessed_review_where_the_proposal_names_somebody_else(start):
    return start().reviewed(author="carol", account=2)


@lands
def the_only_reviewers_pull_request_with_their_own_signature(start):
    branch = start(reviewers=["bob"])
    branch.decide(BOB, change := branch.pull({"a.md": "new"}, "bob"))
    return change


@waits(published=True)
def one_person_with_a_key_and_an_account_where_two_are_needed(start):
    branch = start(need=2)
    branch.decide(BOB, change := branch.reviewed())
    return change


@lands
def one_signed_and_one_witnessed_where_two_are_needed(start):
    branch = start(need=2)
    branch.decide(ALICE, change := branch.reviewed())
    return change


@lands(published=True)
def a_pull_request_by_one_of_the_two_who_are_needed(start):
    return start(need=2, reviewers=["bob", "@frank"]).reviewed(author="@frank")


@lands
def a_pull_request_by_the_only_owner_that_a_reviewer_approves(start):
    return start(owners(["a.md"], ["@frank"])).reviewed(author="@frank")


@waits
def a_pull_request_by_the_only_owner_at_a_delegated_level(start):
    return start(owners(["a.md"], ["@frank"]), need=0).reviewed(by=[], author="@frank")


@waits
def a_pull_request_by_the_only_owner_with_only_their_own_signature(start):
    branch = start(owners(["a.md"], ["carol"]), need=0)
    branch.decide(CAROL, change := branch.pull({"a.md": "new"}, "carol"))
    return change


@lands
def a_signed_proposal_that_also_claims_a_witness_at_a_delegated_level(start):
    return start(need=0).pull({"a.md": "new"}, key=DAVE)


@lands
def a_harmless_change_of_rules_where_only_the_owner_has_an_account(start):
    keys = {"accounts": {"carol": 3}, "reviewers": ["alice", "bob", "carol"]}
    branch = start(carols := owners(["a.md"], ["carol"]), **keys)
    return branch.approved({POLICY: rules(carols + "# A comment.", **keys)})


@waits
def a_pull_request_without_the_owner(start):
    return start(owners(["a.md"], ["@frank"])).reviewed()


@lands(published=True)
def a_tied_authors_pull_request_at_a_delegated_level(start):
    return start(need=0).reviewed(by=[])


@waits(published=True)
def a_strangers_pull_request_at_a_delegated_level(start):
    return start(need=0).reviewed(by=[], author="@zoe#99")


@waits
def a_pull_request_at_a_delegated_level_that_needs_keys(start):
    return start(forge='personal_keys_from = "none"', need=0).reviewed(by=[])


@waits(published=True)
def a_dismissed_approval(start):
    branch = start()
    branch.dismiss(branch.review("bob", change := branch.pull({"a.md": "new"})))
    return change


@lands
def an_approval_that_a_stranger_dismissed(start):
    branch = start()
    branch.dismiss(branch.review("bob", change := branch.pull({"a.md": "new"})), EVE)
    return change


@waits
def a_witnessed_request_for_changes(start):
    branch = start()
    branch.review("carol", change := branch.reviewed(), "needs_changes")
    return change


@lands(published=True)
def a_dismissed_request_for_changes(start):
    branch = start()
    branch.dismiss(branch.review("carol", change := branch.reviewed(), "needs_changes"))
    return change


@waits
def a_signed_rejection_that_the_witness_dismisses(start):
    branch = start()
    branch.dismiss(branch.decide(CAROL, change := branch.reviewed(), "rejected"))
    return change


@waits(published=True)
def a_signed_rejection_and_then_a_witnessed_approval(start):
    branch = start()
    branch.decide(BOB, change := branch.pull({"a.md": "new"}), "rejected")
    branch.review("bob", change)
    return change


@lands
def a_witnessed_request_for_changes_and_then_a_signed_approval(start):
    branch = start()
    branch.review("bob", change := branch.pull({"a.md": "new"}), "needs_changes")
    branch.decide(BOB, change)
    return change


@waits
def bytes_rejected_with_a_key_and_then_approved_on_the_forge(start):
    branch = start()
    branch.decide(BOB, branch.propose({"a.md": "new"}), "rejected")
    return branch.reviewed()


@waits
def a_new_push_that_another_reviewer_approves_after_a_request_for_changes(start):
    branch = start()
    branch.review("carol", first := branch.pull({"a.md": "no"}), "needs_changes")
    return branch.reviewed(replaces=first.hash)


@lands
def a_new_push_that_the_objector_approves(start):
    branch = start()
    branch.review("bob", first := branch.pull({"a.md": "no"}), "needs_changes")
    return branch.reviewed(replaces=first.hash)


@lands(published=True)
def the_objectors_own_pull_request_with_the_same_bytes(start):
    branch = start()
    branch.review("carol", branch.pull({"a.md": "new"}), "needs_changes")
    return branch.reviewed(author="carol")


@waits(published=True)
def a_strangers_pull_request_under_the_name_of_the_sole_owner(start):
    return start(owners(["a.md"], ["carol"])).reviewed(author="carol", account=99)


@waits(published=True)
def the_same_bytes_from_a_stranger_who_claims_the_objectors_name(start):
    branch = start()
    branch.review("carol", branch.pull({"a.md": "new"}), "needs_changes")
    return branch.approved({"a.md": "new"}, by=EVE, proposer="carol")


@lands(published=True)
def a_signed_proposal_that_the_witness_withdraws(start):
    branch = start()
    branch.withdraw(
        WITNESS, change := branch.approved({"a.md": "new"}), author="dave", witnessed=_seen("dave")
    )
    return change


@waits
def a_pull_request_that_was_closed(start):
    branch = start()
    branch.withdraw(WITNESS, change := branch.reviewed(), author="dave", witnessed=_seen("dave"))
    return change


def _risky(branch, level):
    return branch.reviewed(risk_level=level)


@lands
def a_level_below_the_one_that_needs_keys(start):
    return _risky(start(forge='personal_keys_from = "high"'), "medium")


@waits(published=True)
def a_level_that_needs_keys(start):
    return _risky(start(forge='personal_keys_from = "high"'), "high")


@lands
def a_level_that_needs_keys_with_a_signature_before_the_witnessed_review(start):
    branch = start(forge='personal_keys_from = "high"')
    branch.decide(BOB, change := branch.pull({"a.md": "new"}, risk_level="high"))
    branch.review("bob", change)
    return change


@lands(published=True)
def a_level_that_needs_two_with_the_one_key_that_there_is(start):
    branch = start(forge='personal_keys_from = "none"', need=2, reviewers=["alice", "@frank"])
    branch.decide(ALICE, change := branch.reviewed(by=["@frank"]))
    return change


@waits
def a_level_that_needs_two_with_only_the_one_key(start):
    branch = start(forge='personal_keys_from = "none"', need=2, reviewers=["alice", "@frank"])
    branch.decide(ALICE, change := branch.reviewed(by=[]))
    return change


@waits
def owners_who_need_keys(start):
    return start(owners(["a.md"], ["bob"]) + "personal_keys = true").reviewed()


@lands
def owners_who_need_keys_and_signed(start):
    branch = start(owners(["a.md"], ["bob"]) + "personal_keys = true")
    branch.decide(BOB, change := branch.reviewed())
    return change


@waits(published=True)
def a_change_of_rules_with_every_witnessed_approval(start):
    return start().reviewed({SIGNERS: signers() + EVE.line}, REVIEWERS)


@lands
def a_change_of_rules_where_the_policy_lets_the_witness_speak(start):
    return start(forge="personal_keys_for_rules = false").reviewed({SIGNERS: signers() + EVE.line})


@lands(published=True)
def a_witnessed_change_that_only_governs_more(start):
    return start().reviewed({POLICY: rules(govern=["*.md", "/prompts/", ".claude/rules/"]), "a.md": "new"})


@waits
def a_witnessed_change_that_governs_more_and_less(start):
    return start().reviewed({POLICY: rules(govern=["*.md", "/prompts/", ".claude/rules/", "!b.md"])})


@waits
def a_witnessed_change_that_puts_a_negation_last(start):
    return start(govern=["!b.md", "*.md"]).reviewed({POLICY: rules(govern=["*.md", "!b.md"])})


@waits
def a_witnessed_change_that_governs_more_and_adds_an_account(start):
    more = rules(govern=["*.md", ".claude/rules/", "/prompts/"], accounts=ACCOUNTS | {"eve": 5})
    return start().reviewed({POLICY: more})


@waits
def a_witnessed_change_that_governs_more_and_adds_a_key(start):
    more = rules(govern=["*.md", ".claude/rules/", "/prompts/"])
    return start().reviewed({POLICY: more, SIGNERS: signers() + EVE.line})


@waits
def a_witnessed_recovery(start):
    return start(forge="personal_keys_for_rules = false").reviewed(excuses=[])


@lands(published=True)
def a_new_witness_from_the_one_key_holder_against_the_old_one(start):
    keys = {"need": 2, "reviewers": ["alice", "@frank"]}
    branch = start(franks := owners(["a.md"], ["@frank"]), **keys)
    change = branch.approved({POLICY: rules(franks, witness=NEW_WITNESS, **keys)}, by=ALICE)
    branch.review("@frank", change, "needs_changes")
    branch.review("@frank", branch.pull({POLICY: branch._edits[change.hash][POLICY]}), "needs_changes")
    return change


def _an_edit_beside_a_rule_change(start):
    branch = start(need=2, reviewers=["alice", "@frank"])
    return branch, branch.approved({SIGNERS: signers() + "# A comment.\n", "a.md": "new"})


@waits(published=True)
def an_edit_that_rides_on_a_rule_change_by_the_one_key_holder(start):
    return _an_edit_beside_a_rule_change(start)[1]


@lands
def an_edit_beside_a_rule_change_with_its_ordinary_quorum(start):
    branch, change = _an_edit_beside_a_rule_change(start)
    branch.review("@frank", change)
    return change


@lands
def an_admission_by_the_one_key_holder(start):
    branch = start(reviewers=["alice", "@frank"])
    return branch.approved({}, by=ALICE, admits=[branch.authored(DAVE, "git-chg.memory/1").hash])


@waits
def a_change_of_rules_that_its_proposer_approves_among_several_key_holders(start):
    return start().approved({POLICY: rules(witness=NEW_WITNESS)}, by=ALICE)


@waits
def a_review_by_a_witness_that_was_replaced(start):
    branch = start()
    change = branch.reviewed()
    branch.land({POLICY: rules(witness=NEW_WITNESS)})
    return change


@waits(published=True)
def another_account_for_an_owner_without_them(start):
    branch = start(carols := owners(["a.md"], ["carol"]))
    return branch.approved({POLICY: rules(carols, accounts=ACCOUNTS | {"carol": 5})})


@waits
def a_new_witness_without_an_owner_who_has_a_key(start):
    branch = start(carols := owners(["a.md"], ["carol"]))
    return branch.approved({POLICY: rules(carols, witness=NEW_WITNESS)})


@waits
def dropping_a_keyless_owner_without_every_key_holder(start):
    return start(owners(["a.md"], ["@frank"])).approved({POLICY: rules()}, [ALICE, BOB])


@lands
def dropping_a_keyless_owner_with_every_key_holder(start):
    return start(owners(["a.md"], ["@frank"])).approved({POLICY: rules()}, [ALICE, BOB, CAROL])


@waits
def no_longer_needing_an_owners_key_without_them(start):
    carols = owners(["a.md"], ["carol"])
    return start(carols + "personal_keys = true").approved({POLICY: rules(carols)})
