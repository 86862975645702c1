"""Head hashes that are kept away from the store. Each vouches for its case up to that event."""

from collections.abc import Iterator, Mapping
from typing import BinaryIO

from firmloop.cases.errors import InvalidAnswer
from firmloop.ledger.heads import KeptHeads, stored_heads
from firmloop.ledger.histories import Scope
from firmloop.ledger.ledger import Ledger
from firmloop.operations.lines import File, line, read_lines

GivenHeads = Mapping[str, str] | File | None
"""Each case's `head` by its id, or a file that `write_heads` wrote."""


def write_heads(ledger: Ledger, file: BinaryIO, scope: Scope) -> int:
    count = 0
    for case_id, head in stored_heads(ledger, scope):
        file.write(line({"case": case_id, "head": head}))
        count += 1
    return count


def load_heads(given: GivenHeads) -> KeptHeads:
    pairs = () if given is None else given.items() if isinstance(given, Mapping) else _read(given)
    return KeptHeads((case_id.strip(), head.strip().lower()) for case_id, head in pairs)


def _read(path: File) -> Iterator[tuple[str, str]]:
    number = 0
    for number, found in read_lines(path):
        if not isinstance(found.get("case"), str) or not isinstance(found.get("head"), str):
            raise InvalidAnswer(f'Line {number} of {path} is not of the form {{"case": "...", "head": "..."}}.')
        yield found["case"], found["head"]
    if not number:
        raise InvalidAnswer(f"{path} holds no heads, so there is nothing to check against.")
