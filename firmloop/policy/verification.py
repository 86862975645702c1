"""Checking what an Adapter says against the rules that hold for every domain."""

from dataclasses import replace
from datetime import timedelta

from firmloop.cases.events.results import Accepted, Closed
from firmloop.cases.events.turns import ToolSkipped
from firmloop.cases.time import SECOND, span
from firmloop.policy import actions, children, rejections, versions, waits
from firmloop.policy.context import CaseContext, read_json
from firmloop.policy.decisions import Ask, CallTool, Complete, Fail, Next, RequestApproval, Wait
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER, COMPLETE, Plan, Step


def verified(plan: Plan, context: CaseContext, decision: Next) -> Next:
    """The Decision if it is allowed, or a lookup or validation that its inputs need first. Otherwise a `Fail`."""
    freshness = Freshness(plan, context)
    match decision:
        case [_, *_]:
            wrong = next((event for event in decision if not _is_about_own_result(freshness, event)), None)
            kind = getattr(wrong, "kind", type(wrong).__name__)
            return decision if wrong is None else _refusal(f"it may only accept or close Results, not record {kind}")
        case Wait():
            return checked_wait(plan, context, decision)
        case Complete() | Fail(cause=str(), reason=str()):
            return decision
        case CallTool(mode="choose") | Ask(purpose="choose"):
            return _check_choice(freshness, decision.given) or decision
        case Ask(purpose="correct"):
            version = context.case.version(decision.subject)
            is_open = version is not None and version.is_open and decision.subject in plan.schemas
            return decision if is_open else _refusal(f"{decision.subject} is no open Result, so nobody can correct it")
        case CallTool(mode="effect" | "resend" | "reconcile"):
            return _refusal(f"it called {decision.tool} with no approval. Decide RequestApproval instead")
        case RequestApproval():
            step = plan.steps.get(decision.tool)
            if step is None or step.effect is None or step.effect.compensates:
                return _refusal(f"the plan has no effect {decision.tool} that a case under way may run")
            return check_effect(freshness, step) or children.may_repeat(plan, context, step) or decision
        case CallTool() | Ask(purpose="ask"):
            return _checked_call(freshness, decision)
    return _refusal(f"{decision!r:.80} is not a Decision that an Adapter may make")


def checked_wait(plan: Plan, context: CaseContext, wait: Wait) -> Wait | Fail:
    """A wait is charged to no budget, so it lasts at least a second, and cannot keep a worker spinning."""
    if not isinstance(wait.reason, str | None):
        return _refusal(f"the reason for a wait must be text, not {wait.reason!r:.80}")
    if wait.awaited or not all(isinstance(name, str) and name in plan.signals for name in wait.signals):
        return _refusal(f"it may wait only for signals of the plan, not {wait.awaited or wait.signals!r:.80}")
    if wait.until is not None:
        if type(wait.until) is not int or not context.now < wait.until <= context.now + span(timedelta.max):
            return _refusal(f"until= must be a time to come, in whole microseconds since 1970, not {wait.until!r:.80}")
        wait = replace(wait, until=max(wait.until, context.now + SECOND))
    return waits.with_deadlines(plan, context, wait) if wait.signals else wait


def check_effect(freshness: Freshness, step: Step) -> CallTool | Fail | None:
    """Return the check that is due before an effect is offered or run, or a `Fail` if it may not be. Else None."""
    given = actions.inputs(freshness, step)
    declined = actions.declined(freshness, step) or (given is not None and actions.rejection(freshness, step, given))
    if declined:
        why = read_json(freshness.context, declined.reason)
        reason = f"The case cannot go on: {step.name} was {declined.fate}: {why}"
        return Fail("stuck", reason, rejected=rejections.ends_case(freshness))
    if given is None or any(map(freshness.is_invalid, freshness.dependencies_of(step.watches))):
        return _unverified(freshness, step)
    return None


def _refusal(why: str) -> Fail:
    return Fail("decision", f"policy_blocked: The Adapter's Decision is not allowed: {why}.")


def _unverified(freshness: Freshness, step: Step) -> CallTool | Fail:
    due = freshness.next_due_check(freshness.dependencies_of(step.watches))
    return due or _refusal(_why_unusable(freshness, step))


def _why_unusable(freshness: Freshness, step: Step) -> str:
    names = freshness.dependencies_of(step.watches)
    if invalid := next(filter(freshness.is_invalid, names), None):
        return f"{step.name} rests on {invalid}, which has a problem or a request for changes"
    if lacking := next((name for name in step.reads.needs if not freshness.is_current(name)), None):
        return f"{step.name} needs {lacking}, which is missing, closed or out of date"
    return f"an input of {step.name} is out of date, or its condition does not hold"


def _check_choice(freshness: Freshness, options: tuple[str, ...]) -> Fail | None:
    names = {COMPLETE, *(step.name for step in freshness.plan.actions)}
    if not options or not names.issuperset(options):
        return _refusal(f"the {CHOOSER} must be given actions of the plan, not {options!r:.200}")
    if (pick := freshness.case.workflow.pick) in options:
        return _refusal(f"the {CHOOSER} has picked {pick} already")
    return None


def _checked_call(freshness: Freshness, decision: CallTool | Ask) -> Next:
    name, kind = (decision.tool, decision.mode) if isinstance(decision, CallTool) else (decision.subject, "ask")
    step = freshness.plan.steps.get(name)
    if step is None or step.kind != kind or (kind == "ask") != isinstance(decision, Ask):
        return _refusal(f"the plan has no {kind} tool {name} to use in that way")
    if kind == "children" and (step.children is None or step.result in freshness.case.workflow.children):
        return _refusal(f"{name} has no children= terms, or its children have been started already")
    if kind == "children" and (repeat := children.may_repeat(freshness.plan, freshness.context, step)):
        return repeat
    subject = (step.result,) if kind in ("validate", "repair") else ()
    given = tuple(dict.fromkeys((*decision.given, *step.reads.needs, *subject)))
    if not all(_is_usable(freshness, step, each) for each in given):
        return _unverified(freshness, step)
    # A question that is not asked is charged to no budget, so only this keeps it from being tried for ever.
    is_repeat = kind == "ask" and freshness.has_run_on(step, given)
    if is_repeat and step.repeat:
        return _refusal(f"{name} has been asked on these very inputs")
    return decision if given == decision.given else replace(decision, given=given)


def _is_usable(freshness: Freshness, step: Step, name: str) -> bool:
    """Checks and repairs may see a candidate. Any other tool gets only what has passed validation."""
    if step.kind in ("validate", "repair"):
        return freshness.is_current(name)
    if name == step.result:
        return freshness.case.version(name) is not None
    return freshness.is_current(name) if step.kind == "lookup" else freshness.valid(name)


def _is_about_own_result(freshness: Freshness, event: object) -> bool:
    if isinstance(event, ToolSkipped):
        return freshness.case.domain.turn is not None and event == ToolSkipped(tool=event.tool)
    if isinstance(event, Closed) and event.fate in ("denied", "rejected", "withdrawn", "failed"):
        return [event] == versions.close(freshness.case, [event.result], event.fate, event.reason, event.tool)
    return isinstance(event, Accepted | Closed) and event in versions.acceptances(freshness)
