from contextlib import closing

import pytest

from tests.engine.drivers import GraphWorld
from tests.support.refunds import World


@pytest.fixture(params=["plain", "graph"])
def driver(request):
    return request.param


@pytest.fixture
def world(store, driver):
    """Each test of the engine runs on both stores, and through both drivers."""
    with closing((GraphWorld if driver == "graph" else World)(store)) as world:
        yield world
