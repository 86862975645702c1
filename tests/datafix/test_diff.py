"""The diff says what the statement does."""

import pytest

from firmloop.domains.datafix.display import preview
from firmloop.domains.datafix.operations import commit_if_same, dry_run
from firmloop.domains.datafix.values import Counts, Statement
from tests.datafix.database import numbers


def applied(sql, **more):
    statement = Statement(sql=sql, **more)
    diff = dry_run(statement)
    commit_if_same(statement, diff)
    return diff


def changes(diff):
    def values(row):
        return row and tuple(row.values())

    return [(row.table, values(row.before), values(row.after)) for row in diff.rows]


def test_only_rows_that_really_change_are_shown(shop):
    diff = applied("UPDATE customer SET country = 'USA' RETURNING *")
    assert changes(diff) == [("customer", (3, "Cy", "Chile", 0), (3, "Cy", "USA", 0))]
    assert diff.rows[0].key == {"id": 3}
    assert shop.column("SELECT DISTINCT country FROM customer") == ["USA"]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_dry_run_never_writes_to_the_file(shop, journal):
    shop.run(f"PRAGMA journal_mode = {journal}")
    files = shop.files()
    diff = dry_run(Statement(sql=f"{numbers(2000)} INSERT INTO customer (name) SELECT zeroblob(4000) FROM n"))
    assert diff.changed == 2000
    assert shop.files() == files


def test_applying_adds_nothing_to_the_schema(shop):
    schema = shop.column("SELECT sql FROM sqlite_master"), shop.column("PRAGMA schema_version")
    applied("DELETE FROM invoice")
    assert (shop.column("SELECT sql FROM sqlite_master"), shop.column("PRAGMA schema_version")) == schema
    assert list(shop.files()) == [shop.path.name]


def test_triggers_and_cascades_are_in_the_diff(db):
    db.run("""
        CREATE TABLE a (id INTEGER PRIMARY KEY);
        CREATE TABLE b (id INTEGER PRIMARY KEY, a REFERENCES a ON DELETE CASCADE);
        CREATE TABLE c (b REFERENCES b ON DELETE SET NULL);
        CREATE TABLE log (note);
        CREATE TRIGGER noted AFTER DELETE ON b BEGIN INSERT INTO log VALUES (OLD.id); SELECT RAISE(IGNORE); END;
        INSERT INTO a VALUES (1); INSERT INTO b VALUES (7, 1); INSERT INTO c VALUES (7);
    """)
    assert changes(applied("DELETE FROM a")) == [
        ("a", (1,), None),
        ("b", (7, 1), None),
        ("c", (7,), (None,)),
        ("log", None, (7,)),
    ]


def test_a_trigger_that_rewrites_its_own_row_shows_the_net_change(db):
    db.run("""
        CREATE TABLE t (v, edits, twice AS (v * 2));
        CREATE TRIGGER counted AFTER UPDATE ON t BEGIN UPDATE t SET edits = edits + 1; END;
        INSERT INTO t VALUES (1, 0);
    """)
    assert changes(applied("UPDATE t SET v = 5")) == [("t", (1, 0, 2), (5, 1, 10))]


def test_a_changed_key_is_one_updated_row(db):
    db.run("""
        CREATE TABLE t (a COLLATE NOCASE, b, PRIMARY KEY (b, a)) WITHOUT ROWID;
        INSERT INTO t VALUES ('x', 1), ('y', 2);
    """)
    diff = applied("UPDATE t SET a = upper(a) WHERE b = 1")
    assert changes(diff) == [("t", ("x", 1), ("X", 1))]
    assert (diff.rows[0].key, diff.changed) == ({"a": "x", "b": 1}, 1)


def test_rows_with_null_primary_keys_are_told_apart(db):
    db.run("CREATE TABLE t (k TEXT PRIMARY KEY, v); INSERT INTO t VALUES (NULL, 1), (NULL, 2)")
    assert [row.key for row in applied("DELETE FROM t").rows] == [{"k": None, "rowid": 1}, {"k": None, "rowid": 2}]


@pytest.mark.parametrize(
    ("index", "email"),
    [
        ("(email)", "a@x"),
        ("(email COLLATE NOCASE DESC)", "A@X"),
        ("(lower(trim(email, ' ,)')) /* ) */ DESC, 0 + 1) -- why", " A@x,"),
        ("(email) WHERE t.id < 5 OR id = 9", "a@x"),
    ],
)
def test_the_row_that_replace_pushes_out_is_shown(db, index, email):
    db.run(f"""
        CREATE TABLE t (id INTEGER PRIMARY KEY, email);
        INSERT INTO t VALUES (1, 'a@x'), (2, 'b@x');
        CREATE UNIQUE INDEX "by (email" ON t {index}
    """)
    diff = applied(f"REPLACE INTO t VALUES (9, '{email}')")
    assert changes(diff) == [("t", (1, "a@x"), None), ("t", None, (9, email))]


def test_a_row_that_replace_leaves_standing_is_not_shown(db):
    db.run("CREATE TABLE t (v, live); CREATE UNIQUE INDEX one ON t (v) WHERE live; INSERT INTO t VALUES ('a', 1)")
    assert changes(applied("REPLACE INTO t VALUES ('a', 0)")) == [("t", None, ("a", 0))]


def test_replace_declared_in_the_schema_is_seen(db):
    db.run("CREATE TABLE t (v UNIQUE ON CONFLICT REPLACE); INSERT INTO t VALUES (1), (2)")
    assert changes(applied("UPDATE t SET v = 1 WHERE v = 2")) == [("t", (1,), None), ("t", (2,), (1,))]


def test_replace_that_cascades_to_the_updated_row_hides_nothing(db):
    db.run("""
        CREATE TABLE t (id INTEGER PRIMARY KEY, v UNIQUE, parent REFERENCES t ON DELETE CASCADE);
        INSERT INTO t VALUES (1, 'a', NULL), (2, 'b', 1);
    """)
    diff = applied("UPDATE OR REPLACE t SET v = 'a', parent = NULL WHERE id = 2")
    assert ("t", (1, "a", None), None) in changes(diff)
    assert 1 not in db.column("SELECT id FROM t")


def test_an_upsert_from_a_cte_shows_updates_and_inserts(db):
    db.run("CREATE TABLE t (k TEXT PRIMARY KEY, n); INSERT INTO t VALUES ('a', 1)")
    diff = applied("""WITH new(k) AS (VALUES ('a'), ('b'))
                      INSERT INTO t SELECT k, 1 FROM new WHERE true ON CONFLICT (k) DO UPDATE SET n = n + 1""")
    assert changes(diff) == [("t", ("a", 1), ("a", 2)), ("t", None, ("b", 1))]


def test_a_change_to_a_view_shows_the_tables_behind_it(shop):
    shop.run("""
        CREATE VIEW names AS SELECT id, name FROM customer;
        CREATE TRIGGER renamed INSTEAD OF UPDATE ON names
        BEGIN UPDATE customer SET name = NEW.name WHERE id = OLD.id; END;
    """)
    diff = applied("UPDATE names SET name = 'Di' WHERE id = 3")
    assert changes(diff) == [("customer", (3, "Cy", "Chile", 0), (3, "Di", "Chile", 0))]


@pytest.mark.parametrize(
    ("literal", "shown"),
    [
        ("x'00ff'", {"blob": "00ff"}),
        ("9e999", {"real": "Infinity"}),
        ("-9e999", {"real": "-Infinity"}),
        ("CAST(x'436166e9' AS TEXT)", {"invalid_utf8": "Caf\\xe9"}),
        ("'a' || char(0) || 'é😀'", "a\0é😀"),
        ("9223372036854775807", 2**63 - 1),
    ],
)
def test_any_value_can_be_a_key_and_be_shown(db, literal, shown):
    db.run(f"CREATE TABLE t (k PRIMARY KEY, v) WITHOUT ROWID; INSERT INTO t VALUES ({literal}, 0)")
    (row,) = applied("UPDATE t SET v = k").rows
    assert (row.key, row.before["v"], row.after["v"]) == ({"k": shown}, 0, shown)


def test_a_change_of_type_alone_is_a_change(db):
    db.run("CREATE TABLE t (v); INSERT INTO t VALUES (1)")
    assert applied("UPDATE t SET v = 1.0").changed == 1


def test_a_utf16_database_works(db):
    db.run("PRAGMA encoding = 'UTF-16le'; CREATE TABLE t (k TEXT PRIMARY KEY, v); INSERT INTO t VALUES ('é', 1)")
    assert changes(applied("UPDATE t SET v = 'ü'")) == [("t", ("é", 1), ("é", "ü"))]


def test_a_long_value_is_shown_where_it_differs(db):
    db.run("CREATE TABLE t (v); INSERT INTO t VALUES (hex(zeroblob(500000)) || 'old')")
    (row,) = applied("UPDATE t SET v = replace(v, 'old', 'new')").rows
    assert row.before["v"]["text"] == "0" * 20 + "old"
    assert row.after["v"]["text"] == "0" * 20 + "new"
    assert row.after["v"]["length"] == 1_000_003


def test_odd_names_are_only_names(db):
    db.run(
        """CREATE TABLE "or""der; --" ("select", rowid, "a'b?");
           INSERT INTO "or""der; --" VALUES (1, 5, 2), (1, 5, 3)"""
    )
    diff = applied("""DELETE FROM [OR"DER; --] WHERE "a'b?" = 3""")
    assert changes(diff) == [('or"der; --', (1, 5, 3), None)]


def test_an_autoincrement_counter_is_shown_and_a_dry_run_does_not_move_it(db):
    db.run("CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO t VALUES (5); DELETE FROM t")
    diff = applied("INSERT INTO t DEFAULT VALUES")
    assert diff.also == ["the AUTOINCREMENT counter of t goes from 5 to 6"]
    assert db.column("SELECT id FROM t") == [6]


@pytest.mark.parametrize("module", ["fts3", "fts4", "fts5"])
def test_full_text_tables_show_their_rows(db, module):
    db.run(f"CREATE VIRTUAL TABLE notes USING {module}(body); INSERT INTO notes VALUES ('red fox'), ('blue jay')")
    diff = applied("UPDATE notes SET body = 'grey fox' WHERE notes MATCH 'red'")
    assert changes(diff) == [("notes", ("red fox",), ("grey fox",))]
    assert db.column("SELECT body FROM notes WHERE notes MATCH 'grey OR red'") == ["grey fox"]
    db.run("INSERT INTO notes (notes) VALUES ('integrity-check')")


def test_an_rtree_shows_its_rows_and_not_those_that_only_moved_node(db):
    db.run(f"CREATE VIRTUAL TABLE box USING rtree(id, a, b); {numbers(50)} INSERT INTO box SELECT i, i, i FROM n")
    diff = applied("INSERT INTO box SELECT id + 50, a, b FROM box")
    assert diff.tables == {"box": Counts(inserted=50)}
    assert db.column("SELECT rtreecheck('box')") == ["ok"]


def test_a_search_index_kept_by_triggers_is_named_and_kept_right(shop):
    shop.run("""
        CREATE VIRTUAL TABLE search USING fts5(name, content='customer', content_rowid='id');
        INSERT INTO search (search) VALUES ('rebuild');
        CREATE TRIGGER indexed AFTER UPDATE ON customer BEGIN
            INSERT INTO search (search, rowid, name) VALUES ('delete', OLD.id, OLD.name);
            INSERT INTO search (rowid, name) VALUES (NEW.id, NEW.name);
        END;
    """)
    diff = applied("UPDATE customer SET name = 'Di' WHERE id IN (SELECT value FROM json_each('[3]'))")
    assert (diff.changed, diff.also) == (1, ["triggers maintain the search index search"])
    assert shop.column("SELECT rowid FROM search('Di')") == [3]
    assert shop.column("SELECT rowid FROM search('Cy')") == []


def test_a_given_time_stands_in_for_the_clock_in_triggers_and_defaults(db):
    db.run("""
        CREATE TABLE t (v, created DEFAULT CURRENT_TIMESTAMP, due);
        CREATE TRIGGER dated AFTER INSERT ON t BEGIN UPDATE t SET due = date('now', '+1 day'); END;
    """)
    diff = applied("INSERT INTO t (v) VALUES (strftime('%H'))", now="2030-01-31T10:00:00+01:00")
    assert changes(diff) == [("t", None, ("09", "2030-01-31 09:00:00", "2030-02-01"))]


def test_dates_that_do_not_read_the_clock_work_even_in_indexes(db):
    db.run("""
        CREATE TABLE t (at DEFAULT CURRENT_TIMESTAMP, day AS (date(at)) STORED);
        CREATE INDEX by_year ON t (strftime('%Y', at));
    """)
    diff = applied("INSERT INTO t VALUES (datetime('2020-02-28', '+1 day'))")
    assert changes(diff) == [("t", None, ("2020-02-29 00:00:00", "2020-02-29"))]
    assert db.column("PRAGMA integrity_check") == ["ok"]


def test_a_large_diff_is_a_sample_that_says_so_and_covers_every_table(shop):
    shop.run(f"""
        {numbers(25_000)} INSERT INTO customer (name) SELECT i FROM n;
        CREATE TRIGGER rare AFTER UPDATE ON customer WHEN NEW.id = 4000 BEGIN DELETE FROM invoice; END;
    """)
    statement = Statement(sql="UPDATE customer SET credit = 1")
    shown = preview(statement, dry_run(statement))
    assert shown["summary"] == "customer: 25,003 updated; invoice: 1 deleted"
    assert shown["sample"].startswith("Only 25,000 of the 25,004 rows")
    assert [row["table"] for row in shown["rows"]] == ["customer"] * 24_999 + ["invoice"]


def test_wide_rows_do_not_make_the_diff_too_large_to_store(db):
    columns = ", ".join(f"c{place} DEFAULT (hex(zeroblob(900)))" for place in range(40))
    db.run(f"CREATE TABLE t (v, {columns}); {numbers(100)} INSERT INTO t (v) SELECT i FROM n")
    diff = dry_run(Statement(sql="UPDATE t SET v = 0"))
    assert 0 < len(diff.rows) < diff.changed == 100
    assert len(diff.model_dump_json()) < 8 * 2**20


@pytest.mark.parametrize("sql", ["UPDATE t SET v = 0 WHERE id = 1", "REPLACE INTO t VALUES (1, 'K2', 0)"])
def test_a_small_change_reads_only_its_own_part_of_the_file(db, sql):
    db.run(f"""
        CREATE TABLE t (id INTEGER PRIMARY KEY, k, v);
        CREATE UNIQUE INDEX by_k ON t (lower(k)) WHERE k IS NOT NULL;
        {numbers(400)} INSERT INTO t SELECT i, 'k' || i, hex(zeroblob(500)) || 'row' || i || '.' FROM n;
    """)
    # Any scan of the table would meet this ruined page.
    content, (size,) = bytearray(db.path.read_bytes()), db.column("PRAGMA page_size")
    start = content.index(b"row200.") // size * size
    content[start : start + size] = bytes(size)
    db.path.write_bytes(content)
    assert dry_run(Statement(sql=sql)).tables["t"].updated == 1
