import asyncio

import pytest

from firmloop.server.notifications import Notifications
from tests.notifications.receivers import SITE, Hook, mail_server
from tests.support.refunds import World


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def world(store):
    world = World(store)
    yield world
    world.close()


@pytest.fixture
def runtime(tmp_path):
    """For tests in which the store makes no difference."""
    world = World(f"sqlite:///{tmp_path / 'firmloop.db'}")
    yield world.runtime()
    world.close()


@pytest.fixture
def hook():
    with Hook() as hook:
        yield hook


@pytest.fixture
def mailbox():
    with mail_server() as mailbox:
        yield mailbox


def subscribed(runtime, *receivers, **options):
    """A function that delivers what is due, and gives the number of tries."""
    notifications = Notifications(*receivers, url=SITE, **options)

    def deliver():
        return asyncio.run(notifications.tick(runtime.ledger))

    deliver()
    return deliver


def waiting(runtime):
    return sorted(runtime.ledger.database.query("SELECT subscriber, case_id FROM firmloop_outbox"))
