"""Fixtures for the whole suite, and an environment that holds nothing of the developer's own."""

import gc
import os
from contextlib import contextmanager

import pytest

from tests.support.openai_server import OpenAIServer
from tests.support.postgres import Databases, NotInstalled, PgBouncer, Postgres, ReplicatedPostgres

# Done on import, so that it also covers collection and the processes that tests start.
for name in list(os.environ):
    if name.startswith(("FIRMLOOP_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")) and not name.startswith("FIRMLOOP_TEST_"):
        del os.environ[name]
os.environ.update(LANGSMITH_TRACING="false", LANGGRAPH_CLI_NO_ANALYTICS="1", DO_NOT_TRACK="1")


def pytest_collection_finish():
    gc.collect()
    gc.freeze()  # Or each full collection would walk all the libraries and all the collected tests.


@contextmanager
def skipped_unless_installed(advice):
    """A missing program skips a test on a developer's machine, and fails it in CI."""
    try:
        yield
    except NotInstalled as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{error} {advice}")


@pytest.fixture(scope="session")
def postgres():
    """The server that tests share: `with postgres.database() as url`. To restart one, use `own_postgres`."""
    if url := os.environ.get("FIRMLOOP_TEST_POSTGRES"):
        yield Databases(url)
        return
    with skipped_unless_installed("Install it, or set FIRMLOOP_TEST_POSTGRES to a server's URL."), Postgres() as server:
        yield server


@pytest.fixture
def own_postgres():
    """A server that this test alone may stop, crash and restart."""
    with skipped_unless_installed("This test restarts a server of its own."), Postgres() as server:
        yield server


@pytest.fixture
def replicated_postgres():
    """A primary and a standby that this test alone may fail over."""
    with skipped_unless_installed("This test fails over between servers of its own."), ReplicatedPostgres() as servers:
        yield servers


@pytest.fixture
def postgres_url(postgres):
    """An empty database."""
    with postgres.database() as url:
        yield url


@pytest.fixture
def pgbouncer_url(postgres_url):
    """The database of `postgres_url`, through PgBouncer in transaction mode."""
    with skipped_unless_installed("This test connects through it."), PgBouncer(postgres_url) as bouncer:
        yield bouncer.url


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    """The URL of an empty store, once for each kind of database."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path / 'firmloop.db'}"


@pytest.fixture
def openai_server():
    with OpenAIServer() as server:
        yield server
