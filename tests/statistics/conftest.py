from contextlib import closing

import pytest

from tests.cli.conftest import cli, terminal
from tests.support.refunds import World

__all__ = ["cli", "terminal"]


@pytest.fixture
def world(store):
    with closing(World(store)) as world:
        yield world
