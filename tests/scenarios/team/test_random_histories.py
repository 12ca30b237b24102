"""Seeded random team histories, held against a model that knows only who agreed to which bytes."""

import os
from pathlib import Path

import pytest

from tests.scenarios.team.actors import Office, found
from tests.support.world import World, copy_world

PROGRAMS = Path(folder).resolve() if (folder := os.environ.get("CHG_TEST_PROGRAMS")) else None
TURNS = range(1, 21)


def _seeds():
    """CHG_TEST_SEEDS is a list such as `7,100-199`."""
    spans = (part.split("-") for part in os.environ.get("CHG_TEST_SEEDS", "0-3").split(","))
    return [seed for span in spans for seed in range(int(span[0]), int(span[-1]) + 1)]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("office"), PROGRAMS)
    found(world)
    return world


@pytest.mark.parametrize("seed", _seeds())
def test_the_server_check_and_verify_agree_with_the_model(template, tmp_path, seed):
    world = World(copy_world(template, tmp_path).root, PROGRAMS)
    Office(world, seed).play(TURNS)
    world.clone("auditor").verify()
