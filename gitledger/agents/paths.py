"""Which files steer which agent, and what kind of change an edit to one is."""

import re
from functools import cache

# Gitignore-style, each matching at any depth. Vendor folders are taken whole: they hold scripts too.
_AGENT_PATTERNS: dict[str, tuple[str, ...]] = {
    "Claude Code": ("CLAUDE.md", "CLAUDE.local.md", ".claude/", ".claude-plugin/", ".mcp.json"),
    "Cursor": (".cursor/", ".cursorrules", ".cursorignore"),
    "Copilot": (
        "**/.github/copilot-instructions.md",
        "**/.github/agents/",
        "**/.github/hooks/",
        "**/.github/instructions/",
        "**/.github/prompts/",
        "**/.github/skills/",
        "*.instructions.md",
        "*.prompt.md",
        "**/.vscode/mcp.json",
        "**/.vscode/settings.json",
    ),
    "Gemini CLI": ("GEMINI.md", ".gemini/"),
    "Windsurf": (".windsurf/", ".devin/", ".windsurfrules"),
    "Cline": (".clinerules",),
    "Roo": (".roo/", ".roorules*", ".roomodes", ".rooignore"),
    "Aider": (".aider.conf.yml", ".aider.model.settings.yml", ".aiderignore", "CONVENTIONS.md"),
    "Continue": (".continue/",),
    "OpenCode": (".opencode/", "opencode.json", "opencode.jsonc"),
    "Kiro": (".kiro/",),
    "Amazon Q": (".amazonq/", "AmazonQ.md"),
    "Junie": (".junie/",),
    "Zed": (".rules", "AGENT.md", "**/.zed/settings.json"),
    "Codex": ("AGENTS.md", "AGENTS.override.md", ".codex/"),
    "Agent Skills": (".agents/", "SKILL.md"),
    "Prompty": ("*.prompty",),
    "Dotprompt": ("*.prompt",),
}
DEFAULT_GOVERN: tuple[str, ...] = tuple(pattern for group in _AGENT_PATTERNS.values() for pattern in group)

_POLICY = (
    r"(?:^|/)(?:\.cursor/(?:cli|permissions|sandbox)\.json$|\.codex/rules/|\.gemini/policies/"
    r"|\.(?:cursor|roo|aider)ignore$)"
    r"|^(?:\.chg/)?(?:ledger/policy\.toml$|keys/(?:allowed_signers|ed25519\.pub)$)"
)
_SKILL = r"(?:^|/)(?:skill\.md$|\.(?:agents|claude|codex|cursor|github|gemini|kiro)/skills/)"
_PROMPT = r"(?:^|/)\.(?:gemini/commands|continue/(?:prompts|rules))/"
_CONFIG = (
    r"\.(?:jsonc?|json5|toml|ya?ml|ini|cfg|env|[cm]?[jt]s|py|sh|bash|zsh|ps1|cmd|bat|rb)$"
    r"|(?:^|/)(?:\.roomodes$|hooks/(?:.*/)?[^/.]+$|\.kiro/hooks/)"
)


def change_type(path: str, in_skill: bool = False) -> str:
    """The change/1.0 type of an edit to `path`. `in_skill`: a folder above it holds a SKILL.md."""
    path = path.lower()
    if re.search(_POLICY, path):
        return "policy_change"
    if in_skill or re.search(_SKILL, path):
        return "skill_update"
    if re.search(_CONFIG, path) and not re.search(_PROMPT, path):
        return "config_change"
    return "prompt_edit"


def agent_name(path: str) -> str | None:
    """The agent that reads `path`, or None. A vendor's folder outranks the name of a file in it."""
    match = _agent_pattern().search(path)
    return list(_AGENT_PATTERNS)[match.lastindex - 1] if match and match.lastindex else None


@cache
def _agent_pattern() -> re.Pattern[str]:
    groups = "|".join(f"({'|'.join(map(_as_regex, group))})" for group in _AGENT_PATTERNS.values())
    return re.compile(f"(?:^|/)(?:{groups})", re.IGNORECASE)


def _as_regex(pattern: str) -> str:
    body = re.escape(pattern.removeprefix("**/")).replace(r"\*", "[^/]*")
    return body if pattern.endswith("/") else body + "(?:/|$)"
