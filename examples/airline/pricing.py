"""All the money: turns a proposal into a quote, which is exactly what will be written."""

from typing import Any, assert_never

from pydantic import BaseModel

from examples.airline.facts import Account, Fare, Fares, label, labels
from examples.airline.proposals import (
    BagChange,
    Booking,
    Cancellation,
    Compensation,
    Complaint,
    FlightChange,
    PassengerChange,
    Proposal,
    Traveller,
)
from examples.airline.records import Cabin, Membership, Passenger, Payment, Reservation, Segment, User

EXTRA_BAG = 50
INSURANCE_PER_PASSENGER = 30
CERTIFICATE_PER_PASSENGER: dict[Complaint, int] = {"cancelled_flight": 100, "delayed_flight": 50}
FREE_BAGS_PER_PASSENGER: dict[Membership, dict[Cabin, int]] = {
    "regular": {"basic_economy": 0, "economy": 1, "business": 2},
    "silver": {"basic_economy": 1, "economy": 2, "business": 3},
    "gold": {"basic_economy": 2, "economy": 3, "business": 4},
}


class Quote(BaseModel):
    """A proposal with its consequences worked out."""

    proposal: Proposal
    before: Reservation | None
    after: Reservation
    """A new reservation has an empty id until it is written."""
    certificate: int = 0

    @property
    def payments(self) -> list[Payment]:
        return self.after.payment_history[len(self.before.payment_history) if self.before else 0 :]


def free_bags(user: User, cabin: Cabin, passengers: int) -> int:
    return FREE_BAGS_PER_PASSENGER[user.membership][cabin] * passengers


def price(proposal: Proposal, account: Account, fares: Fares) -> Quote:
    """Price a proposal whose ids exist. Whether the balances suffice is for the rules to say."""
    if isinstance(proposal, Booking):
        return Quote(proposal=proposal, before=None, after=booked(proposal, account, fares))
    before = account.trips[proposal.reservation_id].reservation
    changes: dict[str, Any] = {}
    payments: list[Payment] = []
    certificate = 0
    match proposal:
        case FlightChange():
            flights = rerouted(proposal, before, fares)
            changes = {"flights": flights, "cabin": proposal.cabin}
            difference = (fare_total(flights) - fare_total(before.flights)) * len(before.passengers)
            payments = [Payment(payment_id=proposal.payment_id, amount=difference)] if difference else []
        case BagChange():
            fee = bag_fee(proposal, account)
            changes = {
                "total_baggages": proposal.total_baggages,
                "nonfree_baggages": before.nonfree_baggages + fee // EXTRA_BAG,
            }
            payments = [Payment(payment_id=proposal.payment_id, amount=fee)] if fee and proposal.payment_id else []
        case PassengerChange():
            changes = {"passengers": as_passengers(proposal.passengers)}
        case Cancellation():
            changes = {"status": "cancelled"}
            payments = [Payment(payment_id=paid.payment_id, amount=-paid.amount) for paid in before.payment_history]
        case Compensation():
            certificate = CERTIFICATE_PER_PASSENGER[proposal.complaint] * len(before.passengers)
        case _:
            assert_never(proposal)
    after = before.model_copy(update=changes | {"payment_history": before.payment_history + payments})
    return Quote(proposal=proposal, before=before, after=after, certificate=certificate)


def booked(booking: Booking, account: Account, fares: Fares) -> Reservation:
    party = len(booking.passengers)
    flights = [segment(fares[name], booking.cabin) for name in labels(booking.flights)]
    extra_bags = max(0, booking.total_baggages - free_bags(account.user, booking.cabin, party))
    per_passenger = fare_total(flights) + (INSURANCE_PER_PASSENGER if booking.insurance else 0)
    return Reservation(
        reservation_id="",
        user_id=account.user.user_id,
        origin=booking.origin,
        destination=booking.destination,
        flight_type=booking.flight_type,
        cabin=booking.cabin,
        flights=flights,
        passengers=as_passengers(booking.passengers),
        payment_history=split(per_passenger * party + extra_bags * EXTRA_BAG, booking.payment_ids, account.user),
        created_at=account.now,
        total_baggages=booking.total_baggages,
        nonfree_baggages=extra_bags,
        insurance="yes" if booking.insurance else "no",
    )


def split(total: int, payment_ids: list[str], user: User) -> list[Payment]:
    """Spend balances in the order given and a credit card last. The last method takes whatever is left."""
    *firsts, last = sorted((user.payment_methods[i] for i in payment_ids), key=lambda m: m.source == "credit_card")
    shares = {}
    for method in firsts:
        shares[method.id] = min(total, method.amount or 0)
        total -= shares[method.id]
    shares[last.id] = total
    return [Payment(payment_id=i, amount=shares[i]) for i in payment_ids if shares[i]]


def kept(change: FlightChange, before: Reservation) -> dict[str, Segment]:
    """The seats that the customer already holds, at the price they paid. In another cabin they hold none."""
    return {label(held): held for held in before.flights} if change.cabin == before.cabin else {}


def rerouted(change: FlightChange, before: Reservation, fares: Fares) -> list[Segment]:
    held = kept(change, before)
    return [held.get(name) or segment(fares[name], change.cabin) for name in labels(change.flights)]


def bag_fee(change: BagChange, account: Account) -> int:
    trip = account.trips[change.reservation_id]
    return EXTRA_BAG * max(0, change.total_baggages - trip.free_bags - trip.reservation.nonfree_baggages)


def segment(fare: Fare, cabin: Cabin) -> Segment:
    return Segment(
        flight_number=fare.flight_number,
        date=fare.date,
        origin=fare.origin,
        destination=fare.destination,
        price=fare.prices[cabin],
    )


def fare_total(flights: list[Segment]) -> int:
    return sum(flight.price for flight in flights)


def as_passengers(travellers: list[Traveller]) -> list[Passenger]:
    return [Passenger(**traveller.model_dump()) for traveller in travellers]
