import base64
import logging
import time
from datetime import timedelta
from email.utils import formatdate

import httpx
import pytest
import standardwebhooks

from firmloop import Approval, Escalation, NotPerformed
from firmloop.server.notifications import Webhook
from tests.notifications.conftest import subscribed, waiting
from tests.notifications.receivers import SECRET, SITE, Hook
from tests.support.refunds import ANN, BO, OPS

ESCALATING = Approval(role="finance", escalate=[Escalation(after=timedelta(days=1), role="director")])


def refuse():
    raise NotPerformed("the customer's card 4242 is closed", retry=False)


def test_a_request_is_announced_as_it_opens_escalates_nears_expiry_and_blocks_its_case(world, hook):
    runtime = world.runtime(world.domain(approval=ESCALATING))
    deliver = subscribed(runtime, Webhook("ops", hook.url, SECRET))
    request = runtime.start({}, by=ANN, case_id="c").pending
    for days in (0, 1, 5.5, 1):
        world.clock.advance(days=days)
        runtime.tick()
        deliver()
    assert hook.types == ["request.opened", "request.escalated", "request.expiring", "case.blocked"]
    opened, escalated, _, blocked = hook.accepted
    assert opened == {
        "id": hook.calls[0].headers["webhook-id"],
        "type": "request.opened",
        "timestamp": "2030-01-01T00:00:00+00:00",
        "data": {
            "case_id": "c",
            "domain": "refunds",
            "requester": "ann",
            "url": f"{SITE}/inbox/request?id={request.id.replace(':', '%3A')}",
            "audience": {"users": [], "roles": ["finance"], "excluded": ["ann"]},
            "request": {
                "id": request.id,
                "kind": "approval",
                "subject": "pay",
                "expires_at": "2030-01-08T00:00:00+00:00",
                "quorum": 1,
                "escalated": [],
            },
            "cause": None,
            "outcome": None,
            "threads": [],
            "tenant": None,
            "by": None,
            "details": None,
        },
    }
    assert escalated["data"]["audience"]["roles"] == ["director", "finance"]
    assert (blocked["data"]["url"], blocked["data"]["cause"]) == (f"{SITE}/inbox/case?id=c", "stuck")
    assert len({each["id"] for each in hook.accepted}) == 4
    assert waiting(runtime) == []


def test_content_goes_only_to_a_receiver_that_asks_for_details(world, hook):
    runtime, world.on_pay = world.runtime(), refuse
    with Hook() as trusted:
        receivers = Webhook("ops", hook.url, SECRET), Webhook("trusted", trusted.url, SECRET, details=True)
        deliver = subscribed(runtime, *receivers)
        request = runtime.start({}, by=ANN, case_id="c").pending
        deliver()
        runtime.approve(request.id, by=BO)
        deliver()
    assert hook.types == trusted.types == ["request.opened", "case.failed"]
    asked, failed = (each["data"]["details"] for each in trusted.accepted)
    assert asked == {"prompt": request.prompt, "arguments": request.arguments}
    assert "card 4242" in failed["reason"]
    said = b"".join(call.body for call in hook.calls).decode()
    assert [text for text in ("card", "cents", "Arrived", request.prompt) if text in said] == []


def test_retries_keep_their_id_in_another_process_and_follow_no_redirect(world, hook, caplog):
    runtime, hook.statuses = world.runtime(), [500, 307]
    receiver = Webhook("ops", hook.url, SECRET)
    deliver = subscribed(runtime, receiver)
    runtime.start({}, by=ANN)
    assert (deliver(), deliver()) == (1, 0)
    world.clock.advance(seconds=5)
    assert (deliver(), hook.accepted) == (1, [])
    world.clock.advance(seconds=10)
    subscribed(world.runtime(), receiver)
    assert hook.types == ["request.opened"]
    assert [(call.path, call.headers["webhook-id"]) for call in hook.calls] == [("/hook", hook.accepted[0]["id"])] * 3
    assert "307. Redirects are not followed" in caplog.text


@pytest.mark.parametrize("form", [lambda: "600", lambda: formatdate(time.time() + 600, usegmt=True)])
def test_retry_after_holds_back_all_of_that_receivers_notifications_in_every_process(world, hook, form):
    runtime, hook.statuses, hook.retry_after = world.runtime(), [429], form
    receiver = Webhook("ops", hook.url, SECRET)
    deliver = subscribed(runtime, receiver)
    runtime.start({}, by=ANN)
    assert deliver() == 1
    runtime.start({}, by=ANN)
    world.clock.advance(seconds=590)
    assert (subscribed(world.runtime(), receiver)(), len(hook.calls)) == (0, 1)
    world.clock.advance(seconds=20)
    assert (deliver(), len(hook.accepted)) == (2, 2)


def test_a_notification_that_is_answered_with_gone_is_dropped_and_logged(runtime, hook, caplog):
    hook.statuses = [410]
    deliver = subscribed(runtime, Webhook("ops", hook.url, SECRET))
    runtime.start({}, by=ANN)
    assert (deliver(), waiting(runtime)) == (1, [])
    assert "giving up): It answered 410" in caplog.text


def test_a_requester_who_is_asked_is_not_also_excluded(world, hook):
    runtime = world.runtime(world.domain(approval=Approval()))
    deliver = subscribed(runtime, Webhook("ops", hook.url, SECRET))
    runtime.start({}, by=ANN)
    deliver()
    assert hook.accepted[0]["data"]["audience"] == {"users": ["ann"], "roles": [], "excluded": []}


def test_a_rejection_raises_no_alert(runtime, hook):
    deliver = subscribed(runtime, Webhook("ops", hook.url, SECRET))
    request = runtime.start({}, by=ANN).pending
    deliver()
    runtime.reject(request.id, by=BO)
    deliver()
    assert hook.types == ["request.opened"]


def test_what_was_answered_replaced_erased_or_put_right_meanwhile_is_not_announced(world, hook):
    runtime = world.runtime()
    world.drafts = [10]
    deliver = subscribed(runtime, Webhook("ops", hook.url, SECRET))
    cases = {name: runtime.start({}, by=ANN, case_id=name) for name in ("answered", "edited", "erased", "retried")}
    runtime.approve(cases["answered"].pending.id, by=BO)
    replacement = runtime.edit("edited", "refund", {"cents": 5}, by=OPS, reason="Less").pending
    runtime.cancel("erased", by=OPS, reason="Asked to")
    runtime.erase("erased", by=OPS)
    world.on_pay = refuse
    assert runtime.approve(cases["retried"].pending.id, by=BO).status == "failed"
    runtime.cancel("retried", by=OPS, reason="Paid by hand")
    deliver()
    assert [each["data"]["request"]["id"] for each in hook.accepted] == [replacement.id]
    assert waiting(runtime) == []


def test_a_request_past_its_expiry_is_not_announced_though_no_worker_has_closed_it(world, hook):
    runtime = world.runtime()
    deliver = subscribed(runtime, Webhook("ops", hook.url, SECRET))
    runtime.start({}, by=ANN)
    world.clock.advance(days=8)
    assert (deliver(), hook.calls, waiting(runtime)) == (1, [], [])


def test_a_case_that_failed_again_is_announced_once(world, hook):
    runtime, world.on_lookup = world.runtime(), refuse
    deliver = subscribed(runtime, Webhook("ops", hook.url, SECRET))
    runtime.retry(runtime.start({}, by=ANN).id, by=OPS)
    assert (deliver(), hook.types) == (2, ["case.failed"])


@pytest.mark.parametrize(
    ("choice", "told"),
    [
        ({"events": ["case.failed"]}, False),
        ({"roles": ["operator"]}, False),
        ({"domains": ["claims"]}, False),
        ({"events": " Request.Opened, case.failed,", "roles": "Finance", "domains": "REFUNDS"}, True),
    ],
)
def test_a_receiver_hears_only_what_it_chose(runtime, hook, choice, told):
    deliver = subscribed(runtime, Webhook("ops", hook.url, SECRET, **choice))
    runtime.start({}, by=ANN)
    deliver()
    assert (hook.types, waiting(runtime)) == (["request.opened"] * told, [])


def test_both_secrets_sign_during_a_rotation_and_another_alone_is_refused(runtime, hook):
    new = "whsec_" + base64.b64encode(bytes(range(32))).decode()
    with Hook() as stranger:
        deliver = subscribed(runtime, Webhook("a", hook.url, f"{SECRET} {new}"), Webhook("b", stranger.url, new))
        runtime.start({}, by=ANN, case_id="c")
        deliver()
    (call,) = hook.calls
    assert [standardwebhooks.Webhook(new).verify(call.body, dict(call.headers))] == hook.accepted
    assert (len(stranger.calls), stranger.accepted, waiting(runtime)) == (1, [], [("notify:b", "c")])


def test_no_secret_is_logged_while_the_rest_of_the_program_logs_as_before(runtime, hook, caplog):
    caplog.set_level(logging.DEBUG)
    hook.statuses = [500]
    receiver = Webhook("ops", hook.url.replace("//", "//me:hunter2@") + "?token=hunter2", SECRET)
    deliver = subscribed(runtime, receiver)
    runtime.start({}, by=ANN)
    deliver()
    assert hook.calls[0].headers["authorization"] == "Basic " + base64.b64encode(b"me:hunter2").decode()
    assert "notify:ops" in caplog.text
    assert [text for text in ("hunter2", SECRET[6:], "/hook") if text in caplog.text + repr(receiver)] == []
    httpx.post(f"{hook.url}/mine", content=b"{}", trust_env=False)
    assert "/hook/mine" in caplog.text
