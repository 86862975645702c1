"""Stopping effects from the inbox, and what everyone else is then shown."""

from playwright.sync_api import expect

from firmloop import Domain
from tests.inbox.browsing import ACME, PHONE, look, press, wait_for_poll
from tests.support.refunds import ANN, BO, OPS


def test_a_suspension_is_on_each_page_keeps_an_approval_and_lets_it_run_when_lifted(site, world):
    runtime = site.serve(world.runtime())
    case = runtime.start({}, by=ANN)
    bo, olga = site.open(BO, "/request", id=case.pending.id), site.open(OPS, "/suspensions", PHONE)
    olga.get_by_label("What to suspend").select_option("pay in refunds")
    olga.get_by_label("Why").fill("The bank is paying twice.")
    press(olga, "Suspend now")
    look(olga, "suspensions-phone")

    wait_for_poll(bo)
    expect(bo.locator("#consequence")).to_contain_text("once the suspension is lifted")
    look(bo, "suspended")
    press(bo, "Approve")
    for address in (bo.url, site.url(), site.url("/cases"), site.url("/effects"), site.url("/case", id=case.id)):
        bo.goto(address)
        expect(bo.locator(".suspension")).to_contain_text("The bank is paying twice.")
    runtime.tick()
    assert (bo.request.get(site.url("/suspensions")).status, world.payments) == (403, [])

    press(olga, "Lift the suspension")
    expect(olga.locator("#lifted")).to_contain_text("lifted by olga")
    runtime.tick()
    wait_for_poll(bo)
    expect(bo.locator(".suspension")).to_have_count(0)
    assert world.payments == [10]


def test_a_tenants_suspension_is_not_shown_to_others(site, world):
    site.serve(world.runtime()).suspend(by=ACME, reason="Ours alone.")
    expect(site.open(ACME).locator(".suspension")).to_have_count(1)
    expect(site.open(BO).locator(".suspension")).to_have_count(0)


def test_a_childs_pages_show_the_suspension_of_its_parents_domain(site, world):
    batches = Domain("batches", goal="refunds")
    batches.children("refunds", of=world.domain())(lambda: {"first": {}})
    runtime = site.serve(world.runtime(batches))
    batch, alone = (runtime.start({}, by=ANN, domain=domain) for domain in ("batches", "refunds"))
    runtime.tick()
    runtime.suspend(by=OPS, reason="The file was wrong.", domain="batches")
    (child,) = runtime.cases(parent=batch.id)
    page = site.open(BO, "/request", id=child.pending.id)
    expect(page.locator(".suspension")).to_contain_text("The file was wrong.")
    expect(page.locator("#consequence")).to_contain_text("once the suspension is lifted")
    page.goto(site.url("/request", id=alone.pending.id))
    expect(page.locator(".suspension")).to_have_count(0)
