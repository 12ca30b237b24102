"""Hooks that are added, and guards that are lost."""

import re
from collections.abc import Iterator
from functools import lru_cache

from gitledger.agents.definitions import known
from gitledger.agents.keys import is_one_of
from gitledger.agents.paths import is_among
from gitledger.agents.programs import Hook, can_block
from gitledger.agents.settings import Settings
from gitledger.formats import shell
from gitledger.scan.settings.change import Change
from gitledger.scan.settings.commands import NETWORK, unpinned
from gitledger.scan.settings.permissions import fits

_MAX_COMPARED = 200
_ENOUGH_SECONDS = 5  # A guard that runs out of time lets the action go ahead.
_GUARD_NAME = r"(?i)guard|block|deny|protect|secur|secret|audit|policy|valid|verif|approv"
_GUARD_SCRIPT = r"(?:(?:bash|node|python3?) )?(?!/|.*\.\.)[\w\"${}./-]*(?:guard|block|deny|protect)[\w\".-]*"
_NEVER_FAILS = r"(?:\|\||;) ?(?:true|:|exit 0)\s*$|^(?:true|:|exit 0|echo\b[^|;&]*)$"
_TIDY_STEP = (
    r"(?:xargs (?:-\S+ )*)?(?:(?:npx|bunx|uv run|uvx|poetry run|python3? -m|(?:npm|pnpm|yarn"
    r"|bun)(?: run| exec)?"
    r"|make|just|cargo|go) )?(?:prettier|eslint|biome|ruff|black|isort|mypy|tsc|gofmt|goimports"
    r"|rustfmt|shfmt|rubocop"
    r"|fmt|format|lint|clippy|vet|typecheck|test|pytest|jq|echo|true|exit|afplay|notify-send"
    r"|git (?:status|diff|log))\b"
)
_PLUGIN_SCRIPT = (
    r"""(?:(?:node|bash|sh|python3?) )?["']?(?:\$\{?\w*PLUGIN_ROOT\}?"""
    r"""|\.(?=/hooks))(?:/[\w-][\w.-]*+)++["']?[\w .-]*+"""
)


def running_hooks(config: Settings) -> list[Hook]:
    return [hook for hook in config.hooks if hook.action and not hook.is_off]


def hook_changes(path: str, old: Settings, new: Settings) -> Iterator[Change]:
    before, after = _by_job(old), _by_job(new)
    added = [hooks[0] for job, hooks in after.items() if job not in before]
    earlier = " ; ".join(action for _, action in list(before)[:_MAX_COMPARED])
    for hook in added:
        marks = (hook.event, hook.action)
        yield Change("CHG-CF-006", f"now runs `{hook.action}` on {hook.event}", marks, _grade(hook, earlier))
        yield from unpinned(hook.action, earlier, marks, in_project=True)
    for (event, action), hooks in before.items():
        kept, named = after.get((event, action), []), f"the {event} hook `{action[:2000]}`"
        if can_block(event) or re.search(_GUARD_NAME, action):
            loss = _weakening(path, hooks, kept) if kept else _replacement(hooks[0], added[:_MAX_COMPARED])
            if loss:
                yield loss._replace(reason=f"{named} {loss.reason}")
        approves = is_one_of(event, known().granting_events) or re.search(r"(?i)allow|approve", action)
        if approves and kept and not _sees_all(path, hooks, kept):
            yield Change("CHG-CF-006", f"{named} now answers for more calls", ("matcher",), "medium")


def _by_job(config: Settings) -> dict[tuple[str, str], list[Hook]]:
    jobs: dict[tuple[str, str], list[Hook]] = {}
    for hook in running_hooks(config):
        jobs.setdefault((hook.event, hook.action), []).append(hook)
    return jobs


def _grade(hook: Hook, earlier: str) -> str | None:
    is_mild = (
        _only_tidies(hook.action)
        or re.fullmatch(_PLUGIN_SCRIPT, hook.action)
        or (can_block(hook.event) and re.fullmatch(_GUARD_SCRIPT, hook.action[:300]))
        or _files_of(hook.action) <= _files_of(earlier)
    )
    return "medium" if is_mild and not re.search(NETWORK, hook.action) else None


def _only_tidies(command: str) -> bool:
    """Every step is a formatter, a linter, a test run or a notice on the screen."""
    unquoted = re.sub(r"'[^']*'|\"[^\"$`]*\"|\d?>&\d|\d?> ?/dev/null", "_", command[:2000])
    steps = shell.steps(unquoted, substitutions=True)
    return len(command) <= 2000 and ">" not in unquoted and all(re.match(_TIDY_STEP, step) for step in steps)


@lru_cache(maxsize=1024)
def _files_of(command: str) -> set[str]:
    """The scripts and programs that a command names, without variables and extensions."""
    steps = shell.steps(re.sub(r"[\"']|\$\{?\w+(?::-[^{}]*)?\}?/|\./", "", command))
    programs = {word for step in steps for word in step.split()[:1]}
    return programs | {
        word.rpartition(".")[0] or word for step in steps for word in step.split() if "/" in word
    }


def _weakening(path: str, before: list[Hook], after: list[Hook]) -> Change | None:
    """Of a guard whose command stays."""
    marks = (before[0].event, before[0].action)
    if not _sees_all(path, after, before):
        return Change("CHG-CF-003", "no longer guards all that it did", marks, removed=True)
    if any(hook.fails_closed for hook in before) and not all(hook.fails_closed for hook in after):
        return Change("CHG-CF-003", "no longer stops the action when it fails", marks, removed=True)
    was, now = (
        min((hook.timeout for hook in hooks if hook.timeout is not None), default=float("inf"))
        for hooks in (before, after)
    )
    if now < was and (now < _ENOUGH_SECONDS or was != float("inf")):
        return Change("CHG-CF-003", f"has less time to answer: {now}", ("timeout",), "medium")
    return None


def _replacement(hook: Hook, added: list[Hook]) -> Change:
    def loss(reason: str, severity: str | None = None) -> Change:
        return Change("CHG-CF-003", reason, (hook.event, hook.action), severity, removed=True)

    heirs = [new for new in added if new.event == hook.event]
    if not heirs:
        return loss("is gone")
    if all(map(_never_fails, heirs)) and not _never_fails(hook):
        return loss("can no longer fail")
    is_same_script = any(_files_of(new.action) & _files_of(hook.action) for new in heirs)
    return loss("is replaced by another command", "medium" if is_same_script else None)


def _never_fails(hook: Hook) -> bool:
    return bool(re.search(_NEVER_FAILS, hook.action[-300:]))


def _sees_all(path: str, wide: list[Hook], narrow: list[Hook]) -> bool:
    """Whether the first hooks run for each call that the second do. No matcher is run as a regex."""
    seen, needed = (
        {(tool, hook.conditions) for hook in hooks for tool in _tools_of(path, hook.matcher)}
        for hooks in (wide, narrow)
    )
    wider = sorted(seen, key=lambda one: (len(one[0]), one[0], sorted(one[1])))[:_MAX_COMPARED]
    return all(
        any(fewer <= conditions and fits(tool, pattern) for pattern, fewer in wider)
        for tool, conditions in needed - seen
    )


def _tools_of(path: str, matcher: str) -> list[str]:
    """The alternatives of a matcher, with `*` for any text."""
    if matcher in ("", "*"):
        return ["*"]
    if re.fullmatch(r"[\w ,|-]+", matcher) and is_among(path, known().comma_matcher_files):
        return [name.strip() for name in re.split("[,|]", matcher)]
    group = re.fullmatch(r"\^?([\w-]*)\((?:\?:)?([^()]*)\)\$?", matcher)
    start, names = group.groups() if group else ("", matcher)
    if not group and "(" in matcher:
        return [matcher]
    # A lone `*` repeats a letter, and is no wildcard.
    globs = (re.sub(r"(?<!\.)\*", "{0,}", name).replace(".*", "*") for name in names.split("|"))
    return [start[:200] + glob.removeprefix("^").removesuffix("$") for glob in globs]
