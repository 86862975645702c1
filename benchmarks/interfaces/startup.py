"""How long commands keep a person waiting."""

import json
import re
import subprocess
import sys

from benchmarks.harness import in_turns, ms, require, table, timed
from benchmarks.interfaces.domains import DOMAINS
from benchmarks.peers.with_firmloop import AUTHOR
from firmloop import Runtime

METHOD = "The median from launch to exit. The inbox holds one Request. The case that is started has no model."
WITHOUT_MODEL = "benchmarks.interfaces.without_model:domain"


def measure(arguments, shown, repeats):
    """`arguments` is a list, or a function that makes one for each run."""

    def run(flags):
        command = [sys.executable, *flags, *(arguments() if callable(arguments) else arguments)]
        seconds, done = timed(subprocess.run, command, capture_output=True, text=True, check=True)
        require(shown in done.stdout, f"{command[1:5]} did not show {shown!r}.")
        return seconds, done.stderr

    heavy = re.search(r"\| +(langgraph|langchain_core)$", run(["-X", "importtime"])[1], re.MULTILINE)
    return [ms(*in_turns(lambda flags: run(flags)[0], [[]], repeats)), "yes" if heavy else "no"]


def start_and_approve(kind, store, repeats):
    start = ["-m", "firmloop", "start", WITHOUT_MODEL, "--task=400", "--as=ann", f"--store={store}"]

    def approve():
        request = json.loads(subprocess.check_output([sys.executable, *start, "--json"]))["pending"]["id"]
        who = ["--as=bo", "--role=editor"]
        return ["-m", "firmloop", "approve", request, *who, f"--domain={WITHOUT_MODEL}", f"--store={store}"]

    yield [f"`firmloop start`, {kind}", *measure(start, "Run publish?", repeats)]
    yield [f"`firmloop approve`, {kind}", *measure(approve, "completed", repeats)]


def tables(options, bench):
    rows = [
        ["Python alone", *measure(["-c", "print(1)"], "1", options.repeats)],
        ["`firmloop --help`", *measure(["-m", "firmloop", "--help"], "approve", options.repeats)],
    ]
    for kind in bench.stores:
        with bench.store(kind) as store, Runtime(*DOMAINS, store=store) as rt:
            request = rt.start(0, AUTHOR, case_id="one", domain="document").pending
            inbox = ["-m", "firmloop", "inbox", "--as=bo", "--role=editor", f"--store={store}"]
            rows.append([f"`firmloop inbox`, {kind}", *measure(inbox, request.id, options.repeats)])
            rows += start_and_approve(kind, store, options.repeats)
    yield table("Start-up", METHOD, ["Command", "ms", "Imports LangGraph or LangChain"], rows)
