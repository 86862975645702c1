"""How much one statement may use. Anyone who can start a case can run one, before any approval."""

from collections.abc import Iterable

_MIB = 2**20

MEMORY_BYTES = 512 * _MIB
"""All that SQLite may hold at once, with its cache of changed pages."""
UNSPILLED_BYTES = 256 * _MIB
"""Changed pages stay in memory up to this, so that a dry run neither writes to the file nor holds up readers."""
CACHED_BYTES = UNSPILLED_BYTES + 64 * _MIB
"""Changed and unchanged pages together, while rows are read by key."""
VALUE_BYTES = 32 * _MIB
"""One value that is read or made, or one row that is written. Hashing it takes up to nine times as much."""
KEY_BYTES = 64 * _MIB
"""The keys and unique values of all written rows, which are held until the diff is made."""
SAMPLED_ROW_BYTES = 64 * _MIB
"""The old rows from which the sample is drawn."""
GROWTH_BYTES = 512 * _MIB
"""What a statement may add to the database."""


def size_of(cells: Iterable[object]) -> int:
    return sum(len(cell) for cell in cells if isinstance(cell, str | bytes))


def mebibytes(size: int) -> str:
    return f"{size // _MIB} MiB"
