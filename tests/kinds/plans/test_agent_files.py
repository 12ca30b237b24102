import json
import random

import pytest
import yaml

from gitledger.gate.plan_scope import outside
from gitledger.kinds.plans.explore import impact_of, impact_of_edit
from tests.bench.plans import real_layouts, risks_of_modifying_each
from tests.kinds.plans.support import GATE, TEAM, change, encoded, failure, names, plan_of, skill


def test_every_kind_is_read_from_the_agents_own_files():
    plan = plan_of(TEAM, change("deploy"))
    assert names(plan, "Capabilities") == ["deploy", "release", "shipper"]
    assert names(plan, "Modules") == ["CLAUDE.md"]
    assert names(plan, "Entities") == ["db", "postgres://db.test/shop"]
    assert names(plan, "Policies") == [
        "allowed-tools of deploy",
        "deny Bash (.claude/settings.json)",
        "deny mcp__db (.claude/settings.json)",
    ]
    assert names(plan, "Routes") == ["/release", "PreToolUse Bash (.claude/settings.json)"]
    assert [GATE[:20] in name for name in names(plan, "Invariants")] == [True]
    assert plan["testsLikelyAffected"] == ["tests/test_deploy.py"]
    assert plan["scopePaths"] == [".claude/skills/deploy/"]
    assert "s3cr3t" not in json.dumps(plan)


def test_a_rule_that_names_a_skill_governs_it():
    assert names(plan_of(TEAM, change("triage")), "Policies") == ["allow Skill (.claude/settings.json)"]


@pytest.mark.parametrize("hub", ["CLAUDE.md", ".claude/skills/index/SKILL.md"])
def test_a_hub_is_listed_and_not_walked_through(hub):
    files = {hub: GATE + "\n" + "\n".join(f"- skill-{n}" for n in range(30))}
    for n in range(30):
        files |= skill(f"skill-{n}") | skill(f"reader-{n}", f"First read {hub}.")
    plan = plan_of(encoded(files), change("skill-3"))
    assert (plan["risk"], plan["riskItems"], plan["humanReviewFlags"]) == ("low", 1, [])
    assert plan_of(encoded(files), change(hub))["risk"] == "high"


def test_users_of_users_are_reached_for_three_steps():
    files = skill("step-0")
    for n in range(1, 6):
        files |= skill(f"step-{n}", f"Call step-{n - 1}.")
    items = plan_of(encoded(files), change("step-0"))["affectedCapabilities"]
    assert [item["impact"] for item in items] == ["direct", "direct", "indirect", "indirect"]
    assert items[-1]["path"] == [f"capability:step-{n}" for n in range(4)]


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("Then /review it.", True),
        ("Use the Review skill.", True),
        ("Run `review`.", True),
        ("Use kit:review", True),
        ('subagent_type: "review"', True),
        ("See [it](../review/SKILL.md).", True),
        ("Read .claude/skills/review/SKILL.md.", True),
        ("Review the code, and ask for a review.", False),
        ("Open https://example.com/review or pre-review.", False),
    ],
)
def test_a_common_word_is_an_edge_only_where_it_is_used_as_a_name(text, linked):
    files = encoded(skill("review") | skill("other", text))
    assert names(impact_of("review", files), "Capabilities") == ["other"] * linked


def test_a_gate_or_a_standing_decision_counts_where_it_names_the_capability():
    decisions = (
        "# DECISIONS\n<!--\n## D-000 · Sample `triage` — 2026-01-01 (x)\n-->\n"
        "## D-001 · Old way — 2026-01-02 (Ann)\nUse `triage` daily.\n→ superseded by D-002 (2026-01-03)\n"
        "## D-002 · Weekly — 2026-01-03 (Ann)\nUse `triage` weekly.\n"
        "## D-003 · Tabs — 2026-01-04 (Ann)\nUse tabs.\n"
    )
    gates = f"Ask the user for approval before you run /triage.\n\n{GATE}\n"
    plan = plan_of(TEAM | encoded({"memory/DECISIONS.md": decisions, "CLAUDE.md": gates}), change("triage"))
    gate, decision = names(plan, "Invariants")
    assert gate.endswith("(CLAUDE.md:1)")
    assert decision == "D-002 Weekly"


def test_plugins_keep_their_own_names_apart():
    files = {}
    for plugin in ("red", "blue"):
        files[f"plugins/{plugin}/agents/code-reviewer.md"] = "Review."
        files[f"plugins/{plugin}/commands/{plugin}-check.md"] = "Ask code-reviewer."
    files = encoded(files)
    plan = plan_of(files, change("red:code-reviewer"))
    assert names(plan, "Capabilities") == ["red-check", "red:code-reviewer"]
    assert names(plan, "Modules") == ["red"]
    assert failure(plan_of, files, change("code-reviewer")).code == "ambiguous-name"


def test_copies_for_two_agents_change_together():
    files = encoded(skill("ship") | {".agents/skills/ship/SKILL.md": "Ship."})
    assert plan_of(files, change("ship"))["scopePaths"] == [".agents/skills/ship/", ".claude/skills/ship/"]


def test_two_spellings_of_one_capability_are_a_duplicate():
    assert failure(plan_of, TEAM, change("deploy"), change(".claude/skills/deploy")).code == "duplicate-name"


@pytest.mark.parametrize(
    ("path", "kind", "reached"),
    [
        (".claude/skills/deploy/notes.md", "Capabilities", ["release", "shipper"]),
        ("scripts/ship.sh", "Capabilities", ["deploy", "release", "shipper"]),
        ("scripts/guard.sh", "Routes", ["PreToolUse Bash (.claude/settings.json)"]),
        ("docs/style.md", "Modules", ["CLAUDE.md"]),
        (".mcp.json", "Capabilities", ["deploy", "release", "shipper"]),
        (".claude/commands", "Capabilities", ["deploy"]),
    ],
)
def test_impact_of_a_path(path, kind, reached):
    assert names(impact_of(path, TEAM), kind) == reached


def test_a_guide_is_found_behind_a_linked_index():
    files = encoded(
        {"AGENTS.md": "[Guides](guides/index.md)", "guides/index.md": "[A](a.md)", "guides/a.md": ""}
    )
    assert names(impact_of("guides/a.md", files), "Modules") == ["AGENTS.md"]


def test_other_vendors_give_the_same_kinds():
    files = encoded(
        {
            ".github/agents/fixer.agent.md": "---\ntools: ['github/*', 'edit']\n---\nFix.",
            ".vscode/mcp.json": '{"servers": {"github": {"url": "https://mcp.test/x?key=1"}}} // ours',
            ".cursor/rules/ts.mdc": "---\nglobs: *.ts, *.tsx\n---\nHand bugs to @fixer.",
            ".github/workflows/fix.yml": "prompt: /fixer now",
            "docs/commands/fixer.md": "---\ndescription: A manual page\n---\n",
        }
    )
    impact = impact_of("fixer", files)
    assert impact["targets"] == ["capability:fixer"]
    assert names(impact, "Entities") == ["github", "mcp.test"]
    assert names(impact, "Routes") == [".github/workflows/fix.yml"]
    assert names(impact_of(".cursor/rules/ts.mdc", files), "Routes") == ["files *.ts, *.tsx"]


def test_an_edit_to_settings_starts_from_the_rules_that_differ():
    path = ".claude/settings.json"
    after = TEAM | {path: TEAM[path].replace(b"Bash(rg:*)", b"Bash(git:*)")}
    impact = impact_of_edit(TEAM, after, [path])
    assert impact["targets"] == [f"policy:allow Bash ({path})"]
    assert names(impact, "Capabilities") == ["deploy"]


def test_deleting_a_skill_reaches_what_used_it():
    gone = [path for path in TEAM if "/deploy/" in path]
    after = {path: data for path, data in TEAM.items() if path not in gone}
    assert names(impact_of_edit(TEAM, after, gone), "Capabilities") == ["release", "shipper"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "@CLAUDE.md"}, "circle"),
        (skill("a", "[more](gone.md)"), "gone.md"),
        (skill("a", header="tools: mcp__nowhere__get\n"), "mcp__nowhere__get"),
        (skill("a", header="tools: [Read\n"), "not valid YAML"),
        ({".mcp.json": '{\n"mcpServers": }'}, "line 2"),
        ({".claude/commands/a.md": "", ".claude/commands/old/a.md": ""}, "both"),
        ({"CLAUDE.md": "\0"}, "not text"),
    ],
)
def test_a_flaw_in_agent_files_becomes_a_question(files, said):
    (question,) = plan_of(encoded(files), change("fresh", "add"))["openQuestions"]
    assert said in question


def test_a_rename_covers_its_users_and_its_new_home():
    plan = plan_of(TEAM, change("deploy", "rename", newName="ship"))
    touched = [*TEAM, ".claude/skills/ship/SKILL.md", ".claude/skills/shipping/SKILL.md"]
    assert sorted(set(touched) - set(outside(plan["scopePaths"], touched))) == [
        ".claude/agents/shipper.md",
        ".claude/commands/release.md",
        ".claude/skills/deploy/SKILL.md",
        ".claude/skills/deploy/notes.md",
        ".claude/skills/ship/SKILL.md",
        "CLAUDE.md",
    ]
    assert "not marked as breaking" in plan["openQuestions"][0]


def test_what_is_used_changes_before_its_user():
    notes = plan_of(TEAM, change("release"), change("deploy"))["rolloutNotes"]
    assert [note.split()[-1] for note in notes if "Modify" in note] == ["deploy", "release"]


@pytest.mark.parametrize(
    ("pattern", "inside", "beyond"),
    [
        ("a/b.md", "a/b.md", "x/a/b.md"),
        ("a/", "a/b/c", "ab/c"),
        ("**/skills/x/", "skills/x/SKILL.md", ".claude/skills/xy/SKILL.md"),
        ("**/commands/x.*", ".claude/commands/x.prompt.md", ".claude/commands/x.d/y.md"),
        ("a/[b].md", "a/[b].md", "a/b.md"),
    ],
)
def test_scope_patterns(pattern, inside, beyond):
    assert outside([pattern], [inside, beyond]) == [beyond]


def test_real_layouts_give_mostly_low_risk(shared_data):
    risks = [risks_of_modifying_each(files) for files in real_layouts(shared_data).values()]
    total = sum(map(sum, (counts.values() for counts in risks)))
    assert total > 100
    assert sum(counts["low"] for counts in risks) > total / 2


def test_a_plan_cannot_quietly_cover_files_whose_impact_it_does_not_count():
    assert outside(plan_of(TEAM, change(".claude/skills/", "add"))["scopePaths"], TEAM) == sorted(TEAM)
    assert outside(plan_of(TEAM, change("**/CLAUDE.md", "add"))["scopePaths"], TEAM) == sorted(TEAM)
    assert not outside(plan_of(TEAM, change("kit/new", "add"))["scopePaths"], ["kit/new/SKILL.md"])
    listed = plan_of(TEAM, change("fresh", "add"), specsToUpdate=["CLAUDE.md"])
    assert "CLAUDE.md" in listed["scopePaths"]
    assert "CLAUDE.md" in listed["humanReviewFlags"][0]
    assert not plan_of(TEAM, change("fresh", "add"), specsToUpdate=["commands/fresh.md"])["humanReviewFlags"]


def test_a_name_that_stands_for_many_things_counts_them():
    files = encoded({".claude/settings.json": {"permissions": {"allow": [f"Tool{n}" for n in range(7)]}}})
    assert plan_of(files, change(".claude/settings.json"))["risk"] == "medium"


def test_settings_of_any_shape_never_stop_a_plan():
    pick = random.Random(6).choice
    keys = [
        "mcpServers",
        "mcp",
        "command",
        "args",
        "env",
        "url",
        "permissions",
        "permission",
        "allow",
        "tools",
    ]
    keys += ["hooks", "matcher", "when", "then", "patterns", "name", "skills", "agent", "allowed-tools"]

    def value(depth):
        if pick(range(depth + 1)) == 0:
            return pick([None, True, 1.5, "", "(", "mcp__", "Skill()", "./x", "a://", "deploy"])
        return pick([[value(depth - 1)], *[{pick(keys): value(depth - 1) for _ in range(5)}] * 3])

    for _ in range(60):
        data = {key: value(3) for key in keys}
        text = json.dumps(pick([data, data, data, value(1)]))
        odd = dict.fromkeys((".mcp.json", ".claude/settings.json", ".claude-plugin/plugin.json"), text)
        files = TEAM | encoded(odd | skill("odd", header=yaml.safe_dump(data)))
        assert "odd" in names(plan_of(files, change("odd"), change(".mcp.json")), "Capabilities")
