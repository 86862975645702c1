"""How long the commands that only read keep a person waiting."""

import re
import subprocess
import sys

from benchmarks.harness import in_turns, ms, require, table, timed
from benchmarks.interfaces.domains import DOMAINS
from benchmarks.peers.with_firmloop import AUTHOR
from firmloop import Runtime

METHOD = "The median from launch to exit. The inbox holds one Request."


def measure(arguments, shown, repeats):
    def run(flags):
        command = [sys.executable, *flags, *arguments]
        seconds, done = timed(subprocess.run, command, capture_output=True, text=True, check=True)
        require(shown in done.stdout, f"{arguments[:3]} did not show {shown!r}.")
        return seconds, done.stderr

    heavy = re.search(r"\| +(langgraph|langchain_core)$", run(["-X", "importtime"])[1], re.MULTILINE)
    return [ms(*in_turns(lambda flags: run(flags)[0], [[]], repeats)), "yes" if heavy else "no"]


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
    yield table("Start-up", METHOD, ["Command", "ms", "Imports LangGraph or LangChain"], rows)
