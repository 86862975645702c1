"""Judges a chaos run from its logs alone. It imports nothing from Firmloop.

Each verdict rests on what the receivers, the model and the clients wrote down. The audit trail can only add to a
complaint, by disagreeing with them.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from benchmarks.chaos.journal import Line, Logs, by_case, having

_AUDITED_AS = {"start": "started", "approve": "approved", "reject": "rejected", "resolve": "resolved"}


@dataclass
class Story:
    """One case, as each party logged it."""

    case: str
    grouped: Mapping[str, Logs]
    everything: Logs

    def __getitem__(self, log: str) -> list[Line]:
        return self.grouped[log][self.case] if log in self.grouped else []

    def acknowledged(self, method: str) -> list[Line]:
        return having(self["clients"], event="acknowledged", method=method)

    @property
    def start(self) -> Line:
        return having(self["clients"], event="sent", method="start")[0]

    @property
    def ending(self) -> Line:
        return self["endings"][0] if self["endings"] else {"status": "missing", "reason": None, "trail": []}

    def audited(self, kind: str) -> list[Line]:
        return having(self.ending["trail"], kind=kind)


Promise = Callable[[Story], Iterator[str]]


def judge(logs: Logs, promises: Mapping[str, Promise]) -> dict[str, list[str]]:
    """The breaches of each promise."""
    grouped = {name: by_case(lines) for name, lines in logs.items() if lines and "case" in lines[0]}
    started = {line["case"] for line in having(logs["clients"], method="start")}
    strays = sorted({case for cases in grouped.values() for case in cases} - started)
    stories = [Story(case, grouped, logs) for case in sorted(started)]
    found = {name: [f"{each.case}: {why}" for each in stories for why in kept(each)] for name, kept in promises.items()}
    return found | {"Only started cases appear": [f"{case}: nobody started it" for case in strays]}


def answers_are_audited(story: Story, kinds: Mapping[str, str]) -> Iterator[str]:
    for method, kind in kinds.items():
        for call in story.acknowledged(method):
            if not having(story.audited(kind), by=call["by"], request_id=call.get("request_id")):
                yield f"{call['by']}'s {method} was acknowledged and is not in the audit"


def not_called_after_recording(story: Story, tool: str) -> Iterator[str]:
    recorded = False
    for event in story.ending["trail"]:
        if recorded and (event["kind"], event["tool"]) == ("tool_called", tool):
            yield "the model was called after its answer was recorded"
        recorded = event["kind"] == "generated" or (recorded and event["kind"] != "revision_requested")
    if len(story["model"]) > len(having(story.audited("tool_called"), tool=tool)):
        yield "the model was asked more often than the audit says"


def _approvers(story: Story, event: str, before: float, cents: int | None = None) -> set[str]:
    """Who, having the authority, had approved by then: with `cents`, a Request that showed them that amount."""
    earlier = [line for line in story["clients"] if line["n"] < before]
    shown = having(earlier, event="shown", kind="approval")
    requests = {line["request_id"] for line in shown if cents in (None, line["arguments"]["payment"]["cents"])}
    return {
        line["by"]
        for line in having(earlier, event=event, method="approve")
        if line["request_id"] in requests and "finance" in line["roles"] and line["by"] != story.start["by"]
    }


def _approved(story: Story) -> bool:
    return bool(len(_approvers(story, "acknowledged", float("inf"))) >= story.start["task"]["quorum"])


def _not_doubled(story: Story) -> Iterator[str]:
    if len(story["receivers"]) > 1:
        yield f"the {story.start['task']['kind']} receiver paid {len(story['receivers'])} times"


def _not_unapproved(story: Story) -> Iterator[str]:
    for paid in story["receivers"]:
        if len(_approvers(story, "sent", paid["n"], paid["cents"])) < story.start["task"]["quorum"]:
            yield f"{paid['cents']} cents were paid before enough people had approved that amount"
        if story.acknowledged("reject"):
            yield "it was paid although it was rejected"
    for call in story.acknowledged("approve"):
        if call["by"] not in _approvers(story, "acknowledged", float("inf")):
            yield f"{call['by']}'s approval was accepted without authority"


def _no_answer_lost(story: Story) -> Iterator[str]:
    if _approved(story) and not story["receivers"]:
        yield "it was approved and never paid"
    if len({line["request_id"] for line in having(story["clients"], event="shown", kind="approval")}) > 1:
        yield "its approval was asked for twice"
    for call in story.acknowledged("approve") + story.acknowledged("reject") + story.acknowledged("resolve"):
        for shown in having(story["clients"], event="shown", request_id=call["request_id"]):
            if shown["n"] > call["n"] and call["by"] not in shown["approvers"]:
                yield f"{call['by']} was asked again after their {call['method']} was acknowledged"
    yield from answers_are_audited(story, _AUDITED_AS)


def _not_asked_again(story: Story) -> Iterator[str]:
    # A worker that is frozen between recording a call and making it makes it late, so what counts is when it decided.
    shown = having(story["clients"], event="shown", kind="approval")
    if shown and any(ask["decided_at"] > shown[0]["at"] for ask in story["model"]):
        yield "the model was asked after its answer had been shown"
    if shown and not having(story["model"], cents=shown[0]["arguments"]["payment"]["cents"]):
        yield "what was shown is no answer of the model's"
    yield from not_called_after_recording(story, "draft")


def _finishes_or_waits(story: Story) -> Iterator[str]:
    ending = story.ending
    if story["receivers"]:
        fine = (
            ending["status"] == "completed" and ending["results"]["receipt"] == f"receipt-{story['receivers'][0]['n']}"
        )
    elif story.acknowledged("reject"):
        fine = ending["status"] == "rejected"
    else:
        fine = ending["status"] == "waiting" and bool(having(story["inboxes"], request_id=ending["request_id"]))
    if not fine:
        yield f"it was paid {len(story['receivers'])} times and is {ending['status']}: {ending['reason']}"


PROMISES: dict[str, Promise] = {
    "No effect doubled": _not_doubled,
    "No effect unapproved": _not_unapproved,
    "No acknowledged answer lost": _no_answer_lost,
    "No recorded answer asked for again": _not_asked_again,
    "Every case ends or waits for a named person": _finishes_or_waits,
}


def recoveries(logs: Logs) -> Counter[str]:
    """What the faults made the loop do, by the audit's own account."""
    kinds = ("recovered", "superseded", "effect_unknown", "effect_resent", "reconciling", "resolved", "late_answer")
    return Counter(event["kind"] for ending in logs["endings"] for event in ending["trail"] if event["kind"] in kinds)


def figures(logs: Logs) -> dict[str, object]:
    kinds = {line["case"]: line["task"]["kind"] for line in having(logs["clients"], method="start")}
    acknowledged = having(logs["clients"], event="acknowledged")
    return {
        "Cases": Counter(line["status"] for line in logs["endings"]),
        "Payments": Counter(kinds.get(line["case"]) for line in logs["receivers"]),
        "Repeated keys that the idempotent receiver ignored": len(logs["repeats"]),
        "Model calls": len(logs["model"]),
        "Acknowledged calls": Counter(line["method"] for line in acknowledged),
        "Refused calls": Counter(line["error"] for line in having(logs["clients"], event="refused")),
        "Recoveries": recoveries(logs),
    }
