import pytest

from tests.scenarios.forges.project import Project
from tests.support.gitea import gitea_server
from tests.support.world import World


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    with gitea_server(World(tmp_path_factory.mktemp("forge")).folder("gitea")) as server:
        yield server


@pytest.fixture
def bare_project(world, gitea):
    """With no ledger."""
    return Project(world, gitea)


@pytest.fixture
def project(bare_project):
    """Bob's and Carol's reviews count, and main takes only what the check has passed."""
    return bare_project.with_witness().protect()
