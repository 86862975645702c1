"""Random domains, people and mishaps break no promise.

For a long run, set FIRMLOOP_TEST_RUNS and FIRMLOOP_TEST_SEED, and pass -s to see the figures.
"""

import ast
import os
from collections import Counter
from pathlib import Path

import pytest

from firmloop.testing import throwaway_store
from tests.simulation import checker, terms
from tests.simulation.machine import simulate

RUNS = {"sqlite": 80, "postgres": 10}


@pytest.mark.parametrize("database", RUNS)
def test_no_promise_is_broken(database, request):
    new_store = throwaway_store if database == "sqlite" else request.getfixturevalue("postgres").database
    seed, runs, tally = os.environ.get("FIRMLOOP_TEST_SEED"), os.environ.get("FIRMLOOP_TEST_RUNS"), Counter()
    simulate(new_store, tally, from_seed=int(seed or 1), runs=int(runs or RUNS[database]), shrink=bool(seed))
    print(f"\n{database}:", ", ".join(f"{name} {count}" for name, count in sorted(tally.items())))
    assert all(tally[each] for each in ("landed", "crash", "freeze", "NotAuthorized"))


def test_the_checker_imports_nothing_of_the_product():
    trees = [ast.parse(Path(module.__file__).read_text(encoding="utf-8")) for module in (checker, terms)]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert imported == {"collections", "dataclasses", "tests.simulation.terms"}
