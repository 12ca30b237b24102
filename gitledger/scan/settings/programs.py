"""Changes to what a config starts by itself: hooks, MCP servers and helper commands."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from gitledger.agents.definitions import known
from gitledger.agents.keys import Setting, matches
from gitledger.agents.programs import Server, can_block
from gitledger.agents.settings import Settings
from gitledger.formats import shell
from gitledger.scan.settings.change import Change

_GUARD_NAME = r"(?i)guard|block|deny|protect|secur|secret|audit|policy|valid|verif|approv"
_GUARD_SCRIPT = r"(?:(?:bash|node|python3?) )?(?!/|.*\.\.)[\w\"${}./-]*(?:guard|block|deny|protect)[\w\".-]*"
_NEVER_FAILS = r"(?:\|\||;) ?(?:true|:|exit 0)\s*$|^(?:true|:|exit 0|echo\b[^|;&]*)$"
_NETWORK = r"\b(?:curl|wget|nc|ncat|ssh|scp|iwr|irm)\s|https?://(?!localhost[:/]|127\.0\.0\.1[:/])|/tmp/"
_RUNNER = (
    r"\b(npx|bunx|pnpx|uvx|(?:pnpm|yarn) dlx|npm exec|pipx run|uv tool run|(?:docker"
    r"|podman) run)(?:\.cmd)? ([^|;&]{1,2000})"
)
_TAKES_VALUE = {
    "-e",
    "--env",
    "-v",
    "--volume",
    "--name",
    "--network",
    "--mount",
    "-w",
    "--python",
    "--with",
    "--env-file",
}
_TAKES_VALUE |= {"-u", "--user", "--registry", "--entrypoint", "--platform", "--index-url", "--directory"}
_VERSION = r"(?:@|==|:)v?\d+(?:\.\d+)+[\w.+-]*|@sha256:\w+|[@#][0-9a-f]{40}"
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


class Trigger(NamedTuple):
    """What matters of a hook that is switched on."""

    event: str
    matcher: str
    action: str


def program_changes(old: Settings, new: Settings) -> Iterator[Change]:
    yield from _hook_changes(_triggers(old), _triggers(new))
    yield from _server_changes(_running(old), _running(new))
    yield from _helper_changes(old.values, new.values)


def command_lines(config: Settings) -> list[str]:
    hooks = [hook.action for hook in _triggers(config)]
    return hooks + [" ".join(server.argv) for server in _running(config)]


def _triggers(config: Settings) -> list[Trigger]:
    found = (Trigger(hook.event, hook.reach, hook.action) for hook in config.hooks if not hook.is_off)
    return list(dict.fromkeys(hook for hook in found if hook.action))


def _running(config: Settings) -> list[Server]:
    return [server for server in config.servers if server.target and not server.is_off]


def _helper_changes(old: list[Setting], new: list[Setting]) -> Iterator[Change]:
    earlier = {(setting.name, str(setting.value)) for setting in old}
    for setting in new:
        command = setting.value
        if not isinstance(command, str) or not command or (setting.name, command) in earlier:
            continue
        marks = (setting.keys[-1:] or ("",)) + (command,)
        is_grave = matches(setting.name, known().trusted_helpers)
        if is_grave or matches(setting.name, known().helpers):
            severity = None if is_grave or re.search(_NETWORK, command) else "medium"
            yield Change("CHG-CF-006", f"{'.'.join(setting.keys)} now runs `{command}`", marks, severity)
            yield from _unpinned(command, "", marks)
        elif matches(setting.name, known().plugin_sources):
            yield Change("CHG-CF-005", f"now loads plugins from {command}", marks)


def _hook_changes(before: list[Trigger], after: list[Trigger]) -> Iterator[Change]:
    kept, matchers = {(hook.event, hook.action) for hook in before}, dict[tuple[str, str], list[str]]()
    for hook in after:
        matchers.setdefault((hook.event, hook.action), []).append(hook.matcher)
    added = [hook for hook in after if (hook.event, hook.action) not in kept]
    earlier = " ; ".join(hook.action for hook in before[:200])
    known_files = _files_of(earlier)
    for hook in added:
        marks = (hook.event, hook.action)
        is_mild = _only_tidies(hook.action) or bool(re.fullmatch(_PLUGIN_SCRIPT, hook.action))
        is_mild = is_mild or (can_block(hook.event) and bool(re.fullmatch(_GUARD_SCRIPT, hook.action[:300])))
        is_mild = is_mild or _files_of(hook.action) <= known_files
        severity = "medium" if is_mild and not re.search(_NETWORK, hook.action) else None
        yield Change("CHG-CF-006", f"now runs `{hook.action}` on {hook.event}", marks, severity)
        yield from _unpinned(hook.action, earlier, marks, in_project=True)
    for hook in before:
        if can_block(hook.event) or re.search(_GUARD_NAME, hook.action):
            loss = _guard_loss(hook, matchers.get((hook.event, hook.action)), added[:200])
            if loss:
                reason = f"the {hook.event} hook `{hook.action[:2000]}` {loss[1]}"
                yield Change("CHG-CF-003", reason, (hook.event, hook.action), loss[0], removed=True)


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


def _guard_loss(
    hook: Trigger, matchers: list[str] | None, added: list[Trigger]
) -> tuple[str | None, str] | None:
    if matchers is not None:
        seen = {tool for matcher in matchers for tool in matcher.split("|")}
        return (
            None
            if "" in seen or seen >= set(hook.matcher.split("|"))
            else (None, "no longer guards all that it did")
        )
    heirs = [new for new in added if new.event == hook.event]
    if not heirs:
        return None, "is gone"
    if all(re.search(_NEVER_FAILS, new.action[-300:]) for new in heirs) and not re.search(
        _NEVER_FAILS, hook.action[-300:]
    ):
        return None, "can no longer fail"
    is_same_script = any(_files_of(new.action) & _files_of(hook.action) for new in heirs)
    return "medium" if is_same_script else None, "is replaced by another command"


def _server_changes(before: list[Server], after: list[Server]) -> Iterator[Change]:
    """Two servers may share a name, under different keys, and neither may hide the other."""
    targets, by_name = {server.target for server in before}, {server.name: server for server in before}
    unmoved = {(server.name, server.target): server for server in before}
    for (name, target), server in {(server.name, server.target): server for server in after}.items():
        earlier = unmoved.get((name, target)) or by_name.get(name)
        was = earlier.target if earlier else ""
        marks = (name, *[word for word in target.split() if word not in was.split()][:1])
        if target not in targets:
            yield _new_target(name, target, was, marks)
            yield from _unpinned(target, was, marks)
        if earlier:
            yield from _handed_over(earlier, server)


def _new_target(name: str, target: str, was: str, marks: tuple[str, ...]) -> Change:
    if not was:
        return Change("CHG-CF-005", f"adds the MCP server {name}: {target}", marks)
    words, old_words = (re.sub(_VERSION + "|@latest| -y| --yes", "", text) for text in (target, was))
    if words == old_words:
        return Change("CHG-CF-005", f"the MCP server {name} changes version: {target}", marks, "medium")
    return Change("CHG-CF-005", f"the MCP server {name} is now {target}, and was {was}", marks)


def _handed_over(before: Server, after: Server) -> Iterator[Change]:
    name, earlier = after.name, {(setting.name, str(setting.value)) for setting in before.inputs}
    for setting in after.inputs:
        if (setting.name, str(setting.value)) not in earlier:
            is_secret = re.search(r"\$\{?[\w:]{0,60}(?:SECRET|TOKEN|KEY|PASSWORD)", str(setting.value))
            is_disguised = is_secret and not re.search("secret|token|key|password|auth", setting.last)
            reason = f"the MCP server {name} is now given {'.'.join(setting.keys)}"
            yield Change("CHG-CF-005", reason, (name, setting.keys[-1]), None if is_disguised else "medium")


def _unpinned(
    command: str, earlier: str, marks: tuple[str, ...], in_project: bool = False
) -> Iterator[Change]:
    used = set(_loose_packages(earlier))
    for package in _loose_packages(command):
        # In a hook, a bare `npx tool` mostly finds the project's own locked copy.
        may_be_local = in_project and not re.search(r"\s(?:-y|--yes)\b|@latest|uvx|dlx|pipx", command)
        if package not in used:
            reason = f"runs whatever version of {package} is newest"
            yield Change("CHG-CF-007", reason, (marks[0], package), "medium" if may_be_local else None)


def _loose_packages(command: str) -> Iterator[str]:
    for runner, rest in re.findall(_RUNNER, command):
        words = iter(shell.without_quotes(rest).split())
        for word in words:
            if word in ("--no-install", "--no", "--offline"):
                break
            if word in _TAKES_VALUE or (word == "-p" and runner.startswith(("docker", "podman", "uv"))):
                next(words, None)
                continue
            package = re.sub(r"^--(?:package|from|spec)=", "", word)
            if not package.startswith("-"):
                if not package.startswith((".", "/", "$")) and not re.search(
                    f"(?:{_VERSION})$", package[-200:]
                ):
                    yield package
                break
