"""The page of statistics, and the way from a figure to its cases."""

from playwright.sync_api import expect

from tests.inbox.browsing import PHONE, look, press
from tests.statistics.histories import every_outcome
from tests.support.refunds import BO, OPS


def test_an_operator_goes_from_the_chart_to_the_case_that_would_have_gone_through(site, world):
    site.serve(every_outcome(world))
    page = site.open(OPS)
    press(page, "Statistics", "link")
    expect(page.get_by_role("row", name="Approved after a repair")).to_contain_text("2")
    heights = [float(bar.get_attribute("height")) for bar in page.locator(".chart .saved").all()]
    assert [round(10 * each / heights[-1]) for each in heights] == [3, 7, 9, 10]
    look(page, "statistics")
    press(page, "Under 25: saves 9 (90.0%), lets through 1 rejected, worth 24", "link")
    expect(page.locator(".list strong")).to_have_text(["rejected"])
    look(page, "proposals")
    page.locator(".list a").click()
    expect(page.get_by_text("Fraud").first).to_be_visible()


def test_a_period_narrows_the_figures_and_the_lists_behind_them(site, world):
    site.serve(every_outcome(world))
    page = site.open(OPS, "/statistics", PHONE)
    look(page, "statistics-phone")
    page.get_by_label("Started from").fill("2030-01-01")
    page.get_by_label("up to").fill("2030-01-01")
    press(page, "Show")
    page.get_by_role("region", name="By effect").get_by_role("link").first.click()
    expect(page.locator(".list strong")).to_have_text(["expired"])


def test_an_approver_is_neither_offered_nor_shown_statistics(site, world):
    site.serve(every_outcome(world))
    page = site.open(BO)
    expect(page.get_by_role("link", name="Statistics")).to_have_count(0)
    for path in ("/statistics", "/statistics/proposals"):
        assert page.goto(site.url(path, domain="refunds")).status == 403
