"""Random people and mishaps make no agent pay wrongly, or mislead its model.

For a long run, set FIRMLOOP_TEST_RUNS and FIRMLOOP_TEST_SEED.
"""

import os
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from firmloop.middleware import middleware, missing_replies, repeats, replies, tool_calls
from firmloop.testing import throwaway_store
from tests.middleware.shop import ROUTES
from tests.middleware.simulation.simulation import Simulation

RUNS = {"sqlite": 12, "postgres": 3}
MOVES = 25


def simulate(new_store, folder, seeds, routes=ROUTES):
    tally = Counter()
    for seed in seeds:
        route = routes[seed % len(routes)]
        with new_store() as store, closing(Simulation(seed, route, store, folder, tally)) as simulation:
            try:
                simulation.play(MOVES)
                simulation.finish()
            except Exception as error:
                error.add_note(f"FIRMLOOP_TEST_SEED={seed} FIRMLOOP_TEST_RUNS=1, by {route}: {simulation.moves}")
                raise
    return tally


@pytest.mark.parametrize("database", RUNS)
def test_no_promise_is_broken(database, request, tmp_path):
    new_store = throwaway_store if database == "sqlite" else request.getfixturevalue("postgres").database
    first, runs = (
        int(os.environ.get("FIRMLOOP_TEST_SEED", 1)),
        int(os.environ.get("FIRMLOOP_TEST_RUNS", RUNS[database])),
    )
    tally = simulate(new_store, tmp_path, range(first, first + runs))
    print(f"\n{database}: {dict(tally)}")
    assert runs < RUNS["sqlite"] or all(tally[each] for each in ("paid", "killed", "replayed", "forked", "settled"))


def forget_replies(patch):
    patch.setattr(middleware, "with_replies", lambda thread, messages, **_: missing_replies.Completed(messages))


def overlook_repeats(patch):
    patch.setattr(repeats.CallRecord, "has_run", False)


def forget_speakers(patch):
    start_for = tool_calls.start_for
    patch.setattr(tool_calls, "start_for", lambda *given: replace(start_for(*given), excluded=()))


def deny_doubts(patch):
    patch.setattr(replies, "_unknown", lambda case, asked: replies.error(asked, "refund did not run."))


@pytest.mark.parametrize(
    ("sabotage", "complaint"),
    [
        (forget_replies, "lack their tool messages"),
        (overlook_repeats, "nobody was told"),
        (forget_speakers, "who did not speak"),
        (deny_doubts, "did not run"),
    ],
)
def test_the_checker_catches_a_broken_gate(monkeypatch, tmp_path, sabotage, complaint):
    sabotage(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        simulate(throwaway_store, tmp_path, range(16, 116), ["middleware"])
