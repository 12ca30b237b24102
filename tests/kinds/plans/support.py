"""Small systems to plan on, as mappings of path to bytes."""

import json

import pytest
import yaml

from gitledger.errors import ChgError
from gitledger.kinds.plans.documents import Value
from gitledger.kinds.plans.explore import source_for
from gitledger.kinds.plans.generate import generate
from gitledger.kinds.plans.request import read_request

NOW = "2026-09-17T08:30:00Z"
GATE = "Always ask the user for approval before you deploy."


def encoded(files):
    return {
        path: (text if isinstance(text, str) else json.dumps(text)).encode() for path, text in files.items()
    }


def specs(**sections):
    return {
        f"system/{name}.yaml": yaml.safe_dump({name: listed}).encode() for name, listed in sections.items()
    }


def skill(name, body="Do the work.", header=""):
    return {f".claude/skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: Work\n{header}---\n{body}\n"}


def change(capability, action="modify", **more):
    return {"capability": capability, "action": action, **more}


def plan_of(files, *changes, **stated):
    document = {"title": "A plan", "description": "Why", "capabilityChanges": list(changes), **stated}
    request = read_request(Value(document))
    return generate(request, source_for(request, files), NOW)


def names(plan, kind):
    return [item["name"] for item in plan[f"affected{kind}"]]


def failure(call, *arguments, **options):
    with pytest.raises(ChgError) as caught:
        call(*arguments, **options)
    return caught.value


SHOP = specs(
    modules=[
        {"name": "people", "entities": ["customer"]},
        {"name": "sales", "entities": ["order"], "allowedDependencies": ["people"]},
    ],
    entities=[{"name": "customer", "module": "people"}, {"name": "order", "module": "sales"}],
    capabilities=[
        {"name": "place_order", "module": "sales", "entities": ["order"], "invariants": ["total_positive"]},
        {"name": "cancel_order", "module": "sales", "entities": ["order"], "route": "POST /cancel"},
        {"name": "ping", "module": "people"},
    ],
    policies=[{"name": "clerks", "capabilities": ["cancel_order"]}],
    invariants=[{"name": "total_positive", "entity": "order"}],
    routes=[{"method": "post", "path": "/orders", "capability": "place_order"}],
)

TEAM = encoded(
    {
        "CLAUDE.md": "Use the deploy skill to ship, and `triage` for bugs. See @docs/style.md\n",
        "docs/style.md": "Write plainly.\n",
        **skill(
            "deploy", f"{GATE}\nRun scripts/ship.sh", "allowed-tools: Bash(git push:*), mcp__db__query\n"
        ),
        **skill("triage"),
        ".claude/skills/deploy/notes.md": "More.\n",
        ".claude/commands/release.md": "Write the notes, then run /deploy.\n",
        ".claude/agents/shipper.md": "---\nname: shipper\ndescription: a: b\nskills: [deploy]\n---\nShip.\n",
        ".claude/settings.json": {
            "permissions": {
                "allow": ["Bash(ls:*)", "Bash(rg:*)", "Skill(triage)"],
                "deny": ["Bash(git push --force:*)", "mcp__db__drop"],
            },
            "hooks": {
                "PreToolUse": [
                    {"matcher": "Bash", "hooks": [{"command": "$CLAUDE_PROJECT_DIR/scripts/guard.sh"}]}
                ]
            },
        },
        ".mcp.json": {
            "mcpServers": {"db": {"command": "pg", "args": ["postgres://app:s3cr3t@db.test/shop"]}}
        },
        "scripts/guard.sh": "#!/bin/sh\n",
        "scripts/ship.sh": "#!/bin/sh\n",
        "tests/test_deploy.py": "",
    }
)
