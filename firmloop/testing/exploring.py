"""Walking a domain's reachable states with sample values, without touching the world."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel

from firmloop.cases.errors import DomainError
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.lifecycle import Stopped
from firmloop.cases.events.requests import AutoApproved
from firmloop.cases.events.results import Closed
from firmloop.cases.sessions import CaseState
from firmloop.cases.views import Case
from firmloop.policy.plan import Plan
from firmloop.runtime.runtime import Runtime
from firmloop.testing.clock import Clock
from firmloop.testing.paths import PathRun, StateRepeated, Unanswerable
from firmloop.testing.reports import Finding, Report
from firmloop.testing.stores import throwaway_store
from firmloop.testing.stubs import GUARD, NO_MODELS, StubAdapter, Unexplored
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain
from firmloop.tools.registry import Registry


def explore(
    domain: Domain | Adapter,
    samples: Mapping[str, Sequence[Any]] | None = None,
    *,
    run: Collection[str] = (),
    model: BaseChatModel | None = None,
    paths: int = 300,
) -> Report:
    """Take cases through the real Policy in a throwaway store, trying each sample, pick and answer.

    Validators, questions and rules are run. No lookup, generator, repair, reply, effect or model is, unless named.

    Args:
        samples: Lists of values by Result or by tool, with "task" and "conversation" (the user's messages). An
            exception among them is raised. Any that are not given are made up from the types.
        run: The names of tools to really run.
        model: What those tools get as `model`.
        paths: The most cases to try. Those that stray least from the first samples go first.
    """
    if paths < 1:
        raise DomainError(f"paths must be at least 1, not {paths}.")
    real = Registry(domain) if isinstance(domain, Domain) else domain
    stubs, clock = StubAdapter(real, samples or {}, [run] if isinstance(run, str) else run), Clock()
    built_in = {action.repair_tool for action in domain.actions} if isinstance(domain, Domain) else set()
    exploration, token = _Exploration(stubs, built_in), GUARD.set(NO_MODELS)
    try:
        with throwaway_store() as store, Runtime(stubs, store=store, clock=clock) as runtime:
            runtime._services.model = lambda: model
            runtime._services.new_salt = lambda: "fixed"  # Or a path would draw other spot checks each time.
            runtime._services.chooser = lambda: lambda case, allowed: stubs.choose("the chooser picks", allowed)
            runtime._services.listeners[:] = [
                exploration.note_commit
            ]  # These cases belong in nobody's logs or metrics.
            while exploration.routes and exploration.paths_tried < paths:
                exploration.take(
                    PathRun(
                        runtime, clock, stubs, f"path-{exploration.paths_tried}", heapq.heappop(exploration.routes)[-1]
                    )
                )
    finally:
        GUARD.reset(token)
    return exploration.report()


class _Exploration:
    def __init__(self, stubs: StubAdapter, built_in: Collection[str]) -> None:
        """`built_in` names the tools that the domain's author did not write and cannot remove."""
        self._built_in = built_in
        self._stubs, self.paths_tried, self._completed = stubs, 0, 0
        self.routes: list[tuple[int, int, list[int]]] = [(0, 0, [])]
        self._states: set[Any] = set()
        self._findings: dict[str, Finding] = {}
        self._limits: dict[str, None] = {}
        self._automatic: set[str] = set()
        self._denied: set[str] = set()
        self._last_cause: dict[str, str] = {}

    def note_commit(self, case: CaseState, events: Sequence[CaseEvent]) -> None:
        for event in events:
            if isinstance(event, AutoApproved):
                self._automatic.add(event.tool)
            elif isinstance(event, Closed) and event.fate == "denied":
                self._denied.add(case.id)
            elif isinstance(event, Stopped):
                self._last_cause[case.id] = event.cause

    def take(self, run: PathRun) -> None:
        self.paths_tried += 1
        try:
            self._judge(run, run.finish())
        except Unanswerable as error:
            self._dead_end(run, str(error))
        except Unexplored as limit:
            self._limits[str(limit)] = None
        except StateRepeated:
            self._limits[
                "A path ends where its Results repeat, so rules that count turns or outcomes may go unmet."
            ] = None
        if run.unanswered:
            self._note_unanswered(run.unanswered)
        for depth, choice in enumerate(run.choices):
            if choice.state not in self._states:
                self._states.add(choice.state)
                for other in set(range(choice.options)) - {choice.taken}:
                    route = [*(each.taken for each in run.choices[:depth]), other]
                    heapq.heappush(self.routes, (sum(map(bool, route)), depth, route))

    def _judge(self, run: PathRun, case: Case) -> None:
        self._completed += case.status == "completed"
        stuck = self._last_cause.get(case.id) == "stuck"
        if case.status in ("blocked", "failed") and not (stuck and (run.refused or case.id in self._denied)):
            self._dead_end(run, f"The case is {case.status}. {case.reason}")

    def _note_unanswered(self, path: tuple[str, ...]) -> None:
        message = "A message can get neither a reply nor a Request"
        if self._stubs.plan.of("say"):
            finding = Finding("unanswered", "error", f"{message}: no reply has its inputs and its when=.", path=path)
        else:  # Its channel may have no use for replies.
            finding = Finding("unanswered", "warning", f"{message}, since the domain has no say tool.", path=path)
        self._findings.setdefault(message, finding)

    def _dead_end(self, run: PathRun, message: str) -> None:
        path = tuple(choice.text for choice in run.choices)
        self._findings.setdefault(message, Finding("dead_end", "error", message, path=path))

    def report(self) -> Report:
        stubs, limits = self._stubs, list(self._limits)
        if stubs.invented:
            names = ", ".join(sorted(stubs.invented))
            limits.append(f"Values were made up for {names}. A rule that needs other values was not met: give samples.")
        if stubs.assumed:
            limits.append(f"These take a model, and were assumed to pass: {', '.join(sorted(stubs.assumed))}.")
        if stubs.children:
            domains = ", ".join(sorted(set(stubs.children.values())))
            limits.append(f"Children were not run, and samples stood for how they end. Explore {domains} too.")
        if self.routes:
            limits.append(f"Stopped after {self.paths_tried} paths, with at least {len(self.routes)} untried.")
        limits.append("Edits, revisions, expiry, a changing world and crashes were not tried.")
        findings = [*self._findings.values(), *self._of_tools(stubs.plan)]
        if not self._completed:
            findings.append(Finding("never_completes", "warning", "No path that was tried completes the case."))
        paths = "1 path" if self.paths_tried == 1 else f"{self.paths_tried} paths"
        tried = f"tried {paths} through {len(self._states)} states; {self._completed} completed."
        return Report(f"{stubs.plan.name}: {tried}", self.paths_tried, findings, limits)

    def _of_tools(self, plan: Plan) -> Iterator[Finding]:
        for name, step in plan.steps.items():
            if name not in self._stubs.reached and name not in self._built_in:
                yield Finding("unreached", "warning", f"No path that was tried reaches {name}.", name)
            if name in self._automatic and not (step.effect and step.effect.hands_over):
                yield Finding("unattended", "warning", f"{name} can run with no person's approval.", name)
            if (effect := step.effect) and not (effect.reconciles or effect.idempotent or effect.transactional):
                message = (
                    f"{name} has neither reconcile= nor idempotent=, so a person must settle each unknown outcome."
                )
                yield Finding("unrecoverable", "warning", message, name)
