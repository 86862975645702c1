"""Snapshots, and the comparison that stands between an approval and its effect."""

import hashlib
from dataclasses import dataclass, replace
from decimal import Decimal

from firmloop.cases.changes import MAX_CHANGES, Change, changes, excerpts
from firmloop.cases.events.effects import BlockCause, PolicyBlocked
from firmloop.cases.exact_calls import EXACT_CALL
from firmloop.cases.hashing import Ref, canonical, digest
from firmloop.cases.people import Audience
from firmloop.cases.projections import problems_view
from firmloop.cases.request_types import Approval
from firmloop.cases.serialization import as_data
from firmloop.cases.state.calls import Performed
from firmloop.cases.state.requests import AsOf, Consent, Part, Snapshot
from firmloop.cases.state.results import Version
from firmloop.cases.time import span
from firmloop.policy import actions, authority, keys, rejections, spot_checks
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.freshness import Freshness, Given
from firmloop.policy.parts import everyone_in, parts_of
from firmloop.policy.plan import Plan, Step


@dataclass(frozen=True, slots=True)
class Offer:
    """An effect as it would run now."""

    snapshot: Snapshot
    approval: Approval
    audience: Audience | None
    """None when no person is needed."""
    given: Given
    earlier: Performed | None
    reopened: list[int]
    """The `seq` of each rejection that the approver must see."""
    versions: list[Version]
    parts: list[Part]
    spot_check: Approval | None
    """The automatic approval, if a person is asked only as a spot check."""


def offer(freshness: Freshness, step: Step, as_of: AsOf, approved_key: Ref | None = None) -> Offer:
    plan, context, case, effect = freshness.plan, freshness.context, freshness.case, actions.effect_of(step)
    given = actions.inputs(freshness, step) or ()
    bodies = effect.arguments(context, given, as_of)
    approval = effect.approval(context, given, as_of)
    at_gate = plan.read_at_gate(step)
    versions = {
        name: each
        for name in freshness.dependencies_of(name for name in step.watches if name not in at_gate)
        if (each := case.version(name)) and freshness.is_current(name)
    }
    repeated = actions.repeats(freshness, step) or case.workflow.compensating
    earlier = None if effect.compensates else repeated or forgotten_run(plan, context)
    reopened = rejections.reopened_for(plan, context, step)
    audience = authority.approvers(plan, case, approval, versions.values(), needs_person=bool(earlier or reopened))
    spot_check = None
    if audience is None and (drawn := spot_checks.approval_if_drawn(plan, context, step, approval)):
        spot_check, approval = approval, drawn
        audience = authority.approvers(plan, case, approval, versions.values(), needs_person=True)
    if parts := parts_of(plan, case, approval, versions.values()):
        audience = everyone_in(parts)
    elif authority.needs_one_more(case, approval):
        approval = replace(approval, quorum=approval.quorum + 1)
    verdicts = {
        name: {tool: check.problems for tool, check in freshness.verdicts(name).items()}
        for name, version in versions.items()
        if version.fate is None
    }
    hashes = {name: hashlib.sha256(body).hexdigest() for name, body in bodies.items()}
    # The earlier run is part of the key, or going back to old arguments would be taken for a duplicate.
    identity = [context.store_id, case.id, step.name, case.basis([effect.per] if effect.per else []), hashes]
    follows = repeated or actions.run_before_extra(freshness, step)
    key = keys.key_for(context, [*identity, follows.seq if follows else 0], approved_key)
    exclusive = effect.exclusive(context, given, as_of)
    snapshot = Snapshot(
        case=case.id,
        tool=step.name,
        result=step.result,
        arguments={name: context.put_payload(body) for name, body in bodies.items()},
        results={name: (version.number, version.value) for name, version in versions.items()},
        validation=digest(verdicts),
        policy=plan.version,
        rule=_rule(context, approval, audience, parts),
        cost=Decimal(str(effect.cost(context, given, as_of))),
        key=key,
        as_of=as_of,
        uses=[name for name in freshness.judgements(effect.inputs) if name in versions],
        waits_for=list(step.waits_for),
        not_before=effect.not_before(context, given, as_of),
        exclusive=None if exclusive is None else put_json(context, exclusive),
    )
    return Offer(snapshot, approval, audience, given, earlier, reopened, list(versions.values()), parts, spot_check)


def _rule(context: CaseContext, approval: Approval, audience: Audience | None, parts: list[Part]) -> Ref:
    who = audience and [audience.users, audience.roles, audience.excluded]
    chain = [[span(each.after), each.role] for each in approval.escalate]
    terms = [who, approval.quorum, span(approval.expires), chain, approval.automatic_reason]
    return context.put_payload(canonical([*terms, *map(as_data, parts)]))


def _rule_without_allow_self(freshness: Freshness, current: Offer) -> Ref:
    """An approval given under `Approval()` still holds when a deploy adds `allow_self=True`, which asks less."""
    if not current.approval.asks_requester or not current.approval.allow_self:
        return current.snapshot.rule
    stricter = replace(current.approval, allow_self=False)
    audience = authority.approvers(freshness.plan, freshness.case, stricter, current.versions, needs_person=True)
    return _rule(freshness.context, stricter, audience, [])


def forgotten_run(plan: Plan, context: CaseContext) -> Performed | None:
    """Find an effect that ran under names that the domain has dropped. This one may repeat it, so a person must see."""
    runs = context.case.workflow.performed.values()
    return next((run for run in runs if run.snapshot.result not in plan.schemas), None)


def rereads(plan: Plan, context: CaseContext, snapshot: Snapshot) -> set[str]:
    """The lookups and validators to run again. A model's verdict on the same inputs is reused."""
    tools: set[str] = set()
    step = plan.steps[snapshot.tool]
    at_gate = Freshness(plan, context).dependencies_of(plan.read_at_gate(step)) if step.waits_for else []
    for name in (*snapshot.results, *at_gate):
        version = context.case.version(name)
        if version is not None and version.fate is None:
            tools.update(
                step.name for step in plan.of("lookup", name) + plan.of("validate", name) if not step.asks_model
            )
    return tools


def has_expired(context: CaseContext, consent: Consent) -> bool:
    expires_at = consent.request and consent.request.expires_at
    return bool(expires_at and (consent.paused_at or context.now) >= expires_at)


def compare(freshness: Freshness, approved: Snapshot, *, is_allowed: bool, since: str) -> str | None:
    """Why the effect as it would run now is not the one that was approved."""
    context, step = freshness.context, freshness.plan.steps[approved.tool]
    if not is_allowed:
        values = {name: each.value for name in approved.results if (each := freshness.case.version(name))}
        found = _changes(context, {name: ref for name, (_, ref) in approved.results.items()}, values)
        cause = f"{_paths(found)} changed {since}, and " if found else ""
        return f"{cause}it is no longer allowed{_problems_with_signals(freshness, step)}."
    current = offer(freshness, step, approved.as_of, approved.key)
    now = current.snapshot
    if now == approved or replace(now, rule=_rule_without_allow_self(freshness, current)) == approved:
        return None
    parts = [
        part
        for part in ("policy", "validation", "rule", "cost", "waits_for", "not_before", "exclusive")
        if getattr(now, part) != getattr(approved, part)
    ]
    what = _paths(differences(context, approved, now)) or f"the {', '.join(parts) or 'version of an input'}"
    return f"{what} changed {since}."


def _problems_with_signals(freshness: Freshness, step: Step) -> str:
    checks = [(name, check) for name in step.waits_for for check in freshness.verdicts(name).values()]
    found = [(name, each) for name, check in checks for each in problems_view(check.problems, freshness.context.read)]
    said = "; ".join(f"{name}: {problem}" for name, problem in found if problem.fix != "warn")
    return f" ({said})" if said else ""


def blocked(context: CaseContext, tool: str, cause: BlockCause, why: str) -> PolicyBlocked:
    reason = put_json(context, f"policy_blocked: {tool} did not run: {why}")
    return PolicyBlocked(tool=tool, cause=cause, reason=reason, why=put_json(context, why))


def differences(context: CaseContext, before: Snapshot, after: Snapshot) -> list[Change]:
    """List what differs between two snapshots, for a person who saw the first."""

    def refs(snapshot: Snapshot) -> dict[str, Ref]:
        results = {name: ref for name, (_, ref) in snapshot.results.items()}
        clashes = {name for name, ref in snapshot.arguments.items() if results.get(name, ref) != ref}
        return results | {
            f"arguments.{name}" if name in clashes else name: ref for name, ref in snapshot.arguments.items()
        }

    changed = _changes(context, refs(before), refs(after))
    found = [change for change in changed if change.path != "now" and EXACT_CALL not in change.path]
    if before.policy != after.policy:
        found.append(Change("policy version", before.policy, after.policy))
    return found


def _changes(context: CaseContext, before: dict[str, Ref], after: dict[str, Ref]) -> list[Change]:
    found: list[Change] = []
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            found += changes(name, read_json(context, before.get(name)), read_json(context, after.get(name)))
    found.sort(key=lambda change: change.path.count(".") + change.path.count("["))
    return [excerpt for change in found[:MAX_CHANGES] for excerpt in excerpts(change)][:MAX_CHANGES]


def _paths(found: list[Change]) -> str:
    paths = list(dict.fromkeys(change.path for change in found))
    return ", ".join(paths[:3]) + (" and more" if len(paths) > 3 else "")
