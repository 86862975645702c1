"""What today's domain would do to a case that has not ended."""

from collections.abc import Iterator

from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.cases.sessions import Snapshot, Status
from firmloop.cases.values import decode
from firmloop.ledger.payloads import ERASED
from firmloop.operations.recorded import Recorded, finds, verdict
from firmloop.policy import gate
from firmloop.policy.context import read_json
from firmloop.policy.decide import Next
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import COMPLETE
from firmloop.tools.adapter import Adapter


def label(decision: Next) -> str:
    return f"record {decision[0].kind}" if isinstance(decision, list) else decision.label


def touch(adapter: Adapter, context: Recorded, last_decided: str) -> str | None:
    """How the case would fare otherwise than its record leads people to expect."""
    # At its own last moment, so that what time alone does to it is not laid to the deploy.
    context.now = context.case.workflow.active_at
    try:
        return next(_touches(adapter, context, last_decided), None)
    except DomainError as error:
        return f"It would block: {error}"


def _touches(adapter: Adapter, context: Recorded, last_decided: str) -> Iterator[str]:
    plan, workflow, request = adapter.plan, context.case.workflow, context.case.workflow.request
    if workflow.claim is not None:
        yield from _unsettled(adapter, context, workflow.claim.snapshot)
        return
    for name, version in context.case.domain.results.items():
        body = context.read(version.value)
        if name in plan.schemas and version.fate in (None, "done") and version.source != "effect" and body != ERASED:
            try:
                decode(name, body, plan.schemas[name])
            except InvalidAnswer as error:
                yield f"The stored {name} no longer fits its type: {error}"
    if snapshot := (request and request.snapshot) or (workflow.consent and workflow.consent.snapshot):
        yield from (f"Its approval would not hold: {why}" for why in _at_the_gate(adapter, context, snapshot))
    elif request is not None:
        known = {"ask": plan.steps, "correct": plan.schemas}.get(request.purpose)
        options = read_json(context, request.body)["options"] if request.purpose == "choose" else []
        if known is not None and request.subject not in known:
            yield f"Its Request would be withdrawn: the domain no longer has {request.subject}."
        yield from (
            f"It offers {each}, which the domain no longer has." for each in options if not _has_action(adapter, each)
        )
    elif workflow.status != Status.RUNNING:
        standing_still = "wait" if workflow.status == Status.WAITING else f"stop ({workflow.cause})"
        if (today := label(adapter.decide(context))) not in (standing_still, last_decided):
            yield f"It is {workflow.status}, but its next Decision would be: {today}."


def _has_action(adapter: Adapter, action: str) -> bool:
    return action == COMPLETE or action in adapter.plan.steps


def _unsettled(adapter: Adapter, context: Recorded, snapshot: Snapshot) -> Iterator[str]:
    step = adapter.plan.steps.get(snapshot.tool)
    if step is None or step.effect is None:
        yield f"The domain no longer has {snapshot.tool}, so a person would have to resolve its unsettled outcome."
        return
    try:
        adapter.bind_effect(context, snapshot)  # It reads the stored arguments, and calls nothing.
    except DomainError as error:
        yield f"The outcome of {snapshot.tool} is unsettled, and a person would have to resolve it. {error}"


def _at_the_gate(adapter: Adapter, context: Recorded, snapshot: Snapshot) -> Iterator[str]:
    """The gate's comparison, as it would go if every lookup found what it found last time."""
    plan = adapter.plan
    step, freshness = plan.steps.get(snapshot.tool), Freshness(plan, context)
    if step is None or step.effect is None:
        yield f"the domain no longer has the effect {snapshot.tool}."
        return
    if plan.version != snapshot.policy:
        yield f"the policy version goes from {snapshot.policy} to {plan.version}."
    if due := freshness.next_due_check(freshness.dependencies_of(step.watches)):
        # After a retry or `Changed`, a lookup is due whatever is deployed, and nothing can be said until it has run.
        reading = context.case.domain.readings.get(plan.steps[due.tool].result)
        if due.mode == "validate" or reading is None:
            yield f"{due.tool} would run first, which it has not done on these inputs."
        return
    for tool in sorted(gate.rereads(plan, context, snapshot)):
        check = freshness.verdict(plan.steps[tool]) if plan.steps[tool].kind == "validate" else None
        if check and (today := verdict(adapter, context, tool, check.basis)) != finds(check.fixes):
            yield f"{tool} now {today}."
    if block := gate.compare(freshness, snapshot):
        yield read_json(context, block.content["reason"]).partition("did not run: ")[2]
