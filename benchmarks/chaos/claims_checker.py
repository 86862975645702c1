"""Judges a claims run from its logs alone. It imports nothing from Firmloop or the example, and restates the rules."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from benchmarks.chaos.checker import Promise, Story, answers_are_audited, not_called_after_recording, recoveries
from benchmarks.chaos.journal import Line, Logs, having

_DAY = 86_400
_STANDARD_BELOW_USD = _TWO_APPROVERS_ABOVE_USD = 10_000


def _sent(story: Story, method: str, before: float = float("inf")) -> list[Line]:
    return [line for line in having(story["clients"], event="sent", method=method) if line["n"] < before]


def _approvers(story: Story, effect: Line, tool: str, role: str) -> dict[str, Line]:
    """Who had approved this tool before the effect, with the arguments that they were shown."""
    shown = {line["request_id"]: line["arguments"] for line in having(story["clients"], event="shown", tool=tool)}
    sent = _sent(story, "approve", effect["n"])
    return {
        line["by"]: shown[line["request_id"]] for line in sent if line["request_id"] in shown and role in line["roles"]
    }


def _one_assignment_each(story: Story) -> Iterator[str]:
    assignments, triages = story["handlers"], 1 + len(story.acknowledged("revise"))
    if len(assignments) != triages:
        yield f"{len(assignments)} assignments for {triages} accepted triages"
    for assignment in assignments:
        triage = assignment["triage"]
        if not any(triage["reason"].endswith(ask["reason"]) for ask in story["model"]):
            yield "an assignment rests on no answer of the model's"
        if triage["route"] == "standard" and Decimal(story.start["task"]["loss_usd"]) >= _STANDARD_BELOW_USD:
            yield "a large claim went to the standard desk"
    for assignment in assignments[1:]:
        shown = _approvers(story, assignment, "assign", "operator").values()
        if not having(shown, triage=assignment["triage"]):
            yield "it was reassigned before an operator had approved that"


def _paid_once(story: Story) -> Iterator[str]:
    answers = story.acknowledged("answer")
    owed = Decimal(answers[-1]["value"]["payable_usd"]) if answers else Decimal(0)
    if [Decimal(paid["usd"]) for paid in story["bank"]] != ([owed] if owed else []):
        yield f"{owed} was owed, and the bank paid {[paid['usd'] for paid in story['bank']]}"
    for paid in story["bank"]:
        shown = _approvers(story, paid, "pay", "finance").values()
        agreed = sum(each["assessment"]["payable_usd"] == paid["usd"] for each in shown)
        if agreed < (2 if Decimal(paid["usd"]) > _TWO_APPROVERS_ABOVE_USD else 1):
            yield f"{paid['usd']} was paid with {agreed} approvals"


def _within_budget(story: Story) -> Iterator[str]:
    limit = story.everything["terms"][0]["daily_fees_usd"]
    for assignment in story["handlers"]:
        if assignment["fees_today_usd"] > limit:
            yield f"its fee took the day's to ${assignment['fees_today_usd']}, of ${limit}"


def _overdue(story: Story) -> list[float]:
    """The deadlines that passed before anyone assessed or disputed the claim."""
    acts, found = _sent(story, "answer") + _sent(story, "revise"), []
    for assignment in story["handlers"]:
        deadline = assignment["at"] + assignment["deadline"]
        if not any(act["n"] > assignment["n"] and act["at"] < deadline for act in acts):
            found.append(deadline)
    return found


def _escalated_once(story: Story) -> Iterator[str]:
    overdue, seen = _overdue(story), story["supervisor"]
    requests = {line["request_id"] for line in seen}
    if not len(overdue) == len(requests) == len(story.audited("escalated")):
        audited = len(story.audited("escalated"))
        yield f"{len(overdue)} deadlines passed, {len(requests)} reached the supervisor, {audited} are in the audit"
    elif seen and not overdue[0] <= seen[0]["at"] < overdue[0] + 2 * _DAY:
        yield "it reached the supervisor before its deadline, or days after"
    if any(line["escalated"] != ["supervisor"] for line in seen):
        yield "one request was escalated more than once"


def _not_asked_again(story: Story) -> Iterator[str]:
    disputes = [0] + [line["n"] for line in _sent(story, "revise")]
    for since, until, assignment in zip(disputes, [*disputes[1:], float("inf")], story["handlers"], strict=False):
        # Only a kill can lose an answer, and then it was never recorded: so the one that was used is the last.
        asks = [ask for ask in story["model"] if since < ask["n"] < until]
        if asks and not assignment["triage"]["reason"].endswith(asks[-1]["reason"]):
            yield "the model was asked again after the answer that was used"
    yield from not_called_after_recording(story, "recommend")


def _completed(story: Story) -> Iterator[str]:
    if story.ending["status"] != "completed":
        yield f"it is {story.ending['status']}: {story.ending['reason']}"
    yield from answers_are_audited(story, {"start": "started", "answer": "answered", "approve": "approved"})


PROMISES: dict[str, Promise] = {
    "One assignment for each accepted triage": _one_assignment_each,
    "Each payment approved and made once": _paid_once,
    "The shared budget never overdrawn": _within_budget,
    "Every overdue claim escalated once": _escalated_once,
    "No recorded answer asked for again": _not_asked_again,
    "Every claim completed, with no answer lost": _completed,
}


def figures(logs: Logs) -> dict[str, object]:
    acknowledged = having(logs["clients"], event="acknowledged")
    fees = max((line["fees_today_usd"] for line in logs["handlers"]), default=0)
    return {
        "Claims": Counter(line["status"] for line in logs["endings"]),
        "Days on the test clock": round((logs["clients"][-1]["at"] - logs["clients"][0]["at"]) / _DAY),
        "Model calls": len(logs["model"]),
        "Assignments": Counter(line["triage"]["route"] for line in logs["handlers"]),
        "Moved up by rule": sum(line["triage"]["source"] == "rules" for line in logs["handlers"]),
        "Disputes": len(having(acknowledged, method="revise")),
        "Held for another day's budget": len({line["case"] for line in having(acknowledged, method="retry")}),
        "Highest fees in a day": f"${fees:,} of ${logs['terms'][0]['daily_fees_usd']:,}",
        "Escalations": len({line["request_id"] for line in logs["supervisor"]}),
        "Payments": len(logs["bank"]),
        "With two approvers": sum(Decimal(line["usd"]) > _TWO_APPROVERS_ABOVE_USD for line in logs["bank"]),
        "Recoveries": recoveries(logs),
    }
