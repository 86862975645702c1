"""The airline's data file: its format, and how it is read."""

import json
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NaiveDatetime, ValidationError, model_validator

NOW = datetime.fromisoformat("2024-05-15T15:00:00")
"""The moment at which the data file shows its flights. The airline's clock stands still there."""

Cabin = Literal["basic_economy", "economy", "business"]
TripType = Literal["one_way", "round_trip"]
Membership = Literal["regular", "silver", "gold"]
Source = Literal["credit_card", "gift_card", "certificate"]
FlightStatus = Literal["available", "on time", "delayed", "flying", "landed", "cancelled"]
ClockTime = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\+1)?$")]
"""A time of day; `+1` marks the following day."""


class Record(BaseModel):
    """Keeps the fields that no rule reads, so that a changed record loses none of them."""

    model_config = ConfigDict(extra="allow", frozen=True)


class FlightDay(Record):
    status: FlightStatus
    available_seats: dict[Cabin, int] | None = None
    prices: dict[Cabin, int] | None = None


class Flight(Record):
    flight_number: str
    origin: str
    destination: str
    scheduled_departure_time_est: ClockTime
    scheduled_arrival_time_est: ClockTime
    dates: dict[date, FlightDay]


class PaymentMethod(Record):
    id: str
    source: Source
    amount: int | None = None
    """The balance in dollars. A credit card has none."""
    last_four: str | None = None


class User(Record):
    user_id: str
    membership: Membership
    payment_methods: dict[str, PaymentMethod]
    reservations: list[str]


class Passenger(Record):
    first_name: str
    last_name: str
    dob: date


class Segment(Record):
    flight_number: str
    date: date
    origin: str
    destination: str
    price: int


class Payment(Record):
    payment_id: str
    amount: int
    """Dollars. A refund is negative."""


class Reservation(Record):
    reservation_id: str
    user_id: str
    origin: str
    destination: str
    flight_type: TripType
    cabin: Cabin
    flights: list[Segment]
    passengers: list[Passenger]
    payment_history: list[Payment]
    created_at: NaiveDatetime
    total_baggages: int
    nonfree_baggages: int
    insurance: Literal["yes", "no"]
    status: Literal["cancelled"] | None = None


class Dataset(BaseModel):
    flights: dict[str, Flight]
    users: dict[str, User]
    reservations: dict[str, Reservation]

    @model_validator(mode="after")
    def references_hold(self) -> Self:
        filed = [(key, flight.flight_number) for key, flight in self.flights.items()]
        filed += [(key, user.user_id) for key, user in self.users.items()]
        filed += [(key, reservation.reservation_id) for key, reservation in self.reservations.items()]
        filed += [(key, method.id) for user in self.users.values() for key, method in user.payment_methods.items()]
        for key, own_id in filed:
            if key != own_id:
                raise ValueError(f"record {own_id} is filed under {key}")
        # Drafted ids are put in these cases, so a record under any other could never be named.
        codes = [
            *self.flights,
            *self.reservations,
            *(c for f in self.flights.values() for c in (f.origin, f.destination)),
        ]
        spellings = [(code, code.upper()) for code in codes]
        spellings += [(key, key.lower()) for user in self.users.values() for key in user.payment_methods]
        for written, usual in spellings:
            if written != usual.strip():
                raise ValueError(f"{written!r} must be written {usual.strip()!r}")
        for user in self.users.values():
            for listed in user.reservations:
                if listed not in self.reservations or self.reservations[listed].user_id != user.user_id:
                    raise ValueError(f"user {user.user_id} lists reservation {listed}, which is missing or not theirs")
        for reservation in self.reservations.values():
            for segment in reservation.flights:
                flight = self.flights.get(segment.flight_number)
                if flight is None or segment.date not in flight.dates:
                    raise ValueError(
                        f"reservation {reservation.reservation_id} holds {segment.flight_number} on {segment.date}, "
                        "which is not among the flights"
                    )
        return self


def load(path: Path) -> Dataset:
    """Read a data file, or raise a `ValueError` that names the file and its first fault."""
    try:
        return Dataset.model_validate(json.loads(path.read_bytes()))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the whole file"
        raise ValueError(f"{path} is not an airline data file: {place}: {first['msg']}") from None
    except (OSError, ValueError) as error:
        raise ValueError(f"Cannot read the airline data file {path}: {error}") from None
