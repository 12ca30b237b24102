"""All that depends on the operating system: locks, worker processes, the shell, the terminal, file names.

Every command imports this, so whatever is slow to import is imported where it is used.
"""

import errno
import gc
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, TYPE_CHECKING, Generic, NoReturn, Self, TextIO, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future
    from pathlib import Path
    from subprocess import Popen

Item = TypeVar("Item")
Result = TypeVar("Result")

IS_WINDOWS = sys.platform == "win32"
# Windows makes them up: anyone may read every file, and a file is executable by its extension.
HAS_MODE_BITS = not IS_WINDOWS
CAN_CAP_PROCESSES = sys.platform == "linux"

_NAME_ENCODING = sys.getfilesystemencoding()
# As Git for Windows has it: a separator, drive or wildcard, a last dot or space, or the name of a device.
_NOT_ON_WINDOWS = (
    r'(?i)[\0-\x1f\\:<>"|?*]|[. ](/|$)|(^|/)(aux|con|conin\$|conout\$|nul|prn|com[1-9]|lpt[0-9]) *([./]|$)'
)
_SHARES_A_WORKER = 12  # So that one slow share leaves no core idle for long.
_WORKER = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def from_git(data: bytes) -> str:
    """`os.fsdecode`, but that on Windows that fails on what is not UTF-8, which a history may hold."""
    return data.decode(_NAME_ENCODING, "surrogateescape")


def to_git(text: str) -> bytes:
    return text.encode(_NAME_ENCODING, "surrogateescape")


def restart_in_utf8() -> None:
    """Git's paths and the ledger are UTF-8 whatever the locale, but Python reads names by the locale."""
    if _NAME_ENCODING == "utf-8":
        return
    words = [_as_utf8(word) for word in sys.orig_argv[1:]]
    os.execv(sys.executable, [os.fsencode(sys.executable), b"-X", b"utf8", *words])


def _as_utf8(word: str) -> bytes:
    """A file's name comes as its bytes, and what was typed comes in the locale's encoding."""
    try:
        return os.fsencode(word).decode().encode()
    except UnicodeDecodeError:
        return word.encode(errors="surrogateescape")


def can_be_file(path: str) -> bool:
    """Whether a path in git means the same here. On Windows `C:/x` and `..\\x` lie outside the work tree."""
    return not (IS_WINDOWS and re.search(_NOT_ON_WINDOWS, path))


def cap_process(pid: int, memory_bytes: int, cpu_seconds: int) -> None:
    """The process fails or is killed once it takes more. Only where `CAN_CAP_PROCESSES`."""
    if sys.platform == "linux":
        import resource

        caps = {resource.RLIMIT_DATA: memory_bytes, resource.RLIMIT_CPU: cpu_seconds, resource.RLIMIT_CORE: 0}
        for kind, cap in caps.items():
            inherited = resource.getrlimit(kind)[0]
            cap = cap if inherited == resource.RLIM_INFINITY else min(cap, inherited)
            resource.prlimit(pid, kind, (cap, cap))


def end_process(process: "Popen[bytes]", *, with_its_session: bool) -> None:
    """`with_its_session`: it was started in a new one, and all that it has started there ends too."""
    if sys.platform != "win32" and with_its_session:
        import signal

        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def link_or_copy(file: "Path", new_name: "Path") -> None:
    if IS_WINDOWS:  # There, a symlink takes a privilege.
        new_name.write_bytes(file.read_bytes())
    else:
        new_name.symlink_to(file.resolve())


@contextmanager
def locked(path: "Path") -> Iterator[IO[str]]:
    """The kernel drops the lock when a process dies, so a killed command never blocks the next.

    While it is held, Windows lets the file be read and written only through what this gives.
    """
    path.parent.mkdir(exist_ok=True)
    with path.open("a+", encoding="utf-8", errors="replace") as file:
        _lock(file.fileno())
        try:
            yield file
        finally:
            file.flush()
            _unlock(file.fileno())


def run_nothing_from_here() -> None:
    """Windows would look for `git` in the current folder first, and so run a repository's own git.exe."""
    if IS_WINDOWS:
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


def shell() -> str:
    """The `sh` in which git runs its editor and its pager. Git for Windows brings one, seldom on PATH."""
    if not IS_WINDOWS:
        return "sh"
    import subprocess
    from pathlib import Path

    programs = from_git(subprocess.run(["git", "--exec-path"], capture_output=True).stdout).strip()
    top = Path(programs).parent.parent.parent  # Of TOP/mingw64/libexec/git-core.
    # The first puts git's other tools on PATH. MinGit has only the second.
    found = (top / name for name in ("bin/sh.exe", "usr/bin/sh.exe"))
    return next((str(file) for file in found if file.is_absolute() and file.is_file()), "sh")


def become(command: list[str]) -> int:
    """The command takes this process's place, and so its terminal and its signals. Windows can only wait."""
    import signal

    if sys.platform == "win32":
        import shutil
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)  # The console tells the command itself.
        return subprocess.call([shutil.which(command[0]) or command[0], *command[1:]])
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and that would be inherited.
        signal.signal(number, signal.SIG_DFL)
    return os.execvp(command[0], command)


@contextmanager
def interrupted_by_signals() -> Iterator[None]:
    """Being told to end acts like Ctrl-C, so that whatever was started meanwhile is cleaned up."""
    import signal

    def interrupt(*_: object) -> None:
        handler = signal.getsignal(signal.SIGINT)  # An event loop has its own.
        (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, None)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    earlier = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def has_display() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform in ("darwin", "win32") or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(Generic[Item, Result]):
    """Fresh interpreters, started as they are needed, that each run `job` on one item at a time.

    `multiprocessing` will not do without `fork`. Its workers first import from the current folder, which is
    somebody's repository, and then run the `__main__` of whichever application called our API once more.
    These import only from where this process does, share no semaphore, and end when this process ends.
    """

    def __init__(self, count: int, job: Callable[[Item], Result]) -> None:
        """The job, the items and the results are pickled. A worker keeps its copy of the job."""
        from concurrent.futures import ThreadPoolExecutor

        self._job = job
        self._threads = ThreadPoolExecutor(count)
        self._idle: list[Popen[bytes]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(cancel_futures=True)
        for worker in self._idle:
            worker.communicate()

    def submit(self, item: Item) -> "Future[Result]":
        """It raises what the job raised, or `ChildProcessError` if the worker died. Other items go on."""
        return self._threads.submit(self._ask, item)

    def _ask(self, item: Item) -> Result:
        import pickle

        try:
            worker, greeting = self._idle.pop(), b""
        except IndexError:
            greeting = pickle.dumps((gc.get_threshold(), self._job))
            worker = _start_worker()
        assert worker.stdin is not None and worker.stdout is not None
        try:
            worker.stdin.write(greeting + pickle.dumps(item))
            worker.stdin.flush()
            result: Result
            result, error = pickle.load(worker.stdout)
        except Exception as cause:
            worker.kill()
            worker.communicate()
            raise ChildProcessError(f"a worker process ended early, with code {worker.returncode}") from cause
        self._idle.append(worker)
        if error:
            raise error
        return result


def map_on_cores(job: Callable[[Item], Result], items: Sequence[Item], most_workers: int) -> list[Result]:
    """In order, and all or none. With fewer than two workers to start, this process does the work."""
    count = min(cores(), most_workers, len(items))
    if count < 2:
        return _each(job, items)
    size = len(items) // (_SHARES_A_WORKER * count) + 1
    with Workers(count, partial(_each, job)) as workers:
        shares = [workers.submit(items[at : at + size]) for at in range(0, len(items), size)]
        return [result for share in shares for result in share.result()]


def _each(job: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list(map(job, items))


def _start_worker() -> "Popen[bytes]":
    from subprocess import DEVNULL, PIPE, Popen

    flags = ["-E", "-P"] if sys.flags.ignore_environment else ["-P"]
    flags += ["-X", "utf8"] if sys.flags.utf8_mode else []
    # Ctrl-C reaches the workers too, and each would print a traceback.
    return Popen([sys.executable, *flags, "-c", _WORKER, *sys.path], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


def serve() -> NoReturn:
    """The life of a worker."""
    import pickle

    requests, answers = os.fdopen(0, "rb"), os.fdopen(1, "wb")
    threshold, job = pickle.load(requests)
    gc.set_threshold(*threshold)
    with suppress(EOFError):
        while True:
            item = pickle.load(requests)
            try:
                answer: tuple[object, Exception | None] = job(item), None
            except Exception as error:
                answer = None, error
            answers.write(pickle.dumps(answer))
            answers.flush()
    os._exit(0)


def is_closed_pipe(error: OSError) -> bool:
    """Whether the reader went away. Windows calls that an invalid argument, of no file."""
    return isinstance(error, BrokenPipeError) or (
        IS_WINDOWS and error.errno == errno.EINVAL and error.filename is None
    )


if sys.platform == "win32":
    import msvcrt

    _ESCAPE_SEQUENCES = 0x4  # ENABLE_VIRTUAL_TERMINAL_PROCESSING.
    _LOCK_POLL_SECONDS = 0.005

    def _lock(descriptor: int) -> None:
        # Not `FileLock`, which opens the file itself, and may fall back on a marker that outlives a process.
        from filelock import lock_descriptor

        lock_descriptor(descriptor, poll_interval=_LOCK_POLL_SECONDS)

    def _unlock(descriptor: int) -> None:
        from filelock import unlock_descriptor

        unlock_descriptor(descriptor)

    def prepare_output(stream: TextIO) -> None:
        """A pipe would get the ANSI code page and CRLF, and a console would show colours as their codes."""
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[attr-defined]
        _add_console_mode(stream, _ESCAPE_SEQUENCES)

    def is_terminal(stream: TextIO) -> bool:
        return _add_console_mode(stream, 0)

    def _add_console_mode(stream: TextIO, flags: int) -> bool:
        """False for what is no console, such as NUL, which `isatty` takes for one."""
        if not stream.isatty():
            return False
        from ctypes import byref, c_ulong, c_void_p, windll

        handle, mode = c_void_p(msvcrt.get_osfhandle(stream.fileno())), c_ulong()
        kernel = windll.kernel32
        return bool(
            kernel.GetConsoleMode(handle, byref(mode)) and kernel.SetConsoleMode(handle, mode.value | flags)
        )

    @contextmanager
    def terminal_restored() -> Iterator[None]:
        yield  # `getwch` sets the console's mode for each key, and puts it back.

    single_keys = terminal_restored

    def forget_typed() -> None:
        while msvcrt.kbhit():
            msvcrt.getwch()

    def read_keys() -> str:
        typed = msvcrt.getwch()
        while msvcrt.kbhit():  # The rest of a paste, or of an arrow key.
            typed += msvcrt.getwch()
        if "\x03" in typed:
            raise KeyboardInterrupt
        return "" if typed in ("\x04", "\x1a") else typed

    def read_line(ask: Callable[[], None]) -> str:
        forget_typed()
        ask()
        return sys.stdin.readline()

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX)

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)

    def prepare_output(stream: TextIO) -> None:
        """Only a terminal that has an encoding of its own, such as Latin-1, gets anything but UTF-8."""
        encoding = stream.encoding
        if sys.flags.utf8_mode and stream.isatty():
            import codecs
            import locale

            with suppress(LookupError):
                if (own := codecs.lookup(locale.getencoding()).name) != "ascii":
                    encoding = own
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[attr-defined]

    def is_terminal(stream: TextIO) -> bool:
        return stream.isatty()

    @contextmanager
    def terminal_restored() -> Iterator[None]:
        import termios

        mode = termios.tcgetattr(sys.stdin)
        try:
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, mode)

    @contextmanager
    def single_keys() -> Iterator[None]:
        import signal
        import tty

        with terminal_restored():
            tty.setcbreak(sys.stdin)
            # After Ctrl-Z the shell hands the terminal back in line mode.
            earlier = signal.signal(signal.SIGCONT, lambda *_: tty.setcbreak(sys.stdin))
            try:
                yield
            finally:
                signal.signal(signal.SIGCONT, earlier)

    def forget_typed() -> None:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)

    def read_keys() -> str:
        """All that arrived at once, so that a paste is told from a key. Empty at the end of input."""
        typed = os.read(sys.stdin.fileno(), 4096)
        return "" if typed == b"\x04" else typed.decode(errors="replace")

    def read_line(ask: Callable[[], None]) -> str:
        """A line typed after `ask` has shown the question, with its newline if it has one."""
        import termios
        import tty

        with terminal_restored():
            mode = termios.tcgetattr(sys.stdin)
            mode[tty.LFLAG] |= termios.ICANON | termios.ECHO
            mode[tty.IFLAG] |= termios.ICRNL
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, mode)
            ask()
            return os.read(sys.stdin.fileno(), 4096).decode(sys.stdin.encoding, "replace")
