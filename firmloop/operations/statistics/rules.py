"""What a changed domain's rules make of one recorded offer of an effect."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from firmloop.cases.errors import DomainError
from firmloop.cases.projections import problems_view
from firmloop.cases.state.requests import Consent, Snapshot
from firmloop.loop.calls import Calls
from firmloop.loop.gate import read_again, without_request
from firmloop.operations.replay_context import ReplayContext
from firmloop.policy import budgets, gate
from firmloop.policy.context import read_json
from firmloop.policy.decide import still_allows
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Step


@dataclass(frozen=True, slots=True)
class Ruling:
    kind: Literal["automatic", "asks", "stopped", "not_recorded", "other_arguments", "rule_fails"]
    """The last three say why the offer cannot be judged."""
    why: str | None = None
    cost: Decimal = Decimal(0)
    spot_check: bool = False


def rule_on(context: ReplayContext, then: Snapshot) -> Calls[Ruling]:
    """Judge an offer, with the case as it stood just before it. Each lookup is taken to find what it found then."""
    effects = [step for step in context.plan.of("effect") if step.name == then.tool or step.result == then.result]
    if not effects:
        return Ruling("stopped", f"The domain no longer has {then.tool}.")
    step = min(effects, key=lambda step: step.name != then.tool)
    context.now = then.as_of.now
    with context.trial():
        try:
            return (yield from _rule_on(context, step, replace(then, tool=step.name)))
        except DomainError as error:
            return Ruling("rule_fails", str(error))


def _rule_on(context: ReplayContext, step: Step, then: Snapshot) -> Calls[Ruling]:
    result, freshness, due = yield from read_again(context, step, then, read_world=False)
    if result.failed:
        tool = result.reread[-1]
        return Ruling("rule_fails", f"{tool} fails: {read_json(context, context.case.workflow.failures[tool].error)}")
    if problems := _problems(freshness, step):
        return Ruling("stopped", problems)
    if due is not None:
        return Ruling("not_recorded", f"{due.tool} would have to run first.")
    with without_request(context, Consent(then)):
        would_run = still_allows(context.adapter, context, step.name)
    # An Adapter may offer an effect, and put it off once it is approved.
    if not would_run and not still_allows(context.adapter, context, step.name):
        return _not_allowed(freshness, step)
    offer = gate.offer(freshness, step, then.as_of)
    now = offer.snapshot
    if exhausted := budgets.exceeded(context.plan, context.case, spend=now.cost):
        return Ruling("stopped", exhausted.reason)
    if sorted(now.arguments.values()) != sorted(then.arguments.values()):
        return Ruling("other_arguments", f"{step.name} would get other arguments than people saw.")
    automatic = offer.approval if offer.audience is None else offer.spot_check
    reason = automatic.automatic_reason if automatic else None
    return Ruling("automatic" if reason else "asks", reason, now.cost, spot_check=offer.spot_check is not None)


def _problems(freshness: Freshness, step: Step) -> str:
    return "; ".join(
        f"{tool}: {problem}"
        for name in freshness.dependencies_of(step.watches)
        if (version := freshness.case.version(name)) and version.fate is None
        for tool, check in freshness.verdicts(name).items()
        for problem in problems_view(check.problems, freshness.context.read)
        if problem.fix != "warn"
    )


def _not_allowed(freshness: Freshness, step: Step) -> Ruling:
    needs = step.reads.needs + (step.when.reads.needs if step.when else ())
    if missing := [name for name in needs if freshness.case.version(name) is None]:
        return Ruling("not_recorded", f"{step.name} now needs {', '.join(missing)}, which the case did not have.")
    return Ruling("stopped", f"{step.name} would not be allowed.")
