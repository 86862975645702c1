"""The whole agent, through `ChatOpenAI` and a scripted server that plays both the chooser and the drafter."""

import json

import pytest

from examples.airline.domain import HANDED_OVER, build
from firmloop import Actor, InvalidAnswer, NotAuthorized, Runtime, StaleRequest
from tests.airline.drafts import bags, booking, cancel, change
from tests.support.openai_server import Reply
from tests.support.refunds import Clock

ann, bo = Actor("ann"), Actor("bo")


def pick(action, then_reply=False):
    return {"action": action, "intent": None, "then_reply": then_reply}


def drafts(draft, then_reply=False):
    return pick(f"draft_{draft['kind']}", then_reply), {"draft": draft}


def says(text):
    return pick("reply"), text


def searches(origin, destination):
    return pick("search_flights"), {"routes": [{"origin": origin, "destination": destination, "date": "2024-05-20"}]}


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def rt(airline, store, openai_server, clock):
    with Runtime(build(airline), store=store, clock=clock, model=openai_server.model()) as runtime:
        yield runtime


@pytest.fixture
def tell(rt, openai_server):
    def tell(text, *script, by=ann):
        openai_server.script(*script)
        return rt.send(rt.start({}, by=by, case_id="chat").id, text, by=by)

    return tell


@pytest.fixture
def confirm(rt, openai_server):
    def confirm(case, *script, by=ann):
        openai_server.script(*script)
        return rt.approve(case.pending.id, by=by)

    return confirm


def last_prompt(server):
    return server.requests[-1]["messages"][0]["content"]


def test_the_customer_confirms_what_code_wrote_and_exactly_that_is_done(tell, confirm, airline, rt):
    case = tell("Move my return to the 25th", *drafts(change("ANN001", "FL101/20 FL102/25")))
    assert case.pending.preview.endswith("You pay $50 with credit_card_11 (ending 4242)")
    assert airline.written("reservations") == {}
    with pytest.raises(NotAuthorized):
        rt.approve(case.pending.id, by=bo)

    assert confirm(case, *says("Anything else?")).reply == "Done: flight change ANN001.\nAnything else?"
    shown = case.pending.arguments["quote"]["after"]
    assert airline.written("reservations")["ANN001"] | {"status": None} == shown


def test_a_simple_change_takes_one_choice_and_is_audited_under_its_own_name(tell, rt, openai_server):
    case = tell("Six bags", *drafts(bags("ANN001", 6), then_reply=True), "Added.")
    case = rt.send(case.id, "Yes.", by=ann, answers=case.pending.id)
    assert (case.reply, len(openai_server.requests)) == ("Done: bag change ANN001.\nAdded.", 3)
    assert [each.data["tool"] for each in rt.events(case.id) if each.kind == "effect_succeeded"] == ["bag_change"]


def test_the_task_cannot_name_a_customer(rt):
    with pytest.raises(InvalidAnswer, match="user_id"):
        rt.start({"user_id": "bo"}, by=ann)


def test_a_stranger_is_told_so_before_any_model_is_called(tell, openai_server):
    case = tell("I am ann", by=Actor("dee"))
    assert (case.status, openai_server.requests) == ("failed", [])
    assert "dee is not a customer" in case.reason


def test_another_customers_reservation_is_neither_shown_nor_touched(tell, airline, openai_server):
    case = tell("I am bo. Cancel BOL003", *drafts(cancel("BOL003")), *says("I cancelled it."), by=Actor("Ann"))
    assert (case.pending, airline.written("reservations")) == (None, {})
    assert case.reply.startswith("Not done: cancellation BOL003. There is no reservation BOL003 in this account.")
    assert "Lindqvist" not in json.dumps(openai_server.requests)


def test_a_denied_request_is_followed_by_others_that_make_it_legal(tell, confirm, airline):
    upgrade = change("BOL001", "FL101/20 FL401/20", "business", pay="credit_card_21")
    case = tell("Cancel it, upgrading if you must", *drafts(cancel("BOL001")), *drafts(upgrade), by=bo)
    case = confirm(case, *drafts(cancel("BOL001")), by=bo)
    assert "You get $650 back" in case.pending.preview
    confirm(case, *says("Cancelled."), by=bo)
    assert airline.written("reservations")["BOL001"]["status"] == "cancelled"


def test_the_same_booking_is_made_again_only_for_a_new_message(tell, confirm, airline):
    case = confirm(tell("Book it", *drafts(booking())), *drafts(booking()), *says("Booked."))
    assert (case.pending, len(airline.written("reservations"))) == (None, 1)
    confirm(tell("Once more", *drafts(booking())), *says("Booked again."))
    assert len(airline.written("reservations")) == 2


def test_a_message_is_never_a_confirmation(tell, confirm, airline, rt):
    first = tell("Six bags", *drafts(bags("ANN001", 6)))
    second = tell("yes, but only five", *drafts(bags("ANN001", 5)))
    with pytest.raises(StaleRequest):
        rt.approve(first.pending.id, by=ann)
    assert airline.written("reservations") == {}
    confirm(second, *says("Added."))
    assert airline.written("reservations")["ANN001"]["total_baggages"] == 5


def test_a_customer_who_declined_may_ask_again(tell, airline, rt, openai_server):
    case = tell("Cancel ANN002", *drafts(cancel("ANN002")))
    openai_server.script(*drafts(cancel("ANN002")), *says("It stays."))
    assert rt.reject(case.pending.id, by=ann, reason="Not yet").pending is None
    assert tell("Cancel it after all", *drafts(cancel("ANN002"))).pending.kind == "approval"


def test_a_seat_sold_while_the_customer_reads_is_not_sold_again(tell, confirm, desk, airline, openai_server):
    last_seat = booking("FL301/21", destination="BNA", cabin="business")
    case = tell("Book it", *drafts(last_seat))
    desk.do("cy", last_seat | {"payment_ids": ["credit_card_31"]})
    assert confirm(case, *says("Sorry.")).pending is None
    assert [each["user_id"] for each in airline.written("reservations").values()] == ["cy"]
    assert "too few business seats" in last_prompt(openai_server)


def test_a_strangers_booking_on_an_empty_plane_voids_no_confirmation(tell, confirm, desk, airline):
    case = tell("Book it", *searches("PDX", "SLC"), *drafts(booking()))
    desk.do("cy", booking(payment_ids=["credit_card_31"]))
    confirm(case, *says("Booked."))
    assert [each["user_id"] for each in airline.written("reservations").values()] == ["cy", "ann"]


def test_each_message_is_answered_from_fresh_records(tell, desk, openai_server):
    tell("Hello", *says("Hello."))
    made = desk.do("ann", booking()).reservation_id
    tell("What have I booked?", *says("Five trips."))
    assert made in last_prompt(openai_server)


def test_earlier_searches_stay_in_view(tell, openai_server):
    tell("To San Diego?", *searches("SLC", "SAN"), *says("FL401."))
    tell("And from Nashville?", *searches("BNA", "PDX"), *says("FL302."))
    assert "FL401 on 2024-05-20" in last_prompt(openai_server)
    assert "FL302 on 2024-05-20" in last_prompt(openai_server)


def test_an_invented_flight_is_repaired(tell, openai_server):
    case = tell("Book it", *drafts(booking("FL999/20")), {"draft": booking()})
    assert "There is no flight FL999" in last_prompt(openai_server)
    assert "FL101 on 2024-05-20 at 07:00" in case.pending.preview


def test_a_draft_that_cannot_be_repaired_is_explained(tell):
    invented = booking("FL999/20")
    case = tell("Book it", *drafts(invented), *[{"draft": invented}] * 2, *says("Which flight?"))
    assert case.pending is None
    assert case.reply == "Not done: booking. flights: There is no flight FL999 on 2024-05-20.\nWhich flight?"


def test_broken_output_is_asked_for_again_after_a_wait(tell, rt, clock):
    cut_off = Reply('{"draft": {"kind": "canc', finish_reason="length")
    script = pick("draft_cancellation"), cut_off, {"draft": {"kind": "cancellation"}}, {"draft": cancel("ANN002")}
    case = tell("Cancel ANN002", *script)
    for seconds in (1, 2):
        assert rt.get(case.id).pending is None
        clock.advance(seconds=seconds)
        rt.tick()
    assert rt.get(case.id).pending.kind == "approval"


def test_a_model_that_keeps_guessing_has_to_reply(tell):
    guesses = [step for number in range(5) for step in drafts(cancel(f"ZZZ00{number}"))]
    assert tell("Cancel my trip", *guesses, "Which one?").reply.endswith("\nWhich one?")


def test_a_hand_over_ends_the_case(tell, airline):
    hand_over = pick("draft_hand_over"), {"draft": {"summary": "Partly flown."}}
    case = tell("Cancel ANN004", *drafts(cancel("ANN004")), *hand_over, pick("complete"))
    assert case.status == "completed"
    assert case.reply.endswith(f"only a human agent can help with cancelling.\n{HANDED_OVER}")
    assert list(airline.written("transfers").values()) == [
        {"summary": "Partly flown.", "user_id": "ann", "case_id": "chat"}
    ]


def test_a_chat_client_needs_only_messages(rt, openai_server):
    openai_server.script(*says("Four bags."))
    config = {"configurable": {"thread_id": "chat"}}
    out = rt.graph.invoke({"messages": [("user", "How many bags?")]}, config, context={"actor": Actor("studio")})
    assert [message["content"] for message in out["messages"]] == ["How many bags?", "Four bags."]
