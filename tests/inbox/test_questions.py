"""Each type of Interaction. What was answered is read from the effect that receives it."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from playwright.sync_api import expect
from pydantic import BaseModel, Field

from firmloop import Interaction, Problem
from tests.inbox.browsing import PHONE, look, press
from tests.support.refunds import ANN


class Line(BaseModel):
    sku: str
    count: int = Field(gt=0)


class Address(BaseModel):
    city: str
    zip: str


class Card(BaseModel):
    kind: Literal["card"]
    last_digits: str


class Transfer(BaseModel):
    kind: Literal["transfer"]
    iban: str


class Invoice(BaseModel):
    number: int
    total: Decimal = Field(description="In euros, with tax.")
    currency: Literal["EUR", "USD"]
    urgent: bool
    due: date
    lines: list[Line]
    payment: Annotated[Card | Transfer, Field(discriminator="kind")]
    rate: float = 0.5
    note: str | None = None
    address: Address | None = None
    tags: dict[str, int] = {}


class Tree(BaseModel):
    name: str
    twigs: list["Tree"] = []
    twin: "Tree | None" = None


def test_text_keeps_its_lines(ask, received):
    page = ask(Interaction("TEXT", "What happened?"))
    page.get_by_label("Your answer").fill("  ")
    press(page, "Send answer")
    expect(page.get_by_text("The answer must be some text.")).to_be_visible()
    page.get_by_label("Your answer").fill("007\nIt broke.")
    look(page, "text")
    press(page, "Send answer")
    assert received == ["007\nIt broke."]


def test_a_choice_is_made_by_keyboard_and_keeps_its_type(ask, received):
    page = ask(Interaction("CHOICE", "Which voucher?", options={10: "Small", 2**70: "Large", "10": "By post"}))
    page.get_by_role("radio").first.focus()
    page.keyboard.press("ArrowRight")
    look(page, "choice")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert received == [2**70]


def test_a_target_is_found_in_a_long_list(ask, received):
    orders = [{"id": at, "item": f"Lamp {at}"} for at in range(30)]
    page = ask(Interaction("SELECT_TARGET", "Which order?", options=orders))
    page.get_by_role("searchbox").fill("LAMP 2")
    expect(page.get_by_role("radio")).to_have_count(12)
    page.get_by_role("radio", name="Lamp 27").check()
    look(page, "target")
    press(page, "Send answer")
    assert received == [orders[27]]


@pytest.mark.parametrize(("button", "answer"), [("No", False), ("Skip", True)])
def test_a_confirmation_can_be_declined_or_skipped(ask, received, button, answer):
    page = ask(Interaction("CONFIRM", "Tell the customer?", required=False, default=True))
    look(page, "confirm")
    press(page, button)
    assert received == [answer]


@pytest.mark.parametrize(
    ("before", "after", "removed", "added"),
    [
        ("Dear Ann,\nWe refuse.\nYours", "Dear Ann,\nWe agree.\nYours", "-We refuse.", "+We agree."),
        ({"plan": {"seats": 5}, "name": "Acme"}, {"plan": {"seats": "5"}, "name": "Acme"}, "5", '"5"'),
    ],
    ids=["text", "fields"],
)
def test_a_diff_is_drawn_and_accepted(ask, received, before, after, removed, added):
    page = ask(Interaction("REVIEW_DIFF", "Is this right?", target={"before": before, "after": after}))
    expect(page.locator("del")).to_have_text([removed])
    expect(page.locator("ins")).to_have_text([added])
    look(page, f"diff-{type(before).__name__}")
    press(page, "Accept the change")
    assert received == [True]


def test_a_question_about_a_result_shows_its_version(ask):
    page = ask(Interaction("CONFIRM", "Is this right?", target="task"))
    expect(page.get_by_role("heading", name="About task, version 1")).to_be_visible()


def test_a_form_keeps_types_and_all_that_was_typed_through_errors(ask, received):
    page = ask(Interaction("FORM", "Enter the invoice."), Invoice, {"java_script_enabled": False})
    page.get_by_label("Number").fill(" 123456789012345678901234567890 ")
    page.get_by_label("Total").fill("12345678901234567890.10")
    page.get_by_label("Currency").select_option("USD")
    page.get_by_label("Urgent").select_option("No")
    page.get_by_label("Due").fill("2030-02-28")
    page.get_by_label("Rate").fill("1,5")
    page.get_by_label("Tags").fill('{"a": 1}')
    for at in range(3):
        press(page, "Add to Lines")
        page.get_by_label("Sku").nth(at).fill(f"00{at}")
        page.get_by_label("Count").nth(at).fill(str(at))
    press(page, "Remove Lines 2")
    press(page, "Use Transfer")
    page.get_by_label("Iban").fill("DE02")
    press(page, "Add Address")
    page.get_by_label("Zip").fill("01067")

    press(page, "Send answer")
    expect(page.locator(".fault")).to_contain_text(["Fill this in.", "Enter a number"])
    look(page, "form")
    page.get_by_label("Rate").fill(".25")
    page.get_by_label("City").fill("Dresden")
    press(page, "Send answer")
    expect(page.get_by_label("Count").first).to_have_accessible_description("More than 0. It should be greater than 0.")
    page.get_by_label("Count").first.fill("9")
    with page.expect_navigation():
        page.keyboard.press("Enter")

    assert received == [
        Invoice(
            number=123456789012345678901234567890,
            total=Decimal("12345678901234567890.10"),
            currency="USD",
            urgent=False,
            due=date(2030, 2, 28),
            lines=[Line(sku="000", count=9), Line(sku="002", count=2)],
            payment=Transfer(kind="transfer", iban="DE02"),
            rate=0.25,
            address=Address(city="Dresden", zip="01067"),
            tags={"a": 1},
        )
    ]
    assert str(received[0].total) == "12345678901234567890.10"


def test_a_correction_changes_only_what_was_touched(site, ask):
    def problems(tree):
        return [Problem("is taken", path="twigs[1].name", fix="ask")] if tree.twigs[1].name == "b" else []

    tree = Tree(name="\n a\r\nb \u202e\0", twigs=[Tree(name=""), Tree(name="b")], twin=Tree(name="\n null "))
    page = ask(Interaction("FORM", "Describe the tree."), Tree, PHONE, problems)
    runtime = site.server.runtime
    runtime.answer(runtime.inbox(ANN)[0].id, tree, by=ANN)
    page.goto(site.url())
    look(page, "list-phone")
    page.get_by_role("link", name="Correct reply.").click()
    page.locator("[aria-invalid]").fill("c")
    look(page, "correction-phone")
    press(page, "Send answer")
    tree.twigs[1].name = "c"
    assert runtime.cases()[0].results["reply"].value == tree
