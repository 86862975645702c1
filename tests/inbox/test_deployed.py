"""The inbox as it is deployed: two `firmloop serve` processes on PostgreSQL, behind HTTPS, paying over HTTP."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.inbox.browsing import press, token_of
from tests.inbox.deployment import Bank, HttpsProxy
from tests.server.hosts import BIN, ROOT, Host
from tests.support.refunds import ANN, BO, CY


@pytest.fixture(scope="module")
def deployed(postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deployed")
    people = [f"{each.name},{token_of(each)},{' '.join(each.roles)}" for each in (ANN, BO, CY)]
    (folder / "tokens.csv").write_text("\n".join(["name,token,roles", *people]))
    with postgres.database() as store, Bank() as bank, HttpsProxy(folder) as proxy, ExitStack() as running:
        command = [BIN / "firmloop", "serve", "--domain", "tests.inbox.payouts:payouts", "--port", "{port}"]
        env = {"FIRMLOOP_STORE": store, "FIRMLOOP_URL": proxy.url, "BANK_URL": bank.url}
        replicas = [Host([*command, "--tokens", folder / "tokens.csv"], ROOT, env, folder) for _ in range(2)]
        for replica in replicas:
            running.push(replica.spawn())
        yield SimpleNamespace(bank=bank, proxy=proxy, replicas=[each.ready() for each in replicas])


@pytest.fixture
def sign_in(site, deployed):
    def sign_in(actor):
        page = site.stranger(ignore_https_errors=True)
        page.goto(f"{deployed.proxy.url}/inbox/")
        page.get_by_label("Token").fill(token_of(actor))
        press(page, "Sign in with a token")
        return page

    deployed.proxy.balance(*deployed.replicas)
    deployed.bank.payments.clear()
    return sign_in


def start(deployed, cents):
    headers, body = {"Authorization": f"Bearer {token_of(ANN)}"}, {"domain": "payouts", "task": {"cents": cents}}
    return deployed.replicas[0].call("POST", "/api/cases", headers, json=body).json()["id"]


@pytest.mark.parametrize("drops_reply", [False, True])
def test_two_approvals_through_both_replicas_pay_once(deployed, sign_in, drops_reply):
    deployed.bank.drops_reply, (first, second) = drops_reply, deployed.replicas
    case_id = start(deployed, 1200)
    for actor, draws, takes in ((BO, first, second), (CY, second, first)):
        page = sign_in(actor)
        deployed.proxy.balance(draws)
        page.get_by_role("link", name=case_id).click()
        expect(page.get_by_role("button", name="Approve")).to_be_visible()
        deployed.proxy.balance(takes)
        with page.expect_request(lambda request: request.method == "POST") as sent:
            press(page, "Approve")
    deployed.proxy.balance(second)
    assert page.request.fetch(sent.value).ok
    expect(page.get_by_text("receipt-1")).to_be_visible()
    assert [cents for _, cents in deployed.bank.payments] == [1200]
    assert page.url.startswith(deployed.proxy.url)


def test_a_session_is_secure_holds_on_each_replica_and_ends_on_each(site, deployed, sign_in):
    page = sign_in(BO)
    cookies = page.context.cookies()
    assert {(each["name"], each["secure"], each["httpOnly"]) for each in cookies} == {
        ("__Host-firmloop-session", True, True),
        ("__Host-firmloop-csrf", True, True),
    }
    copy = site.stranger(ignore_https_errors=True)
    copy.context.add_cookies(cookies)

    def headings():
        for replica in deployed.replicas:
            deployed.proxy.balance(replica)
            copy.goto(f"{deployed.proxy.url}/inbox/")
            yield copy.get_by_role("heading", level=1).inner_text()

    assert [*headings()] == ["Waiting for you"] * 2
    press(page, "Sign out")
    assert [*headings()] == ["Sign in"] * 2
