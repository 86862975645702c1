"""A person keeps their place and what they typed, and is told what became of what they did."""

from datetime import timedelta
from decimal import Decimal
from typing import Literal

import pytest
from playwright.sync_api import expect
from pydantic import BaseModel, Field

from firmloop import Domain, Interaction, Message
from tests.inbox.browsing import PHONE, look, press, token_of, wait_for_poll
from tests.support.refunds import ANN, BO, CY, OPS, kinds


class Card(BaseModel):
    kind: Literal["card"]
    holder: str
    digits: str = Field(min_length=4)


class Transfer(BaseModel):
    kind: Literal["transfer"]
    holder: str
    iban: str


class Line(BaseModel):
    price: Decimal = Field(gt=0)


class Order(BaseModel):
    note: str
    payment: Card | Transfer
    lines: list[Line] = []
    codes: list[int] | str = "none"


def test_a_double_click_on_save_makes_one_edit_and_shows_the_new_request(site, world):
    runtime = site.serve(world.runtime())
    case = runtime.start({}, by=ANN)
    page = site.open(BO, "/request", id=case.pending.id)
    press(page, "Edit refund", "link")
    page.get_by_label("Cents").fill("15")
    with page.expect_request(lambda request: request.method == "POST") as sent:
        press(page, "Save the edit")
    again = page.request.fetch(sent.value)
    assert (again.ok, again.url, kinds(runtime, case).count("edited")) == (True, page.url, 1)


def test_an_edit_after_a_colleague_approved_says_so_and_keeps_what_was_typed(site, world):
    runtime = site.serve(world.runtime())
    case = runtime.start({}, by=ANN)
    page = site.open(BO, "/request", id=case.pending.id)
    press(page, "Edit refund", "link")
    page.get_by_label("Cents").fill("15")
    runtime.approve(case.pending.id, by=CY)
    press(page, "Save the edit")
    for shown in ("Your edit was not saved", "cy approved it", "cents15"):
        expect(page.locator(".lead")).to_contain_text(shown)


def test_an_answer_leads_to_the_next_request_and_to_the_same_page_of_the_list(site, world):
    runtime = site.serve(world.runtime())
    for number in range(28):
        runtime.start({}, by=ANN, case_id=f"order-{number:02}")
    page = site.open(BO, domain="refunds")
    press(page, "Next page", "link")
    second_page = page.url
    page.get_by_role("link", name="order-26").click()
    press(page, "Approve")
    press(page, "Next request", "link")
    expect(page.locator(".over")).to_contain_text("order-27")
    press(page, "Reject")
    press(page, "Back to the inbox", "link")
    assert page.url == second_page
    expect(page.locator(".list li")).to_contain_text(["order-25"])


def test_the_page_after_an_answer_follows_its_case(site, world):
    runtime = site.serve(world.runtime())
    case = runtime.start({}, by=ANN)
    page = site.open(BO, "/request", id=case.pending.id)
    press(page, "Reject")
    runtime.retry(case.id, by=OPS)
    wait_for_poll(page)
    expect(page.get_by_role("link", name="a new request")).to_be_visible()


def test_only_the_chosen_member_of_a_union_is_marked_and_items_count_from_one(ask):
    page = ask(Interaction("FORM", "Enter the order."), Order)
    page.get_by_label("Note").fill("Urgent")
    page.get_by_label("Codes").fill('[1, "two"]')
    press(page, "Use Card")
    page.get_by_label("Holder").fill("Ann")
    page.get_by_label("Digits").fill("12")
    press(page, "Add to Lines")
    page.get_by_label("Price").fill("-1")
    press(page, "Send answer")
    assert page.locator(".notice.bad").inner_text().splitlines() == [
        "Payment, Digits: It should have at least 4 characters.",
        "Codes: item 2: It should be a valid integer, unable to parse string as an integer.",
        "Lines 1, Price: It should be greater than 0.",
    ]
    expect(page.locator("[aria-invalid]")).to_have_count(3)
    look(page, "faults")


def test_what_was_typed_outlasts_another_variant_and_going_back(site, ask, received):
    page = ask(Interaction("FORM", "Enter the order."), Order)
    press(page, "Use Card")
    page.get_by_label("Holder").fill(holder := "علی\u200cرضا")  # noqa: RUF001
    page.get_by_label("Digits").fill("1234")
    press(page, "Use Transfer")
    expect(page.get_by_label("Holder")).to_have_value(holder)
    press(page, "Use Card")
    page.get_by_label("Note").fill("Urgent")
    page.go_back()
    expect(page.get_by_label("Digits")).to_have_value("1234")
    press(page, "Cases", "link")
    page.go_back()
    expect(page.get_by_label("Note")).to_have_value("Urgent")
    press(page, "Send answer")
    assert received == [Order(note="Urgent", payment=Card(kind="card", holder=holder, digits="1234"))]


def test_what_was_typed_outlasts_the_question(ask, world):
    page = ask(Interaction("TEXT", "What happened?", expires=timedelta(hours=1)))
    page.get_by_label("Your answer").fill("A long story.")
    world.clock.advance(hours=2)
    wait_for_poll(page)
    press(page, "See what happened", "link")
    for shown in ("It expired.", "A long story."):
        expect(page.locator(".lead")).to_contain_text(shown)


def test_a_target_is_found_without_its_accents_and_by_words_in_any_order(ask, received):
    names = ["José García", "Søren Kay", *(f"Person {at}" for at in range(198))]
    page = ask(Interaction("SELECT_TARGET", "Who?", options=names), browser=PHONE)
    expect(page.get_by_role("button", name="Send answer")).to_be_in_viewport()
    for words, said in (("nobody", "Nothing matches."), ("soren", "1 of 200"), (" garcia  jose", "1 of 200")):
        page.get_by_role("searchbox").fill(words)
        expect(page.get_by_role("status")).to_contain_text(said)
    page.get_by_role("radio").check()
    press(page, "Send answer")
    assert received == ["José García"]


def test_the_reply_to_a_message_is_in_view(site, world):
    chat = Domain("chat", goal=lambda: False)

    @chat.say()
    def reply(conversation: list[Message]) -> str:
        return f"Reply {len(conversation)}"

    runtime = site.serve(world.runtime(chat))
    case = runtime.start({}, by=ANN)
    for _ in range(15):
        runtime.send(case.id, "And then?", by=ANN)
    page = site.open(ANN, "/case", id=case.id)
    for _ in range(2):
        page.get_by_label("Your message").fill("Well?")
        press(page, "Send")
        expect(page.locator(".talk li").last).to_be_in_viewport()
    expect(page.locator(".talk p").last).to_have_text("Reply 33")


def test_a_revision_to_what_was_rejected_says_so(site, world):
    runtime, world.drafts = site.serve(world.runtime()), [10]
    case = runtime.reject(runtime.start({}, by=ANN).pending.id, by=BO, reason="Too little.")
    page = site.open(OPS, "/case", id=case.id)
    page.get_by_role("heading", name="Revise").click()
    page.get_by_label("Why it should be revised").fill("Try again.")
    press(page, "Ask for a revision")
    expect(page.get_by_role("status")).to_contain_text("It is the same as version 1, which was rejected.")
    look(page, "revised-to-rejected")


@pytest.mark.parametrize("signs_in_again", [False, True])
def test_signing_out_from_an_old_tab_says_how_things_stand(site, world, signs_in_again):
    site.serve(world.runtime())
    old = site.open(BO)
    new = old.context.new_page()
    new.goto(site.url())
    press(new, "Sign out")
    if signs_in_again:
        new.get_by_label("Token").fill(token_of(CY))
        press(new, "Sign in with a token")
    press(old, "Sign out")
    if signs_in_again:
        expect(old.get_by_role("alert")).to_contain_text("now signed in as cy")
        press(old, "Sign out now")
    expect(old.get_by_role("status")).to_contain_text("signed out")
    assert "/sign-in" in new.goto(site.url()).url
