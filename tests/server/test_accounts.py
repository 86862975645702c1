"""One person is one actor, a name is one person's, and an operator can end their sign-ins."""

import json
import subprocess
import time
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from firmloop import Actor, Approval
from firmloop.graph.users import actor_of, user_of
from firmloop.ledger import accounts
from firmloop.server import Authenticator, Oidc, Server, Tokens
from firmloop.server.accounts import Accounts
from firmloop.server.identity import Identity
from tests.server.hosts import BIN
from tests.server.provider import TWO_NAMES, Provider, signed_in_before_accounts
from tests.support.refunds import BO, CY, OPS, World

BOS, OPERATORS = "bo-0123456789abcdef", "ops-0123456789abcdef"


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


class Replicas:
    """Each call goes to a new server on the same store."""

    def __init__(self, store, provider):
        self.store, self.world, self.provider = store, World(store), provider
        self.runtime = self.world.runtime(self.world.domain(approval=Approval(role="finance", quorum=2)))

    def client(self, token="none", **ways):
        app = Server(self.runtime, Authenticator(**ways)).app
        return TestClient(app, "http://localhost/api", headers={"Authorization": f"Bearer {token}"})

    def by_provider(self, name_claim="sub", **claims):
        oidc = Oidc(self.provider.url, "firmloop", name_claim=name_claim)
        return self.client(self.provider.token(**claims), oidc=oidc)

    def approve(self, case, name_claim="sub", **claims):
        client = self.by_provider(name_claim, roles=["finance"], **claims)
        return client.post(f"/requests/{case.pending.id}/answers", json={"action": "approve"}).status_code

    def start(self, name_claim="sub", **claims):
        return self.runtime.start({}, by=Actor(self.by_provider(name_claim, **claims).get("/me").json()["name"]))

    def bo(self, way):
        if way == "provider":
            return self.by_provider(sub="Bo")
        return self.client(BOS, **({"tokens": Tokens({BOS: BO})} if way == "token" else {"function": lambda _: BO}))

    def operator(self):
        return self.client(OPERATORS, tokens=Tokens({OPERATORS: OPS}))

    def cli(self, *arguments):
        command = [BIN / "firmloop", *arguments, "--store", self.store, "--json"]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.fixture
def replicas(store, provider):
    replicas = Replicas(store, provider)
    yield replicas
    replicas.world.close()


def status(client):
    return client.get("/me").status_code


@pytest.mark.parametrize("first", ["token", "function", "provider"])
def test_a_name_stays_with_the_way_of_signing_in_that_first_used_it(replicas, first):
    ways = {"token", "function", "provider"}
    assert status(replicas.bo(first)) == 200
    assert {way: status(replicas.bo(way)) for way in ways} == {way: 200 if way == first else 401 for way in ways}


def test_nobody_takes_the_name_of_a_token_user_who_has_not_come_yet_or_of_a_studio_user(replicas, provider):
    ways = {"tokens": Tokens({BOS: BO}), "oidc": Oidc(provider.url, "firmloop")}
    tokens = provider.token(sub="BO"), provider.token(sub="studio:7"), BOS
    assert [status(replicas.client(token, **ways)) for token in tokens] == [401, 401, 200]


def test_a_second_issuer_does_not_get_the_first_ones_names(replicas):
    assert status(replicas.by_provider()) == 200
    with Provider() as replicas.provider:
        assert status(replicas.by_provider()) == 401
        assert json.loads(replicas.cli("release-name", "--all").stdout) == {"released": ["bo"]}
        assert status(replicas.by_provider()) == 200


def test_a_released_name_and_its_cases_go_to_whoever_comes_next(replicas):
    case = replicas.runtime.start({}, by=BO)
    assert [status(replicas.bo(way)) for way in ("token", "provider")] == [200, 401]
    assert json.loads(replicas.cli("release-name", " BO").stdout) == {"released": ["bo"]}
    assert replicas.bo("provider").get(f"/cases/{case.id}").status_code == 200
    assert status(replicas.bo("token")) == 401


def test_a_spelling_that_an_older_store_recorded_keeps_its_name(replicas):
    signed_in_before_accounts(replicas.runtime, "00uAb")
    assert status(replicas.client(function=lambda _: Actor("00uAb"))) == 401
    assert [status(replicas.by_provider(sub=name)) for name in ("00uaB", "00uAb")] == [401, 200]


def test_an_okta_login_may_change_and_is_not_inherited(replicas):
    def name(login, uid):
        return replicas.by_provider(sub=login, uid=uid, cid="app").get("/me").json().get("name")

    assert [name("ann@a", "1"), name("ann.lee@a", "1"), name("ann@a", "2")] == ["ann@a", "ann@a", None]


def test_a_uid_outside_oktas_access_tokens_names_nobody(replicas):
    assert status(replicas.by_provider(sub="ann")) == 200
    assert replicas.by_provider(sub="eve", uid="ann").get("/me").json()["name"] == "eve"


@pytest.mark.parametrize("vendor", TWO_NAMES)
def test_cases_stored_under_either_of_two_names_stay_hers_and_she_cannot_approve_them(replicas, vendor):
    own = [replicas.runtime.start({}, by=Actor(claims["sub"])) for claims in TWO_NAMES[vendor]]
    anothers = replicas.runtime.start({}, by=CY)
    replicas.runtime.approve(anothers.pending.id, by=Actor(TWO_NAMES[vendor][1]["sub"], {"finance"}))
    assert [status(replicas.by_provider(**claims)) for claims in TWO_NAMES[vendor]] == [200, 200]

    ann = replicas.by_provider(**TWO_NAMES[vendor][0])
    assert [ann.get(f"/cases/{case.id}").status_code for case in own] == [200, 200]
    assert {each["id"] for each in ann.get("/cases").json()["items"]} == {case.id for case in own}
    in_finance = replicas.by_provider(**TWO_NAMES[vendor][0], roles=["finance"])
    for case in (*own, anothers):
        in_finance.post(f"/requests/{case.pending.id}/answers", json={"action": "approve"})
    assert [len(replicas.runtime.get(case.id).pending.approvers) for case in (*own, anothers)] == [0, 0, 1]


def address(email, sub="1"):
    return {"sub": sub, "email": email, "email_verified": True}


def test_a_new_address_is_the_same_person_and_the_old_one_is_not_inherited(replicas):
    own, anothers = replicas.start("email", **address("lee@a")), replicas.runtime.start({}, by=CY)
    assert replicas.approve(own, "email", **address("kim@a")) == 403
    assert [replicas.approve(anothers, "email", **address(each)) for each in ("lee@a", "kim@a")] == [200, 200]
    assert replicas.runtime.get(anothers.id).pending.approvers == ["lee@a"]
    assert [status(replicas.by_provider("email", **address(each, "2"))) for each in ("lee@a", "kim@a")] == [401, 401]


def test_a_token_without_a_sub_is_known_by_its_name(replicas):
    def name(*claims):
        return replicas.by_provider("email", **address(*claims)).get("/me").json().get("name")

    assert [name("a@a", None), name("b@a", None), name("a@a", "1"), name("c@a", "1")] == ["a@a", "b@a", "a@a", "a@a"]
    assert [name("c@a", None), name("a@a", "2")] == ["a@a", None]


@pytest.mark.parametrize("released", [False, True], ids=["names kept", "names released"])
@pytest.mark.parametrize(("before", "after"), [("sub", "email"), ("email", "sub"), ("employee", "email")])
def test_a_new_name_claim_lets_nobody_approve_their_own_case_or_vote_twice(replicas, before, after, released):
    ann = {**address("ann@a"), "employee": "e7"}
    own, anothers = replicas.start(before, **ann), replicas.runtime.start({}, by=CY)
    assert replicas.approve(anothers, before, **ann) == 200
    if released:
        accounts.release_all(replicas.runtime.ledger)
    assert replicas.approve(own, after, **ann) == 403
    replicas.approve(anothers, after, **ann)
    assert len(replicas.runtime.get(anothers.id).pending.approvers) == 1
    assert replicas.approve(own, after, **address("bo@a", "2")) == 200


def test_whoever_takes_over_a_name_cannot_approve_the_cases_of_its_other_names(replicas):
    own = replicas.start("email", **address("lee@a"))
    assert status(replicas.by_provider("email", **address("kim@a"))) == 200
    accounts.release_all(replicas.runtime.ledger)
    with Provider() as replicas.provider:
        assert replicas.approve(own, "email", **address("kim@a", "new")) == 403


@pytest.mark.parametrize(("before", "after"), [("sub", "email"), ("email", "sub")])
def test_the_name_claim_may_change_along_with_the_upgrade(replicas, before, after):
    ann = address("ann@a")
    own = replicas.runtime.start({}, by=signed_in_before_accounts(replicas.runtime, ann[before]))
    assert [replicas.approve(own, after, **each) for each in (ann, address("bo@a", "2"))] == [403, 200]


@pytest.mark.parametrize("cleared_by", ["the requester", "an operator"])
def test_an_earlier_name_may_be_any_entra_users_until_it_is_accounted_for(replicas, monkeypatch, cleared_by):
    monkeypatch.setenv("FIRMLOOP_OIDC_CLIENT_ID", "inbox")
    monkeypatch.setenv("FIRMLOOP_SESSION_SECRET", "s" * 32)
    (by_rest, in_inbox), bo = TWO_NAMES["Entra"], {"sub": "bo", "oid": "b0", "tid": "t"}
    case = replicas.runtime.start({}, by=signed_in_before_accounts(replicas.runtime, in_inbox["sub"]))
    assert [replicas.approve(case, **each) for each in (by_rest, bo)] == [403, 403]
    assert replicas.approve(replicas.runtime.start({}, by=CY), **bo) == 200
    if cleared_by == "the requester":
        assert status(replicas.by_provider(**in_inbox)) == 200
        assert replicas.approve(case, **by_rest) == 403
    else:
        accounts.release(replicas.runtime.ledger, in_inbox["sub"], None)
    assert replicas.approve(case, **bo) == 200


def test_an_account_of_the_inbox_alone_is_merged_with_the_one_by_rest(replicas):
    own = replicas.start(sub="ForTheApi")
    admit = Accounts(Authenticator(), replicas.runtime._services).admit
    in_inbox = Identity(Actor("ann@a"), "provider", replicas.provider.url, inbox_subject=("other",), subs=("other",))
    assert admit(in_inbox).actor.may_be_among(["fortheapi"])
    assert replicas.approve(own, "email", **address("ann@a", "ForTheApi")) == 403
    assert (admit(in_inbox).actor.name, admit(in_inbox).actor.aliases) == ("ForTheApi", {"ann@a"})


def test_a_name_that_only_may_be_theirs_grants_nothing(replicas):
    case = replicas.runtime.start({}, by=CY)
    assert replicas.by_provider(sub="eve", preferred_username="cy").get(f"/cases/{case.id}").status_code == 403


def test_a_langgraph_run_gets_the_possible_names():
    actor = Actor("ann", possible_names={"3f"})
    assert actor_of(SimpleNamespace(**user_of(actor))).possible_names == {"3f"}


@pytest.mark.parametrize("change", ["release", "release all", "address", "name claim"])
def test_a_sign_out_stays_in_force(replicas, change):
    ledger, held = replicas.runtime.ledger, {**address("lee@a"), "iat": time.time() - 5}
    assert status(replicas.by_provider("email", **held)) == 200
    accounts.sign_out(ledger, "lee@a", None)
    if change == "release":
        accounts.release(ledger, "lee@a", None)
    elif change == "release all":
        accounts.release_all(ledger)
    elif change == "address":
        held["email"] = "kim@a"
    claim = "sub" if change == "name claim" else "email"
    assert status(replicas.by_provider(claim, **held)) == 401
    assert status(replicas.by_provider(claim, **{**held, "iat": time.time() + 1})) == 200


def test_the_display_name_is_given_beside_the_name(replicas):
    me = replicas.by_provider(sub="00u1", name=" Bo\nLee ", roles=[]).get("/me").json()
    assert me == {"name": "00u1", "display_name": "Bo Lee", "roles": []}


@pytest.mark.parametrize("way", ["REST", "CLI"])
def test_an_operator_voids_the_tokens_that_one_person_holds(replicas, way):
    earlier = time.time() - 5
    bo, cy = replicas.by_provider(iat=earlier), replicas.by_provider(sub="cy", iat=earlier)
    assert cy.post("/sign-outs", json={"name": "bo"}).status_code == 403
    assert status(bo) == 200
    if way == "REST":
        assert replicas.operator().post("/sign-outs", json={"name": "nobody"}).status_code == 404
        assert replicas.operator().post("/sign-outs", json={"name": "Bo"}).json() == {"sessions": 0}
    else:
        assert json.loads(replicas.cli("sign-out", "Bo").stdout) == {"sessions": 0}
    assert [status(bo), status(cy), status(replicas.by_provider(iat=time.time() + 1))] == [401, 200, 200]


def test_the_store_holds_no_token_of_a_session_and_the_session_ends_with_its_time(replicas):
    browser, query = replicas.bo("token"), replicas.runtime.ledger.database.query
    del browser.headers["Authorization"]
    browser.get("http://localhost/inbox/sign-in")
    browser.post("http://localhost/inbox/sign-in", data={"csrf": browser.cookies["firmloop-None-csrf"], "token": BOS})
    assert browser.get("http://localhost/inbox/", follow_redirects=False).status_code == 200
    stored = str(query("SELECT * FROM firmloop_sessions"))
    assert BOS not in stored and browser.cookies["firmloop-None-session"][:40] not in stored

    query("UPDATE firmloop_sessions SET expires_at = expires_at - ?", 8 * 3600 * 10**6)
    assert browser.get("http://localhost/inbox/", follow_redirects=False).status_code == 303
