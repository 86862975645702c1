import pytest

from tests.cli.conftest import cli, terminal
from tests.engine.conftest import world

__all__ = ["cli", "terminal", "world"]


@pytest.fixture
def keyed(monkeypatch):
    monkeypatch.setenv("FIRMLOOP_AUDIT_KEY", "correct horse")
