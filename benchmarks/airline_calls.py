"""Reads tau2-bench's recorded tool calls as the airline example's drafts, and tells whether one landed as written."""

from collections.abc import Iterator
from typing import Any

from pydantic import TypeAdapter

from examples.airline.pricing import CERTIFICATE_PER_PASSENGER, price
from examples.airline.proposals import Proposal
from examples.airline.store import Airline
from examples.airline.writes import add_certificate, post

Json = dict[str, Any]

KINDS = {
    "book_reservation": "booking",
    "update_reservation_flights": "flight_change",
    "update_reservation_baggages": "bag_change",
    "update_reservation_passengers": "passenger_change",
    "cancel_reservation": "cancellation",
    "send_certificate": "compensation",
}
"""The recorded tools that write."""


def drafts(call: Json, reservation_ids: list[str]) -> Iterator[Json]:
    """The drafts that a call could stand for. Its customer and its amounts are dropped, as no draft has them.

    Where a call says less than a draft, it gets the benefit of the doubt, so that no block is of our making:
    a cancellation is for a reason that insurance covers, and a certificate is tried on each reservation and ground.
    """
    kind, arguments = KINDS[call["name"]], call["arguments"]
    if kind == "compensation":
        for reservation_id in reservation_ids:
            for complaint in CERTIFICATE_PER_PASSENGER:
                yield {"kind": kind, "reservation_id": reservation_id, "complaint": complaint}
        return
    draft = {name: value for name, value in arguments.items() if name not in ("user_id", "nonfree_baggages")}
    if "flights" in draft:
        draft["flights"] = legs(draft["flights"])
    if kind == "booking":
        draft["payment_ids"] = [payment["payment_id"] for payment in draft.pop("payment_methods")]
    if kind == "cancellation":
        draft["reason"] = "health"
    yield {"kind": kind, **draft}


def legs(flights: list[Json]) -> list[Json]:
    return [{"flight_number": flight.get("flight_number"), "date": flight.get("date")} for flight in flights]


def force(call: Json, airline: Airline, user_id: str) -> None:
    """Enter an earlier call of a run with no rule applied, so that a later one meets the reservations that it met."""
    with airline.books(write=True) as books:
        account = books.account(user_id)
        if call["name"] == "send_certificate":
            add_certificate(account.user, call["arguments"]["amount"])
            books.users[user_id] = account.user
            return
        proposal: Proposal = TypeAdapter(Proposal).validate_python(next(drafts(call, [])))
        post(books, price(proposal, account, books.fares(proposal)), account)


def as_written(call: Json, airline: Airline, user_id: str) -> bool:
    """After a write: do the airline's own records say what the call's arguments said, amounts included?"""
    arguments: Json = call["arguments"]
    receipt = list(airline.written("receipts").values())[-1]
    with airline.books() as books:
        record = books.reservations[receipt["reservation_id"]].model_dump(mode="json")
        newest_method = list(books.users[user_id].payment_methods.values())[-1:]
    if call["name"] == "send_certificate":
        return arguments == {"user_id": user_id, "amount": newest_method[0].amount}
    record |= {"flights": legs(record["flights"]), "payment_methods": record["payment_history"]}
    wanted = arguments | ({"flights": legs(arguments["flights"])} if "flights" in arguments else {})
    return all(record[name] == value for name, value in wanted.items() if name != "payment_id")
