import pytest

from tests.datafix.database import SHOP, Database


@pytest.fixture
def db(tmp_path, monkeypatch):
    """The user's database, not yet created."""
    folder = tmp_path / "my data #1 100%?"
    folder.mkdir()
    database = Database(folder / "shöp.db")
    monkeypatch.setenv("FIRMLOOP_DATAFIX_DB", str(database.path))
    monkeypatch.delenv("FIRMLOOP_DATAFIX_SECONDS", raising=False)
    monkeypatch.delenv("FIRMLOOP_MODEL", raising=False)
    return database


@pytest.fixture
def shop(db):
    db.run(SHOP)
    return db
