"""Running untried SQL in a process of its own, where SQLite's memory can be limited.

A short statement can ask for any amount of memory, even while it is compiled. SQLite's only limit on that holds for
a whole process and cannot be lifted, so setting it here would also limit the store and the application.
"""

import os
import pickle
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from typing import ParamSpec, TypeVar

from firmloop.domains.datafix.errors import BadStatement, Unavailable
from firmloop.domains.datafix.limits import MEMORY_BYTES, mebibytes

P = ParamSpec("P")
T = TypeVar("T")


def run_isolated(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a module's function in a child process, and return or raise what it does. It must commit nothing."""
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((function, args, kwargs)),
        capture_output=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,  # Ctrl-C lets a worker finish the steps that are under way.
    )
    if child.returncode:
        said = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Unavailable(f"The process of the dry run ended with status {child.returncode}. {said}", passing=True)
    outcome: T | Exception = pickle.loads(child.stdout)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _main() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    function, args, kwargs = pickle.load(sys.stdin.buffer)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"PRAGMA hard_heap_limit = {MEMORY_BYTES}")
    try:
        outcome = function(*args, **kwargs)
    except MemoryError:
        outcome = BadStatement(f"The statement needs more than the limit of {mebibytes(MEMORY_BYTES)} of memory.")
    except Exception as error:
        outcome = error
    answers.write(pickle.dumps(outcome))
    answers.flush()


if __name__ == "__main__":
    _main()
