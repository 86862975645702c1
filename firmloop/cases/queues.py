"""A case's places among other cases: what it holds, what it queues for, and whose child it is.

They follow from its folded state. Each commit brings the ledger's rows into line with them.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from firmloop.cases.hashing import Ref, digest
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.children import Parent

CHILD_ID = re.compile(r"/~\w+\.")
"""What a child's id has between its parent's id and its own key. No other id may."""
CHILDREN = "children:"
"""Starts the name of the queue in which a parent waits for its children."""


class Queue(NamedTuple):
    name: str
    permits: int
    """How many cases may hold it at once."""


class ChildRow(NamedTuple):
    group: str
    position: int
    ended: bool


class Places(NamedTuple):
    holds: frozenset[tuple[str, int]] = frozenset()
    """The name of each queue that it holds a permit of, and that permit's number."""
    waits_in: Queue | None = None
    child: ChildRow | None = None


NO_PLACES = Places()


def group_id(parent_id: str, result: str) -> str:
    return f"{parent_id}/~{result}"


def child_id(parent_id: str, result: str, key: str) -> str:
    return f"{group_id(parent_id, result)}.{key}"


def turn_queue(parent: Parent) -> Queue:
    return Queue(f"turn:{group_id(parent.case, parent.result)}", parent.concurrency)


def exclusive_queue(case: CaseState, key: bytes) -> Queue:
    return Queue(f"exclusive:{digest([case.workflow.tenant, key.decode()])}", 1)


def places_of(case: CaseState, read: Callable[[Ref], bytes]) -> Places:
    workflow, parent = case.workflow, case.workflow.parent
    if not (parent or workflow.exclusive or workflow.awaited):
        return NO_PLACES
    holds = {(exclusive_queue(case, read(workflow.exclusive)).name, 0)} if workflow.exclusive else set()
    if parent and workflow.turn is not None:
        holds.add((turn_queue(parent).name, workflow.turn))
    child = ChildRow(group_id(parent.case, parent.result), parent.position, workflow.has_ended) if parent else None
    return Places(frozenset(holds), _queue_of(case, read), child)


def _queue_of(case: CaseState, read: Callable[[Ref], bytes]) -> Queue | None:
    workflow = case.workflow
    for awaited in workflow.awaited:
        if awaited.kind == "children":
            return Queue(CHILDREN + group_id(case.id, awaited.name), 1)
        if awaited.kind == "turn" and workflow.parent:
            return turn_queue(workflow.parent)
        if awaited.kind == "exclusive" and workflow.consent and (key := workflow.consent.snapshot.exclusive):
            return exclusive_queue(case, read(key))
    return None
