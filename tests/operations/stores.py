"""Filling a store, looking at all that it holds, and changing it behind the ledger's back."""

import io
import json
import subprocess
from pathlib import Path

from firmloop.cases.events import StoredEvent
from firmloop.cases.events.stored import link
from firmloop.cases.fold import fold
from firmloop.cases.hashing import canonical
from firmloop.cases.serialization import as_text
from firmloop.ledger import terms
from firmloop.ledger.commits import Commit, add_terms
from tests.support.refunds import ANN, BO, Ticket


def waiting(rt, case_id, **ticket):
    return rt.start(Ticket(**ticket), ANN, case_id=case_id)


def finished(rt, case_id, **ticket):
    return rt.approve(waiting(rt, case_id, **ticket).pending.id, BO)


def copy(rt, original, count):
    """More cases like a finished one, under new ids and with their chains linked afresh, far faster than by running."""
    ledger, stored = rt.ledger, rt.ledger.load(original, with_payloads=True)
    model = canonical(ledger.events(original))
    ids = [f"old-{number * 2654435761 % 2**32:08x}" for number in range(count)]
    with ledger.database.transaction() as connection:
        for case_id in ids:
            events, head = (
                [StoredEvent(**each) for each in json.loads(model.replace(original.encode(), case_id.encode()))],
                "",
            )
            for event in events:
                head = event.hash = link(case_id, head, event, ledger.audit_key)
            case, rows = fold(case_id, events), terms.all_effect_rows(case_id, events)
            ledger.commit(Commit(case, stored.salt, events, stored.payloads, None, None, (), rows), connection)
    return ids


def sql(rt, statement, *parameters):
    return rt.ledger.database.query(statement, *parameters)


def faults(report):
    assert report.ok == bool(report) == (not report.findings)
    return [(finding.case_id, finding.fault) for finding in report.findings]


def exported(rt, *case_ids, **options):
    rt.export(file := io.BytesIO(), *case_ids, **options)
    return [json.loads(line) for line in file.getvalue().splitlines()]


def everything(rt):
    """Every byte of a SQLite store's files; every value in every table of a PostgreSQL one."""
    if path := getattr(rt.ledger.database, "path", None):
        # Closing a file would drop this process's locks on it, so another process reads them.
        return subprocess.run(["cat", *Path(path).parent.glob(f"{path.name}*")], capture_output=True, check=True).stdout
    tables = sql(rt, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    values = [value for (table,) in tables for row in sql(rt, f"SELECT * FROM {table}") for value in row]
    return b"\n".join(value if isinstance(value, bytes) else str(value).encode() for value in values)


def rewrite(rt, case_id, change):
    """Replace a case's events with what `change` makes of them, and mend all else as well as one can with no key."""
    events, head = change(rt.ledger.events(case_id)), ""
    sql(rt, "DELETE FROM firmloop_events WHERE case_id = ?", case_id)
    for event in events:
        keeps_its_hash = event.hash == link(case_id, head, event, rt.ledger.audit_key)
        head = event.hash = event.hash if keeps_its_hash else link(case_id, head, event, None)
        texts = [canonical(each).decode() for each in (event.data, event.content)]
        row = [case_id, event.seq, event.at, event.decision, event.kind, event.actor, *texts, event.hash]
        sql(rt, "INSERT INTO firmloop_events VALUES (?,?,?,?,?,?,?,?,?)", *row)
    case = fold(case_id, events)
    changed = [case.seq, str(case.workflow.shown_status), events[-1].at]
    sql(rt, "UPDATE firmloop_cases SET seq = ?, status = ?, changed_at = ? WHERE id = ?", *changed, case_id)
    sql(rt, "UPDATE firmloop_states SET state = ? WHERE case_id = ?", as_text(case), case_id)
    sql(rt, "DELETE FROM firmloop_terms WHERE case_id = ?", case_id)
    rt.ledger.write([add_terms(case_id, [*terms.case_rows(case), *terms.all_effect_rows(case_id, events)])])
