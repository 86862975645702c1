"""Saying what became of a Request, a retry or a revision, from the case's events."""

from dataclasses import dataclass
from itertools import takewhile

from firmloop.cases.errors import NotFound
from firmloop.cases.events import Kind
from firmloop.cases.people import normalize_name
from firmloop.cases.sessions import Status
from firmloop.cases.views import Event
from firmloop.policy.requests import seq_of
from firmloop.server.inbox.context import CaseView

_ENDINGS = {
    Kind.APPROVED: "approved it",
    Kind.REJECTED: "rejected it",
    Kind.CHANGES_REQUESTED: "asked for changes",
    Kind.ANSWERED: "answered it",
    Kind.RESOLVED: "resolved it",
    Kind.WITHDRAWN: "withdrew it",
    Kind.EXPIRED: "let it expire",
}
_EFFECT_PROBLEMS = {
    Kind.POLICY_BLOCKED: "did not run",
    Kind.EFFECT_FAILED: "failed",
    Kind.EFFECT_UNKNOWN: "was sent, and its outcome is unknown",
}
_ACTS = {
    Kind.EDITED: "edited {result}",
    Kind.APPROVED: "approved {request}",
    Kind.REJECTED: "rejected {request}",
    Kind.CHANGES_REQUESTED: "asked for changes to {result}",
    Kind.REVISION_REQUESTED: "asked for a revision of {result}",
    Kind.RESOLVED: "resolved an unknown outcome",
    Kind.COMMENTED: "commented",
    Kind.REASSIGNED: "reassigned {request} to {to}",
    Kind.RETRACTED: "took back their vote",
    Kind.RETRIED: "retried the case",
    Kind.CANCELLED: "cancelled the case",
}
_SHOWN_ACTS = 50
_STOPPED = (Status.BLOCKED, Status.FAILED, Status.REJECTED)


@dataclass(frozen=True, slots=True)
class Ending:
    """How a Request closed."""

    words: str
    reason: str | None
    mine: bool
    effect_problem: str | None = None
    """Why an effect that was approved is not known to have run."""


def requested_event(view: CaseView, request_id: str) -> Event:
    found = view.events([Kind.REQUESTED], seq_of(request_id), limit=1)
    if not found or found[0].data["request"] != request_id:
        raise NotFound(f"This case has no request {request_id!r:.300}.")
    return found[0]


def ending_of(view: CaseView, request_id: str) -> Ending:
    requested = requested_event(view, request_id)
    events = [each for each in view.events(_ENDINGS, requested.seq) if each.decision == requested.seq]
    if (pending := view.case.pending) and pending.id == request_id:
        return Ending("It expired.", None, False)
    if not events:
        return Ending("The case has moved on.", None, False)
    last = events[-1]
    if last.actor is None:
        withdrawn = last.kind == Kind.WITHDRAWN
        return Ending("It was withdrawn." if withdrawn else "It expired.", last.data.get("reason"), False)
    mine = view.context.actor.is_among([normalize_name(last.actor)])
    words = f"{'You' if mine else view.context.request.state.person(last.actor)} {_ENDINGS[Kind(last.kind)]}."
    return Ending(
        words, last.data.get("reason"), mine, _effect_problem(view, last) if last.kind == Kind.APPROVED else None
    )


def _effect_problem(view: CaseView, approval: Event) -> str | None:
    later = view.events([*_EFFECT_PROBLEMS, Kind.EFFECT_SUCCEEDED, Kind.REQUESTED], approval.seq, limit=50)
    tool, until_asked_again = approval.data["tool"], takewhile(lambda each: each.kind != Kind.REQUESTED, later)
    attempts = [each for each in until_asked_again if each.data.get("tool") == tool]
    if not attempts or (last := attempts[-1]).kind == Kind.EFFECT_SUCCEEDED:
        return None
    why = last.data.get("why") or last.data.get("reason") or last.data.get("error") or ""
    return f"{tool} {_EFFECT_PROBLEMS[Kind(last.kind)]}. {why}"


def acts_of_people(view: CaseView) -> list[tuple[Event, str]]:
    """List the latest things that people did to the case, each with words for it."""
    events = [each for each in view.events(_ACTS, last=_SHOWN_ACTS) if each.actor]
    return [(each, _act_in_words(view, each)) for each in events]


def _act_in_words(view: CaseView, event: Event) -> str:
    is_open = view.case.pending and view.case.pending.id == event.data.get("request")
    return _ACTS[Kind(event.kind)].format_map({**event.data, "request": "this" if is_open else "an earlier request"})


def outcome_of_retry(view: CaseView) -> str:
    if view.case.status not in _STOPPED:
        return "The case was retried."
    advice = " It needs a higher limit than it has." if view.state.workflow.cause == "budget" else ""
    return f"The case was retried, and is {view.case.status} again.{advice}"


def outcome_of_revision(view: CaseView) -> str | None:
    if not (asked := view.events([Kind.REVISION_REQUESTED], last=1)):
        return None
    name = asked[0].data["result"]
    versions = [each for each in view.context.runtime.artifacts(view.case.id) if each.result == name]
    if not versions or (new := versions[-1]).seq < asked[0].seq:
        return f"A revision of {name} was asked for. There is no new version yet."
    same = [each for each in versions[:-1] if each.value == new.value]
    rejected = any(each.fate == "rejected" for each in same)
    remark = f" It is the same as version {same[-1].version}" if same else ""
    remark += ", which was rejected." if rejected else "." if same else ""
    return f"{name} was revised, as version {new.version}.{remark}"
