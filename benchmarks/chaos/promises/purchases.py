"""Each purchase of a batch waits for all that it must, is ordered once, and is counted once in its parent's summary."""

from collections.abc import Iterator
from itertools import pairwise

from benchmarks.chaos.checker import Story
from benchmarks.chaos.journal import having
from benchmarks.chaos.releases import PURCHASE_ROLES, PURCHASES


def ordered_in_due_course(story: Story) -> Iterator[str]:
    for order in having(story["orders"], event="accepted"):
        case = order["case"]
        earlier = [line for line in having(story["clients"], case=case, event="sent") if line["n"] < order["n"]]
        if not set(PURCHASE_ROLES) <= {role for line in having(earlier, method="approve") for role in line["roles"]}:
            yield f"{case} was ordered before every role had approved"
        if not having(earlier, method="signal"):
            yield f"{case} was ordered before its goods came"
        if order["at"] < story.start["task"]["due"]:
            yield f"{case} was ordered before it was due"


def one_order_at_a_time(story: Story) -> Iterator[str]:
    for first, then in pairwise(story["orders"]):
        if first["event"] == then["event"] == "accepted":
            yield f"{then['case']} was ordered while the vendor's order for {first['case']} was open"


def counted_once(story: Story) -> Iterator[str]:
    for stalled in having(story["clients"], event="stalled"):
        yield f"{stalled['case']} was {stalled['status']}, and nothing moved it and nobody was asked"
    paid = having(story["orders"], event="paid")
    receipts = {line["case"]: line["reference"] for line in paid}
    if not len(paid) == len(receipts) == len(PURCHASES):
        yield f"the bank paid {len(paid)} orders for {len(receipts)} of its {len(PURCHASES)} purchases"
    if (summary := story.ending.get("results", {}).get("summary")) != receipts:
        yield f"it is {story.ending['status']} with the summary {summary}, and the bank paid {receipts}"
    for child in story["endings"][1:]:
        for kind in ("started", "signalled", "confirmed", "effect_succeeded"):
            if (count := len(having(child["trail"], kind=kind))) != 1:
                yield f"{child['case']} has {count} events {kind}"
