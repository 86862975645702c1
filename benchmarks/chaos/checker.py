"""Judges a chaos run from its logs alone. It imports nothing from Firmloop.

Each verdict rests on what the receivers, the model and the clients wrote down. The audit trail can only add to a
complaint, by disagreeing with them.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import inf

from benchmarks.chaos.journal import Line, Logs, by_case, having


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

    def approvers(self, before: float = inf, cents: int | None = None) -> set[str]:
        """Who, having the authority, had sent an approval by then: with `cents`, of a Request for that amount."""
        earlier = [line for line in self["clients"] if line["n"] < before]
        shown = having(earlier, event="shown", kind="approval")
        requests = {line["request_id"] for line in shown if cents in (None, line["arguments"]["payment"]["cents"])}
        return {
            line["by"]
            for line in having(earlier, event="sent", method="approve")
            if line["request_id"] in requests and "finance" in line["roles"] and line["by"] != self.start["by"]
        }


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


def recoveries(logs: Logs) -> Counter[str]:
    """What the faults made the loop do, by the audit's own account."""
    kinds = ("recovered", "superseded", "effect_unknown", "effect_resent", "reconciling", "resolved", "late_answer")
    return Counter(event["kind"] for ending in logs["endings"] for event in ending["trail"] if event["kind"] in kinds)
