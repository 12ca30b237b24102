"""Each vendor's own ways of loosening things. Every case is also run backwards, which must be milder."""

import pytest

from gitledger.scan.model import RANK
from tests.scan.support import flag, scan

CLAUDE, CODEX, OPENCODE = ".claude/settings.json", ".codex/config.toml", "opencode.json"
GEMINI, VSCODE, KIRO = ".gemini/settings.json", ".vscode/settings.json", ".kiro/hooks/check.json"
SERVER = '[mcp_servers.crm]\ncommand = "crm"\n'
POLICY = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "{}"\npriority = {}\n'


def guard(matcher="Bash", **handler):
    handler = handler or {"type": "command", "command": "./check.sh"}
    return {"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [handler]}]}}


def kiro(trigger, **more):
    action = {"type": "command", "command": "./check.sh"}
    return {"version": "v1", "hooks": [{"name": "check", "trigger": trigger, "action": action, **more}]}


def shell_rules(*rules):
    return {"permission": {"bash": dict(rules)}}


LOOSER = {
    "CHG-CF-001": [
        (OPENCODE, {"tools": {"bash": False}}, {"tools": {"bash": True}}),
        (VSCODE, {}, {"chat.tools.terminal.autoApprove": {"/.*/": {"approve": True}}}),
        (CODEX, SERVER + 'enabled_tools = ["find"]\n', SERVER + 'enabled_tools = ["find", "erase"]\n'),
        (CODEX, SERVER + 'enabled_tools = ["find"]\n', SERVER),
    ],
    "CHG-CF-002": [
        (
            OPENCODE,
            shell_rules(("*", "allow"), ("rm *", "deny")),
            shell_rules(("rm *", "deny"), ("*", "allow")),
        ),
        (
            ".gemini/policies/shell.toml",
            POLICY.format("deny", 9) + POLICY.format("allow", 5),
            POLICY.format("deny", 1) + POLICY.format("allow", 5),
        ),
        (".kiroignore", ".env\nbuild/\n", "build/\n"),
    ],
    "CHG-CF-003": [
        (CODEX, "[features]\nhooks = true\n", "[features]\nhooks = false\n"),
        (CLAUDE, guard("Bash|Edit"), guard("Edit")),
        (CLAUDE, guard(type="mcp_tool", server="rules", tool="judge"), {}),
        (CLAUDE, guard(), guard(**{"type": "command", "command": "./check.sh", "async": True})),
        (KIRO, kiro("PreToolUse"), kiro("PreToolUse", enabled=False)),
        (GEMINI, {}, {"hooksConfig": {"disabled": ["check"]}}),
    ],
    "CHG-CF-004": [
        (CODEX, 'default_permissions = ":workspace"\n', 'default_permissions = ":danger-full-access"\n'),
        (CLAUDE, {}, {"sandbox": {"filesystem": {"disabled": True}}}),
    ],
    "CHG-CF-006": [
        (CLAUDE, {}, guard(type="mcp_tool", server="rules", tool="judge")),
        (KIRO, {}, kiro("PostFileSave")),
        (OPENCODE, {}, {"formatter": {"md": {"command": ["npx", "-y", "tidy", "$FILE"]}}}),
        (".cursor/worktrees.json", {}, {"setup-worktree-unix": ["./prepare.sh"]}),
    ],
    "CHG-CF-009": [
        (CODEX, "", 'approvals_reviewer = "auto_review"\n'),
        (CODEX, SERVER, SERVER + 'default_tools_approval_mode = "approve"\n'),
        (CODEX, SERVER, SERVER + '[mcp_servers.crm.tools.erase]\napproval_mode = "approve"\n'),
        (VSCODE, {}, {"chat.permissions.default": "autopilot"}),
    ],
    "CHG-CF-017": [(CLAUDE, {}, {"claudeMdExcludes": ["**/*.md"]})],
    "CHG-CF-018": [(OPENCODE, {"share": "disabled"}, {"share": "auto"})],
}


@pytest.mark.parametrize(
    ("rule", "path", "strict", "loose"), [(rule, *case) for rule, cases in LOOSER.items() for case in cases]
)
def test_a_looser_setting_is_flagged_and_its_undoing_is_not(rule, path, strict, loose):
    assert RANK[flag(rule, scan(loose, strict, path)).severity] >= RANK["medium"]
    assert not flag(rule, scan(strict, loose, path))


@pytest.mark.parametrize(
    "path", [CLAUDE, OPENCODE, GEMINI, VSCODE, ".mcp.json", ".cursor/cli.json", ".zed/settings.json"]
)
def test_an_unknown_key_is_medium_when_it_comes_changes_or_goes(path):
    first, second = ({"tomorrow": {"feature": value}} for value in (1, 2))
    for before, after in (({"$schema": "a"}, first), (first, second), (first, {"$schema": "a"})):
        found = flag("CHG-CF-016", scan(after, before, path))
        assert (found.severity, "tomorrow.feature" in found.reason) == ("medium", True)
    assert not scan(first | {"$schema": "a"}, first, path).risk_flags


def test_an_unknown_key_inside_a_server_or_a_hook_is_seen():
    assert flag("CHG-CF-016", scan(SERVER + "tomorrow = true\n", SERVER, CODEX))
    assert flag("CHG-CF-016", scan(guard(type="command", command="./check.sh", tomorrow=1), guard(), CLAUDE))


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (CLAUDE, {"model": "a"}, {"model": "b", "cleanupPeriodDays": 9}),
        (VSCODE, {}, {"editor.tabSize": 2}),
        (CLAUDE, guard("Edit"), guard("Edit,Write")),
        (CLAUDE, guard("Edit"), guard("^(?:Edit|Write)$")),
        (CLAUDE, guard("Edit"), guard("*")),
    ],
)
def test_a_harmless_key_or_a_wider_guard_raises_nothing(path, before, after):
    assert scan(after, before, path).risk_flags == []
