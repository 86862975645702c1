"""The airline's policy, as far as code can check it. Pure functions of a proposal and looked-up facts.

What the policy forbids is denied, and the customer is told why. A slip of the pen goes back to the model for repair.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import timedelta
from itertools import pairwise

from examples.airline.facts import MAX_PASSENGERS, Account, Fares, Trip, label, labels
from examples.airline.pricing import Quote, bag_fee, kept, price
from examples.airline.proposals import BagChange, Booking, Cancellation, Compensation, FlightChange, Proposal
from examples.airline.records import FlightStatus, Passenger, Reservation, Source, User
from firmloop import Problem

FREE_CANCELLATION = timedelta(hours=24)
FLOWN: tuple[FlightStatus, ...] = ("flying", "landed")
INSURED_REASONS = ("health", "weather")
MOST_PER_BOOKING: dict[Source, int] = {"certificate": 1, "credit_card": 1, "gift_card": 3}

Problems = Iterator[Problem]


def deny(message: str) -> Problem:
    return Problem(message, fix="deny")


def check(proposal: Proposal, account: Account, fares: Fares) -> list[Problem]:
    """Every problem with a proposal. Only one that is otherwise sound can be priced."""
    return list(terms(proposal, account, fares)) or list(funds(price(proposal, account, fares), account.user))


def terms(proposal: Proposal, account: Account, fares: Fares) -> Problems:
    if proposal.kind == "booking":
        yield from booking(proposal, account, fares)
    elif (trip := account.trips.get(proposal.reservation_id)) is None:
        # Not a repair, which could only guess. The words are the same whether or not a stranger holds that id.
        yield deny(f"There is no reservation {proposal.reservation_id} in this account.")
    elif proposal.kind == "compensation":
        yield from compensation(proposal, trip, account.user)
    elif trip.reservation.status == "cancelled":
        yield deny(f"Reservation {proposal.reservation_id} is already cancelled.")
    elif proposal.kind == "flight_change":
        yield from flight_change(proposal, trip, account.user, fares)
    elif proposal.kind == "bag_change":
        yield from bag_change(proposal, trip.reservation, account)
    elif proposal.kind == "passenger_change":
        yield from passenger_change(proposal.passengers, trip.reservation.passengers, account)
    else:
        yield from cancellation(proposal, trip, account)


def booking(proposal: Booking, account: Account, fares: Fares) -> Problems:
    if len(proposal.passengers) > MAX_PASSENGERS:
        yield deny(f"A reservation holds at most {MAX_PASSENGERS} passengers.")
    else:
        yield from seats(proposal, fares, party=len(proposal.passengers), held=())
    yield from travellers(proposal.passengers, account)
    yield from itinerary(labels(proposal.flights), proposal, fares, booked=[])
    methods = account.user.payment_methods
    for payment_id, times in Counter(proposal.payment_ids).items():
        if payment_id not in methods:
            yield unknown_method(payment_id)
        elif times > 1:
            yield Problem(f"{payment_id} is listed more than once.", path="payment_ids")
    used = Counter(methods[i].source for i in set(proposal.payment_ids) if i in methods)
    for source, most in MOST_PER_BOOKING.items():
        if used[source] > most:
            yield deny(f"A booking takes at most {most} of this payment type: {source}.")


def flight_change(proposal: FlightChange, trip: Trip, user: User, fares: Fares) -> Problems:
    before, flown = trip.reservation, trip.having(*FLOWN)
    old, new = labels(before.flights), labels(proposal.flights)
    if old == new and proposal.cabin == before.cabin:
        yield deny("The reservation already has these flights and this cabin.")
    if before.cabin == "basic_economy" and sorted(old) != sorted(new):
        yield deny("The flights of a basic economy reservation cannot be changed.")
    if flown and proposal.cabin != before.cabin:
        yield deny("The cabin cannot be changed once a flight of the trip has left.")
        return
    yield from (deny(f"{gone} has already left, so it stays in the reservation.") for gone in flown if gone not in new)
    yield from seats(proposal, fares, party=len(before.passengers), held=kept(proposal, before))
    if old != new:
        yield from itinerary(new, before, fares, booked=old)
    yield from change_payment(proposal.payment_id, user)


def bag_change(proposal: BagChange, before: Reservation, account: Account) -> Problems:
    if proposal.total_baggages <= before.total_baggages:
        yield deny(f"Checked bags can only be added, and there are {before.total_baggages} already.")
    if proposal.payment_id is not None:
        yield from change_payment(proposal.payment_id, account.user)
    elif fee := bag_fee(proposal, account):
        yield deny(f"The extra bags cost ${fee}, so a gift card or credit card is needed.")


def passenger_change(new: list[Passenger], old: list[Passenger], account: Account) -> Problems:
    if len(new) != len(old):
        yield deny(f"The number of passengers is fixed at {len(old)}. A human agent cannot change it either.")
    elif new == old:
        yield deny("The reservation already has these passengers.")
    yield from travellers(new, account)


def cancellation(proposal: Cancellation, trip: Trip, account: Account) -> Problems:
    reservation = trip.reservation
    if flown := trip.having(*FLOWN):
        yield deny(f"{flown[0]} has already left, so only a human agent can help with cancelling.")
    elif not (
        account.now - reservation.created_at <= FREE_CANCELLATION
        or trip.having("cancelled")
        or reservation.cabin == "business"
        or (reservation.insurance == "yes" and proposal.reason in INSURED_REASONS)
    ):
        cover = "its insurance covers only health and weather" if reservation.insurance == "yes" else "it is uninsured"
        yield deny(
            f"Reservation {reservation.reservation_id} cannot be cancelled: it is more than 24 hours old, "
            f"it is not in business class, the airline cancelled none of its flights, and {cover}."
        )


def compensation(proposal: Compensation, trip: Trip, user: User) -> Problems:
    reservation = trip.reservation
    if user.membership == "regular" and reservation.insurance == "no" and reservation.cabin != "business":
        yield deny("Compensation is for silver and gold members, insured trips and business class only.")
    if trip.compensated:
        yield deny(f"Reservation {reservation.reservation_id} has already been compensated.")
    if proposal.complaint == "cancelled_flight":
        if not trip.having("cancelled") and "cancelled" not in trip.replaced:
            yield deny("The airline cancelled no flight of this reservation.")
    elif "delayed" not in trip.replaced:
        if not trip.having("delayed"):
            yield deny("No flight of this reservation is delayed.")
        elif reservation.status != "cancelled":
            yield deny("A delay is compensated only after the reservation has been changed or cancelled.")


def seats(proposal: Booking | FlightChange, fares: Fares, party: int, held: Collection[str]) -> Problems:
    for name in labels(proposal.flights):
        if (fare := fares.get(name)) is None:
            yield Problem(f"There is no flight {name}.", path="flights")
        elif name in held:
            continue
        elif fare.status != "available":
            yield deny(f"{name} is not on sale: its status is '{fare.status}'.")
        elif (left := fare.seats.get(proposal.cabin, 0)) < party:
            yield deny(f"{name} has too few {proposal.cabin} seats: {left} for a party of {party}.")


def itinerary(names: list[str], trip: Booking | Reservation, fares: Fares, booked: list[str]) -> Problems:
    """The flights must form the trip. A connection that is already booked is not questioned."""
    if not all(name in fares for name in names):
        return
    flights = [fares[name] for name in names]
    stops = [flights[0].origin] + [flight.destination for flight in flights]
    end = trip.origin if trip.flight_type == "round_trip" else trip.destination
    if trip.origin == trip.destination or (stops[0], stops[-1]) != (trip.origin, end) or trip.destination not in stops:
        fixed = " Origin, destination and trip type cannot be changed." if booked else ""
        wanted = f"{trip.flight_type} from {trip.origin} to {trip.destination}"
        yield deny(f"These flights go {'-'.join(stops)}, which is not a {wanted}.{fixed}")
    if len(set(names)) < len(names):
        yield Problem("A flight is listed more than once.", path="flights")
    for first, second in pairwise(flights):
        if (label(first), label(second)) in pairwise(booked):
            continue
        if first.destination != second.origin:
            yield Problem(f"{label(second)} does not leave from {first.destination}.", path="flights")
        elif second.departs < first.arrives:
            yield Problem(f"{label(second)} leaves before {label(first)} lands.", path="flights")


def travellers(passengers: list[Passenger], account: Account) -> Problems:
    for passenger in passengers:
        if passenger.dob > account.now.date():
            yield Problem(f"The date of birth {passenger.dob} is in the future.", path="passengers")
    if len(set(passengers)) < len(passengers):
        yield Problem("A passenger is listed more than once.", path="passengers")


def change_payment(payment_id: str, user: User) -> Problems:
    if payment_id not in user.payment_methods:
        yield unknown_method(payment_id)
    elif user.payment_methods[payment_id].source == "certificate":
        yield deny("A change takes a gift card or a credit card, not a travel certificate.")


def unknown_method(payment_id: str) -> Problem:
    # Not a repair: the choice of another card is the customer's.
    return deny(f"{payment_id} is not a payment method in this account.")


def funds(quote: Quote, user: User) -> Problems:
    for payment in quote.charges:
        method = user.payment_methods[payment.payment_id]
        spare = (method.amount or 0) - payment.amount
        if method.source != "credit_card" and spare < 0:
            yield deny(f"{method.id} is ${-spare} short of the ${payment.amount} that it would have to pay.")
        elif method.source == "certificate" and spare > 0:
            yield Problem(f"The remaining ${spare} of {method.id} will be lost.", fix="warn")
