"""LangChain's format for approvals, as chat front ends use it."""

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.agents.middleware.human_in_the_loop import HITLRequest
from langchain_core.tools import tool
from pydantic import TypeAdapter

from firmloop.middleware import Gate
from firmloop.testing import tool_call
from tests.middleware.shop import ANN, CY, FINANCE, THREAD, approving, asked, refunding, told

YES = {"decisions": [{"type": "approve"}]}


def test_the_interrupt_is_a_card(shop):
    card = TypeAdapter(HITLRequest).validate_python(shop.open().request())
    (action,), (review,) = card["action_requests"], card["review_configs"]
    assert action["args"] == {"order": "7", "cents": 500, "currency": "EUR"}
    assert "defaults: currency" in action["description"]
    assert review == {"action_name": "refund", "allowed_decisions": ["approve", "edit", "reject"]}


def test_the_only_request_of_a_thread_takes_a_plain_decision_from_whoever_may_give_it(shop):
    shop.open().request()
    assert "NotAuthorized" in asked(shop.resume(YES, by=ANN))[0]["action_requests"][0]["description"]
    assert shop.bank.entries == [] and asked(shop.resume())
    assert told(shop.resume(YES))[0].content == "refunded 500"


def test_a_second_click_does_not_approve_the_next_call(shop):
    shop.open(refunding(1), refunding(900)).request()
    first = shop.agent.get_state(THREAD).interrupts[0].id
    shop.resume(YES)
    for again in (YES, {first: YES}):
        assert "/inbox/case?id=" in asked(shop.resume(again))[0]["refused"]
    assert len(shop.bank.entries) == 1


def test_a_second_click_on_another_middlewares_card_approves_nothing(shop):
    @tool
    def look() -> str:
        """Look."""

    other = HumanInTheLoopMiddleware({"look": True})
    shop.open(tool_call("look"), refunding(), tools=[shop.refund, look], before=[other]).say()
    shop.resume(YES)
    assert asked(shop.resume(YES))[0]["refused"] and shop.bank.entries == []


@pytest.mark.parametrize("tie", ["none", "interrupt", "checkpoint"])
def test_a_decision_on_a_request_that_has_been_replaced_is_refused(shop, tie):
    paid = [1000]
    request = shop.open(gate=shop.gated(Gate(FINANCE, lookups={"paid": lambda: paid[0]}))).request()
    shown = shop.agent.get_state(THREAD)
    paid[0] = 900
    shop.resume(approving(request), by=CY)
    answer = {shown.interrupts[0].id: YES} if tie == "interrupt" else YES
    assert asked(shop.resume(answer, config=shown.config if tie == "checkpoint" else THREAD))[0]["refused"]
    assert shop.bank.entries == []


def test_cards_side_by_side_are_answered_by_their_ids(shop):
    out = shop.open([refunding(1), refunding(2), refunding(3)]).say()
    one, two, three = sorted(out["__interrupt__"], key=lambda each: each.value["arguments"]["cents"])
    assert [each["refused"] for each in asked(shop.resume({one.id: YES}))] == [None, None]
    no = {"decisions": [{"type": "reject", "message": "Too much."}]}
    edit = {"decisions": [{"type": "edit", "edited_action": {"name": "refund", "args": {"order": "7", "cents": 4}}}]}
    (edited,) = shop.resume({two.id: no, three.id: edit})["__interrupt__"]
    assert "Too much." in told(shop.resume({edited.id: YES}, by=CY))[1].content
    assert shop.bank.entries == [("7", 1, "EUR"), ("7", 4, "EUR")]
