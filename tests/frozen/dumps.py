"""The frozen stores, in a folder for each format."""

import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg

from tests.frozen.desk import AUDIT_KEYS

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


def restore(folder, prefix, store, monkeypatch):
    database = "sqlite" if store.startswith("sqlite") else "postgres"
    dump = (folder / f"{prefix}{database}.sql").read_text(encoding="utf-8")
    if database == "sqlite":
        with closing(sqlite3.connect(store.removeprefix("sqlite:///"))) as connection:
            connection.executescript(dump)
    else:
        with psycopg.connect(store) as connection:
            connection.execute(dump)
    monkeypatch.setenv("FIRMLOOP_AUDIT_KEY", AUDIT_KEYS[database])
