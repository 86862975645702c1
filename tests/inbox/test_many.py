"""Deciding many approvals at once. What was paid is read from the bank's own log."""

from decimal import Decimal

from playwright.sync_api import expect

from examples.expenses.bank import SampleBank
from examples.expenses.batch import build_batches
from examples.expenses.domain import build
from firmloop import Actor, Approval, Domain, Problem
from tests.inbox.browsing import PHONE, SUPERVISOR, look, press, wait_for_poll
from tests.support.refunds import ANN, BO, OPS, Refund


def start_refunds(site, world, **domain):
    refunds = world.domain(domain=domain, cost=lambda refund: Decimal(refund.cents) / 100)

    @refunds.validate("refund")
    def usual(refund: Refund) -> list[Problem]:
        return [Problem("That is a lot.", fix="warn")] if refund.cents > 100 else []

    runtime, world.drafts = site.serve(world.runtime(refunds)), [10, 20, 30, 40, 400]
    for cents in world.drafts:
        runtime.start({}, by=ANN, case_id=f"refund-{cents}")
    return runtime


def test_select_all_leaves_out_a_warning_and_a_stale_one_stops_no_other(site, world):
    runtime = start_refunds(site, world)
    page = site.open(BO)
    look(page, "list-ticks")
    press(page, "Select all", "link")
    expect(page.get_by_role("status")).to_have_text("Selected4 of 5 Total cost1.0 Warnings0")
    expect(page.locator(".picking li").first).to_contain_text("That is a lot.")
    page.get_by_label("cents 20").uncheck()
    expect(page.get_by_role("status")).to_have_text("Selected3 of 5 Total cost0.8 Warnings0")
    look(page, "many")

    runtime.edit("refund-30", "refund", {"cents": 99}, by=OPS)
    press(page, "Approve selected")
    expect(page.get_by_role("heading", level=1)).to_have_text("You approved 2")
    expect(page.get_by_role("alert")).to_contain_text("refund-30: The request is closed: withdrawn by olga")
    assert world.payments == []  # The page did not wait for them.
    runtime.tick()
    assert sorted(world.payments) == [10, 40]


def test_select_all_ticks_only_what_the_page_shows(site, world):
    orders = Domain("orders", goal="sent")

    @orders.effect("sent", approval=Approval(role="finance"), preview=lambda task: list(range(task["rows"])))
    def send(task: dict) -> bool:
        return True

    runtime = site.serve(world.runtime(orders))
    for name, items, rows in [("shown", 70, 20), ("arguments", 300, 1), ("preview", 1, 300)]:
        runtime.start({"items": [f"item-{at}" for at in range(items)], "rows": rows}, by=ANN, case_id=name)
    page = site.open(BO, "/many")
    expect(page.get_by_text("It is too long to show here")).to_have_count(2)
    ticked = page.locator(".picking li", has=page.locator(":checked"))
    expect(ticked.locator("summary")).to_have_text(["Preview", "Exact arguments"])
    expect(ticked).to_contain_text("item-69")
    press(page, "Approve selected")
    runtime.tick()
    assert [effect.case_id for effect in runtime.effects()] == ["shown"]


def test_ticked_rows_outlast_an_update_and_are_rejected_where_approving_many_is_forbidden(site, world):
    runtime = start_refunds(site, world, bulk_approval=False)
    page = site.open(BO, "/", PHONE)
    for name in ("refund-10", "refund-20"):
        page.get_by_label(f"Select {name}").check()
    page.get_by_role("searchbox").focus()
    runtime.cancel("refund-40", by=ANN)
    wait_for_poll(page)
    expect(page.locator(".count")).to_have_text("4 requests")
    look(page, "list-ticks-phone")
    press(page, "Review selected")
    expect(page.get_by_text("It can only be approved on its own page")).to_have_count(2)
    look(page, "many-phone")
    press(page, "Approve selected")
    expect(page.get_by_role("alert")).to_contain_text("2 were not decided")
    press(page, "Review the 4 left", "link")
    page.get_by_label("cents 10").check()
    page.get_by_label("Reason").fill("No receipt.")
    press(page, "Reject selected")
    runtime.tick()
    assert (world.payments, [case.id for case in runtime.cases(status="rejected")]) == ([], ["refund-10"])


def test_an_approver_clears_200_expense_claims_and_rejects_three_in_under_20_clicks(site, world, tmp_path):
    bank, private = SampleBank(tmp_path / "bank.db"), {"E-017", "E-103", "E-188"}
    claims = [
        {"id": f"E-{at:03}", "employee": "joost", "amount_eur": "12.10", "route": ["supervisor"]} for at in range(200)
    ]
    for claim in claims:
        claim["description"] = "Taxi to a private party" if claim["id"] in private else "Train to a lecture"
    runtime = site.serve(world.runtime(build_batches(build(bank))))
    runtime.start({"claims": claims}, by=ANN, case_id="june", domain="expense_batches")
    runtime.tick()

    page, clicks = site.open(SUPERVISOR), []
    page.expose_function("countClick", lambda: clicks.append(1))
    page.add_init_script("addEventListener('mousedown', () => countClick())")
    page.reload()
    press(page, "Select all", "link")
    for box in page.locator(".picking li", has_text="private party").get_by_role("checkbox").all():
        box.uncheck()
    expect(page.get_by_role("status")).to_have_text("Selected197 of 200 Total cost2,383.70 Warnings0")
    look(page, "expenses")
    press(page, "Approve selected")
    press(page, "Review the 3 left", "link")
    page.get_by_label("Reason").click()
    page.keyboard.type("Not for work.")
    press(page, "Reject selected")
    press(page, "Back to the inbox", "link")
    expect(page.get_by_text("Nothing waits for you.")).to_be_visible()
    assert 8 <= len(clicks) < 20

    runtime.tick()
    for child in runtime.cases(parent="june", status="waiting", limit=200):
        runtime.signal(child.id, "release", {}, by=Actor("books", roles={"finance_system"}))
    assert {claim for claim, _ in bank.orders()} == {claim["id"] for claim in claims} - private
