"""What the lookups find, and so all that the rules and prices may depend on."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from pydantic import BaseModel

from examples.airline.proposals import Leg
from examples.airline.records import Cabin, Flight, FlightStatus, Reservation, Segment, User

MAX_PASSENGERS = 5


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
            **flight.model_dump(include={"flight_number", "origin", "destination"}),
            date=day,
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


class History(BaseModel):
    """What the rules must remember about a reservation, and its record has no field for."""

    replaced: list[FlightStatus] = []
    """The statuses that its flights had whenever support changed them, since a change can remove the evidence."""
    compensated: bool = False


class Trip(History):
    """A reservation, with the state of its flights."""

    reservation: Reservation
    departures: list[Departure]
    free_bags: int

    def having(self, *statuses: FlightStatus) -> list[str]:
        return labels(each for each in self.departures if each.status in statuses)


class Account(BaseModel):
    """Everything about the signed-in customer, and nothing about any other."""

    now: datetime
    user: User
    trips: dict[str, Trip]


def label(flight: Leg | Segment | Departure) -> str:
    """Name one flight on one day, in messages and as a key."""
    return f"{flight.flight_number} on {flight.date}"


def labels(flights: Iterable[Leg | Segment | Departure]) -> list[str]:
    return [label(flight) for flight in flights]
