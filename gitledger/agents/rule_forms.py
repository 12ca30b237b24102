"""Permissions that a vendor writes in a form of its own, put as the lists and tables that grants.py reads.

Whatever a function here does not read stays in the data, so that a change to it is still seen.
"""

import re
from collections import defaultdict
from typing import Any

from gitledger.agents import tools
from gitledger.agents.definitions import known
from gitledger.agents.keys import as_table, strings
from gitledger.agents.paths import is_among

Table = dict[Any, Any]
_DECISIONS = {"allow": "allow", "ask_user": "ask", "deny": "deny"}
_NARROWING = ("commandPrefix", "commandRegex", "argsPattern")
_ZED_LISTS = {"always_allow": "allow", "always_confirm": "ask", "always_deny": "deny"}
_ZED_DEFAULTS = {"allow": "allow", "confirm": "ask", "deny": "deny"}
_PATH_LISTS = {
    "read": ["allowRead"],
    "write": ["allowRead", "allowWrite"],
    "deny": ["denyRead"],
    "none": ["denyRead"],
}
_HOST_LISTS = {"allow": ["allowedDomains"], "deny": ["deniedDomains"]}
_MAX_RULES = 10_000  # Tools times patterns. A longer rule is left as it is.


def in_usual_form(path: str, data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    if is_among(path, known().tool_switch_files):
        data = _with_tool_switches(data)
    for rewrite in (_with_policy_rules, _with_capability_rules, _with_tool_permissions, _with_profiles):
        data = rewrite(data)
    return data


def _with_tool_switches(data: Table) -> Table:
    """OpenCode's `tools.bash = true` is `permission.bash = "allow"`, at the top and for each agent."""

    def rewritten(table: Any) -> Any:
        switches = as_table(as_table(table).get("tools"))
        if not switches or not all(isinstance(value, bool) for value in switches.values()):
            return table
        effects = {tool: "allow" if is_on else "deny" for tool, is_on in switches.items()}
        return _without(table, "tools") | {"permission": [effects, table.get("permission", [])]}

    groups = {key: data[key] for key in ("agent", "mode") if isinstance(data.get(key), dict)}
    agents = {key: {name: rewritten(one) for name, one in group.items()} for key, group in groups.items()}
    return dict(rewritten(data | agents))


def _with_policy_rules(data: Table) -> Table:
    """Gemini's `[[rule]]` tables, in rising order of priority. Of two equals, the first decides."""
    if not isinstance(rules := data.get("rule"), list):
        return data
    ranked, left = list[tuple[float, Table]](), []
    for rule in reversed(rules):
        effect, priority = (
            _DECISIONS.get(str(as_table(rule).get("decision"))),
            as_table(rule).get("priority", 0),
        )
        if not effect or not isinstance(priority, int | float):
            left.append(rule)
            continue
        names = strings(rule.get("toolName")) or ["*"]
        if server := rule.get("mcpName"):
            names = [tools.mcp_tool(str(server), name) for name in names]
        patterns = [f"{start} *" for start in strings([rule.get(key) for key in _NARROWING])] or ["*"]
        if len(ranked) + len(names) * len(patterns) > _MAX_RULES:
            left.append(rule)
            continue
        ranked += [(priority, {name: {pattern: effect}}) for name in names for pattern in patterns]
        left.append(_without(rule, "decision", "priority", "toolName", "mcpName", *_NARROWING))
    ordered = [rule for _, rule in sorted(ranked, key=lambda pair: pair[0])]
    return data | {"rule": [*left, {"permission": ordered}]}


def _with_capability_rules(data: Table) -> Table:
    """Kiro's `{capability, match, exclude, effect}`, at the top or under `permissions`."""
    if isinstance(data.get("permissions"), dict) and "rules" in data["permissions"]:
        return data | {"permissions": _with_capability_rules(data["permissions"])}
    if not isinstance(rules := data.get("rules"), list):
        return data
    lists, left = defaultdict[str, list[str]](list), []
    for rule in rules:
        effect, tool = as_table(rule).get("effect"), as_table(rule).get("capability")
        if effect not in ("allow", "ask", "deny") or not isinstance(tool, str):
            left.append(rule)
            continue
        lists[effect] += [f"{tool[:200]}({pattern})" for pattern in strings(rule.get("match")) or ["*"]]
        left.append(_without(rule, "effect", "capability", "match"))
    return data | {"rules": [*left, {"permissions": dict(lists)}]} if lists else data


def _with_tool_permissions(data: Table) -> Table:
    """Zed's `agent.tool_permissions`, which has a default and regular expressions for each tool."""
    agent = as_table(data.get("agent"))
    if not (table := as_table(agent.get("tool_permissions"))):
        return data
    lists: dict[str, list[str]] = defaultdict(list)
    defaults: dict[str, list[str]] = defaultdict(list)  # Apart, as a default does not outrank an allow rule.
    left = {}
    for tool, rules in {**as_table(table.get("tools")), "*": _without(table, "tools")}.items():
        name, rules = str(tool)[:200], as_table(rules)
        if (effect := _ZED_DEFAULTS.get(str(rules.get("default")))) and (name, effect) != ("*", "ask"):
            defaults[effect].append(name)
        for key, listed in _ZED_LISTS.items():
            lists[listed] += [f"{name}({_as_glob(pattern)})" for pattern in strings(rules.get(key))]
        left[tool] = _without(rules, *_ZED_LISTS, *(["default"] if effect else []))
    usual = {"tools": left, "permissions": dict(lists), "default": {"permissions": dict(defaults)}}
    return data | {"agent": agent | {"tool_permissions": usual}}


def _with_profiles(data: Table) -> Table:
    """Codex's `[permissions.NAME]`, whose tables go from a path or a host to what may be done with it."""
    profiles = {}
    for name, profile in as_table(data.get("permissions")).items():
        paths, network = (as_table(as_table(profile).get(key)) for key in ("filesystem", "network"))
        if paths or network.get("domains"):
            sandbox: dict[str, list[str]] = defaultdict(list)
            paths = _sorted_into(sandbox, _PATH_LISTS, paths)
            network = network | {"domains": _sorted_into(sandbox, _HOST_LISTS, network.get("domains", {}))}
            profiles[name] = profile | {"filesystem": paths, "network": network, "sandbox": dict(sandbox)}
    return data | {"permissions": data["permissions"] | profiles} if profiles else data


def _sorted_into(lists: dict[str, list[str]], names: dict[str, list[str]], table: Any, at: str = "") -> Any:
    """Gives what is left of the table."""
    if not isinstance(table, dict):
        return table
    left = {}
    for key, access in table.items():
        place = at + ("/" if key == ":root" else str(key))
        if isinstance(access, str) and access in names:
            for name in names[access]:
                lists[name].append(place)
        else:
            left[key] = _sorted_into(lists, names, access, f"{place[:200].rstrip('/')}/")
    return left


def _as_glob(regex: str) -> str:
    glob = re.sub(r"\.[*+]", "*", re.sub(r"\\s[*+]?", " ", regex)).removesuffix(r"\b")
    start = glob[1:] if glob.startswith("^") else f"*{glob}"
    return start[:-1] if start.endswith("$") else f"{start}*"


def _without(table: Table, *keys: str) -> Table:
    return {key: value for key, value in table.items() if key not in keys}
