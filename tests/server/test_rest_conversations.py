"""A conversation over REST, on a channel that has no buttons."""

import pytest
from starlette.testclient import TestClient

from firmloop import Runtime
from firmloop.server import Authenticator, Server, Tokens
from tests.engine.shop import Shop
from tests.support.refunds import ANN, OPS


@pytest.mark.parametrize(
    ("by", "text", "reply", "cancelled"),
    [(ANN, "Yes!", "A done", ["A"]), (ANN, "Yes, but later", "A withdrawn", []), (OPS, "Yes", "A pending", [])],
)
def test_answers_approves_only_the_customers_own_whole_yes(tmp_path, by, text, reply, cancelled):
    shop, tokens = Shop(), {ANN: "ann-0123456789abcdef", OPS: "ops-0123456789abcdef"}

    def post(actor, path, **body):
        return client.post(path, json=body, headers={"Authorization": f"Bearer {tokens[actor]}"})

    with Runtime(shop.domain, store=f"sqlite:///{tmp_path}/shop.db") as rt:
        server = Server(rt, Authenticator(Tokens({token: actor for actor, token in tokens.items()})), starters="anyone")
        client = TestClient(server.app, "http://localhost/api")
        post(ANN, "/cases", task={}, case_id="chat")
        request = post(ANN, "/cases/chat/actions", action="send", text="Cancel A").json()["pending"]
        response = post(by, "/cases/chat/actions", action="send", text=text, answers=request["id"])
    assert (response.status_code, response.json()["reply"], shop.cancelled) == (200, reply, cancelled)
