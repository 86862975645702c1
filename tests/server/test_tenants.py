"""On a server, a caller's tenant comes from authentication alone."""

from contextlib import closing

import pytest
from starlette.testclient import TestClient

from firmloop import Actor
from firmloop.server import Authenticator, Misconfigured, Oidc, Server, TokenFile
from tests.server.provider import Provider
from tests.support.refunds import World

TOKENS = """name,token,Tenant,roles
ann,acme-ann-0123456789,Acme,
bo,acme-bo-0123456789,acme,finance,operator
bo,globex-bo-0123456789,globex,finance operator
bo,none-bo-0123456789,,finance operator
"""


@pytest.fixture
def runtime(store):
    with closing(World(store)) as world:
        yield world.runtime()


def client(server, token):
    return TestClient(server.app, "http://localhost/api", headers={"Authorization": f"Bearer {token}"})


def test_a_token_files_tenants_share_names_and_nothing_else(runtime, tmp_path):
    (tmp_path / "tokens.csv").write_text(TOKENS)
    server = Server(runtime, Authenticator(TokenFile(tmp_path / "tokens.csv")), starters="anyone")
    ann, bo, *others = (
        client(server, f"{each}-0123456789") for each in ("acme-ann", "acme-bo", "globex-bo", "none-bo")
    )
    assert bo.get("/me").json() == {"name": "bo", "roles": ["finance", "operator"], "tenant": "acme"}
    assert ann.post("/cases", json={"task": {}, "tenant": "globex"}).status_code == 422
    case = ann.post("/cases", json={"task": {}, "case_id": "c"}).json()
    answers = f"/requests/{case['pending']['id']}/answers"
    for other in others:
        assert other.get(f"/cases/{case['id']}").status_code == other.get("/cases/c/events").status_code == 404
        assert other.post(answers, json={"action": "approve"}).status_code == 404
        assert other.get("/inbox").json()["items"] == other.get("/cases").json()["items"] == []
        assert other.post("/sign-outs", json={"name": "ann"}).status_code == 404
    assert bo.post("/sign-outs", json={"name": "ann"}).status_code == 200
    assert bo.post(answers, json={"action": "approve"}).json()["status"] == "completed"
    assert ann.get("/cases/c").json()["tenant"] == "acme"


def test_a_line_that_lacks_the_tenants_cell_is_refused(tmp_path):
    (tmp_path / "tokens.csv").write_text("name,token,roles,tenant\nann,acme-ann-0123456789,clerk\n")
    with pytest.raises(Misconfigured, match="line 2 has no cell for the tenant"):
        TokenFile(tmp_path / "tokens.csv")


def test_a_providers_token_must_name_one_tenant(runtime):
    with Provider() as provider:
        server = Server(runtime, Authenticator(oidc=Oidc(provider.url, "firmloop", tenant_claim="org")))
        for claim, tenant in [("Acme", "acme"), (["globex"], "globex"), ({"acme": {"id": "1"}}, "acme"), (7, "7")]:
            assert client(server, provider.token(org=claim)).get("/me").json()["tenant"] == tenant
        for claims in ({}, {"org": ""}, {"org": []}, {"org": ["acme", "globex"]}, {"org": True}):
            assert client(server, provider.token(**claims)).get("/me").status_code == 401


def test_a_function_gives_the_tenant(runtime):
    server = Server(runtime, Authenticator(function=lambda headers: Actor("ann", tenant="acme")), starters="anyone")
    assert client(server, "any").post("/cases", json={"task": {}}).json()["tenant"] == "acme"
