"""Snapshots, and the comparison that stands between an approval and its effect."""

import hashlib
from dataclasses import dataclass

from firmloop.cases.asking import Approval
from firmloop.cases.changes import MOST_CHANGES, Change, changes
from firmloop.cases.events import Fact, Kind, Ref, canonical, digest
from firmloop.cases.people import Audience
from firmloop.cases.sessions import Consent, Frozen, Performed, Snapshot
from firmloop.cases.time import span
from firmloop.cases.values import write
from firmloop.policy import actions, authority
from firmloop.policy.facts import Facts, keep_json, read_json
from firmloop.policy.plan import Plan, Step
from firmloop.policy.standing import Given, Standing

_LONGEST_SHOWN = 2000


@dataclass(frozen=True, slots=True)
class Offer:
    """An effect as it would run now."""

    snapshot: Snapshot
    approval: Approval
    audience: Audience | None
    """None when no person is needed."""
    given: Given
    earlier: Performed | None


def offer(standing: Standing, step: Step, frozen: Frozen) -> Offer:
    plan, facts, case, effect = standing.plan, standing.facts, standing.case, actions.terms(step)
    given = actions.inputs(standing, step) or ()
    bodies = effect.arguments(facts, given, frozen)
    approval = effect.approval(facts, given, frozen)
    versions = {
        name: each for name in standing.behind(step.watches) if (each := case.version(name)) and standing.present(name)
    }
    repeated = actions.repeats(standing, step) or case.workflow.compensating
    earlier = None if effect.compensates else repeated or _forgotten_run(plan, facts)
    audience = authority.approvers(plan, case, approval, versions.values(), needs_person=earlier is not None)
    verdicts = {
        name: {tool: check.problems for tool, check in standing.verdicts(name).items()}
        for name, version in versions.items()
        if version.fate is None
    }
    hashes = {name: hashlib.sha256(body).hexdigest() for name, body in bodies.items()}
    # The earlier run is part of the key, or going back to old arguments would be taken for a duplicate.
    identity = [facts.store_id, case.id, step.name, case.basis([effect.per] if effect.per else []), hashes]
    key = hashlib.sha256(canonical([*identity, repeated.seq if repeated else 0])).hexdigest()
    snapshot = Snapshot(
        case=case.id,
        tool=step.name,
        result=step.result,
        arguments={name: facts.keep(body) for name, body in bodies.items()},
        results={name: (version.number, version.value) for name, version in versions.items()},
        validation=digest(verdicts),
        policy=plan.version,
        rule=_rule(facts, approval, audience),
        cost=effect.cost(facts, given, frozen),
        key=keep_json(facts, key),
        frozen=frozen,
        uses=[name for name in standing.judgements(effect.inputs) if name in versions],
    )
    return Offer(snapshot, approval, audience, given, earlier)


def _rule(facts: Facts, approval: Approval, audience: Audience | None) -> Ref:
    who = audience and [audience.users, audience.roles, audience.excluded]
    chain = [[span(each.after), each.role] for each in approval.escalate]
    return facts.keep(canonical([who, approval.quorum, span(approval.expires), chain, approval.automatic_reason]))


def _forgotten_run(plan: Plan, facts: Facts) -> Performed | None:
    """An effect that ran under names that the domain has dropped. This one may be the same, so a person is shown it."""
    runs = facts.case.workflow.performed.values()
    return next((run for run in runs if run.snapshot.result not in plan.schemas), None)


def content_of(snapshot: Snapshot) -> dict[str, Ref]:
    return {"key": snapshot.key, **{f"arguments.{name}": ref for name, ref in snapshot.arguments.items()}}


def rereads(plan: Plan, facts: Facts, snapshot: Snapshot) -> set[str]:
    """The lookups and validators to run again. A model's verdict on the same inputs is reused."""
    tools: set[str] = set()
    for name in snapshot.results:
        version = facts.case.version(name)
        if version is not None and version.fate is None:
            tools.update(
                step.name for step in plan.of("lookup", name) + plan.of("validate", name) if not step.asks_model
            )
    return tools


def lapsed(plan: Plan, facts: Facts, consent: Consent) -> Fact | None:
    """Why a consent is void whatever the world says."""
    tool, expires_at = consent.snapshot.tool, consent.request and consent.request.expires_at
    if expires_at and facts.now >= expires_at:
        return blocked(facts, tool, "expired", "the approval expired before it could run.")
    if tool not in plan.steps or plan.steps[tool].effect is None:
        return blocked(facts, tool, "mismatch", "the domain no longer has this effect.")
    return None


def compare(standing: Standing, approved: Snapshot) -> Fact | None:
    """Why the effect as it would run now is not the one that was approved."""
    facts, step = standing.facts, standing.plan.steps[approved.tool]
    if step not in actions.candidates(standing) or not actions.is_allowed(standing, step):
        current = {name: each.value for name in approved.results if (each := standing.case.version(name))}
        found = _changes(facts, {name: ref for name, (_, ref) in approved.results.items()}, current)
        cause = f"{_paths(found)} changed after approval, and " if found else ""
        return blocked(facts, step.name, "mismatch", f"{cause}it is no longer allowed.")
    now = offer(standing, step, approved.frozen).snapshot
    if now == approved:
        return None
    parts = [part for part in ("policy", "validation", "rule", "cost") if getattr(now, part) != getattr(approved, part)]
    what = _paths(differences(facts, approved, now)) or f"the {', '.join(parts) or 'version of an input'}"
    return blocked(facts, step.name, "mismatch", f"{what} changed after approval.")


def blocked(facts: Facts, tool: str, cause: str, why: str) -> Fact:
    reason = keep_json(facts, f"policy_blocked: {tool} did not run: {why}")
    return Fact(Kind.POLICY_BLOCKED, {"tool": tool, "cause": cause}, {"reason": reason})


def differences(facts: Facts, before: Snapshot, after: Snapshot) -> list[Change]:
    """What a person who saw one snapshot should know about the next."""

    def refs(snapshot: Snapshot) -> dict[str, Ref]:
        results = {name: ref for name, (_, ref) in snapshot.results.items()}
        clashes = {name for name, ref in snapshot.arguments.items() if results.get(name, ref) != ref}
        return results | {
            f"arguments.{name}" if name in clashes else name: ref for name, ref in snapshot.arguments.items()
        }

    found = [change for change in _changes(facts, refs(before), refs(after)) if change.path != "now"]
    if before.policy != after.policy:
        found.append(Change("policy version", before.policy, after.policy))
    return found


def _changes(facts: Facts, before: dict[str, Ref], after: dict[str, Ref]) -> list[Change]:
    found: list[Change] = []
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            found += changes(name, read_json(facts, before.get(name)), read_json(facts, after.get(name)))
    found.sort(key=lambda change: change.path.count(".") + change.path.count("["))
    return [Change(each.path, _shortened(each.before), _shortened(each.after)) for each in found[:MOST_CHANGES]]


def _shortened(value: object) -> object:
    text = value if isinstance(value, str) else write(value).decode()
    return value if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}… ({len(text):,} characters)"


def _paths(found: list[Change]) -> str:
    return ", ".join(change.path for change in found[:3]) + (" and more" if len(found) > 3 else "")
