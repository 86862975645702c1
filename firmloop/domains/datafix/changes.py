"""The net effect on one table: its touched rows as they were, set against the same rows as they are."""

from dataclasses import dataclass
from itertools import islice, zip_longest

from firmloop.domains.datafix.footprint import Hashes, in_order
from firmloop.domains.datafix.tables import Key, Table
from firmloop.domains.datafix.values import Counts


@dataclass(frozen=True, slots=True)
class Change:
    table: Table
    old: Key | None
    new: Key | None
    place: int


class TableChanges:
    def __init__(self, table: Table, before: Hashes, after: Hashes, moves: dict[Key, Key]) -> None:
        self.table = table
        self.keys = in_order(key for key in before.keys() | after.keys() if before.get(key) != after.get(key))
        self.before = [before[key] for key in self.keys if key in before]
        self.after = [after[key] for key in self.keys if key in after]
        arrived = after.keys() - before.keys()
        self.updated: list[Change] = []
        self.deleted: list[Change] = []
        for place, key in enumerate(self.keys):
            if key in before and key in after:
                self.updated.append(Change(table, key, key, place))
            elif key in before and moves.get(key) in arrived:
                arrived.remove(moves[key])
                self.updated.append(Change(table, key, moves[key], place))
            elif key in before:
                self.deleted.append(Change(table, key, None, place))
        self.inserted = [Change(table, None, key, place) for place, key in enumerate(self.keys) if key in arrived]

    def counts(self) -> Counts:
        return Counts(inserted=len(self.inserted), updated=len(self.updated), deleted=len(self.deleted))


def sample(tables: list[TableChanges], size: int) -> list[Change]:
    """Take from each table and kind of change in turn, so that a small cascade is not lost behind a large update."""
    groups = [group for table in tables for group in (table.deleted, table.updated, table.inserted)]
    in_turn = (change for changes in zip_longest(*groups) for change in changes if change)
    return list(islice(in_turn, size))
