import os
import zlib
from collections import defaultdict
from contextlib import closing

import pytest

from tests.engine.drivers import GraphWorld
from tests.support.refunds import World

_HALVES = [("sqlite", "plain"), ("postgres", "graph")], [("sqlite", "graph"), ("postgres", "plain")]


def pytest_collection_modifyitems(config, items):
    """Of four pairs of store and driver, keep two that share neither. Which two differs from test to test."""
    if os.environ.get("FIRMLOOP_TEST_ALL_PAIRS"):
        return
    variants = defaultdict(dict)
    for item in items:
        given = item.callspec.params if hasattr(item, "callspec") else {}
        if {"store", "driver"} <= given.keys():
            pair = given["store"], given["driver"]
            variants[item.nodeid.replace(pair[0], "").replace(pair[1], "")][pair] = item
    left_out = {
        found[pair]
        for name, found in variants.items()
        if len(found) == 4
        for pair in _HALVES[zlib.crc32(name.encode()) % 2]
    }
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture(params=["plain", "graph"])
def driver(request):
    return request.param


@pytest.fixture
def world(store, driver):
    """Each test of the engine runs on both stores, and through both drivers."""
    with closing((GraphWorld if driver == "graph" else World)(store)) as world:
        yield world
