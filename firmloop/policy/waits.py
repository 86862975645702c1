"""Waiting for signals and times: what a case waits for, and until when."""

from collections.abc import Iterable
from dataclasses import replace

from firmloop.cases.events import CaseEvent
from firmloop.cases.events.signals import SignalExpired
from firmloop.cases.sessions import Awaited
from firmloop.cases.state.requests import Consent
from firmloop.cases.time import in_words, span
from firmloop.policy import actions, gate
from firmloop.policy.context import CaseContext
from firmloop.policy.decisions import CallTool, Fail, Wait
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan, Reads


def needed_signals(freshness: Freshness) -> tuple[str, ...]:
    """Name the signals that have not come, and that are all that a tool or the goal still lacks."""
    plan, case = freshness.plan, freshness.case
    if not plan.signals:
        return ()
    steps = [
        step
        for step in actions.candidates(freshness)
        if actions.has_yet_to_run(freshness, step)
        and not actions.ruled_out(freshness, step)
        and not (step.effect and actions.declined(freshness, step))
    ]
    readers = [step.reads | (step.when.reads if step.when else Reads()) | Reads((), step.waits_for) for step in steps]
    readers += [] if case.workflow.cancelled else [plan.goal.reads]

    def is_in_the_way(name: str) -> bool:
        if (version := case.version(name)) is None:
            return name not in plan.signals and not plan.of("lookup", name)
        return not version.is_usable

    needed = set[str]()
    for reads in readers:
        names = freshness.dependencies_of(reads.results)
        if not any(map(is_in_the_way, plan.through_lookups(reads.needs))) and not any(
            map(freshness.has_problems, names)
        ):
            needed.update(names)
    return tuple(name for name in plan.signals if name in needed and case.version(name) is None)


def with_deadlines(plan: Plan, context: CaseContext, wait: Wait) -> Wait:
    """Complete a wait for signals. Each expires a while after the case first waited for it."""
    awaited, deadlines = [], context.case.workflow.signal_deadlines
    for name in wait.signals:
        signal = plan.signals[name]
        awaited.append(Awaited("signal", name, signal.role, deadlines.get(name) or context.now + span(signal.expires)))
    until = min(filter(None, [wait.until, *(each.until for each in awaited)]))
    return replace(wait, reason=wait.reason or f"It waits for {_in_words(awaited)}.", until=until, awaited=(*awaited,))


def before_gate(plan: Plan, context: CaseContext, consent: Consent) -> Wait | CallTool | None:
    """Return what an approved effect still waits for, or a check of its signals that is due. None if it is ready."""
    snapshot = consent.snapshot
    if not snapshot.waits_for and snapshot.not_before is None:
        return None
    step = plan.steps.get(snapshot.tool)
    if step is None or list(step.waits_for) != snapshot.waits_for or gate.has_expired(context, consent):
        return None  # The gate will stop it, and people need not wait to hear so.
    is_early = snapshot.not_before is not None and context.now < snapshot.not_before
    time = (Awaited("time", step.name, until=snapshot.not_before),) if is_early else ()
    if missing := tuple(name for name in step.waits_for if context.case.version(name) is None):
        wait = with_deadlines(plan, context, Wait(signals=missing))
    elif is_early:
        wait = Wait(until=snapshot.not_before)
    else:
        freshness = Freshness(plan, context)
        return freshness.next_due_check(freshness.dependencies_of(plan.read_at_gate(step)))
    if consent.needs_recheck:  # Or people would hear only when the wait is over, which new code may have shortened.
        return CallTool(step.name, "recheck")
    awaited = wait.awaited + time
    return replace(wait, reason=f"{step.name} is approved, and waits for {_in_words(awaited)}.", awaited=awaited)


def _in_words(awaited: Iterable[Awaited]) -> str:
    return " and ".join(
        f"the signal {each.name} from the role {each.role!r}" if each.kind == "signal" else in_words(each.until or 0)
        for each in awaited
    )


def expiries(context: CaseContext) -> list[CaseEvent]:
    signals = (each for each in context.case.workflow.awaited if each.kind == "signal")
    late = next((each for each in signals if each.until and each.until <= context.now), None)
    return [SignalExpired(result=late.name)] if late else []


def after_expiry(name: str) -> Fail:
    return Fail(
        "signal", f"The signal {name} did not come in time. An operator can retry, which waits anew, or cancel."
    )


def for_key(tool: str) -> Wait:
    return Wait(
        f"{tool} is approved, and waits for another case that has the same exclusive key.",
        awaited=(Awaited("exclusive", tool),),
    )
