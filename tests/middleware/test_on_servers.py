"""Agents on `langgraph dev` and on Aegra, through the official clients and the inbox."""

import json
import shutil
import subprocess
import uuid
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlencode

import httpx
import pytest

from tests.conftest import skipped_unless_installed
from tests.inbox.browsing import chromium, press
from tests.middleware.shop import Log
from tests.server import hosts
from tests.server.hosts import ROOT, eventually
from tests.support.postgres import NotInstalled

ROLES = {"ann": "", "bo": "finance"}


def token(name):
    return f"the-token-of-{name}".ljust(24, "x")


class Site:
    def __init__(self, server, folder):
        self.server, self.folder, self.bank = server, folder, Log(folder / "mcp.log")

    def sdk(self, name):
        return self.server.sdk({"Authorization": f"Bearer {token(name)}"})

    def pause(self, graph, given, **options):
        """Ann's new thread, and the Request that it waits for."""
        thread = self.sdk("ann").threads.create()["thread_id"]
        self.sdk("ann").runs.wait(thread, graph, input=given, **options)
        (task,) = self.sdk("ann").threads.get_state(thread)["tasks"]
        return thread, task["interrupts"][0]["value"]

    def answer(self, request, action):
        headers, path = {"Authorization": f"Bearer {token('bo')}"}, f"/api/requests/{request['id']}/answers"
        self.server.call("POST", path, headers, json={"action": action}).raise_for_status()

    def finished(self, thread):
        def look():
            state = self.sdk("ann").threads.get_state(thread)
            return not state["next"] and not state["tasks"] and state["values"]

        return eventually(look)

    def restart(self):
        # Not a kill: `langgraph dev` keeps its threads in memory, and saves them when it is asked to stop.
        self.server.process.terminate()
        self.server.process.wait(60)
        self.server.kill()
        self.server.spawn().ready()


@pytest.fixture(scope="module", params=["langgraph", "aegra"])
def site(request, tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "app.py").write_text("from tests.middleware.served import agent, app, auth, chat, orders")
    graphs = {name: f"./app.py:{name}" for name in ("agent", "chat", "orders")}
    config = {"dependencies": ["."], "graphs": graphs, "auth": {"path": "./app.py:auth"}}
    (folder / "langgraph.json").write_text(json.dumps({**config, "http": {"app": "./app.py:app"}}))
    rows = [f"{name},{token(name)},{roles}\n" for name, roles in ROLES.items()]
    (folder / "tokens.csv").write_text("name,token,roles\n" + "".join(rows))
    with ExitStack() as stack:
        store = stack.enter_context(postgres.database())
        env = {"FIRMLOOP_STORE": store, "FIRMLOOP_TOKENS_FILE": str(folder / "tokens.csv"), "PYTHONPATH": str(ROOT)}
        env |= {"MCP_LOG": str(folder / "mcp.log"), "BANK_LOG": str(folder / "bank.log")}
        if request.param == "langgraph":
            server = hosts.langgraph_dev(folder, env, "--no-reload")
        else:
            with skipped_unless_installed("Aegra needs it. FIRMLOOP_TEST_PYTHON312 can name a Python."):
                server = hosts.aegra(folder, env | {"DATABASE_URL": store, "LANGGRAPH_MIN_POOL_SIZE": "1"})
        yield Site(stack.enter_context(server), folder)


def approve_in_the_inbox(site, request):
    with skipped_unless_installed("This test drives a browser."), chromium() as browser:
        page = browser.new_page()
        page.goto(f"{site.server.url}/inbox/request?{urlencode({'id': request['id']})}")
        page.get_by_label("token").fill(token("bo"))
        with page.expect_navigation():
            page.keyboard.press("Enter")
        press(page, "Approve")


def test_a_deep_agent_is_approved_in_the_inbox_after_a_restart_and_finishes_by_itself(site):
    thread, request = site.pause("agent", {"messages": [{"type": "human", "content": "7"}]}, context={"desk": "Oslo"})
    assert (request["requester"], request["arguments"]) == ("ann", {"order": "7", "cents": 500, "options": {}})
    site.restart()
    assert site.bank.entries == []

    approve_in_the_inbox(site, request)
    assert site.finished(thread)["messages"][-1]["content"] == "All done."
    assert site.bank.entries == [("7", 500, "EUR")]
    assert len(site.sdk("ann").runs.list(thread)) == 2
    # The run that finished it was Ann's, with her context, and had the store.
    assert site.sdk("ann").store.get_item(["notes"], "refunded 500")["value"] == {"desk": "Oslo"}
    assert site.sdk("bo").store.search_items(["users", "ann"])["items"] == []


def test_a_rejection_reaches_the_agent_by_itself(site):
    thread, request = site.pause("agent", {"messages": [{"type": "human", "content": "8"}]})
    site.answer(request, "reject")
    assert "It was rejected" in site.finished(thread)["messages"][2]["content"]
    assert "8" not in [order for order, *_ in site.bank.entries]


def test_a_domain_in_a_graph_goes_on_by_itself_and_only_while_its_thread_waits_for_it(site):
    first, second = str(uuid.uuid4()), str(uuid.uuid4())
    thread, left_behind = site.pause("orders", {"order": first})
    site.sdk("ann").runs.wait(thread, "orders", input={"order": second})
    site.answer(left_behind, "approve")
    (task,) = site.sdk("ann").threads.get_state(thread)["tasks"]
    site.answer(task["interrupts"][0]["value"], "approve")
    refund = site.finished(thread)["refund"]
    assert (refund["case_id"], refund["status"], refund["results"]["receipt"]) == (second, "completed", "paid")
    assert len(site.sdk("ann").runs.list(thread)) == 3


def test_an_approver_cannot_run_an_agents_thread(site):
    thread, _ = site.pause("agent", {"messages": [{"type": "human", "content": "9"}]})
    with pytest.raises(httpx.HTTPStatusError):
        site.sdk("bo").runs.create(thread, "agent", input={"messages": [{"type": "human", "content": "10"}]})


@pytest.fixture(scope="module")
def chat_script():
    """The script, beside LangGraph's JavaScript SDK."""
    with skipped_unless_installed("This test uses LangGraph's JavaScript SDK."):
        if not shutil.which("npm"):
            raise NotInstalled("There is no npm.")
    folder = shutil.copytree(Path(__file__).with_name("js"), ROOT / ".venv" / "js", dirs_exist_ok=True)
    install = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--ignore-scripts", "--legacy-peer-deps"]
    subprocess.run(install, cwd=folder, check=True)
    return folder / "chat.js"


def test_a_chat_front_end_shows_the_card_and_answers_it(site, chat_script):
    steps = ["100", "plain", "200", "plain", "by-id", "300", "at-checkpoint"]
    done = subprocess.run(["node", chat_script, site.server.url, token("ann"), *steps], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    card, only_one, _, unclear, by_id, _, at_checkpoint = json.loads(done.stdout)
    (action,), (review,) = card["shown"]["action_requests"], card["shown"]["review_configs"]
    assert (action["name"], action["args"], review["action_name"]) == ("tip", {"cents": 100}, "tip")
    assert "/inbox/case?id=" in unclear["shown"]["refused"]
    assert [each["last"] for each in (only_one, by_id, at_checkpoint)] == ["tipped 100", "tipped 200", "tipped 300"]
