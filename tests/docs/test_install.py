"""The product as a newcomer gets it: installed, with nothing of the checkout on its path."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.docs.test_pages import shell_blocks
from tests.support.tools import PIP, borrowing_environment, install

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of what the package is built from, as it is in the work tree."""
    copy = tmp_path_factory.mktemp("install") / "checkout"
    for name in ("gitledger", "hooks", "docs"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false")
    for arguments in (("init", "-q"), ("add", "-A"), (*identity, "commit", "-qm", "all")):
        subprocess.run(["git", *arguments], cwd=copy, check=True)
    return copy


def _guards_a_repository(world, environment):
    alice = world.repo()
    alice.env["PATH"] = f"{environment / 'bin'}:/usr/bin:/bin"
    assert alice.git("chg", "--version").out.startswith("git-chg ")
    assert "propose" in alice.git("chg", "-h").out
    assert "--refresh" in alice.git("chg", "help", "propose").out
    alice.git("chg", "init")
    assert str(environment) in alice.read(".git/hooks/pre-commit")
    alice.env["PATH"] = "/usr/bin:/bin"
    alice.entry_files()[0].unlink()
    assert "record-missing" in alice.git("commit", "-am", "drop", code=1).codes
    assert (environment / "share/man/man1/git-chg.1").is_file()


def test_the_readmes_first_command(checkout, world):
    first = shell_blocks(ROOT / "README.md")[0]
    # Python compiles the few modules that are used, which is far quicker than pip compiling them all.
    script = f"export TMPDIR={world.root} PIP_NO_COMPILE=0; unset PYTHONDONTWRITEBYTECODE\n{first}"
    done = subprocess.run(["bash", "-ec", script], cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Verified main" in done.stdout
    _guards_a_repository(world, checkout / ".venv")


def _wheel(checkout, folder):
    subprocess.run([*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, checkout], check=True)
    (wheel,) = folder.glob("git_chg-*.whl")
    return wheel


def _git_url(checkout, _):
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("source", [_wheel, _git_url], ids=["wheel", "git-url"])
def test_it_installs_outside_the_checkout_and_runs_the_demo(checkout, world, source):
    """These borrow the tests' libraries. The test above shows that the package asks for all that it needs."""
    programs = borrowing_environment(world.root / "environment")
    install(programs, "--ignore-installed", "--no-deps", source(checkout, world.root / "wheels"))
    user = world.folder("user")
    found = user.run(programs / "python", "-c", "import gitledger; print(gitledger.__file__)").out
    assert found.startswith(str(programs.parent))
    assert "Verified main" in user.run(programs / "git-chg", "demo", "stage").out
    _guards_a_repository(world, programs.parent)
