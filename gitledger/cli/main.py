"""The `git-chg` script: finds the command, runs it, and turns errors into one message and an exit code."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from itertools import takewhile
from typing import NoReturn

from gitledger import system
from gitledger.cli.commands import MODULES
from gitledger.cli.loading import load_app, load_command, unknown_command
from gitledger.cli.terminal import screen
from gitledger.cli.terminal.output import Styled, emit_json, say, tell
from gitledger.errors import ChgError
from gitledger.version import __version__

_INTERRUPTED = 130
_PIPE_CLOSED = 141
# Imports and replay make many objects and few cycles, so collecting at the usual 700 is wasted work.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
# Commands, and commands of a group, that only read and may have much to say.
_PAGED = {"blame", "diff", "impact", "list", "log", "report", "rules", "scan", "show"}


def main() -> NoReturn:
    system.restart_in_utf8()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # Closed by the caller, as with `>&-`.
            nowhere = os.open(os.devnull, os.O_RDWR)
            setattr(sys, name, os.fdopen(nowhere, "r" if name == "stdin" else "w", closefd=False))
    for stream in (sys.stdout, sys.stderr):
        system.prepare_output(stream)
    system.run_nothing_from_here()
    if sys.stderr.isatty():
        screen.progress.watch()
    code = run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)  # Taking every object apart would keep the user waiting. So no `atexit` handler runs.


def run(arguments: list[str]) -> int:
    try:
        code = _run_reporting(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        screen.progress.erase()
        return _INTERRUPTED
    except BrokenPipeError:
        # Python would complain again when it flushes at exit.
        for stream in (sys.stdout, sys.stderr):
            screen.silence(stream)
            stream.flush()
        return _PIPE_CLOSED
    finally:
        screen.pager.finish()
    return code


def _run_reporting(arguments: list[str]) -> int:
    try:
        code = _dispatch(arguments)
        sys.stdout.flush()
    except ChgError as error:
        return _report(error, arguments)
    except OSError as error:
        if system.is_closed_pipe(error):
            raise BrokenPipeError from None
        failure = ChgError("system-error", str(error), "mend that and run the command again")
        try:
            _report(failure, arguments)
            sys.stdout.flush()
        except OSError:  # It is standard output that failed, on a full disk say.
            screen.silence(sys.stdout)
        return failure.exit_code
    return code


def _dispatch(arguments: list[str]) -> int:
    name, *rest = arguments or ["-h"]
    if name == "hook":
        # Before typer is imported: people feel a hook's start-up.
        return int(import_module("gitledger.cli.hook_entry").run_hook(rest))
    if name == "agent" and rest[:1] == ["hook"] and not {"-h", "--help"}.intersection(rest):
        return int(import_module("gitledger.cli.agent_hook").run_hook(rest[1:]))
    if name == "__complete":
        return int(import_module("gitledger.cli.commands.completion").print_candidates(rest))
    if name in ("--version", "version"):
        say(f"git-chg {__version__}")
        return 0
    if name in ("-h", "--help", "help"):
        return _help(rest)
    if call := _direct_call(name, rest):
        screen.pager.wanted = name in _PAGED and not _asks_for_json(arguments)
        return call()
    command = load_command(name)
    words = arguments[: 2 if hasattr(command, "commands") else 1]
    screen.pager.wanted = words[-1] in _PAGED and not _asks_for_json(arguments)
    width = min(screen.size()[0], 100) - 2 if screen.is_screen(sys.stdout) else None
    try:
        command.main(
            rest, prog_name=f"git chg {name}", help_option_names=["-h", "--help"], terminal_width=width
        )
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # Typer makes it 1, which means a failed check.
            raise stop.__context__ from None
        return stop.code if isinstance(stop.code, int) else 0
    return 0


def _direct_call(name: str, words: list[str]) -> Callable[[], int] | None:
    from gitledger.cli.shortcut import direct_call

    return direct_call(load_app(name), name, words)


def _help(topic: list[str]) -> int:
    from gitledger.cli.overview import print_overview

    if topic and topic[0] in MODULES:
        return _dispatch([*topic, "-h"])
    if topic and not topic[0].startswith("-"):
        raise unknown_command(topic[0])
    print_overview(everything="--all" in topic)
    return 0


def _report(error: ChgError, arguments: list[str]) -> int:
    tell(Styled("error: ", "red"), error.message, Styled(f" [{error.code}]", "dim"))
    if error.fix:
        tell("  next: ", error.fix)
    if _asks_for_json(arguments):
        emit_json({"error": {"code": error.code, "message": error.message, "fix": error.fix}})
    return error.exit_code


def _asks_for_json(arguments: list[str]) -> bool:
    """What follows `--` is no option of ours. `run` takes another program's options even without it."""
    return arguments[0] != "run" and "--json" in takewhile(lambda word: word != "--", arguments)
