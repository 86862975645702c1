"""Effects that return `Pending`, and the confirmations that say how they ended."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from firmloop.cases.commands import Act
from firmloop.cases.effect_states import EffectState, effect_state
from firmloop.cases.errors import Conflict, InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.effects import (
    ClaimEvent,
    Confirmed,
    Contradicted,
    EffectClaimed,
    EffectFailed,
    EffectPending,
    EffectSucceeded,
    EffectUnknown,
    LatePending,
    ReferenceGiven,
)
from firmloop.cases.events.requests import AutoApproved, Requested
from firmloop.cases.hashing import Ref, digest
from firmloop.cases.pending import Pending
from firmloop.cases.people import Actor, checked_name
from firmloop.cases.projections import Read
from firmloop.cases.state.calls import Claim
from firmloop.cases.time import span
from firmloop.cases.values import ANY, as_json
from firmloop.policy import requests, settlement
from firmloop.policy.answers import put_input, put_text
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.plan import Plan


def pending(plan: Plan, context: CaseContext, claim: Claim, returned: Pending) -> list[CaseEvent]:
    """Make the events for a call that returned `Pending`, in time or late."""
    workflow, tool, current = context.case.workflow, claim.snapshot.tool, context.case.workflow.claim
    reference, key, role = put_json(context, returned.reference), claim.snapshot.key, settlement.confirmer(plan, claim)
    if current is not None and current.seq == claim.seq and current.pending_until is None:
        accepted = EffectPending(
            tool=tool,
            claim=claim.seq,
            reference=reference,
            key=key,
            confirmed_by=role,
            expires_at=context.now + span(returned.expires),
            decision=claim.seq,
        )
        return [*requests.withdraw(context, "The effect's own answer arrived."), accepted]
    note = LatePending(tool=tool, claim=claim.seq, reference=reference, key=key, confirmed_by=role, decision=claim.seq)
    own = {type(each) for each in context.events(EffectFailed, Confirmed, since=claim.seq) if each.claim == claim.seq}
    if own != {EffectFailed}:
        return [note]
    reason = f"A late answer says that {tool} was accepted, but it had been settled as not performed."
    contradicted = Contradicted(tool=tool, reason=put_json(context, reason), decision=claim.seq)
    return [note, *([] if workflow.claim else requests.withdraw(context, reason)), contradicted]


def expiry(context: CaseContext, claim: Claim) -> list[CaseEvent]:
    """Make the event that turns a `Pending` that has expired into an unknown outcome."""
    if claim.pending_until is None or context.now < claim.pending_until:
        return []
    (*_, accepted) = context.events(EffectPending, since=claim.seq)
    error = put_json(context, f"It was accepted as {read_json(context, accepted.reference)}, and never confirmed.")
    return [EffectUnknown(tool=claim.snapshot.tool, claim=claim.seq, error=error, decision=claim.seq)]


def index_key(tenant: str | None, reference: str) -> str:
    """Return what the store finds a key or a reference by. Each tenant has its own."""
    return digest([tenant, reference])


def index_entries(tenant: str | None, events: Iterable[CaseEvent], read: Read) -> set[tuple[str, str]]:
    """List the index key of each key and reference that these events let a confirmation quote, and who may."""
    found = set[tuple[Ref, str]]()
    for event in events:
        if isinstance(event, EffectClaimed) and event.terms and event.terms.confirmed_by:
            found.add((event.key, event.terms.confirmed_by))
        elif isinstance(event, ReferenceGiven):
            found |= {(event.key, event.confirmed_by), (event.reference, event.confirmed_by)}
    return {(index_key(tenant, as_json(read(ref))), role) for ref, role in found}


def unknown_reference(reference: str) -> NotFound:
    return NotFound(
        f"No effect has the key or reference {reference!r:.80}. If its call is still under way, the reference is "
        "not recorded yet: try again."
    )


@dataclass(slots=True)
class _Attempt:
    claimed: EffectClaimed
    events: list[ClaimEvent] = field(default_factory=list)

    def is_called(self, name: Ref) -> bool:
        references = [event.reference for event in self.events if isinstance(event, ReferenceGiven)]
        return name in (self.claimed.key, *references)

    def has(self, kind: type[ClaimEvent]) -> bool:
        return any(isinstance(event, kind) for event in self.events)

    @property
    def was_refused(self) -> bool:
        """Its call said at once that it did nothing, so the receiver has nothing to report of it."""
        return [type(event) for event in self.events] == [EffectFailed]

    def confirmers(self, plan: Plan) -> set[str]:
        """The role that was declared when it was sent, and the one that is now."""
        step, terms = plan.steps.get(self.claimed.tool), self.claimed.terms
        roles = {terms and terms.confirmed_by, step and step.effect and step.effect.confirmed_by}
        roles |= {event.confirmed_by for event in self.events if isinstance(event, ReferenceGiven)}
        return {role for role in roles if role}


def confirm(plan: Plan, context: CaseContext, act: Act, actor: Actor) -> list[CaseEvent]:
    quoted = checked_name("A key or reference", act.reference)
    attempts = _attempts(plan, context, quoted, actor)
    if act.performed is None:
        raise InvalidAnswer("Say whether the effect was performed: true or false.")
    if not act.performed and act.value is not None:
        raise InvalidAnswer("An effect that was not performed has no value. Say why with a reason.")
    attempt = _the_one_meant(attempts, quoted, performed=act.performed)
    claim, value = _claim_of(context, attempt.claimed), None
    if act.performed:
        result = claim.snapshot.result
        value = put_input(context, result, act.value, ANY if act.value is None else plan.schemas.get(result, ANY))
    for earlier in attempt.events:
        if isinstance(earlier, Confirmed) and earlier.performed == act.performed:
            if act.value is not None and earlier.value != value:
                raise Conflict(f"{quoted!r:.80} was confirmed before, with another value.")
            return []
    confirmed = Confirmed(
        tool=claim.snapshot.tool,
        claim=claim.seq,
        performed=act.performed,
        roles=sorted(actor.roles),
        value=value,
        reason=put_text(context, "reason", act.reason) if act.reason else None,
        actor=actor.name,
        decision=claim.seq,
    )
    if claim is not context.case.workflow.claim:
        return [confirmed, *settlement.contradiction(plan, context, claim, value, "A confirmation")]
    closed = requests.withdraw(context, "The effect's confirmation arrived.")
    if value is not None:
        return [confirmed, *closed, *settlement.succeeded(plan, context, claim, value, confirmed=True)]
    if effect_state(context.case.workflow) is EffectState.RESENT:  # This could be about the send before it.
        raise Conflict(f"{claim.snapshot.tool} is being sent again at this moment. Try again shortly.")
    error = f"{actor.name} reported that it was not performed{f': {act.reason}' if act.reason else '.'}"
    return [confirmed, *closed, settlement.not_performed(plan, context, claim, error, again=False)]


def _attempts(plan: Plan, context: CaseContext, quoted: str, actor: Actor) -> list[_Attempt]:
    """List the attempts that have this key or reference, and that the actor may confirm."""
    attempts, name = dict[int, _Attempt](), put_json(context, quoted)
    classes = EffectClaimed, EffectPending, LatePending, Confirmed, EffectUnknown, EffectFailed, EffectSucceeded
    for event in context.events(*classes):
        if isinstance(event, EffectClaimed):
            attempts[event.seq] = _Attempt(event)
        elif isinstance(event, ClaimEvent):
            attempts[event.claim].events.append(event)
    named = [each for each in attempts.values() if each.is_called(name) and each.confirmers(plan)]
    if own := [each for each in named if any(map(actor.holds, each.confirmers(plan)))]:
        return own
    roles = {role for each in named for role in each.confirmers(plan)}
    roles = roles or {
        step.effect.confirmed_by for step in plan.of("effect") if step.effect and step.effect.confirmed_by
    }
    if roles and not any(map(actor.holds, roles)):
        raise NotAuthorized(f"{actor.name} may not confirm this: that needs the role {min(roles)!r}.")
    raise unknown_reference(quoted)


def _the_one_meant(attempts: list[_Attempt], quoted: str, *, performed: bool) -> _Attempt:
    attempts = [each for each in attempts if not each.was_refused] or attempts[-1:]
    # Attempts with one key are one effect to the receiver, so a yes holds for them all. A no could be about any.
    if attempts[1:] and not (performed and len({each.claimed.key for each in attempts}) == 1):
        raise Conflict(f"{quoted!r:.80} fits {len(attempts)} attempts. Quote a key or reference that only one has.")
    return next((each for each in attempts if each.has(EffectSucceeded)), attempts[-1])


def _claim_of(context: CaseContext, claimed: EffectClaimed) -> Claim:
    """Return the open Claim, or build one that is settled from the approval that came before it."""
    if (claim := context.case.workflow.claim) and claim.seq == claimed.seq:
        return claim
    *_, approval = (
        each for each in context.events(Requested, AutoApproved) if each.seq < claimed.seq and _approves(each)
    )
    assert isinstance(approval, Requested | AutoApproved)
    snapshot = approval.request.snapshot if isinstance(approval, Requested) else approval.snapshot
    assert snapshot is not None
    return Claim(claimed.seq, replace(snapshot, key=claimed.key), claimed.at, claimed.draws, terms=claimed.terms)


def _approves(event: CaseEvent) -> bool:
    return not isinstance(event, Requested) or event.request.purpose == "approve"
