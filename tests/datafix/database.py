"""The user's database, as another program sees it."""

import sqlite3
from contextlib import closing

SHOP = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT NOT NULL, country TEXT, credit INTEGER DEFAULT 0);
CREATE TABLE invoice (id INTEGER PRIMARY KEY, customer REFERENCES customer, total REAL);
INSERT INTO customer (name, country) VALUES ('Ada', 'USA'), ('Bao', 'USA'), ('Cy', 'Chile');
INSERT INTO invoice VALUES (1, 1, 9.5);
"""


def numbers(count):
    return f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})"


class Database:
    def __init__(self, path):
        self.path = path

    def connect(self):
        connection = sqlite3.connect(self.path, isolation_level=None)
        connection.execute("PRAGMA synchronous = OFF")
        return closing(connection)

    def run(self, script):
        with self.connect() as connection:
            connection.executescript(script)

    def column(self, query):
        with self.connect() as connection:
            return [row[0] for row in connection.execute(query)]

    def files(self):
        return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in self.path.parent.iterdir()}
