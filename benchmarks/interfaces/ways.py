"""Each way in. One opens on a store, and yields two functions.

`start(domain, case_id, task)` runs a case to its approval, and returns the Request's id.
`approve(domain, case_id, request_id)` returns the status that the approver was told.
"""

import asyncio
import json
import os
import re
import secrets
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

import httpx
from langchain.agents import create_agent
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from benchmarks.harness import require
from benchmarks.interfaces.domains import DOMAINS, JOB, REVIEWED, deliver
from benchmarks.peers.job import ScriptedModel, prompt
from benchmarks.peers.with_firmloop import AUTHOR, EDITOR
from firmloop import FirmloopMiddleware, Runtime
from firmloop.middleware import Gate
from tests.server import hosts

FIRMLOOP = [sys.executable, "-m", "firmloop"]
TOKENS = {actor: secrets.token_hex(16) for actor in (AUTHOR, EDITOR)}


@contextmanager
def runtime(store, folder):
    with Runtime(*DOMAINS, store=store) as rt:
        yield (
            lambda domain, case_id, task: rt.start(task, AUTHOR, case_id=case_id, domain=domain).pending.id,
            lambda domain, case_id, request: rt.approve(request, EDITOR).status,
        )


@contextmanager
def async_runtime(store, folder):
    with Runtime(*DOMAINS, store=store) as rt, asyncio.Runner() as runner:
        run = runner.get_loop().run_until_complete
        yield (
            lambda domain, case_id, task: run(rt.astart(task, AUTHOR, case_id=case_id, domain=domain)).pending.id,
            lambda domain, case_id, request: run(rt.aapprove(request, EDITOR)).status,
        )


@contextmanager
def graph(store, folder):
    def start(domain, case_id, task):
        out = rt.graph.invoke({"task": task, "domain": domain}, _thread(case_id), context={"actor": AUTHOR})
        return out["__interrupt__"][0].value["id"]

    def approve(domain, case_id, request):
        resume = Command(resume=_approval(request))
        return rt.graph.invoke(resume, _thread(case_id), context={"actor": EDITOR})["status"]

    with Runtime(*DOMAINS, store=store) as rt:
        yield start, approve


@contextmanager
def middleware(store, folder):
    @tool(return_direct=True)
    def publish(case: str, number: int, text: str) -> str:
        """Publish a document."""
        deliver(case, text)
        return "completed"

    def start(domain, case_id, task):
        out = agent.invoke({"messages": [prompt(case_id)]}, _thread(case_id), context={"actor": AUTHOR})
        return out["__interrupt__"][0].value["id"]

    def approve(domain, case_id, request):
        out = agent.invoke(Command(resume=_approval(request)), _thread(case_id), context={"actor": EDITOR})
        return out["messages"][-1].content

    with FirmloopMiddleware({"publish": Gate(REVIEWED, validate=lambda text: [])}, store=store) as gate:
        agent = create_agent(ScriptedModel(job=JOB), [publish], middleware=[gate], checkpointer=InMemorySaver())
        yield start, approve


@contextmanager
def cli(store, folder):
    def run(*arguments):
        command = [*FIRMLOOP, *arguments, "--json"]
        return json.loads(subprocess.check_output(command, cwd=folder, env={**os.environ, **_settings(store, folder)}))

    def start(domain, case_id, task):
        return run("start", domain, f"--task={task}", f"--case-id={case_id}", f"--as={AUTHOR.name}")["pending"]["id"]

    yield start, lambda domain, case_id, request: run("approve", request, "--as=bo", "--role=editor")["status"]


@contextmanager
def _serving(store, folder):
    """A client of `firmloop serve`, and the `start` of its REST API."""

    def start(domain, case_id, task):
        body = {"domain": domain, "case_id": case_id, "task": task}
        return http.post("/api/cases", json=body, headers=_bearer(AUTHOR)).raise_for_status().json()["pending"]["id"]

    with (
        hosts.Host([*FIRMLOOP, "serve", "--port={port}"], folder, _settings(store, folder)) as host,
        httpx.Client(base_url=host.url, timeout=300, trust_env=False, follow_redirects=True) as http,
    ):
        yield http, start


@contextmanager
def rest(store, folder):
    def approve(domain, case_id, request):
        answered = http.post(f"/api/requests/{request}/answers", json={"action": "approve"}, headers=_bearer(EDITOR))
        return answered.raise_for_status().json()["status"]

    with _serving(store, folder) as (http, start):
        yield start, approve


@contextmanager
def inbox(store, folder):
    def submit(path, fields, **query):
        form = http.get(path, params=query).raise_for_status().text
        fields["csrf"] = re.search(r'name="csrf" value="(.+?)"', form)[1]
        return http.post(path, params=query, data=fields).raise_for_status().text

    def approve(domain, case_id, request):
        require(case_id in http.get("/inbox/").text, "The inbox did not list the Request.")
        return "completed" if "completed" in submit("/inbox/request", {"action": "approve"}, id=request) else "open"

    with _serving(store, folder) as (http, start):
        submit("/inbox/sign-in", {"token": TOKENS[EDITOR]})
        yield start, approve


@contextmanager
def langgraph_api(store, folder):
    def start(domain, case_id, task):
        author.threads.create(thread_id=case_id)
        return author.runs.wait(case_id, domain, input={"task": task})["__interrupt__"][0]["value"]["id"]

    def approve(domain, case_id, request):
        return editor.runs.wait(case_id, domain, command={"resume": _approval(request)})["status"]

    served = "benchmarks.interfaces.served"
    project = {
        "dependencies": ["."],
        "graphs": {domain.name: f"{served}:{domain.name}" for domain in DOMAINS},
        "auth": {"path": f"{served}:auth"},
        "http": {"app": f"{served}:app"},
    }
    (folder / "langgraph.json").write_text(json.dumps(project))
    with (
        hosts.langgraph_dev(folder, _settings(store, folder), "--no-reload") as host,
        host.sdk(_bearer(AUTHOR)) as author,
        host.sdk(_bearer(EDITOR)) as editor,
    ):
        yield start, approve


def _thread(case_id):
    return {"configurable": {"thread_id": case_id}}


def _approval(request):
    return {"request": request, "action": "approve"}


def _bearer(actor):
    return {"Authorization": f"Bearer {TOKENS[actor]}"}


def _settings(store, folder):
    lines = [f"{actor.name},{token},{' '.join(actor.roles)}" for actor, token in TOKENS.items()]
    (folder / "tokens.csv").write_text("\n".join(["name,token,roles", *lines]))
    return {
        "FIRMLOOP_STARTERS": "anyone",
        "FIRMLOOP_STORE": store,
        "FIRMLOOP_DOMAINS": ",".join(f"benchmarks.interfaces.domains:{domain.name}_domain" for domain in DOMAINS),
        "FIRMLOOP_TOKENS_FILE": str(folder / "tokens.csv"),
        "FIRMLOOP_REQUESTS_PER_MINUTE": "1000000",
        "PYTHONPATH": str(hosts.ROOT),
    }


class Way(NamedTuple):
    title: str
    open: object
    large: bool = False
    """Whether it is also timed on large Results."""


WAYS = {
    "sync": Way("`Runtime`", runtime, large=True),
    "async": Way("`Runtime`, async", async_runtime),
    "graph": Way("The graph", graph, large=True),
    "middleware": Way("Middleware", middleware),
    "rest": Way("REST API", rest, large=True),
    "inbox": Way("Inbox pages", inbox, large=True),
    "server": Way("LangGraph API", langgraph_api),
    "cli": Way("Command line", cli),
}
