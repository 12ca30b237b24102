import pytest


@pytest.fixture
def here(world):
    """A folder that is no repository, with one file that no rule flags."""
    folder = world.folder("here")
    folder.write("AGENTS.md", "Be brief.\nTuesdays are for the blue folder.\n")
    return folder
