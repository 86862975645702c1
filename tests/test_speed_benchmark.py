"""The speed benchmark runs, and refuses figures from a contender that did not do the work."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest

from benchmarks.peers.job import Job, WorkNotDone, World, draft
from benchmarks.peers.lineup import CONTENDERS
from benchmarks.peers.measure import play, play_parent


@pytest.mark.parametrize("job", [Job(gated=True), Job(gated=False, documents=3)], ids=["gated", "long"])
@pytest.mark.parametrize("name", [name for name, entry in CONTENDERS.items() if entry.target])
def test_each_contender_does_the_work(postgres_url, name, job):
    with closing(World(postgres_url, job)) as world, closing(CONTENDERS[name].open(postgres_url, world)) as contender:
        play(contender, world, "case-1")
        world.check_finished(["case-1"])


@pytest.mark.parametrize("name", [name for name, entry in CONTENDERS.items() if entry.parent])
def test_each_parent_does_the_work(postgres_url, name):
    with (
        closing(World(postgres_url, Job(gated=True))) as world,
        closing(CONTENDERS[name].open(postgres_url, world, as_parent=True)) as contender,
    ):
        play_parent(contender, world, "parent", ["case-1", "case-2"])
        world.check_finished(["case-1", "case-2"])


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        (lambda world, document: None, "0 documents were sent"),
        (lambda world, document: [world.publish(document, "key") for _ in range(2)], "2 documents were sent"),
        (lambda world, document: world.publish(draft(world.model, "case-1", 1), "key"), "2 documents were drafted"),
        (lambda world, document: world.publish(document.model_copy(update={"text": "other"}), "key"), "rows are not"),
        (lambda world, document: world.check_pause("case-1", world.publish(document, "key")), "before it was approved"),
    ],
    ids=["skipped", "repeated", "asked again", "changed", "unapproved"],
)
def test_work_done_wrongly_is_caught(postgres_url, fault, complaint):
    with closing(World(postgres_url, Job(gated=True))) as world:
        document = draft(world.model, "case-1", 1)
        world.require_valid(document)
        with pytest.raises(WorkNotDone, match=complaint):
            fault(world, document)
            world.check_finished(["case-1"])


@pytest.mark.usefixtures("own_postgres")  # Skips where the command could not start a server either.
def test_the_command_prints_a_table_and_draws_a_chart(tmp_path):
    options = [
        "--contenders=floor",
        "--workloads=network",
        "--cases=8",
        "--rounds=1",
        f"--svg={tmp_path / 'chart.svg'}",
    ]
    table = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.peers", *options], cwd=Path(__file__).parent.parent, text=True
    )
    header, _, row = ([cell.strip() for cell in line.split("|")] for line in table.splitlines()[-3:])
    figures = dict(zip(header, row, strict=True))
    assert figures["Contender"] == "Hand-written graph, exit"
    assert float(figures["Commits"]) >= 3  # The pause, the insert and the end.
    assert figures["Contender"] in ElementTree.parse(tmp_path / "chart.svg").getroot().itertext()
