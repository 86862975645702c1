"""Write the frozen stores: `python -m tests.frozen.write`.

Once a format is released its dumps never change. For a new format, pass a new folder: `python -m tests.frozen.write 2`.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path

from firmloop import NotPerformed
from tests.frozen.desk import ANN, AUDIT_KEYS, BO, OPS, QUESTIONS, REFUSED, Claim, Desk
from tests.support.postgres import Postgres


class Died(BaseException):
    """Leaves the ledger as a killed worker would."""


def fill(store, database):
    os.environ["FIRMLOOP_AUDIT_KEY"] = AUDIT_KEYS[database]
    desk = Desk()
    with desk.runtime(store) as rt:

        def start(case_id, domain="payments", troubles=(), **task):
            desk.troubles.update({(case_id, tool): trouble for tool, trouble in dict(troubles).items()})
            return rt.start(Claim(**task), ANN, case_id=case_id, domain=domain)

        def approved(*arguments, **options):
            return rt.approve(start(*arguments, **options).pending.id, BO)

        approved("pruned")
        start("escalated")
        desk.now += timedelta(days=2)
        rt.tick()
        rt.prune(timedelta(days=1), OPS)
        rt.erase(approved("erased").id, by=OPS)
        approved("completed")

        start("approval")
        approved("half-approved", quorum=2)
        for type_ in QUESTIONS:
            start(f"question-{type_}", asks=type_)
        start("correction", amount=500)
        start("choice", "routes")
        rt.send(start("conversation", "chat").id, "first", ANN)
        start("lookup-retry", troubles={"read_limit": OSError("down")})
        approved("effect-retry", troubles={"pay": NotPerformed("busy")})
        approved("resolution", troubles={"pay": TimeoutError()})
        approved("resend", "resent", troubles={"pay": TimeoutError()})
        rt.cancel(approved("compensation", troubles={"mail": REFUSED}).id, ANN)
        rt.reject(start("blocked").pending.id, BO, reason="Not yet")
        start("failed", troubles={"read_limit": REFUSED})
        with suppress(Died):
            start("died-drafting", troubles={"draft": Died()})
        with suppress(Died):
            approved("died-paying", "resent", troubles={"pay": Died()})


def write_sqlite(folder):
    with tempfile.TemporaryDirectory() as scratch:
        store = f"sqlite:///{scratch}/frozen.db"
        fill(store, "sqlite")
        with closing(sqlite3.connect(f"{scratch}/frozen.db")) as connection:
            (folder / "sqlite.sql").write_text("\n".join(connection.iterdump()) + "\n", encoding="utf-8")
        with Desk().runtime(store) as rt, (folder / "export.jsonl").open("wb") as file:
            rt.export(file, "completed", "erased", "pruned")


def write_postgres(folder):
    with Postgres() as server, server.database() as url:
        fill(url, "postgres")
        program = Path(server.process.args[0]).with_name("pg_dump")
        command = [program, "--inserts", "--no-owner", "--no-privileges", "--encoding=UTF8", url]
        dump = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    # Settings and psql's own commands differ between versions of PostgreSQL.
    kept = [line for line in dump.split("\n") if line and not line.startswith(("--", "SET ", "SELECT pg_", "\\"))]
    (folder / "postgres.sql").write_text("\n".join(kept) + "\n", encoding="utf-8")


if __name__ == "__main__":
    target = Path(__file__).parent / f"format-{sys.argv[1] if sys.argv[1:] else 1}"
    target.mkdir(exist_ok=True)
    write_sqlite(target)
    write_postgres(target)
