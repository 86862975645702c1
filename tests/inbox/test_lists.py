"""The list of what waits, and the list of cases."""

from datetime import timedelta

from playwright.sync_api import expect

from firmloop import Approval, Domain, Interaction, Runtime
from tests.inbox.browsing import EVE, look, press, wait_for_poll
from tests.support.refunds import ANN, BO, CY, OPS, Ticket


def by_order(task: Ticket) -> Approval:
    return Approval(role="finance", expires=timedelta(minutes=20 * int(task.order_id)))


def test_the_most_urgent_comes_first_across_pages_and_filters(site, world, store):
    survey = Domain("survey", goal="reply")
    survey.ask("reply")(lambda: Interaction("TEXT", "How was the quarter?", role="finance"))
    with site.serve(Runtime(world.domain(approval=by_order), survey, store=store, clock=world.clock)) as runtime:
        runtime.start({}, by=ANN, domain="survey", case_id="survey")
        for order in range(27, 0, -1):
            runtime.start({"order_id": str(order)}, by=ANN, domain="refunds", case_id=f"order-{order}")
        page = site.open(BO)
        expect(page).to_have_title("(28) Inbox · Firmloop")
        assert page.locator(".when").all_inner_texts()[:3] == ["20m left", "40m left", "1h left"]
        look(page, "list")
        press(page, "Next page", "link")
        expect(page.locator(".when")).to_have_text(["8h 40m left", "9h left", "7d left"])
        page.get_by_label("Kind").select_option("Question")
        press(page, "Filter")
        expect(page.locator(".what strong")).to_have_text(["How was the quarter?"])
        page.get_by_label("Domain").select_option("refunds")
        press(page, "Filter")
        expect(page.get_by_text("Nothing here matches.")).to_be_visible()

        runtime.cancel("order-3", by=ANN)
        page = site.open(OPS, "/cases")
        look(page, "cases")
        press(page, "Next page", "link")
        expect(page.locator(".list li")).to_have_count(3)
        page.get_by_label("Status").select_option("cancelled")
        press(page, "Filter")
        expect(page.locator(".what strong")).to_have_text(["order-3"])
        expect(site.open(EVE, "/cases").get_by_text("No case matches.")).to_be_visible()
        site.leave()


def test_the_list_updates_by_itself_keeps_the_focus_and_says_when_it_cannot(site, world):
    runtime = site.serve(world.runtime(world.domain(approval=by_order)))
    first = runtime.start({"order_id": "9"}, by=ANN)
    page = site.open(BO)
    page.keyboard.press("j")
    runtime.start({"order_id": "1"}, by=ANN)
    wait_for_poll(page)
    expect(page.locator(".when")).to_have_text(["20m left", "3h left"])
    expect(page.locator(".list a").last).to_be_focused()

    runtime.approve(first.pending.id, by=CY)
    wait_for_poll(page)
    expect(page).to_have_title("(1) Inbox · Firmloop")

    page.context.clear_cookies()
    page.clock.run_for(5000)
    expect(page.get_by_text("This page has stopped updating")).to_be_visible()


def test_a_wrong_address_gets_one_clear_message(site, world):
    case = site.serve(world.runtime()).start({}, by=ANN)
    ops = site.open(OPS).request
    for address, status, message in [
        (site.url(kind="urgent"), 422, "kind"),
        (site.url(after="x", expiry="soon"), 422, "expiry"),
        (site.url("/cases", after="\0"), 422, "printable"),
        (site.url("/request"), 422, "id"),
        (site.url("/request", id=f"{case.id}:99-abcdef"), 404, "no request"),
        (site.url("/case", id="nope"), 404, "no case"),
        (site.url("/event", id=case.id, seq=999), 404, "no event"),
        (site.url("/edit", id=case.id, result="order"), 409, "cannot be edited"),
        (site.url("/nowhere"), 404, "Not Found"),
    ]:
        response = ops.get(address)
        assert (response.status, message in response.text().partition('role="alert"')[2]) == (status, True), address
