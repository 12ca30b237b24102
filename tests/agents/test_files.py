"""Which files are an agent's, and which other files they name."""

import pytest

from gitledger.agents.paths import agent_name, change_type, default_govern
from gitledger.agents.references import links, references


@pytest.mark.parametrize(
    ("path", "agent", "kind"),
    [
        ("app/claude.md", "Claude Code", "prompt_edit"),
        (".claude/settings.json", "Claude Code", "config_change"),
        (".claude/skills/a/run.py", "Claude Code", "skill_update"),
        (".junie/AGENTS.md", "Junie", "prompt_edit"),
        (".gemini/commands/a.toml", "Gemini CLI", "prompt_edit"),
        ("a/.github/agents/b.md", "Copilot", "prompt_edit"),
        (".clinerules/hooks/PreToolUse", "Cline", "config_change"),
        (".codex/rules/a.rules", "Codex", "policy_change"),
        ("ledger/policy.toml", None, "policy_change"),
        ("docs/NOT-CLAUDE.md", None, "prompt_edit"),
    ],
)
def test_agent_files(path, agent, kind):
    assert (agent_name(path), change_type(path)) == (agent, kind)


def test_default_patterns_match_at_any_depth():
    assert all("/" not in pattern.rstrip("/") or pattern.startswith("**/") for pattern in default_govern())


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "a/CLAUDE.md",
            "See @docs/b.md, not `@c.md`, me@d.com or @../../e.md.\n```\n@f.md\n```",
            ["a/docs/b.md"],
        ),
        ("CLAUDE.md", "!`./s.sh -v` and ${file:t.json}", ["t.json", "s.sh"]),
        (".mcp.json", '{"mcpServers": {"a": {"command": "node", "args": ["${X}/s.js", "-y"]}}}', ["s.js"]),
        (".aider.conf.yml", "read: [STYLE.md, /etc/a, 'https://a/b']", ["STYLE.md"]),
        (".codex/config.toml", "model_instructions_file = 'p.md'", [".codex/p.md", "p.md"]),
    ],
)
def test_references(path, text, expected):
    assert references(path, text.encode()) == expected


def test_links_are_resolved_and_remote_ones_left_out():
    assert links("a/b.md", b"[x](../c%20d.md#e) [y](https://a) [z](/f.md) ![i](g.png)") == ["c d.md", "f.md"]
