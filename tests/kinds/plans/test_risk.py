import hashlib

import pytest

from tests.kinds.plans.support import NOW, SHOP, change, plan_of, specs


def governed_by(count):
    policies = [{"name": f"policy_{n}", "capabilities": ["pay"]} for n in range(count)]
    return specs(capabilities=[{"name": "pay"}, {"name": "idle"}], policies=policies)


@pytest.mark.parametrize(
    ("items", "action", "breaking", "risk", "flags"),
    [
        (0, "modify", False, "low", []),
        (5, "modify", False, "low", []),
        (6, "modify", False, "medium", []),
        (10, "modify", False, "medium", []),
        (11, "modify", False, "high", ["Risk"]),
        (0, "rename", False, "low", []),
        (0, "remove", False, "medium", ["Removal"]),
        (10, "remove", False, "medium", ["Removal"]),
        (11, "remove", False, "high", ["Removal", "Risk"]),
        (0, "modify", True, "high", ["Breaking", "Risk"]),
        (11, "modify", True, "high", ["Breaking", "Risk"]),
        (0, "remove", True, "critical", ["Breaking", "Removal", "Risk"]),
    ],
)
def test_each_threshold_and_flag_from_both_sides(items, action, breaking, risk, flags):
    plan = plan_of(governed_by(items), change("pay", action, breakingChange=breaking))
    assert (plan["risk"], plan["riskItems"]) == (risk, items)
    assert [flag.split()[0] for flag in plan["humanReviewFlags"]] == flags
    assert plan["summary"]["requiresHumanReview"] == bool(flags)


def test_one_change_may_break_and_another_remove():
    plan = plan_of(governed_by(0), change("pay", breakingChange=True), change("idle", "remove"))
    assert plan["risk"] == "critical"


def test_an_item_counts_once_for_each_change_that_reaches_it():
    alone = [plan_of(SHOP, change(name)) for name in ("place_order", "cancel_order")]
    together = plan_of(SHOP, change("place_order"), change("cancel_order"))
    assert [plan["risk"] for plan in alone] == ["low", "low"]
    assert together["riskItems"] == sum(plan["riskItems"] for plan in alone)
    assert together["risk"] == "medium"


def test_an_affected_invariant_raises_a_flag():
    assert "1 invariant" in plan_of(SHOP, change("place_order"))["humanReviewFlags"][0]
    assert plan_of(SHOP, change("ping"))["humanReviewFlags"] == []


@pytest.mark.parametrize("action", ["modify", "remove", "rename"])
def test_a_missing_capability_raises_a_flag_with_the_nearest_name(action):
    plan = plan_of(SHOP, change("Place-Ordr", action))
    assert "place_order" in plan["humanReviewFlags"][-1]
    assert "place_order" in plan["openQuestions"][0]


def test_adding_raises_a_flag_only_for_a_name_that_is_taken():
    assert plan_of(SHOP, change("pong", "add"))["humanReviewFlags"] == []
    assert len(plan_of(SHOP, change("ping", "add"))["humanReviewFlags"]) == 1


@pytest.mark.parametrize(("stated", "counts"), [("low", "medium"), ("Medium", "medium"), ("HIGH", "high")])
def test_the_worse_of_stated_and_computed_risk_counts(stated, counts):
    plan = plan_of(governed_by(6), change("pay"), risk=stated)
    assert (plan["statedRisk"], plan["computedRisk"], plan["risk"]) == (stated.lower(), "medium", counts)
    assert plan["summary"]["requiresHumanReview"] == (counts == "high")


def test_a_written_summary_can_raise_the_guard_and_never_lower_it():
    calm = {"requiresHumanReview": False, "breakingChanges": False}
    assert plan_of(SHOP, change("ping", breakingChange=True), summary=calm)["summary"]["requiresHumanReview"]
    assert plan_of(SHOP, change("ping"), summary={"breakingChanges": True})["risk"] == "high"
    assert plan_of(SHOP, change("ping"), summary={"requiresHumanReview": True})["humanReviewFlags"]


def test_the_id_is_the_hash_of_title_and_time():
    digest = hashlib.sha256(f"A plan:{NOW}".encode()).hexdigest()
    assert plan_of(SHOP, change("ping"))["id"] == f"plan-{digest[:12]}"
