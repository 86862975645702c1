"""What code tells the customer: the confirmation, from the quote that will be carried out, and each outcome."""

from collections import Counter

from examples.airline.facts import Fares, label
from examples.airline.pricing import Quote
from examples.airline.records import Reservation, Segment, User
from firmloop import Outcome

TITLES = {
    "booking": "Book",
    "flight_change": "Change the flights or cabin of",
    "bag_change": "Add checked bags to",
    "passenger_change": "Change the passengers of",
    "cancellation": "Cancel",
    "compensation": "Compensate",
}


def describe(quote: Quote, user: User, fares: Fares) -> str:
    after, proposal = quote.after, quote.proposal
    name = f"reservation {after.reservation_id}" if after.reservation_id else "a new reservation"
    lines = [f"{TITLES[proposal.kind]} {name}: {after.origin} to {after.destination}, {words(after.flight_type)}"]
    old = details(quote.before or after, fares)
    for field, value in details(after, fares).items():
        lines.append(f"{field}: {value}" + (f" (was: {old[field]})" if old[field] != value else ""))
    if proposal.kind == "cancellation":
        lines.append(f"Your reason: {words(proposal.reason)}")
    if proposal.kind == "compensation":
        return "\n".join([*lines, f"You receive a ${quote.certificate} certificate for a {words(proposal.complaint)}"])
    return "\n".join(lines + money(quote, user))


def details(reservation: Reservation, fares: Fares) -> dict[str, str]:
    return {
        "Flights": "; ".join(flight(held, fares) for held in reservation.flights),
        "Cabin": words(reservation.cabin),
        "Passengers": "; ".join(f"{p.first_name} {p.last_name}, born {p.dob}" for p in reservation.passengers),
        "Checked bags": f"{reservation.total_baggages}, of which {reservation.nonfree_baggages} paid",
        "Insurance": reservation.insurance,
    }


def flight(held: Segment, fares: Fares) -> str:
    fare = fares.get(label(held))
    time = f" at {fare.departs:%H:%M}" if fare else ""
    return f"{label(held)}{time}, {held.origin}-{held.destination}, ${held.price} each"


def money(quote: Quote, user: User) -> list[str]:
    totals: Counter[str] = Counter()
    for payment in quote.payments:
        totals[payment.payment_id] += payment.amount
    delay = ", in 5 to 7 business days" if quote.proposal.kind == "cancellation" else ""
    lines = []
    for payment_id, amount in totals.items():
        method = user.payment_methods.get(payment_id)
        name = f"{payment_id} (ending {method.last_four})" if method and method.last_four else payment_id
        if amount > 0:
            lines.append(f"You pay ${amount} with {name}")
        elif amount < 0:
            lines.append(f"You get ${-amount} back on {name}{delay}")
    return lines or ["There is nothing to pay"]


def verdict(outcome: Outcome) -> str:
    """One line on what became of a proposal, so that the customer need not take a model's word for it."""
    kind = outcome.result.removesuffix("_draft")
    subject = f"{words(kind)} {(outcome.value or {}).get('reservation_id', '')}".strip()
    if outcome.fate == "done":
        return f"Done: {subject}."
    if outcome.fate in ("pending", "unknown"):
        return f"Not known yet: {subject}. {outcome.reason}"
    if outcome.fate in ("denied", "failed"):
        return f"Not done: {subject}. {outcome.reason}"
    return f"Not done: {subject}. It was not confirmed."


def words(identifier: str) -> str:
    return identifier.replace("_", " ")
