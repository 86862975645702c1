"""The file that is replayed: one line for each submission, with what people and systems then did."""

import gzip
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError, field_validator

from examples.expenses.records import Euros, Name


class Event(BaseModel):
    at: AwareDatetime
    kind: Literal["submitted", "approved", "rejected", "withdrawn", "payment_requested", "payment_confirmed"]
    role: Name | None = None


class Submission(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    id: Name
    amount: Euros
    submitted: AwareDatetime
    route: list[Name]
    events: list[Event]
    outcome: Literal["paid", "rejected", "withdrawn", "irregular"]
    """Only the checker reads it."""

    @field_validator("events", mode="before")
    @classmethod
    def _from_lists(cls, events: object) -> object:
        if not isinstance(events, list) or not all(isinstance(each, list) and len(each) in (2, 3) for each in events):
            raise ValueError("each event must be [time, kind] or [time, kind, role]")
        return [dict(zip(Event.model_fields, each, strict=False)) for each in events]

    def has(self, kind: str) -> bool:
        return any(event.kind == kind for event in self.events)


def read_submissions(path: Path) -> list[Submission]:
    """Read JSON Lines, gzipped if the name ends in `.gz`. A `ValueError` names the first line that is wrong."""
    found: dict[str, Submission] = {}
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                submission = Submission.model_validate_json(line)
            except ValidationError as error:
                first = error.errors()[0]
                raise ValueError(": ".join([f"line {number}", *map(str, first["loc"]), first["msg"]])) from None
            if found.setdefault(submission.id, submission) is not submission:
                raise ValueError(f"line {number}: the id {submission.id!r} is on an earlier line too")
    return list(found.values())
