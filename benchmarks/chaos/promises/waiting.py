"""Nothing waits unseen: workers move a case until it ends, or until it is in the inbox of someone who can move it."""

from collections.abc import Iterator

from benchmarks.chaos.checker import Story
from benchmarks.chaos.journal import having


def finishes_or_is_seen(story: Story) -> Iterator[str]:
    for stalled in having(story["clients"], event="stalled"):
        yield f"it was {stalled['status']}, and nothing moved it and nobody was asked"
    if having(story["clients"], event="not in inbox"):
        yield "its unknown outcome was not in the operator's inbox"
    ending, paid = story.ending, story["receivers"]
    if paid:
        fine = ending["status"] == "completed" and ending["results"]["receipt"] == f"receipt-{paid[0]['n']}"
    elif story.acknowledged("reject"):
        fine = ending["status"] == "rejected"
    else:
        fine = ending["status"] == "waiting" and bool(having(story["inboxes"], request_id=ending["request_id"]))
    if not fine:
        yield f"it was paid {len(paid)} times and is {ending['status']}: {ending['reason']}"
