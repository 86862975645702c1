"""Finds the nonstop and one-stop ways to fly a route."""

from collections.abc import Iterator
from datetime import date, timedelta

from pydantic import BaseModel

from examples.airline.facts import Fare, label
from examples.airline.proposals import Route
from examples.airline.records import Cabin
from examples.airline.store import Books

LONGEST_LAYOVER = timedelta(hours=24)
ROUTES_KEPT = 12
"""Bounds the prompt in a long conversation. An older route can be searched again."""


class Option(BaseModel):
    flights: list[str]
    minutes: int
    price_per_passenger: dict[Cabin, int]
    seats: dict[Cabin, int]


class Offers(BaseModel):
    route: Route
    options: list[Option]


def offers(books: Books, routes: list[Route]) -> list[Offers]:
    """Today's options for the most recently named routes, quickest first."""
    latest = list(dict.fromkeys(reversed(routes)))[:ROUTES_KEPT]
    return [
        Offers(route=route, options=sorted(map(option, journeys(books, route)), key=lambda found: found.minutes))
        for route in reversed(latest)
    ]


def journeys(books: Books, route: Route) -> Iterator[list[Fare]]:
    for first in on_sale(books, route.origin, route.date):
        if first.destination == route.destination:
            yield [first]
            continue
        for day in (first.arrives.date(), (first.arrives + LONGEST_LAYOVER).date()):
            for second in on_sale(books, first.destination, day, to=route.destination):
                if first.arrives <= second.departs < first.arrives + LONGEST_LAYOVER:
                    yield [first, second]


def on_sale(books: Books, origin: str, day: date, to: str | None = None) -> Iterator[Fare]:
    for number, scheduled in books.flights.original.items():
        if scheduled.origin == origin and to in (None, scheduled.destination) and day in scheduled.dates:
            fare = Fare.of(books.flights[number], day)
            if fare.prices:
                yield fare


def option(fares: list[Fare]) -> Option:
    cabins = [cabin for cabin in fares[0].prices if all(fare.seats.get(cabin) for fare in fares)]
    return Option(
        flights=[f"{label(f)}, {f.origin} {f.departs:%H:%M} to {f.destination} {f.arrives:%H:%M}" for f in fares],
        minutes=(fares[-1].arrives - fares[0].departs) // timedelta(minutes=1),
        price_per_passenger={cabin: sum(fare.prices[cabin] for fare in fares) for cabin in cabins},
        seats={cabin: min(fare.seats[cabin] for fare in fares) for cabin in cabins},
    )
