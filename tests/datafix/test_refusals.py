"""What does not get through, and what is said about it."""

import pytest

from firmloop.domains.datafix.errors import BadStatement, Unavailable
from firmloop.domains.datafix.operations import commit_if_same, dry_run
from firmloop.domains.datafix.values import Statement
from tests.datafix.database import numbers

FIX = "UPDATE customer SET name = 'a;  --b' WHERE id = 3"


def refusal(db, sql, kind=BadStatement):
    files = db.files()
    with pytest.raises(kind) as caught:
        dry_run(Statement(sql=sql))
    assert db.files() == files
    return str(caught.value)


@pytest.mark.parametrize(
    "typed",
    [
        f"{FIX};",
        f" ;{FIX} ; ;\r\n",
        f"\ufeff-- it's a fix; really\r\n{FIX}; -- done; DROP TABLE invoice",
        f"/* DELETE; */ {FIX} /* open",
        f"```sql\n{FIX};\n```\n",
        f"```SQLite\r\n{FIX}\r\n```",
        f"```{FIX}```",
        FIX.replace(" WHERE", " -- one row\rWHERE"),
        FIX.replace("UPDATE ", "update\xa0"),
    ],
)
def test_sql_works_as_people_and_models_write_it(shop, typed):
    assert [row.after["name"] for row in dry_run(Statement(sql=typed)).rows] == ["a;  --b"]


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT * FROM customer", "not SELECT"),
        ("WITH c AS (SELECT 1) SELECT * FROM c", "not a query"),
        ("DROP TABLE invoice", "not DROP"),
        ("CREATE TABLE copy AS SELECT * FROM invoice", "not CREATE"),
        ("ALTER TABLE invoice ADD note", "not ALTER"),
        ("PRAGMA foreign_keys = OFF", "not PRAGMA"),
        ("ATTACH '{folder}/other.db' AS other", "not ATTACH"),
        ("VACUUM INTO '{folder}/other.db'", "not VACUUM"),
        ("COMMIT", "not COMMIT"),
        ("ANALYZE", "not ANALYZE"),
        ("EXPLAIN DELETE FROM invoice", "not EXPLAIN"),
        ("DELETE FROM invoice; DELETE FROM customer", "more than one statement"),
        ("BEGIN; DELETE FROM invoice; COMMIT;", "more than one statement"),
        ("-- nothing\n;", "no statement"),
        ("DELETE FROM invoice\0 WHERE 0", "NUL"),
        ("DELETE FROM invoice WHERE (SELECT count(*) FROM pragma_optimize) = 0", "not a PRAGMA"),
        ("UPDATE invoice SET total = load_extension('x')", "load_extension"),
        ("UPDATE sqlite_master SET sql = ''", "sqlite_master"),
        ("UPDATE customer SET contry = 'x'", "no such column: contry"),
        ("UPDATE customer name = 'x'", "syntax error"),
        ("UPDATE customer SET name = 'x", "unrecognized token"),
        ("UPDATE customer SET name = ?", "bindings"),
        ("UPDATE OR ROLLBACK customer SET name = NULL", "NOT NULL constraint failed: customer.name"),
        ("UPDATE OR FAIL customer SET name = nullif('x' || id, 'x2')", "NOT NULL constraint failed"),
        ("DELETE FROM customer", "invoice(customer) references customer"),
        ("DELETE FROM customer WHERE id = 99", "changes no rows"),
        ("UPDATE customer SET name = name", "changes no rows"),
        ("UPDATE customer SET credit = random() % 1 + 1", "the statement calls random()"),
        ("UPDATE customer SET name = hex(RandomBlob(4))", "the statement calls randomblob()"),
        ("UPDATE customer SET name = current_date", "the statement reads the current time with CURRENT_DATE"),
        ("UPDATE customer SET name = date('N' || 'ow')", "current time with date()"),
        ("UPDATE customer SET name = strftime('%Y')", "current time with strftime()"),
        ("DELETE FROM invoice WHERE julianday() > 0", "current time with julianday()"),
        ("UPDATE customer SET credit = total_changes() + 1", "two runs"),
    ],
)
def test_a_bad_statement_is_refused_with_its_cause(shop, sql, cause):
    assert cause in refusal(shop, sql.format(folder=shop.path.parent))


@pytest.mark.parametrize(
    ("schema", "sql", "cause"),
    [
        ("CREATE TABLE t (v, at DEFAULT CURRENT_TIMESTAMP)", "INSERT INTO t (v) VALUES (1)", "a column's default"),
        ("CREATE TABLE t (v DEFAULT (randomblob(4)))", "INSERT INTO t DEFAULT VALUES", "a column's default"),
        (
            "CREATE TABLE t (v); CREATE TRIGGER stamp AFTER INSERT ON t BEGIN UPDATE t SET v = datetime('now'); END",
            "INSERT INTO t VALUES (1)",
            "trigger stamp reads the current time",
        ),
        (
            "CREATE TABLE t (v); CREATE TRIGGER no BEFORE INSERT ON t BEGIN SELECT RAISE(ROLLBACK, 'closed'); END",
            "INSERT INTO t VALUES (1)",
            "closed",
        ),
        (
            "CREATE TABLE t (v); INSERT INTO t (rowid) VALUES (9223372036854775807)",
            "INSERT INTO t VALUES (1)",
            "two runs",
        ),
        ("CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT)", "DELETE FROM sqlite_sequence", "internal"),
        ("CREATE VIRTUAL TABLE t USING fts5(v)", "DELETE FROM t_data", "internal"),
        ("CREATE VIRTUAL TABLE t USING fts5(v, content='')", "INSERT INTO t VALUES ('a')", "search index"),
        ("CREATE TABLE t (rowid, oid, _rowid_)", "INSERT INTO t VALUES (1, 2, 3)", "told apart"),
        ("CREATE TABLE t (k TEXT PRIMARY KEY)", "UPDATE t SET rowid = 7, k = 'b'", "rowid of t"),
    ],
)
def test_what_the_schema_makes_unshowable_is_refused(db, schema, sql, cause):
    db.run(schema)
    assert cause in refusal(db, sql)


def test_a_deferred_foreign_key_is_checked_without_a_commit_and_old_orphans_are_no_obstacle(db):
    db.run("""
        CREATE TABLE parent (id INTEGER PRIMARY KEY);
        CREATE TABLE child (parent REFERENCES parent DEFERRABLE INITIALLY DEFERRED);
        INSERT INTO parent VALUES (1), (2); INSERT INTO child VALUES (1), (404);
    """)
    assert "child(parent) references parent" in refusal(db, "DELETE FROM parent WHERE id = 1")
    assert "FOREIGN KEY" in refusal(db, "INSERT INTO child VALUES (3)")
    assert dry_run(Statement(sql="DELETE FROM parent WHERE id = 2")).changed == 1


def test_a_statement_that_never_ends_is_stopped(shop, monkeypatch):
    monkeypatch.setenv("FIRMLOOP_DATAFIX_SECONDS", "0.2")
    assert "limit of 0.2 seconds" in refusal(shop, f"{numbers('9e999')} DELETE FROM invoice WHERE id IN n")


def test_too_many_rows_are_refused(shop):
    sql = f"{numbers(250_001)} INSERT OR IGNORE INTO invoice (total) SELECT i FROM n"
    assert "limit of 250,000 rows" in refusal(shop, sql)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no such file"), (b"", "has no tables"), (b"id,name\n1,Ada\n" * 20, "not a SQLite database")],
)
def test_a_file_that_is_no_database_is_named_and_left_alone(db, content, cause):
    if content is not None:
        db.path.write_bytes(content)
    message = refusal(db, FIX, Unavailable)
    assert cause in message
    assert str(db.path) in message


@pytest.mark.parametrize(
    ("name", "value"),
    [("FIRMLOOP_DATAFIX_DB", ""), ("FIRMLOOP_DATAFIX_SECONDS", "soon"), ("FIRMLOOP_DATAFIX_SECONDS", "0")],
)
def test_a_wrong_setting_is_named(shop, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert name in refusal(shop, FIX, Unavailable)


def test_a_reader_that_holds_up_the_commit_leaves_the_database_unchanged(shop, monkeypatch):
    monkeypatch.setenv("FIRMLOOP_DATAFIX_SECONDS", "0.2")
    statement = Statement(sql=FIX)
    with shop.connect() as reader:
        reader.executescript("BEGIN; SELECT * FROM customer")
        diff = dry_run(statement)
        with pytest.raises(Unavailable, match="locked"):
            commit_if_same(statement, diff)
    assert shop.column("SELECT name FROM customer WHERE id = 3") == ["Cy"]


def test_a_change_to_a_row_outside_the_sample_stops_the_commit(shop, monkeypatch):
    monkeypatch.setattr("firmloop.domains.datafix.display.SHOWN_ROWS", 200)
    shop.run(f"{numbers(500)} INSERT INTO customer (name) SELECT i FROM n")
    statement = Statement(sql="UPDATE customer SET credit = 1")
    diff = dry_run(statement)
    shop.run("UPDATE customer SET credit = 7 WHERE id = 400")
    with pytest.raises(BadStatement, match="rows changed"):
        commit_if_same(statement, diff)
    assert shop.column("SELECT sum(credit) FROM customer") == [7]
