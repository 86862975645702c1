"""Signing in and out, and the guards around a session."""

import csv
import re
import time
import uuid

import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

from firmloop import Actor, Approval
from firmloop.cli.scaffold import scaffold
from firmloop.server import Authenticator, Misconfigured, Oidc, TokenFile, Tokens
from tests.inbox.browsing import PHONE, look, press, token_of
from tests.server.hosts import BIN, Host, eventually, langgraph_dev
from tests.server.provider import TWO_NAMES, Provider, new_key, signed_in_before_accounts
from tests.support.refunds import ANN, BO, CY, OPS

ORGANISATION = "Sign in with your organisation"


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    press(page, "Sign in with a token")


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("FIRMLOOP_OIDC_CLIENT_ID", "inbox")
    monkeypatch.setenv("FIRMLOOP_OIDC_CLIENT_SECRET", "hush")
    monkeypatch.setenv("FIRMLOOP_SESSION_SECRET", "s" * 32)
    with Provider() as provider:
        yield provider


def trust(site, world, provider, domain=None, **options):
    authenticator = Authenticator(Tokens({token_of(OPS): OPS}), Oidc(provider.url, "firmloop", **options))
    return site.serve(world.runtime(domain or world.domain()), authenticator)


def through_provider(site, path="/", **query):
    page = site.stranger()
    page.goto(site.url(path, **query))
    press(page, ORGANISATION, "link")
    return page


def by_rest(site, token):
    return TestClient(site.server.app, "http://localhost/api", headers={"Authorization": f"Bearer {token}"})


def is_signed_in(site, page):
    return "/sign-in" not in page.request.get(site.url()).url


def test_a_token_signs_in_to_the_page_that_was_asked_for_until_it_is_revoked(site, world, tmp_path):
    (tokens := tmp_path / "tokens.csv").write_text(f'name,token,roles\nbo,{token_of(BO)};%"x,finance\n')
    case = site.serve(world.runtime(), Authenticator(TokenFile(tokens))).start({}, by=ANN)
    page = site.stranger()
    page.goto(site.url("/request", id=case.pending.id))
    sign_in(page, "not-a-token-of-anyone")
    expect(page.get_by_role("alert")).to_have_text("The token is not valid.")
    look(page, "sign-in")
    sign_in(page, f' {token_of(BO)};%"x ')
    page.get_by_label("Reason").fill("Checked with the shop.")
    assert {(each["httpOnly"], each["sameSite"]) for each in page.context.cookies()} == {(True, "Lax")}

    tokens.write_text("name,token,roles\n")
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("You were signed out")
    expect(page.locator("pre")).to_have_text("Checked with the shop.")
    assert world.payments == []


def test_a_form_counts_only_from_the_inbox_and_for_the_person_it_was_drawn_for(site, world):
    case = site.serve(world.runtime()).start({}, by=ANN)
    page = site.open(BO, "/request", id=case.pending.id)
    form = {"action": "approve", "csrf": page.locator("[name=csrf]").first.input_value()}
    assert page.request.post(page.url, form={"action": "approve"}).status == 403
    assert page.request.post(page.url, form=form, headers={"Sec-Fetch-Site": "same-site"}).status == 403

    other = page.context.new_page()
    other.goto(site.url())
    press(other, "Sign out")
    other.goto(site.url())
    sign_in(other, token_of(CY))
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("earlier sign-in")
    assert world.payments == []


@pytest.mark.parametrize("then", ["//elsewhere.invalid/inbox/", "https://elsewhere.invalid", "/inbox/../api/me"])
def test_signing_in_leads_only_into_the_inbox_and_cookies_need_https_beyond_loopback(site, world, then):
    site.serve(world.runtime())
    client = TestClient(site.server.app, "https://inbox.example", follow_redirects=False)
    assert client.get("/inbox/sign-in", params={"token": token_of(BO)}).status_code == 200
    form = {"csrf": client.cookies["__Host-firmloop-csrf"], "token": token_of(BO), "then": then}
    assert client.post("/inbox/sign-in", data=form).headers["location"] == "/inbox/"
    assert client.get("/inbox/").status_code == 200
    plain = client.post("http://inbox.example/inbox/sign-in", data=form)
    assert (plain.status_code, "HTTPS" in plain.text) == (403, True)


def test_a_proxy_can_say_who_is_there(site, world):
    site.serve(world.runtime(), Authenticator(function=lambda headers: Actor(headers["x-user"], ["finance"])))
    page = site.stranger(extra_http_headers={"X-User": "dee"})
    page.goto(site.url())
    expect(page.locator(".me")).to_have_text("dee finance")
    expect(page.get_by_role("button", name="Sign out")).to_have_count(0)


def test_a_provider_signs_in_on_one_replica_and_the_session_holds_on_another(site, world, provider, monkeypatch):
    def serve():
        return site.serve(world.runtime(), Authenticator(oidc=Oidc(provider.url, "firmloop")))

    case = serve().start({}, by=ANN)
    page = site.stranger()
    page.goto(site.url("/request", id=case.pending.id))
    press(page, ORGANISATION, "link")
    serve()
    press(page, "Approve")
    assert world.payments == [10]
    press(page, "Sign out")
    page.goto(site.url())
    press(page, ORGANISATION, "link")
    expect(page.locator(".me")).to_have_text("bo finance")

    with monkeypatch.context() as later:
        later.setattr("itsdangerous.TimestampSigner.get_timestamp", lambda _: int(time.time()) + 9 * 3600)
        assert "/sign-in" in page.request.get(site.url()).url
    monkeypatch.setenv("FIRMLOOP_SESSION_SECRET", "t" * 32)
    serve()
    assert "/sign-in" in page.request.get(site.url()).url
    monkeypatch.delenv("FIRMLOOP_SESSION_SECRET")
    with pytest.raises(Misconfigured, match="FIRMLOOP_SESSION_SECRET"):
        serve()


def test_a_sign_in_that_does_not_check_out_lets_nobody_in(site, world, provider):
    site.serve(world.runtime(), Authenticator(oidc=Oidc(provider.url, "firmloop")))
    browser, start = site.stranger().request, site.url("/sign-in/provider")
    provider.up = False
    assert browser.get(start).status == 503
    provider.up = True
    wrong = [{"nonce": "old"}, {"aud": "other"}, {"iss": "https://other.invalid"}, {"exp": 1}, {"key": new_key()}]
    for provider.claims in wrong:
        assert browser.get(start).status == 401, provider.claims
    assert browser.get(site.url("/sign-in/callback", code="code", state="another")).status == 401
    assert "/sign-in" in browser.get(site.url()).url


@pytest.mark.parametrize("opaque", [False, True], ids=["the API's access token", "an opaque access token"])
@pytest.mark.parametrize("vendor", TWO_NAMES)
def test_a_requester_by_rest_cannot_approve_in_the_inbox(site, world, provider, vendor, opaque):
    access, identity = TWO_NAMES[vendor]
    provider.claims, provider.access = {**identity, "roles": ["finance", "operator"]}, None if opaque else access
    trust(site, world, provider)
    case = by_rest(site, provider.token(**access, roles=["operator"])).post("/cases", json={"task": {}}).json()
    page = through_provider(site, "/request", id=case["pending"]["id"])
    expect(page.locator(".me")).to_have_text(f"{access['sub']} finance, operator")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    form = {"action": "approve", "csrf": page.locator("[name=csrf]").first.input_value()}
    assert (page.request.post(page.url, form=form).status, world.payments) == (403, [])


@pytest.mark.parametrize("vendor", TWO_NAMES)
def test_one_person_does_not_fill_a_quorum_of_two_from_the_inbox_and_by_rest(site, world, provider, vendor):
    access, identity = TWO_NAMES[vendor]
    provider.claims = {**identity, "roles": ["finance"]}
    runtime = trust(site, world, provider, world.domain(approval=Approval(role="finance", quorum=2)))
    case = runtime.start({}, by=CY)
    press(through_provider(site, "/request", id=case.pending.id), "Approve")
    rest = by_rest(site, provider.token(**access, roles=["finance"]))
    rest.post(f"/requests/{case.pending.id}/answers", json={"action": "approve"})
    assert (runtime.get(case.id).pending.approvers, world.payments) == ([identity["sub"].lower()], [])


@pytest.mark.parametrize(
    ("access", "discovery"), [({"sub": "another"}, {}), (None, {"subject_types_supported": ["pairwise"]})]
)
def test_a_set_up_that_would_make_one_person_two_actors_is_refused(site, world, provider, access, discovery):
    provider.claims = {"upn": "bo@example.com"}
    provider.access, provider.discovery = access and {**access, **provider.claims}, discovery
    trust(site, world, provider)
    page = through_provider(site)
    expect(page.get_by_role("alert")).to_contain_text("FIRMLOOP_OIDC_NAME_CLAIM")
    assert not is_signed_in(site, page)

    trust(site, world, provider, name_claim="upn")
    expect(through_provider(site).locator(".me")).to_have_text("bo@example.com")
    tokens = provider.token(sub="another", **provider.claims), provider.token(sub="a third", **provider.claims)
    assert [by_rest(site, token).get("/me").status_code for token in tokens] == [200, 401]


@pytest.mark.parametrize("upgraded", [False, True], ids=["same version", "across the upgrade"])
def test_a_pairwise_requester_cannot_approve_in_the_inbox_once_the_name_claim_lets_her_in(
    site, world, provider, upgraded
):
    provider.claims = {"sub": "ForTheInbox", "upn": "ann@a", "roles": ["finance"]}
    provider.discovery = {"subject_types_supported": ["pairwise"]}
    runtime, token = trust(site, world, provider), provider.token(sub="ForTheApi", upn="ann@a")
    if upgraded:
        signed_in_before_accounts(runtime, "ForTheApi")
    else:
        by_rest(site, token).get("/me").raise_for_status()
    case = runtime.start({}, by=Actor("ForTheApi"))

    trust(site, world, provider, name_claim="upn")
    page = through_provider(site, "/request", id=case.pending.id)
    expect(page.get_by_text("under another name")).to_be_visible()
    assert by_rest(site, token).get(f"/cases/{case.id}").status_code == 200
    page.reload()
    expect(page.get_by_text("asked for or edited this, and so")).to_be_visible()
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)


@pytest.mark.parametrize("vendor", TWO_NAMES)
def test_a_requester_by_rest_before_the_upgrade_cannot_approve_in_the_inbox(site, world, provider, vendor):
    access, identity = TWO_NAMES[vendor]
    provider.claims = {**identity, "roles": ["finance"]}
    runtime = trust(site, world, provider)
    case = runtime.start({}, by=signed_in_before_accounts(runtime, access["sub"]))
    page = through_provider(site, "/request", id=case.pending.id)
    expect(page.get_by_text("under another name")).to_be_visible()
    form = {"action": "approve", "csrf": page.locator("[name=csrf]").first.input_value()}
    assert (page.request.post(page.url, form=form).status, world.payments) == (403, [])


@pytest.mark.parametrize(
    ("claim", "where", "sent"),
    [
        ("realm_access.roles", "access", {"aud": "account", "realm_access": {"roles": ["finance"]}}),
        ("groups", "user_info", {"groups": ["finance"]}),
        ("groups", "claims", {"groups": ["finance", *(str(uuid.UUID(int=n * 7**40)) for n in range(199))]}),
    ],
    ids=["Keycloak", "Okta", "Entra with 200 groups"],
)
def test_roles_arrive_wherever_the_provider_sends_them(site, world, provider, claim, where, sent):
    provider.claims = {}
    setattr(provider, where, sent)
    case = trust(site, world, provider, roles_claim=claim).start({}, by=ANN)
    page = through_provider(site, "/request", id=case.pending.id)
    look(page, "roles")
    press(page, "Approve")
    assert world.payments == [10]


def test_another_persons_access_token_gives_no_roles(site, world, provider):
    provider.claims, provider.access = {}, {"aud": "account", "sub": "cy", "roles": ["finance"]}
    trust(site, world, provider)
    expect(through_provider(site).locator(".me")).to_have_text("bo")


def test_someone_with_no_roles_is_told_why_and_shown_by_their_display_name(site, world, provider):
    provider.claims = {"sub": "00u1", "name": "<b>Bo</b>\u202e Lee"}
    provider.access = {"aud": "account", "sub": "00u1", "realm_access": {"roles": ["finance"]}}
    trust(site, world, provider)
    page = through_provider(site)
    expect(page.locator(".me")).to_have_text("<b>Bo</b> Lee")
    expect(page.get_by_text("You have no roles")).to_contain_text("It did send 'realm_access.roles'")
    look(page, "no-roles")


def test_a_sign_in_works_as_soon_as_the_provider_has_a_new_key_and_a_session_outlasts_its_outage(site, world, provider):
    trust(site, world, provider)
    through_provider(site)
    provider.rotate()
    page = through_provider(site)
    provider.up = False
    assert is_signed_in(site, page)


@pytest.mark.parametrize("way", ["token", "provider"])
def test_signing_out_ends_a_copied_cookie_on_every_replica_and_no_other_sign_in(site, world, provider, way):
    trust(site, world, provider)
    page, other = (site.open(OPS) if way == "token" else through_provider(site) for _ in range(2))
    copy = site.stranger()
    copy.context.add_cookies(page.context.cookies())
    assert is_signed_in(site, copy)
    assert token_of(OPS) not in str(page.context.cookies())

    press(page, "Sign out")
    trust(site, world, provider)
    assert [is_signed_in(site, each) for each in (page, copy, other)] == [False, False, True]


def test_an_operator_ends_one_persons_sign_ins(site, world, provider):
    provider.claims = {"name": "Bo Lee"}
    trust(site, world, provider)
    laptop, phone, operator = through_provider(site), through_provider(site), site.open(OPS, browser=PHONE)
    expect(laptop.get_by_role("link", name="People")).to_have_count(0)
    form = {"name": OPS.name, "csrf": laptop.locator("[name=csrf]").first.input_value()}
    assert laptop.request.get(site.url("/people")).status == 403
    assert laptop.request.post(site.url("/people"), form=form).status == 403

    press(operator, "People", "link")
    expect(operator.get_by_text("Bo Lee (bo) 2 sessions")).to_be_visible()
    operator.get_by_label("Name").fill("Bo Lee")
    press(operator, "End their sign-ins")
    expect(operator.get_by_role("alert")).to_contain_text("not a display name")
    look(operator, "people")
    operator.get_by_label("Name").fill(" BO ")
    press(operator, "End their sign-ins")
    assert [is_signed_in(site, each) for each in (laptop, phone, operator)] == [False, False, True]
    assert is_signed_in(site, through_provider(site))


def test_the_link_that_firmloop_serve_prints_signs_in_and_leaves_the_address_bar(site, tmp_path):
    scaffold(tmp_path)
    serve = [BIN / "firmloop", "serve", "--domain", "refunds:refunds", "--port", "{port}", "--as", "dee"]
    with Host(serve, tmp_path) as server:
        link = eventually(lambda: re.search(r"Sign in: (\S+)", server.log.read_text()))[1]
        page = site.stranger()
        page.goto(link)
        assert page.url == f"{server.url}/inbox/"
        expect(page.locator(".me")).to_have_text("dee operator")
        site.leave()


def test_two_people_complete_a_new_projects_case_inside_a_langgraph_server(site, tmp_path):
    scaffold(tmp_path)
    tokens = {row["name"]: row["token"] for row in csv.DictReader((tmp_path / "tokens.csv").read_text().split("\n"))}
    with langgraph_dev(tmp_path, {}, "--no-reload") as server:
        task = {"task": {"order_id": "7", "cents": 9900}}
        server.call("POST", "/api/cases", {"Authorization": f"Bearer {tokens['ann']}"}, json=task)
        page = site.stranger()
        page.goto(f"{server.url}/inbox")
        sign_in(page, tokens["ann"])
        page.get_by_role("link", name="Correct").click()
        page.get_by_label("Cents").fill("1200")
        press(page, "Send answer")
        expect(page.get_by_text("it is for the role 'finance'")).to_be_visible()
        press(page, "Sign out")
        sign_in(page, tokens["bo"])
        page.get_by_role("link", name="Approval").click()
        press(page, "Approve")
        expect(page.get_by_text("Refunded 1200 cents on order 7.")).to_be_visible()
        site.leave()
