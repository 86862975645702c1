"""A PostgreSQL store stays in the first schema of its search_path, and is never hidden behind an empty one."""

from urllib.parse import quote

import pytest

from firmloop import Runtime, StoreError
from tests.conftest import skipped_unless_installed
from tests.engine.helpers import connect
from tests.support.postgres import PgBouncer
from tests.support.refunds import ANN, Ticket, World


@pytest.fixture
def database(postgres_url):
    """The database of `postgres_url`, with a case in `public` and two empty schemas."""
    start(postgres_url, "public")
    with connect(postgres_url) as connection:
        connection.execute('CREATE SCHEMA tenant; CREATE SCHEMA "Big Tenant"')
        yield connection


def on_path(url, path):
    option = "-c search_path=" + path.replace(" ", r"\ ")
    return f"{url}{'&' if '?' in url else '?'}options={quote(option)}"


def start(url, case_id):
    with Runtime(World(url).domain(), store=url) as rt:
        rt.start(Ticket(), by=ANN, case_id=case_id)


def cases(url):
    with Runtime(store=url) as rt:
        return [case.id for case in rt.cases()]


@pytest.mark.parametrize("path", ["tenant,public", "Tenant, public", '"Big Tenant",public', "tenant"])
def test_a_url_with_a_schema_of_its_own_is_a_store_of_its_own(postgres_url, database, path):
    start(on_path(postgres_url, path), "tenant's")
    assert (cases(on_path(postgres_url, path)), cases(postgres_url)) == (["tenant's"], ["public"])


def test_a_misspelt_schema_does_not_lead_to_the_next_ones_store(postgres_url, database):
    with pytest.raises(StoreError, match="schema tennant"):
        cases(on_path(postgres_url, "tennant,public"))


def test_a_pooler_that_drops_the_path_does_not_lead_to_another_store(postgres_url, database):
    with (
        skipped_unless_installed("This test connects through it."),
        PgBouncer(postgres_url, ignore_startup_parameters="options") as bouncer,
        pytest.raises(StoreError, match="pooler"),
    ):
        cases(on_path(bouncer.url, "tenant"))


@pytest.mark.parametrize(
    "change", ["CREATE SCHEMA AUTHORIZATION CURRENT_USER", "ALTER DATABASE {} SET search_path = tenant, public"]
)
def test_a_schema_that_comes_to_stand_before_a_store_does_not_hide_it(postgres_url, database, change):
    database.execute(change.format(database.info.dbname))
    with pytest.raises(StoreError, match="put public first"):
        cases(postgres_url)
    assert cases(on_path(postgres_url, "public,tenant")) == ["public"]


def test_a_store_that_the_first_release_found_further_down_is_not_hidden(postgres_url, database):
    database.execute("COMMENT ON TABLE firmloop_store IS NULL")  # That release left no mark.
    with pytest.raises(StoreError, match=r"put public first.*search_path%3Dtenant"):
        cases(on_path(postgres_url, "tenant,public"))
    assert cases(on_path(postgres_url, "public,tenant")) == ["public"]
    assert cases(on_path(postgres_url, "tenant")) == cases(on_path(postgres_url, "tenant,public")) == []
