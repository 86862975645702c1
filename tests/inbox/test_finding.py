"""Finding Requests, cases and effects, and what tenants and readers see of them."""

import csv

import pytest
from playwright.sync_api import expect
from pydantic import BaseModel

from firmloop import Actor, Approval, Domain
from tests.inbox.browsing import ACME, AUDITOR, PHONE, look, press
from tests.support.refunds import ANN, BO


class Bill(BaseModel):
    vendor: str
    amount: int


@pytest.fixture
def runtime(site, world):
    bills = Domain(
        "bills",
        task=Bill,
        goal="receipt",
        readers="auditor",
        title=lambda task: f"{task.vendor}, {task.amount}",
        labels=lambda task: {"vendor": task.vendor},
    )

    @bills.effect("receipt", approval=Approval(role="finance"), cost=lambda task: task.amount)
    def pay(task: Bill) -> str:
        return "paid"

    return site.serve(world.runtime(bills))


def test_requests_are_counted_searched_and_sorted_across_pages(site, runtime):
    for amount in range(1, 28):
        runtime.start({"vendor": "José Ltd" if amount == 3 else "Acme", "amount": amount}, by=ANN)
    page = site.open(BO)
    page.get_by_label("Order").select_option("Highest cost first")
    press(page, "Filter")
    expect(page.locator(".count")).to_have_text("27 requests")
    look(page, "list-sorted")
    press(page, "Next page", "link")
    expect(page.locator(".what strong")).to_have_text(["Acme, 2", "Acme, 1"])
    page.get_by_role("searchbox").fill("jose")
    press(page, "Filter")
    page.get_by_role("link", name="José Ltd, 3").click()
    press(page, "vendor: José Ltd", "link")
    expect(page.locator(".count")).to_have_text("1 case")


def test_an_auditor_finds_last_months_large_payments_to_a_vendor_and_gets_no_controls(site, world, runtime):
    for days, vendor, amount in [(0, "=Acme", 5000), (31, "=Acme", 900), (0, "Other", 3000), (27, "=Acme", 2000)]:
        world.clock.advance(days=days, minutes=1)
        runtime.approve(runtime.start({"vendor": vendor, "amount": amount}, by=ANN).pending.id, by=BO)
    page = site.open(AUDITOR, "/effects", PHONE)
    filters = {"Label": "vendor = =Acme", "Done from": "2030-02-01", "Done up to": "2030-02-28", "Cost of": "1000"}
    for label, text in filters.items():
        page.locator(".box", has_text=label).get_by_label(label).fill(text)
    press(page, "Filter")
    expect(page.locator(".list li")).to_contain_text(["approved by bo"])
    expect(page.locator(".what strong")).to_have_text(["=Acme, 2000"])
    look(page, "effects-phone")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    (line,) = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (line["title"], line["cost"], line["approvers"]) == ("'=Acme, 2000", "2000", "bo")

    case = runtime.start({"vendor": "Acme", "amount": 1}, by=ANN)
    for address in (site.url("/request", id=case.pending.id), site.url("/case", id=case.id)):
        page.goto(address)
        expect(page.get_by_role("main")).to_contain_text("Acme, 1")
        expect(page.locator("main :is(form, button)")).to_have_count(0)


def test_no_page_count_or_file_holds_another_tenants_case(site, runtime):
    for tenant in ("acme", "globex", None):
        clerk, boss = Actor("ann", tenant=tenant), Actor("bo", {"finance"}, tenant=tenant)
        task = {"vendor": "Ours" if tenant == "acme" else "Secret", "amount": 5}
        runtime.approve(runtime.start(task, by=clerk, case_id="paid").pending.id, by=boss)
        if tenant == "globex":
            foreign = runtime.start(task, by=clerk, case_id="open")
        else:
            runtime.start(task, by=clerk, case_id="open")
    page = site.open(ACME)
    for path, count in (("/", "1 request"), ("/cases", "2 cases"), ("/effects", "1 effect")):
        page.goto(site.url(path))
        expect(page.locator(".count")).to_have_text(count)
        assert ("Secret" in page.content(), "~" in page.get_by_role("main").inner_text()) == (False, False)
    assert "Secret" not in page.request.get(site.url("/effects.csv")).text()
    for path in ("/request", "/request/status", "/rows", "/rows.csv", "/case", "/case/status", "/edit", "/event"):
        asked = foreign.pending.id if path.startswith("/r") else foreign.id
        assert page.request.get(site.url(path, id=asked, result="task", seq=1, head="0")).status == 404, path
