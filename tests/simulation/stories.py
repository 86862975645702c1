"""A run whose moves are chosen by hand."""

import os
from collections import Counter
from contextlib import closing, contextmanager

import pytest

from firmloop.testing import throwaway_store
from tests.simulation.calm import calm
from tests.simulation.checker.history import Broken
from tests.simulation.machine import simulate
from tests.simulation.refunds import Refunds
from tests.simulation.terms import Shape


@contextmanager
def story(of=Refunds, **shape):
    """A started case. On leaving it is judged, calmed and judged again."""
    with throwaway_store() as store, closing(of(Shape(**shape), store)) as simulation:
        simulation.start()
        yield simulation
        simulation.check()
        calm(simulation)


def check_caught(sabotage, shape, moves, verdict, machine, monkeypatch):
    """The story is sound until the safeguard is broken. With FIRMLOOP_TEST_RUNS set, the machine must find that too."""
    with story(**shape) as simulation:
        moves(simulation)
    sabotage(monkeypatch)
    with pytest.raises(Broken, match=f"^{verdict}:"), story(**shape) as simulation:
        moves(simulation)
    if runs := os.environ.get("FIRMLOOP_TEST_RUNS"):
        tally = Counter()
        with pytest.raises(Broken) as caught:
            simulate(throwaway_store, tally, from_seed=1, runs=int(runs), machine=machine)
        print(f"\n{sabotage.__name__}: {caught.value.promise} after {tally['runs']} sound runs")
