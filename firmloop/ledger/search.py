"""Finding rows that pass several filters, at about the same cost whether they are rare or common.

Each filter has an index. A search counts the matches of each, up to a limit, and reads the index with the fewest. The
other filters are checked case by case. The planner is left no choice: its statistics cannot tell a rare value from a
common one in a prepared statement, and SQLite has none.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from firmloop.ledger.database import Database, Statement, marks

Order = Literal["started", "sent", "urgency", "cost"]
_RARE = 2000
"""A filter with fewer matches than this is read whole."""
_FEW_KEYS = 20
_MAX_UNION = 400  # SQLite takes 500 terms in one.


class Hit(NamedTuple):
    """A row that was found, and so a place from which a search can go on."""

    rank: int
    """The value that it is sorted by."""
    case_id: str
    seq: int = 0
    """For an effect, that of its claim."""


@dataclass(frozen=True, slots=True)
class Lookup:
    """Rows of one table that an index finds: those that meet `where`, and have one of the `keys`."""

    table: str
    id: str
    where: str = "TRUE"
    values: Sequence[Any] = ()
    key: str | None = None
    keys: Sequence[Any] = ()
    order: Order | None = None
    """The order in which each key's rows can be read."""
    rank: str = "0"
    """The column that holds that order."""
    of_effects: bool = False

    def narrowed(self, condition: str, *values: Any) -> "Lookup":
        return replace(self, where=f"{self.where} AND {condition}", values=[*self.values, *values])

    def each_key(self) -> list["Lookup"]:
        return [replace(self, key=None).narrowed(f"{self.key} = ?", key) for key in self.keys] if self.key else [self]

    def all_keys(self) -> "Lookup":
        return self.narrowed(f"{self.key} IN ({marks(self.keys)})", *self.keys) if self.key else self

    @property
    def columns(self) -> list[str]:
        return [self.rank, self.id, *(["seq"] if self.of_effects else ())]


Filter = Sequence[Lookup]
"""A row passes if any of them has it."""


class Search:
    def __init__(self, database: Database, filters: Sequence[Filter], order: Order, *, descending: bool) -> None:
        """At least one filter must be in the wanted order. Of those that are common, the first is read."""
        self._database, self._descending, self._filters = database, descending, list(filters)
        self._candidates: list[str] | None = None
        """The cases of the rarest filter, if that is not in the wanted order."""
        sizes = [0] if len(filters) == 1 and not _has_many_keys(filters[0]) else list(self._measure())
        self._is_empty = not all(self._filters)
        ordered = [at for at, each in enumerate(self._filters) if all(lookup.order == order for lookup in each)]
        read, rarest = min(ordered, key=sizes.__getitem__), min(range(len(sizes)), key=sizes.__getitem__)
        if sizes[rarest] < sizes[read] and not self._is_empty:
            self._candidates = self._ids(self._filters[rarest])
            self._is_empty = not self._candidates
        self._read = self._filters.pop(read)

    def page(self, after: Hit | None, limit: int) -> list[Hit]:
        if self._is_empty:
            return []
        selects = [self._sorted(lookup, after, limit) for lookup in self._streams()]
        sql, values = _union([(f"SELECT * FROM ({sql}) AS page", values) for sql, values in selects])
        columns = ["1", "2", *(["3"] if self._read[0].of_effects else ())]
        rows = self._database.query_by_index(f"{sql} ORDER BY {self._directed(columns)} LIMIT ?", *values, limit)
        return [Hit(*row) for row in rows]

    def count(self) -> int:
        if self._is_empty:
            return 0
        sql, values = _union([self._select(lookup) for lookup in self._streams()])
        return int(self._database.query_by_index(f"SELECT count(*) FROM ({sql}) AS counted", *values)[0][0])

    def _measure(self) -> Iterator[int]:
        """Count each filter's rows, up to `_RARE`. Keys that have none are dropped."""
        for at, lookups in enumerate(self._filters):
            counted = [self._count(lookup) for lookup in lookups]
            self._filters[at] = [lookup for lookup, size in counted if size]
            yield min(sum(size for _, size in counted), _RARE)

    def _count(self, lookup: Lookup) -> tuple[Lookup, int]:
        where = f"{lookup.where} AND {lookup.key} = column1" if lookup.key else lookup.where
        in_order = f"ORDER BY {lookup.rank}" if lookup.rank != "0" and lookup.order != "cost" else ""
        count = f"SELECT count(*) FROM (SELECT 1 FROM {lookup.table} WHERE {where} {in_order} LIMIT {_RARE}) AS first"
        if lookup.key is None:
            return lookup, self._database.query_by_index(count, *lookup.values)[0][0]
        if not lookup.keys:
            return lookup, 0
        keys = ",".join(["(?)"] * len(lookup.keys))
        rows = self._database.query_by_index(
            f"SELECT column1, ({count}) FROM (VALUES {keys}) AS wanted", *lookup.values, *lookup.keys
        )
        return replace(lookup, keys=[key for key, size in rows if size]), sum(size for _, size in rows)

    def _ids(self, lookups: Filter) -> list[str]:
        whole = [lookup.all_keys() for lookup in lookups]
        sql, values = _union([(f"SELECT {it.id} FROM {it.table} WHERE {it.where}", it.values) for it in whole])
        return list({case_id for (case_id,) in self._database.query_by_index(sql, *values)})

    def _streams(self) -> list[Lookup]:
        if self._candidates is None:
            return [each for lookup in self._read for each in lookup.each_key()]
        among = f"IN ({marks(self._candidates)})"
        return [
            replace(
                lookup,
                where=f"{lookup.id} {among} AND {_without_index(lookup.where)}",
                values=[*self._candidates, *lookup.values],
                rank=f"{lookup.rank} + 0",
            )
            for lookup in map(Lookup.all_keys, self._read)
        ]

    def _select(self, lookup: Lookup) -> Statement:
        for others in self._filters:
            checks = [other.all_keys() for other in others]
            sql = " OR ".join(_has_row(check, lookup) for check in checks)
            lookup = lookup.narrowed(f"({sql})", *(value for check in checks for value in check.values))
        columns = ", ".join(f"{column} AS column{at}" for at, column in enumerate(lookup.columns))
        distinct = "" if self._candidates is None else "DISTINCT"  # One case may have several of the keys.
        return f"SELECT {distinct} {columns} FROM {lookup.table} AS found WHERE {lookup.where}", lookup.values

    def _sorted(self, lookup: Lookup, after: Hit | None, limit: int) -> Statement:
        columns = lookup.columns
        if after is not None:
            past = f"({', '.join(columns)}) {'<' if self._descending else '>'} ({marks(columns)})"
            lookup = lookup.narrowed(past, *after[: len(columns)])
        sql, values = self._select(lookup)
        return f"{sql} ORDER BY {self._directed(columns)} LIMIT ?", [*values, limit]

    def _directed(self, columns: Sequence[str]) -> str:
        return ", ".join(f"{column} DESC" if self._descending else column for column in columns)


def starting_with(database: Database, lookup: Lookup, prefix: bytes) -> Lookup:
    """Narrow a lookup of terms to those with a prefix. If they are few, it keeps its order."""
    end = prefix + b"\xff"  # No UTF-8 holds this byte.
    first = "SELECT term FROM firmloop_terms WHERE term {} AND term < ? ORDER BY term LIMIT 1"
    rows = database.query_by_index(
        f"WITH RECURSIVE found (latest, number) AS (SELECT ({first.format('>= ?')}), 1 UNION ALL "
        f"SELECT ({first.format('> latest')}), number + 1 FROM found "
        f"WHERE latest IS NOT NULL AND number <= {_FEW_KEYS}) SELECT latest FROM found WHERE latest IS NOT NULL",
        *(prefix, end, end),
    )
    if len(rows) <= _FEW_KEYS:
        return replace(lookup, key="term", keys=[term for (term,) in rows])
    return replace(lookup, order=None, rank="0").narrowed("term >= ? AND term < ?", prefix, end)


def _has_many_keys(lookups: Filter) -> bool:
    return any(len(lookup.keys) > _FEW_KEYS or (lookup.key and not lookup.keys) for lookup in lookups)


def _has_row(check: Lookup, read: Lookup) -> str:
    same = f"other.{check.id} = found.{read.id}" + (" AND other.seq = found.seq" if check.of_effects else "")
    return f"(SELECT 1 FROM {check.table} AS other WHERE {same} AND {_without_index(check.where)} LIMIT 1) = 1"


def _without_index(condition: str) -> str:
    return f"CASE WHEN {condition} THEN 1 END = 1"


def _union(selects: Sequence[Statement]) -> Statement:
    if len(selects) > _MAX_UNION:
        halves = _union(selects[: len(selects) // 2]), _union(selects[len(selects) // 2 :])
        selects = [(f"SELECT * FROM ({sql}) AS half", values) for sql, values in halves]
    return " UNION ".join(sql for sql, _ in selects), [value for _, values in selects for value in values]
