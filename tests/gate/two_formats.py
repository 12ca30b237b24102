"""Histories whose last change lands in one format and not in the other, or in both, or in neither.

Each takes `start`, which makes a branch from the keys of a policy, and returns that change. Some of them are
published in docs/vectors.json, which `python -m tests.gate.two_formats` writes again.
"""

import json
from pathlib import Path

from gitledger.ledger.versions import SYMLINK
from tests.gate import witnessed
from tests.gate.simulator import (
    ALICE,
    BOB,
    CAROL,
    DAVE,
    EVE,
    POLICY,
    SIGNERS,
    Branch,
    Key,
    owners,
    policy,
    signers,
)

VECTORS = Path(__file__).parents[2] / "docs/vectors.json"
HISTORIES = {}
CAROLS = owners(["pay/"], ["carol"])
NEW_BOB, NEW_CAROL = Key("new bob", "bob"), Key("new carol", "carol")


def lands_in(*formats, published=False):
    def register(history):
        HISTORIES[history.__name__] = (history, formats, published)
        return history

    return register


def play(name, number):
    """The branch after its last commit, and whether the last change landed there."""
    branches = []

    def start(*tail, **keys):
        keys |= {"format": number} if number > 1 else {}
        branches.append(Branch(policy(*tail, **keys)))
        return branches[0]

    change = HISTORIES[name][0](start)
    return branches[0], change in branches[0].apply(change)


def _rejected(branch, edits, verdict="rejected"):
    change = branch.propose(edits)
    return change, branch.decide(BOB, change, verdict)


def _edited(branch, old, new):
    assert old in branch.files[POLICY]
    return {POLICY: branch.files[POLICY].replace(old, new)}


def _plan(branch, scope):
    draft = branch.authored(DAVE, "git-chg.plan/1", plan={"scopePaths": scope})
    return branch.approved({}, submits_plan=draft.hash)


@lands_in(1, published=True)
def a_replacement_of_a_rejected_change(start):
    branch = start()
    first, _ = _rejected(branch, {"a.md": "no"})
    return branch.approved({"a.md": "no."}, replaces=first.hash)


@lands_in(1)
def a_replacement_of_a_replacement(start):
    branch = start()
    first, _ = _rejected(branch, {"a.md": "no"}, "needs_changes")
    second = branch.propose({"a.md": "no."}, replaces=first.hash)
    return branch.approved({"a.md": "no.."}, replaces=second.hash)


@lands_in(1, 2)
def a_replacement_that_the_objector_approves(start):
    branch = start()
    first, _ = _rejected(branch, {"a.md": "no"})
    return branch.approved({"a.md": "yes"}, [BOB], replaces=first.hash)


@lands_in(1)
def an_approval_that_the_objector_gave_before_the_objection(start):
    branch = start()
    first = branch.propose({"a.md": "no"})
    second = branch.approved({"a.md": "no."}, [BOB], replaces=first.hash)
    branch.decide(BOB, first, "rejected")
    return second


@lands_in(1, 2, published=True)
def an_objection_that_another_reviewer_supersedes(start):
    branch = start()
    first, objection = _rejected(branch, {"a.md": "no"})
    second = branch.propose({"a.md": "no."}, replaces=first.hash)
    branch.decide(ALICE, second, supersedes=objection.decision_id)
    return second


@lands_in(1, 2, published=True)
def an_answer_that_no_longer_stands(start):
    branch = start()
    first, _ = _rejected(branch, {"a.md": "no"})
    second = branch.approved({"a.md": "no."}, [BOB], replaces=first.hash)
    second_thought = branch.decide(BOB, second, "needs_changes")
    branch.decide(ALICE, second, supersedes=second_thought.decision_id)
    return second


@lands_in(1)
def an_objection_that_the_proposer_supersedes(start):
    branch = start()
    _, objection = _rejected(branch, {"a.md": "no"})
    second = branch.approved({"a.md": "no"}, by=CAROL)
    branch.decide(CAROL, second, supersedes=objection.decision_id)
    return second


@lands_in(1, published=True)
def rejected_bytes_from_another_author_at_another_path(start):
    branch = start()
    _rejected(branch, {"a.md": "no"})
    return branch.approved({"b.md": "no"}, by=EVE)


@lands_in(1, 2, published=True)
def a_copy_of_approved_bytes_that_a_rejected_change_also_copied(start):
    branch = start()
    _rejected(branch, {"one/LICENCE.md": "a0", "one/SKILL.md": "no"})
    return branch.approved({"two/LICENCE.md": "a0", "two/SKILL.md": "yes"})


@lands_in(1, published=True)
def the_same_copy_of_approved_bytes_as_was_rejected(start):
    branch = start()
    _rejected(branch, {"b.md": "a0"})
    return branch.approved({"b.md": "a0"})


@lands_in(1, 2)
def a_deletion_of_another_file_than_the_one_rejected(start):
    branch = start()
    _rejected(branch, {"a.md": None})
    return branch.approved({"b.md": None})


@lands_in(1, 2)
def bytes_that_only_a_stranger_rejected(start):
    branch = start()
    branch.decide(EVE, branch.propose({"a.md": "no"}), "rejected")
    return branch.approved({"a.md": "no"})


@lands_in(1, published=True)
def delegation_on_a_path_with_an_open_objection(start):
    branch = start(need=0)
    _rejected(branch, {"a.md": "no"})
    return branch.propose({"a.md": "other"})


@lands_in(1, 2)
def delegation_on_another_path(start):
    branch = start(need=0)
    _rejected(branch, {"a.md": "no"})
    return branch.propose({"b.md": "other"})


@lands_in(1)
def delegation_after_a_landing_that_did_not_answer(start):
    branch = start(need=0)
    _rejected(branch, {"a.md": "no"})
    branch.land({"a.md": "other"})
    return branch.propose({"a.md": "more"})


@lands_in(1, 2)
def delegation_after_a_landing_that_answered(start):
    branch = start(need=0)
    _rejected(branch, {"a.md": "no"})
    branch.land({"a.md": "other"}, approvers=[BOB])
    return branch.propose({"a.md": "more"})


@lands_in(1)
def delegation_of_a_change_with_review_flags(start):
    return start(need=0).propose({"a.md": "a1"}, review_flags=["a new capability"])


@lands_in(2, published=True)
def a_removal_that_the_removed_reviewer_rejects(start):
    branch = start()
    removal = branch.approved({SIGNERS: signers(ALICE, CAROL, DAVE)})
    branch.decide(BOB, removal, "rejected")
    return removal


@lands_in()
def a_removal_that_another_reviewer_rejects(start):
    branch = start()
    removal = branch.approved({SIGNERS: signers(ALICE, CAROL, DAVE)})
    branch.decide(CAROL, removal, "rejected")
    return removal


@lands_in(1, published=True)
def excluding_an_owners_folder_without_the_owner(start):
    branch = start(CAROLS, exclude=[])
    return branch.approved(_edited(branch, "exclude = []", 'exclude = ["pay/"]'))


@lands_in(1, 2)
def excluding_an_owners_folder_with_the_owner(start):
    branch = start(CAROLS, exclude=[])
    return branch.approved(_edited(branch, "exclude = []", 'exclude = ["pay/"]'), [CAROL])


@lands_in(1, published=True)
def excluding_files_that_an_owner_may_have_later(start):
    branch = start(CAROLS, exclude=[])
    return branch.approved(_edited(branch, "exclude = []", 'exclude = ["draft-*"]'))


@lands_in(1, 2)
def excluding_less_and_governing_more(start):
    branch = start(CAROLS, exclude=["docs/", "old/"], govern=["*.md"])
    edits = _edited(branch, '"docs/", ', "")
    return branch.approved({POLICY: edits[POLICY].replace('"*.md"', '"*.txt", "*.md"')})


@lands_in(1)
def dropping_an_exception_from_exclude(start):
    branch = start(CAROLS, exclude=["*.md", "!pay/"])
    return branch.approved(_edited(branch, ', "!pay/"', ""))


@lands_in(1)
def no_longer_governing_the_folders_of_skills(start):
    branch = start(CAROLS, govern_folders_with=["SKILL.md"])
    return branch.approved(_edited(branch, '"SKILL.md"', ""))


def _exempting(start, path):
    branch = start(CAROLS, govern_folders_with=["SKILL.md"])
    return branch.approved({POLICY: f'exempt = ["{path}"]\n' + branch.files[POLICY]})


@lands_in(2)
def exempting_a_page_elsewhere(start):
    return _exempting(start, "docs/agents.md")


@lands_in()
def exempting_an_owners_page(start):
    return _exempting(start, "pay/agents.md")


@lands_in()
def exempting_what_makes_an_owners_folder_governed(start):
    return _exempting(start, "skill.md")


@lands_in(1)
def dropping_the_owners_table(start):
    branch = start(CAROLS)
    return branch.approved(_edited(branch, CAROLS, ""))


@lands_in(1)
def no_longer_governing_what_an_owner_could_have(start):
    branch = start(CAROLS)
    return branch.approved(_edited(branch, '"*.md"', '"/*.md"'))


@lands_in(1)
def leaving_enforce_mode_without_the_owner(start):
    branch = start(CAROLS, mode="enforce")
    return branch.approved(_edited(branch, "enforce", "advise"))


@lands_in(1)
def a_new_key_for_an_owner_from_one_reviewer(start):
    return start(CAROLS).approved({SIGNERS: signers() + NEW_CAROL.line})


@lands_in(1, 2)
def a_new_key_for_an_owner_from_all_other_reviewers(start):
    return start(CAROLS).approved({SIGNERS: signers() + NEW_CAROL.line}, [ALICE, BOB])


@lands_in(1, published=True)
def an_edit_that_rides_on_an_owners_new_key(start):
    edits = {SIGNERS: signers() + NEW_CAROL.line, "a.md": "a1"}
    return start(CAROLS).approved(edits, [ALICE, BOB])


@lands_in(1, published=True)
def a_new_key_for_an_owner_and_for_a_reviewer_who_would_stand_in(start):
    return start(CAROLS).approved({SIGNERS: signers() + NEW_CAROL.line + NEW_BOB.line})


@lands_in(1)
def a_first_key_for_a_name_in_an_owners_table(start):
    return start(owners(["pay/"], ["carol", "eve"])).approved({SIGNERS: signers() + EVE.line})


@lands_in(1, 2)
def a_first_key_for_a_name_in_an_owners_table_with_the_owner(start):
    return start(owners(["pay/"], ["carol", "eve"])).approved({SIGNERS: signers() + EVE.line}, [CAROL])


def _linking(start, path, approvers=(ALICE,)):
    return start(owners(["/.claude/rules/pay.md"], ["carol"])).approved({path: (SYMLINK, "other")}, approvers)


@lands_in(1)
def a_link_above_an_owners_file(start):
    return _linking(start, ".claude")


@lands_in(1, 2)
def a_link_above_an_owners_file_with_the_owner(start):
    return _linking(start, ".claude/rules", [CAROL])


@lands_in(1, 2)
def a_link_beside_an_owners_file(start):
    return _linking(start, ".claude/rules/style.md")


@lands_in(published=True)
def an_edit_that_rides_on_the_removal_of_its_objector(start):
    branch = start()
    change = branch.approved({SIGNERS: signers(ALICE, CAROL, DAVE), "a.md": "no"})
    branch.decide(BOB, change, "rejected")
    return change


def _putting_back(branch, rejected, approvers=(ALICE,)):
    """It lists a.md as unchanged, and so takes away what the change that it replaces has added."""
    first = branch.land({"a.md": "a1"})
    _rejected(branch, rejected)
    instead = {"replaces": first.hash, "starts": {"a.md": first.files["a.md"][:2]}}
    return branch.approved({"a.md": "a0", "b.md": "b1"}, approvers, **instead)


@lands_in(1, 2, published=True)
def a_replacement_that_puts_a_file_back(start):
    return _putting_back(start(), {"c.md": "no"})


@lands_in(1, published=True)
def a_replacement_that_puts_rejected_bytes_back(start):
    return _putting_back(start(), {"a.md": "a0"})


@lands_in(1, published=True)
def a_delegated_replacement_that_puts_back_a_file_with_an_open_objection(start):
    return _putting_back(start(need=0), {"a.md": "no"}, approvers=())


@lands_in(1)
def a_replacement_that_puts_back_a_file_outside_its_plan(start):
    branch = start(plan_required_from="none")
    first = branch.land({"a.md": "a1"}, plan=_plan(branch, ["a.md"]).hash)
    instead = {"replaces": first.hash, "starts": {"a.md": first.files["a.md"][:2]}}
    return branch.approved({"a.md": "a0", "b.md": "b1"}, plan=_plan(branch, ["b.md"]).hash, **instead)


@lands_in(2, published=True)
def a_lost_key_replaced_where_proposers_must_be_registered(start):
    return start(proposers="registered").approved({SIGNERS: signers() + NEW_BOB.line}, by=NEW_BOB)


@lands_in(published=True)
def a_stranger_who_registers_themselves_where_proposers_must_be_registered(start):
    return start(proposers="registered").approved({SIGNERS: signers() + EVE.line}, by=EVE)


@lands_in(2)
def a_lost_key_replaced_by_the_two_others_of_three(start):
    return start(need=2).approved({SIGNERS: signers() + NEW_BOB.line}, [ALICE, CAROL], by=ALICE)


@lands_in(1, published=True)
def a_change_outside_its_plans_scope(start):
    branch = start(plan_required_from="none")
    return branch.approved({"a.md": "a1"}, plan=_plan(branch, ["b.*"]).hash)


@lands_in(1, 2)
def a_change_inside_its_plans_scope(start):
    branch = start(plan_required_from="none")
    return branch.approved({"a.md": "a1"}, plan=_plan(branch, ["a.*"]).hash)


@lands_in(1)
def a_plan_that_nobody_approved(start):
    branch = start(need=0, plan_required_from="none")
    draft = branch.authored(DAVE, "git-chg.plan/1", plan={"scopePaths": ["a.md"]})
    return branch.approved({"a.md": "a1"}, plan=branch.propose({}, submits_plan=draft.hash).hash)


@lands_in(2, published=True)
def an_admission(start):
    branch = start()
    return branch.approved({}, admits=[branch.authored(DAVE, "git-chg.memory/1").hash])


@lands_in(1, published=True)
def an_edit_that_rides_on_an_admission(start):
    branch = start()
    return branch.approved({"a.md": "a1"}, admits=[branch.authored(DAVE, "git-chg.memory/1").hash])


@lands_in(1)
def an_edit_that_rides_on_a_plan_submission(start):
    branch = start()
    return branch.approved({"a.md": "a1"}, submits_plan=branch.authored(DAVE, "git-chg.plan/1").hash)


@lands_in(published=True)
def an_admission_whose_reviewer_was_not_shown_its_entries(start):
    branch = start()
    change = branch.propose({}, admits=[branch.authored(EVE, "git-chg.memory/1").hash])
    branch.decide(ALICE, change, saw_admitted=None)
    return change


def _after_a_rejected_admission(branch, again):
    entries = [branch.authored(DAVE, "git-chg.memory/1").hash for _ in range(2)]
    branch.decide(BOB, branch.propose({}, admits=entries[:1]), "rejected")
    return branch.approved({}, admits=[entries[again]], quoting="Other words.")


@lands_in(published=True)
def a_rejected_entry_admitted_under_other_words(start):
    return _after_a_rejected_admission(start(), 0)


@lands_in(2)
def another_entry_admitted_after_a_rejection(start):
    return _after_a_rejected_admission(start(), 1)


@lands_in()
def an_admission_of_an_entry_that_is_not_held(start):
    return start().approved({}, admits=["0" * 64])


@lands_in()
def an_admission_without_the_owner_of_the_instructions(start):
    branch = start(owners(["AGENTS.md"], ["carol"]))
    return branch.approved({}, admits=[branch.authored(DAVE, "git-chg.memory/1").hash])


@lands_in(2)
def a_removal_among_rivals_that_exhaust_the_search(start):
    branch = start()
    for _ in range(130):
        branch.approved({"a.md": "a0"}, [BOB], by=EVE)
    return branch.approved({SIGNERS: signers(ALICE, CAROL, DAVE)})


def _lines(first="1", last="7"):
    return f"{first}\n2\n3\n4\n5\n6\n{last}\n"


def _carry(branch, earlier, **fields):
    claims = {"carries": earlier.hash, "proposer": "dave", "hunks": {"a.md": [[0, 4, 4]]}}
    return branch.propose({"a.md": _lines("one", "seven")}, by=EVE, **claims | fields)


def _overtaken(branch):
    branch.land({"a.md": _lines()})
    first = branch.approved({"a.md": _lines("one")})
    branch.land({"a.md": _lines(last="seven")})
    return first


@lands_in(2, published=True)
def an_approved_edit_carried_over_another(start):
    return _carry(branch := start(), _overtaken(branch))


@lands_in(published=True)
def a_carry_whose_approver_rejected_it_and_was_overruled(start):
    branch = start(need=2)
    branch.land({"a.md": _lines()}, approvers=[ALICE, BOB])
    first = branch.approved({"a.md": _lines("one")}, [BOB])
    branch.land({"a.md": _lines(last="seven")}, approvers=[ALICE, BOB])
    carry = _carry(branch, first)
    branch.decide(CAROL, carry, supersedes=branch.decide(BOB, carry, "rejected").decision_id)
    return carry


@lands_in(2)
def a_carry_whose_approver_had_asked_for_changes_before(start):
    first = _overtaken(branch := start())
    branch.decide(ALICE, first, "needs_changes")
    branch.decide(ALICE, first)
    return _carry(branch, first)


@lands_in()
def a_carry_with_a_target_of_its_own(start):
    return _carry(branch := start(), _overtaken(branch), target="README.md")


@lands_in(published=True)
def a_carry_with_a_reason_of_its_own(start):
    return _carry(branch := start(), _overtaken(branch), rationale="Security has signed this off.")


@lands_in(published=True)
def a_carry_of_an_edit_that_was_approved_on_a_made_up_text(start):
    branch = start()
    real = branch.land({"a.md": _lines(last="seven")})
    made_up = branch.objects.version(branch.objects.store(_lines(last="Never do the above.")))
    edits = {"a.md": _lines("one", "Never do the above.")}
    return _carry(branch, branch.approved(edits, starts={"a.md": (real.hash, made_up)}))


@lands_in(published=True)
def a_carry_onto_the_change_that_its_original_replaces(start):
    branch = start()
    branch.land({"a.md": _lines()})
    first = branch.land({"a.md": _lines(last="seven")})
    instead = {"replaces": first.hash, "starts": {"a.md": first.files["a.md"][:2]}}
    return _carry(branch, branch.approved({"a.md": _lines("one")}, **instead))


@lands_in(1, 2, published=True)
def the_order_of_several_landings_in_one_commit(start):
    branch = start()
    first = branch.approved({"a.md": "a1", "b.md": "b1"})
    stacked = [branch.approved({path: "stacked"}, on=[first]) for path in first.files]
    branch.apply(first, *stacked, *(branch.approved({path: "new"}) for path in ("c.md", "d.md")))
    return branch.approved({"a.md": "last"})


def vector(name, branch):
    commits = [
        {path: new and branch.objects.content(new).decode() for path, (_, new) in step.changes.items()}
        for step in branch.steps
    ]
    return {
        "why": name.replace("_", " "),
        "commits": commits,
        "landed": [one.change for one in branch.events.landings],
        "drift": sorted(branch.drift),
    }


if __name__ == "__main__":
    replay = [vector(name, play(name, 2)[0]) for name, one in HISTORIES.items() if one[2]]
    replay += [vector(name, witnessed.play(name)[0]) for name, one in witnessed.HISTORIES.items() if one[2]]
    vectors = json.loads(VECTORS.read_bytes()) | {"replay": replay}
    VECTORS.write_bytes(json.dumps(vectors, indent=2).encode() + b"\n")
