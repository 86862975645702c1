"""A case's judgements, read from its events: which came first, what replaced it, and what rests on each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from firmloop.cases.changes import Change, changes
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.effects import EffectSucceeded
from firmloop.cases.events.requests import Answered
from firmloop.cases.events.results import Accepted, Closed, Edited, Generated, RevisionRequested
from firmloop.cases.hashing import Ref
from firmloop.cases.projections import Read
from firmloop.cases.time import moment
from firmloop.cases.values import as_json


@dataclass(slots=True)
class Artifact:
    """One version of a generated or answered Result. It is a decision artifact once `accepted` is set."""

    result: str
    version: int
    value: Any
    origin: Literal["original", "repeat", "repair", "revision", "answer", "edit"]
    seq: int
    at: datetime
    tool: str | None
    by: str | None
    """Who wrote it, or who asked for the revision."""
    inputs: dict[str, int]
    policy: str | None
    model: str | None
    prompts: list[Any]
    reason: str | None = None
    """Why it replaced the version before it."""
    changes: list[Change] = field(default_factory=list)
    accepted: int | None = None
    """The `seq` of the event that accepted it."""
    superseded_by: int | None = None
    fate: str | None = None
    effects: list[dict[str, Any]] = field(default_factory=list)
    """The effects that rest on it: their tool, key, `seq` and value."""


ARTIFACT_KINDS = [
    each.kind for each in (RevisionRequested, Generated, Edited, Answered, Accepted, Closed, EffectSucceeded)
]
"""The kinds of event that `artifacts` reads."""


def artifacts(events: Iterable[CaseEvent], read: Read) -> list[Artifact]:
    def value(ref: Ref | None) -> Any:
        return as_json(read(ref)) if ref else None

    found: dict[tuple[str, int], Artifact] = {}
    revisers: dict[str, str | None] = {}
    for event in events:
        match event:
            case RevisionRequested():
                revisers[event.result] = event.actor
            case Generated() | Edited() | Answered() if event.result and event.version:
                artifact = found[event.result, event.version] = _artifact(event, event.result, event.version, value)
                reviser = revisers.pop(event.result, None)
                artifact.by = artifact.by or reviser
                if artifact.origin != "repeat" and (earlier := found.get((event.result, event.version - 1))):
                    earlier.superseded_by = artifact.version
                    artifact.changes = changes(artifact.result, earlier.value, artifact.value)
            case Accepted() if (event.result, event.version) in found:  # Or it is a lookup's.
                found[event.result, event.version].accepted = event.seq
            case Closed() if event.version:
                found[event.result, event.version].fate = event.fate
            case EffectSucceeded():
                effect = {"tool": event.tool, "key": value(event.key), "seq": event.seq, "value": value(event.value)}
                for basis in found.keys() & event.rests_on.items():
                    found[basis].effects.append(effect)
    return list(found.values())


def _artifact(
    event: Generated | Edited | Answered, result: str, version: int, value: Callable[[Ref | None], Any]
) -> Artifact:
    return Artifact(
        result=result,
        version=version,
        value=value(event.value),
        origin=event.origin if isinstance(event, Generated) else "edit" if isinstance(event, Edited) else "answer",
        seq=event.seq,
        at=moment(event.at),
        tool=None if isinstance(event, Edited) else event.tool,
        by=event.actor,
        inputs={} if isinstance(event, Edited) else event.inputs or {},
        policy=event.policy if isinstance(event, Generated) else None,
        model=event.model,
        prompts=value(event.prompts) or [],
        reason=None if isinstance(event, Answered) else value(event.reason),
    )
