"""Installs an earlier release from this repository's history, and upgrades it to the checkout."""

import subprocess

import pytest

from tests.support.tools import CHECKOUT, borrowing_environment, copy_package, install

RELEASES = {"0.1.0": "d5176c3bff811b9492c53ee0b4b2ac03ef86e918"}


def install_release(version, folder):
    """Returns the folder of its programs."""
    archive = folder / "release.tar"
    saved = subprocess.run(["git", "archive", "-o", archive, RELEASES[version]], cwd=CHECKOUT)
    if saved.returncode:
        pytest.skip(f"this copy lacks the history of release {version}; run `git fetch --unshallow`")
    programs = borrowing_environment(folder / "venv")
    install(programs, archive)
    return programs


def upgrade_in_place(programs, folder):
    """As `pip install --upgrade` does: the hook scripts that were installed earlier stay as they are."""
    install(programs, copy_package(folder))
