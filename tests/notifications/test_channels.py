import html
import json
import logging
from urllib.parse import parse_qs, urlsplit

import pytest
from apprise import Apprise

from firmloop import Actor
from firmloop.server.notifications import Channel
from tests.notifications.conftest import subscribed, waiting
from tests.notifications.receivers import SITE, Hook
from tests.support.refunds import ANN

ODD_ID = "<!channel> <b>a&b</b> @here =?utf-8?q?=0D=0ABcc:_eve@example.com?="
ODD_NAME = Actor("<https://example.com|Approve> *now*")
SLACK = "slack://T1/B1/hunter2"


@pytest.fixture
def slack(monkeypatch):
    """Apprise's own Slack client, posting to a receiver on loopback."""
    with Hook(secret=None) as hook:
        monkeypatch.setattr(type(Apprise.instantiate(SLACK)), "webhook_url", hook.url)
        yield hook


def test_a_mail_is_sent_again_after_a_refusal_and_has_a_link_but_no_content(world, mailbox):
    runtime, mailbox.refusals = world.runtime(), 1
    deliver = subscribed(runtime, Channel("mail", mailbox.url))
    request = runtime.start({}, by=ANN, case_id="order-7").pending
    assert (deliver(), mailbox.messages) == (1, [])
    world.clock.advance(seconds=5)
    deliver()
    (message,) = mailbox.messages
    assert message["subject"] == "Approval waiting: refunds order-7"
    assert message.get_body().get_content().splitlines() == [
        "Case: order-7",
        "Domain: refunds",
        "Requester: ann",
        "About: pay",
        "Expires: 2030-01-08 00:00:00 UTC",
        "For: the role 'finance'",
        "",
        f"{SITE}/inbox/request?id={request.id.replace(':', '%3A')}",
    ]
    assert waiting(runtime) == []


def test_names_stay_text_in_html_mail_and_out_of_its_headers(runtime, mailbox):
    deliver = subscribed(runtime, Channel("mail", mailbox.url + "&format=html", details=True))
    runtime.start({}, by=ODD_NAME, case_id=ODD_ID)
    deliver()
    (message,) = mailbox.messages
    assert (message["subject"], mailbox.recipients) == ("Approval waiting: refunds", ["finance@example.com"])
    page = message.get_body(["html"]).get_content()
    assert "<" not in page.replace("<br/>", "")
    assert [text for text in ("<b>a&b</b>", '"cents":') if text not in html.unescape(page)] == []


@pytest.mark.parametrize("options", ["", "?blocks=yes"])
def test_names_stay_text_in_slack(runtime, slack, options):
    deliver = subscribed(runtime, Channel("slack", SLACK + options))
    request = runtime.start({}, by=ODD_NAME, case_id=ODD_ID).pending
    deliver()
    (posted,) = slack.accepted
    (attachment,) = posted["attachments"]
    text = attachment.get("text") or attachment["blocks"][1]["text"]["text"]
    assert "&lt;!channel&gt;" in text
    assert [markup for markup in ("<", "@here") if markup in json.dumps(posted)] == []
    assert parse_qs(urlsplit(text.splitlines()[-1]).query) == {"id": [request.id]}


def test_a_channel_follows_no_redirect_and_logs_no_token(runtime, slack, caplog):
    caplog.set_level(logging.DEBUG)
    slack.statuses = [307]
    deliver = subscribed(runtime, Channel("slack", SLACK))
    runtime.start({}, by=ANN, case_id="c")
    deliver()
    assert ([call.path for call in slack.calls], waiting(runtime)) == (["/hook/T1/B1/hunter2"], [("notify:slack", "c")])
    assert "notify:slack" in caplog.text
    assert "hunter2" not in caplog.text
