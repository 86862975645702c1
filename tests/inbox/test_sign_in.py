"""Signing in and out, and the guards around a session."""

import csv
import json
import re
import time
from base64 import b64encode
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from playwright.sync_api import expect
from starlette.testclient import TestClient

from firmloop import Actor
from firmloop.cli.scaffold import scaffold
from firmloop.server import Authenticator, Misconfigured, Oidc, TokenFile
from tests.inbox.browsing import look, press, token_of
from tests.server.hosts import BIN, Host, eventually, langgraph_dev
from tests.server.provider import Provider, new_key
from tests.support.refunds import ANN, BO, CY

ORGANISATION = "Sign in with your organisation"


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    press(page, "Sign in with a token")


@pytest.fixture
def provider(monkeypatch):
    """Signs in whoever comes, with `provider.claims`. It checks the client's secret and PKCE."""
    monkeypatch.setenv("FIRMLOOP_OIDC_CLIENT_ID", "inbox")
    monkeypatch.setenv("FIRMLOOP_OIDC_CLIENT_SECRET", "hush")
    monkeypatch.setenv("FIRMLOOP_SESSION_SECRET", "s" * 32)
    provider, asked = Provider(), {}
    provider.claims = {"roles": ["finance"]}

    class Handler(provider.RequestHandlerClass):
        def do_GET(self):
            address = urlsplit(self.path)
            if address.path == "/authorize":
                asked.update(parse_qsl(address.query))
                back = f"{asked['redirect_uri']}?{urlencode({'code': 'code', 'state': asked['state']})}"
                return self.reply(302, {}, Location=back)
            if address.path == "/keys" or not provider.up:
                return super().do_GET()
            ends = {"jwks_uri": "keys", "authorization_endpoint": "authorize", "token_endpoint": "token"}
            return self.reply(200, {"issuer": provider.url} | {k: f"{provider.url}/{v}" for k, v in ends.items()})

        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            known = self.headers["Authorization"] == f"Basic {b64encode(b'inbox:hush').decode()}"
            if not known or create_s256_code_challenge(form["code_verifier"]) != asked["code_challenge"]:
                return self.reply(400, {"error": "invalid_grant"})
            claims = {"aud": "inbox", "iat": int(time.time()), "nonce": asked["nonce"], **provider.claims}
            return self.reply(200, {"access_token": "a", "token_type": "Bearer", "id_token": provider.token(**claims)})

        def reply(self, status, body, **headers):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    provider.RequestHandlerClass = Handler
    with provider:
        yield provider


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
