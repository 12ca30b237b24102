"""Installs an earlier release from this repository's history, and upgrades it to the checkout."""

import subprocess
import sys
import sysconfig

import pytest

from tests.support.tools import CHECKOUT, copy_package

RELEASES = {"0.1.0": "d5176c3bff811b9492c53ee0b4b2ac03ef86e918"}


def install_release(version, folder):
    """Returns the folder of its programs. It borrows the tests' libraries, and pip adds any that it lacks."""
    archive = folder / "release.tar"
    saved = subprocess.run(["git", "archive", "-o", archive, RELEASES[version]], cwd=CHECKOUT)
    if saved.returncode:
        pytest.skip(f"this copy lacks the history of release {version}; run `git fetch --unshallow`")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    (libraries,) = folder.glob("venv/lib/*/site-packages")
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    _install(folder / "venv/bin", archive)
    return folder / "venv/bin"


def upgrade_in_place(programs, folder):
    """As `pip install --upgrade` does: the hook scripts that were installed earlier stay as they are."""
    _install(programs, copy_package(folder))


def _install(programs, source):
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-build-isolation", source], check=True)
