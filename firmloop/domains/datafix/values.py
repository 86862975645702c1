"""The task and the Results of a datafix case."""

from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from firmloop.domains.datafix.sqltext import tidy

Sql = Annotated[str, AfterValidator(tidy), Field(description="One INSERT, UPDATE or DELETE.")]


def _absent(value: object) -> bool:
    return value is None


class _Value(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _Clocked(_Value):
    now: AwareDatetime | None = Field(
        default=None, exclude_if=_absent, description="The time that SQL sees if it reads the clock."
    )


class Task(_Clocked):
    """A change to make: either `sql`, or an `instruction` from which a model drafts it."""

    sql: Sql | None = Field(default=None, exclude_if=_absent)
    instruction: Annotated[str, StringConstraints(strip_whitespace=True)] | None = Field(
        default=None, exclude_if=_absent, description="The change, in words."
    )

    @model_validator(mode="after")
    def _one_of_the_two(self) -> Self:
        if (self.sql is None) == (self.instruction is None) or not (self.sql or self.instruction):
            raise ValueError('give either "sql" or "instruction", and not empty')
        return self


class Statement(_Clocked):
    """The SQL under review. A person correcting it may give the text alone."""

    sql: Sql

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        return {"sql": value} if isinstance(value, str) else value


class Counts(_Value):
    inserted: int = 0
    updated: int = 0
    deleted: int = 0


class RowChange(_Value):
    table: str
    key: dict[str, Any]
    before: dict[str, Any] | None
    after: dict[str, Any] | None


class Footprint(NamedTuple):
    """What identifies a change, and recognises it in the database after a crash."""

    digest: str
    """Covers every value of every changed row, shown or not."""
    before: str
    after: str
    keys: str
    """The key of every changed row, packed; empty if they are too long to keep."""


class Diff(_Value):
    """What the statement does, with its triggers and cascades."""

    database: str
    changed: int
    tables: dict[str, Counts]
    rows: list[RowChange]
    """Every changed row, or a sample if there are fewer here than `changed`."""
    also: list[str]
    """Changes that are not rows: AUTOINCREMENT counters and search indexes."""
    signature: str
    """The footprint as one value, so that it takes one line among the differences between two Requests."""

    @property
    def footprint(self) -> Footprint:
        return Footprint(*self.signature.split(":"))

    @property
    def digest(self) -> str:
        return self.footprint.digest


class Receipt(_Value):
    database: str
    changed: int
    tables: dict[str, Counts]
    digest: str

    @classmethod
    def of(cls, diff: Diff) -> Self:
        return cls(database=diff.database, changed=diff.changed, tables=diff.tables, digest=diff.digest)
