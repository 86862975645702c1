import os
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient

from firmloop.server import Authenticator, Misconfigured, Server
from firmloop.server.notifications import Notifications, Webhook
from tests.notifications.conftest import waiting
from tests.notifications.receivers import SECRET, SITE, Hook
from tests.server.hosts import eventually
from tests.support.refunds import ANN, BO, OPS, World


def test_a_receiver_that_hangs_holds_up_neither_cases_nor_another_receiver(world, hook):
    runtime, world.drafts = world.runtime(), [10]
    with Hook() as dead:
        dead.awake.clear()
        # Together they hang more deliveries than an event loop has threads on a small machine.
        receivers = [Webhook(f"dead_{number}", dead.url, SECRET) for number in range(3)]
        notifications = Notifications(*receivers, Webhook("live", hook.url, SECRET), url=SITE)
        with TestClient(Server(runtime, Authenticator(), notifications=notifications).app):
            cases = [runtime.start({}, by=ANN) for _ in range(4)]
            eventually(lambda: len(dead.calls) == 12)
            cases.append(runtime.start({}, by=ANN))
            eventually(lambda: len(hook.accepted) == 5)
            assert runtime.approve(cases[0].pending.id, by=BO).status == "completed"
            assert (len(dead.calls), dead.accepted) == (12, [])


def test_a_server_reads_the_environment_and_its_links_open_in_its_inbox(tmp_path, hook, mailbox, monkeypatch):
    settings = {"URL": " http://testserver/inbox/ ", "NOTIFY": f"{hook.url}\r\n", "NOTIFY_SECRET": f" {SECRET}\n"}
    settings |= {"NOTIFY_OPS_MAIL": mailbox.url, "NOTIFY_OPS_MAIL_EVENTS": "case.blocked", "NOTIFY_OLD": "Off"}
    for name, value in settings.items():
        monkeypatch.setenv(f"FIRMLOOP_{name}", value)
    world = World(f"sqlite:///{tmp_path / 'firmloop.db'}")
    with world.runtime() as runtime, TestClient(Server(runtime, Authenticator(function=lambda _: OPS)).app) as browser:
        runtime.start({}, by=ANN, case_id="a/../b c+d?e#f&g")
        for count in (1, 2):
            eventually(lambda count=count: len(hook.accepted) == count)
            page = browser.get(hook.accepted[-1]["data"]["url"], headers={"authorization": "Bearer any"})
            assert (page.status_code, "a/../b c+d?e#f&amp;g" in page.text) == (200, True)
            world.clock.advance(days=8)
        eventually(lambda: not waiting(runtime))
    assert [message["subject"] for message in mailbox.messages] == ["Case blocked: refunds"]


def test_a_worker_delivers_for_cases_that_another_process_runs(tmp_path, hook):
    store = f"sqlite:///{tmp_path / 'firmloop.db'}"
    settings = {"FIRMLOOP_URL": SITE, "FIRMLOOP_NOTIFY_OPS": hook.url, "FIRMLOOP_NOTIFY_OPS_SECRET": SECRET}
    command = [sys.executable, "-m", "firmloop", "worker", "--store", store]
    with (
        World(store).runtime(clock=None) as runtime,
        subprocess.Popen(command, env=os.environ | settings, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as worker,
    ):
        try:
            assert "Notifying ops" in worker.stderr.readline()
            assert "Working on" in worker.stderr.readline()
            runtime.start({}, by=ANN)
            assert eventually(lambda: hook.types) == ["request.opened"]
        finally:
            worker.terminate()
        assert worker.wait(60) == 0


def test_an_unconfigured_worker_needs_no_server_package(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["fastapi", "apprise", "standardwebhooks", "firmloop.server"]))
from firmloop.cli import main
from firmloop.runtime.worker import Worker
Worker.run = lambda worker, seconds: worker.tick()
main()
"""
    ran = subprocess.run([sys.executable, "-c", script, "worker"], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, "Ran 0 due cases" in ran.stdout) == (0, True), ran.stderr


HOOK = "https://127.0.0.1/hunter2"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"A": HOOK}, "FIRMLOOP_NOTIFY_A: .* give it a secret"),
        ({"A": "slak://hunter2"}, "Apprise cannot use"),
        ({"A": "slack://T/B/hunter2, slack://T/B/C"}, "several URLs"),
        ({"A": "slack://T/B/hunter2?format=markdown"}, "take format=markdown out"),
        ({"A_SECRET": SECRET}, "FIRMLOOP_NOTIFY_A, its URL, is not"),
        ({"A": HOOK, "A_SECRET": "whsec_hunter2"}, "at least 24 bytes"),
        ({"A": HOOK, "A_SECRET": SECRET.replace("_", "_!")}, "in base64"),
        ({"A": "http://example.com/hunter2", "A_SECRET": SECRET}, "https://"),
        ({"A": "https://me:hunter2", "A_SECRET": SECRET}, "https://"),
        ({"A": HOOK, "A_SECRET": SECRET, "A_EVENTS": "opened"}, "'opened' is not an event"),
        ({"A": HOOK, "A_SECRET": SECRET, "A_DETAILS": "some"}, "true or false"),
        ({"A": HOOK, "A_SECRET": SECRET}, "Set FIRMLOOP_URL"),
    ],
)
def test_a_wrong_setting_is_named_and_its_value_is_not_shown(monkeypatch, caplog, settings, cause):
    caplog.set_level(1)
    for name, value in settings.items():
        monkeypatch.setenv(f"FIRMLOOP_NOTIFY_{name}", value)
    with pytest.raises(Misconfigured, match=cause) as refusal:
        Notifications.from_environment()
    assert "hunter2" not in str(refusal.value) + caplog.text


def test_two_receivers_cannot_share_a_name():
    with pytest.raises(Misconfigured, match="more than once"):
        Notifications(Webhook("ops", HOOK, SECRET), Webhook("OPS", HOOK, SECRET), url=SITE)
