"""Running a user's SQL in a process of its own, where SQLite's memory can be limited.

A short statement can ask for any amount of memory, even while it is compiled. SQLite's only limit on that holds for
a whole process and cannot be lifted, so setting it here would also limit the store and the application.
"""

import gc
import os
import pickle
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from tempfile import TemporaryFile
from typing import IO, ParamSpec, TypeVar, cast

from firmloop.domains.datafix.errors import BadStatement, CommitInDoubt, Unavailable
from firmloop.domains.datafix.limits import MEMORY_BYTES, mebibytes

P = ParamSpec("P")
T = TypeVar("T")
_READY = "ready to commit"


def run_isolated(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a module's function in a child process, and return or raise what it does.

    The function may commit only after `ask_to_commit`.
    """
    outcome: T | Exception | str
    may_have_committed = False
    with TemporaryFile() as log, _start_child(log) as child:
        assert child.stdin and child.stdout
        try:
            _send(child.stdin, (function, args, kwargs))
            while isinstance(outcome := pickle.load(child.stdout), str) and outcome == _READY:
                may_have_committed = True
                _send(child.stdin, _READY)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            with suppress(BrokenPipeError):
                child.stdin.close()
            status = child.wait()
            log.seek(0)
            said = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            message = f"The process that ran the statement ended with status {status}. {said}"
            raise (CommitInDoubt(message) if may_have_committed else Unavailable(message, passing=True)) from None
    if isinstance(outcome, Exception):
        raise outcome
    return cast(T, outcome)


def ask_to_commit() -> None:
    """In the child, with the write lock held: go on only if the parent still waits.

    A child outlives a parent that is killed. Without this it could take the lock, and commit, after another process
    had found that the change did not land.
    """
    _tell_parent(_READY)
    pickle.load(sys.stdin.buffer)


def _start_child(log: IO[bytes]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,  # Ctrl-C lets a worker finish the steps that are under way.
    )


def _send(pipe: IO[bytes], value: object) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()


def _tell_parent(value: object) -> None:
    assert sys.__stdout__
    _send(cast(IO[bytes], sys.__stdout__.buffer), value)


def _main() -> None:
    sys.stdout = sys.stderr
    gc.disable()  # The process is short, and makes a few objects for each row, none of them in a cycle.
    function, args, kwargs = pickle.load(sys.stdin.buffer)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"PRAGMA hard_heap_limit = {MEMORY_BYTES}")
    try:
        outcome = function(*args, **kwargs)
    except MemoryError:
        outcome = BadStatement(f"The statement needs more than the limit of {mebibytes(MEMORY_BYTES)} of memory.")
    except Exception as error:
        outcome = error
    _tell_parent(outcome)


if __name__ == "__main__":
    _main()
