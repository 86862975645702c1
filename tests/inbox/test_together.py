"""Comments, reassigning, and taking back a vote."""

from playwright.sync_api import expect

from firmloop import Approval
from tests.inbox.browsing import EVE, look, press, wait_for_poll
from tests.support.refunds import ANN, BO, CY, OPS


def test_an_approver_and_the_requester_comment_and_the_request_stays_open(site, world):
    runtime = site.serve(world.runtime())
    case = runtime.start({}, by=ANN)
    bo = site.open(BO, "/request", id=case.pending.id)
    bo.get_by_label("Comment").fill("Is there a photo?")
    press(bo, "Add the comment")
    ann = site.open(ANN, "/case", id=case.id)
    ann.get_by_label("Comment").fill("It is <b>attached</b>.")
    press(ann, "Add the comment")
    wait_for_poll(bo)
    for page in (ann, bo):
        expect(page.locator(".acts blockquote")).to_have_text(["Is there a photo?", "It is <b>attached</b>."])
    look(bo, "comments")
    press(bo, "Approve")
    assert world.payments == [10]


def test_a_vote_is_taken_back_while_another_is_needed(site, world):
    runtime = site.serve(world.runtime(world.domain(approval=Approval(role="finance", quorum=2))))
    request = runtime.start({}, by=ANN).pending
    page = site.open(BO, "/request", id=request.id)
    press(page, "Approve")
    press(page, "Take back my vote")
    expect(page.locator(".acts li").last).to_contain_text("bo took back their vote")
    assert (runtime.approve(request.id, by=CY).pending.approvers, world.payments) == (["cy"], [])


def test_an_operator_reassigns_to_anyone_but_the_requester(site, world):
    case = site.serve(world.runtime()).start({}, by=ANN)
    page = site.open(OPS, "/request", id=case.pending.id)
    page.get_by_text("Reassign", exact=True).click()
    page.get_by_label("Why").fill("Finance is away.")
    page.get_by_label("To whom").fill("ann")
    press(page, "Reassign the request")
    expect(page.locator(".notice.bad")).to_contain_text("ann")
    look(page, "reassign")
    page.get_by_label("To whom").fill(" Eve")
    press(page, "Reassign the request")
    expect(page.locator(".acts li").last).to_contain_text("olga reassigned this to eve", ignore_case=True)
    press(site.open(EVE, "/request", id=case.pending.id), "Approve")
    assert world.payments == [10]


def test_a_case_with_many_comments_shows_the_latest_and_reads_no_others(site, world, monkeypatch):
    runtime = site.serve(world.runtime())
    case = runtime.start({}, by=ANN)
    for number in range(300):
        runtime.comment(case.id, f"Note {number}", by=(BO, CY)[number % 2])
    total, read, events = len(runtime.events(case.id)), [], runtime.ledger.events

    def counted(*given, **named):
        read.append(len(found := events(*given, **named)))
        return found

    monkeypatch.setattr(runtime.ledger, "events", counted)
    page = site.open(BO, "/case", id=case.id)
    expect(page.locator(".acts blockquote")).to_have_text([f"Note {number}" for number in range(250, 300)])
    timeline = page.locator(".timeline:not(.brief) li:not(.day)")
    expect(timeline).to_have_count(200)
    assert max(read) == 200
    press(page, "Earlier events", role="link")
    expect(timeline).to_have_count(total - 200)
    expect(timeline.first).to_contain_text("started")
