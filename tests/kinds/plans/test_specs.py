import json

import pytest
import yaml

from gitledger.kinds.plans.documents import Value, parse_document
from gitledger.kinds.plans.explore import impact_of, impact_of_edit
from gitledger.kinds.plans.generate import MAX_LISTED, generate
from gitledger.kinds.plans.request import TEXT_FIELDS, read_request
from gitledger.kinds.plans.specs import Specs
from tests.bench.plans import spec_files
from tests.kinds.plans.support import NOW, SHOP, TEAM, change, failure, names, plan_of, specs


@pytest.fixture
def sysmara(shared_data):
    folder = shared_data / "sysmara"
    return folder, Specs({f"system/{path.name}": path.read_bytes() for path in (folder / "system").iterdir()})


def test_risk_and_affected_names_equal_those_of_sysmara(sysmara):
    folder, source = sysmara
    cases = [json.loads(line) for line in (folder / "plans.jsonl").read_text().splitlines()]
    assert cases
    for case in cases:
        plan = generate(read_request(Value(case["request"])), source, NOW)
        assert plan["risk"] == case["risk"]
        for kind in ("Entities", "Modules", "Policies", "Invariants"):
            assert names(plan, kind) == case[f"affected{kind}"]


def test_a_plan_written_by_hand_imports_whole(sysmara):
    folder, source = sysmara
    data = (folder / "change-plans/add-team-billing.yaml").read_bytes()
    written = yaml.safe_load(data)
    plan = generate(read_request(parse_document("plan.yaml", data)), source, NOW)
    assert (plan["statedRisk"], plan["computedRisk"]) == ("medium", "low")
    assert plan["rolloutNotes"][0] == "Deploy in stages: schema migration first, then capabilities"
    written["rolloutNotes"].pop(0)
    for key, value in written.items():
        if key in TEXT_FIELDS:
            assert set(value) <= set(plan[key])
        elif key.startswith("affected"):
            assert all(any(item.items() <= kept.items() for kept in plan[key]) for item in value)
        else:
            assert plan[key] == (value.strip() if isinstance(value, str) else value)


def test_each_item_shows_the_path_that_reaches_it():
    plan = plan_of(SHOP, change("place_order"))
    paths = {item["name"]: item["path"] for key in plan if key.startswith("affected") for item in plan[key]}
    assert paths["people"] == ["capability:place_order", "entity:order", "module:sales", "module:people"]
    assert paths["clerks"][-2:] == ["capability:cancel_order", "policy:clerks"]
    assert names(plan, "Routes") == ["POST:/cancel", "POST:/orders"]
    assert names(plan, "Entities") == ["order"]
    assert plan["summary"]["estimatedImpactRadius"] == 7
    assert plan["testsLikelyAffected"][0] == "tests/capabilities/cancel_order.test.ts"
    assert "generated/entity/order.ts" in plan["generatedArtifactsToRefresh"]


def test_the_walk_stops_after_three_edges():
    modules = [{"name": f"m{n}", "allowedDependencies": [f"m{n + 1}"] if n < 3 else []} for n in range(4)]
    modules[0]["entities"] = ["e"]
    files = specs(capabilities=[{"name": "c", "entities": ["e"]}], entities=[{"name": "e"}], modules=modules)
    assert names(plan_of(files, change("c")), "Modules") == ["m0", "m1"]


def test_an_unreached_module_of_the_capability_is_direct_and_not_counted():
    plan = plan_of(SHOP, change("ping"))
    assert [(item["name"], item["impact"]) for item in plan["affectedModules"]] == [("people", "direct")]
    assert plan["riskItems"] == 0
    assert plan["migrationNotes"] == plan["rolloutNotes"] == plan["openQuestions"] == []


def test_a_new_entity_that_exists_is_a_start_and_a_question():
    plan = plan_of(SHOP, change("refund", "add", newEntities=["order", "credit"]))
    assert names(plan, "Entities") == ["credit", "order"]
    assert names(plan, "Invariants") == ["total_positive"]
    assert "order" in plan["openQuestions"][0]
    assert plan["specsToUpdate"] == [
        f"system/{name}.yaml" for name in ("capabilities", "entities", "modules")
    ]


def test_notes_name_what_must_follow_and_put_removals_last():
    plan = plan_of(SHOP, change("cancel_order", "remove"), change("refund", "add", newPolicies=["boss"]))
    assert "policy clerks" in plan["migrationNotes"][0]
    assert "POST:/cancel" in plan["migrationNotes"][1]
    assert [note.split()[-1] for note in plan["rolloutNotes"]] == ["boss", "refund", "cancel_order"]
    assert "system/policies.yaml" in plan["specsToUpdate"]


@pytest.mark.parametrize(
    ("section", "text", "code", "line"),
    [
        ("policies", "policies:\n  - name: a\n   capabilities: [", "bad-config", 3),
        ("policies", "policies:\n  - name: a\n    name: b\n", "duplicate-key", 3),
        ("policies", "policies:\n  - name: a\n  - name: a\n", "duplicate-name", 3),
        ("policies", "policies:\n  - name: a\n    capabilities:\n      - pign\n", "dangling-reference", 4),
        ("policies", "policies:\n  - description: nameless\n", "missing-field", 2),
        ("policies", "policies:\n  - [a]\n", "bad-field", 2),
        ("policies", "\npolices:\n  - name: a\n", "unknown-key", 2),
        ("more", "modules:\n  - name: a\n    allowedDependencies: [a]\n", "circular-reference", 3),
        (
            "more",
            "modules:\n- name: a\n  allowedDependencies: [b]\n- name: b\n  allowedDependencies: [a]\n",
            "circular-reference",
            3,
        ),
    ],
)
def test_a_broken_spec_is_refused_with_file_and_line(section, text, code, line):
    error = failure(plan_of, SHOP | {f"system/{section}.yaml": text.encode()}, change("ping"))
    assert (error.code, error.exit_code) == (code, 2)
    assert error.message.startswith(f"system/{section}.yaml:{line}: ")


def test_an_unknown_step_of_a_flow_is_only_a_question():
    flows = specs(flows=[{"name": "checkout", "trigger": "place_order", "steps": [{"action": "send_mail"}]}])
    plan = plan_of(SHOP | flows, change("place_order"))
    assert "send_mail" in plan["openQuestions"][0]
    assert "send_mail" not in names(plan, "Capabilities")


def test_agent_files_serve_where_specs_are_not_about_the_request():
    assert plan_of(SHOP | TEAM, change("ping"))["graphSource"] == "specs"
    assert plan_of(SHOP | TEAM, change("deploy"))["graphSource"] == "agent-files"
    assert plan_of({"system/modules.yaml": b"- loop\n"}, change("x", "add"))["graphSource"] == "agent-files"
    assert impact_of("deploy", SHOP | TEAM)["graphSource"] == "agent-files"


def test_impact_starts_from_any_kind():
    assert names(impact_of("order", SHOP), "Capabilities") == ["cancel_order", "place_order"]
    assert impact_of("policy:clerks", SHOP)["targets"] == ["policy:clerks"]
    assert "order" in failure(impact_of, "ordre", SHOP).fix


def test_an_edit_to_a_spec_file_starts_from_the_specs_that_differ():
    path = "system/capabilities.yaml"
    after = SHOP | {path: SHOP[path].replace(b"name: ping", b"name: pong")}
    assert impact_of_edit(SHOP, after, [path])["targets"] == ["capability:pong", "capability:ping"]


def test_a_long_list_is_cut_and_still_counted():
    plan = plan_of(spec_files(2_200), change("capabilities_1"))
    assert len(plan["affectedCapabilities"]) == MAX_LISTED < plan["riskItems"]
    assert "capabilities_1" in names(plan, "Capabilities")
    assert "1,100" in plan["openQuestions"][-1]


def test_a_misspelt_key_is_a_question_and_a_key_of_the_teams_own_is_none():
    files = specs(capabilities=[{"name": "pay", "entitys": ["order"], "ticket": "X-1", "input": []}])
    (question,) = plan_of(files, change("pay"))["openQuestions"]
    assert "entitys" in question
