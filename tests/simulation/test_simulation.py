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
from tests.simulation.machine import ConversationMachine, InstalmentMachine, PurchaseMachine, RefundMachine, simulate

MACHINES = {
    "refunds": RefundMachine,
    "instalments": InstalmentMachine,
    "purchases": PurchaseMachine,
    "conversations": ConversationMachine,
}
MISHAPS = ("crash", "freeze", "hang", "outage", "failover")


@pytest.mark.parametrize(
    ("domain", "database", "runs"),
    [
        ("refunds", "sqlite", 20),
        ("refunds", "postgres", 4),
        ("instalments", "sqlite", 12),
        ("purchases", "sqlite", 8),
        ("purchases", "postgres", 5),
        ("conversations", "sqlite", 12),
    ],
)
def test_no_promise_is_broken(domain, database, runs, request):
    new_store = throwaway_store if database == "sqlite" else request.getfixturevalue("postgres").database
    seed, runs, tally = os.environ.get("FIRMLOOP_TEST_SEED"), os.environ.get("FIRMLOOP_TEST_RUNS", runs), Counter()
    simulate(new_store, tally, from_seed=int(seed or 1), runs=int(runs), machine=MACHINES[domain], shrink=bool(seed))
    print(f"\n{domain} on {database}:", ", ".join(f"{name} {count}" for name, count in sorted(tally.items())))
    assert tally["landed"] and tally["NotAuthorized"] and any(tally[kind] for kind in MISHAPS)


def test_the_checker_imports_nothing_of_the_product():
    files = [*Path(checker.__file__).parent.glob("*.py"), Path(terms.__file__)]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    others = {name for name in imported if not name.startswith(checker.__name__)}
    assert others == {"collections", "dataclasses", "itertools", terms.__name__}
