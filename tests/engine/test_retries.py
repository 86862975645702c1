"""When a failed call is made again, and when it is not."""

from datetime import timedelta
from email.message import Message
from urllib.error import HTTPError

import httpx
import openai
import pytest

from firmloop import Domain, NotPerformed
from tests.engine.helpers import AT_ONCE, after, in_turn, opened, sqlite_only, started
from tests.engine.test_outcomes import approved
from tests.support.openai_server import API_KEY, MODEL, Failure

pytestmark = sqlite_only


def http_error(status=429, **headers):
    response = httpx.Response(status, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return httpx.HTTPStatusError("busy", request=httpx.Request("GET", "http://127.0.0.1"), response=response)


def urllib_error(seconds):
    headers = Message()
    headers["Retry-After"] = seconds
    return HTTPError("http://127.0.0.1", 429, "busy", headers, None)


def declined_for(error):
    declined = NotPerformed("busy")
    declined.__cause__ = error
    return declined


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        (http_error(retry_after="40"), 40),
        (http_error(retry_after="40.5"), 40.5),
        (http_error(retry_after="7200"), 7200),
        (http_error(retry_after_ms="40000", retry_after="3"), 40),
        (http_error(retry_after="Tue, 01 Jan 2030 00:00:40 GMT"), 40),
        (http_error(retry_after="Tue Jan  1 00:00:40 2030"), 40),
        (http_error(retry_after="Wed, 01 Jan 2020 00:00:40 GMT", date="Wed, 01 Jan 2020 00:00:00 GMT"), 40),
        (urllib_error("40"), 40),
        (declined_for(http_error(retry_after="40")), 40),
        (http_error(retry_after="1e999"), 86400),
        *[(http_error(retry_after=nonsense), 1) for nonsense in ("soon", "-5", "nan", "")],
    ],
)
def test_each_form_of_retry_after_is_heeded(world, error, seconds):
    world.on_lookup = in_turn(error)
    _, case = started(world)
    assert case.wake_at - world.clock.now == timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("error", "terms"),
    [(http_error(retry_after="30"), {"idempotent": True}), (declined_for(http_error(retry_after="30")), {})],
    ids=["a resend", "a new attempt"],
)
def test_an_effect_heeds_retry_after(world, error, terms):
    rt, case = approved(world, error, **terms)
    assert (after(world, rt, case, seconds=29).status, len(world.keys)) == ("waiting", 1)
    assert (after(world, rt, case, seconds=1).status, world.payments) == ("completed", [10])


def test_an_effect_is_not_sent_again_when_its_receiver_says_that_is_useless(world):
    _, case = approved(world, http_error(500, stripe_should_retry="false"), idempotent=True, retry=AT_ONCE)
    assert (case.pending.kind, len(world.keys)) == ("resolution", 1)


@pytest.mark.parametrize("client", ["langchain", "openai"])
@pytest.mark.parametrize(("status", "calls"), [(400, 1), (401, 1), (404, 1), (422, 1), (429, 3), (503, 3)])
def test_what_a_models_client_marks_as_hopeless_is_not_repeated(world, openai_server, client, status, calls):
    openai_server.respond = lambda request: Failure(status, retry_after=0)
    domain = Domain("drafts", goal="text")

    @domain.generate("text", retry=AT_ONCE)
    def draft(model) -> str:
        if client == "langchain":
            return model.invoke("Draft it").text
        with openai.OpenAI(base_url=openai_server.url, api_key=API_KEY, max_retries=0) as api:
            return api.chat.completions.create(model=MODEL, messages=[]).id

    _, case = opened(world, domain, model=openai_server.model())
    assert (case.status, len(openai_server.requests)) == ("failed", calls)
