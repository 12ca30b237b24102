import importlib

import pytest

from tests.support.model_server import serving


@pytest.fixture
def model():
    importlib.import_module("openai.resources.chat")  # Once, and not in the fork of each command.
    with serving() as server:
        yield server


@pytest.fixture
def here(world):
    """A folder that is no repository, with one file that no rule flags."""
    folder = world.folder("here")
    folder.write("AGENTS.md", "Be brief.\nTuesdays are for the blue folder.\n")
    return folder
