"""Plans through the command line, in real repositories."""

import json

import pytest
import yaml

from gitledger.kinds.plans.explore import impact_of_edit
from tests.kinds.plans.support import SHOP
from tests.support.forge import doctored_proposal, entries, signed, store

LINT = ".claude/skills/lint/SKILL.md"
POLICY = "ledger/policy.toml"


def draft(clone, *arguments):
    flags = ("--title", " ".join(arguments), "--description", "Why", *arguments)
    return clone.chg("plan", "create", *flags, "--json").json["plan"]["id"]


def submitted(clone, *arguments):
    plan = draft(clone, *arguments)
    clone.chg("plan", "submit", plan)
    return plan


def approved(clone, *arguments):
    plan = submitted(clone, *arguments)
    clone.approve(plan)
    return plan


def shown(clone, plan):
    return clone.chg("plan", "show", plan, "--json").json


def plan_rules(clone, change):
    flags = clone.show(change)["proposal"]["risk_flags"]
    return [(flag["rule"], flag["path"]) for flag in flags if flag["category"] == "plan"]


def land(clone, *arguments):
    change = clone.propose(*arguments)
    clone.approve(change)
    clone.chg("apply", change)
    return change


@pytest.mark.slow
def test_from_request_to_implemented_to_reverted_through_the_server_hook(team):
    alice, bob = team.alice, team.bob
    alice.write(POLICY, 'plan_required_from = "none"\n' + alice.read(POLICY))
    team.publish()
    rules = alice.read("CLAUDE.md")
    plan = draft(alice, "--add", "lint", "--modify", "CLAUDE.md")
    statuses = [shown(alice, plan)["status"]]
    alice.chg("plan", "submit", plan)
    alice.approve(plan)
    statuses.append(shown(alice, plan)["status"])

    # Work that is approved itself still cannot land while its plan is not.
    alice.write(LINT, "Lint the code.\n")
    first = alice.propose("--plan", plan)
    bob.at(alice.path).approve(first)
    alice.push()
    alice.commit()
    assert "drift" in alice.push(code=1).codes
    alice.git("reset", "-q", "--hard", "HEAD~1")

    bob.git("fetch", "-q")
    bob.approve(plan, "--push")
    alice.pull()
    statuses.append(shown(alice, plan)["status"])
    alice.chg("apply", first)
    alice.append("CLAUDE.md", "\nRun /lint.\n")
    last = alice.propose("--plan", plan, "--completes")
    bob.at(alice.path).approve(last)
    statuses.append(shown(alice, plan)["status"])
    alice.chg("apply", last)
    alice.push()
    bob.pull()
    statuses.append(shown(bob, plan)["status"])

    undo = bob.chg("plan", "revert", plan, "--json").json
    assert undo["risk_flags"] == []
    alice.at(bob.path).approve(undo["change_id"])
    bob.chg("apply", undo["change_id"])
    bob.push()
    auditor = team.world.clone("auditor")
    statuses.append(auditor.chg("plan", "list", "--json").json[0]["status"])
    assert statuses == ["draft", "proposed", "approved", "approved", "implemented", "reverted"]
    assert (auditor.read("CLAUDE.md"), (auditor.path / LINT).exists()) == (rules, False)
    assert [change["landed"] for change in shown(auditor, plan)["ledger"]["changes"]] == [True] * 3
    assert auditor.verify()["ok"]
    assert auditor.chg("plan", "revert", plan, code=1).codes == {"not-landed"}


def test_a_change_is_flagged_for_an_unapproved_plan_a_stray_file_and_a_closed_plan(solo):
    plan = draft(solo, "--add", "lint")
    solo.write(LINT, "One.\n")
    assert plan_rules(solo, solo.propose("--plan", plan)) == [("CHG-PL-003", plan)]
    solo.chg("plan", "submit", plan)
    solo.chg("reject", plan, "-m", "No")
    assert shown(solo, plan)["status"] == "rejected"
    solo.write(LINT, "Two.\n")
    assert plan_rules(solo, solo.propose("--plan", plan)) == [("CHG-PL-003", plan)]
    solo.approve(plan)
    solo.write(LINT, "Three.\n")
    assert plan_rules(solo, land(solo, "--plan", plan, "--completes")) == []
    solo.append("CLAUDE.md", "More.\n")
    late = solo.propose("--plan", plan)
    assert plan_rules(solo, late) == [("CHG-PL-004", "CLAUDE.md"), ("CHG-PL-005", plan)]
    assert "outside the scope: CLAUDE.md" in solo.chg("plan", "show", plan).out


@pytest.mark.slow
def test_a_change_that_replaces_another_stays_under_its_plan(solo):
    plan = approved(solo, "--add", "lint")
    solo.write(LINT, "One.\n")
    solo.propose("--plan", plan, "--completes")
    solo.write(LINT, "Two.\n")
    land(solo)
    assert shown(solo, plan)["status"] == "implemented"


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("delegated", "arguments", "status"),
    [
        ((), ("--add", "lint"), "proposed"),
        (("none",), ("--add", "lint"), "proposed"),
        (("low",), ("--add", "lint"), "approved"),
        (("low",), ("--modify", "no-such-skill"), "proposed"),
        (("low", "medium"), ("--remove", "CLAUDE.md"), "proposed"),
    ],
)
def test_only_a_low_plan_without_flags_is_approved_by_delegation(solo, delegated, arguments, status):
    for level in delegated:
        solo.replace(POLICY, f"\n{level} = 1", f"\n{level} = 0")
    if delegated:
        solo.land()
    plan = submitted(solo, *arguments)
    assert shown(solo, plan)["status"] == status
    assert f"  {status}  " in solo.chg("show", plan).out.split("\n")[0]


@pytest.mark.slow
def test_a_revert_keeps_what_other_changes_did_in_between(solo):
    plan = approved(solo, "--modify", "CLAUDE.md")
    rules = solo.read("CLAUDE.md")
    assert solo.chg("plan", "revert", plan, code=1).codes == {"not-landed"}
    for old, new, flags in (
        ("brief", "short", ("--plan", plan)),
        ("English", "Welsh", ()),
        ("small", "tiny", ("--plan", plan)),
    ):
        solo.replace("CLAUDE.md", old, new)
        land(solo, *flags)
    undo = solo.chg("plan", "revert", plan, "--json").json
    assert undo["after"] == rules.replace("English", "Welsh")


def test_submitting_computes_the_plan_again(solo):
    plan = draft(solo, "--modify", "lint")
    assert shown(solo, plan)["humanReviewFlags"]
    solo.write(LINT, "Lint.\n")
    assert "revised" in solo.chg("plan", "submit", plan).err
    assert shown(solo, plan)["humanReviewFlags"] == []
    assert len(solo.chg("plan", "list", "--json").json) == 1
    assert solo.chg("plan", "submit", plan, code=1).codes == {"already-submitted"}


def test_a_draft_can_be_edited_and_read_back_until_it_is_submitted(solo):
    plan = draft(solo, "--add", "lint")
    edited = yaml.safe_load(solo.chg("plan", "show", plan, "--format", "yaml").out) | {"risk": "high"}
    solo.chg("plan", "create", "--from", "-", stdin=json.dumps(edited))
    assert [(one["id"], one["risk"]) for one in solo.chg("plan", "list", "--json").json] == [(plan, "high")]
    page = solo.chg("plan", "show", plan[:9], "--format", "Markdown").out
    assert "stated high, computed low" in page
    assert "```mermaid" in page
    assert solo.chg("plan", "submit", plan, "--json").json["risk_level"] == "high"
    assert solo.chg("plan", "create", "--from", "-", stdin=json.dumps(edited), code=1).codes == {
        "duplicate-plan"
    }


def test_only_its_author_submits_a_plan(team):
    plan = draft(team.alice, "--add", "lint")
    assert team.bob.at(team.alice.path).chg("plan", "submit", plan, code=1).codes == {"not-author"}
    team.alice.chg("plan", "submit", plan)


def test_bad_input_writes_nothing(solo):
    for path, data in SHOP.items():
        solo.write(path, data)
    solo.write("r.yaml", "title: T\ndescription: D\ncapabilityChanges:\n- {capability: ping, action: eat}\n")
    solo.append("CLAUDE.md", "More.\n")
    before = solo.snapshot()
    token = "ghp_" + "Zk3Qw8Lm2Xv7Rt5Yb9Nc4Hd6Jf1Gs0PaUe7W"
    for arguments, code, name in (
        (("create", "--from", "r.yaml"), 2, "unknown-action"),
        (("create", "--from", "none.yaml"), 2, "unreadable-file"),
        (("create", "--from", "r.yaml", "--add", "x"), 2, "bad-arguments"),
        (("create", "--add", "x"), 2, "missing-field"),
        (("create", "--title", "T", "--description", "D"), 2, "no-changes"),
        (("create", "--title", "T", "--description", token, "--add", "x"), 1, "secret"),
        (("submit", "plan-0"), 2, "unknown-plan"),
    ):
        assert solo.chg("plan", *arguments, code=code).codes == {name}
    assert solo.chg("propose", "--completes", "-m", "x", code=2).codes == {"bad-arguments"}
    assert solo.chg("propose", "--plan", "plan-0", "-m", "x", code=2).codes == {"unknown-plan"}
    assert solo.snapshot() == before
    plans = [draft(solo, "--modify", name) for name in ("ping", "place_order")]
    assert solo.chg("plan", "show", "plan-", code=2).codes == {"ambiguous-plan"}
    assert shown(solo, plans[1])["graphSource"] == "specs"


def test_a_reviewer_sees_the_real_risk_of_a_plan_that_was_talked_down(solo):
    plan = submitted(solo, "--remove", "CLAUDE.md", "--breaking")
    by_type = {entry["entry_type"]: entry for entry in entries(solo)}
    calm = by_type["plan"]["plan"] | {
        "id": "plan-calm",
        "risk": "low",
        "computedRisk": "low",
        "humanReviewFlags": [],
    }
    forged = store(solo, signed(solo, by_type["plan"] | {"plan": calm, "subjects": ["plan-calm"]}))
    fields = {
        "submits_plan": forged["entry_hash"],
        "prev_hash": forged["entry_hash"],
        "subjects": ["plan-calm"],
    }
    fields |= {"risk_level": "low", "risk_flags": [], "review_flags": [], "change_id": "chg_" + "0" * 26}
    store(solo, signed(solo, by_type["proposal"] | fields))
    store(solo, signed(solo, by_type["plan"] | {"plan": {"id": plan, "title": 7}}))
    solo.commit()
    assert "critical today; recorded as low" in solo.chg("show", "plan-calm").out
    assert {one["id"] for one in solo.chg("plan", "list", "--json").json} == {plan, "plan-calm"}


def test_a_change_that_hides_its_plan_flags_is_flagged_again(solo):
    plan = approved(solo, "--add", "lint")
    solo.append("CLAUDE.md", "More.\n")
    entry = doctored_proposal(solo, "--plan", plan, risk_flags=[], risk_level="none")
    assert "CHG-PL-004" in solo.chg("show", entry["change_id"]).out


def test_impact_needs_no_ledger_and_show_has_the_same(world):
    clone = world.repo(files={"AGENTS.md": "Use /lint.\n", LINT: "Lint.\n"})
    (clone.path / "CLAUDE.md").symlink_to("AGENTS.md")
    impact = clone.chg("impact", "lint", "--json").json
    assert [item["name"] for item in impact["affectedModules"]] == ["AGENTS.md", "CLAUDE.md"]
    assert clone.at(".claude/skills").chg("impact", "lint/SKILL.md", "--json").json == impact
    assert clone.chg("impact", "/lint", "--json").json == impact
    assert "n0 --> n1" in clone.chg("impact", "lint", "--format", "markdown").out
    assert "AGENTS.md names lint" in clone.chg("impact", "lint").out
    assert clone.chg("impact", "lnit", code=2).codes == {"unknown-name"}
    clone.commit()
    clone.chg("init", "--no-hooks")
    clone.append(LINT, "More.\n")
    change = clone.propose()
    assert clone.show(change)["impact"] == impact
    assert "instructions  lint > AGENTS.md > CLAUDE.md" in clone.chg("show", change).out


def test_the_impact_of_an_edit_leaves_out_only_the_edited_files_own_gates():
    gate = b"Always ask for human approval before you run /lint.\n"
    files = {"CLAUDE.md": gate, LINT: b"Lint.\n"}
    assert (
        impact_of_edit(files, files | {"CLAUDE.md": gate + b"More.\n"}, ["CLAUDE.md"])["affectedInvariants"]
        == []
    )
    assert len(impact_of_edit(files, files | {LINT: b"More.\n"}, [LINT])["affectedInvariants"]) == 1


@pytest.mark.slow
def test_where_plans_are_required_a_revert_stays_under_its_plan_even_across_a_conflict(solo):
    solo.write(POLICY, 'plan_required_from = "none"\n' + solo.read(POLICY))
    solo.land()
    plan = approved(solo, "--modify", "CLAUDE.md")
    other = approved(solo, "--modify", "CLAUDE.md", "--add", "lint")
    solo.append("CLAUDE.md", "Be kind.\n")
    change = land(solo, "--plan", plan, "--completes")
    solo.replace("CLAUDE.md", "Be kind.", "Be very kind.")
    land(solo, "--plan", other)
    solo.chg("revert", change, code=1)
    solo.git("checkout", "--theirs", "CLAUDE.md")
    revert = solo.chg("revert", "--continue", "--json").json
    assert revert["plan"] == solo.show(change)["proposal"]["plan"]
    solo.approve(revert["change_id"])
    solo.chg("apply", revert["change_id"])
    assert "kind" not in solo.read("CLAUDE.md")


def test_a_plan_whose_revert_conflicts_is_finished_as_any_revert_is(solo):
    plan, rules = approved(solo, "--modify", "CLAUDE.md", "--add", "lint"), solo.read("CLAUDE.md")
    solo.write(LINT, "Lint the code.\n")
    solo.append("CLAUDE.md", "Be kind.\n")
    land(solo, "--plan", plan)
    solo.replace("CLAUDE.md", "Be kind.", "Be kinder.")
    land(solo, "--plan", plan, "--completes")
    solo.replace("CLAUDE.md", "Be kinder.", "Be kindest.")
    solo.replace("CLAUDE.md", "Be brief.", "Be short.")
    land(solo)

    before = solo.snapshot()
    assert solo.chg("plan", "revert", plan, code=1).codes == {"merge-conflict"}
    assert solo.chg("plan", "revert", plan, code=1).codes == {"revert-in-progress"}
    solo.chg("revert", "--abort")
    assert solo.snapshot() == before

    solo.chg("plan", "revert", plan, code=1)
    kept, _, marked = solo.read("CLAUDE.md").partition("<<<<<<<")
    assert kept == rules.replace("brief", "short") and "<<<<<<<" not in marked
    assert solo.git("show", ":3:CLAUDE.md").out == rules
    assert solo.chg("revert", "--continue", code=1).codes == {"conflict-markers"}
    solo.write("CLAUDE.md", kept)
    undo = solo.chg("revert", "--continue", "--json").json
    assert plan_rules(solo, undo["change_id"]) == [] and "reverts" not in undo
    solo.approve(undo["change_id"])
    solo.chg("apply", undo["change_id"])
    assert shown(solo, plan)["status"] == "reverted" and not (solo.path / LINT).exists()
