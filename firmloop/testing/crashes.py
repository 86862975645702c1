"""Running a scenario once for each point at which its worker could die, and comparing it with an undisturbed run."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from firmloop.cases.errors import DomainError
from firmloop.runtime.runtime import Runtime
from firmloop.testing.crash_runs import CrashRun
from firmloop.testing.reports import Finding, Report
from firmloop.testing.stores import throwaway_store

Scenario = Callable[[Callable[..., Runtime]], Any]
NewStore = Callable[[], AbstractContextManager[str]]


@dataclass(frozen=True, slots=True)
class _Ending:
    crash_run: CrashRun
    paths: list[list[str]]
    log: Any


def crash_everywhere(scenario: Scenario, *, store: NewStore = throwaway_store) -> Report:
    """Run `scenario` undisturbed, then again with a crash before and after each commit and each call.

    Args:
        scenario: Takes a function that makes a `Runtime`, sets up its own fresh world, and drives its cases. It sees
            no crash: the interrupted call returns once the case has recovered. It returns the receivers' logs, which
            must come out equal each time. Its effects really run, so point them at fakes or a sandbox.
        store: Gives a context with the URL of an empty store, once for each run.
    """
    usual, again = _play(scenario, store, None), _play(scenario, store, None)
    if not usual.crash_run.points:
        raise DomainError("The scenario ran no case through the Runtime that it was given, so nothing can crash.")
    if (usual.crash_run.points, usual.paths, usual.log) != (again.crash_run.points, again.paths, again.log):
        raise DomainError(
            "The scenario ends differently from run to run with no crash at all. Make its world inside it, "
            f"and keep keys and generated ids out of what it returns: {usual.log!r:.300} and {again.log!r:.300}."
        )
    findings: list[Finding] = []
    for number, point in enumerate(usual.crash_run.points):
        path = (f"crash {number + 1}: {point}",)
        try:
            findings += _differences(usual, _play(scenario, store, number), path)
        except Exception as error:
            message = f"The scenario raised {type(error).__name__}: {error}"
            findings.append(Finding("scenario_failed", "error", message, path=path))
    limits = []
    if usual.log is None:
        limits.append("The scenario returned no log, so repeats were judged only by what its effects returned.")
    if usual.crash_run.unwatched:
        limits.append("Calls made straight to the graph were not crashed.")
    count = len(usual.crash_run.points)
    return Report(f"Crashed at each of {count} points.", count, _merged(findings), limits)


def _play(scenario: Scenario, store: NewStore, crash_at: int | None) -> _Ending:
    with ExitStack() as resources:
        crash_run = CrashRun(resources, resources.enter_context(store()), crash_at)
        log = scenario(crash_run.runtime)
        # A copy, or a log that outlives the scenario would always equal itself.
        log = deepcopy(asyncio.run(log) if inspect.iscoroutine(log) else log)
        return _Ending(crash_run, crash_run.paths(), log)


def _differences(usual: _Ending, crashed: _Ending, path: tuple[str, ...]) -> Iterator[Finding]:
    repeated = False
    for tool, values in crashed.crash_run.performed.items():
        if len(values) > (expected := len(usual.crash_run.performed[tool])):
            repeated = True
            message = f"{tool} was performed {len(values)} times, not {expected}. It returned {values!r:.300}."
            yield Finding("repeated_effect", "error", message, tool, path)
    if crashed.log != usual.log and not repeated:
        yield Finding("changed_log", "error", f"The log is {crashed.log!r:.300}, not {usual.log!r:.300}.", path=path)
    for took, takes in zip_longest(chain(*crashed.paths), chain(*usual.paths), fillvalue="nothing more"):
        if took != takes:
            yield Finding("changed_path", "error", f"The case came to {took!r} in place of {takes!r}.", path=path)
            break
    for tool in crashed.crash_run.resolved:
        message = f"A person must find out whether {tool} was performed. reconcile= or idempotent= would settle it."
        yield Finding("needs_person", "warning", message, tool, path)


def _merged(findings: list[Finding]) -> list[Finding]:
    """Each finding once, with every crash that leads to it."""
    merged: dict[str, Finding] = {}
    for each in findings:
        earlier = merged[each.message].path if each.message in merged else ()
        merged[each.message] = Finding(each.kind, each.severity, each.message, each.tool, earlier + each.path)
    return list(merged.values())
