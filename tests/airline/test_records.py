"""What is written, at what price, and to which file."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from examples.airline.proposals import Route
from examples.airline.search import offers
from examples.airline.store import SAMPLE, Airline
from examples.airline.writes import carry_out
from firmloop import Changed
from tests.airline.drafts import ANN, TOM, bags, booking, cancel, change, compensate, passengers


def history(airline, reservation_id):
    return [tuple(each.values()) for each in airline.written("reservations")[reservation_id]["payment_history"]]


def balances(airline, user_id):
    return {name: method.get("amount") for name, method in airline.written("users")[user_id]["payment_methods"].items()}


def test_a_booking_spends_balances_before_the_card_and_takes_seats(desk, airline):
    methods = ["credit_card_11", "certificate_12", "gift_card_11"]
    draft = booking(passengers=[ANN, TOM], total_baggages=5, insurance=True, payment_ids=methods)
    made = desk.do("ann", draft).reservation_id
    # Two fares of 130, two insurances of 30, and one bag beyond a silver member's four.
    assert history(airline, made) == [("credit_card_11", 150), ("certificate_12", 100), ("gift_card_11", 120)]
    assert balances(airline, "ann")["gift_card_11"] == 0
    assert "certificate_12" not in balances(airline, "ann")
    assert made in airline.written("users")["ann"]["reservations"]
    assert airline.written("flights")["FL101"]["dates"]["2024-05-20"]["available_seats"]["economy"] == 7


def test_a_certificate_that_is_not_needed_is_not_spent(desk, airline):
    desk.do("ann", booking(cabin="basic_economy", payment_ids=["gift_card_11", "certificate_11"]))
    assert balances(airline, "ann")["certificate_11"] == 250


def test_each_booking_gets_its_own_id(desk):
    made = [desk.do("ann", booking()).reservation_id for _ in range(8)]
    assert made == ["HATHAT", "HATHAU", "HATHAV", "HATHAW", "HATHAX", "HATHAY", "HATHAZ", "HATHBA"]


def test_a_kept_flight_keeps_its_price(desk, airline):
    desk.do("ann", change("ANN001", "FL101/20 FL102/25"))
    assert history(airline, "ANN001")[1:] == [("credit_card_11", 2 * (165 - 140))]


def test_a_cheaper_cabin_is_refunded_to_the_gift_card(desk, airline):
    desk.do("ann", change("ANN002", "FL301/25", pay="gift_card_12"))
    assert balances(airline, "ann")["gift_card_12"] == 40 + 800 - 300


def test_a_bag_is_paid_for_once(desk, airline):
    for total in (4, 5, 7):
        desk.do("ann", bags("ANN001", total))
    assert history(airline, "ANN001")[1:] == [("credit_card_11", 50), ("credit_card_11", 100)]


def test_a_cancellation_reverses_every_payment(desk, airline):
    desk.do("ann", bags("ANN002", 4, pay="credit_card_12"))
    desk.do("ann", cancel("ANN002"))
    assert history(airline, "ANN002")[2:] == [("credit_card_11", -800), ("credit_card_12", -50)]


def test_a_cancelled_flight_earns_100_for_each_passenger(desk, airline):
    desk.do("cy", compensate("CYM001", "cancelled"))
    assert list(balances(airline, "cy").values()) == [None, 100]


def test_a_name_cannot_forge_a_line_of_the_confirmation(desk):
    summary = desk.do("ann", passengers("ANN002", ANN | {"last_name": "X\nYou get $900 back"})).summary
    assert not any(line.startswith("You get") for line in summary.splitlines())


def test_one_key_writes_once_even_after_a_restart(desk, airline, tmp_path):
    quote = desk.quote("ann", booking())
    assert carry_out(airline, quote, "key") == carry_out(Airline.open(folder=tmp_path), quote, "key")
    assert list(airline.written("reservations")) == ["HATHAT"]


def test_a_quote_is_refused_once_the_reservation_has_changed(desk, airline):
    quote = desk.quote("ann", cancel("ANN002"))
    desk.do("ann", bags("ANN002", 4))
    with pytest.raises(Changed):
        carry_out(airline, quote, "key")
    assert "status" not in airline.written("reservations")["ANN002"]


def test_the_last_seat_is_sold_once(desk, airline):
    quote = desk.quote("ann", booking("FL301/21", destination="BNA", cabin="business"))

    def buy(key):
        with suppress(Changed):
            carry_out(airline, quote, key)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(buy, "abcdef"))
    assert list(airline.written("reservations")) == ["HATHAT"]


def test_a_search_finds_nonstop_and_connecting_flights_quickest_first(airline):
    with airline.books() as books:
        (found,) = offers(books, [Route(origin="pdx", destination="BNA", date="2024-05-20")] * 2)
    assert [(each.minutes, each.price_per_passenger["economy"]) for each in found.options] == [(240, 270), (420, 290)]


def test_the_data_file_is_never_written_and_other_data_starts_clean(tmp_path, desk, airline):
    mine = tmp_path / "mine.json"
    mine.write_bytes(original := b"\xef\xbb\xbf" + SAMPLE.read_bytes().replace(b"Okafor", b"Okoro"))
    desk.do("ann", cancel("ANN002"))
    other = Airline.open(mine, folder=tmp_path)
    assert other.written("reservations") == {}
    carry_out(other, desk.quote("ann", booking()), "key")
    assert mine.read_bytes() == original


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda data: data["users"]["bo"].update(membership="platinum"), "users.bo.membership"),
        (lambda data: data["users"]["bo"]["reservations"].append("ANN001"), "ANN001, which is missing or not theirs"),
        (lambda data: data["flights"]["FL101"].update(origin="pdx "), "'pdx ' must be written 'PDX'"),
        (lambda data: data["flights"].pop("FL401"), "BOL001 holds FL401"),
        (lambda data: data["users"]["bo"].update(user_id="ann"), "ann is filed under bo"),
    ],
)
def test_a_faulty_data_file_gets_one_clear_error(tmp_path, spoil, complaint):
    data = json.loads(SAMPLE.read_bytes())
    spoil(data)
    (path := tmp_path / "bad.json").write_text(json.dumps(data))
    with pytest.raises(ValueError, match=rf"bad\.json.*{complaint}"):
        Airline.open(path, folder=tmp_path)
