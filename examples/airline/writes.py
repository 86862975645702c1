"""The only code that changes the airline's records."""

from itertools import count
from string import ascii_uppercase

from examples.airline.facts import Account, Trip
from examples.airline.pricing import Quote, price
from examples.airline.proposals import Booking, Cancellation, Compensation, FlightChange
from examples.airline.records import Payment, PaymentMethod, Reservation, User
from examples.airline.rules import check
from examples.airline.store import Airline, Books, History, Receipt
from examples.airline.wording import describe
from firmloop import Changed

FIRST_RESERVATION_ID = "HATHAT"
FIRST_CERTIFICATE_NUMBER = 3221322


def carry_out(airline: Airline, quote: Quote, key: str) -> Receipt:
    """Write a confirmed quote, once for each key. Raises `Changed` unless today's records give that very quote."""
    with airline.books(write=True) as books:
        if earlier := books.receipts.get(key):
            return earlier
        account, fares = books.account(quote.after.user_id), books.fares(quote.proposal)
        if problems := [problem for problem in check(quote.proposal, account, fares) if problem.fix != "warn"]:
            raise Changed(problems[0].message)
        if price(quote.proposal, account, fares) != quote:
            raise Changed("The reservation or its price changed after it was confirmed.")
        written = post(books, quote, account)
        summary = describe(quote.model_copy(update={"after": written}), account.user, fares)
        books.receipts[key] = receipt = Receipt(reservation_id=written.reservation_id, summary=summary)
        return receipt


def post(books: Books, quote: Quote, account: Account) -> Reservation:
    """Enter a quote in the records. It checks nothing."""
    proposal, after, user = quote.proposal, quote.after, account.user
    # A cancellation's refund takes days to arrive, so it is entered on the reservation but moves no balance.
    if not isinstance(proposal, Cancellation):
        user = charged(user, quote.payments)
    if isinstance(proposal, Booking):
        after = after.model_copy(update={"reservation_id": unused_reservation_id(books)})
        user = user.model_copy(update={"reservations": [*user.reservations, after.reservation_id]})
        take_seats(books, after)
    elif isinstance(proposal, FlightChange | Compensation):
        books.histories[after.reservation_id] = remembered(proposal, account.trips[after.reservation_id])
    if quote.certificate:
        user = with_certificate(user, quote.certificate)
    books.users[user.user_id] = user
    books.reservations[after.reservation_id] = after
    return after


def remembered(proposal: FlightChange | Compensation, trip: Trip) -> History:
    if isinstance(proposal, Compensation):
        return History(replaced=trip.replaced, compensated=True)
    disrupted = {departure.status for departure in trip.having("delayed", "cancelled")}
    return History(replaced=sorted({*trip.replaced, *disrupted}), compensated=trip.compensated)


def charged(user: User, payments: list[Payment]) -> User:
    methods = dict(user.payment_methods)
    for payment in payments:
        method = methods[payment.payment_id]
        if method.source == "certificate":
            del methods[method.id]
        elif method.source == "gift_card":
            methods[method.id] = method.model_copy(update={"amount": (method.amount or 0) - payment.amount})
    return user.model_copy(update={"payment_methods": methods})


def with_certificate(user: User, amount: int) -> User:
    ids = (f"certificate_{number}" for number in count(FIRST_CERTIFICATE_NUMBER))
    new = PaymentMethod(id=next(i for i in ids if i not in user.payment_methods), source="certificate", amount=amount)
    return user.model_copy(update={"payment_methods": user.payment_methods | {new.id: new}})


def take_seats(books: Books, reservation: Reservation) -> None:
    for held in reservation.flights:
        flight = books.flights[held.flight_number]
        seats = dict(flight.dates[held.date].available_seats or {})
        seats[reservation.cabin] -= len(reservation.passengers)
        day = flight.dates[held.date].model_copy(update={"available_seats": seats})
        books.flights[held.flight_number] = flight.model_copy(update={"dates": flight.dates | {held.date: day}})


def unused_reservation_id(books: Books) -> str:
    code = FIRST_RESERVATION_ID
    while books.reservations.get(code):
        stem = code.rstrip("Z")
        code = (stem[:-1] + ascii_uppercase[ascii_uppercase.index(stem[-1]) + 1]).ljust(len(code), "A")
    return code
