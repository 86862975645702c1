"""The REST API, by example and by fuzzing against its own OpenAPI document."""

import json
from contextlib import closing
from urllib.parse import quote

import hypothesis
import pytest
import schemathesis
from hypothesis import HealthCheck, strategies
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks
from starlette.applications import Starlette
from starlette.testclient import TestClient

from firmloop import Actor, Approval, Domain, OutdatedCode, StoreError
from firmloop.server import Authenticator, Server, Tokens
from firmloop.server.errors import TooManyRequests
from firmloop.server.rate_limit import RateLimit
from tests.support.refunds import ANN, BO, CY, OPS, World

EVE, ED = Actor("eve"), Actor("ed", roles={"editor"})
JSON = {"Content-Type": "application/json"}
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def token(actor):
    return f"{actor.name}-0123456789abcdef"


class Api:
    def __init__(self, store, **options):
        self.world = World(store)
        self.runtime = self.world.runtime(self.world.domain(generate={"editors": "editor"}))
        tokens = Tokens({token(actor): actor for actor in (ANN, BO, CY, OPS, EVE, ED)})
        self.app = Server(self.runtime, Authenticator(tokens), starters="anyone", **options).app

    def by(self, actor):
        return TestClient(self.app, "http://localhost/api", headers={"Authorization": f"Bearer {token(actor)}"})

    def start(self, **body):
        return self.by(ANN).post("/cases", json={"task": {}, **body})

    def answer(self, actor, case, action, **body):
        return self.by(actor).post(f"/requests/{quote(case['pending']['id'])}/answers", json={"action": action, **body})

    def pages(self, actor, path, **query):
        while True:
            page = self.by(actor).get(path, params=query).raise_for_status().json()
            yield page["items"]
            if page["next"] is None:
                return
            query["after"] = page["next"]


@pytest.fixture
def api(store):
    api = Api(store)
    yield api
    api.world.close()


def outcome(response):
    return response.status_code, response.json().get("error")


@pytest.mark.parametrize("case_id", [None, "shop/ticket 8?é#%"])
def test_one_person_starts_a_case_and_another_approves_it(api, case_id):
    started = api.start(case_id=case_id)
    case = started.json()
    assert (started.status_code, case["status"]) == (201, "waiting")
    assert api.by(ANN).get(f"http://localhost{started.headers['Location']}").json() == case
    assert api.by(BO).get("/inbox").json() == {"items": [case["pending"]], "next": None}
    assert api.by(BO).get(f"/requests/{quote(case['pending']['id'])}").json() == case["pending"]

    assert api.answer(BO, case, "approve").json()["results"]["receipt"]["value"] == "receipt-1"
    assert api.answer(BO, case, "approve").status_code == 200
    assert api.world.payments == [10]
    (artifact,) = api.by(ANN).get(f"/cases/{quote(case['id'], safe='')}/artifacts").json()
    assert artifact["effects"][0]["tool"] == "pay"


def test_each_refusal_has_its_status(api):
    case = api.start(case_id="one").json()
    assert outcome(api.start(case_id="one")) == (201, None)
    assert outcome(api.start(case_id="one", task={"order_id": "8"})) == (409, "Conflict")
    assert outcome(api.start(task={"order_id": []})) == (422, "InvalidAnswer")
    assert outcome(api.start(domain="other")) == (404, "NotFound")
    assert outcome(api.by(ANN).get("/cases/two")) == (404, "NotFound")
    assert outcome(api.by(ANN).get("/cases/t%0Awo")) == (404, "NotFound")
    assert outcome(api.by(ANN).get("/cases/one/actions")) == (405, "BadRequest")
    assert outcome(api.by(ANN).post("/cases", data={"task": "{}"})) == (415, "BadRequest")
    assert outcome(api.by(ANN).post("/cases", content="{", headers=JSON)) == (422, "InvalidAnswer")
    assert outcome(api.answer(ANN, case, "approve")) == (403, "NotAuthorized")
    assert outcome(api.answer(ANN, case, "approve", by="bo")) == (422, "InvalidAnswer")
    assert outcome(api.answer(BO, case, "reject", reason="no")) == (200, None)
    assert outcome(api.answer(CY, case, "approve")) == (409, "StaleRequest")
    assert outcome(api.by(CY).get(f"/requests/{case['pending']['id']}")) == (409, "StaleRequest")
    assert api.world.payments == []


def test_a_stranger_sees_nothing_and_changes_nothing(api):
    case, eve = api.start(case_id="one").json(), api.by(EVE)
    for path in ("/cases/one", "/cases/one/events", "/cases/one/artifacts", f"/requests/{case['pending']['id']}"):
        assert outcome(eve.get(path)) == (403, "NotAuthorized")
    assert eve.get("/cases").json()["items"] == eve.get("/inbox").json()["items"] == []
    for action in ("cancel", "retry", "send", "revise", "edit"):
        body = {"action": action, "result": "refund", "value": {"cents": 1}, "text": "hi", "reason": "why not"}
        assert outcome(eve.post("/cases/one/actions", json=body)) == (403, "NotAuthorized")
    assert outcome(eve.post("/cases", json={"task": {}, "case_id": "one"})) == (409, "Conflict")
    assert api.by(ANN).get("/cases/one").json()["pending"] == case["pending"]


def test_an_editor_who_may_not_read_the_case_is_not_shown_it(api):
    api.start(case_id="one")
    edit = {"action": "edit", "result": "refund", "value": {"cents": 3}, "reason": "Less"}
    edited = api.by(ED).post("/cases/one/actions", json=edit)
    assert (edited.status_code, edited.content) == (204, b"")
    assert api.runtime.get("one").results["refund"].value.cents == 3


def test_an_operator_revises_retries_and_cancels(api):
    api.start(case_id="one")

    def act(**body):
        return api.by(OPS).post("/cases/one/actions", json=body).raise_for_status().json()

    revised = act(action="revise", result="refund", reason="Look again")
    assert revised["pending"]["arguments"]["refund"] == {"cents": 20}
    api.answer(BO, revised, "reject")
    assert act(action="retry", budget={"steps": 400})["status"] == "waiting"
    assert act(action="cancel", reason="Withdrawn")["status"] == "cancelled"


def test_pages_hold_each_item_once_and_in_order(api):
    for number in range(5):
        api.start(case_id=f"case:{number}")
        api.world.clock.advance(seconds=number % 2)

    def listed(actor, path, field):
        return [[item[field] for item in page] for page in api.pages(actor, path, limit=2)]

    assert listed(BO, "/inbox", "case_id") == [["case:0", "case:1"], ["case:2", "case:3"], ["case:4"]]
    assert listed(ANN, "/cases", "id") == [["case:4", "case:3"], ["case:2", "case:1"], ["case:0"]]
    seqs = [seq for page in listed(ANN, "/cases/case:0/events", "seq") for seq in page]
    assert seqs == [event.seq for event in api.runtime.events("case:0")]
    assert list(api.pages(ANN, "/cases", status="completed")) == [[]]


def test_what_is_too_large_or_too_deep_is_refused(api):
    ann, megabyte = api.by(ANN), "x" * 2**20
    assert outcome(api.start(task={"message": megabyte * 2})) == (413, "LimitExceeded")
    assert api.start(task={"message": megabyte * 5}).status_code == 413
    assert ann.post("/cases", content=iter([megabyte.encode()] * 5), headers=JSON).status_code == 413
    for depth, status in ((100, 413), (100_000, 400)):
        nested = '{"task": ' + "[" * depth + "]" * depth + "}"
        assert ann.post("/cases", content=nested, headers=JSON).status_code == status
    assert api.runtime.cases() == []


def test_any_text_comes_back_as_it_was_sent(api):
    message = "nul\0 <b>😀</b>"
    body = b"\xef\xbb\xbf" + json.dumps({"task": {"message": message}}).encode()
    assert (
        api.by(ANN).post("/cases", content=body, headers=JSON).json()["results"]["task"]["value"]["message"] == message
    )


def test_one_person_calling_too_often_does_not_hold_up_another(tmp_path):
    api = Api(f"sqlite:///{tmp_path}/firmloop.db", requests_per_minute=2)
    *_, last = answers = [api.by(ANN).get("/inbox") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 0 < int(last.headers["Retry-After"]) <= 30
    assert api.by(BO).get("/inbox").status_code == 200
    api.world.close()


def test_the_allowance_comes_back_when_it_said():
    now = 0
    rate = RateLimit(1, lambda: now)
    rate.count(ANN)
    with pytest.raises(TooManyRequests) as refusal:
        rate.count(Actor("ANN"))
    now += refusal.value.seconds
    rate.count(ANN)


def test_a_store_that_fails_gives_503_and_keeps_its_address_to_itself(api):
    api.runtime.ledger.database.query("DROP TABLE firmloop_inbox")
    answer = api.by(BO).get("/inbox")
    assert outcome(answer) == (503, "StoreError")
    assert "firmloop" not in answer.text


def test_every_route_but_health_needs_a_token(api):
    nobody = TestClient(api.app, "http://localhost/api")
    routes = [
        (method, path) for path, methods in nobody.get("/openapi.json").json()["paths"].items() for method in methods
    ]
    assert len(routes) > 10
    assert [route for route in routes if nobody.request(*route).status_code != 401] == [("get", "/health")]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_fuzzed_requests_get_the_answers_that_the_document_describes(postgres_url):
    """On PostgreSQL, which takes less than SQLite does: no NUL, and no integer beyond its column."""
    api, statuses = Api(postgres_url, requests_per_minute=10**6), set()
    known = {"case_id": "known", "request_id": api.start(case_id="known").json()["pending"]["id"]}
    # Else most faulty requests would differ only in their token.
    config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
    schema = schemathesis.openapi.from_asgi("/api/openapi.json", Starlette(routes=api.app.routes), config=config)

    @hypothesis.settings(max_examples=5, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @hypothesis.given(data=strategies.data())
    def fuzz(operation, mode, data):
        # Any text is a well-formed id, so only an id that exists lets a faulty query or body be drawn and reached.
        exists = mode == schemathesis.GenerationMode.NEGATIVE or data.draw(strategies.booleans())
        ids = {each.name: known[each.name] for each in operation.path_parameters if exists}
        case = data.draw(operation.as_strategy(generation_mode=mode, **({"path_parameters": ids} if ids else {})))
        response = case.call(headers={"Authorization": f"Bearer {token(OPS)}"})
        statuses.add(response.status_code)
        case.validate_response(response, checks=CHECKS)

    with closing(api.world):
        for operation in (found.ok() for found in schema.get_all_operations()):
            fuzz(operation, schemathesis.GenerationMode.POSITIVE)
            if operation.query or operation.body:
                fuzz(operation, schemathesis.GenerationMode.NEGATIVE)
    assert {200, 404, 422} <= statuses


def test_every_route_refuses_a_parameter_that_it_does_not_know(api):
    client, case = api.by(OPS), api.start().json()
    routes = [
        (method, path) for path, methods in client.get("/openapi.json").json()["paths"].items() for method in methods
    ]
    assert len(routes) > 10
    for method, path in routes:
        address = path.format(case_id=case["id"], request_id=quote(case["pending"]["id"]))
        refusal = client.request(method, address, params={"vendor": "B"}, json={"action": "cancel"})
        assert (refusal.status_code, "'vendor'" in refusal.json()["message"]) == (422, True), path
    assert api.runtime.get(case["id"]).pending


@pytest.mark.parametrize("query", ["/cases?status=failed&status=completed", "/cases?Status=failed", "/inbox?domain="])
def test_a_filter_that_would_not_be_applied_is_refused(api, query):
    assert outcome(api.by(ANN).get(query)) == (422, "InvalidAnswer")


@pytest.mark.parametrize("query", ["/cases?domain=nope", "/inbox?domain=nope", "/cases?after=zzz"])
def test_a_filter_that_names_nothing_is_refused(api, query):
    api.start()
    assert outcome(api.by(ANN).get(query)) == (422, "InvalidAnswer")


def test_a_filter_that_only_matches_nothing_gives_an_empty_page(api):
    case, elsewhere = api.start().json(), Domain("elsewhere", task=int, goal="paid")

    @elsewhere.effect("paid", approval=Approval())
    def pay(task: int) -> None: ...

    api.world.runtime(elsewhere).start(1, by=BO)
    for query in (f"/cases?after={case['id']}", "/cases?domain=elsewhere", "/inbox?domain=elsewhere"):
        assert api.by(ANN).get(query).json() == {"items": [], "next": None}


def test_a_start_that_the_store_cuts_short_names_its_case_and_a_repeat_makes_no_second(api, monkeypatch):
    commit = api.runtime.ledger.commit

    def lose_the_answer(*arguments):
        commit(*arguments)
        raise StoreError("The store at secret.internal cannot be used.")

    with monkeypatch.context() as broken:
        broken.setattr(api.runtime.ledger, "commit", lose_the_answer)
        refusal = api.start()
    case_id, message = refusal.json()["case_id"], refusal.json()["message"]
    assert (refusal.status_code, case_id in message, "case_id" in message, "secret" in message) == (
        503,
        True,
        True,
        False,
    )
    assert api.start(case_id=case_id).status_code == 201
    assert [case.id for case in api.runtime.cases()] == [case_id]


def test_a_replica_with_older_code_says_to_try_again_by_rest_and_in_the_inbox(api, monkeypatch):
    async def refuse(*_, **__):
        raise OutdatedCode("Newer code has worked on this case.")

    case, browser = api.start().json(), api.by(BO)
    monkeypatch.setattr(api.runtime, "aact", refuse)
    page = f"http://localhost/inbox/request?id={quote(case['pending']['id'])}"
    browser.get(page)
    in_inbox = browser.post(page, data={"action": "approve", "csrf": browser.cookies["firmloop-None-csrf"]})
    for refusal in (api.answer(BO, case, "approve"), in_inbox):
        assert (refusal.status_code, refusal.headers["Retry-After"], "Newer code" in refusal.text) == (503, "5", True)
