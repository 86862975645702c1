"""Who the server takes a caller for: by a provider's token, a static token, or the user's own function."""

import time

import pytest
from starlette.testclient import TestClient

from firmloop import Actor
from firmloop.server import Authenticator, Misconfigured, Oidc, Server, TokenFile, Tokens, Unauthenticated
from firmloop.server.errors import Unavailable
from firmloop.server.signing_keys import SigningKeys
from tests.server.provider import Provider, new_key
from tests.support.refunds import BO, World

ONE, TWO = "one-0123456789abcdef", "two-0123456789abcdef"


@pytest.fixture
def me(tmp_path):
    def ask(authenticator, token=None, **headers):
        client = TestClient(Server(runtime, authenticator).app)
        return client.get("/api/me", headers={"Authorization": f"Bearer {token}"} if token else headers)

    with World(f"sqlite:///{tmp_path}/firmloop.db").runtime() as runtime:
        yield ask


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


def trusting(provider, **options):
    return Authenticator(oidc=Oidc(provider.url, "firmloop", **options))


@pytest.mark.parametrize(
    ("claim", "claims"),
    [
        ("roles", {"roles": ["Finance", "dba"]}),
        ("scope", {"scope": "finance dba"}),
        ("realm_access.roles", {"realm_access": {"roles": ["finance", "dba"]}}),
        ("resource_access.shop.app.roles", {"resource_access": {"shop.app": {"roles": ["finance", "dba"]}}}),
        ("https://example.com/roles", {"https://example.com/roles": ["finance", "dba"]}),
    ],
)
def test_a_providers_token_gives_the_name_and_roles(me, provider, claim, claims):
    answer = me(trusting(provider, roles_claim=claim), provider.token(**claims))
    assert answer.json() == {"name": "bo", "roles": ["dba", "finance"]}


@pytest.mark.parametrize(
    ("claim", "roles"),
    [
        ("Finance Interns", ["finance interns"]),
        ("CN=Interns,finance", ["cn=interns,finance"]),
        ({"finance": False, "operator": "false", "dba": True, "editor": {"1": "acme"}, "owner": {}}, ["dba", "editor"]),
    ],
)
def test_a_roles_claim_of_another_shape_gives_no_role_that_it_does_not_grant(me, provider, claim, roles):
    assert me(trusting(provider), provider.token(roles=claim)).json()["roles"] == roles


@pytest.mark.parametrize(
    "fault",
    [
        {"exp": time.time() - 600},
        {"exp": None},
        {"nbf": time.time() + 6000},
        {"aud": "another-service"},
        {"aud": None},
        {"iss": "https://example.com"},
        {"sub": None},
        {"sub": " "},
        {"roles": 7},
        {"roles": [7]},
        {"key": new_key()},
        {"kid": "unknown"},
        {"algorithm": "none"},
        {"algorithm": "HS256", "key": "s" * 32},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_a_faulty_token_is_refused(me, provider, fault):
    answer = me(trusting(provider), provider.token(**fault))
    assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("claim", "first", "later", "status"),
    [
        ("sub", "00uAb", "00uaB", 401),
        ("sub", "dee", "dee ", 401),
        ("sub", "Ren\u00e9", "Rene\u0301", 401),
        ("upn", "kim@example.com", "\u212aim@example.com", 401),
        ("upn", "ross@example.com", "ro\u00df@example.com", 401),
        ("upn", "lee@example.com", "Lee@Example.com", 200),
    ],
)
def test_a_second_person_cannot_sign_in_under_another_spelling_of_a_name(store, provider, claim, first, later, status):
    def sign_in(name):
        with World(store).runtime() as runtime:
            client = TestClient(Server(runtime, trusting(provider, name_claim=claim)).app)
            token = provider.token(**{"sub": None, claim: name})
            return client.get("/api/me", headers={"Authorization": f"Bearer {token}"}).status_code

    assert [sign_in(name) for name in (first, later, first)] == [200, status, 200]


def test_an_unverified_email_names_nobody(me, provider):
    by_email = trusting(provider, name_claim="email")
    assert me(by_email, provider.token(email="bo@example.com", email_verified=True)).json()["name"] == "bo@example.com"
    for verified in (False, "False", None):
        assert me(by_email, provider.token(email="bo@example.com", email_verified=verified)).status_code == 401


def test_a_provider_that_is_down_is_asked_again_but_not_for_each_token(me):
    with Provider() as provider:
        authenticator, provider.up = trusting(provider), False
        assert me(authenticator, provider.token()).status_code == 503
        provider.up = True
        answers = [me(authenticator, provider.token(kid=kid)) for kid in ("one", "x", "y", "z", "one")]
    assert [each.status_code for each in answers] == [200, 401, 503, 503, 200]
    assert (provider.fetched.count("/keys"), answers[2].headers["Retry-After"]) == (2, "5")


def test_a_new_key_works_at_once_and_a_withdrawn_one_stops(me):
    with Provider() as provider:
        authenticator, old = trusting(provider), provider.token()
        assert me(authenticator, old).status_code == 200
        provider.rotate()
        assert me(authenticator, provider.token()).status_code == 200
        assert not me(authenticator, old).is_success


def test_keys_outlast_an_outage_of_up_to_an_hour_and_are_checked_again_after_five_minutes():
    now = 0
    with Provider() as provider:
        keys = SigningKeys(provider.url, None, lambda: now)
        key, provider.up, now = keys.get("one"), False, 3599
        assert keys.get("one") is key
        now = 3605
        with pytest.raises(Unavailable):
            keys.get("one")
        provider.up = True
        keys.get("one")
        provider.rotate()
        now += 301
        with pytest.raises(Unauthenticated):
            keys.get("one")


def test_cognitos_access_token_counts_for_its_own_client_only(me, provider):
    def ask(**claims):
        token = provider.token(**{"aud": None, "cognito:groups": ["finance"], **claims})
        return me(trusting(provider, roles_claim="cognito:groups"), token)

    assert ask(token_use="access", client_id="firmloop").json()["roles"] == ["finance"]
    assert ask(token_use="access", client_id="another").status_code == 401
    assert ask(token_use="access", client_id="firmloop", aud="another").status_code == 401
    assert ask(client_id="firmloop").status_code == 401


@pytest.mark.parametrize(
    ("claims", "why"),
    [
        ({"_claim_names": {"groups": "src1"}}, "past 200 groups"),
        ({"hasgroups": True}, "past 200 groups"),
        ({"cognito:groups": ["finance"]}, "It did send 'cognito:groups'"),
        ({"resource_access": {"shop": {"roles": ["finance"]}}}, "It did send 'resource_access.shop.roles'"),
        ({}, "no 'groups' claim"),
    ],
)
def test_the_caller_and_the_log_are_told_why_no_roles_came(me, provider, caplog, claims, why):
    answer = me(trusting(provider, roles_claim="groups"), provider.token(**claims)).json()
    assert (answer["roles"], why in answer["roles_note"], why in caplog.text) == ([], True, True)


def test_the_environment_configures_tokens_and_a_provider_side_by_side(me, provider, tmp_path, monkeypatch):
    (tmp_path / "tokens.csv").write_text(f"name,token,roles\nann,{ONE},\n")
    monkeypatch.setenv("FIRMLOOP_TOKENS_FILE", str(tmp_path / "tokens.csv"))
    monkeypatch.setenv("FIRMLOOP_OIDC_ISSUER", f" {provider.url}/ ")
    monkeypatch.setenv("FIRMLOOP_OIDC_AUDIENCE", "firmloop")
    assert [me(None, token).json()["name"] for token in (ONE, provider.token())] == ["ann", "bo"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"OIDC_ISSUER": "https://example.com"}, "FIRMLOOP_OIDC_AUDIENCE"),
        ({"OIDC_AUDIENCE": "firmloop"}, "FIRMLOOP_OIDC_ISSUER"),
        ({"OIDC_ISSUER": "http://example.com", "OIDC_AUDIENCE": "firmloop"}, "https://"),
        ({"TOKENS_FILE": "nowhere.csv"}, "nowhere.csv"),
        ({"AUTHENTICATE": "nowhere:who"}, "nowhere:who"),
        ({"REQUESTS_PER_MINUTE": "many"}, "many"),
    ],
)
def test_a_wrong_setting_stops_the_server_and_is_named(me, monkeypatch, settings, cause):
    for name, value in settings.items():
        monkeypatch.setenv(f"FIRMLOOP_{name}", value)
    with pytest.raises(Misconfigured, match=cause):
        me(None)


def test_with_nothing_configured_nobody_is_let_in(me):
    assert [me(None).status_code, me(None, ONE).status_code] == [401, 401]


def by_header(headers):
    return BO if headers.get("x-badge") == "b" else None


async def by_header_later(headers):
    return by_header(headers)


@pytest.mark.parametrize("name", ["by_header", "by_header_later"])
def test_the_users_own_function_decides(me, monkeypatch, name):
    monkeypatch.setenv("FIRMLOOP_AUTHENTICATE", f"{__name__}:{name}")
    assert me(None, **{"X-Badge": "b"}).json()["roles"] == ["finance"]
    assert me(None, **{"X-Badge": "c"}).status_code == 401


def test_a_function_that_answers_true_lets_nobody_in(me):
    assert "returns an Actor" in me(Authenticator(function=lambda headers: True)).json()["message"]


def test_the_scheme_may_be_in_any_case(me):
    assert me(Authenticator(Tokens({ONE: BO})), authorization=f"bearer  {ONE} ").status_code == 200


@pytest.mark.parametrize(
    "text",
    [
        f"name,token,roles\nAnn Lée,{ONE},\nbo,{TWO},finance dba\n",
        f'\ufeffName,Token,Roles\r\nAnn Lée,{ONE},\r\nbo,{TWO},"Finance, DBA"\r\n,,\r\n',
        f"name, token, roles\rAnn Lée, {ONE}\rbo , {TWO} , finance, dba",
        f"sep=;\nOur team;;\n\nname;token;roles\nAnn Lée;{ONE};\nbo;{TWO};finance,dba\n",
        f"# Who may sign in\nrole\ttoken\tname\tnote\n\t{ONE}\tAnn Lée\n\n# gone\tx\ty\nfinance;dba\t{TWO}\tbo\tlead\n",
    ],
)
def test_a_token_file_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "tokens.csv").write_bytes(text.encode())
    tokens = TokenFile(tmp_path / "tokens.csv")
    assert [tokens.actor(ONE), tokens.actor(TWO)] == [Actor("Ann Lée"), Actor("bo", {"finance", "dba"})]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"bo,{ONE},finance".encode(), "header line name,token,roles"),
        (f"name,token,roles\nbo,{ONE},\ncy,{ONE},".encode(), "line 3: An earlier line has the same token"),
        (b"name,token,roles\nbo,1.23457E+19,", "line 2: A token needs at least 16"),
        (f"name,token,roles\n,{ONE},".encode(), "line 2: An actor's name"),
        (f"name,token,roles\nbo,{ONE},".encode("utf-16"), "not UTF-8"),
        (f'name,token,roles\nann,{ONE},"support\nbo,{TWO},finance\n'.encode(), "quotation mark"),
        (f"name,token,roles\nann,{ONE},support # once finance\n".encode(), "line 2: A comment"),
    ],
)
def test_a_faulty_token_file_names_the_fault_and_never_a_token(tmp_path, content, cause):
    (tmp_path / "tokens.csv").write_bytes(content)
    with pytest.raises(Misconfigured, match=cause) as refusal:
        TokenFile(tmp_path / "tokens.csv")
    assert ONE not in str(refusal.value)


def test_a_change_to_the_token_file_holds_at_once_and_a_broken_one_lets_nobody_in(me, tmp_path):
    file = tmp_path / "tokens.csv"
    file.write_text(f"name,token,roles\nann,{ONE},\nbo,{TWO},finance\n")
    authenticator = Authenticator(TokenFile(file))
    assert me(authenticator, TWO).status_code == 200

    file.write_text(f"name,token,roles\nann,{ONE},\n")
    assert [me(authenticator, token).status_code for token in (ONE, TWO)] == [200, 401]
    file.write_text("oops")
    assert me(authenticator, ONE).status_code == 503
