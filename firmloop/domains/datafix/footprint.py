"""Hashes of rows, and the keys by which to read those rows again, in a form small enough to store."""

import base64
import hashlib
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

from firmloop.domains.datafix.tables import Key, Row

Hashes = dict[Key, bytes]

_MOST_PACKED_BYTES = 3 * 2**20
_RANK = {type(None): 0, int: 1, float: 1, str: 2, bytes: 3}


def hash_of(key: Key, row: Row) -> bytes:
    # ascii() tells 1 from 1.0 and '1', and is the same in every version of Python.
    return hashlib.sha256(ascii((key, row)).encode()).digest()


def digest(tables: Mapping[str, Iterable[bytes]]) -> str:
    """One hash for a set of rows, whatever their order."""
    total = hashlib.sha256()
    for name in sorted(tables):
        total.update(ascii(name).encode() + hashlib.sha256(b"".join(sorted(tables[name]))).digest())
    return total.hexdigest()


def in_order(keys: list[Key]) -> list[Key]:
    try:
        return sorted(keys)
    except TypeError:  # A column holds several types, which Python does not compare.
        return sorted(keys, key=lambda key: [part for cell in key for part in (_RANK[type(cell)], cell)])


def pack(keys: Mapping[str, Sequence[Key]]) -> str:
    columns = {name: [_packed(column) for column in zip(*found, strict=True)] for name, found in keys.items()}
    text = json.dumps(columns, separators=(",", ":"), default=lambda blob: {"blob": blob.hex()})
    packed = base64.b64encode(zlib.compress(text.encode())).decode()
    return packed if len(packed) <= _MOST_PACKED_BYTES else ""


def unpack(packed: str) -> dict[str, list[Key]]:
    tables = json.loads(zlib.decompress(base64.b64decode(packed)))
    return {name: list(zip(*map(_unpacked, columns), strict=True)) for name, columns in tables.items()}


def _packed(column: Sequence[Any]) -> object:
    if all(isinstance(cell, int) for cell in column):  # Steps between sorted ids compress to almost nothing.
        return {"steps": [later - earlier for earlier, later in pairwise([0, *column])]}
    return column


def _unpacked(column: Any) -> list[Any]:
    if isinstance(column, dict):
        return list(accumulate(column["steps"]))
    return [bytes.fromhex(cell["blob"]) if isinstance(cell, dict) else cell for cell in column]
