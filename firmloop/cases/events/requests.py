"""Events about Requests and their answers."""

from dataclasses import field
from typing import Any, Self

from firmloop.cases.events.base import CaseEvent, Content, PassiveEvent, ToolEvent, event_class
from firmloop.cases.events.kinds import Kind
from firmloop.cases.hashing import Ref
from firmloop.cases.state.requests import OpenRequest, Snapshot
from firmloop.cases.state.results import Basis, Fate, Target


@event_class
class Requested(CaseEvent):
    """A Request was opened."""

    kind = Kind.REQUESTED

    request: OpenRequest
    """The Request as it was then. Its fields are stored as the event's own, with its id as `request`."""
    carried_from: str | None = None
    """The id of another case's Request, whose clock and votes this one keeps."""
    spot_check: bool = False
    """The rule was automatic, and this run of the effect is in its sample."""
    sample: float = 1.0
    """The share of such runs that people were asked about."""

    def stored_data(self) -> dict[str, Any]:
        data = super().stored_data()
        request = data.pop("request")
        return {"request": request.pop("id"), **request, **data}

    def stored_content(self) -> dict[str, Ref]:
        request = self.request
        content = {**super().stored_content(), "shown": request.body}
        if request.default:
            content["default"] = request.default
        return content | _content_of(request.snapshot) if request.snapshot else content

    @classmethod
    def from_stored_fields(cls, fields: dict[str, Any]) -> Self:
        return super().from_stored_fields({**fields, "request": {**fields, "id": fields["request"]}})


@event_class
class AutoApproved(ToolEvent):
    """The domain's rule approved an effect, with no Request."""

    kind = Kind.AUTO_APPROVED

    snapshot: Snapshot
    """Exactly what was approved."""
    reason: Content
    """The reason that the rule gives."""

    def stored_content(self) -> dict[str, Ref]:
        return super().stored_content() | _content_of(self.snapshot)


def _content_of(snapshot: Snapshot) -> dict[str, Ref]:
    content = {"key": snapshot.key, **{f"arguments.{name}": ref for name, ref in snapshot.arguments.items()}}
    return {**content, "exclusive": snapshot.exclusive} if snapshot.exclusive else content


@event_class
class RequestEvent(CaseEvent):
    """Something that happened to the open Request."""

    request: str
    """The Request's id."""


@event_class
class Reminded(RequestEvent, PassiveEvent):
    """One of the Request's reminders fell due."""

    kind = Kind.REMINDED


@event_class
class Escalated(RequestEvent, PassiveEvent):
    """The Request has waited so long that another role may answer it."""

    kind = Kind.ESCALATED

    role: str
    """The role that was added."""


@event_class
class StageOpened(RequestEvent, PassiveEvent):
    """In an ordered approval, the turn of the next people has come."""

    kind = Kind.STAGE_OPENED
    stage: int
    """The stage of their parts, counted from 0."""


@event_class
class Reassigned(RequestEvent, PassiveEvent):
    """The Request was handed to one person."""

    kind = Kind.REASSIGNED

    to: str
    """Their normalised name."""
    roles: list[str]
    """The roles that whoever handed it over had."""
    by_exception: bool = False
    """An operator lets them answer, though they do not meet the rule."""
    replaces: list[str] = field(default_factory=list)
    """The named people who may no longer answer."""
    relieves: list[str] = field(default_factory=list)
    """Those whose inboxes it leaves, though they may still answer."""
    reason: Content | None = None
    """Why."""


@event_class
class Retracted(RequestEvent, PassiveEvent):
    """An approver took back their vote, while the Request still needed others."""

    kind = Kind.RETRACTED

    voter: str
    """The name under which they had voted."""
    reason: Content | None = None
    """Why."""


@event_class
class Rechecked(PassiveEvent):
    """Newer code found that it would have opened the same Request, or that an approval which waits still holds."""

    kind = Kind.RECHECKED

    request: str | None = None
    """The id of the open Request, if that is what was checked."""


@event_class
class RequestDropped(RequestEvent):
    """The Request was closed without an approval or a value."""

    reason: Content
    """Why."""
    fate: Fate | None = None
    """What becomes of the versions that it was about. None if another Request may replace it."""
    basis: Basis | None = None
    """What a question was asked on. It is not asked again until some of that changes."""


@event_class
class Withdrawn(RequestDropped):
    """The Request no longer applies."""

    kind = Kind.WITHDRAWN


@event_class
class Expired(RequestDropped):
    """Nobody answered in time."""

    kind = Kind.EXPIRED


@event_class
class AnswerEvent(RequestEvent):
    """A person's answer."""

    answer: Ref | None = None
    """Stands for all that they sent, so that a repeat is recognised. No payload is stored for it."""
    roles: list[str] | None = None
    """The roles that they had."""


@event_class
class Approved(AnswerEvent, ToolEvent):
    """One person approved an effect. Its quorum may need more."""

    kind = Kind.APPROVED

    reason: Content | None = None
    """Their comment."""
    parts: list[int] = field(default_factory=list)
    """The parts of the Request that they may fill, if it has any."""


@event_class
class Rejected(AnswerEvent, RequestDropped):
    """A person rejected an effect."""

    kind = Kind.REJECTED

    by_requester: bool = False
    """It is the requester's own no in a conversation, which their next message lifts."""


@event_class
class ChangesRequested(AnswerEvent):
    """An approver asked for a Result to be repaired."""

    kind = Kind.CHANGES_REQUESTED

    result: str
    """The Result to repair."""
    reason: Content
    """What is wrong with it."""


@event_class
class Answered(AnswerEvent):
    """An Interaction was answered. After a correction or a choice, an `Edited` or a `Chosen` holds the answer."""

    kind = Kind.ANSWERED

    tool: str | None = None
    """The tool that asked. This and the next five fields are set only for a tool's question."""
    result: str | None = None
    """The Result that the answer becomes."""
    version: int | None = None
    """The number of the new version."""
    value: Content | None = None
    """The answer."""
    inputs: Basis | None = None
    """The version of each Result that the tool was given."""
    basis: Basis | None = None
    """Those, and the counts of the messages and outcomes that it saw."""
    target: Target | None = None
    """The version of another Result that the answer is about."""
    expired: bool = False
    """Nobody answered, so the value is the question's default."""
    unchanged: bool | None = None
    """For a correction, whether the person kept the value as it was."""


@event_class
class Resolved(AnswerEvent):
    """An operator said how an effect with an unknown outcome ended."""

    kind = Kind.RESOLVED

    performed: bool
    """Whether it happened."""
    reason: Content
    """How they know."""
