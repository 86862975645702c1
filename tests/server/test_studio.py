"""The repository's own langgraph.json under `langgraph dev`, and what Studio's user may do there and elsewhere."""

import asyncio
import re
import sqlite3
import uuid
from contextlib import closing
from types import SimpleNamespace

import pytest
from langgraph_sdk import Auth

from firmloop import Actor, Runtime
from firmloop.domains.datafix import datafix
from firmloop.graph.users import user_of
from firmloop.server import Authenticator, Server
from tests.server.hosts import ROOT, eventually, langgraph_dev
from tests.support.refunds import World

pytestmark = pytest.mark.filterwarnings("ignore:`durability` has no effect")
STUDIO = {"x-auth-scheme": "langsmith"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    for name in ("langgraph.json", "examples"):  # The server keeps its threads beside its configuration.
        (folder / name).symlink_to(ROOT / name)
    with closing(sqlite3.connect(folder / "shop.db")) as shop, shop:
        shop.execute("CREATE TABLE stock (id INTEGER PRIMARY KEY, count INTEGER, price INTEGER)")
        shop.executemany("INSERT INTO stock VALUES (?, 0, 0)", [(n,) for n in range(150)])
    return folder


@pytest.fixture(scope="module")
def dev(folder, tmp_path_factory):
    with langgraph_dev(
        folder, {"FIRMLOOP_DATAFIX_DB": str(folder / "shop.db")}, logs=tmp_path_factory.mktemp("logs")
    ) as host:
        yield host


def total(folder, column):
    with closing(sqlite3.connect(folder / "shop.db")) as shop:
        return shop.execute(f"SELECT sum({column}) FROM stock").fetchone()[0]


def approval(paused):
    return {"resume": {"request": paused["__interrupt__"][0]["value"]["id"], "action": "approve"}}


def test_each_graph_is_served_with_the_schema_of_its_own_task(dev):
    client = dev.sdk(STUDIO)
    tasks = {}
    for assistant in client.assistants.search():
        schemas = client.assistants.get_schemas(assistant["assistant_id"])
        tasks[assistant["graph_id"]] = schemas["input_schema"]["properties"]["task"]["$ref"]
        assert "results" in schemas["output_schema"]["properties"]
        assert client.assistants.get_graph(assistant["assistant_id"])["nodes"]
    assert sorted(tasks) == ["airline", "claims", "datafix", "expense_batches", "expenses"]
    assert len(set(tasks.values())) == 5


def test_studio_starts_and_approves_a_datafix(dev, folder):
    client = dev.sdk(STUDIO)
    thread = client.threads.create()["thread_id"]
    paused = client.runs.wait(thread, "datafix", input={"task": {"sql": "UPDATE stock SET count = 5 WHERE id = 1"}})
    assert total(folder, "count") == 0

    assert client.runs.wait(thread, "datafix", command=approval(paused))["status"] == "completed"
    assert total(folder, "count") == 5


def test_studio_holds_the_role_that_another_persons_case_asks_for(dev, folder, monkeypatch):
    monkeypatch.setenv("FIRMLOOP_DATAFIX_DB", str(folder / "shop.db"))
    client, before = dev.sdk(STUDIO), total(folder, "price")
    with Runtime(datafix, store=f"sqlite:///{folder}/.firmloop/firmloop.db") as runtime:
        case = runtime.start({"sql": "UPDATE stock SET price = price + 1"}, by=Actor("ann"))
    assert case.pending.audience.roles == ["dba"]

    answer = {"answer": {"request": case.pending.id, "action": "approve"}}
    assert client.runs.wait(case.id, "datafix", input=answer, if_not_exists="create")["status"] == "completed"
    assert total(folder, "price") == before + 150


def test_studio_cannot_be_its_own_second_person_but_the_printed_link_can(dev, folder):
    client, before = dev.sdk(STUDIO), total(folder, "price")
    thread = client.threads.create()["thread_id"]
    paused = client.runs.wait(thread, "datafix", input={"task": {"sql": "UPDATE stock SET price = price + 1"}})
    assert "NotAuthorized" in client.runs.wait(thread, "datafix", command=approval(paused))["refused"]

    reviewer = {"Authorization": "Bearer " + re.search(r"sign-in\?token=([\w-]+)", dev.log.read_text())[1]}
    dev.call("POST", f"/api/cases/{thread}/actions", reviewer, json=approval(paused)["resume"]).raise_for_status()
    eventually(lambda: client.threads.get_state(thread)["values"]["status"] == "completed")
    assert total(folder, "price") == before + 150


def test_other_web_sites_cannot_pass_for_studio(dev):
    def allowed(origin):
        asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-auth-scheme"}
        return dev.call("OPTIONS", "/threads", {"Origin": origin, **asking}).is_success

    assert allowed("https://smith.langchain.com")
    assert not allowed("https://example.com")


@pytest.mark.parametrize(
    ("variant", "url", "granted", "starts"),
    [
        ("local_dev", "http://127.0.0.1:2024", None, True),
        ("local_dev", "http://0.0.0.0:2024", None, False),
        ("local_dev", "https://tunnel.example.com", ["support"], False),
        ("licensed", "http://127.0.0.1:8000", None, False),
        ("licensed", "http://127.0.0.1:8000", ["support"], True),
    ],
)
def test_elsewhere_studio_may_do_nothing_unless_granted(tmp_path, monkeypatch, variant, url, granted, starts):
    """Only LangSmith can sign a user in to a deployed server, so the user is handed over here as a server would."""
    monkeypatch.setenv("LANGSMITH_LANGGRAPH_API_VARIANT", variant)
    monkeypatch.setenv("LANGGRAPH_API_URL", url)
    with World(f"sqlite:///{tmp_path}/firmloop.db").runtime() as runtime:
        graph = Server(runtime, Authenticator(), starters="support", studio_roles=granted).graph()
        config = {"thread_id": str(uuid.uuid4()), "langgraph_auth_user": Auth.types.StudioUser("someone")}
        shown = asyncio.run(graph.ainvoke({"task": {}}, {"configurable": config}))

        assert len(runtime.cases()) == starts
        assert starts or "Studio has no authority" in shown["refused"]


@pytest.mark.parametrize("user", [None, SimpleNamespace(identity="ann"), SimpleNamespace(**user_of(Actor("eve")))])
def test_the_graph_itself_shows_nothing_to_a_stranger_or_a_user_that_we_did_not_authenticate(tmp_path, user):
    """A run may be queued before its case begins, and a server may be deployed without `auth`."""
    with World(f"sqlite:///{tmp_path}/firmloop.db").runtime() as runtime:
        case = runtime.start({"message": "private"}, by=Actor("ann"))
        graph = Server(runtime, Authenticator()).graph()
        shown = graph.invoke({}, {"configurable": {"thread_id": case.id, "langgraph_auth_user": user}})

    assert shown["refused"].startswith("NotAuthorized")
    assert "private" not in str(shown)
    assert "cents" not in str(shown)


def test_studio_stops_at_the_gate_looks_at_the_call_and_continues(dev, folder):
    client, before = dev.sdk(STUDIO), total(folder, "count")
    thread = client.threads.create()["thread_id"]
    stops = {"interrupt_before": ["execute"], "interrupt_after": ["execute"]}
    task = {"task": {"sql": "UPDATE stock SET count = count + 3 WHERE id = 2"}}
    client.runs.wait(thread, "datafix", command=approval(client.runs.wait(thread, "datafix", input=task)), **stops)
    state = client.threads.get_state(thread)
    assert (state["next"], state["values"]["decision"]["kind"]) == (["execute"], "call_tool")

    client.threads.update_state(thread, {"results": {"statement": {"sql": "DELETE FROM stock"}}})
    assert total(folder, "count") == before
    for _ in range(3):  # An edit of state may send the run back to `policy`.
        if total(folder, "count") == before:
            client.runs.wait(thread, "datafix", **stops)
    state = client.threads.get_state(thread)
    assert state["values"]["call"]["outcome"]["event"] == "effect_succeeded"
    assert (state["next"], total(folder, "count")) == (["policy"], before + 3)
    assert client.runs.wait(thread, "datafix", **stops)["status"] == "completed"
