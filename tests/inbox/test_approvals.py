"""Deciding an approval. What was paid is read from the bank's own log."""

import sqlite3
from contextlib import closing
from datetime import timedelta

from playwright.sync_api import expect

from firmloop import Approval, Problem
from firmloop.domains.datafix import datafix
from tests.inbox.browsing import EVE, PHONE, look, press, wait_for_poll
from tests.inbox.screenshot import SQL, make_shop
from tests.support.refunds import ANN, BO, CY, OPS, Refund, kinds


def test_two_people_approve_and_each_is_told_what_their_approval_does(site, world):
    domain = world.domain(approval=Approval(role="finance", quorum=2))

    @domain.validate("refund")
    def history(refund: Refund) -> list[Problem]:
        return [Problem("This is the customer's third refund this month.", fix="warn")]

    case = site.serve(world.runtime(domain)).start({}, by=ANN, case_id="../a/b?c=#d é")
    bo, cy = site.open(BO), site.open(CY, "/request", id=case.pending.id)
    bo.keyboard.press("j")
    with bo.expect_navigation():
        bo.keyboard.press("Enter")
    for shown in ("third refund", "paid_cents", "7d left", "once 1 more has approved", "history"):
        expect(bo.get_by_role("main")).to_contain_text(shown)
    look(bo, "approval")

    bo.get_by_label("Reason").focus()
    bo.keyboard.press("Tab")
    with bo.expect_navigation():
        bo.keyboard.press("Enter")
    expect(bo.get_by_text("You approved this. It needs 1 more")).to_be_visible()
    assert world.payments == []

    wait_for_poll(cy)
    expect(cy.locator("aside")).to_contain_text("1 of 2: bo")
    expect(cy.locator("aside")).to_contain_text("at once")
    press(cy, "Approve")
    expect(cy.get_by_role("status")).to_contain_text("You approved it. The case is now completed.")
    look(cy, "approved")
    assert world.payments == [10]


def test_changes_are_requested_and_the_next_request_shows_them_and_is_rejected(site, world):
    runtime = site.serve(world.runtime())
    case = runtime.start({}, by=ANN)
    page = site.open(BO, "/request", id=case.pending.id)
    press(page, "Request changes")
    expect(page.get_by_role("alert").last).to_contain_text("A reason is needed")

    page.get_by_label("Reason").fill("Add the postage.\nIt was 10.")
    press(page, "Request changes")
    assert world.repaired == [["Add the postage.\nIt was 10."]]
    expect(page.locator(".changes tbody tr")).to_have_text(["refund.cents 1020"])
    look(page, "changed")

    press(page, "Reject")
    expect(page.get_by_role("status")).to_contain_text("You rejected it.")
    assert (world.payments, runtime.get(case.id).results["refund"].fate) == ([], "rejected")


def test_an_editor_can_no_longer_approve_and_someone_else_approves_the_edit(site, world):
    runtime = site.serve(world.runtime())
    case = runtime.start({}, by=ANN)
    page = site.open(BO, "/request", id=case.pending.id)
    press(page, "Edit refund", "link")
    page.get_by_label("Cents").fill("15")
    look(page, "edit")
    press(page, "Save the edit")
    expect(page.get_by_text("bo asked for or edited this")).to_be_visible()
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    runtime.approve(runtime.get(case.id).pending.id, by=CY)
    assert world.payments == [15]


def test_an_edit_of_an_old_version_does_not_overwrite_the_new_one(site, world):
    runtime = site.serve(world.runtime())
    case = runtime.start({}, by=ANN)
    page = site.open(BO, "/edit", id=case.id, result="refund")
    runtime.edit(case.id, "refund", {"cents": 12}, by=OPS)
    page.get_by_label("Cents").fill("15")
    press(page, "Save the edit")
    expect(page.get_by_role("alert")).to_contain_text("changed while you were editing")
    expect(page.get_by_label("Cents")).to_have_value("12")
    expect(page.locator("pre")).to_have_text("15")
    assert runtime.get(case.id).results["refund"].value.cents == 12


def test_a_stale_page_approves_nothing_says_so_and_shows_the_new_request(site, world):
    runtime = site.serve(world.runtime())
    case = runtime.start({}, by=ANN)
    hasty = site.open(BO, "/request", {"java_script_enabled": False}, id=case.pending.id)
    watching = site.open(CY, "/request", id=case.pending.id)
    runtime.edit(case.id, "refund", {"cents": 400}, by=OPS)

    wait_for_poll(watching)
    expect(watching.get_by_role("alert")).to_contain_text("This request has just closed.")
    expect(watching.get_by_role("button", name="Approve")).to_be_disabled()

    hasty.get_by_label("Reason").fill("Looks small")
    press(hasty, "Approve")
    for shown in ("Your answer was not taken", "olga withdrew it", "refund was edited", "Looks small", "400"):
        expect(hasty.get_by_role("main")).to_contain_text(shown)
    look(hasty, "stale")
    assert (world.payments, kinds(runtime, case)[-1]) == ([], "refused")
    press(hasty, "Approve")
    assert world.payments == [400]


def test_an_approval_that_the_gate_overtakes_shows_the_new_request(site, world):
    case = site.serve(world.runtime()).start({}, by=ANN)
    page = site.open(BO, "/request", id=case.pending.id)
    world.paid_cents = 300
    press(page, "Approve")
    expect(page.locator(".lead")).to_contain_text("pay did not run")
    expect(page.locator(".changes")).to_contain_text("order.paid_cents")
    assert world.payments == []


def test_an_expired_request_offers_nothing_and_a_stranger_sees_nothing(site, world):
    runtime = site.serve(world.runtime(world.domain(approval=Approval(role="finance", expires=timedelta(hours=1)))))
    case = runtime.start({}, by=ANN)
    world.clock.advance(hours=2)
    page = site.open(BO, "/request", id=case.pending.id)
    expect(page.get_by_role("status")).to_contain_text("It expired.")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)

    eve = site.open(EVE).request
    for path in ("/request", "/request/status", "/case", "/case/status", "/edit", "/event"):
        asked = case.pending.id if "request" in path else case.id
        refused = eve.get(site.url(path, id=asked, result="refund", seq=1, head="0"))
        assert (refused.status, "Arrived broken" in refused.text()) == (403, False)


def test_a_datafix_shows_its_rows_on_a_phone_in_the_dark_and_applies_them(site, world, tmp_path, monkeypatch):
    monkeypatch.setenv("FIRMLOOP_DATAFIX_DB", path := make_shop(tmp_path))
    case = site.serve(world.runtime(datafix)).start({"sql": SQL}, by=ANN)
    page = site.open(ANN, "/request", {**PHONE, "color_scheme": "dark"}, id=case.pending.id)
    expect(page.locator("tr.update del")).to_have_text(["USA", "U.S.", "USA", "us"])
    expect(page.locator("tr.update ins")).to_have_text(["United States"] * 4)
    expect(page.locator("tr.delete .key")).to_have_text(["31", "58"])
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 19, 24)")
    look(page, "datafix-phone-dark")
    press(page, "Approve")
    with closing(sqlite3.connect(path)) as shop:
        assert shop.execute("SELECT count(*) FROM customer WHERE country = 'United States'").fetchone() == (4,)


def test_markup_stays_text_and_invisible_characters_are_shown(site, world):
    text = '<img src=x onerror="document.title=1"></textarea> pay \u202e0001'
    shown = {"rows": [{"table": text, "key": {text: text}, "before": None, "after": {"note": text}}], text: text}
    case = site.serve(world.runtime(world.domain(preview=lambda: shown))).start({"message": text}, by=ANN)
    page = site.open(BO)
    for address in (site.url("/request", id=case.pending.id), site.url("/case", id=case.id)):
        assert "script-src 'self';" in page.goto(address).headers["content-security-policy"]
        expect(page.get_by_role("main")).to_contain_text(text.replace("\u202e", "\\u202e"))
        assert (page.locator("main img").count(), "\u202e" in page.content()) == (0, False)
