"""Walking a domain's reachable states with sample values, without touching the world."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel

from firmloop.cases.errors import DomainError
from firmloop.cases.events import Kind, StoredEvent
from firmloop.cases.sessions import CaseState
from firmloop.cases.views import Case
from firmloop.policy.plan import Plan
from firmloop.runtime.runtime import Runtime
from firmloop.testing.clock import Clock
from firmloop.testing.reports import Finding, Report
from firmloop.testing.standins import GUARD, NO_MODELS, StandIns, Unexplored
from firmloop.testing.stores import throwaway_store
from firmloop.testing.walks import Circling, Unanswerable, Walk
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
    stand_ins, clock = StandIns(real, samples or {}, [run] if isinstance(run, str) else run), Clock()
    survey, token = _Survey(stand_ins), GUARD.set(NO_MODELS)
    try:
        with throwaway_store() as store, Runtime(stand_ins, store=store, clock=clock) as runtime:
            runtime._services.model = lambda: model
            runtime._services.chooser = lambda: lambda case, allowed: stand_ins.choose("the chooser picks", allowed)
            runtime._services.listeners[:] = [survey.note_commit]  # These cases belong in nobody's logs or metrics.
            while survey.routes and survey.walked < paths:
                survey.take(Walk(runtime, clock, stand_ins, f"path-{survey.walked}", heapq.heappop(survey.routes)[-1]))
    finally:
        GUARD.reset(token)
    return survey.report()


class _Survey:
    def __init__(self, stand_ins: StandIns) -> None:
        self._stand_ins, self.walked, self._completed = stand_ins, 0, 0
        self.routes: list[tuple[int, int, list[int]]] = [(0, 0, [])]
        self._states: set[Any] = set()
        self._findings: dict[str, Finding] = {}
        self._limits: dict[str, None] = {}
        self._automatic: set[str] = set()
        self._denied: set[str] = set()

    def note_commit(self, case: CaseState, entries: Sequence[StoredEvent]) -> None:
        for entry in entries:
            if entry.kind == Kind.AUTO_APPROVED:
                self._automatic.add(entry.data["tool"])
            elif entry.kind == Kind.CLOSED and entry.data["fate"] == "denied":
                self._denied.add(case.id)

    def take(self, walk: Walk) -> None:
        self.walked += 1
        try:
            self._judge(walk, walk.finish())
        except Unanswerable as error:
            self._dead_end(walk, str(error))
        except Unexplored as limit:
            self._limits[str(limit)] = None
        except Circling:
            self._limits[
                "A path ends where its Results repeat, so rules that count turns or outcomes may go unmet."
            ] = None
        for depth, fork in enumerate(walk.forks):
            if fork.state not in self._states:
                self._states.add(fork.state)
                for other in set(range(fork.options)) - {fork.taken}:
                    route = [*(each.taken for each in walk.forks[:depth]), other]
                    heapq.heappush(self.routes, (sum(map(bool, route)), depth, route))

    def _judge(self, walk: Walk, case: Case) -> None:
        self._completed += case.status == "completed"
        stuck = (case.reason or "").startswith("Nothing is allowed")
        if case.status in ("blocked", "failed") and not (stuck and (walk.refused or case.id in self._denied)):
            self._dead_end(walk, f"The case is {case.status}. {case.reason}")

    def _dead_end(self, walk: Walk, message: str) -> None:
        path = tuple(fork.text for fork in walk.forks)
        self._findings.setdefault(message, Finding("dead_end", "error", message, path=path))

    def report(self) -> Report:
        stand_ins, limits = self._stand_ins, list(self._limits)
        if stand_ins.invented:
            names = ", ".join(sorted(stand_ins.invented))
            limits.append(f"Values were made up for {names}. A rule that needs other values was not met: give samples.")
        if stand_ins.assumed:
            limits.append(f"These take a model, and were assumed to pass: {', '.join(sorted(stand_ins.assumed))}.")
        if self.routes:
            limits.append(f"Stopped after {self.walked} paths, with at least {len(self.routes)} untried.")
        limits.append("Edits, revisions, expiry, a changing world and crashes were not tried.")
        findings = [*self._findings.values(), *self._of_tools(stand_ins.plan)]
        if not self._completed:
            findings.append(Finding("never_completes", "warning", "No path that was tried completes the case."))
        paths = "1 path" if self.walked == 1 else f"{self.walked} paths"
        tried = f"tried {paths} through {len(self._states)} states; {self._completed} completed."
        return Report(f"{stand_ins.plan.name}: {tried}", self.walked, findings, limits)

    def _of_tools(self, plan: Plan) -> Iterator[Finding]:
        for name, step in plan.steps.items():
            if name not in self._stand_ins.reached:
                yield Finding("unreached", "warning", f"No path that was tried reaches {name}.", name)
            if name in self._automatic:
                yield Finding("unattended", "warning", f"{name} can run with no person's approval.", name)
            if (effect := step.effect) and not (effect.reconciles or effect.idempotent or effect.transactional):
                message = (
                    f"{name} has neither reconcile= nor idempotent=, so a person must settle each unknown outcome."
                )
                yield Finding("unrecoverable", "warning", message, name)
