"""Takes from a Python what Windows lacks. Each interpreter of the `restricted` fixture runs this at start.

Only gitledger.system keeps `fcntl`: on Linux that is the kernel's lock, where Windows has LockFileEx.
"""

import builtins
import os
import sys

_import = builtins.__import__


def _restricted_import(name, importer=None, *rest, **named):
    is_lock = (importer or {}).get("__name__") == "gitledger.system"
    if name in ("termios", "tty", "pty") or (name == "fcntl" and not is_lock):
        raise ModuleNotFoundError(f"No module named '{name}'", name=name)
    return _import(name, importer, *rest, **named)


builtins.__import__ = _restricted_import
del os.fork, os.forkpty, os.register_at_fork, os.sched_getaffinity
os.cpu_count = lambda: 2
with open(os.path.join(sys.prefix, "started"), "a") as log:  # noqa: PTH118, PTH123
    log.write(" ".join(sys.orig_argv[1:]).replace("\n", " ") + "\n")
