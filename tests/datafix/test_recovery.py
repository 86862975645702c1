"""What the rows say about a change whose outcome was lost."""

import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from firmloop.domains.datafix.operations import commit_if_same, dry_run
from firmloop.domains.datafix.recovery import CannotTell, was_applied
from firmloop.domains.datafix.values import Statement
from tests.datafix.database import numbers

SET = "UPDATE customer SET country = 'United States' WHERE country = 'USA'"
ADD = "UPDATE customer SET credit = credit + 10 WHERE id = 1"
INSERT = "INSERT INTO invoice (customer, total) VALUES (2, 5)"
DELETE = "DELETE FROM invoice WHERE id = 1"
ELSEWHERE = "UPDATE customer SET name = 'Di' WHERE id = 3"


def verdict(db, sql, *, lands, then=""):
    statement, asked_at = Statement(sql=sql), datetime.now(UTC) - timedelta(minutes=1)
    diff = dry_run(statement)
    os.utime(db.path, (0, 0))
    if lands:
        commit_if_same(statement, diff)
    db.run(then)
    files = db.files()
    try:
        return was_applied(statement, diff, asked_at)
    except CannotTell:
        return None
    finally:
        assert db.files() == files


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
@pytest.mark.parametrize("lands", [True, False])
@pytest.mark.parametrize("sql", [SET, ADD, INSERT, DELETE])
def test_in_a_quiet_database_the_rows_settle_it(shop, sql, lands, journal):
    shop.run(f"PRAGMA journal_mode = {journal}")
    assert verdict(shop, sql, lands=lands) is lands


@pytest.mark.parametrize("sql", [SET, ADD, INSERT, DELETE])
def test_a_change_is_recognised_despite_other_writes(shop, sql):
    assert verdict(shop, sql, lands=True, then=f"{ELSEWHERE}; INSERT INTO invoice VALUES (50, 3, 1)") is True


@pytest.mark.parametrize("then", [ELSEWHERE, "UPDATE customer SET country = 'USA' WHERE id = 3"])
def test_a_change_that_only_sets_values_may_run_again_despite_other_writes(shop, then):
    assert verdict(shop, SET, lands=False, then=then) is False


@pytest.mark.parametrize(
    ("sql", "lands", "then"),
    [
        (ADD, True, "UPDATE customer SET credit = credit - 10 WHERE id = 1"),
        (ADD, True, "UPDATE customer SET credit = credit + 1"),
        (INSERT, True, "DELETE FROM invoice WHERE id = 2"),
        (INSERT, False, "INSERT INTO invoice (customer, total) VALUES (3, 1)"),
        (SET, False, "UPDATE customer SET country = 'United States' WHERE id = 1"),
        (DELETE, True, "DROP TABLE invoice"),
        ("DELETE FROM invoice WHERE customer = 1", False, "UPDATE invoice SET id = 9"),
    ],
)
def test_rows_that_could_mean_either_are_left_to_a_person(shop, sql, lands, then):
    assert verdict(shop, sql, lands=lands, then=then) is None


def test_writes_still_in_the_write_ahead_log_count_as_writes(shop):
    with shop.connect() as application:
        application.executescript("PRAGMA journal_mode = WAL; SELECT * FROM invoice")
        statement, asked_at = Statement(sql=INSERT), datetime.now(UTC) - timedelta(minutes=1)
        diff = dry_run(statement)
        commit_if_same(statement, diff)
        application.execute("DELETE FROM invoice WHERE id = 2")
        os.utime(shop.path, (0, 0))
        with pytest.raises(CannotTell, match="could have undone it"):
            was_applied(statement, diff, asked_at)


def test_rows_beyond_the_sample_are_checked_too(shop, monkeypatch):
    monkeypatch.setattr("firmloop.domains.datafix.display.SHOWN_ROWS", 200)
    shop.run(f"{numbers(500)} INSERT INTO customer (name) SELECT i FROM n")
    undo_one = "UPDATE customer SET credit = 0 WHERE id = 400"
    assert verdict(shop, "UPDATE customer SET credit = 1", lands=True, then=undo_one) is None


def test_keys_of_every_type_are_found_again(db):
    db.run("""
        CREATE TABLE t (a, b, v, PRIMARY KEY (a, b));
        INSERT INTO t (a, b) VALUES (x'00', 1), (9e999, 2), (CAST(x'e9' AS TEXT), 3), (NULL, 4), (0.1, -5);
    """)
    assert verdict(db, "UPDATE t SET v = 1", lands=True) is True


def test_keys_too_long_to_keep_leave_it_to_a_person(db):
    db.run(f"CREATE TABLE t (k PRIMARY KEY, v); {numbers(400)} INSERT INTO t SELECT randomblob(8000), 0 FROM n")
    assert verdict(db, "UPDATE t SET v = 1", lands=True) is None


def test_a_copy_of_the_database_is_no_witness(shop, monkeypatch, tmp_path):
    statement = Statement(sql=SET)
    diff = dry_run(statement)
    monkeypatch.setenv("FIRMLOOP_DATAFIX_DB", str(shutil.copy(shop.path, tmp_path / "copy.db")))
    with pytest.raises(CannotTell, match="now names"):
        was_applied(statement, diff, datetime.now(UTC))
