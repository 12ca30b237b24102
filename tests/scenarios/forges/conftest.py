import pytest

from tests.scenarios.forges.project import Project


@pytest.fixture
def bare_project(world, gitea):
    """With no ledger."""
    return Project(world, gitea)


@pytest.fixture
def project(bare_project):
    """Bob's and Carol's reviews count, and main takes only what the check has passed."""
    return bare_project.with_witness().protect()
