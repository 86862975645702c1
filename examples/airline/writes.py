"""The only code that changes the airline's records."""

from itertools import count
from string import ascii_uppercase

from examples.airline.facts import Account, History
from examples.airline.pricing import Quote, price
from examples.airline.records import PaymentMethod, Reservation, User
from examples.airline.rules import check
from examples.airline.store import Airline, Books, Receipt
from examples.airline.wording import describe
from firmloop import Changed

DISRUPTED = ("delayed", "cancelled")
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
    kind, after, user = quote.proposal.kind, quote.after.model_copy(), books.users[account.user.user_id]
    for payment in quote.charges:
        method = user.payment_methods[payment.payment_id]
        if method.source == "certificate":
            del user.payment_methods[method.id]
        elif method.source == "gift_card":
            method.amount = (method.amount or 0) - payment.amount
    if kind == "booking":
        after.reservation_id = unused_reservation_id(books)
        user.reservations.append(after.reservation_id)
        for held in after.flights:
            flight = books.flights[held.flight_number]
            (flight.dates[held.date].available_seats or {})[after.cabin] -= len(after.passengers)
            books.flights[held.flight_number] = flight
    elif kind == "flight_change":
        trip = account.trips[after.reservation_id]
        replaced = sorted({*trip.replaced, *(each.status for each in trip.departures if each.status in DISRUPTED)})
        books.histories[after.reservation_id] = History(replaced=replaced, compensated=trip.compensated)
    elif kind == "compensation":
        replaced = account.trips[after.reservation_id].replaced
        books.histories[after.reservation_id] = History(replaced=replaced, compensated=True)
        add_certificate(user, quote.certificate)
    books.users[user.user_id], books.reservations[after.reservation_id] = user, after
    return after


def add_certificate(user: User, amount: int) -> None:
    ids = (f"certificate_{number}" for number in count(FIRST_CERTIFICATE_NUMBER))
    new = next(each for each in ids if each not in user.payment_methods)
    user.payment_methods[new] = PaymentMethod(id=new, source="certificate", amount=amount)


def unused_reservation_id(books: Books) -> str:
    code = FIRST_RESERVATION_ID
    while books.reservations.get(code):
        stem = code.rstrip("Z")
        code = (stem[:-1] + ascii_uppercase[ascii_uppercase.index(stem[-1]) + 1]).ljust(len(code), "A")
    return code
