"""The airline's own database: a data file that is only ever read, under a SQLite file that holds the changes."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from examples.airline.facts import Account, Departure, Fare, Fares, History, Trip, label
from examples.airline.pricing import free_bags
from examples.airline.proposals import Booking, FlightChange, HandOver, Proposal
from examples.airline.records import NOW, Dataset, Flight, Reservation, User, load

SAMPLE = Path(__file__).with_name("db.json")
SCHEMA = "CREATE TABLE IF NOT EXISTS records (kind TEXT, id TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, id))"

R = TypeVar("R", bound=BaseModel)


class Receipt(BaseModel):
    reservation_id: str
    summary: str


class Transfer(HandOver):
    user_id: str
    case_id: str


class Table(Generic[R]):
    def __init__(self, db: sqlite3.Connection, kind: str, shape: type[R], original: Mapping[str, R]) -> None:
        self.db, self.kind, self.shape, self.original = db, kind, shape, original

    def get(self, record_id: str) -> R | None:
        """Return a copy of a record, which the caller may change and put back."""
        row = self.db.execute("SELECT body FROM records WHERE kind = ? AND id = ?", (self.kind, record_id)).fetchone()
        return self.shape.model_validate_json(row[0]) if row else deepcopy(self.original.get(record_id))

    def __getitem__(self, record_id: str) -> R:
        if (record := self.get(record_id)) is None:
            raise KeyError(record_id)
        return record

    def __setitem__(self, record_id: str, record: R) -> None:
        if record != self.get(record_id):
            body = record.model_dump_json(exclude_none=True)
            self.db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", (self.kind, record_id, body))


class Books:
    """The records as one transaction sees them."""

    def __init__(self, db: sqlite3.Connection, data: Dataset) -> None:
        self.db = db
        self.flights = Table(db, "flights", Flight, data.flights)
        self.users = Table(db, "users", User, data.users)
        self.reservations = Table(db, "reservations", Reservation, data.reservations)
        self.histories = Table(db, "histories", History, {})
        self.receipts = Table(db, "receipts", Receipt, {})
        self.transfers = Table(db, "transfers", Transfer, {})

    def account(self, user_id: str) -> Account:
        user = self.users[user_id]
        return Account(now=NOW, user=user, trips={i: self.trip(user, self.reservations[i]) for i in user.reservations})

    def trip(self, user: User, reservation: Reservation) -> Trip:
        history = self.histories.get(reservation.reservation_id) or History()
        fares = [Fare.of(self.flights[held.flight_number], held.date) for held in reservation.flights]
        departures = [Departure(**fare.model_dump()) for fare in fares]
        bags = free_bags(user, reservation.cabin, len(reservation.passengers))
        return Trip(reservation=reservation, departures=departures, free_bags=bags, **dict(history))

    def fares(self, proposal: Proposal) -> Fares:
        legs = proposal.flights if isinstance(proposal, Booking | FlightChange) else []
        flights = [(leg, self.flights.get(leg.flight_number)) for leg in legs]
        return {label(leg): Fare.of(each, leg.date) for leg, each in flights if each and leg.date in each.dates}


class Airline:
    """Safe to share between threads, and between processes that name the same `changes` file."""

    def __init__(self, data: Dataset, changes: Path) -> None:
        self.data, self.changes = data, changes

    @classmethod
    def open(cls, path: Path = SAMPLE, folder: Path = Path(".firmloop")) -> "Airline":
        """Changes go to a file in `folder` that is named after the data, so they never land on other data."""
        data = load(path)
        digest = hashlib.sha256(data.model_dump_json().encode()).hexdigest()[:12]
        return cls(data, folder.absolute() / f"airline-{digest}.db")

    @contextmanager
    def books(self, *, write: bool = False) -> Iterator[Books]:
        """One transaction. A writer takes the lock before it reads, so what it has compared stays true."""
        self.changes.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.changes, timeout=30, isolation_level=None)) as db, db:
            db.execute(SCHEMA)
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield Books(db, self.data)

    def written(self, kind: str) -> dict[str, Any]:
        """The new and changed records of one table, as JSON by id."""
        with self.books() as books:
            rows = books.db.execute("SELECT id, body FROM records WHERE kind = ? ORDER BY rowid", (kind,))
            return {record_id: json.loads(body) for record_id, body in rows}
