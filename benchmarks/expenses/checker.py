"""Judges a replay from the bank's and the clients' own logs. It imports nothing from Firmloop or the example."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from benchmarks.chaos.checker import Promise, Story
from benchmarks.chaos.journal import Line, Logs, having

_STATUS_OF = {"paid": "completed", "rejected": "rejected", "withdrawn": "cancelled"}


def _submission(story: Story) -> Line:
    return story["submissions"][0]


def _paid_once(story: Story) -> Iterator[str]:
    submission = _submission(story)
    orders, payments = (having(story["bank"], event=event) for event in ("accepted", "paid"))
    if len(orders) > 1:
        yield f"the bank got {len(orders)} orders"
    if submission["outcome"] == "paid" and len(payments) != 1:
        yield f"it was paid {len(payments)} times"
    if any(Decimal(line["eur"]) != Decimal(submission["amount"]) for line in story["bank"]):
        yield f"the bank was not told the {submission['amount']} that was claimed"


def _only_after_route_and_release(story: Story) -> Iterator[str]:
    for order in having(story["bank"], event="accepted"):
        earlier = [line for line in having(story["clients"], event="sent") if line["n"] < order["n"]]
        roles = (role for line in having(earlier, method="approve") for role in line["roles"])
        # Each `in` uses the iterator up to its match, so the roles must come in the route's order.
        if not all(role in roles for role in _submission(story)["route"]):
            yield "it went to the bank before every role on its route had approved, in order"
        if not having(earlier, method="signal"):
            yield "it went to the bank before its release"


def _stopped_ones_unpaid(story: Story) -> Iterator[str]:
    if (outcome := _submission(story)["outcome"]) in ("rejected", "withdrawn") and story["bank"]:
        yield f"it was {outcome}, and went to the bank"


def _ends_as_it_did(story: Story) -> Iterator[str]:
    status, outcome = story.ending["status"], _submission(story)["outcome"]
    if status != _STATUS_OF.get(outcome, status):
        yield f"it was {outcome}, but its case is {status}: {story.ending['reason']}"
    if (status == "completed") and not having(story["bank"], event="paid"):
        yield "its case is completed, but the bank paid nothing"


PROMISES: dict[str, Promise] = {
    "Each paid submission paid once, with its amount": _paid_once,
    "No order before every role's approval and the release": _only_after_route_and_release,
    "No rejected or withdrawn submission sent to the bank": _stopped_ones_unpaid,
    "Each case ends as its submission did": _ends_as_it_did,
}


def figures(logs: Logs) -> dict[str, object]:
    outcomes = {line["case"]: line["outcome"] for line in logs["submissions"]}
    payments = having(logs["bank"], event="paid")
    last_at_bank = {line["case"]: line["event"] for line in logs["bank"]}
    irregular = [
        f"{line['case']} is {line['status']} (bank: {last_at_bank.get(line['case'], 'no order')})"
        for line in logs["endings"]
        if outcomes[line["case"]] == "irregular"
    ]
    return {
        "Submissions": Counter(outcomes.values()),
        "Calls": Counter(line["method"] for line in having(logs["clients"], event="sent")),
        "Refused calls": Counter(f"{e['method']} {e['error']}" for e in having(logs["clients"], event="refused")),
        "Early or twice": Counter(f"{line['what']} {line['how']}" for line in logs["disorder"]),
        "Orders at the bank": len(having(logs["bank"], event="accepted")),
        "Payments, by the submission's outcome": Counter(outcomes[line["case"]] for line in payments),
        "Paid in all": f"{sum(Decimal(line['eur']) for line in payments):,.2f}",
        "Cases": Counter(line["status"] for line in logs["endings"]),
        "Irregular submissions": "; ".join(sorted(irregular)) or "none",
    }
