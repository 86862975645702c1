"""Several signatures, waits and child cases."""

from playwright.sync_api import expect

from firmloop import Approval, NotPerformed
from tests.engine.helpers import in_turn
from tests.inbox.browsing import DBA, KEEPER, PHONE, look, press, wait_for_poll
from tests.support.payables import Batch, Invoice, Payables, payment_run
from tests.support.refunds import ANN, BO


def test_a_request_says_who_has_signed_and_then_what_its_case_waits_for(site, world):
    shop, both = Payables(), Approval.all(Approval(role="finance"), Approval(role="dba"), ordered=True)
    runtime = site.serve(world.runtime(shop.domain(approval=both, waits_for="goods")))
    case = runtime.start(Invoice(), by=ANN)
    page = site.open(DBA, "/request", PHONE, id=case.pending.id)
    expect(page.locator(".signatures li")).to_have_text(["finance yet to sign", "dba later"])
    runtime.approve(case.pending.id, by=BO)
    wait_for_poll(page)
    expect(page.locator(".signatures li")).to_have_text(["finance signed by bo", "dba yet to sign"])
    press(page, "Show it as it is now", "link")
    expect(page.locator("#consequence")).to_contain_text("once goods has come")
    look(page, "signatures-phone")
    press(page, "Approve")
    expect(page.locator(".waits")).to_contain_text("Word of goods, from warehouse")

    page = site.open(KEEPER, "/case", id=case.id)
    press(page, "Report goods", "link")
    page.get_by_label("Cents").fill("90")
    press(page, "Send")
    assert (runtime.get(case.id).results["goods"].value.cents, shop.paid) == (90, [100])


def test_a_parent_follows_its_childrens_progress_and_leads_to_them(site, world):
    shop = Payables()
    shop.on_pay = in_turn(NotPerformed("The account is closed.", retry=False))
    runtime = site.serve(world.runtime(payment_run(shop.domain())))
    runtime.start(Batch(cents=[1, 2, 3]), by=ANN, case_id="run")
    runtime.tick()
    page = site.open(ANN, "/case", id="run")
    runtime.reject(runtime.inbox(BO)[0].id, by=BO)
    runtime.approve(runtime.inbox(BO)[0].id, by=BO)
    wait_for_poll(page)
    expect(page.locator("#standing .notice")).to_contain_text("held open by 1 failed")
    expect(page.locator(".children h2")).to_have_text("invoices: 1 of 3 child cases have ended")
    look(page, "parent")
    press(page, "1 waiting", "link")
    expect(page.locator(".count")).to_have_text("1 case")
    page.locator(".list a").first.click()
    expect(page.get_by_text("Part of case run")).to_be_visible()
