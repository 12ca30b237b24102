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
    r"|npx|bunx|uvx|(?:uv|poetry|pipx) run|(?:npm|pnpm|yarn) (?:exec|dlx)|timeout|nohup|nice|time"
    r"|docker(?: run| exec)?)(?: -[ce])?"
)
_SECRET_PLACE = r"\.ssh|\.aws|\.env\b|secret|credential|\.pem|\.key\b|\.gnupg|docker\.sock"
_EVERYWHERE = r"(?:/+|~/?|\$\{?HOME\}?/?|\.\./?|/+(?:etc|home|Users|root|var|usr)/?)[*/]*"
_STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}
_WAS = {"ask": "asked about", "deny": "denied"}


class Permission(NamedTuple):
    effect: str  # allow, ask or deny.
    scope: str  # The list that it is in, without the word for its effect.
    tool: str
    pattern: str  # `*` for every use of the tool.
    text: str
    key: str
    subject: Subject
    rank: int | None  # Of two rules that match, the higher decides. Without ranks, the stricter does.


_Key = tuple[str, str, str, str]
_Rules = dict[_Key, Permission]


def permission_changes(old: list[Grant], new: list[Grant], in_frontmatter: bool) -> Iterator[Change]:
    before, after = _permissions(old), _permissions(new)
    gone = [rule for key, rule in before.items() if key not in after]
    added = [rule for key, rule in after.items() if key not in before]
    affordable = (len(gone) + 1) * len(after) <= _MAX_COMPARISONS
    widening = [
        rule
        for rule in added
        if rule.effect == "allow"
        and not (affordable and any(was.effect == "allow" and _covers(was, rule) for was in gone))
    ]
    yield from (_widening(rule, in_frontmatter) for rule in widening)
    yield from _outranked(before, after, {rule[:4] for rule in widening})
    for rule in gone:
        if rule.effect == "allow":
            continue
        covering = (now for now in after.values() if affordable and _covers(now, rule))
        left = max(((now.rank or 0, _STRICTNESS[now.effect]) for now in covering), default=(0, 0))[1]
        if left < _STRICTNESS[rule.effect]:
            reason = f"{rule.text} is no longer {_WAS[rule.effect]}" + (", only asked about" if left else "")
            yield Change(
                "CHG-CF-002", reason, (rule.key, rule.text), "medium" if left else None, removed=True
            )


def _outranked(before: _Rules, after: _Rules, flagged: set[_Key]) -> Iterator[Change]:
    """Restrictions that a looser rule now decides over, where the order of rules is part of their meaning."""
    ranked = [rule for rule in after.values() if rule.rank is not None]
    restrictions = [rule for rule in ranked if rule.effect != "allow"]
    if len(restrictions) * len(ranked) > _MAX_COMPARISONS:
        yield Change("CHG-SC-001", "it has too many rules for their order to be compared", ())
        return
    for rule in restrictions:
        for looser in (one for one in ranked if _decides_over(one, rule)):
            was, was_looser = before.get(rule[:4]), before.get(looser[:4])
            if was and was_looser and _decides_over(was_looser, was):
                continue
            is_whole = _covers(looser, rule)
            if was and (is_whole or looser[:4] not in flagged):
                now = "is no longer" if is_whole else "is not always"
                reason = f"{rule.text} {now} {_WAS[rule.effect]}, as the rule for {looser.text} now decides"
                severity = None if is_whole and looser.effect == "allow" else "medium"
                yield Change("CHG-CF-002", reason, (looser.key,), severity)


def _decides_over(looser: Permission, rule: Permission) -> bool:
    if (looser.rank or 0) <= (rule.rank or 0) or _STRICTNESS[looser.effect] >= _STRICTNESS[rule.effect]:
        return False
    pairs = ((looser.tool, rule.tool), (looser.pattern, rule.pattern))
    return looser.scope == rule.scope and all(_may_overlap(*pair) for pair in pairs)


def _may_overlap(one: str, other: str) -> bool:
    """Two patterns with wildcards are judged by how they start and end."""
    if "*" not in one or "*" not in other:
        return fits(one, other) or fits(other, one)
    short, long = sorted((text.partition("*")[0] for text in (one, other)), key=len)
    tail, long_tail = sorted((text.rpartition("*")[2] for text in (one, other)), key=len)
    return long.startswith(short) and long_tail.endswith(tail)


def severity_while_running(call: str) -> str:
    """Of a tool that is approved in advance for as long as one skill runs."""
    if call.startswith("mode:"):
        return "high"
    return _widening(_permission(Grant("allow", call, call)), in_frontmatter=True).severity or "high"


def _permissions(grants: list[Grant]) -> _Rules:
    found = (_permission(grant, at) for at, grant in enumerate(grants) if grant.subject is not Subject.SWITCH)
    return {rule[:4]: rule for rule in found}


def _permission(grant: Grant, at: int = 0) -> Permission:
    text = (grant.call if grant.subject is Subject.COMMAND else grant.text).strip()
    call = re.fullmatch(r"([\w*-]+)\((.*)\)", text, re.DOTALL)
    tool, pattern = call.groups() if call else (text, "*")
    pattern = re.sub(r"\*+", "*", re.sub(r"[: ]\*$", " *", pattern.strip())).removeprefix("./").strip() or "*"
    rank = at if grant.is_ordered else None
    return Permission(grant.effect, grant.scope, tool, pattern, grant.text, grant.key, grant.subject, rank)


def _covers(wide: Permission, narrow: Permission) -> bool:
    if wide.scope != narrow.scope or not fits(narrow.pattern, wide.pattern):
        return False
    return fits(narrow.tool, wide.tool) or narrow.tool.startswith((wide.tool + "__", wide.tool + "/"))


def fits(text: str, pattern: str) -> bool:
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
