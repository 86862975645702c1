"""What an expense claim's case is made of."""

from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

SAMPLES = Path(__file__).with_name("samples.jsonl")
SUPERVISOR = "supervisor"

Category = Literal["travel", "lodging", "meals", "other"]
Euros = Annotated[
    Decimal, Field(ge=0, lt=10**9, decimal_places=2), AfterValidator(lambda eur: eur.quantize(Decimal("0.01")))
]
Name = Annotated[str, Field(min_length=1, max_length=100)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True, extra="forbid")


class Expense(Record):
    id: Name
    employee: Name = Field(description="Who is paid.")
    description: str = Field(min_length=1, max_length=4000)
    amount_eur: Euros
    route: list[Name] = Field(
        default=["administration", SUPERVISOR],
        max_length=10,
        description="The roles that approve it, in order. The supervisor is added if the last is another.",
    )

    @property
    def approvers(self) -> list[str]:
        """The route as it is enforced. Whoever files a claim cannot leave the supervisor out."""
        return self.route if self.route[-1:] == [SUPERVISOR] else [*self.route, SUPERVISOR]


class Reading(Record):
    """What the model makes of a claim. It informs the approvers, and has no say in the amount or the route."""

    category: Category
    concern: str | None = Field(description="One sentence on what an approver should check, or null if nothing.")


class Release(Record):
    """The finance system's word that a claim may go to the bank."""

    note: str = ""


class Batch(Record):
    claims: list[Expense] = Field(min_length=1)

    @field_validator("claims")
    @classmethod
    def _have_distinct_ids(cls, claims: list[Expense]) -> list[Expense]:
        if twice := [id_ for id_, count in Counter(claim.id for claim in claims).items() if count > 1]:
            raise ValueError(f"the id {twice[0]!r} is on more than one claim")
        return claims


class Summary(Record):
    paid: int
    paid_eur: Decimal
    unpaid: dict[str, str] = Field(description="How each of the other claims ended, by its id.")
