"""What a claim's case is made of."""

from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

Route = Literal["standard", "specialist"]
Dollars = Annotated[
    Decimal, Field(ge=0, lt=10**12, decimal_places=2), AfterValidator(lambda usd: usd.quantize(Decimal("0.01")))
]

SAMPLES = Path(__file__).with_name("samples.jsonl")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)


class Claim(Record):
    id: str = Field(min_length=1, max_length=100)
    description: str = Field(min_length=1, max_length=4000)
    peril: str = Field(min_length=1, max_length=100)
    loss_usd: Dollars


class Desk(Record):
    """The terms on which one route takes claims."""

    handlers: tuple[str, ...]
    limit_usd: Dollars | None
    """It takes only claims below this."""
    fee_usd: Dollars
    deadline: timedelta


Desks = dict[Route, Desk]


class Triage(Record):
    route: Route
    reason: str
    source: Literal["model", "rules"]


class Assignment(Record):
    handler: str
    triage: Triage
    deadline: timedelta


class Assessment(Record):
    payable_usd: Dollars = Field(description="What the insurer owes. 0 declines the claim.")
    note: str = ""


def read_claims(path: Path) -> list[Claim]:
    """Read JSON Lines. A `ValueError` names the first line that is wrong."""
    claims: dict[str, Claim] = {}
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                claim = Claim.model_validate_json(line)
            except ValidationError as error:
                first = error.errors()[0]
                raise ValueError(": ".join([f"line {number}", *map(str, first["loc"]), first["msg"]])) from None
            if claims.setdefault(claim.id, claim) is not claim:
                raise ValueError(f"line {number}: the id {claim.id!r} is on an earlier line too")
    return list(claims.values())
