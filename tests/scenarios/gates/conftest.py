from functools import cache
from itertools import count

import pytest

from tests.scenarios.gates.steps import DELEGATING, Crew
from tests.support.world import World, copy_world


@pytest.fixture(scope="session")
def _template(tmp_path_factory):
    @cache
    def build(policy, story):
        if story is None:
            return Crew(World(tmp_path_factory.mktemp("crew"))).build(policy).world, None
        world = copy_world(build(policy, None)[0], tmp_path_factory.mktemp("story"))
        return world, story(Crew(world))

    return build


@pytest.fixture
def crew_with(_template, tmp_path):
    """A crew under these edits of the policy. A `story` is played once; `crew.told` is its result."""
    numbers = count()

    def copy(policy=(), story=None):
        world, told = _template(policy, story)
        crew = Crew(copy_world(world, tmp_path / f"crew{next(numbers)}"))
        crew.told = told
        return crew

    return copy


@pytest.fixture
def crew(crew_with):
    return crew_with()


@pytest.fixture
def delegating(crew_with):
    """Up to medium risk needs no approval, high needs one, and critical two."""
    return crew_with(DELEGATING)
