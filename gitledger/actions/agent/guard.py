"""Whether a tool call would write to the ledger by hand, or do what is a person's to do.

It reads a command as a well-meaning agent writes it. One that sets out to get round it will.
"""

import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from gitledger.agents.hook_protocol import VENDOR, tool_call
from gitledger.errors import Refused
from gitledger.formats import shell
from gitledger.ledger.layout import LAYOUTS

_FOR_PEOPLE = (
    ("approve",),
    ("reject",),
    ("request-changes",),
    ("review",),
    ("seal",),
    ("recover",),
    ("uninstall",),
    ("hooks", "uninstall"),
    ("agent", "uninstall"),
    ("decision", "confirm"),
    ("decision", "decline"),
    ("reading", "confirm"),
)
_WRAPPERS = {"command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout", "uv", "uvx", "xargs"}
_SHELLS = {"bash", "dash", "sh", "zsh"}
_WRITES_ALL = {"chmod", "mkdir", "mv", "rm", "rmdir", "shred", "tee", "touch", "truncate", "unlink"}
_WRITES_LAST = {"cp", "install", "ln", "rsync"}
_EDITS_IN_PLACE = {"perl", "sed"}
_KNOWN = {"git", "git-chg", "gitledger", "dd", "find", "eval"}.union(
    _SHELLS, _WRITES_ALL, _WRITES_LAST, _EDITS_IN_PLACE
)
_GIT_OPTIONS_WITH_VALUE = {"-C", "-c", "--git-dir", "--work-tree", "--namespace"}
_DEEPEST = 5


def check_call(folder: Path | None, event: str) -> None:
    """Raises Refused for a call that must not go ahead. `event` is the JSON that the agent gives its hook."""
    call = tool_call(event, folder)
    for path in call.files:
        _check_write(call.cwd, path)
    if call.command is not None:
        _check_script(call.command, call.cwd, _DEEPEST)


def _check_write(cwd: Path, path: str) -> None:
    file = Path(os.path.realpath(cwd / os.path.expanduser(path)))  # noqa: PTH111 (it never raises)
    for top in file.parents:
        inside = file.relative_to(top).as_posix().lower() + "/"
        for layout in LAYOUTS.values():
            is_ours = inside.startswith((layout.ledger, layout.keys)) or inside == layout.prefix
            if is_ours and (top / layout.policy).is_file() and (top / layout.signers).is_file():
                fix = "use `git chg propose`; for the policy or the keys, ask the person that you work for"
                raise Refused(
                    "ledger-write", f"{path} belongs to the ledger, which git chg alone writes", fix
                )


def _check_script(script: str, cwd: Path, depth: int) -> None:
    for words in _commands(script):
        if words[0] == "cd" and len(words) > 1:
            cwd /= words[-1]
            continue
        program, *arguments = _unwrapped(words)
        if program == "git":
            program, arguments, within = _git_command(arguments, cwd)
        else:
            within = cwd
        if program in ("git-chg", "gitledger"):
            _check_ours(arguments)
        elif depth and (inner := _inner_script(program, arguments)):
            _check_script(inner, cwd, depth - 1)
        for path in _written(program, arguments):
            _check_write(within, path)


def _commands(script: str) -> Iterator[list[str]]:
    """Each command's words, in order. A redirection to a file comes as a `tee`."""
    for command in shell.commands(script):
        words = command.words if command.written_file is None else ["tee", command.written_file]
        yield [word.replace("${PWD}", ".").replace("$PWD", ".") for word in words]


def _unwrapped(words: list[str]) -> list[str]:
    """From `env A=1 /usr/bin/git ...` or `python -m gitledger ...`, the command that does the work."""
    names = [word.rpartition("/")[2] for word in words]
    is_wrapper = names[0] in _WRAPPERS or names[0].startswith("python")
    start = next((place for place, name in enumerate(names) if name in _KNOWN), 0) if is_wrapper else 0
    return [names[start], *words[start + 1 :]]


def _git_command(arguments: list[str], cwd: Path) -> tuple[str, list[str], Path]:
    while arguments and arguments[0].startswith("-"):
        if arguments[0] == "-C":
            cwd = cwd.joinpath(*arguments[1:2])
        arguments = arguments[2 if arguments[0] in _GIT_OPTIONS_WITH_VALUE else 1 :]
    name, *rest = arguments or [""]
    return name if name in ("rm", "mv") else f"git-{name}", rest, cwd


def _check_ours(arguments: list[str]) -> None:
    if arguments[-1:] in (["-h"], ["--help"]) and len(arguments) <= 3 and "-m" not in arguments:
        return
    if arguments[:2] == ["decision", "reading"]:
        arguments = arguments[1:]
    records_decisions = arguments[:2] == ["decision", "add"] or arguments[:1] == ["import"]
    if records_decisions and not any(word.startswith("--agent") for word in arguments):
        message = "without --agent, a decision that this records would stand at once as the person's own"
        raise Refused("for-a-person", message, f"add --agent {VENDOR}")
    for words in _FOR_PEOPLE:
        if tuple(arguments[: len(words)]) == words and arguments != ["review", "--json"]:
            message = f"`git chg {' '.join(words)}` is for a person, not for an agent"
            raise Refused(
                "for-a-person", message, "tell the person what waits; they run it in their terminal"
            )


def _inner_script(program: str, arguments: list[str]) -> str:
    if program == "eval":
        return " ".join(arguments)
    for option, script in pairwise(arguments):
        if program in _SHELLS and option.startswith("-") and option.endswith("c"):
            return script
    return ""


def _written(program: str, arguments: list[str]) -> list[str]:
    paths = [word for word in arguments if not word.startswith("-")]
    in_place = any(word.startswith(("-i", "-pi", "-Ei", "--in-place")) for word in arguments)
    if program in _WRITES_ALL or (program in _EDITS_IN_PLACE and in_place):
        return paths
    if program == "find" and "-delete" in arguments:
        return paths[:1]
    if program == "dd":
        return [word.removeprefix("of=") for word in paths if word.startswith("of=")]
    return paths[-1:] if program in _WRITES_LAST else []
