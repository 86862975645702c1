import pytest

from tests.middleware.shop import Shop


def _shop(store, folder):
    shop = Shop(store, folder)
    yield shop
    for gate in shop.opened:
        gate.close()


@pytest.fixture
def shop(tmp_path):
    yield from _shop(f"sqlite:///{tmp_path / 'firmloop.db'}", tmp_path)


@pytest.fixture
def each_shop(store, tmp_path):
    """A shop on each kind of store."""
    yield from _shop(store, tmp_path)
