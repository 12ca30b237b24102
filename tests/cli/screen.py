"""A real pseudo-terminal, with `git chg` (in a warm fork) or any program at the other end."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import termios
import time

from tests.support import runner

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Screen:
    def __init__(self, clone, *arguments, program=None, columns=100, rows=60, env=None):
        environment = clone.env | {"TERM": "xterm", "GIT_PAGER": "cat"} | (env or {})
        environment = {name: value for name, value in environment.items() if value is not None}
        runner.warm_up()
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self._data, self._seen, self.code = b"", 0, None
        if (child := os.fork()) == 0:
            os.close(self._master)
            os.login_tty(slave)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if program:
                os.chdir(clone.path)
                os.execvpe(program, [program, *arguments], environment)
            runner.become_command(list(arguments), clone.path, environment, ())
        os.close(slave)
        self._child = child

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.code is None:
            os.kill(self._child, signal.SIGKILL)
            os.waitpid(self._child, 0)
        os.close(self._master)

    @property
    def raw(self):
        return self._data.decode(errors="replace")

    @property
    def text(self):
        return _ESCAPES.sub("", self.raw).replace("\r\n", "\n")

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self._master)[3] & termios.ECHO)

    def type(self, keys):
        os.write(self._master, keys.encode())

    def expect(self, wanted):
        """What was shown since the last call, up to and with `wanted`."""
        while (found := self.text.find(wanted, self._seen)) < 0:
            assert self._read(), f"it ended before {wanted!r}:\n{self.text}"
        start, self._seen = self._seen, found + len(wanted)
        return self.text[start : self._seen]

    def press(self, key):
        """Waits for a question and answers it. Returns what was shown up to the question."""
        shown = self.expect(" > ")
        self.type(key)
        return shown

    def finish(self, code=0):
        while self._read():
            pass
        self.code = os.waitstatus_to_exitcode(os.waitpid(self._child, 0)[1])
        assert "Traceback" not in self.text and self.code == code, f"exit {self.code}:\n{self.text}"
        return self

    def settle(self):
        """Lets keys that draw nothing be read one by one."""
        time.sleep(0.2)

    def _read(self):
        assert select.select([self._master], [], [], 60)[0], f"nothing more is shown:\n{self.text}"
        try:
            chunk = os.read(self._master, 65536)
        except OSError:
            return False
        self._data += chunk
        return bool(chunk)


def shown_by(clone, *arguments, code=0, **options):
    with Screen(clone, *arguments, **options) as screen:
        return screen.finish(code)
