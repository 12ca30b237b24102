import gc
import importlib
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.support import runner
from tests.support.model_server import serving
from tests.support.world import Team, World, copy_world

collect_ignore = ["real_agents"]  # They run only when their folder is named.

RAM_DISK = Path("/dev/shm")
# `pytest -m quick`: files and folders that need only Python, git and OpenSSH, on any system.
QUICK = [
    Path(__file__).parent / name
    for name in (
        "test_layout.py",
        "ledger",
        *(
            f"gate/test_{name}.py"
            for name in ("against_reference", "custody", "format_2", "landing", "rules", "status")
        ),
        "scan/test_engine.py",
        "scan/test_safeguards.py",
        "scan/test_settings.py",
        "cli/test_demo.py",
        "system/test_system.py",
        "system/test_stories.py",
    )
]


def _is_quick(path):
    return any(path.is_relative_to(one) for one in QUICK)


def pytest_configure():
    if runner.CAN_FORK and not os.environ.get("CHG_TEST_REAL_HOOKS"):
        runner.server = importlib.import_module("tests.support.fork_server").started
    # Temporary folders go on a RAM disk, where there is a large one that lets hooks run.
    if (
        RAM_DISK.is_dir()
        and shutil.disk_usage(RAM_DISK).free > 4 * 2**30
        and not os.statvfs(RAM_DISK).f_flag & os.ST_NOEXEC
    ):
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(RAM_DISK))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is collected lives to the end, so the garbage collector need never look at it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_ignore_collect(collection_path, config):
    """Other files may import what only Linux has."""
    if config.option.markexpr == "quick" and collection_path.is_file() and not _is_quick(collection_path):
        return True
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    assert [path for path in QUICK if not path.exists()] == []
    cases = Counter()
    for item in items:
        if _is_quick(item.path):
            item.add_marker("quick")
        if marker := item.get_closest_marker("slow_after"):
            cases[item.function] += 1
            if cases[item.function] > marker.args[0]:
                item.add_marker("slow")
    # Whoever names a folder, a marker or a keyword gets all that it selects.
    if config.args_source is config.ArgsSource.TESTPATHS and not (
        config.option.markexpr or config.option.keyword
    ):
        config.option.markexpr = "not slow"


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("CHG_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("CHG_TEST_DATA does not name the folder of third-party sample data")
    return Path(folder)


@pytest.fixture
def forked_here():
    """Commands are forks of the test's own process, and so have what it has imported or patched."""
    runner.forks_here = True
    yield
    runner.forks_here = False


@pytest.fixture
def real_hooks(monkeypatch):
    """The hooks that this test installs start a Python of their own, as a user's do."""
    monkeypatch.setattr(runner, "server", None)


@pytest.fixture
def monkeypatch(monkeypatch, forked_here):
    return monkeypatch


@pytest.fixture
def model(forked_here):
    importlib.import_module("openai.resources.chat")  # Once, and not in the fork of each command.
    with serving() as server:
        yield server


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    from tests.support.gitea import gitea_server  # Not for the quick tier, which has no use for it.

    with gitea_server(World(tmp_path_factory.mktemp("forge")).folder("gitea")) as server:
        yield server


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture(scope="session")
def _solo_template(tmp_path_factory):
    template = World(tmp_path_factory.mktemp("solo"))
    template.repo("alice").chg("init", "--no-hooks")
    return template


@pytest.fixture(scope="session")
def _team_template(tmp_path_factory):
    return Team(World(tmp_path_factory.mktemp("team"))).build().world


@pytest.fixture
def solo(_solo_template, tmp_path):
    """Alice, the only reviewer of a repository with CLAUDE.md and app.py, in advise mode, with no hooks."""
    return copy_world(_solo_template, tmp_path).folder("alice")


@pytest.fixture
def team(_team_template, tmp_path):
    return Team(copy_world(_team_template, tmp_path))
