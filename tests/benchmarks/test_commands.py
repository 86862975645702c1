"""The benchmarks of scale and of interfaces run at tiny sizes, and refuse figures for work that was not done."""

import subprocess
import sys

import pytest

from benchmarks.harness import Receiver
from benchmarks.peers.job import WorkNotDone
from tests.server.hosts import ROOT


def rows(name, options):
    command = [sys.executable, "-m", f"benchmarks.{name}", "--repeats=1", *options.split()]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return [line.strip("| ").split(" | ") for line in lines if line.startswith("|")]


@pytest.mark.usefixtures("own_postgres")  # Skips where the command could not start a server either.
def test_the_scale_benchmark_prints_each_table():
    found = rows("scale", "--stores postgres --steps=2 --few=2 --parked=60 --at-once=3 --wait-ms=1 --due=4 --rounds=1")
    assert {"`approve`", "An inbox page", "Cases by status", "Threads", "0.001", "2"} <= {row[1] for row in found}


def test_the_interfaces_benchmark_prints_each_table():
    sizes = "--result-kib=1 --turns=2 --rows=2"
    found = rows("interfaces", f"--stores sqlite --interfaces sync async graph middleware {sizes}")
    assert {"Middleware", "Small records", "The graph", "`firmloop --help`", "1 row"} <= {row[0] for row in found}


@pytest.mark.parametrize("sent", [[], ["a", "a"], ["b"]], ids=["skipped", "repeated", "changed"])
def test_effects_that_were_not_the_ones_due_are_caught(tmp_path, sent):
    receiver = Receiver(tmp_path / "log")
    for line in sent:
        receiver.note(line)
    with pytest.raises(WorkNotDone):
        receiver.require(["a"])
