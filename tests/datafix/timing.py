"""Times whole cases on a 1 GB database, which it makes in a temporary folder: python -m tests.datafix.timing"""

import os
import tempfile
import time
from pathlib import Path

from firmloop import Actor, Runtime
from firmloop.domains.datafix import datafix
from tests.datafix.database import Database, numbers

CONDITIONS = {"1 row": "id = 1234567", "100,000 adjacent rows": "id <= 100000", "100,000 scattered rows": "id % 20 = 0"}


def main(folder):
    db = Database(folder / "large.db")
    db.run(f"""
        CREATE TABLE t (id INTEGER PRIMARY KEY, email TEXT UNIQUE, n, body);
        {numbers(2_000_000)} INSERT INTO t SELECT i, printf('%08d@example.com', i), 0, printf('%.460c', 'x') FROM n;
    """)
    os.sync()
    os.environ["FIRMLOOP_DATAFIX_DB"] = str(db.path)
    print(f"{db.path.stat().st_size / 1e9:.2f} GB")
    with Runtime(datafix, store=f"sqlite:///{folder / 'firmloop.db'}") as rt:
        for name, condition in CONDITIONS.items():
            began = time.perf_counter()
            case = rt.start({"sql": f"UPDATE t SET n = n + 1 WHERE {condition}"}, by=Actor("ann"))
            shown = time.perf_counter()
            approver = Actor("ann") if name == "1 row" else Actor("bo", roles={"dba"})
            case = rt.approve(case.pending.id, by=approver)
            assert case.status == "completed", case.reason
            print(
                f"{name}: start {shown - began:.2f} s, approve {time.perf_counter() - shown:.2f} s, "
                f"diff {len(case.results['diff'].stored) / 1000:.0f} kB"
            )
    assert db.column("SELECT sum(n) FROM t") == [200_001]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
