"""Runs `git chg` in a fork of a process that has imported it already.

A command then has a process, a folder, an environment and standard streams of its own, as when git starts
it, without paying for Python's start-up each time. Under pytest that process is `fork_server.py`, which
serves hooks too. Every command pays on Windows, which has no fork, and on macOS, where it is unsafe.
"""

import importlib
import os
import subprocess
import sys
import tempfile
import traceback

CAN_FORK = hasattr(os, "fork") and sys.platform != "darwin"
if CAN_FORK:
    from tests.support import launcher


server = None  # The tests put `fork_server.started` here. A benchmark must time real hooks, and does not.
forks_here = False


def python_for_hooks():
    return server().python if server else sys.executable


def warm_up():
    python_for_hooks()  # Or the fork would start a server of its own.
    importlib.import_module("tests.support.warmth")


def run_command(arguments, cwd, env, stdin=b""):
    """Its output is in bytes."""
    if CAN_FORK:
        return _run_forked(arguments, cwd, env, stdin)
    command = [sys.executable, "-P", "-m", "gitledger", *arguments]
    return subprocess.run(command, cwd=cwd, env=env, input=stdin, capture_output=True)


def _run_forked(arguments, cwd, env, stdin):
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin)
        given.seek(0)
        command = (arguments, str(cwd), env, [file.fileno() for file in (given, out, err)])
        code = launcher.ask(server().address, *command) if server and not forks_here else _fork_here(command)
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(arguments, code, out.read(), err.read())


def _fork_here(command):
    warm_up()
    if (child := os.fork()) == 0:
        become_command(*command)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def become_command(arguments, cwd, env, streams):
    code = 70
    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        sys.stdin, sys.stdout, sys.stderr = (
            os.fdopen(number, mode, encoding="utf-8", closefd=False) for number, mode in enumerate("rww")
        )
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        sys.argv, sys.executable = ["git-chg", *arguments], python_for_hooks()
        importlib.import_module("gitledger.cli.main").main()
    except SystemExit as stop:
        code = stop.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)
