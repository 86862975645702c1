"""Signals and confirmations over REST."""

from contextlib import closing

import pytest
from starlette.testclient import TestClient

from firmloop import Actor, Pending
from firmloop.server import Authenticator, Server, Tokens
from tests.engine.helpers import AUTOMATIC
from tests.support.payables import BANK, DOCK, Batch, Payables, payment_run
from tests.support.refunds import ANN, World

CHILD = "run/~invoices.n0"


@pytest.fixture
def served(store):
    shop = Payables()
    shop.on_pay = lambda key: Pending(4711)
    with closing(World(store)) as world:
        rt = world.runtime(payment_run(shop.domain(approval=AUTOMATIC, waits_for="goods")))
        tokens = Tokens({f"{actor.name}-0123456789abcdef": actor for actor in (ANN, BANK, DOCK)})
        app = Server(rt, Authenticator(tokens), starters="anyone").app
        rt.start(Batch(cents=[5]), ANN, case_id="run")
        rt.tick()

        def by(actor: Actor):
            headers = {"Authorization": f"Bearer {actor.name}-0123456789abcdef"}
            return TestClient(app, "http://localhost/api", headers=headers)

        yield by


def test_a_machine_reports_and_learns_only_the_id_and_status(served):
    signal, confirmation = (
        {"name": "goods", "value": {}, "key": 1},
        {"reference": 4711, "performed": True, "value": "ok"},
    )
    assert served(ANN).get(f"/cases/{CHILD}").json()["waiting_for"][0]["roles"] == ["warehouse"]
    assert served(BANK).post(f"/cases/{CHILD}/signals", json=signal).status_code == 403
    early = served(BANK).post("/confirmations", json=confirmation)
    assert early.status_code == 404 and "try again" in early.json()["message"]
    assert served(DOCK).post(f"/cases/{CHILD}/signals", json=signal).json() == {"id": CHILD, "status": "waiting"}
    assert served(DOCK).post("/confirmations", json=confirmation).status_code == 403
    for _ in range(2):
        assert served(BANK).post("/confirmations", json=confirmation).json() == {"id": CHILD, "status": "completed"}
    as_action = {"action": "signal", "result": "goods", "value": {}, "key": "1"}
    assert served(DOCK).post(f"/cases/{CHILD}/actions", json=as_action).json() == {"id": CHILD, "status": "completed"}
    assert served(BANK).get(f"/cases/{CHILD}").status_code == 403
    progress = served(ANN).get("/cases/run").json()["children"]
    assert progress == {"invoices": {"total": 1, "ended": 1, "statuses": {"completed": 1}}}


def test_a_domain_that_is_loaded_only_for_its_parent_cannot_be_started(served):
    assert [each["name"] for each in served(ANN).get("/domains").json()] == ["runs"]
    refused = served(ANN).post("/cases", json={"task": {}, "domain": "orders"})
    assert refused.status_code == 403 and "only as children" in refused.json()["message"]
