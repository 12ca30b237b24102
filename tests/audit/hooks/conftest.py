import pytest


@pytest.fixture
def hooked(solo):
    solo.chg("hooks", "install")
    return solo
