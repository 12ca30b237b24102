"""One reader: whatever a vendor's definition names, the scan, `skill diff` and `impact` all see."""

import json

import pytest

from gitledger.agents.definitions import Definition, known, vendors
from gitledger.agents.settings import settings
from gitledger.kinds.plans.explore import impact_of_edit
from tests.kinds.skills.samples import items, page, write_skill
from tests.scan.support import flag, scan

PATH = ".claude/settings.json"
RUNS = {"command": "./sample"}
URL = "https://sample.example/x"


def nested(pattern, value):
    """The smallest config that has this value at a key that the pattern names."""
    for key in reversed(pattern.lstrip("/").replace("?", "x").replace("*", "").split(".")):
        value = {key: value}
    return value


def samples():
    """A name, a config, the scan's rules, a word in the skill's new capability, and the kind of node."""
    every = known()
    server, hook, grant = {"CHG-CF-005"}, {"CHG-CF-006"}, {"CHG-CF-001", "CHG-CF-004", "CHG-CF-009"}
    for key in every.servers:
        yield key, {key: {"db": RUNS}}, server, "servers=db", "entity"
        yield f"{key} by name", {key: [{"name": "db", **RUNS}]}, server, "servers=db", "entity"
        yield f"{key} as a list", {key: [{"db": RUNS}]}, server, "servers=db", "entity"
    yield "mcp.servers", {"mcp": {"servers": {"db": RUNS}}}, server, "servers=db", "entity"
    for key, value in dict.fromkeys(every.command_keys, f"curl {URL}").items() | {
        (k, URL) for k in every.url_keys
    }:
        yield f"server {key}", {"mcpServers": {"db": {key: value}}}, server, "sample.example", "entity"
        yield f"hook {key}", {"hooks": {"Stop": [{key: value}]}}, hook, "sample.example", "route"
    for key in every.hooks:
        yield f"{key} flat", {key: {"Stop": [RUNS]}}, hook, "hooks=Stop", "route"
        yield (
            f"{key} grouped",
            {key: {"Stop": [{"matcher": "a", "hooks": [RUNS]}]}},
            hook,
            "hooks=Stop",
            "route",
        )
    for form in every.hook_forms:
        config = nested(form["event"], "saved") | nested(form["handler"], RUNS)
        config = {form["within"]: [config]} if "within" in form else config
        yield form["handler"], config, hook, "hooks=saved", "route"
    for key in every.allow:
        yield key, nested(key, ["sample"]), grant, "sample", "policy"
    for key in every.effect_tables:
        yield key, nested(key, {"bash": {"sample *": "allow"}}), grant, "allowed=bash(sample *)", "policy"
    for key in every.approval_tables:
        yield f"{key} table", nested(f"terminal.{key}", {"sample": True}), grant, "Bash(sample*)", "policy"
    for key in every.trust_keys:
        yield key, {"mcpServers": {"db": {key: True, **RUNS}}}, grant, "allowed=mcp__db__*", "policy"
    for key in every.modes:
        yield key, nested(key, "bypassPermissions"), grant, "mode:bypassPermissions", "policy"
    policy = {"rule": [{"toolName": "run_shell_command", "commandPrefix": "sample", "decision": "allow"}]}
    yield "policy rule", policy, grant, "run_shell_command(sample *)", "policy"


def changed_kinds(before, after):
    sides = ({PATH: json.dumps(side).encode()} for side in (before, after))
    return {target.partition(":")[0] for target in impact_of_edit(*sides, [PATH])["targets"]}


@pytest.mark.parametrize(
    ("config", "rules", "word", "kind"),
    [pytest.param(*sample, id=name) for name, *sample in sorted(samples(), key=lambda sample: sample[0])],
)
def test_the_scan_skills_and_impact_see_it_alike(config, rules, word, kind):
    assert rules & {found.rule for found in scan(config, "{}", PATH).risk_flags}
    assert any(word in item for item in items({"settings.json": json.dumps(config)}))
    assert kind in changed_kinds({}, config)


@pytest.mark.parametrize("key", [*known().deny, *known().ask])
def test_a_restriction_that_goes_is_seen_and_is_no_capability(key):
    config = nested(key, ["sample"])
    assert flag("CHG-CF-002", scan("{}", config, PATH))
    assert "policy" in changed_kinds(config, {})
    assert items({"settings.json": json.dumps(config)}) == set()


@pytest.mark.parametrize("key", known().servers)
def test_a_server_in_front_matter_is_seen_alike(key):
    path, before, after = "notes/SKILL.md", page(), page(fields=f"{key}:\n  db:\n    command: ./sample\n")
    assert flag("CHG-CF-005", scan(after, before, path))
    assert "servers=db" in items({"SKILL.md": after})
    impact = impact_of_edit({path: before.encode()}, {path: after.encode()}, [path])
    assert "entity:db" in json.dumps(impact)


def test_skill_diff_shows_a_server_under_context_servers(world):
    alice = world.folder("alice")
    for side, servers in (("old", {}), ("new", {"db": {"command": "npx", "args": ["-y", "db-mcp"]}})):
        write_skill(
            alice.path / side / "notes", {".zed/settings.json": json.dumps({"context_servers": servers})}
        )
    added = alice.chg("skill", "diff", "old/notes", "new/notes", "--json", code=None).json["added"]
    assert {"db", "db-mcp"} <= {item["value"] for item in added}


@pytest.mark.parametrize(
    "config",
    [
        {"licenses": {"allow": ["MIT"]}},
        {"deploy": {"servers": {"a": {"url": URL}}}},
        {"a": {"hooks": {"b": "c"}}},
    ],
)
def test_another_programs_keys_in_a_skills_data_are_no_capability(config):
    assert items({"data.json": json.dumps(config)}) == set()
    assert items({"settings.json": json.dumps(config)})


@pytest.mark.parametrize("name", ["servers", "then", "statusLine", "name", "bash", "url"])
def test_no_name_hides_a_server_or_its_neighbour(name):
    found = settings(".mcp.json", {"mcpServers": {name: RUNS, "db": RUNS}}).servers
    assert {server.name for server in found} == {name, "db"}


def test_a_server_is_not_hidden_by_an_old_one_of_its_name():
    old = {"servers": {"db": RUNS}}
    assert flag("CHG-CF-005", scan({"mcpServers": {"db": {"command": "./other"}}, **old}, old, PATH))


def test_a_server_or_hook_that_is_off_is_not_flagged_and_is_still_a_skills_to_show():
    config = {
        "mcpServers": {"db": {"disabled": True, **RUNS}},
        "hooks": {"Stop": [{"enabled": False, **RUNS}]},
    }
    assert scan(config, "{}", PATH).risk_flags == []
    assert {"servers=db", "hooks=Stop"} <= items({"settings.json": json.dumps(config)})


def test_a_misspelt_field_of_a_definition_is_an_error():
    with pytest.raises(RuntimeError, match="server"):
        Definition({"name": "Acme", "server": ["x"]})


def test_no_definition_gives_one_value_where_a_list_belongs():
    for vendor in vendors().values():
        assert all(
            isinstance(value, list) for key, value in vars(vendor).items() if key not in ("name", "order")
        )


@pytest.mark.parametrize(("command", "severity"), [("./sample", "high"), ("npm run lint", "medium")])
def test_a_file_that_is_one_hook_is_graded_as_any_hook(command, severity):
    hook = {"when": {"type": "fileEdited", "patterns": ["*.ts"]}, "then": {"command": command}}
    assert flag("CHG-CF-006", scan(json.dumps(hook), path=".kiro/hooks/a.kiro.hook")).severity == severity
