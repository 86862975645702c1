"""Older code never overrules newer code.

A doubt that is settled on other terms than those of its send needs no check here: the receiver then pays twice.
"""

from collections.abc import Iterator
from math import inf

from benchmarks.chaos.checker import Story
from benchmarks.chaos.journal import Line, having
from benchmarks.chaos.releases import RELEASES


def not_overruled(story: Story) -> Iterator[str]:
    log = story.everything["deploys"]
    for newest in having(log, step="is newest"):
        until = next((line["at"] for line in having(log, step="began") if line["n"] > newest["n"]), inf)
        calls = [each for each in having(story["clients"], event="acknowledged") if each["at"] < until]
        calls = [each for each in calls if each["sent_at"] > newest["at"]]
        if taken := having(calls, release=newest["release"]):
            yield from _older_code_keeps_off(story, calls, taken[0], until)


def _older_code_keeps_off(story: Story, calls: list[Line], taken: Line, until: float) -> Iterator[str]:
    """`taken` is the first call on this case that the newest code acknowledged."""
    newest, since = taken["release"], taken["at"]
    for call in calls:
        if call["release"] != newest and call["sent_at"] > since:
            yield f"release {call['release']} accepted {call['by']}'s {call['method']} after {newest} had the case"
    for ask in story["model"]:
        if ask["release"] != newest and since < ask["decided_at"] and ask["at"] < until:
            yield f"release {ask['release']} asked the model after {newest} had the case"
    # An open approval shows that no payment was under way, so the next one has the newest code's gate before it.
    asked = [each for each in having(story["clients"], event="shown", kind="approval") if each["at"] > since]
    quorum = RELEASES[newest].quorum(story.start["task"]["risk"])
    for paid in story["receivers"]:
        is_under_newest = asked and asked[0]["n"] < paid["n"] and paid["at"] < until
        if is_under_newest and len(story.approvers(before=paid["n"])) < quorum:
            yield f"it was paid with fewer approvals than release {newest} asks for"


def deploys_between(story: Story, first: Line, last: Line) -> int:
    """How many deploys were under way at some time between two lines of the logs."""
    log = story.everything["deploys"]
    began = sum(line["n"] < last["n"] for line in having(log, step="began"))
    return began - sum(line["n"] < first["n"] for line in having(log, step="ended"))
