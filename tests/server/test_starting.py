"""Who may start a case on a server."""

from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from firmloop import Actor, Domain, Runtime
from firmloop.graph.users import user_of
from firmloop.server import Authenticator, Server

pytestmark = pytest.mark.filterwarnings("ignore:`durability` has no effect")
PEOPLE = ANN, CLERK, OPS = Actor("ann"), Actor("cleo", {"Clerk"}), Actor("olga", {"operator"})


def chat(**options):
    domain = Domain("chat", goal=lambda task: False, **options)

    @domain.say()
    def reply(conversation: list) -> str:
        return "Hello"

    return domain


@pytest.fixture
def serve(tmp_path):
    def serve(domain, **options):
        runtimes.append(Runtime(domain, store=tmp_path / "firmloop.db"))
        by_name = {each.name: each for each in PEOPLE}
        return Server(runtimes[-1], Authenticator(function=lambda headers: by_name[headers["x-user"]]), **options)

    runtimes = []
    yield serve
    for runtime in runtimes:
        runtime.close()


def rest(server, actor):
    return TestClient(server.app, "http://localhost/api", headers={"x-user": actor.name})


def run(server, actor, thread, given):
    config = {"thread_id": thread, "langgraph_auth_user": SimpleNamespace(**user_of(actor))}
    return server.graph().invoke(given, {"configurable": config})


@pytest.mark.parametrize(
    ("on_domain", "on_server", "in_environment", "may"),
    [
        (None, None, "", [OPS]),
        ("clerk", None, "", [CLERK, OPS]),
        (None, ["auditor", "clerk"], "anyone", [CLERK, OPS]),
        (None, None, " auditor, CLERK ", [CLERK, OPS]),
        (None, None, "Anyone", PEOPLE),
        ("clerk", "anyone", "anyone", [CLERK, OPS]),
        ("anyone", "clerk", "", PEOPLE),
    ],
)
def test_each_route_lets_the_same_people_start(serve, monkeypatch, on_domain, on_server, in_environment, may):
    monkeypatch.setenv("FIRMLOOP_STARTERS", in_environment)
    server = serve(chat(starters=on_domain), starters=on_server)
    for actor in PEOPLE:
        assert bool(rest(server, actor).get("/domains").json()) == (actor in may)
        assert rest(server, actor).post("/cases", json={"task": {}}).status_code == (201 if actor in may else 403)
        run(server, actor, f"task-{actor.name}", {"task": {}})
        run(server, actor, f"message-{actor.name}", {"messages": ["Hi"]})
    assert sorted(case.requester for case in server.runtime.cases()) == sorted(each.name for each in [*may] * 3)


def test_the_refusal_says_what_to_set(serve):
    server = serve(chat())
    by_rest = rest(server, ANN).post("/cases", json={"task": {}}).json()["message"]
    for refusal in (by_rest, run(server, ANN, "one", {"task": {}})["refused"]):
        assert "starters=" in refusal and "FIRMLOOP_STARTERS" in refusal


def test_a_repeat_or_a_message_is_not_a_start_and_a_stranger_learns_of_no_case(serve):
    server = serve(chat())
    server.runtime.start({}, by=ANN, case_id="one")
    assert rest(server, ANN).post("/cases", json={"task": {}, "case_id": "one"}).status_code == 201
    assert not run(server, ANN, "one", {"messages": ["Hi"]})["refused"]
    assert [each.actor for each in server.runtime.events("one") if each.kind == "message"] == ["ann"]

    there, absent = (rest(server, CLERK).post("/cases", json={"task": {}, "case_id": id_}) for id_ in ("one", "two"))
    assert (there.status_code, there.json()) == (403, absent.json())
