"""The gate's sequence: read again, validate again, and compare. The effect, a deploy and a replay all use it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from firmloop.cases.state.requests import Consent, Snapshot
from firmloop.loop import reads
from firmloop.loop.calls import Calls
from firmloop.loop.recording import RecordingContext
from firmloop.policy import gate
from firmloop.policy.decide import still_allows
from firmloop.policy.decisions import CallTool
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Step


@dataclass(slots=True)
class GateResult:
    mismatch: str | None = None
    """Why the effect as it would run now is not the one in the snapshot."""
    reread: list[str] = field(default_factory=list)
    """The lookups and validators that were run."""
    failed: bool = False
    """The last of those failed, which is recorded."""


def check_snapshot(run: RecordingContext, consent: Consent, *, read_world: bool = True) -> Calls[GateResult]:
    """Compare an approval's snapshot with the effect as it would run now.

    Without `read_world`, as after a deploy, each lookup is taken to find what it found last time.
    """
    plan, snapshot = run.plan, consent.snapshot
    step = plan.steps.get(snapshot.tool)
    if step is None or step.effect is None:
        return GateResult("the domain no longer has this effect.")
    result, freshness, due = yield from read_again(run, step, snapshot, read_world=read_world)
    if result.failed:
        return result
    if due and not (check := plan.steps[due.tool]).asks_model:
        # After a retry or `Changed`, a lookup is due whatever is deployed, and only the gate itself can tell.
        is_new = check.result not in run.case.domain.lookups
        result.mismatch = f"{check.name} would run first, which it has not done yet." if is_new else None
        return result
    with without_request(run, consent):
        is_allowed = due is None and still_allows(run.adapter, run, step.name)
    since = "after approval" if read_world else "with the deploy"
    result.mismatch = gate.compare(freshness, snapshot, is_allowed=is_allowed, since=since)
    return result


def read_again(
    run: RecordingContext, step: Step, snapshot: Snapshot, *, read_world: bool
) -> Calls[tuple[GateResult, Freshness, CallTool | None]]:
    """Run an effect's lookups and validators again. Also gives the check that is due and may not run here, if any."""
    plan, result = run.plan, GateResult()
    redo = {tool for tool in gate.rereads(plan, run, snapshot) if read_world or plan.steps[tool].kind == "validate"}
    while True:
        freshness = Freshness(plan, run, redo)
        due = freshness.next_due_check(freshness.dependencies_of(step.watches))
        if due is None or (check := plan.steps[due.tool]).asks_model or (check.kind == "lookup" and not read_world):
            return result, freshness, due
        result.reread.append(check.name)
        read = reads.look_up if check.kind == "lookup" else reads.validate
        if not (yield from read(run, check, due.given, again=True)):
            result.failed = True
            return result, freshness, due
        redo.discard(check.name)
        run.read_clock()


@contextmanager
def without_request(run: RecordingContext, consent: Consent | None = None) -> Iterator[None]:
    """Show the Adapter the case as if its open Request had been approved, or had not been made."""
    workflow = run.case.workflow
    actual = workflow.request, workflow.consent
    workflow.request, workflow.consent = None, consent
    try:
        yield
    finally:
        workflow.request, workflow.consent = actual
