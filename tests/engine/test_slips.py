"""Mistakes that newcomers make get a message that says what to do."""

import pytest

from firmloop import Actor, Domain, DomainError, NotAuthorized, Problem, Runtime, StoreError
from tests.support.refunds import ANN, Ticket, World


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path / "store.db")
    yield world
    world.close()


def test_a_validator_declared_too_late_is_not_skipped(world):
    domain = world.domain()
    runtime = world.runtime(domain)
    domain.validate("refund", name="never")(lambda: [Problem("no")])
    case = runtime.start(Ticket(), by=ANN)
    assert (case.status, case.pending) == ("blocked", None)
    assert "validate('refund') was declared after" in case.reason


def test_a_validator_that_forgets_to_return_its_list_passes_nothing(world):
    domain = world.domain()

    @domain.validate("refund")
    def forgetful() -> list[Problem]:
        [Problem("no")]

    case = world.runtime(domain).start(Ticket(), by=ANN)
    assert (case.status, case.pending) == ("failed", None)
    assert "must return a list of Problem" in case.reason


def test_a_stranger_learns_nothing_from_a_refused_edit(world):
    runtime = world.runtime()
    case = runtime.start(Ticket(), by=ANN)
    with pytest.raises(NotAuthorized):
        runtime.edit(case.id, "no_such_result", 1, by=Actor("eve"))


def test_a_json_schema_is_not_a_type(world):
    with pytest.raises(DomainError, match="needs a type"):
        world.runtime(Domain("any", task={"type": "object"}, goal="task"))


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("sqlite:///store.db?mode=ro", "takes no options"),
        ("sqlite:///:memory:", "outlives its process"),
        ("postgresql+asyncpg://127.0.0.1/db?schema=public", "no option schema="),
    ],
)
def test_a_url_meant_for_another_library_is_explained(url, advice):
    with pytest.raises(StoreError, match=advice):
        Runtime(store=url)
