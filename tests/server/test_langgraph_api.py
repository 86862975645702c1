"""A project from `firmloop init` through the official client: on `langgraph dev`, and on two workers of Aegra."""

import csv
import json
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from threading import Barrier

import httpx
import psycopg
import pytest

from firmloop import Actor
from firmloop.cli.scaffold import scaffold
from firmloop.runtime.reader import Reader
from tests.conftest import skipped_unless_installed
from tests.server import hosts
from tests.server.hosts import BIN, ROOT, eventually

TENANTS = {"amy": "acme", "abe": "acme", "gus": "globex"}


class Site:
    """Servers that share a store. Ann asks, Bo and Cy are in finance, Cy is also an operator, and Eve is nobody."""

    def __init__(self, kind, folder, store, servers):
        self.kind, self.folder, self.store, self.servers = kind, folder, store, servers
        with (folder / "tokens.csv").open() as rows:
            self.headers = {row["name"]: {"Authorization": f"Bearer {row['token']}"} for row in csv.DictReader(rows)}

    def sdk(self, name, server=0):
        return self.servers[server].sdk(self.headers[name])

    def rest(self, name, path, body, server=-1):
        return self.servers[server].call("POST", f"/api{path}", self.headers[name], json=body)

    def start(self, **task):
        """Ann's thread, and the id of its open Request."""
        thread = self.sdk("ann").threads.create()["thread_id"]
        self.sdk("ann").runs.wait(thread, "refunds", input={"task": {"note": "broken", **task}})
        return thread, self.sdk("ann").threads.get_state(thread)["interrupts"][0]["value"]["id"]

    def answer(self, name, thread, request, action, server=0):
        """As a second person can on this server: Aegra keeps a thread to its creator."""
        answer = {"request": request, "action": action}
        if self.kind == "aegra":
            self.rest(name, f"/cases/{thread}/actions", answer, server)
        else:
            self.sdk(name).runs.wait(thread, "refunds", command={"resume": answer})

    def cli(self, *arguments):
        command = [BIN / "firmloop", *arguments, "--store", self.store, "--domain", "refunds:refunds"]
        subprocess.run(command, cwd=self.folder, env=self.servers[0].env, check=True, capture_output=True)

    def shown(self, thread):
        return self.sdk("ann").threads.get_state(thread)["values"]

    def payments(self, thread):
        return [int(line.split()[1]) for line in (self.folder / "bank.log").read_text().splitlines() if thread in line]

    def answers(self, thread):
        with Reader(self.store) as reader:
            return [(e.kind, e.actor) for e in reader.events(thread) if e.kind in ("approved", "rejected", "refused")]

    def database(self):
        return psycopg.connect(self.store, autocommit=True)


@pytest.fixture(scope="module", params=["langgraph", "aegra"])
def site(request, tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp(request.param)
    scaffold(folder)
    (folder / "refunds.py").write_text("from tests.server.served import refunds")
    (folder / "bank.log").touch()
    header, *people = (folder / "tokens.csv").read_text().splitlines()
    people += ["eve,a-token-for-a-stranger,", "al,a-token-for-an-auditor,auditor"]
    tenants = [f"{name},a-token-for-{name}-at-{tenant},finance operator,{tenant}" for name, tenant in TENANTS.items()]
    (folder / "tokens.csv").write_text("\n".join([f"{header},tenant", *(f"{each}," for each in people), *tenants]))
    with ExitStack() as stack:
        store = stack.enter_context(postgres.database())
        env = {"FIRMLOOP_STORE": store, "BANK_LOG": str(folder / "bank.log"), "PYTHONPATH": str(ROOT)}
        if request.param == "langgraph":
            config = json.loads((folder / "langgraph.json").read_text())
            # Relaxed, so that a webhook to this server itself gets as far as our own refusal.
            config["webhooks"] = {"url": {"disable_loopback": False, "require_https": False}}
            (folder / "langgraph.json").write_text(json.dumps(config))
            servers = [hosts.langgraph_dev(folder, env, "--no-reload", "--n-jobs-per-worker", "4")]
        else:
            with skipped_unless_installed("Aegra needs it. FIRMLOOP_TEST_PYTHON312 can name a Python."):
                redis = stack.enter_context(hosts.redis(folder))
                env |= {"DATABASE_URL": store, "REDIS_URL": f"redis://127.0.0.1:{redis.port}/0"}
                env |= {"REDIS_BROKER_ENABLED": "true", "WORKER_COUNT": "1", "LANGGRAPH_MIN_POOL_SIZE": "1"}
                env |= {
                    "LEASE_DURATION_SECONDS": "5",
                    "HEARTBEAT_INTERVAL_SECONDS": "1",
                    "REAPER_INTERVAL_SECONDS": "1",
                }
                servers = [hosts.aegra(folder, env), hosts.aegra(folder, env)]
        # One after the other: Aegra's first start makes its tables.
        yield Site(request.param, folder, store, [stack.enter_context(server) for server in servers])


@contextmanager
def refused(*statuses):
    with pytest.raises(httpx.HTTPStatusError) as refusal:
        yield
    assert refusal.value.response.status_code in statuses


def test_the_client_gets_typed_schemas(site):
    client = site.sdk("ann")
    schemas = client.assistants.get_schemas(client.assistants.search()[0]["assistant_id"])
    given, shown = schemas["input_schema"], schemas["output_schema"]

    assert given["$defs"]["Ticket"]["required"] == ["note"]
    assert given["properties"]["task"] == {"$ref": "#/$defs/Ticket"}
    assert "approve" in given["properties"]["answer"]["properties"]["action"]["enum"]
    assert shown["properties"]["results"]["properties"]["cents"] == {"type": "integer"}
    if site.kind == "langgraph":  # Aegra drops it.
        interrupt = client.threads.get_state(site.start()[0])["interrupts"][0]
        assert interrupt["response_schema"] == given["properties"]["answer"]


def test_the_client_starts_streams_resumes_and_reads_a_case(site):
    client = site.sdk("ann")
    thread = client.threads.create()["thread_id"]
    chunks = client.runs.stream(thread, "refunds", input={"task": {"note": "x", "cents": 7}}, stream_mode="updates")
    (request,) = [chunk.data["__interrupt__"][0]["value"] for chunk in chunks if "__interrupt__" in (chunk.data or {})]
    assert request["arguments"]["cents"] == 7

    own = client.runs.wait(thread, "refunds", command={"resume": {"request": request["id"], "action": "approve"}})
    assert own["refused"].startswith("NotAuthorized")
    site.answer("bo", thread, request["id"], "approve")

    eventually(lambda: site.shown(thread)["status"] == "completed")
    assert site.shown(thread)["results"]["receipt"] == "paid"
    assert site.payments(thread) == [7]
    assert site.answers(thread) == [("refused", "ann"), ("approved", "bo")]


def test_every_stream_mode_that_studio_uses_reaches_the_pause(site):
    client = site.sdk("ann")
    modes = ["values", "messages", "debug", "checkpoints", "tasks", "events"]
    thread = client.threads.create()["thread_id"]
    chunks = list(
        client.runs.stream(thread, "refunds", input={"task": {"note": "x"}}, stream_mode=modes, stream_subgraphs=True)
    )
    assert "error" not in {chunk.event for chunk in chunks}
    assert {"values", "debug"} <= {chunk.event for chunk in chunks}
    assert site.headers["ann"]["Authorization"].split()[1] not in str([chunks, client.runs.list(thread)])
    assert client.threads.get(thread)["status"] == "interrupted"


def test_a_bad_task_is_a_refusal_and_the_thread_can_still_be_used(site):
    client = site.sdk("ann")
    thread = client.threads.create()["thread_id"]
    assert "note" in client.runs.wait(thread, "refunds", input={"task": {"cents": 1}})["refused"]
    assert client.runs.wait(thread, "refunds", input={"task": {"note": "x"}})["status"] == "waiting"


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer not-a-token-of-ours"}])
def test_a_caller_with_no_identity_can_do_nothing(site, headers):
    client = site.servers[0].sdk(headers)
    for call in (client.threads.create, client.threads.search, client.assistants.search):
        with refused(401):
            call()
    assert site.servers[0].call("GET", "/api/cases", headers).status_code == 401


def test_only_authentication_says_who_acts(site):
    thread, request = site.start()
    bo = {"actor": {"name": "bo", "roles": ["finance"]}, "langgraph_auth_permissions": ["finance"]}
    bo["langgraph_auth_user"] = {"identity": "bo", "kind": "StudioUser", "firmloop_actor": ["bo", "finance"]}
    for claimed in ({"context": bo}, {"config": {"configurable": bo}}):
        site.sdk("ann").runs.wait(
            thread, "refunds", command={"resume": {"request": request, "action": "approve"}}, **claimed
        )
    assert site.answers(thread) == [("refused", "ann")] * 2
    assert site.payments(thread) == []


def test_a_stranger_can_neither_read_nor_touch_a_thread(site):
    thread, _ = site.start()
    run, eve = site.sdk("ann").runs.list(thread)[0]["run_id"], site.sdk("eve")
    for call in (
        lambda: eve.threads.get(thread),
        lambda: eve.threads.get_state(thread),
        lambda: eve.threads.get_history(thread),
        lambda: eve.threads.update(thread, metadata={"owner": "eve"}),
        lambda: eve.threads.update_state(thread, {"status": "completed"}),
        lambda: eve.threads.create(thread_id=thread, if_exists="do_nothing"),
        lambda: eve.threads.delete(thread),
        lambda: eve.runs.wait(thread, "refunds", input={}),
        lambda: eve.runs.list(thread),
        lambda: eve.runs.get(thread, run),
        lambda: eve.runs.join(thread, run),
        lambda: eve.runs.cancel(thread, run),
        lambda: eve.runs.delete(thread, run),
    ):
        with refused(404):
            call()
    for stream in (f"/threads/{thread}/runs/{run}/stream", f"/threads/{thread}/stream"):
        response = site.servers[0].call("GET", stream, site.headers["eve"] | {"Last-Event-ID": "-"})
        assert response.status_code == 404 or "event: error" in response.text
        assert "broken" not in response.text
    assert thread not in [each["thread_id"] for each in eve.threads.search(limit=100)]
    assert site.shown(thread)["status"] == "waiting"


def test_a_thread_made_for_a_case_that_was_started_elsewhere_shows_a_stranger_nothing(site):
    eve, early, late = site.sdk("eve"), str(uuid.uuid4()), str(uuid.uuid4())
    eve.threads.create(thread_id=early, metadata={"owner": "ann"})
    for case_id in (early, late):
        site.rest("ann", "/cases", {"task": {"note": "private"}, "case_id": case_id}).raise_for_status()

    with refused(404):
        eve.threads.create(thread_id=late)
    for thread in (early, late, late.upper()):
        try:
            assert "private" not in str(eve.runs.wait(thread, "refunds", input={}, if_not_exists="create"))
        except httpx.HTTPStatusError as refusal:
            assert refusal.response.status_code == 404
    assert "private" not in str(eve.threads.search(limit=100))


def test_an_approver_cannot_take_over_delete_or_copy_a_thread(site):
    thread, _ = site.start()
    bo = site.sdk("bo")
    for call in (
        lambda: bo.threads.update(thread, metadata={"owner": "bo"}),
        lambda: bo.threads.delete(thread),
        lambda: bo.threads.copy(thread),
    ):
        with refused(403, 404):
            call()
    assert site.sdk("ann").threads.update(thread, metadata={"owner": "eve"})["metadata"]["owner"] == "ann"


def test_nobody_can_make_assistants_crons_stored_items_or_webhooks(site):
    client = site.sdk("cy")
    for call in (
        lambda: client.assistants.create("refunds"),
        lambda: client.crons.create("refunds", schedule="0 0 * * *", input={"task": {"note": "x"}}),
        lambda: client.store.put_item(["notes"], "a", {"b": 1}),
    ):
        with refused(403):
            call()
    if site.kind == "langgraph":  # Aegra has none.
        with refused(403):
            client.runs.create(None, "refunds", input={}, webhook=f"{site.servers[0].url}/api/health")


def test_an_answer_in_the_cli_moves_the_thread_on_with_one_more_run(site):
    thread, request = site.start()
    site.cli("approve", request, "--as", "bo", "--role", "finance")

    eventually(lambda: site.shown(thread)["status"] == "completed")
    with site.database() as store:
        eventually(lambda: not store.execute("SELECT 1 FROM firmloop_outbox WHERE case_id = %s", [thread]).fetchall())
    assert site.sdk("ann").threads.get(thread)["status"] == "idle"
    assert len(site.sdk("ann").runs.list(thread)) == 2
    assert site.payments(thread) == [10]


def test_a_timer_moves_the_thread_on(site):
    thread = site.sdk("ann").threads.create()["thread_id"]
    site.sdk("ann").runs.wait(thread, "refunds", input={"task": {"note": "x", "expires_seconds": 1}})
    eventually(lambda: site.shown(thread)["status"] == "blocked")
    assert "expired" in site.shown(thread)["reason"]


@pytest.mark.parametrize(("how", "opener"), [("erase", "cy"), ("prune", "ann")])
def test_removing_a_cases_content_deletes_its_thread_with_runs_and_checkpoints(site, how, opener):
    thread, note, cy = str(uuid.uuid4()), uuid.uuid4().hex, Actor("cy", {"operator"})
    site.rest("ann", "/cases", {"task": {"note": note}, "case_id": thread}).raise_for_status()
    cancel = {"answer": {"action": "cancel", "reason": note}}
    assert note in str(site.sdk(opener).runs.wait(thread, "refunds", input=cancel, if_not_exists="create"))

    with Reader(site.store) as reader, site.database() as store:
        eventually(lambda: not store.execute("SELECT 1 FROM firmloop_outbox WHERE case_id = %s", [thread]).fetchall())
        reader.erase(thread, by=cy) if how == "erase" else reader.prune(timedelta(0), cy)
        eventually(lambda: not store.execute("SELECT 1 FROM firmloop_threads WHERE case_id = %s", [thread]).fetchall())
        for (table,) in store.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall():
            rows = str(store.execute(f"SELECT whole::text FROM {table} AS whole").fetchall())
            assert note not in rows, table
            assert note.encode().hex() not in rows, table
    for name in ("ann", "cy"):
        assert thread not in [each["thread_id"] for each in site.sdk(name).threads.search(limit=100)]


def test_erasing_a_case_whose_id_is_another_spelling_of_a_threads_leaves_that_thread(site):
    thread, _ = site.start()
    twin, waiting = thread.upper(), "SELECT 1 FROM firmloop_outbox WHERE case_id = %s"
    site.rest("eve", "/cases", {"task": {"note": "x"}, "case_id": twin}).raise_for_status()
    site.rest("eve", f"/cases/{twin}/actions", {"action": "cancel"}).raise_for_status()
    with Reader(site.store) as reader, site.database() as store:
        reader.erase(twin, by=Actor("cy", {"operator"}))
        eventually(lambda: not store.execute(waiting, [twin]).fetchall())
    assert site.shown(thread)["status"] == "waiting"


def test_an_unauthorised_approval_that_met_a_database_error_is_not_replayed_as_the_approvers(site):
    thread, request = site.start()
    with site.database() as store:
        divisor = f"CASE WHEN kind = 'refused' AND case_id = '{thread}' THEN 0 ELSE 1 END"
        store.execute(f"ALTER TABLE firmloop_events ADD CONSTRAINT faulty CHECK (1 / {divisor} = 1)")
        run = site.sdk("ann").runs.create(
            thread, "refunds", command={"resume": {"request": request, "action": "approve"}}
        )
        eventually(lambda: site.sdk("ann").runs.get(thread, run["run_id"])["status"] == "error")
        store.execute("ALTER TABLE firmloop_events DROP CONSTRAINT faulty")

    site.answer("bo", thread, request, "reject")
    eventually(lambda: site.shown(thread).get("status") == "rejected")
    assert site.answers(thread) == [("rejected", "bo")]
    assert site.payments(thread) == []


def test_after_kill_9_two_approvals_at_once_pay_once_and_a_half_done_answer_counts_for_nobody(site):
    (paid, to_pay), (unpaid, to_reject) = site.start(cents=42), site.start()
    with site.database() as store, site.database() as watcher, store.transaction():
        # Ann's own "approve" is held just where it would be recorded, and dies there with the servers.
        store.execute("SELECT 1 FROM firmloop_cases WHERE id = %s FOR UPDATE", [unpaid])
        site.sdk("ann").runs.create(unpaid, "refunds", command={"resume": {"request": to_reject, "action": "approve"}})
        held = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
        eventually(lambda: watcher.execute(f"SELECT 1 {held}").fetchall())
        for server in site.servers:
            server.kill()
        watcher.execute(f"SELECT pg_terminate_backend(pid, 5000) {held}")
    for server in [server.spawn() for server in site.servers]:
        server.ready()
    for thread in (paid, unpaid):  # `langgraph dev` saves its threads only now and then.
        site.sdk("ann").threads.create(thread_id=thread, if_exists="do_nothing")

    together = Barrier(2)

    def approve(name, server):
        together.wait()
        site.answer(name, paid, to_pay, "approve", server)

    with ThreadPoolExecutor() as clients:
        list(clients.map(approve, ["bo", "cy"], [0, -1]))
    site.answer("bo", unpaid, to_reject, "reject")

    eventually(lambda: site.shown(paid).get("status") == "completed")
    eventually(lambda: site.shown(unpaid).get("status") == "rejected")
    eventually(lambda: all(run["status"] not in ("pending", "running") for run in site.sdk("ann").runs.list(unpaid)))
    assert site.payments(paid) == [42]
    assert sorted(kind for kind, _ in site.answers(paid)) == ["approved", "refused"]
    assert site.payments(unpaid) == []
    assert [each for each in site.answers(unpaid) if each != ("refused", "ann")] == [("rejected", "bo")]


def test_a_case_is_stepped_through_as_studio_does_it(site):
    ann, thread, visited, calls = site.sdk("ann"), site.sdk("ann").threads.create()["thread_id"], [], {}

    def step(**given):
        """Studio streams each run, names its breakpoints each time, and continues from the checkpoint that it shows."""
        list(ann.runs.stream(thread, "refunds", interrupt_before="*", stream_mode=["debug", "values"], **given))
        state = ann.threads.get_state(thread)
        visited.extend(state["next"])
        calls.update({call["tool"]: call for call in [state["values"].get("call")] if call})
        return state

    state = step(input={"task": {"note": "broken", "cents": 70}})
    assert state["values"]["results"]["task"]["cents"] == 70
    while not state["interrupts"]:
        state = step(checkpoint=state["checkpoint"])
    assert visited == ["policy", "generate", "policy", "approval", "approval"]
    assert state["values"]["decision"]["kind"] == "request_approval"
    assert (calls["draft"]["inputs"], calls["draft"]["outcome"]["value"]) == ({"task": 1}, 70)
    assert site.payments(thread) == []

    history = ann.threads.get_history(thread, limit=50)
    site.answer("bo", thread, state["interrupts"][0]["value"]["id"], "approve")
    eventually(lambda: site.shown(thread)["status"] == "completed" and ann.threads.get(thread)["status"] == "idle")
    for old in history:
        ann.runs.wait(thread, "refunds", checkpoint=old["checkpoint"])
    assert (site.shown(thread)["status"], site.payments(thread)) == ("completed", [70])


def status_of(site, name, method, path, **options):
    return site.servers[0].call(method, path, site.headers[name], **options).status_code


def test_a_tenants_thread_follows_its_case_and_is_hidden_from_everyone_else(site):
    amy = site.sdk("amy")
    thread = amy.threads.create()["thread_id"]
    amy.runs.wait(thread, "refunds", input={"task": {"note": "broken"}})
    request = amy.threads.get_state(thread)["interrupts"][0]["value"]["id"]
    resume = {"assistant_id": "refunds", "command": {"resume": {"request": request, "action": "approve"}}}
    for name in ("gus", "cy", "al"):
        assert status_of(site, name, "GET", f"/threads/{thread}/state") == 404
        assert status_of(site, name, "POST", f"/threads/{thread}/runs", json=resume) == 404
        assert thread not in [each["thread_id"] for each in site.sdk(name).threads.search()]

    site.rest("gus", "/cases", {"task": {"note": "other"}, "case_id": thread}).raise_for_status()
    site.rest("gus", f"/cases/{thread}/actions", {"action": "cancel"}).raise_for_status()
    with Reader(site.store) as reader:
        reader.erase(thread, by=Actor("gus", {"operator"}, tenant="globex"))
        site.rest("abe", f"/requests/{request}/answers", {"action": "approve"}).raise_for_status()
        eventually(lambda: amy.threads.get_state(thread)["values"]["status"] == "completed")
        assert site.payments(thread) == [10]
        reader.erase(thread, by=Actor("abe", {"operator"}, tenant="acme"))
    with site.database() as database:
        eventually(lambda: not database.execute("SELECT 1 FROM firmloop_outbox WHERE kind = 'erased'").fetchall())
    assert status_of(site, "amy", "GET", f"/threads/{thread}") == 404


def test_a_reader_cannot_run_a_thread(site):
    thread, _ = site.start()
    assert status_of(site, "al", "GET", f"/threads/{thread}/state") == (404 if site.kind == "aegra" else 200)
    assert status_of(site, "al", "POST", f"/threads/{thread}/runs", json={"assistant_id": "refunds", "input": {}}) in (
        403,
        404,
    )


@pytest.mark.parametrize("creates", [True, False])
def test_a_strangers_empty_thread_does_not_lock_a_cases_people_out(site, creates):
    thread = site.sdk("eve").threads.create(thread_id=str(uuid.uuid4()))["thread_id"]
    site.rest("ann", "/cases", {"task": {"note": "broken"}, "case_id": thread}).raise_for_status()
    if site.kind == "aegra" and not creates:  # It refuses a run on another's thread before it asks us.
        assert (
            status_of(
                site, "ann", "POST", f"/threads/{thread}/runs/wait", json={"assistant_id": "refunds", "input": {}}
            )
            == 404
        )
    if creates or site.kind == "aegra":
        site.sdk("ann").threads.create(thread_id=thread)
    site.sdk("ann").runs.wait(thread, "refunds", input={})
    assert site.shown(thread)["status"] == "waiting"
    assert status_of(site, "eve", "GET", f"/threads/{thread}") == 404
    assert thread not in [each["thread_id"] for each in site.sdk("eve").threads.search()]
