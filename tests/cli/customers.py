"""A small database for datafix to change."""

import sqlite3
from contextlib import closing

RENAME = "UPDATE Customer SET Country = 'United States' WHERE Country = 'USA'"


class Customers:
    def __init__(self, path):
        self.path = path
        self.run("CREATE TABLE Customer (Id INTEGER PRIMARY KEY, Country TEXT, Visits INTEGER DEFAULT 0)")
        self.run("INSERT INTO Customer (Country) VALUES ('USA'), ('USA'), ('Chile')")

    def run(self, sql):
        with closing(sqlite3.connect(self.path, isolation_level=None)) as db:
            return db.execute(sql).fetchall()

    @property
    def countries(self):
        return [country for (country,) in self.run("SELECT Country FROM Customer ORDER BY Id")]
