"""Seeded random team histories, held against a model that knows only who agreed to which bytes."""

import os
import random
from pathlib import Path

import pytest

from tests.scenarios.team.actors import Office, found
from tests.support.world import World, copy_world

PROGRAMS = Path(folder).resolve() if (folder := os.environ.get("CHG_TEST_PROGRAMS")) else None
# On release 0.1.0, each of these seeds ends in a different fault.
SEEDS = os.environ.get("CHG_TEST_SEEDS", "88,207,451,1802,11371,12852")
TURNS = 14

# What tends to follow each move. One time in ten, any move at all follows instead.
FOLLOWERS = {
    "branch": "propose propose propose propose forge_proposal change_rules note edit scrub",
    "branch_from_the_past": "propose propose forge_proposal",
    "stack": "propose",
    "revisit": "land land propose catch_up approve",
    "catch_up": "propose",
    "propose": "approve approve approve approve collude object drop_record land",
    "propose_again": "approve approve land",
    "forge_proposal": "approve collude collude land",
    "change_rules": "approve approve approve approve collude",
    "note": "approve approve collude land",
    "edit": "recover recover land",
    "approve": "land land land land stack object object_elsewhere object_elsewhere",
    "collude": "land land release",
    "object": "propose propose propose_again answer drop_record rewind land",
    "object_elsewhere": "land land delete_branch stack propose_again answer",
    "answer": "land",
    "drop_record": "recover recover land",
    "rewind": "land",
    "delete_branch": "land",
    "recover": "approve approve collude rewind rewind",
    "scrub": "approve approve approve collude",
    "graft": "land",
    "land": "branch branch branch branch_from_the_past revisit",
    "release": "branch",
}


def moves_of(seed):
    dice, move, is_scrub = random.Random(seed), "branch", False
    moves = [one for one in ("settle_delegation", "settle_a_removal") if dice.random() < 0.4]
    while len(moves) < TURNS or move not in ("land", "release"):
        usual = "land land graft" if is_scrub and move == "approve" else FOLLOWERS[move]
        is_scrub = move == "scrub" or (is_scrub and move != "branch")
        move = dice.choice(usual.split() if dice.random() < 0.9 else list(FOLLOWERS))
        moves.append(move)
    return moves


def _seeds():
    spans = (part.split("-") for part in SEEDS.split(","))
    return [seed for span in spans for seed in range(int(span[0]), int(span[-1]) + 1)]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("office"), PROGRAMS)
    found(world)
    return world


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("seed", _seeds())
def test_the_server_check_and_verify_agree_with_the_model(template, tmp_path, seed):
    world = World(copy_world(template, tmp_path).root, PROGRAMS)
    Office(world, seed).play(moves_of(seed))
    world.clone("auditor").verify()
