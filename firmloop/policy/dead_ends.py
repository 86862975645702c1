"""Saying why nothing is allowed."""

from collections.abc import Iterator

from firmloop.cases.projections import problems_view
from firmloop.policy import actions
from firmloop.policy.context import read_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan, Step


def explain_dead_end(freshness: Freshness, wanted: list[str]) -> str:
    reasons = (
        [*_results(freshness, wanted)] or [*_tools(freshness)] or ["every tool has run, and the goal does not hold"]
    )
    return f"The case cannot go on: {'; '.join(reasons).rstrip('.')}."


def explain_silence(freshness: Freshness) -> str | None:
    """Say what a conversation has lost that no outcome tells of: a reply, or a Result that it had."""
    domain, context, reasons = freshness.case.domain, freshness.context, []
    if freshness.plan.answers_messages and domain.turn and not domain.turn.is_answered:
        reasons.append("The last message has no answer: no reply has its inputs and a when= that holds.")
    for name, lookup in domain.lookups.items():
        if domain.turn and lookup.invalid and not lookup.invalid.basis and name in domain.results:
            why = "; ".join(map(str, problems_view(lookup.invalid.problems, context.read))).rstrip(".")
            reasons.append(f"{name} is no longer valid: {why}. A lookup with once=True would have kept its value.")
    return " ".join(reasons) or None


def _results(freshness: Freshness, wanted: list[str]) -> Iterator[str]:
    context, domain = freshness.context, freshness.case.domain
    for name, version in domain.results.items():
        if not version.is_usable:
            yield f"{name} was {version.fate}: {read_json(context, version.fate_reason)}"
        elif version.revision is not None:
            yield f"no generator can revise {name} now"
        elif name in wanted and not version.is_judgement:
            for check in freshness.verdicts(name).values():
                yield from (
                    f"{name}: {each}" for each in problems_view(check.problems, context.read) if each.fix != "warn"
                )
    for lookup in domain.lookups.values():
        if lookup.invalid and not lookup.invalid.basis:
            yield from (f"{lookup.tool}: {each}" for each in problems_view(lookup.invalid.problems, context.read))


def _tools(freshness: Freshness) -> Iterator[str]:
    for step in actions.candidates(freshness):
        needs = (step.reads | step.when.reads if step.when else step.reads).needs
        if step.effect and (declined := actions.declined(freshness, step)):
            yield f"{step.name} was {declined.fate}: {read_json(freshness.context, declined.reason)}"
        elif freshness.valid(step.result):
            continue
        elif actions.ruled_out(freshness, step):
            yield f"{step.name} does not apply to this case{_advice(freshness.plan, step)}"
        elif lacks := [name for name in needs if not freshness.valid(name)]:
            yield f"{step.name} lacks {', '.join(lacks)}"
        elif freshness.is_current(step.result):
            yield f"{step.result} cannot be validated, as a validator lacks an input"
        else:
            yield f"{step.name} {_IDLE.get(step.kind, 'rests on something that is not valid, or was rejected before')}"


def _advice(plan: Plan, step: Step) -> str:
    """Say what to use in place of a `when=` that seems meant to come true by itself."""
    assert step.when is not None
    reads = step.when.reads
    if step.when.reads_clock:
        return ". Its when= is not asked again as time passes: to wait for a time, give the effect not_before="
    reads_world = not (reads.results or reads.supplied) or any(plan.of("lookup", name) for name in reads.results)
    if reads_world and not step.waits_for:
        return ". Its when= is not asked again as the world changes: to wait for a change, use a signal and waits_for="
    return " (its when= is false)"


_IDLE = {"generate": "proposed nothing", "ask": "got no answer before it expired"}
