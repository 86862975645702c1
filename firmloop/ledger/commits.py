"""One commit as SQL: a step's events, with the folded state, the inbox, the timer, budgets and the outbox."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from firmloop.cases.events import Kind, StoredEvent
from firmloop.cases.events.kinds import ANSWER_KINDS
from firmloop.cases.hashing import Ref, canonical
from firmloop.cases.people import Actor
from firmloop.cases.queues import NO_PLACES, Places
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.state.calls import Draw
from firmloop.cases.suspensions import Send
from firmloop.cases.tenants import tenant_prefix
from firmloop.cases.time import Instant
from firmloop.ledger import queues, states, terms
from firmloop.ledger.database import Statement, values
from firmloop.ledger.suspensions import unless_suspended

REOPENING = (Kind.RETRIED, Kind.REVISION_REQUESTED)
_UNLESS_STORED = "ON CONFLICT DO NOTHING"
_MILLION = 1_000_000
_LEAVE_INBOX = {*ANSWER_KINDS, Kind.WITHDRAWN, Kind.EXPIRED, Kind.REASSIGNED, Kind.RETRACTED, Kind.ESCALATED}
_ADD_READERS = {Kind.STARTED, Kind.REQUESTED, Kind.REASSIGNED, Kind.ESCALATED}


@dataclass(frozen=True, slots=True)
class Commit:
    case: CaseState
    """The case after the events."""
    salt: str
    events: Sequence[StoredEvent]
    payloads: Mapping[Ref, bytes]
    due_at: Instant | None
    overdue_at: Instant | None
    draws: Sequence[Draw] = ()
    term_rows: Collection[terms.TermRow] = ()
    """Those of its effects, and of a new title and labels."""
    references: Collection[tuple[str, str]] = ()
    """What a confirmation can now find the case by, and the role that may send it."""
    places: tuple[Places, Places] = (NO_PLACES, NO_PLACES)
    """The case's places among other cases, before and after the events."""
    send: Send | None = None
    """The effect that it claims or sends again. A suspension of that makes the commit fail."""
    payloads_are_new: bool = False
    """None of them is stored yet, which spares the database a check and a record in its log."""


def statements(commit: Commit) -> list[Statement]:
    case, events = commit.case, commit.events
    rows = [
        (
            case.id,
            each.seq,
            each.at,
            each.decision,
            str(each.kind),
            each.actor,
            _text(each.data),
            _text(each.content),
            each.hash,
        )
        for each in events
    ]
    # The events go first: a writer that lost the race stops at their key, and so no row is quoted in a server's log.
    found = [_insert("firmloop_events", rows), _swap(commit), *states.statements(case, events[0].seq - 1)]
    if commit.payloads:
        payloads = [(case.id, ref, body) for ref, body in commit.payloads.items()]
        found.append(_insert("firmloop_payloads", payloads, "" if commit.payloads_are_new else _UNLESS_STORED))
    if commit.places != (NO_PLACES, NO_PLACES):
        child = commit.places[0].child
        reopens = bool(child and child.ended and any(event.kind in REOPENING for event in events))
        found += queues.statements(case.id, *commit.places, events[-1].at, reopens=reopens)
    if commit.references:
        references = [(case.id, *row) for row in sorted(commit.references)]
        found.append(_insert("firmloop_references", references, _UNLESS_STORED))
    if any(event.kind in _ADD_READERS for event in events):
        found.append(_insert("firmloop_readers", [(case.id, *row) for row in reader_rows(case)], _UNLESS_STORED))
    return [
        *found,
        *_terms(commit),
        *_inbox(case, events),
        *_draws(commit.draws, case.workflow.tenant),
        _outbox(case, events),
    ]


def _text(data: Any) -> str:
    return canonical(data).decode()


def _insert(table: str, rows: Sequence[Sequence[Any]], conflict: str = "") -> Statement:
    return f"INSERT INTO {table} VALUES {values(rows)} {conflict}", [each for row in rows for each in row]


def _swap(commit: Commit) -> Statement:
    case, workflow, expected = commit.case, commit.case.workflow, commit.events[0].seq - 1
    # As with the swap below, a suspension writes NULL.
    shown = str(workflow.shown_status)
    status, status_values = unless_suspended(commit.send, shown) if commit.send else ("?", [shown])
    changing = [case.seq, *status_values, commit.events[-1].at, commit.due_at, commit.overdue_at, workflow.code]
    if not expected:
        columns = "seq, status, changed_at, due_at, overdue_at, code, id, domain, started_at, salt, tenant"
        fixed = [case.id, workflow.domain, workflow.started_at, commit.salt, workflow.tenant or ""]
        rest = ", ?" * (columns.count(",") - 1)
        return f"INSERT INTO firmloop_cases ({columns}) VALUES (?, {status}{rest})", [*changing, *fixed]
    paused = "" if workflow.status == Status.RUNNING else ", pickups = 0"
    # Losing the compare-and-swap writes NULL, which the column refuses, and that undoes the whole commit.
    return (
        f"UPDATE firmloop_cases SET seq = CASE WHEN seq = ? THEN ? END, status = {status}, changed_at = ?, due_at = ?, "
        f"overdue_at = ?, code = ?{paused} WHERE id = ?",
        [expected, *changing, case.id],
    )


def _terms(commit: Commit) -> list[Statement]:
    case, first = commit.case, commit.events[0].seq
    rows = [*commit.term_rows, *(terms.case_rows(case) if first == 1 else ())]
    found = [add_terms(case.id, rows)] if rows else []
    if first > 1 and case.workflow.labelled and case.workflow.labelled[0] >= first:
        found.append(delete_label_terms(case.id, first))
    return found


def add_terms(case_id: str, rows: Iterable[terms.TermRow]) -> Statement:
    return _insert("firmloop_terms", [(case_id, *row) for row in rows])


def delete_label_terms(case_id: str, before_seq: int) -> Statement:
    condition, value = terms.FROM_LABELS
    return f"DELETE FROM firmloop_terms WHERE case_id = ? AND seq < ? AND {condition}", [case_id, before_seq, value]


def _inbox(case: CaseState, events: Sequence[StoredEvent]) -> list[Statement]:
    kinds, request = {event.kind for event in events}, case.workflow.request
    leaves = not kinds.isdisjoint(_LEAVE_INBOX)
    found: list[Statement] = [("DELETE FROM firmloop_inbox WHERE case_id = ?", [case.id])] if leaves else []
    if request is not None and (leaves or Kind.REQUESTED in kinds):
        found.append(_insert("firmloop_inbox", [(case.id, case.seq, *row) for row in inbox_rows(case)]))
    return found


def inbox_rows(case: CaseState) -> list[tuple[str, Instant, str, str, int, str]]:
    if (request := case.workflow.request) is None:
        return []
    audiences = audience_keys(request.audience.users, request.audience.roles, case.workflow.tenant)
    cost = sort_cost(request.snapshot.cost) if request.snapshot else 0
    hidden = "".join(
        f"\n{name}\n" for name in sorted({*request.audience.shown().excluded, *request.approvers, *request.relieved})
    )
    return [(each, request.expires_at or 0, case.workflow.domain, request.kind, cost, hidden) for each in audiences]


def sort_cost(cost: Decimal) -> int:
    return millionths(min(cost, Decimal(10**12)))


def reader_rows(case: CaseState) -> list[tuple[str, Instant]]:
    workflow = case.workflow
    readers = audience_keys(workflow.readers.users, workflow.readers.roles, workflow.tenant)
    return [(each, workflow.started_at) for each in readers]


def audience_keys(users: Sequence[str], roles: Sequence[str], tenant: str | None) -> list[str]:
    prefix = tenant_prefix(tenant)
    return [*(f"{prefix}user:{user}" for user in users), *(f"{prefix}role:{role}" for role in roles)]


def keys_of(actor: Actor) -> list[str]:
    """List the keys under which the inbox and the readers' table hold an actor's cases."""
    return audience_keys([actor.key, *sorted(actor.aliases)], sorted(actor.roles), actor.tenant)


def millionths(amount: Decimal) -> int:
    return int(math.copysign(1, amount)) * math.ceil(abs(amount) * _MILLION)


def ceiling(limit: Decimal | None) -> int:
    return 2**62 if limit is None else millionths(limit)


def _draws(draws: Sequence[Draw], tenant: str | None) -> list[Statement]:
    found: list[Statement] = []
    for counter in sorted({draw.counter for draw in draws}):
        same = [draw for draw in draws if draw.counter == counter]
        amount, limit = sum(millionths(draw.amount) for draw in same), same[-1].limit
        most = ceiling(limit)
        # As with the swap, overdrawing writes NULL.
        found.append(
            (
                "INSERT INTO firmloop_counters AS counter VALUES (?, ?) ON CONFLICT (name) DO UPDATE "
                "SET drawn = CASE WHEN counter.drawn + excluded.drawn <= ? THEN counter.drawn + excluded.drawn END",
                [tenant_prefix(tenant) + counter, amount if amount <= most else None, most],
            )
        )
    return found


def _outbox(case: CaseState, events: Sequence[StoredEvent]) -> Statement:
    rows = [(event.seq, str(event.kind)) for event in events]
    return (
        "INSERT INTO firmloop_outbox (subscriber, case_id, seq, kind, due_at) SELECT subscriber, ?, column1, kind, ? "
        f"FROM firmloop_subscriptions JOIN (VALUES {values(rows)}) AS recorded ON column2 = kind",
        [case.id, events[-1].at, *(each for row in rows for each in row)],
    )
