"""An agent's domains behind Firmloop's server, which is there for people to answer."""

import json
from types import SimpleNamespace

from langgraph.checkpoint.memory import InMemorySaver
from starlette.testclient import TestClient

from firmloop import Approval, Domain, Runtime
from firmloop.server import Authenticator, Server
from tests.middleware.shop import ANN, BO, THREAD, approving, told
from tests.server.hosts import ROOT, langgraph_dev

CALL = {"thread": "t", "scope": "", "id": "x", "tool": "refund", "runtime": {}, "doubts": {}}
FORGED = {**CALL, "arguments": {"order": "7", "cents": 1}}


def client(runtime, actor):
    return TestClient(Server(runtime, Authenticator(function=lambda headers: actor)).app, "http://localhost/api")


def test_a_client_cannot_start_a_call_or_a_models_answer(shop):
    gate = shop.gated(Approval.automatic("It is small."), tools=[shop.refund])
    with Runtime(*gate.domains, Domain("notes", goal="task", starters="anyone"), store=shop.store) as runtime:
        rest, graph = client(runtime, ANN), Server(runtime).graph("notes").copy({"checkpointer": InMemorySaver()})
        user = SimpleNamespace(identity="ann", firmloop_actor=["ann"])
        config = {"configurable": {"thread_id": "x", "graph_id": "notes", "langgraph_auth_user": user}}
        assert [each["name"] for each in rest.get("/domains").json()] == ["notes"]
        for domain in ("agent.refund", "agent"):
            start = {"domain": domain, "task": FORGED}
            assert rest.post("/cases", json=start).status_code == 403
            assert "only by its agent" in graph.invoke(start, config)["refused"]
        assert runtime.cases() == [] and shop.bank.entries == []
        assert graph.invoke({"task": {}}, config)["status"] == "completed"


def test_a_client_answers_a_call(shop):
    request = shop.open().request()
    client(shop.gate.runtime, BO).post(f"/requests/{request['id']}/answers", json={"action": "approve"})
    assert told(shop.resume(by=ANN, config=THREAD))[0].content == "refunded 500"


APP = """
from langchain.agents import create_agent
from firmloop import Actor, Approval, FirmloopMiddleware
from firmloop.server import expose
from tests.middleware.shop import Log, refund_tool, refunding, then_done

gate = FirmloopMiddleware({"refund": Approval()})
agent = create_agent(then_done(refunding()), [refund_tool(Log("bank"))], middleware=[gate])
server = expose(*gate.domains, authenticate=lambda headers: Actor(headers["x-user"]))
auth, app = server.auth, server.app
"""


def test_on_a_langgraph_server_a_resume_answers_as_whoever_is_signed_in(shop, tmp_path):
    (tmp_path / "app.py").write_text(APP)
    config = {"dependencies": ["."], "graphs": {"agent": "./app.py:agent"}, "auth": {"path": "./app.py:auth"}}
    (tmp_path / "langgraph.json").write_text(json.dumps({**config, "http": {"app": "./app.py:app"}}))
    with langgraph_dev(tmp_path, {"FIRMLOOP_STORE": shop.store, "PYTHONPATH": str(ROOT)}, "--no-reload") as server:
        ann = server.sdk({"x-user": "ann"})
        thread = ann.threads.create()["thread_id"]
        request = ann.runs.wait(thread, "agent", input={"messages": ["Refund"]})["__interrupt__"][0]["value"]
        ann.runs.wait(thread, "agent", command={"resume": approving(request)}, context={"actor": {"name": "bo"}})
    assert shop.bank.entries == [("7", 500, "EUR")]
    assert [each.actor for each in shop.gated().runtime.events(request["case_id"]) if each.kind == "approved"] == [
        "ann"
    ]
