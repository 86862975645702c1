"""The airline's data file: its format, and how it is read."""

import json
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, NaiveDatetime, ValidationError

NOW = datetime.fromisoformat("2024-05-15T15:00:00")
"""The moment at which the data file shows its flights. The airline's clock stands still there."""

Cabin = Literal["basic_economy", "economy", "business"]
TripType = Literal["one_way", "round_trip"]
Membership = Literal["regular", "silver", "gold"]
Source = Literal["credit_card", "gift_card", "certificate"]
FlightStatus = Literal["available", "on time", "delayed", "flying", "landed", "cancelled"]
ClockTime = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\+1)?$")]
"""A time of day; `+1` marks the following day."""


def one_line(text: str) -> str:
    """A line break in a name could pose as another line of the confirmation."""
    tidy = " ".join(text.split())
    if not tidy or not tidy.isprintable():
        raise ValueError("must be printable text, and not blank")
    return tidy


Text = Annotated[str, Field(max_length=100), AfterValidator(one_line)]


class Record(BaseModel, extra="allow"):
    """Keeps the fields that no rule reads, so that a changed record loses none of them."""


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


class Passenger(BaseModel, extra="forbid", frozen=True):
    first_name: Text
    last_name: Text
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

    def faults(self) -> Iterator[str]:
        methods = [pair for user in self.users.values() for pair in user.payment_methods.items()]
        filed = [(key, each.flight_number) for key, each in self.flights.items()] + [(k, m.id) for k, m in methods]
        filed += [(key, each.user_id) for key, each in self.users.items()]
        filed += [(key, each.reservation_id) for key, each in self.reservations.items()]
        yield from (f"record {own} is filed under {key}" for key, own in filed if key != own)
        # Drafted ids are put in these cases, so a record under any other could never be named.
        usual = {code: code.strip().upper() for code in (*self.flights, *self.reservations, *self.airports)}
        usual |= {key: key.strip().lower() for key, _ in methods}
        yield from (f"{written!r} must be written {right!r}" for written, right in usual.items() if written != right)
        for user in self.users.values():
            for listed in user.reservations:
                if listed not in self.reservations or self.reservations[listed].user_id != user.user_id:
                    yield f"user {user.user_id} lists reservation {listed}, which is missing or not theirs"
        for key, reservation in self.reservations.items():
            for held in reservation.flights:
                if held.flight_number not in self.flights or held.date not in self.flights[held.flight_number].dates:
                    yield f"reservation {key} holds {held.flight_number} on {held.date}, which is not among the flights"

    @property
    def airports(self) -> list[str]:
        return sorted({code for each in self.flights.values() for code in (each.origin, each.destination)})


def load(path: Path) -> Dataset:
    """Read a data file, or raise a `ValueError` that names the file and its first fault."""
    try:
        data = Dataset.model_validate(json.loads(path.read_bytes()))
        if (fault := next(data.faults(), None)) is None:
            return data
    except ValidationError as error:
        fault = f"{'.'.join(map(str, error.errors()[0]['loc'])) or 'the whole file'}: {error.errors()[0]['msg']}"
    except (OSError, ValueError) as error:
        fault = str(error)
    raise ValueError(f"Cannot read the airline data file {path}: {fault}")
