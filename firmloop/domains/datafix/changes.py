"""The net effect on one table: its touched rows as they were, set against the same rows as they are."""

from functools import cached_property
from itertools import islice, zip_longest
from typing import NamedTuple

from firmloop.domains.datafix.copies import Copy
from firmloop.domains.datafix.footprint import in_order
from firmloop.domains.datafix.tables import Key, Table
from firmloop.domains.datafix.values import Counts


class TableChanges:
    def __init__(self, table: Table, before: Copy, after: Copy, moves: dict[Key, Key]) -> None:
        self.table, self.before, self.after, self._moves = table, before, after, moves
        old, new = before.hashes, after.hashes
        self.keys = in_order([key for key in old | new if old.get(key) != new.get(key)])
        self.old_hashes = [old[key] for key in self.keys if key in old]
        self.new_hashes = [new[key] for key in self.keys if key in new]

    @cached_property
    def kinds(self) -> "Kinds":
        old, new, kinds = self.before.hashes, self.after.hashes, Kinds([], [], [])
        arrived = new.keys() - old.keys()
        for place, key in enumerate(self.keys):
            if key in old and key in new:
                kinds.updated.append(Change(self, key, key, place))
            elif key in old and self._moves.get(key) in arrived:
                arrived.remove(self._moves[key])
                kinds.updated.append(Change(self, key, self._moves[key], place))
            elif key in old:
                kinds.deleted.append(Change(self, key, None, place))
        kinds.inserted.extend(Change(self, None, key, place) for place, key in enumerate(self.keys) if key in arrived)
        return kinds

    def counts(self) -> Counts:
        deleted, updated, inserted = map(len, self.kinds)
        return Counts(inserted=inserted, updated=updated, deleted=deleted)


class Change(NamedTuple):
    source: TableChanges
    old: Key | None
    new: Key | None
    place: int


class Kinds(NamedTuple):
    deleted: list[Change]
    updated: list[Change]
    inserted: list[Change]


def sample(tables: list[TableChanges], size: int) -> list[Change]:
    """Take from each table and kind of change in turn, so that a small cascade is not lost behind a large update."""
    groups = [group for table in tables for group in table.kinds]
    in_turn = (change for changes in zip_longest(*groups) for change in changes if change)
    return list(islice(in_turn, size))
