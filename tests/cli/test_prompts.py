"""A prompt stores only what the person entered or saw."""

import sys
from datetime import datetime
from decimal import Decimal
from types import SimpleNamespace
from typing import Any
from uuid import UUID, uuid4

import pytest
from pydantic import BaseModel, Field

from firmloop import Approval, Domain, Interaction

BO = ("--as", "bo", "--role", "finance")


class Order(BaseModel):
    fee: Decimal = Decimal(25)
    at: datetime | None = None
    note: str | None = None


class NumberedOrder(Order):
    id: UUID = Field(default_factory=uuid4)


def asking(type_):
    desk = Domain("desk", goal="order")
    desk.ask("order")(lambda: Interaction("FORM", "Which order?"))

    @desk.validate("order")
    def check(order: type_) -> list[Any]:
        return []

    return desk


def drafting(approval):
    desk = Domain("desk", goal="filed")

    @desk.generate("order")
    def draft() -> Order:
        return Order(fee=3)

    @desk.effect("filed", approval=approval)
    def file(order: Order) -> str:
        return "filed"

    return desk


@pytest.fixture
def session(cli, terminal, monkeypatch):
    """Starts a case and types lines. Returns the screen and the stored order."""

    def run(desk, *typed):
        monkeypatch.setitem(sys.modules, "office", SimpleNamespace(desk=desk))
        ran = cli("start", "office:desk", "--task", "{}", "--case-id", "c", stdin="\n".join(typed) + "\n")
        return ran.out, cli("show", "c", "--json").json["results"].get("order", {}).get("value")

    return run


def test_enter_alone_does_not_send_the_defaults(session):
    shown, order = session(asking(Order), *[""] * 9)
    assert '["25"]' in shown
    assert order is None


def test_defaults_that_were_shown_can_be_sent(session):
    assert session(asking(Order), "", "", "", "s")[1] == {"fee": "25", "at": None, "note": None}


def test_a_number_is_not_taken_for_a_timestamp(session):
    shown, order = session(asking(Order), "20270105", "4", "", "2027-01-05 09:00", "", "")
    assert "order.at: Enter a date or time" in shown
    assert order == {"fee": "4", "at": "2027-01-05T09:00:00", "note": None}


def test_a_generated_default_is_stored_as_it_was_shown(session):
    shown, order = session(asking(NumberedOrder), "", "4", "", "", "y")
    assert f'order.id would be stored as "{order["id"]}"' in shown


@pytest.mark.parametrize(("reply", "note"), [("y", "a\u200bb"), ("", None), ("n", None)])
def test_invisible_characters_are_spelt_out_first(session, reply, note):
    shown, order = session(asking(Order), "", "", "a\u200bb", reply)
    assert r'"a\u200bb"' in shown
    assert (order and order["note"]) == note


def test_an_edit_follows_the_types_of_its_fields(session):
    shown, order = session(drafting(Approval(allow_self=True)), "e", "", "20270105", "", "", "e", "", "", "007", "")
    assert "order.at: Enter a date or time" in shown
    assert order == {"fee": "3", "at": None, "note": "007"}


def test_no_edit_is_offered_to_someone_who_would_be_refused(session):
    assert "[r]eject, [c]hanges, or Enter" in session(drafting(Approval()), "")[0]


def test_a_rejected_case_says_how_it_is_reopened_and_then_shows_the_rejection(cli, world):
    ran = cli("reject", world.start().request, "--reason", "Not ours", *BO)
    assert (ran.code, ran.out.split()[2]) == (0, "rejected")
    assert "An operator can reopen it: firmloop retry c" in ran.out
    assert [case["id"] for case in cli("cases", "--status", "rejected", "--json").json] == ["c"]
    reopened = cli("retry", "c", "--as", "olga", "--role", "operator").out
    assert "Not ours" in reopened.partition("Warning: ")[2]
