"""A case's judgements, read from its events: which came first, what replaced it, and what rests on each."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from firmloop.cases.changes import Change, changes
from firmloop.cases.events import Kind
from firmloop.cases.views import Event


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


def artifacts(events: Iterable[Event]) -> list[Artifact]:
    found: dict[tuple[str, int], Artifact] = {}
    revisers: dict[str, str | None] = {}
    for event in events:
        data = event.data
        name = (data.get("result", ""), data.get("version", 0))
        if event.kind == Kind.REVISION_REQUESTED:
            revisers[name[0]] = event.actor
        elif event.kind in (Kind.GENERATED, Kind.EDITED, Kind.ANSWERED) and "version" in data:
            artifact = found[name] = _artifact(event, revisers.pop(name[0], None))
            if artifact.origin != "repeat" and (earlier := found.get((name[0], name[1] - 1))):
                earlier.superseded_by = artifact.version
                artifact.changes = changes(artifact.result, earlier.value, artifact.value)
        elif event.kind == Kind.ACCEPTED:
            found[name].accepted = event.seq
        elif event.kind == Kind.CLOSED:
            found[name].fate = data["fate"]
        elif event.kind == Kind.EFFECT_SUCCEEDED:
            effect = {"tool": data["tool"], "key": data["key"], "seq": event.seq, "value": data["value"]}
            for basis in found.keys() & data["rests_on"].items():
                found[basis].effects.append(effect)
    return list(found.values())


def _artifact(event: Event, reviser: str | None) -> Artifact:
    data = event.data
    return Artifact(
        result=data["result"],
        version=data["version"],
        value=data["value"],
        origin=data.get("origin", "edit" if event.kind == Kind.EDITED else "answer"),
        seq=event.seq,
        at=event.at,
        tool=data.get("tool"),
        by=event.actor or reviser,
        inputs=data.get("inputs", {}),
        policy=data.get("policy"),
        model=data.get("model"),
        prompts=data.get("prompts") or [],
        reason=data.get("reason"),
    )
