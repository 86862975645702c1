"""What the store keeps for agents, and for other graphs that hold cases."""

import hashlib
import json
import re
import secrets
from collections.abc import Mapping

from firmloop.cases.events import Kind
from firmloop.cases.sessions import CaseState, Status
from firmloop.ledger import states
from firmloop.ledger.ledger import Ledger

_GATED_CALL = re.compile("call-[0-9a-f]{48}")


def shared_secret(ledger: Ledger, name: str) -> str:
    """Return the store's secret of this name. The first process to ask for it makes it."""
    read = "SELECT secret FROM firmloop_secrets WHERE name = ?"
    while not (rows := ledger.database.query(read, name)):
        made = secrets.token_hex(32)
        ledger.database.query("INSERT INTO firmloop_secrets VALUES (?, ?) ON CONFLICT DO NOTHING", name, made)
    return str(rows[0][0])


def cases_between(
    ledger: Ledger,
    first_id: str,
    last_id: str,
    status: Status | None = None,
    but: str = "",
    loaded: Mapping[str, CaseState] = {},
) -> list[CaseState]:
    """Return the cases whose ids lie in a range, oldest first, without the case `but`.

    Those in `loaded` are read again only if they have moved on.
    """
    condition, values = (" AND status = ?", [str(status)]) if status else ("", [])
    where = f"id BETWEEN ? AND ? AND id <> ?{condition} ORDER BY started_at, id"
    if not loaded:
        return states.load_where(ledger.database, where, first_id, last_id, but, *values)
    rows = ledger.database.query(f"SELECT id, seq FROM firmloop_cases WHERE {where}", first_id, last_id, but, *values)
    moved = [case_id for case_id, seq in rows if case_id not in loaded or loaded[case_id].seq != seq]
    found = {**loaded, **{case.id: case for case in states.load(ledger.database, moved)}}
    return [found[case_id] for case_id, _ in rows if case_id in found]


def note_paused_thread(ledger: Ledger, case_id: str, thread_id: str, owner: str | None) -> None:
    ledger.database.query(
        "INSERT INTO firmloop_paused_threads VALUES (?, ?, ?) ON CONFLICT DO NOTHING", case_id, thread_id, owner
    )


def paused_threads(ledger: Ledger, case_id: str) -> list[tuple[str, str | None]]:
    """Return each thread that has paused for a case, with its owner if it is on a server."""
    rows = ledger.database.query("SELECT thread_id, owner FROM firmloop_paused_threads WHERE case_id = ?", case_id)
    return [(thread_id, owner) for thread_id, owner in rows]


def cases_of_thread(ledger: Ledger, thread_id: str) -> list[str]:
    rows = ledger.database.query("SELECT case_id FROM firmloop_paused_threads WHERE thread_id = ?", thread_id)
    return [case_id for (case_id,) in rows]


def forget_paused_threads(ledger: Ledger, case_id: str) -> None:
    ledger.database.query("DELETE FROM firmloop_paused_threads WHERE case_id = ?", case_id)


def note_speaker(ledger: Ledger, tenant: str | None, thread_id: str, name: str) -> None:
    sql = "INSERT INTO firmloop_speakers VALUES (?, ?) ON CONFLICT DO NOTHING"
    ledger.database.query(sql, _thread_key(tenant, thread_id), name)


def speaker_names(ledger: Ledger, tenant: str | None, thread_id: str) -> list[str]:
    rows = ledger.database.query("SELECT name FROM firmloop_speakers WHERE thread = ?", _thread_key(tenant, thread_id))
    return [name for (name,) in rows]


def forget_speakers(ledger: Ledger, tenant: str | None, thread_id: str) -> None:
    ledger.database.query("DELETE FROM firmloop_speakers WHERE thread = ?", _thread_key(tenant, thread_id))


def _thread_key(tenant: str | None, thread_id: str) -> str:
    return hashlib.sha256(json.dumps([tenant, thread_id]).encode()).hexdigest()


def waiting_threads(ledger: Ledger, case: CaseState) -> list[str]:
    """Return the threads of agents and other graphs that have paused for a case."""
    if not _GATED_CALL.fullmatch(case.id):
        return sorted(thread_id for thread_id, _ in paused_threads(ledger, case.id))
    # A gated call's task names its thread, which saves each call a write.
    has_paused = ledger.events(case.id, [Kind.REQUESTED, Kind.WAITING], limit=1)
    bodies = ledger.payloads([(case.id, case.domain.results["task"].value)]).values() if has_paused else ()
    return [task["thread"] for task in map(json.loads, bodies) if isinstance(task, dict) and "thread" in task]
