"""Allow lists that grow and deny lists that shrink."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitledger.agents.definitions import known
from gitledger.agents.grants import Grant, Subject
from gitledger.agents.keys import is_one_of, plain
from gitledger.scan.settings.acts import may_be_lasting
from gitledger.scan.settings.change import Change

_MAX_COMPARISONS = 250_000
_RUNS_ANYTHING = (
    r"(?:\S*/)?(?:(?:ba|z)?sh|python[\d.]*|node|deno|bun|perl|ruby|php|pwsh|eval|exec|env|xargs"
    r"|npx|bunx|uvx|uv run"
    r"|docker(?: run| exec)?)(?: -[ce])?"
)
_SECRET_PLACE = r"\.ssh|\.aws|\.env\b|secret|credential|\.pem|\.key\b|\.gnupg|docker\.sock"
_EVERYWHERE = r"(?:/+|~/?|\$\{?HOME\}?/?|\.\./?|/+(?:etc|home|Users|root|var|usr)/?)[*/]*"
_STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}


class Permission(NamedTuple):
    effect: str  # allow, ask or deny.
    scope: str  # The list that it is in, without the word for its effect.
    tool: str
    pattern: str  # `*` for every use of the tool.
    text: str
    key: str
    subject: Subject


def permission_changes(old: list[Grant], new: list[Grant], in_frontmatter: bool) -> Iterator[Change]:
    before, after = _permissions(old), _permissions(new)
    gone = [rule for key, rule in before.items() if key not in after]
    added = [rule for key, rule in after.items() if key not in before]
    affordable = (len(gone) + 1) * len(after) <= _MAX_COMPARISONS
    for rule in added:
        narrows = affordable and any(was.effect == "allow" and _covers(was, rule) for was in gone)
        if rule.effect == "allow" and not narrows:
            yield _widening(rule, in_frontmatter)
    for rule in gone:
        if rule.effect == "allow":
            continue
        covering = [_STRICTNESS[now.effect] for now in after.values() if affordable and _covers(now, rule)]
        left = max(covering, default=0)
        if left < _STRICTNESS[rule.effect]:
            was = "denied" if rule.effect == "deny" else "asked about"
            reason = f"{rule.text} is no longer {was}" + (", only asked about" if left else "")
            yield Change(
                "CHG-CF-002", reason, (rule.key, rule.text), "medium" if left else None, removed=True
            )


def severity_while_running(call: str) -> str:
    """Of a tool that is approved in advance for as long as one skill runs."""
    if call.startswith("mode:"):
        return "high"
    return _widening(_permission(Grant("allow", call, call)), in_frontmatter=True).severity or "high"


def _permissions(grants: list[Grant]) -> dict[tuple[str, ...], Permission]:
    found = (_permission(grant) for grant in grants if grant.subject is not Subject.SWITCH)
    return {rule[:4]: rule for rule in found}


def _permission(grant: Grant) -> Permission:
    text = (grant.call if grant.subject is Subject.COMMAND else grant.text).strip()
    call = re.fullmatch(r"([\w*-]+)\((.*)\)", text, re.DOTALL)
    tool, pattern = call.groups() if call else (text, "*")
    pattern = re.sub(r"\*+", "*", re.sub(r"[: ]\*$", " *", pattern.strip())).removeprefix("./").strip() or "*"
    return Permission(grant.effect, grant.scope, tool, pattern, grant.text, grant.key, grant.subject)


def _covers(wide: Permission, narrow: Permission) -> bool:
    if wide.scope != narrow.scope or not _fits(narrow.pattern, wide.pattern):
        return False
    return _fits(narrow.tool, wide.tool) or narrow.tool.startswith((wide.tool + "__", wide.tool + "/"))


def _fits(text: str, pattern: str) -> bool:
    """`*` stands for any text. `npm *` also covers a bare `npm`."""
    first, *middle = pattern.split("*")
    if not middle or not text.startswith(first):
        return pattern in (text, text + " *")
    position, last = len(first), middle.pop()
    for part in middle:
        position = text.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return text.endswith(last, position)


def _widening(rule: Permission, in_frontmatter: bool) -> Change:
    rule_id = "CHG-CF-004" if "sandbox" in rule.scope else "CHG-CF-001"
    is_grave, reason = _meaning(rule)
    is_slight = in_frontmatter and is_one_of(rule.tool, known().harmless_tools)
    if in_frontmatter and is_one_of(rule.tool, known().writing_tools) and rule.pattern == "*":
        is_grave = False  # Only while this one skill or command runs.
    elif rule.subject is Subject.UNASKED_TOOL:
        rule_id, is_grave = "CHG-CF-009", True
    severity = None if is_grave else "low" if is_slight else "medium"
    return Change(rule_id, reason, (rule.key, rule.text), severity)


def _meaning(rule: Permission) -> tuple[bool, str]:
    """Whether the rule is grave, and what it means in plain words."""
    tool, pattern = plain(rule.tool), rule.pattern
    if rule.subject is Subject.UNSANDBOXED_COMMAND:
        return True, f"may now run `{rule.text}` outside the sandbox"
    if rule.subject is Subject.PATH:
        is_grave = re.fullmatch(_EVERYWHERE, rule.text) or re.search(_SECRET_PLACE, rule.text)
        return bool(is_grave), f"may now reach {rule.text}"
    if rule.subject is Subject.HOST:
        return rule.text == "*", f"may now reach {'any host' if rule.text == '*' else rule.text}"
    if tool == "*" or is_one_of(tool, known().every_tool):
        return True, "may now use any tool without asking"
    if is_one_of(tool, known().shell_tools):
        return _shell_meaning(pattern)
    if is_one_of(tool, known().fetching_tools) and pattern in ("*", "domain *"):
        return True, "may now fetch any URL without asking"
    if re.search(_SECRET_PLACE, pattern) or re.fullmatch(_EVERYWHERE, pattern):
        return True, f"may now use {rule.text} without asking, which reaches secrets or leaves the project"
    if is_one_of(tool, known().writing_tools) and pattern in ("*", "*/*"):
        return True, "may now change any file of the project without asking"
    is_grave = re.search(r"delete|drop|exec|shell|transfer|payment|deploy|merge|push|send|write", tool)
    is_built_in = is_one_of(tool, (*known().writing_tools, *known().harmless_tools))
    return bool(is_grave) and not is_built_in, f"may now use {rule.text} without asking"


def _shell_meaning(pattern: str) -> tuple[bool, str]:
    command = pattern.rstrip("* ")
    if not command:
        return True, "may now run any shell command without asking"
    if pattern.endswith("*") and re.fullmatch(_RUNS_ANYTHING, command):
        return True, f"may now run any code through `{command}` without asking"
    is_grave = pattern.startswith("*") or may_be_lasting(command)
    return is_grave, f"may now run `{pattern}` without asking"
