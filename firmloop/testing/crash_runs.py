"""One run of a scenario, in which the worker dies at one point and the case is recovered as in production."""

import asyncio
from collections import defaultdict
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from typing import Any

from firmloop.cases.commands import Act
from firmloop.cases.errors import Changed, DomainError, NotPerformed
from firmloop.cases.events import Kind
from firmloop.cases.pending import Pending
from firmloop.cases.people import Actor
from firmloop.cases.state.calls import Claim
from firmloop.cases.time import moment
from firmloop.cases.views import Event
from firmloop.ledger.commits import Commit
from firmloop.loop.run import Run
from firmloop.policy import confirmations
from firmloop.runtime.reader import Reader
from firmloop.runtime.runtime import Runtime
from firmloop.testing.clock import Clock
from firmloop.testing.model import ScriptedModel
from firmloop.testing.points import Crash, Point, watch

OPERATOR = "crash_everywhere"
_STEPS = {
    *(Kind.GENERATED, Kind.NOTHING_PROPOSED, Kind.CHOSEN, Kind.REPLIED, Kind.CLOSED, Kind.EXPIRED, Kind.MESSAGE),
    *(Kind.ANSWERED, Kind.APPROVED, Kind.AUTO_APPROVED, Kind.REJECTED, Kind.CHANGES_REQUESTED, Kind.EDITED),
    *(Kind.POLICY_BLOCKED, Kind.EFFECT_SUCCEEDED, Kind.CANCELLED, Kind.BLOCKED, Kind.FAILED, Kind.COMPLETED),
    *(
        Kind.CASE_REJECTED,
        Kind.SIGNALLED,
        Kind.SIGNAL_EXPIRED,
        Kind.CONFIRMED,
        Kind.CHILDREN_LISTED,
        Kind.CHILDREN_ENDED,
    ),
}


class CrashRun:
    def __init__(self, resources: ExitStack, store: str, crash_at: int | None) -> None:
        self._resources, self._store, self._crash_at, self._clock = resources, store, crash_at, Clock()
        self.points: list[str] = []
        self.performed: defaultdict[str, list[Any]] = defaultdict(list)
        """For each effect, what it returned each time, leaving out a resend that was answered as before."""
        self.resolved: list[str] = []
        """The effects whose outcome a person had to settle."""
        self.unwatched = False
        self._scripts: list[ScriptedModel] = []
        self._positions: list[int] = []
        self._sending: dict[str, Claim | None] = {}
        """For each case, the effect that its last commit was about to call."""
        self._lost_claim: Claim | None = None
        """The effect that a crash at this moment would leave in doubt."""
        self._answers: dict[tuple[str, int], Any] = {}
        self._driving = self._commits = 0
        self._dead = False

    def runtime(self, *domains: Any, **options: Any) -> Runtime:
        if "store" in options or not isinstance(options.setdefault("clock", self._clock), Clock):
            raise DomainError("crash_everywhere supplies the store, and any clock= must be a firmloop.testing.Clock.")
        runtime = self._resources.enter_context(_OneAtATime(*domains, store=self._store, **options))
        model, clock = options.get("model"), options["clock"]
        runtime._services.model = lambda: model  # Never the one that FIRMLOOP_MODEL names.
        runtime._services.chooser = lambda: options.get("chooser") or model
        self._scripts += [each for each in (model, options.get("chooser")) if isinstance(each, ScriptedModel)]
        self._positions = [script.position for script in self._scripts]
        runtime._services.new_salt = lambda: "fixed"  # Or each run would draw other spot checks.
        runtime._services.listeners.clear()  # Or each planned crash would be logged as a warning.
        watch(runtime._services, self._reached)
        drive, adrive = runtime.loop.drive, runtime.loop.adrive

        def surviving(run: Run) -> Run:
            self._driving, commits = self._driving + 1, self._commits
            try:
                return drive(run)
            except Crash:
                return self._recover(runtime, clock, run, heard=self._commits > commits)
            finally:
                self._driving -= 1

        async def asurviving(run: Run) -> Run:
            self._driving, commits = self._driving + 1, self._commits
            try:
                return await adrive(run)
            except Crash:
                return await asyncio.to_thread(self._recover, runtime, clock, run, heard=self._commits > commits)
            finally:
                self._driving -= 1

        vars(runtime.loop).update(drive=surviving, adrive=asurviving)
        return runtime

    def paths(self) -> list[list[str]]:
        """For each case in the order of starting, the steps that recovery must not change."""
        with Reader(self._store) as reader:
            return [[_label(each) for each in reader.events(case_id) if _is_step(each)] for case_id in self._sending]

    def _reached(self, point: Point) -> None:
        if self._dead:
            raise Crash
        if point.side == "after":
            self._observe(point)
        if not self._driving:
            self.unwatched = True
            return
        self.points.append(str(point))
        if len(self.points) - 1 == self._crash_at:
            self._dead = True
            raise Crash

    def _observe(self, point: Point) -> None:
        step = point.step
        if isinstance(step, Commit):
            if not point.in_transaction:
                kind, claim = step.events[-1].kind, step.case.workflow.claim
                self._sending[step.case.id] = claim if kind in (Kind.EFFECT_CLAIMED, Kind.EFFECT_RESENT) else None
                self._lost_claim = claim if kind == Kind.EFFECT_CLAIMED else None
                self._commits, self._positions = self._commits + 1, [script.position for script in self._scripts]
            return
        claim, reply = self._sending.get(step.case_id), point.reply
        if claim is None or reply is None:
            return
        if reply.error is None:
            sent = step.case_id, claim.seq
            if sent not in self._answers or self._answers[sent] != reply.value:
                self.performed[step.tool].append(reply.value)
            self._answers[sent] = reply.value
        elif not isinstance(reply.error, Changed | NotPerformed):
            self._lost_claim = None  # It would have been in doubt without any crash.

    def _recover(self, runtime: Runtime, clock: Clock, lost: Run, *, heard: bool) -> Run:
        """A Runtime keeps nothing of a case between runs, so going on with the same one is a restart."""
        self._dead = False
        for script, position in zip(self._scripts, self._positions, strict=True):
            script.position = position  # An answer that was never recorded is asked for, and given, again.
        loop, case_id = runtime._services, lost.case_id
        if not heard:
            return runtime.loop.drive(Run(loop, case_id, lost.commands, lost.actor, picked_up=lost.picked_up))
        clock.advance(loop.lease + timedelta(seconds=1))
        claim, run = self._lost_claim, runtime.loop.drive(Run(loop, case_id))
        if claim is not None:
            run = self._settle(runtime, clock, run, claim)
        run.refusal = lost.refusal
        return run

    def _settle(self, runtime: Runtime, clock: Clock, run: Run, claim: Claim) -> Run:
        """See the doubt that the crash caused to its end. Any other is the scenario's own to handle."""
        sent = run.case_id, claim.seq
        while (workflow := run.case.workflow).claim and workflow.claim.seq == claim.seq and not workflow.request:
            if workflow.claim.pending_until is not None:
                return run
            run = _when_due(runtime, clock, run)
        if workflow.claim and workflow.claim.seq == claim.seq and workflow.request:
            self.resolved.append(claim.snapshot.tool)
            value, performed = self._answers.get(sent), sent in self._answers
            if isinstance(value, Pending):  # So that the scenario's confirmation finds its reference.
                return runtime.loop.drive(
                    Run(runtime._services, run.case_id, late=partial(_record_pending, claim, value))
                )
            act = Act("resolve", workflow.request.id, value, "The test knows.", performed=performed)
            run = runtime.loop.drive(Run(runtime._services, run.case_id, [act], Actor(OPERATOR, {workflow.operators})))
            if run.refusal is not None:
                raise run.refusal
        elif (
            workflow.wake_at
            and not workflow.awaited
            and not runtime.ledger.events(run.case_id, [Kind.EFFECT_CLAIMED], claim.seq + 1)
        ):
            # It was found not to have happened, and has not been tried since.
            return _when_due(runtime, clock, run) if claim.snapshot.tool in workflow.failures else run
        return run


def _record_pending(claim: Claim, returned: Pending, run: Run) -> None:
    run.record(confirmations.pending(run.plan, run, claim, returned))


def _when_due(runtime: Runtime, clock: Clock, run: Run) -> Run:
    assert run.case.workflow.wake_at is not None
    clock.set(moment(run.case.workflow.wake_at))
    return runtime.loop.drive(Run(runtime._services, run.case_id))


def _is_step(event: Event) -> bool:
    """A reply during a wait is none, since a crash rightly adds one that says the outcome is unknown."""
    return event.kind in _STEPS and not (event.kind == Kind.REPLIED and event.data.get("aside"))


def _label(event: Event) -> str:
    subject = event.data.get("action") or event.data.get("tool") or event.data.get("result") or ""
    return f"{event.kind} {subject}".strip()


class _OneAtATime(Runtime):
    def tick(self, concurrency: int = 1) -> int:
        """Cases that ran side by side would pass their points in another order each time."""
        return super().tick(1)
