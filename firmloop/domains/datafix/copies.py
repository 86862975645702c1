"""Rows set aside in a temporary file, so that they can be hashed and shown once the write lock is released."""

import hashlib
import marshal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import accumulate, repeat
from os import SEEK_END
from tempfile import TemporaryFile
from typing import IO

from firmloop.domains.datafix.errors import Unavailable
from firmloop.domains.datafix.footprint import Hashes, hash_of
from firmloop.domains.datafix.tables import Key, Row

_FORMAT = 2
"""The last of `marshal`'s formats in which equal rows always give equal bytes."""


@contextmanager
def file_for_copies() -> Iterator[IO[bytes]]:
    file = TemporaryFile()  # noqa: SIM115
    try:
        yield file
    finally:
        with suppress(OSError):  # On a full disk, closing tries again to write what `Copy` could not.
            file.close()


class Copy:
    """Some rows of one table, as they were at one moment. Each starts with its key, of `key_width` cells."""

    def __init__(self, file: IO[bytes], key_width: int, rows: Iterable[Row]) -> None:
        self._file, self._key_width = file, key_width
        try:
            start = file.seek(0, SEEK_END)
            self._sizes = list(map(file.write, map(marshal.dumps, rows, repeat(_FORMAT))))
            file.flush()
        except OSError as error:
            raise Unavailable(f"The changed rows cannot be copied to a temporary file: {error}.") from error
        self._offsets = list(accumulate(self._sizes, initial=start))

    def is_same_as(self, other: "Copy") -> bool:
        return self is other or self._checksum() == other._checksum()

    @property
    def hashes(self) -> Hashes:
        return self._index[0]

    def row(self, key: Key | None) -> Row | None:
        if key is None:
            return None
        place = self._index[1][key]
        self._file.seek(self._offsets[place])
        row: Row = marshal.loads(self._file.read(self._sizes[place]))
        return row[self._key_width :]

    @cached_property
    def _index(self) -> tuple[Hashes, dict[Key, int]]:
        """Each row's hash, and its place in the copy."""
        hashes, places, width = {}, {}, self._key_width
        for place, row in enumerate(map(marshal.loads, self._records())):
            key = row[:width]
            hashes[key], places[key] = hash_of(key, row[width:]), place
        return hashes, places

    def _checksum(self) -> bytes:
        total = hashlib.sha256()
        for record in self._records():
            total.update(record)
        return total.digest()

    def _records(self) -> Iterator[bytes]:
        self._file.seek(self._offsets[0])
        return map(self._file.read, self._sizes)
