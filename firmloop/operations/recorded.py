"""A case as it stood at some point of its record, in the form that the Policy reads."""

import asyncio
import inspect
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from firmloop.cases.errors import Invalid, Problem
from firmloop.cases.events import Kind, Ref, StoredEvent, reference
from firmloop.cases.fold import apply
from firmloop.cases.sessions import CaseState
from firmloop.cases.values import Limits
from firmloop.ledger.payloads import ERASED
from firmloop.operations.trails import Trail
from firmloop.tools.adapter import Adapter


class Recorded:
    """`CaseContext` that write nothing."""

    def __init__(self, trail: Trail, store_id: str) -> None:
        self.case, self.store_id, self.limits = CaseState(trail.row.id), store_id, Limits()
        self.now = self.leased_until = 0
        self._trail, self._past, self._kept = trail, list[StoredEvent](), dict[Ref, bytes]()

    def take(self, entry: StoredEvent) -> None:
        apply(self.case, entry)
        self._past.append(entry)
        self._kept.clear()

    def read(self, ref: Ref) -> bytes:
        return self._kept.get(ref) or self._trail.read(ref) or ERASED

    def put_payload(self, body: bytes) -> Ref:
        ref = reference(self._trail.row.salt, body)
        self._kept[ref] = body
        return ref

    def entries(self, kinds: Collection[Kind], since: int = 0) -> list[StoredEvent]:
        return [entry for entry in self._past[max(since - 1, 0) :] if entry.kind in kinds]

    def before_user_code(self) -> None:
        pass


def verdict(adapter: Adapter, context: Recorded, tool: str, given: Collection[str]) -> str:
    """What a validator that needs no model says of the recorded values."""
    try:
        found: Any = adapter.bind(context, tool, given, {})()
        if inspect.iscoroutine(found):
            with ThreadPoolExecutor(1) as thread:  # The caller's thread may have an event loop running.
                found = thread.submit(asyncio.run, found).result()
        fixes = [each.fix for each in ([found] if isinstance(found, Problem) else found or ())]
    except Invalid as error:
        fixes = [each.fix for each in error.problems]
    except Exception as error:
        return f"raises {type(error).__name__}"
    return finds(fixes)


def finds(fixes: Collection[str]) -> str:
    return f"finds a problem ({', '.join(sorted(set(fixes)))})" if fixes else "finds no problem"
