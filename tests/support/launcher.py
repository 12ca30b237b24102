"""Stands in for `python`: hands `python -m gitledger …` to the fork server, and all else to the real one.

It runs without `site` and imports only what is built in, because its whole purpose is to start quickly.
"""

import _socket
import marshal
import posix
import resource
import sys

_COMMANDS = (["-E", "-P", "-m", "gitledger"], ["-P", "-m", "gitledger"])
_CAPS = (resource.RLIMIT_AS, resource.RLIMIT_CPU, resource.RLIMIT_DATA, resource.RLIMIT_FSIZE)


def ask(address, arguments, cwd, env, streams):
    """Returns the exit code, negative for a signal. If this process ends first, so does the command."""
    umask = posix.umask(0o022)
    posix.umask(umask)
    request = marshal.dumps((arguments, cwd, env, umask))
    numbers = b"".join(number.to_bytes(4, sys.byteorder) for number in streams)
    server = _socket.socket(_socket.AF_UNIX)
    try:
        server.connect(address)
        server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, numbers)])
        server.sendall(request)
        return int(server.recv(16))
    finally:
        server.close()


def _is_ordinary():
    """A fork of the server would have neither this process's terminal, nor its caps, nor its locale."""
    return (
        not any(map(posix.isatty, (0, 1, 2)))
        and all(resource.getrlimit(cap)[0] == resource.RLIM_INFINITY for cap in _CAPS)
        and sys.getfilesystemencoding() == "utf-8"
    )


def main(address, *words):
    for start in _COMMANDS:
        if list(words[: len(start)]) == start and _is_ordinary():
            env = {
                name.decode(): value.decode(errors="surrogateescape") for name, value in posix.environ.items()
            }
            code = ask(address, words[len(start) :], posix.getcwd(), env, (0, 1, 2))
            posix._exit(code if code >= 0 else 128 - code)
    posix.execv(sys.executable, [sys.executable, *words])


if __name__ == "__main__":
    main(*sys.argv[1:])
