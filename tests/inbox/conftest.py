from typing import Any

import pytest
from playwright.sync_api import expect

from firmloop import Approval, Domain, Interaction, Problem
from tests.conftest import skipped_unless_installed
from tests.inbox.browsing import Site, chromium
from tests.support.refunds import ANN, World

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


@pytest.fixture
def received():
    return []


@pytest.fixture
def ask(site, world, received):
    def ask(interaction, type_=Any, browser=None, problems=lambda reply: []):
        desk = Domain("desk", goal="filed")

        @desk.ask("reply")
        def question() -> Interaction:
            return interaction

        @desk.validate("reply")
        def check(reply: type_) -> list[Problem]:
            return problems(reply)

        @desk.effect("filed", approval=Approval.automatic("harmless"))
        def file(reply: type_) -> str:
            received.append(reply)
            return "filed"

        case = site.serve(world.runtime(desk)).start({}, by=ANN)
        return site.open(ANN, "/request", browser, id=case.pending.id)

    return ask
