"""A refused call changes nothing but the audit trail, which it cannot grow without bound, and runs no tool."""

from collections.abc import Iterator

from benchmarks.chaos.checker import Story
from benchmarks.chaos.journal import having
from benchmarks.chaos.promises.deploys import deploys_between

_MOST_AUDITED = 10


def change_nothing(story: Story) -> Iterator[str]:
    for call in having(story["clients"], event="refused"):
        for ran in having(story["tools"], call=call["call"]):
            yield f"{call['by']}'s refused {call['method']} ran the {ran['tool']}"
    for call in having(story["clients"], event="acknowledged", roles=[]):
        yield f"a stranger's {call['method']} was accepted"
    for compared in having(story["clients"], event="compared"):
        if compared["before"] != compared["after"] and not deploys_between(story, story.start, compared):
            yield f"refused calls found {compared['before']} and left {compared['after']}"
    for stranger in {call["by"] for call in having(story["clients"], event="sent", roles=[])}:
        left = [event["kind"] for event in having(story.ending["trail"], by=stranger)]
        if len(left) > _MOST_AUDITED or set(left) - {"refused"}:
            yield f"a stranger added {len(left)} events to its trail: {', '.join(sorted(set(left)))}"
