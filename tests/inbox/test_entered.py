"""A form stores only what the person entered or saw, and Enter decides nothing."""

from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID, uuid4

import pytest
from playwright.sync_api import expect
from pydantic import BaseModel, Field

from firmloop import Approval, Domain, Interaction, Message
from tests.inbox.browsing import look, press
from tests.support.refunds import ANN, BO, OPS


class Order(BaseModel):
    name: str = "Ann"
    letter: str = "Dear Ann,\nYours\n"
    fee: Decimal = Decimal(25)
    notify: bool = True
    at: datetime | None = None
    opens: time | None = None
    lasts: timedelta | None = None
    rate: float = 0.5
    dates: dict[str, datetime] = {}
    id: UUID = Field(default_factory=uuid4)


DRAFT = Order(fee=Decimal("3.00"), notify=False)


def desk_for(draft):
    desk = Domain("desk", goal="filed")

    @desk.generate("order")
    def write_order() -> Order:
        return draft

    @desk.generate("label")
    def write_label() -> str:
        return "fragile"

    @desk.effect("filed", approval=Approval(role="finance"))
    def file(order: Order, label: str) -> str:
        return "filed"

    return desk


@pytest.fixture
def runtime(site, world):
    runtime = site.serve(world.runtime(desk_for(DRAFT)))
    runtime.start({}, by=ANN, case_id="c")
    return runtime


@pytest.fixture
def page(site, runtime):
    return site.open(BO, "/edit", id="c", result="order")


def stored(runtime):
    return runtime.get("c").results["order"].value


def test_an_emptied_field_does_not_bring_its_default_back(runtime, page):
    page.get_by_label("Fee").fill("")
    page.get_by_label("Notify").select_option("")
    page.get_by_label("Name").fill("")
    press(page, "Save the edit")
    expect(page.locator(".fault")).to_have_text(["Fill this in.", "Choose one."])
    assert stored(runtime) == DRAFT
    page.get_by_label("Fee").fill("0")
    page.get_by_label("Notify").select_option("No")
    press(page, "Save the edit")
    assert stored(runtime) == DRAFT.model_copy(update={"fee": 0, "name": ""})


@pytest.mark.parametrize(("label", "typed"), [("At optional", "20270105"), ("Dates", '{"due": 20270105}')])
def test_a_number_is_not_taken_for_a_timestamp(runtime, page, label, typed):
    page.get_by_label(label).fill(typed)
    press(page, "Save the edit")
    expect(page.locator(".notice.bad")).to_contain_text("Enter a date or time, such as 2030-01-31T09:30Z")
    expect(page.get_by_label(label)).to_have_value(typed)
    assert stored(runtime) == DRAFT


def test_a_time_keeps_its_zone_and_what_would_be_rounded_is_shown_first(site, runtime):
    runtime.edit("c", "order", DRAFT.model_copy(update={"at": datetime(2027, 1, 5, tzinfo=UTC)}), by=OPS)
    page = site.open(BO, "/edit", id="c", result="order")
    for label, text in {"At optional": "2027-01-06 10:00", "Lasts": "P1M", "Opens": "09:30:00.1234567"}.items():
        page.get_by_label(label).fill(text)
    press(page, "Save the edit")
    expect(page.locator(".fault")).to_contain_text(["End it with a time zone"])
    page.get_by_label("At optional").fill("2027-01-06 10:00+01:00")
    press(page, "Save the edit")
    for shown in ('lasts would be stored as "P30D"', 'opens would be stored as "09:30:00.123456"'):
        expect(page.locator(".notice.bad")).to_contain_text(shown)


def test_a_space_is_not_taken_for_nothing_and_an_unknown_key_is_named(ask, received):
    class Part(BaseModel):
        size: int

    class Parcel(BaseModel):
        note: str | None = None
        parts: dict[str, Part]

    page = ask(Interaction("FORM", "Describe it."), Parcel)
    page.get_by_label("Note").fill(" ")
    page.get_by_label("Parts").fill('{"lid": {"size": 1, "colour": "red"}}')
    press(page, "Send answer")
    expect(page.locator(".notice.bad")).to_contain_text("lid.colour is not a known field, and would be left out")
    press(page, "Send answer")
    assert received == [Parcel(note=" ", parts={"lid": Part(size=1)})]


def test_other_spellings_of_the_same_value_are_stored_at_once(runtime, page):
    name = "\u0645\u06cc\u200c\u0631\u0648\u0645 \U0001f469\u200d\U0001f4bb"
    typed = {"At optional": "2027-01-05 09:30Z", "Opens": "09:30", "Lasts": "PT90M", "Fee": ".50", "Name": name}
    for label, text in typed.items():
        page.get_by_label(label).fill(text)
    press(page, "Save the edit")
    times = {"at": datetime(2027, 1, 5, 9, 30, tzinfo=UTC), "opens": time(9, 30), "lasts": timedelta(minutes=90)}
    assert stored(runtime) == DRAFT.model_copy(update={**times, "fee": Decimal("0.50"), "name": name})


def test_enter_leaves_no_line_break_around_text(runtime, page):
    page.get_by_label("Name").fill("\nBo Li")
    page.keyboard.press("Enter")
    page.get_by_label("Letter").fill("Dear Bo,\n\nYours\n\n")
    press(page, "Save the edit")
    assert (stored(runtime).name, stored(runtime).letter) == ("Bo Li", "Dear Bo,\n\nYours\n")
    expect(page.get_by_text('It ends with "\\n".')).to_be_visible()


@pytest.mark.parametrize(
    ("label", "typed", "note", "value"),
    [
        ("Name", "DE02\u200b1", r'spelt out here: "DE02\u200b1"', {"name": "DE02\u200b1"}),
        ("Name", "Bo\u3164", r'spelt out here: "Bo\u3164"', {"name": "Bo\u3164"}),
        ("Rate", "0.10000000000000000001", "order.rate would be stored as 0.1", {"rate": 0.1}),
    ],
)
def test_what_would_be_stored_unseen_is_shown_first(runtime, page, label, typed, note, value):
    page.get_by_label(label).fill(typed)
    press(page, "Save the edit")
    expect(page.locator(".notice.bad")).to_contain_text(note)
    look(page, "confirmation")
    assert stored(runtime) == DRAFT
    press(page, "Save the edit")
    assert stored(runtime) == DRAFT.model_copy(update=value)


def test_a_generated_default_is_stored_as_it_was_shown_and_a_change_is_shown_anew(runtime, page):
    page.get_by_label("Id").fill("")
    press(page, "Save the edit")
    page.get_by_label("Fee").fill("4")
    press(page, "Save the edit")
    shown = page.locator(".notice.bad").inner_text()
    assert stored(runtime) == DRAFT
    press(page, "Save the edit")
    assert f'order.id would be stored as "{stored(runtime).id}"' in shown
    assert stored(runtime).fee == 4


def test_the_answer_to_a_question_is_checked_like_an_edit(site, world):
    desk = Domain("desk", goal="order")
    desk.ask("order")(lambda: Interaction("FORM", "Which order?"))

    @desk.validate("order")
    def check(order: Order) -> list[Any]:
        return []

    runtime = site.serve(world.runtime(desk))
    page = site.open(ANN, "/request", id=runtime.start({}, by=ANN, case_id="c").pending.id)
    press(page, "Send answer")
    shown = page.locator(".notice.bad").inner_text()
    press(page, "Send answer")
    assert str(stored(runtime).id) in shown


@pytest.mark.parametrize("script", [True, False])
def test_enter_in_no_control_of_an_approval_decides_it(site, runtime, script):
    before = runtime.get("c")
    page = site.open(BO, "/request", {"java_script_enabled": script}, id=before.pending.id)
    for label in ("Reason (needed to request changes)", "Changes are to"):
        page.get_by_label(label).press("Enter")
        page.keyboard.press("Escape")
    # Some browsers open a menu on Enter, and others press the form's default button.
    page.locator(".decision :default:is(button)").dispatch_event("click")
    page.wait_for_load_state()
    expect(page.get_by_role("button", name="Approve")).to_be_visible()
    press(page, "Reject")
    assert runtime.get("c").status == "rejected"


def test_enter_does_not_settle_an_unknown_outcome(site, world):
    world.on_pay = lambda: 1 / 0
    runtime = site.serve(world.runtime(world.domain()))
    request = runtime.approve(runtime.start({}, by=ANN, case_id="c").pending.id, by=BO).pending
    page = site.open(OPS, "/request", {"java_script_enabled": False}, id=request.id)
    page.get_by_label("How do you know?").fill("Still asking")
    page.get_by_role("radio", name="It was not performed").check()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.get_by_label("How do you know?")).to_have_value("Still asking")
    assert runtime.get("c").pending.id == request.id


def test_a_correction_sent_from_the_same_page_counts_and_a_repeat_does_not(site, world):
    desk = Domain("desk", goal=lambda outcomes: False)

    @desk.say()
    def reply(conversation: list[Message]) -> str:
        return "Noted"

    runtime = site.serve(world.runtime(desk))
    page = site.open(ANN, "/case", id=runtime.start({}, by=ANN, case_id="c").id)
    # As when the answer is slow, and the page is still there: the browser stays on a 204.
    page.route("**/case?*", lambda route: (route.fetch(max_redirects=0), route.fulfill(status=204)))
    for text in ("the chair", "the lamp\n", "the lamp"):
        page.get_by_label("Your message").fill(text)
        with page.expect_response("**/case?*"):
            page.get_by_role("button", name="Send", exact=True).click(no_wait_after=True)
    events = runtime.events("c")
    assert [each.data["text"] for each in events if each.kind == "message"] == ["the chair", "the lamp"]
    assert "refused" not in [each.kind for each in events]


def test_a_rejected_case_is_reopened_by_an_operator_and_the_approver_sees_the_rejection(site, runtime):
    runtime.reject(runtime.get("c").pending.id, by=BO, reason="Not ours")
    page = site.open(ANN, "/case", id="c")
    expect(page.get_by_text("Why it is rejected")).to_be_visible()
    expect(page.locator("aside summary")).to_have_count(0)
    page = site.open(OPS, "/case", id="c")
    page.get_by_role("heading", name="Reopen").click()
    look(page, "rejected")
    press(page, "Reopen the case")
    expect(site.open(BO, "/request", id=runtime.get("c").pending.id).locator("main .warn.prose")).to_contain_text(
        "Not ours"
    )
