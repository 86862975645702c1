import pytest
from pydantic import ValidationError

from tests.airline.drafts import ANN, TOM, bags, booking, cancel, change, compensate, party, passengers

GIFT_CARDS = [f"gift_card_{number}" for number in (11, 12, 13, 14)]

ALLOWED = {
    "five passengers": ("ann", booking(passengers=party(5))),
    "a round trip with a stop": (
        "ann",
        booking("FL101/20 FL201/20 FL302/24", destination="BNA", flight_type="round_trip"),
    ),
    "three gift cards and a card": ("ann", booking(payment_ids=[*GIFT_CARDS[:3], "credit_card_11"])),
    "ids as people type them": ("ann", change(" ann001 ", "fl101/21 FL102/24", pay="Credit_Card_11 ")),
    "a new return after the outward flight": ("ann", change("ANN004", "FL101/13 FL102/25")),
    "a new cabin for basic economy": ("bo", change("BOL001", "FL101/20 FL401/20", pay="credit_card_21")),
    "free bags with no payment method": ("ann", bags("ANN001", 4, pay=None)),
    "another passenger": ("ann", passengers("ANN001", ANN, *party(1))),
    "cancelling business": ("ann", cancel("ANN002")),
    "cancelling at exactly 24 hours": ("bo", cancel("BOL003")),
    "cancelling what the airline cancelled": ("bo", cancel("BOL002")),
    "cancelling an insured trip for health": ("ann", cancel("ANN003", "health")),
    "cancelling an insured trip for weather": ("ann", cancel("ANN003", "weather")),
    "compensating a gold member": ("cy", compensate("CYM001", "cancelled")),
}

DENIED = {
    "at most 5 passengers": ("ann", booking(passengers=party(6))),
    "too few business seats": ("ann", booking("FL301/21", destination="BNA", cabin="business", passengers=party(2))),
    "status is 'delayed'": ("ann", booking("FL301/15", destination="BNA")),
    "not a one_way from PDX to BNA": ("ann", booking(destination="BNA")),
    "not a round_trip from PDX to SLC": ("ann", booking(flight_type="round_trip")),
    "at most 1 of this payment type: credit_card": ("ann", booking(payment_ids=["credit_card_11", "credit_card_12"])),
    "at most 1 of this payment type: certificate": ("ann", booking(payment_ids=["certificate_11", "certificate_12"])),
    "at most 3 of this payment type: gift_card": ("ann", booking(payment_ids=GIFT_CARDS)),
    "credit_card_21 is not a payment method": ("ann", booking(payment_ids=["credit_card_21"])),
    "gift_card_11 is $10 short": ("ann", booking(payment_ids=["gift_card_11"])),
    "no reservation BOL003": ("ann", cancel("BOL003")),
    "no reservation ZZZ999": ("ann", cancel("ZZZ999")),
    "basic economy reservation cannot": ("bo", change("BOL001", "FL101/21 FL401/21", pay="credit_card_21")),
    "not a one_way from PDX to BNA. Origin": ("ann", change("ANN002", "FL101/25", "business")),
    "not a round_trip from PDX to SLC. Origin": ("ann", change("ANN001", "FL101/20")),
    "PDX-BNA-PDX, which is not": ("ann", change("ANN001", "FL301/20 FL302/24")),
    "cabin cannot be changed": ("ann", change("ANN004", "FL101/13 FL102/21", "business")),
    "so it stays in the reservation": ("ann", change("ANN004", "FL101/20 FL102/21")),
    "already has these flights": ("ann", change("ANN001", "FL101/20 FL102/24")),
    "not a travel certificate": ("ann", change("ANN001", "FL101/21 FL102/24", pay="certificate_11")),
    "gift_card_12 is $10 short": ("ann", change("ANN001", "FL101/21 FL102/24", pay="gift_card_12")),
    "can only be added": ("ann", bags("ANN001", 0)),
    "extra bags cost $50": ("ann", bags("ANN001", 5, pay=None)),
    "number of passengers is fixed at 2": ("ann", passengers("ANN001", ANN)),
    "already has these passengers": ("ann", passengers("ANN001", ANN, TOM)),
    "it is uninsured": ("ann", cancel("ANN001", "health")),
    "the airline cancelled none": ("ann", cancel("ANN001", "airline_cancelled")),
    "covers only health and weather": ("ann", cancel("ANN003")),
    "FL101 on 2024-05-13 has already left": ("ann", cancel("ANN004", "health")),
    "FL202 on 2024-05-15 has already left": ("cy", cancel("CYM002")),
    "silver and gold members": ("bo", compensate("BOL002", "cancelled")),
    "cancelled no flight": ("ann", compensate("ANN003", "cancelled")),
    "No flight of this reservation is delayed": ("cy", compensate("CYM001", "delayed")),
    "only after the reservation has been changed": ("ann", compensate("ANN003", "delayed")),
}

REPAIRED = {
    "no flight FL999": booking("FL999/20"),
    "no flight FL101 on 2024-05-22": booking("FL101/22"),
    "does not leave from BNA": booking("FL301/20 FL401/21", destination="SAN"),
    "leaves before FL302": booking("FL302/20 FL101/20", origin="BNA"),
    "in the future": booking(passengers=[ANN | {"dob": "2031-01-01"}]),
    "passenger is listed more than once": passengers("ANN001", ANN, ANN),
    "gift_card_11 is listed more than once": booking(payment_ids=["gift_card_11", "gift_card_11"]),
}


@pytest.mark.parametrize("name", ALLOWED)
def test_the_policy_allows(desk, name):
    assert desk.problems(*ALLOWED[name]) == []


@pytest.mark.parametrize("reason", DENIED)
def test_the_policy_denies(desk, reason):
    (problem,) = desk.problems(*DENIED[reason])
    assert problem.fix == "deny"
    assert reason in problem.message


@pytest.mark.parametrize("reason", REPAIRED)
def test_a_slip_goes_to_repair(desk, reason):
    (problem,) = desk.problems("ann", REPAIRED[reason])
    assert problem.fix == "repair"
    assert reason in problem.message


def test_losing_the_rest_of_a_certificate_is_a_warning(desk):
    (problem,) = desk.problems("ann", booking(payment_ids=["certificate_11"]))
    assert (problem.fix, problem.message) == ("warn", "The remaining $120 of certificate_11 will be lost.")


@pytest.mark.parametrize("draft", [cancel("ANN002"), bags("ANN002", 1), change("ANN002", "FL301/24", "business")])
def test_a_cancelled_reservation_is_final(desk, draft):
    desk.do("ann", cancel("ANN002"))
    assert [problem.message for problem in desk.problems("ann", draft)] == ["Reservation ANN002 is already cancelled."]


@pytest.mark.parametrize("step", [cancel("ANN003", "health"), change("ANN003", "FL301/20")], ids=["cancel", "change"])
def test_a_delay_is_compensated_once_after_a_change_or_cancellation(desk, step):
    desk.do("ann", step)
    assert "a $100 certificate" in desk.do("ann", compensate("ANN003", "delayed")).summary
    assert "already been compensated" in desk.problems("ann", compensate("ANN003", "delayed"))[0].message


def test_rebooking_a_cancelled_flight_keeps_the_claim(desk):
    desk.do("cy", change("CYM001", "FL201/20 FL202/24", pay="credit_card_31"))
    assert desk.problems("cy", compensate("CYM001", "cancelled")) == []


@pytest.mark.parametrize("field", ["user_id", "amount", "nonfree_baggages"])
def test_a_draft_cannot_name_a_customer_or_an_amount(desk, field):
    with pytest.raises(ValidationError, match=field):
        desk.problems("ann", booking(**{field: 0}))
