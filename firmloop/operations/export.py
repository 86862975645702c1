"""Cases as JSON Lines that can be checked without the store."""

import hashlib
import hmac
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, BinaryIO

from firmloop.cases.errors import InvalidAnswer, StoreError
from firmloop.cases.events import StoredEvent
from firmloop.cases.events.stored import KEYED, MALFORMED
from firmloop.cases.hashing import canonical
from firmloop.cases.sessions import CaseState
from firmloop.cases.time import moment
from firmloop.ledger.histories import CaseFilter, CaseHistory, Payload, Scope, existing_ids, read_histories
from firmloop.ledger.ledger import Ledger
from firmloop.operations.heads import GivenHeads, load_heads
from firmloop.operations.inspection import Finding, Inspection, audit_keys, keys_for
from firmloop.operations.lines import File, line, read_lines
from firmloop.operations.verify import LISTED, Verification, missing_cases

FORMAT = 1
_FIELDS = ("seq", "kind", "at", "actor", "decision", "data", "content", "hash")
_LINES = {
    "case": {"type", "case", "salt"},
    "payload": {"type", "case", "ref", "json"},
    "event": {"type", "case", *_FIELDS},
    "end": {"type", "seal"},
}


@dataclass(slots=True)
class Exported:
    cases: int = 0
    events: int = 0


class _Seal:
    """Covers the header and each case's last hash. The chains alone would not show that a case or an ending is gone."""

    def __init__(self, header: dict[str, Any]) -> None:
        self._hash = hashlib.sha256(canonical(header))

    def add(self, case_id: Any, head: Any) -> None:
        self._hash.update(canonical([case_id, head]))

    def under(self, key: bytes | None) -> str:
        return KEYED + hmac.digest(key, self._hash.digest(), "sha256").hex() if key else self._hash.hexdigest()


def export(
    ledger: Ledger, file: BinaryIO, case_ids: Collection[str], domain: str | None, scope: Scope, *, content: bool
) -> Exported:
    named, done = existing_ids(ledger, case_ids, scope), Exported()
    header = {"type": "export", "format": FORMAT, "store": ledger.store_id, "at": moment(ledger.now()).isoformat()}
    header["content"] = content
    seal = _Seal(header)
    file.write(line(header))
    for history in read_histories(ledger, CaseFilter(named, domain, scope=scope)):
        try:
            seal.add(history.row.id, _write_case(history, file, done, content=content))
        except MALFORMED:
            raise StoreError(
                f"Case {history.row.id} has a malformed row, so it cannot be exported. Run verify."
            ) from None
    file.write(line({"type": "end", "seal": seal.under(ledger.audit_key)}))
    return done


def _write_case(history: CaseHistory, file: BinaryIO, done: Exported, *, content: bool) -> str:
    row, head = history.row, ""
    file.write(line({"type": "case", "case": row.id, "salt": row.salt if content else None}))
    for record in history.records() if content else history.events():
        if isinstance(record, Payload):
            # As text, because the reference covers the exact bytes, which a JSON tool would not keep.
            body = record.body.decode(errors="replace")
            file.write(line({"type": "payload", "case": row.id, "ref": record.ref, "json": body}))
        else:
            file.write(line({"type": "event", "case": row.id, **{name: getattr(record, name) for name in _FIELDS}}))
            done.events, head = done.events + 1, record.hash
    done.cases += 1
    return head


def verify_export(path: File, *, heads: GivenHeads = None, limit: int = LISTED) -> Verification:
    """Check an export's chains, payloads and seal. It needs no store and no domain."""
    lines, keys = (found for _, found in read_lines(path)), audit_keys()
    header = next(lines, {})
    if header.get("type") != "export":
        raise InvalidAnswer(f"{path} is not an export: it does not start with an export's header.")
    if header.get("format") != FORMAT:
        raise InvalidAnswer(f"{path} has format {header.get('format')!r:.20}, and this Firmloop reads {FORMAT}.")
    report = Verification(bool(keys), content=bool(header.get("content")))
    seal, rest = _Seal(header), list[dict[str, Any]]()
    with closing(load_heads(heads)) as kept:
        for case_id, group in groupby(lines, lambda found: found.get("case")):
            others = iter(group)
            first = next(others)
            if rest or not isinstance(case_id, str):
                rest = [*rest[:1], first, *islice(others, 1)]
                continue
            salt = str(first.get("salt") or "") if report.content else None
            inspection = Inspection(CaseState(case_id), salt, keys, kept.take(case_id))
            records = _records(others) if _is("case", first) else ()
            report.note(inspection.of_records(records), limit)
            report.count(inspection)
            seal.add(case_id, inspection.case.head)
        for finding in missing_cases(kept):
            report.note(finding, limit)
    if report.ok and (why := _seal_fault(seal, rest, keys, path)):
        report.note(Finding("", "export", why), limit)
    return report


def _records(lines: Iterator[dict[str, Any]]) -> Iterator[StoredEvent | Payload]:
    for found in lines:
        if _is("payload", found):
            yield Payload(found["ref"], found["json"].encode())
        elif _is("event", found):
            yield StoredEvent(*map(found.__getitem__, _FIELDS))
        else:
            raise ValueError


def _is(type_: str, found: dict[str, Any]) -> bool:
    """No field may be added, since no hash would cover it."""
    return found.get("type") == type_ and found.keys() == _LINES[type_]


def _seal_fault(seal: _Seal, rest: list[dict[str, Any]], keys: list[bytes], path: File) -> str | None:
    if len(rest) != 1 or not _is("end", rest[0]) or not isinstance(given := rest[0]["seal"], str):
        return "The export does not end with its seal: it was cut short or added to."
    if keys and not given.startswith(KEYED):
        return "The export's seal is not keyed: it was rewritten, or made without the key."
    if given not in map(seal.under, keys_for(given, keys, f"The seal of {path}")):
        return "The export does not match its seal: cases or events were removed, added or moved."
    return None
