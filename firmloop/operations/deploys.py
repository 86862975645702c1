"""What today's domain would do to a case that has not ended."""

from collections.abc import Iterator

from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.cases.sessions import Snapshot, Status
from firmloop.cases.values import decode
from firmloop.ledger.payloads import ERASED
from firmloop.operations.recorded import Recorded, finds, verdict
from firmloop.policy import gate
from firmloop.policy.decide import Next
from firmloop.policy.facts import read_json
from firmloop.policy.plan import COMPLETE
from firmloop.policy.standing import Standing
from firmloop.tools.adapter import Adapter


def label(decision: Next) -> str:
    return f"record {decision[0].kind}" if isinstance(decision, list) else decision.label


def touch(adapter: Adapter, facts: Recorded, last_decided: str) -> str | None:
    """How the case would fare otherwise than its record leads people to expect."""
    # At its own last moment, so that what time alone does to it is not laid to the deploy.
    facts.now = facts.case.workflow.active_at
    try:
        return next(_touches(adapter, facts, last_decided), None)
    except DomainError as error:
        return f"It would block: {error}"


def _touches(adapter: Adapter, facts: Recorded, last_decided: str) -> Iterator[str]:
    plan, work, request = adapter.plan, facts.case.workflow, facts.case.workflow.request
    if work.claim is not None:
        yield from _unsettled(adapter, facts, work.claim.snapshot)
        return
    for name, version in facts.case.domain.results.items():
        body = facts.read(version.value)
        if name in plan.schemas and version.fate in (None, "done") and version.source != "effect" and body != ERASED:
            try:
                decode(name, body, plan.schemas[name])
            except InvalidAnswer as error:
                yield f"The stored {name} no longer fits its type: {error}"
    if snapshot := (request and request.snapshot) or (work.consent and work.consent.snapshot):
        yield from (f"Its approval would not hold: {why}" for why in _at_the_gate(adapter, facts, snapshot))
    elif request is not None:
        known = {"ask": plan.steps, "correct": plan.schemas}.get(request.purpose)
        options = read_json(facts, request.body)["options"] if request.purpose == "choose" else []
        if known is not None and request.subject not in known:
            yield f"Its Request would be withdrawn: the domain no longer has {request.subject}."
        yield from (
            f"It offers {each}, which the domain no longer has." for each in options if not _has_action(adapter, each)
        )
    elif work.status != Status.RUNNING:
        standing_still = "wait" if work.status == Status.WAITING else f"stop ({work.cause})"
        if (today := label(adapter.decide(facts))) not in (standing_still, last_decided):
            yield f"It is {work.status}, but its next Decision would be: {today}."


def _has_action(adapter: Adapter, action: str) -> bool:
    return action == COMPLETE or action in adapter.plan.steps


def _unsettled(adapter: Adapter, facts: Recorded, snapshot: Snapshot) -> Iterator[str]:
    step = adapter.plan.steps.get(snapshot.tool)
    if step is None or step.effect is None:
        yield f"The domain no longer has {snapshot.tool}, so a person would have to resolve its unsettled outcome."
        return
    try:
        adapter.bind_effect(facts, snapshot)  # It reads the stored arguments, and calls nothing.
    except DomainError as error:
        yield f"The outcome of {snapshot.tool} is unsettled, and a person would have to resolve it. {error}"


def _at_the_gate(adapter: Adapter, facts: Recorded, snapshot: Snapshot) -> Iterator[str]:
    """The gate's comparison, as it would go if every lookup found what it found last time."""
    plan = adapter.plan
    step, standing = plan.steps.get(snapshot.tool), Standing(plan, facts)
    if step is None or step.effect is None:
        yield f"the domain no longer has the effect {snapshot.tool}."
        return
    if plan.version != snapshot.policy:
        yield f"the policy version goes from {snapshot.policy} to {plan.version}."
    if due := standing.routine(standing.behind(step.watches)):
        # After a retry or `Changed`, a lookup is due whatever is deployed, and nothing can be said until it has run.
        reading = facts.case.domain.readings.get(plan.steps[due.tool].result)
        if due.mode == "validate" or reading is None:
            yield f"{due.tool} would run first, which it has not done on these inputs."
        return
    for tool in sorted(gate.rereads(plan, facts, snapshot)):
        check = standing.verdict(plan.steps[tool]) if plan.steps[tool].kind == "validate" else None
        if check and (today := verdict(adapter, facts, tool, check.basis)) != finds(check.fixes):
            yield f"{tool} now {today}."
    if block := gate.compare(standing, snapshot):
        yield read_json(facts, block.content["reason"]).partition("did not run: ")[2]
