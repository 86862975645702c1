"""Credentials in an exception reach no requester and no event."""

import pytest

from firmloop import Changed, Invalid, NotPerformed
from firmloop.tools.masking import masked
from tests.engine.helpers import in_turn, sqlite_only, started
from tests.engine.test_outcomes import approved

LEAK = "GET https://svc:hunter2@vendor.test/orders?api_key=hunter2 failed"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("for url 'https://svc:pw@vendor.test/7?k=v&sig=a%2F'", "for url 'https://***@vendor.test/7?k=***&sig=***'"),
        ("postgresql://app:p/a@ss#w@db:5432/shop is down", "postgresql://***@db:5432/shop is down"),
        ("redis://:hunter2@cache,redis://tok3n@other", "redis://***@cache,redis://***@other"),
        ("exceeded with url: /v1/pay?key=hunter2 (Caused by", "exceeded with url: /v1/pay?key=*** (Caused by"),
        ("host=db password='hun ter2' user=app", "host=db password=*** user=app"),
        ("Server=db;Pwd={hun;ter2};Uid=app", "Server=db;Pwd=***;Uid=app"),
        ('{"client_secret": "hun\\"ter2", "id": 7}', '{"client_secret": ***, "id": 7}'),
        ("{'Authorization': 'Token hunter2', 'Accept': '*/*'}", "{'Authorization': ***, 'Accept': '*/*'}"),
        ("[(b'x-api-key', b'hunter2')]", "[(b'x-api-key', ***)]"),
        ("Cookie: a=1; session=hunter2\nHost: shop", "Cookie: ***\nHost: shop"),
        ("Illegal header value b'Bearer abc.DEF-1 '", "Illegal header value ***"),
        ("or return character(s) in header value: 'hunter2\\n'", "or return character(s) in header value: ***"),
        ("Header part (b'hunter2') from", "Header part (***) from"),
        (r'"{\"client_secret\": \"hun ter2\", \"id\": 7}"', r'"{\"client_secret\": ***, \"id\": 7}"'),
        (r"{\\\"token\\\": \\\"hunter2\\\"}", r"{\\\"token\\\": ***}"),
        ("Ocp-Apim-Subscription-Key: hunter2", "Ocp-Apim-Subscription-Key: ***"),
        ("DB_PASS=hunter2 DB_USER=app", "DB_PASS=*** DB_USER=app"),
        ("<wsse:Password Type='text'>hun ter2</wsse:Password>", "<wsse:Password Type='text'>***</wsse:Password>"),
        ("['curl', '-u', 'bob:hunter2']", "['curl', '-u', 'bob:***']"),
        ("'curl --user bob:hunter2 --token hunter2 -v'", "'curl --user bob:*** --token *** -v'"),
        ("sent Basic YW5uOmh1bnRlcg==", "sent Basic ***"),
        ("Incorrect key sk-proj-" + "a1" * 12, "Incorrect key ***"),
        ("AKIA" + "A" * 16 + " is not allowed", "*** is not allowed"),
        ("https://hooks.slack.test/services/T0000000/B000/abcDEF", "https://hooks.slack.test/services/***"),
    ],
)
def test_credentials_are_masked(text, shown):
    assert masked(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "A basic economy fare cannot be changed.",
        "max_tokens: 100 is too few for task-management-and-planning",
        "https://shop.test:8443/users/ann@example.com is gone",
        "The check did not pass: no bypass=1 for <name>Ann</name>",
        "KeyError: 'order_id'",
    ],
)
def test_other_text_is_left_alone(text):
    assert masked(text) == text


def test_the_values_of_secret_variables_are_masked_in_any_place(monkeypatch):
    monkeypatch.setenv("BANK_API_TOKEN", "plain/words")
    monkeypatch.setenv("DATABASE_URL", "postgresql://app:other%20words@db/shop")
    monkeypatch.setenv("BANK_KEY_FILE", "/run/bank")
    assert masked("/v1/plain%2Fwords, plain/words, other words, /run/bank") == "/v1/***, ***, ***, /run/bank"


@pytest.mark.parametrize(
    "piece", ["://", "://[", "://a:", "?a", "token='\\", "bearer ", "eyJ ", "-----BEGIN ", "@", "<", "-u ", "\\"]
)
def test_a_huge_repetitive_message_is_masked_to_its_end(piece):
    assert "hunter2" not in masked(piece * 200_000 + "\n" + LEAK)


@sqlite_only
@pytest.mark.parametrize("error", [OSError, NotPerformed, Changed])
def test_an_effects_error_is_recorded_masked(world, error):
    rt, case = approved(world, error(LEAK))
    recorded = repr([case, rt.events(case.id)])
    assert "vendor.test/orders" in recorded and "hunter2" not in recorded


@sqlite_only
@pytest.mark.parametrize("error", [OSError, Invalid])
def test_a_lookups_error_is_recorded_masked(world, error):
    world.on_lookup = in_turn(error(LEAK))
    rt, case = started(world)
    assert "vendor.test/orders" in case.reason and "hunter2" not in repr([case, rt.events(case.id)])


@sqlite_only
@pytest.mark.parametrize("rule", ["when", "approval", "cost", "preview"])
def test_a_rules_error_is_recorded_masked(world, rule):
    fail = in_turn(OSError(LEAK))
    rt, case = started(world, **{rule: lambda: fail()})
    assert "vendor.test/orders" in case.reason and "hunter2" not in repr([case, rt.events(case.id)])
