from fastapi.testclient import TestClient

from firmloop.server import Authenticator, Server
from firmloop.server.notifications import Webhook
from tests.notifications.conftest import subscribed, waiting
from tests.notifications.receivers import SECRET
from tests.support.refunds import ANN


def test_a_server_without_the_configuration_leaves_a_receiver_subscribed(world, hook):
    runtime = world.runtime()
    deliver = subscribed(runtime, Webhook("ops", hook.url, SECRET))
    runtime.start({}, by=ANN, case_id="before")
    with TestClient(Server(runtime, Authenticator()).app):
        runtime.start({}, by=ANN, case_id="during")
    deliver()
    assert sorted(each["data"]["case_id"] for each in hook.accepted) == ["before", "during"]


def test_turning_one_off_empties_its_queue_and_no_other(world, hook):
    runtime = world.runtime()
    subscribed(runtime, Webhook("old", hook.url, SECRET), Webhook("kept", hook.url, SECRET))
    runtime.start({}, by=ANN, case_id="a")
    subscribed(runtime, off=["OLD"])
    runtime.start({}, by=ANN, case_id="b")
    assert waiting(runtime) == [("notify:kept", "a"), ("notify:kept", "b")]


def test_any_worker_drops_what_nobody_has_tried_for_thirty_days(world, hook, caplog):
    runtime = world.runtime()
    subscribed(runtime, Webhook("gone", hook.url, SECRET))
    for case_id, days in (("old", 2), ("recent", 29)):
        runtime.cancel(runtime.start({}, by=ANN, case_id=case_id).id, by=ANN, reason="No longer wanted")
        world.clock.advance(days=days)
    runtime.tick()
    assert set(waiting(runtime)) == {("notify:gone", "recent")}
    assert "gone" in caplog.text
