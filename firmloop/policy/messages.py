"""What a message does: it starts a turn, withdraws what the requester has not had done, and may be a yes."""

from dataclasses import replace

from firmloop.cases.commands import Act
from firmloop.cases.errors import StaleRequest
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.lifecycle import MessageReceived
from firmloop.cases.events.requests import Withdrawn
from firmloop.cases.events.turns import ApprovalDropped
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.requests import OpenRequest, Snapshot
from firmloop.policy import answers, authority, carry_over, requests, versions
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.plan import Plan
from firmloop.policy.yeses import as_typed

_WROTE_AGAIN = "A new message arrived before it was carried out."


def approval_in_words(plan: Plan, context: CaseContext, act: Act, actor: Actor) -> list[CaseEvent] | None:
    """Make the events for a yes to the sender's own approval. None if the text is a message like any other."""
    request_id, request = (act.answers or "").strip(), context.case.workflow.request
    if not request_id or not isinstance(act.text, str) or not authority.requester(context.case).admits(actor):
        return None
    answers.put_text(context, "message", act.text)  # Refuses an oversized text before it is looked at.
    if as_typed(act.text) not in plan.yeses:
        return None
    if request is not None and request.id == request_id and not _is_own_approval(request, actor):
        return None
    try:
        return answers.answer(plan, context, Act("approve", request_id, reason=act.text), actor)
    except StaleRequest:
        return None  # It came too late to approve anything, and still deserves an answer.


def _is_own_approval(request: OpenRequest, actor: Actor) -> bool:
    is_alone = not request.parts and request.quorum == 1
    return request.purpose == "approve" and is_alone and actor.is_among(request.audience.users)


def receive(plan: Plan, context: CaseContext, text: Ref, actor: Actor) -> list[CaseEvent]:
    """Make the events for a message. Only the requester's withdraws or lifts anything."""
    case, request = context.case, context.case.workflow.request
    is_requester = authority.requester(case).admits(actor)
    message = MessageReceived(text=text)
    is_own = request and is_requester and not plan.converses and _is_own_approval(request, actor)
    # The chooser gets to try again. Where no tool reads the message, the same is asked anew, for a second look.
    is_replaced = is_own or (request and request.purpose == "choose")
    replaced = requests.withdraw(context, "A new message arrived.") if is_replaced else []
    if plan.converses:
        # A model that was down must not end a conversation for good.
        retries = sorted(case.workflow.failures.keys() - {step.name for step in plan.of("effect")})
        message = replace(message, retries=retries, starts_turn=True)
    if plan.converses and is_requester:
        withdrawals, carried = _withdrawals(plan, context, actor)
        message = replace(message, lifts=True, reopens=_reopened(plan, case), carried=carried)
        return [*replaced, replace(message, deferred=_claimed_proposals(plan, case)), *withdrawals]
    return [*replaced, message]


def _withdrawals(plan: Plan, context: CaseContext, actor: Actor) -> tuple[list[CaseEvent], Ref | None]:
    """Make the events that withdraw all that is proposed and not claimed. Also return what may be carried over."""
    case, request, consent = context.case, context.case.workflow.request, context.case.workflow.consent
    reason = put_json(context, _WROTE_AGAIN)
    claimed = {name for claim in case.workflow.claims for name in claim.snapshot.results}
    proposals = [name for name in plan.proposals if name not in claimed and _is_open(case, name)]

    def proposed_in(snapshot: Snapshot) -> list[str]:
        return versions.proposal_of(plan, case, snapshot.tool, snapshot.uses)

    def is_repeated(names: list[str]) -> bool:
        return any(plan.repeats(name) for name in names)

    events: list[CaseEvent] = []
    carried = None
    if request and request.purpose in ("approve", "correct"):
        names = proposed_in(request.snapshot) if request.snapshot else [request.subject]
        if is_repeated(names) or authority.is_asked(request, actor):
            events = requests.decline(plan, context, request, Withdrawn, reason)
            proposals = [name for name in proposals if name not in names]
            carried = carry_over.from_withdrawn(context, request, actor)
    elif consent and not case.workflow.claims and is_repeated(names := proposed_in(consent.snapshot)):
        events = _withdraw_approved(case, consent.snapshot.tool, names, reason)
        proposals = [name for name in proposals if name not in names]
    if request and not events and set(request.about) & set(proposals):
        events = requests.withdraw(context, "A new message arrived.")
    events += versions.close(case, proposals, "withdrawn", reason, None)
    return events, None if carried is None else put_json(context, carried)


def _withdraw_approved(case: CaseState, tool: str, names: list[str], reason: Ref) -> list[CaseEvent]:
    dropped = ApprovalDropped(tool=tool, fate="withdrawn", reason=reason)
    return [dropped, *versions.close(case, names, "withdrawn", reason, tool)]


def _claimed_proposals(plan: Plan, case: CaseState) -> list[str]:
    """Name the repeated proposals whose claimed version is still the current one."""
    return [
        name
        for snapshot in (claim.snapshot for claim in case.workflow.claims)
        for name in versions.proposal_of(plan, case, snapshot.tool, snapshot.uses)
        if plan.repeats(name) and case.basis([name]) == {name: snapshot.results[name][0]}
    ]


def deferred_withdrawals(context: CaseContext) -> list[CaseEvent]:
    """Make the events that withdraw what was claimed when the requester wrote, and was then not performed."""
    case, consent = context.case, context.case.workflow.consent
    if case.domain.turn is None or case.workflow.claims or case.workflow.cancelled:
        return []
    names = [name for name, version in case.domain.results.items() if version.withdrawal_deferred and version.is_open]
    if not names:
        return []
    reason = put_json(context, _WROTE_AGAIN)
    if consent and set(names) & set(consent.snapshot.uses):
        return _withdraw_approved(case, consent.snapshot.tool, names, reason)
    return versions.close(case, names, "withdrawn", reason, None)


def _is_open(case: CaseState, name: str) -> bool:
    return (version := case.version(name)) is not None and version.is_open


def _reopened(plan: Plan, case: CaseState) -> list[str]:
    """Name the versions that a lifted no had closed, and that no generator would make again."""
    return sorted(
        {
            name
            for declined in case.workflow.declined.values()
            for name in declined.snapshot.uses
            if not declined.needs_operator
            and not plan.redrafts(name)
            and (version := case.version(name))
            and (version.number, version.fate) == (declined.snapshot.results[name][0], declined.fate)
        }
    )
