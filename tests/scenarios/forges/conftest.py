import pytest

from tests.support.gitea import gitea_server
from tests.support.world import World


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    with gitea_server(World(tmp_path_factory.mktemp("forge")).folder("gitea")) as server:
        yield server
