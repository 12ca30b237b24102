"""A process that has imported git chg and little else, and forks for each command that it is asked to run."""

import atexit
import gc
import marshal
import os
import select
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.support import launcher, runner


class Server(NamedTuple):
    address: str
    python: str  # The launcher, which the hooks that its commands install will name.
    programs: str  # A folder whose `git-chg` is the launcher too.


@cache
def started():
    folder = tempfile.mkdtemp(prefix="chg-")
    atexit.register(shutil.rmtree, folder)
    address, python = f"{folder}/socket", Path(folder, "python")
    words = shlex.join([sys.executable, "-IS", launcher.__file__, address])
    for script, more in ((python, ""), (Path(folder, "bin/git-chg"), "-P -m gitledger")):
        script.parent.mkdir(exist_ok=True)
        script.write_text(f'#!/bin/sh\nexec {words} {more} "$@"\n')
        script.chmod(0o755)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(64)
        command = [sys.executable, "-m", __name__, str(listener.fileno()), python]
        options = {"cwd": Path(__file__).parents[2], "pass_fds": [listener.fileno()]}
        process = subprocess.Popen(command, stdin=subprocess.PIPE, **options)
    atexit.register(process.communicate)
    return Server(address, str(python), f"{folder}/bin")


def _serve(listener):
    """Until standard input is closed, which it is when the tests end or are killed."""
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    callers = {}  # By the process id of their command.
    own = [sys.stdin, listener, woken]
    while sys.stdin not in (ready := select.select([*own, *callers.values()], [], [])[0]):
        for child in [child for child, caller in callers.items() if caller in ready]:
            os.kill(child, signal.SIGKILL)  # A caller says no more, so this one has gone.
        if woken in ready:
            woken.recv(4096)
        while callers and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with callers.pop(ended[0]) as caller, suppress(ConnectionError):
                caller.send(b"%d" % os.waitstatus_to_exitcode(ended[1]))
        if listener in ready:
            caller = listener.accept()[0]
            with suppress(EOFError, ConnectionError):
                child = _start(caller, [listener, woken, waker, caller, *callers.values()])
                callers[child] = caller
    for child in callers:
        os.kill(child, signal.SIGKILL)


def _start(caller, sockets):
    streams = socket.recv_fds(caller, 1, 3)[1]
    try:
        with caller.makefile("rb") as request:
            arguments, cwd, env, umask = marshal.load(request)
        if (child := os.fork()) == 0:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for one in sockets:
                one.close()
            os.umask(umask)
            runner.become_command(arguments, cwd, env, streams)
        return child
    finally:
        for stream in streams:
            os.close(stream)


def _build_commands_once():
    """Typer takes longer to build a group of commands than many of them take to run."""
    from gitledger.cli import main

    main.load_command = cache(main.load_command)
    for name in main.MODULES:
        main.load_command(name)


if __name__ == "__main__":
    runner.warm_up()
    _build_commands_once()
    gc.freeze()  # A collection in a fork would copy every page.
    sys.executable = sys.argv[2]
    _serve(socket.socket(fileno=int(sys.argv[1])))
