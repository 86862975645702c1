"""Working out a statement's diff from copies of its rows. It needs no database, and so no lock."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from firmloop.domains.datafix import display, footprint
from firmloop.domains.datafix.changes import TableChanges
from firmloop.domains.datafix.copies import Copy
from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.tables import Key, Table
from firmloop.domains.datafix.values import Diff, Footprint


class NoRows(BadStatement):
    """The statement is sound, but there is nothing for it to do."""


@dataclass
class Outcome:
    """What a statement did. `digest` and `diff` raise `BadStatement` for a change that cannot be approved."""

    before: dict[Table, Copy]
    after: dict[Table, Copy]
    again: dict[Table, Copy] | None
    """The rows after the last run. None if that touched other rows than the first."""
    moves: dict[Table, dict[Key, Key]]
    also: list[str]
    violation: BadStatement | None
    """Of a deferred foreign key."""

    def digest(self) -> str:
        return self._hashes()[0]

    def diff(self, path: Path) -> Diff:
        counts = {changes.table.name: changes.counts() for changes in self._tables}
        keys = footprint.pack({changes.table.name: changes.keys for changes in self._tables})
        signature = ":".join(Footprint(*self._hashes(), keys))
        return Diff(
            database=str(path),
            changed=sum(count for kinds in counts.values() for _, count in kinds),
            tables=counts,
            rows=display.sampled_rows(self._tables, signature),
            also=self.also,
            signature=signature,
        )

    @cached_property
    def _tables(self) -> list[TableChanges]:
        every = (TableChanges(table, old, self.after[table], self.moves[table]) for table, old in self.before.items())
        if not (tables := [changes for changes in every if changes.keys]):
            raise NoRows("The statement changes no rows: none matches, or all have these values already.")
        if self.again is None or not all(copy.is_same_as(self.after[table]) for table, copy in self.again.items()):
            raise BadStatement("The change cannot be repeated: two runs of the statement gave different rows.")
        if self.violation:
            raise self.violation
        return tables

    def _hashes(self) -> tuple[str, str, str]:
        """Hash the whole change, the rows before it, and the rows after it."""
        before = footprint.digest({changes.table.name: changes.old_hashes for changes in self._tables})
        after = footprint.digest({changes.table.name: changes.new_hashes for changes in self._tables})
        columns = [changes.table.columns for changes in self._tables]
        return hashlib.sha256(ascii((columns, before, after, self.also)).encode()).hexdigest(), before, after
