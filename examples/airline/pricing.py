"""All the money: turns a proposal into a quote, which is exactly what will be written."""

from pydantic import BaseModel

from examples.airline.facts import Account, Fare, Fares, label, labels
from examples.airline.proposals import BagChange, Booking, FlightChange, Proposal
from examples.airline.records import Cabin, Payment, Reservation, Segment, User

EXTRA_BAG = 50
INSURANCE_PER_PASSENGER = 30
CERTIFICATE_PER_PASSENGER = {"cancelled_flight": 100, "delayed_flight": 50}
FREE_BAGS_BY_CABIN = {"basic_economy": 0, "economy": 1, "business": 2}
MORE_BY_MEMBERSHIP = {"regular": 0, "silver": 1, "gold": 2}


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

    @property
    def charges(self) -> list[Payment]:
        """The payments that move a balance. A cancellation's refund takes days, so it is only entered."""
        return [] if self.proposal.kind == "cancellation" else self.payments


def free_bags(user: User, cabin: Cabin, passengers: int) -> int:
    return (FREE_BAGS_BY_CABIN[cabin] + MORE_BY_MEMBERSHIP[user.membership]) * passengers


def price(proposal: Proposal, account: Account, fares: Fares) -> Quote:
    """Price a proposal whose ids exist. Whether the balances suffice is for the rules to say."""
    if proposal.kind == "booking":
        return Quote(proposal=proposal, before=None, after=booked(proposal, account, fares))
    before = account.trips[proposal.reservation_id].reservation
    after, party, certificate = before.model_copy(deep=True), len(before.passengers), 0
    if proposal.kind == "flight_change":
        held, after.cabin = kept(proposal, before), proposal.cabin
        after.flights = [held.get(name) or segment(fares[name], after.cabin) for name in labels(proposal.flights)]
        if difference := (fare_total(after.flights) - fare_total(before.flights)) * party:
            after.payment_history.append(Payment(payment_id=proposal.payment_id, amount=difference))
    elif proposal.kind == "bag_change":
        fee, after.total_baggages = bag_fee(proposal, account), proposal.total_baggages
        after.nonfree_baggages += fee // EXTRA_BAG
        if fee and proposal.payment_id:
            after.payment_history.append(Payment(payment_id=proposal.payment_id, amount=fee))
    elif proposal.kind == "passenger_change":
        after.passengers = proposal.passengers
    elif proposal.kind == "cancellation":
        after.status = "cancelled"
        after.payment_history += [Payment(payment_id=it.payment_id, amount=-it.amount) for it in before.payment_history]
    else:
        certificate = CERTIFICATE_PER_PASSENGER[proposal.complaint] * party
    return Quote(proposal=proposal, before=before, after=after, certificate=certificate)


def booked(booking: Booking, account: Account, fares: Fares) -> Reservation:
    party = len(booking.passengers)
    flights = [segment(fares[name], booking.cabin) for name in labels(booking.flights)]
    extra_bags = max(0, booking.total_baggages - free_bags(account.user, booking.cabin, party))
    per_passenger = fare_total(flights) + (INSURANCE_PER_PASSENGER if booking.insurance else 0)
    return Reservation(
        reservation_id="",
        user_id=account.user.user_id,
        **booking.model_dump(include={"origin", "destination", "flight_type", "cabin", "passengers", "total_baggages"}),
        flights=flights,
        payment_history=split(per_passenger * party + extra_bags * EXTRA_BAG, booking.payment_ids, account.user),
        created_at=account.now,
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


def bag_fee(change: BagChange, account: Account) -> int:
    trip = account.trips[change.reservation_id]
    return EXTRA_BAG * max(0, change.total_baggages - trip.free_bags - trip.reservation.nonfree_baggages)


def segment(fare: Fare, cabin: Cabin) -> Segment:
    return Segment(**fare.model_dump(include=set(Segment.model_fields)), price=fare.prices[cabin])


def fare_total(flights: list[Segment]) -> int:
    return sum(flight.price for flight in flights)
