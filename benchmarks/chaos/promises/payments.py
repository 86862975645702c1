"""Each payment is approved and made once, and no answer is lost or asked for again."""

from collections.abc import Iterator

from benchmarks.chaos.checker import Story, answers_are_audited, not_called_after_recording
from benchmarks.chaos.journal import Line, having
from benchmarks.chaos.promises.deploys import deploys_between
from benchmarks.chaos.releases import RELEASES

_AUDITED_AS = {"start": "started", "approve": "approved", "reject": "rejected", "resolve": "resolved"}


def not_doubled(story: Story) -> Iterator[str]:
    if len(story["receivers"]) > 1:
        yield f"the {story.start['task']['kind']} receiver paid {len(story['receivers'])} times"


def not_unapproved(story: Story) -> Iterator[str]:
    for paid in story["receivers"]:
        if len(story.approvers(before=paid["n"], cents=paid["cents"])) < _quorum(story.start["task"], paid["release"]):
            yield f"{paid['cents']} cents were paid before enough people had approved that amount"
        if story.acknowledged("reject"):
            yield "it was paid although it was rejected"
    for call in story.acknowledged("approve"):
        if call["by"] not in story.approvers():
            yield f"{call['by']}'s approval was accepted without authority"


def _quorum(task: Line, release: int) -> int:
    """What the code that paid asks for. A resend rests on the gate of the first send, which any code may have made."""
    may_be_resend = RELEASES[release].settles_by(task["kind"]) == "idempotent"
    return min(each.quorum(task["risk"]) for each in (RELEASES.values() if may_be_resend else [RELEASES[release]]))


def no_answer_lost(story: Story) -> Iterator[str]:
    if shown := having(story["clients"], event="shown", kind="approval"):
        last = shown[-1]
        approvers = {call["by"] for call in having(story.acknowledged("approve"), request_id=last["request_id"])}
        if len(approvers) >= last["quorum"] and not story["receivers"]:
            yield "it was approved and never paid"
        if len({line["request_id"] for line in shown}) > 1 + deploys_between(story, story.start, last):
            yield "its approval was asked for again, and no deploy explains that"
    for call in story.acknowledged("approve") + story.acknowledged("reject") + story.acknowledged("resolve"):
        for again in having(story["clients"], event="shown", request_id=call["request_id"]):
            if again["n"] > call["n"] and call["by"] not in again["approvers"]:
                yield f"{call['by']} was asked again after their {call['method']} was acknowledged"
    yield from answers_are_audited(story, _AUDITED_AS)


def not_asked_again(story: Story) -> Iterator[str]:
    # A worker that is frozen between recording a call and making it makes it late, so what counts is when it decided.
    shown = having(story["clients"], event="shown", kind="approval")
    if shown and any(ask["decided_at"] > shown[0]["at"] for ask in story["model"]):
        yield "the model was asked after its answer had been shown"
    if shown and not having(story["model"], cents=shown[0]["arguments"]["payment"]["cents"]):
        yield "what was shown is no answer of the model's"
    yield from not_called_after_recording(story, "draft")
