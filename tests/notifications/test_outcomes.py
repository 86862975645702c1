"""Decided Requests and ended cases, by which a program knows when to resume an agent."""

import pytest

from firmloop import Approval
from firmloop.server.notifications import Webhook
from tests.middleware.shop import ANN, BO, CY, Shop
from tests.notifications.conftest import subscribed
from tests.notifications.receivers import SECRET


def outcomes(hook):
    return [(each["type"], each["data"]["outcome"], each["data"]["threads"]) for each in hook.accepted]


def test_a_program_hears_of_the_last_vote_and_of_the_end_of_an_agents_call(store, tmp_path, hook):
    shop = Shop(store, tmp_path)
    with shop.gated(Approval(role="finance", quorum=2)) as gate:
        deliver = subscribed(gate.runtime, Webhook("app", hook.url, SECRET))
        request = shop.open(gate=gate).request()
        for voter in (BO, CY):
            gate.runtime.approve(request["id"], by=voter)
        deliver()
        assert outcomes(hook) == [("request.decided", "approved", ["t"])]
        shop.resume(by=ANN)
        deliver()
    assert outcomes(hook)[1:] == [("case.ended", "completed", ["t"])]
    assert hook.accepted[0]["data"]["request"]["id"] == request["id"]


@pytest.mark.parametrize("events", [(), ("request.decided", "case.ended")])
def test_a_case_that_no_thread_waits_for_is_announced_only_on_request(runtime, hook, events):
    deliver = subscribed(runtime, Webhook("app", hook.url, SECRET, events=events))
    runtime.reject(runtime.start({}, by=ANN).pending.id, by=BO)
    deliver()
    expected = [("case.ended", "rejected", []), ("request.decided", "rejected", [])]
    assert sorted(outcomes(hook)) == (expected if events else [])
