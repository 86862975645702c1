"""What an approver is shown: every row, what changed, who did it, and text as it was written."""

import csv
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from firmloop import Actor, Approval, Budget, Domain, Escalation, SharedBudget
from firmloop.domains.datafix import datafix
from firmloop.presentation.formatting import visible
from tests.inbox.browsing import DBA, PHONE, look, press, wait_for_poll
from tests.support.refunds import ANN, BO, CY, OPS, Refund

PERSIAN, FAMILY = "می\u200cخواهم", "👩\u200d👩\u200d👧"  # noqa: RUF001


def test_every_row_of_a_large_datafix_is_seen_and_the_one_that_changed_is_named(site, world, tmp_path, monkeypatch):
    monkeypatch.setenv("FIRMLOOP_DATAFIX_DB", path := str(tmp_path / "shop.db"))
    with closing(sqlite3.connect(path)) as shop:
        shop.execute("CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, credit INTEGER)")
        shop.executemany("INSERT INTO customer VALUES (?, ?, 0)", [(at, f"={at}") for at in range(1, 5001)])
        shop.commit()
        case = site.serve(world.runtime(datafix)).start({"sql": "UPDATE customer SET credit = -1"}, by=ANN)
        page = site.open(DBA, "/request", id=case.pending.id)
        with page.expect_download() as download:
            page.get_by_role("link", name="download all as CSV").click()
        lines = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert (len(lines), lines[-1]["name after"], lines[-1]["credit after"]) == (5000, "'=5000", "-1")
        press(page, "See the rest", "link")
        expect(page.get_by_role("heading", level=1)).to_have_text("Rows 201 to 400 of 5,000")
        press(page, "Back to the request", "link")
        shop.execute("UPDATE customer SET name = 'Zed' WHERE id = 4321")
        shop.commit()
    press(page, "Approve")
    expect(page.locator("#changes tbody tr").first).to_contain_text("customer id=4321")
    assert page.locator("#changes").bounding_box()["y"] > page.locator(".scroll").bounding_box()["y"]
    look(page, "datafix-changed")


def test_a_request_says_who_asked_for_changes_edited_and_voted_and_why(site, world):
    runtime = site.serve(world.runtime(world.domain(approval=Approval(role="finance", quorum=2))))
    case = runtime.start({}, by=ANN)
    runtime.request_changes(case.pending.id, by=BO, reason="Add the postage.")
    case = runtime.edit(case.id, "refund", {"cents": 25}, by=OPS, reason="Postage is 15.")
    page = site.open(CY, "/request", id=case.pending.id)
    runtime.approve(case.pending.id, by=BO, reason="I saw the receipt.")
    wait_for_poll(page)
    expect(page.locator(".acts li")).to_have_text(
        [
            "bo asked for changes to refund just now Add the postage.",
            "olga edited refund just now Postage is 15.",
            "bo approved this just now I saw the receipt.",
        ]
    )
    look(page, "who-and-why")


def test_a_compensation_says_who_cancelled_and_why(site, world):
    domain = world.domain()

    @domain.effect("reversal", approval=Approval(role="finance"), compensates="receipt")
    def reverse(refund: Refund) -> str:
        return "reversed"

    runtime = site.serve(world.runtime(domain))
    case = runtime.approve(runtime.start({}, by=ANN).pending.id, by=BO)
    page = site.open(CY, "/request", id=runtime.cancel(case.id, by=ANN, reason="Wrong customer.").pending.id)
    expect(page.locator("#notices")).to_contain_text("cancelled after pay had run")
    expect(page.locator(".acts li").last).to_have_text("ann cancelled the case just now Wrong customer.")


def test_rows_with_nested_arguments_can_be_told_apart_on_a_phone(site, world):
    orders = Domain("orders", goal="sent")

    @orders.effect("sent", approval=Approval(role="finance"))
    def send(task: dict) -> str:
        return "sent"

    runtime = site.serve(world.runtime(orders))
    for name in (PERSIAN, FAMILY):
        same = {f"a{at}": "the same in each of them" for at in range(8)}
        runtime.start({**same, "lines": [{"to": {"name": "Dear customer, " * 6 + name}}]}, by=ANN)
    page = site.open(BO, "/", PHONE)
    shown = page.locator(".values").all_inner_texts()
    assert sorted(name for name in (PERSIAN, FAMILY) for text in shown if name in text[:40]) == [PERSIAN, FAMILY]
    look(page, "nested-phone")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (PERSIAN, PERSIAN),
        (FAMILY, FAMILY),
        ("🏳️\u200d🌈 क्\u200dष", "🏳️\u200d🌈 क्\u200dष"),
        ("ad\u200dmin", r"ad\u200dmin"),
        ("д\u200cж", r"д\u200cж"),
        ("ی\u200c\u200cخ", r"ی\u200c\u200cخ"),
    ],
)
def test_a_joiner_is_spelt_out_only_where_it_would_not_show(text, shown):
    assert visible(text) == shown


def test_a_case_says_that_it_is_overdue_and_how_much_of_a_shared_budget_is_used(site, world):
    budget = Budget(shared=[SharedBudget("daily", spend=100, per=timedelta(days=1))])
    approval = Approval(role="finance", escalate=[Escalation(after=timedelta(hours=1), role="cfo")])
    runtime = site.serve(world.runtime(world.domain(domain={"budget": budget}, approval=approval, cost=60)))
    case = runtime.start({}, by=ANN)
    runtime.approve(runtime.start({}, by=ANN).pending.id, by=BO)
    page = site.open(OPS, "/case", id=case.id)
    expect(page.get_by_text("Overdue")).to_have_count(0)
    world.clock.advance(hours=2)
    runtime.tick()
    wait_for_poll(page)
    expect(page.locator("#standing")).to_contain_text("Overdue")

    runtime.approve(case.pending.id, by=Actor("fay", roles={"cfo"}))
    wait_for_poll(page)
    expect(page.locator("#standing")).to_contain_text("60 of 100 used, 60 needed. An operator can raise the limit")
    expect(page.locator("#use")).to_contain_text("Shared spend of daily 60 of 100 used")
    page.get_by_label("Shared spend of daily").fill("100")
    press(page, "Retry the case")
    expect(page.get_by_role("status")).to_contain_text("is blocked again. It needs a higher limit")
    look(page, "shared-budget")
