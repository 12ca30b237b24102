"""Programs that only some tests need. `.ci/install-tools` installs them; without one, its tests skip."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]
# With these, a real `pip install` of this package needs no network: it borrows the tests' libraries.
OFFLINE_PIP = {
    "PYTHONPATH": sysconfig.get_path("purelib"),
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    "PIP_IGNORE_INSTALLED": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards.
    "PIP_NO_COMPILE": "0",  # And this one.
}


def need(program):
    folders = (os.environ["PATH"], sysconfig.get_path("scripts"), "/usr/sbin")
    found = shutil.which(program, path=os.pathsep.join(folders))
    if not found:
        pytest.skip(f"{program} is not installed; see .ci/install-tools")
    return found


def copy_package(folder):
    """What `pip install` needs of this checkout, as it stands."""
    for name in ("gitledger", "hooks", ".github", "docs"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, folder / name)
    return folder


def borrowing_environment(folder):
    """The folder of programs of a new virtual environment, which has the tests' libraries but no git chg."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (libraries,) = folder.glob("lib/*/site-packages")
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


def install(programs, *what):
    """Pip adds any library that the environment lacks."""
    options = ("--no-build-isolation", "--no-compile")
    subprocess.run([*PIP, "--python", programs / "python", "install", *options, *what], check=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, is_ready, log, **options):
    with log.open("wb") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        )
    try:
        deadline = time.monotonic() + 90
        while not is_ready():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield process
    finally:
        process.kill()
        process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
