import pytest
from playwright.sync_api import expect

from tests.conftest import skipped_unless_installed
from tests.inbox.browsing import Site, chromium
from tests.support.refunds import World

expect.set_options(timeout=15_000)


# Playwright keeps an event loop running in this thread, so it must end before another package's tests begin.
@pytest.fixture(scope="package")
def running_site():
    with skipped_unless_installed("These tests drive a browser."), chromium() as browser, Site(browser) as site:
        yield site


@pytest.fixture
def world(tmp_path):
    world = World(f"sqlite:///{tmp_path / 'firmloop.db'}")
    yield world
    world.close()


@pytest.fixture
def site(running_site, world):
    running_site.complaints.clear()
    yield running_site
    running_site.leave()
    assert running_site.complaints == []
