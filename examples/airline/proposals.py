"""What a model may draft. No draft has a field for a customer, a price or an amount: code supplies those."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from examples.airline.records import Cabin, Passenger, Text, TripType

Code = Annotated[Text, StringConstraints(to_upper=True)]
PaymentId = Annotated[Text, StringConstraints(to_lower=True)]


class Drafted(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Leg(Drafted):
    flight_number: Code
    date: date


Legs = Annotated[list[Leg], Field(min_length=1, max_length=12, description="Every flight of the trip, in order.")]
Bags = Annotated[int, Field(ge=0, le=100, description="Checked bags for the whole party, free ones included.")]


class Booking(Drafted):
    """A new reservation."""

    kind: Literal["booking"]
    origin: Code
    destination: Code
    flight_type: TripType
    cabin: Cabin
    flights: Legs
    passengers: list[Passenger] = Field(min_length=1, max_length=20)
    total_baggages: Bags
    insurance: bool
    payment_ids: list[PaymentId] = Field(
        min_length=1, max_length=20, description="Balances are spent in this order; a credit card pays the rest."
    )


class FlightChange(Drafted):
    """The flights and cabin that a reservation is to have, including the flights that stay."""

    kind: Literal["flight_change"]
    reservation_id: Code
    cabin: Cabin
    flights: Legs
    payment_id: PaymentId = Field(description="Pays the difference, or receives the refund.")


class BagChange(Drafted):
    """The number of checked bags that a reservation is to have."""

    kind: Literal["bag_change"]
    reservation_id: Code
    total_baggages: Bags
    payment_id: PaymentId | None = Field(description="Null if the customer named none.")


class PassengerChange(Drafted):
    """The passengers that a reservation is to have, including those who stay."""

    kind: Literal["passenger_change"]
    reservation_id: Code
    passengers: list[Passenger] = Field(max_length=20)


class Cancellation(Drafted):
    """The cancellation of a whole reservation, for the reason that the customer gave."""

    kind: Literal["cancellation"]
    reservation_id: Code
    reason: Literal["change_of_plan", "airline_cancelled", "health", "weather", "other"]


class Compensation(Drafted):
    """A travel certificate that the customer asked for because a flight was disrupted."""

    kind: Literal["compensation"]
    reservation_id: Code
    complaint: Literal["cancelled_flight", "delayed_flight"]


Proposal = Annotated[
    Booking | FlightChange | BagChange | PassengerChange | Cancellation | Compensation, Field(discriminator="kind")
]


class Route(Drafted):
    origin: Code
    destination: Code
    date: date


class Search(Drafted):
    """The journeys to look up, by airport code, each in one direction."""

    routes: list[Route] = Field(min_length=1, max_length=6)


class HandOver(Drafted):
    """A note for the person who takes the conversation over."""

    summary: str = Field(max_length=1000)
