"""Statistics and backtests from the command line and over REST."""

import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from examples.claims.domain import build
from examples.claims.office import SampleOffice
from firmloop import Runtime
from firmloop.server import Authenticator, Server, Tokens
from tests.claims.conftest import assess, claim
from tests.statistics.histories import automatic_under, every_outcome
from tests.statistics.test_backtest_models import triager
from tests.support.refunds import ANN, BO, OPS, World


@pytest.fixture
def rt(cli, tmp_path, monkeypatch):
    with closing(World(f"sqlite:///{tmp_path / 'store.db'}")) as world:
        monkeypatch.setenv("FIRMLOOP_STORE", world.store)
        monkeypatch.setitem(sys.modules, "shop", SimpleNamespace(changed=automatic_under(world, 25)))
        yield every_outcome(world)


def rows(ran):
    return [" ".join(line.split()) for line in ran.out.splitlines()]


def test_stats_prints_tables_or_json_and_proposals_lists_the_cases(cli, rt):
    shown = rows(cli("stats", "refunds"))
    assert {"Rejected 1 24", "Blocked at the gate 1 17", "By validator", "Spend 750"} <= set(shown)
    assert any(line.startswith("25 9 90.0% 2 2 1 24 60.0% (") for line in shown)
    found = cli("stats", "shop:changed", "--since", "2030-01-05", "--json").json
    assert (found["cases"], found["total"]["outcomes"]["approved"], found["total"]["spend"]) == (8, 2, "750")
    listed = cli("proposals", "--domain", "refunds", "--under", "25.00", "--outcome", "Edited", "--limit", "1")
    assert "sent-back 2030-01-09 pay repaired 13 refund.cents" in rows(listed)
    assert "There are more" in listed.err
    assert "No case of refunds" in cli("stats", "refunds", "--tenant", "acme").out
    assert "is in minutes" in cli("stats", "refunds", "--since", "3m").err


def test_a_backtest_lists_cases_and_fails_past_a_rate(cli, rt):
    ran = cli("backtest", "shop:changed", "--show", "now_automatic.rejected", "--max-error-rate", "60%")
    assert (ran.code, {"rejected 1 24", "rejected pay 24 small"} <= set(rows(ran))) == (0, True)
    assert "1 proposals that people have yet to decide" in rows(ran)
    ran = cli("backtest", "--domain", "shop:changed", "--max-error-rate", "0.02", "--json")
    assert (ran.code, ran.json["ok"], ran.json["now_automatic_cost"]["rejected"]) == (4, False, "24")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("stats", "Say which domain"),
        ("stats refund", "It has: refunds"),
        ("stats refunds --since May", "takes a date"),
        ("stats refunds --as bo --role finance", "operators and readers"),
        ("proposals refunds --label vendor", "NAME=VALUE"),
        ("backtest refunds", "its code"),
        ("backtest shop:changed --max-error-rate 2", "such as 2%"),
        ("backtest shop:changed --max-error-rate 1", "such as 2%"),
        ("backtest shop:changed --show now_automatic.rejectd", "takes a figure"),
        ("backtest shop:changed --model gpt", "OPENAI_API_KEY is not"),
        ("backtest shop:changed --model-from shop:changed", "chat model"),
        ("backtest shop:changed --dry-run", "none was given"),
    ],
)
def test_a_mistake_gets_one_clear_message(cli, rt, arguments, message):
    assert message in cli(*arguments.split()).refusal


@pytest.fixture
def claims(cli, tmp_path, monkeypatch):
    store, domain = f"sqlite:///{tmp_path / 'store.db'}", build(SampleOffice(tmp_path / "office.db"))
    with Runtime(domain, store=store, model=triager("old")) as rt:
        rt.approve(assess(rt, rt.start(claim(), by=ANN), 100).pending.id, by=BO)
    monkeypatch.setenv("FIRMLOOP_STORE", store)
    monkeypatch.setitem(sys.modules, "office", module := SimpleNamespace(claims=domain, model=triager("new\x1b[2J")))
    return module


def test_a_person_hears_how_many_calls_it_takes_and_can_decline(cli, claims, terminal):
    command = ("backtest", "office:claims", "--model-from", "office:model")
    declined = cli(*command, stdin="n\n")
    assert (declined.code, "Calls to the model: 1." in declined.err, claims.model.calls) == (1, True, 0)
    ran = cli(*command, stdin="y\n")
    assert "1 of 1 written" in ran.err and "No draft agrees on triage.reason" in ran.out and "\x1b" not in ran.out


def test_a_named_model_is_called_over_http(cli, claims, openai_server, monkeypatch):
    for name, value in openai_server.environment.items():
        monkeypatch.setenv(name, value)
    openai_server.script({"route": "standard", "reason": "Small."})
    found = cli("backtest", "office:claims", "--model", "next", "--ignore", "triage.reason", "--json").json
    assert found["model"]["candidate"]["matched"]["value"] == 1


def test_rest_gives_the_same_to_operators_only(rt):
    tokens = Tokens({actor.name * 12: actor for actor in (BO, OPS)})
    client = TestClient(Server(rt, Authenticator(tokens)).app, "http://localhost/api")

    def get(path, by=OPS, **query):
        return client.get(
            path, params={"domain": "refunds", **query}, headers={"Authorization": f"Bearer {by.name * 12}"}
        )

    assert get("/stats", since="2030-01-05").json()["total"]["outcomes"]["repaired"] == 2
    first = get("/proposals", outcome="repaired", limit=1).json()
    second = get("/proposals", outcome="repaired", limit=1, after=first["next"]).json()
    assert [page["items"][0]["case_id"] for page in (first, second)] == ["sent-back", "repaired"]
    assert (second["next"], get("/backtest").json()["unchanged"]) == (None, 9)
    assert [get(path, BO).status_code for path in ("/stats", "/proposals", "/backtest")] == [403] * 3
