from contextlib import closing

import pytest

from tests.support.refunds import World


@pytest.fixture
def world(store):
    with closing(World(store)) as world:
        yield world
