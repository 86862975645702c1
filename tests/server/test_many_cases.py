"""Finding, deciding and stopping many cases through the REST API."""

from contextlib import closing

import pytest
from starlette.testclient import TestClient

from firmloop import Actor, Approval
from firmloop.server import Authenticator, Server, Tokens
from tests.server.test_rest import token
from tests.support.invoices import invoices, submit
from tests.support.refunds import ANN, BO, CY, OPS, World

AUDITOR = Actor("al", {"auditor"})


class Site:
    def __init__(self, world):
        def approval(invoice):
            return Approval(role="finance", quorum=2 if invoice.note == "two" else 1)

        self.world, self.rt = world, world.runtime(invoices(world, approval=approval))
        tokens = Tokens({token(actor): actor for actor in (ANN, BO, CY, OPS, AUDITOR)})
        self._app = Server(self.rt, Authenticator(tokens)).app
        terms = {"a": ("Initech", 5000), "b": ("Initech", 20), "c": ("Hooli", 3000)}
        self.requests = [
            submit(world, self.rt, name, vendor=vendor, amount=amount).pending.id
            for name, (vendor, amount) in terms.items()
        ]

    def by(self, actor):
        return TestClient(self._app, "http://localhost/api", headers={"Authorization": f"Bearer {token(actor)}"})

    def listed(self, actor, path, **query):
        page = self.by(actor).get(path, params={**query, "limit": 1}).raise_for_status().json()
        found = [each.get("case_id") or each["id"] for each in page["items"]]
        return found + (self.listed(actor, path, **{**query, "after": page["next"]}) if page["next"] else [])


@pytest.fixture
def site(store):
    with closing(World(store)) as world:
        yield Site(world)


def test_lists_are_filtered_sorted_and_counted(site):
    assert site.listed(BO, "/inbox", sort="cost") == ["a", "c", "b"]
    assert site.listed(BO, "/inbox", label=["vendor=Initech", "large=true"]) == ["a"]
    assert site.listed(AUDITOR, "/cases", search="init", sort="oldest", until="2030-01-02") == ["a", "b"]
    assert site.listed(AUDITOR, "/cases", since="2030-01-01T03:00:00+01:00") == ["c", "b"]
    for request in site.requests:
        site.rt.approve(request, by=BO)
    assert site.listed(AUDITOR, "/effects", min_cost="1000", approved_by="bo") == site.listed(
        ANN, "/effects", label="large=True"
    )
    counts = [site.by(BO).get(f"/counts/{each}?search=hooli").json()["count"] for each in ("inbox", "cases", "effects")]
    assert counts == [0, 1, 1]
    file = site.by(AUDITOR).get("/effects.csv?label=vendor=Hooli")
    assert file.headers["content-type"].startswith("text/csv") and len(file.text.splitlines()) == 2
    for query in ("label=vendor", "since=2030-01-01T10:00", "min_cost=-1", "domain=invoice"):
        assert site.by(AUDITOR).get(f"/effects.csv?{query}").status_code == 422


def test_many_answers_are_committed_at_once_and_wait_for_a_suspension(site):
    ops = site.by(OPS)
    assert site.by(BO).post("/suspensions", json={"reason": "Incident"}).status_code == 403
    ops.post("/suspensions", json={"reason": "Incident", "tool": "pay"}).raise_for_status()
    assert [each["by"] for each in site.by(ANN).get("/suspensions").json()] == ["olga"]
    site.rt.reject(site.requests[0], by=CY)
    outcomes = site.by(BO).post("/answers", json={"action": "approve", "requests": site.requests}).json()
    assert [each.get("error") or each["status"] for each in outcomes.values()] == ["StaleRequest", "running", "running"]
    site.rt.tick()
    assert site.world.payments == [] and site.by(ANN).get("/cases/b").json()["waiting_for"][0]["kind"] == "suspension"
    ops.post("/suspensions/lift", json={"tool": "pay"}).raise_for_status()
    site.rt.tick()
    assert sorted(site.world.payments) == [20, 3000]


def test_the_server_says_which_roles_an_assignee_has(site):
    request = submit(site.world, site.rt, "d", note="two").pending.id

    def act(actor, action, **body):
        return site.by(actor).post("/cases/d/actions", json={"action": action, **body})

    assert act(BO, "reassign", request=request, to="al").status_code == 403
    assert act(BO, "reassign", request=request, to={"name": "al", "roles": ["finance"]}).status_code == 422
    assert act(BO, "reassign", request=request, to="Cy").json()["pending"]["assignee"] == "cy"
    act(CY, "approve", request=request)
    assert act(CY, "retract", request=request).json()["pending"]["approvers"] == []
    assert [act(each, "comment", text="Hello").status_code for each in (ANN, AUDITOR)] == [200, 403]


def test_an_assignee_without_a_token_has_the_roles_of_their_last_visit(site):
    people = {"bo": BO, "cy": CY}
    app = Server(site.rt, Authenticator(function=lambda headers: people[headers["x-user"]])).app
    bo, cy = (TestClient(app, "http://localhost/api", headers={"x-user": name}) for name in people)
    body = {"action": "reassign", "request": site.requests[0], "to": "cy"}
    assert bo.post("/cases/a/actions", json=body).status_code == 403
    cy.get("/me")
    assert bo.post("/cases/a/actions", json=body).status_code == 200
