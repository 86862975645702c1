"""What the lookups find, and so all that the rules and prices may depend on."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from pydantic import BaseModel

from examples.airline.proposals import Leg
from examples.airline.records import Cabin, Flight, FlightStatus, Reservation, Segment, User

MAX_PASSENGERS = 5


def label(flight: "Leg | Segment | Departure") -> str:
    """Names one flight on one day, in messages and as a key."""
    return f"{flight.flight_number} on {flight.date}"


class Departure(BaseModel):
    """One flight on one day."""

    flight_number: str
    date: date
    origin: str
    destination: str
    departs: datetime
    arrives: datetime
    status: FlightStatus


class Fare(Departure):
    """A departure with what is on sale."""

    prices: dict[Cabin, int]
    seats: dict[Cabin, int]
    """Counted only up to a full party, so that strangers' bookings on an empty plane void no confirmation."""

    @classmethod
    def of(cls, flight: Flight, day: date) -> "Fare":
        state = flight.dates[day]
        prices = (state.prices or {}) if state.status == "available" else {}
        return cls(
            flight_number=flight.flight_number,
            date=day,
            origin=flight.origin,
            destination=flight.destination,
            departs=moment(day, flight.scheduled_departure_time_est),
            arrives=moment(day, flight.scheduled_arrival_time_est),
            status=state.status,
            prices=prices,
            seats={cabin: min((state.available_seats or {}).get(cabin, 0), MAX_PASSENGERS) for cabin in prices},
        )


Fares = dict[str, Fare]
"""By `label`. A flight that does not exist is absent."""


def moment(day: date, clock_time: str) -> datetime:
    time, _, days_later = clock_time.partition("+")
    return datetime.fromisoformat(f"{day}T{time}") + timedelta(days=int(days_later or 0))


class Trip(BaseModel):
    """A reservation, with the state of its flights and what support has already done about it."""

    reservation: Reservation
    departures: list[Departure]
    free_bags: int
    replaced: list[FlightStatus]
    """The statuses that its flights had whenever support changed them, since a change can remove the evidence."""
    compensated: bool

    def having(self, *statuses: FlightStatus) -> list[Departure]:
        return [departure for departure in self.departures if departure.status in statuses]

    @property
    def flown(self) -> list[Departure]:
        return self.having("flying", "landed")


class Account(BaseModel):
    """Everything about the signed-in customer, and nothing about any other."""

    now: datetime
    user: User
    trips: dict[str, Trip]


def labels(flights: Iterable[Leg | Segment | Departure]) -> list[str]:
    return [label(flight) for flight in flights]
