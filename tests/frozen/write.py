"""Write the frozen stores: `python -m tests.frozen.write`.

They go in the folder of today's format. Once a format is released its dumps never change.
"""

import os
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path

from firmloop import NotPerformed
from firmloop.ledger.stores import FORMAT
from tests.frozen import payables
from tests.frozen.desk import ANN, AUDIT_KEYS, BO, OPS, QUESTIONS, REFUSED, Claim, Desk
from tests.support.postgres import Postgres


class Died(BaseException):
    """Leaves the ledger as a killed worker would."""


def fill(store):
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


def write_sqlite(folder, prefix, fill):
    os.environ["FIRMLOOP_AUDIT_KEY"] = AUDIT_KEYS["sqlite"]
    with tempfile.TemporaryDirectory() as scratch:
        store = f"sqlite:///{scratch}/frozen.db"
        fill(store)
        with closing(sqlite3.connect(f"{scratch}/frozen.db")) as connection:
            (folder / f"{prefix}sqlite.sql").write_text("\n".join(connection.iterdump()) + "\n", encoding="utf-8")
        if not prefix:
            with Desk().runtime(store) as rt, (folder / "export.jsonl").open("wb") as file:
                rt.export(file, "completed", "erased", "pruned")


def write_postgres(folder, prefix, fill):
    os.environ["FIRMLOOP_AUDIT_KEY"] = AUDIT_KEYS["postgres"]
    with Postgres() as server, server.database() as url:
        fill(url)
        program = Path(server.process.args[0]).with_name("pg_dump")
        command = [program, "--inserts", "--no-owner", "--no-privileges", "--encoding=UTF8", url]
        dump = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    # Settings and psql's own commands differ between versions of PostgreSQL.
    kept = [line for line in dump.split("\n") if not line.startswith(("--", "SET ", "SELECT pg_", "\\"))]
    (folder / f"{prefix}postgres.sql").write_text(re.sub(r";\n+", ";\n", "\n".join(kept).lstrip()), encoding="utf-8")


if __name__ == "__main__":
    target = Path(__file__).parent / f"format-{FORMAT}"
    target.mkdir(exist_ok=True)
    for write in (write_sqlite, write_postgres):
        write(target, "", fill)
        write(target, "payables-", payables.fill)
