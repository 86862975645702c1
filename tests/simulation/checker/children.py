"""A parent's Result comes once each child has ended, and is true. Children keep to its cancellation and its spend."""

from tests.simulation.checker.history import require
from tests.simulation.terms import PARTS, PRICE

_ENDED = ("completed", "rejected", "cancelled")


def check(history):
    for parent in {each.parent for each in history.of("filed")} - {None}:
        children = [each.case for each in history.of("filed", parent=parent)]
        _summary_is_true(history, parent, children)
        _within_spend(history, parent, children)
        for op in history.acknowledged(parent, "cancel"):
            late = [each for each in history.of("sent") if each.case in children and history.decided(each).n > op.ended]
            require(not late, "cancelled", f"{late} came after {op}")
    for rested in history.of("rested"):
        require("turn" not in rested.awaits, "stranded", f"nothing runs, and yet it waits its turn: {rested}")
        if "children" in rested.awaits:
            others = [each for each in history.of("rested", round=rested.round) if not _has_ended(each)]
            has_cause = any(history.filed(each.case).parent == rested.case for each in others)
            require(has_cause, "stranded", f"its children have all ended: {rested}")


def _has_ended(rested):
    return rested.status in _ENDED and not rested.kind_asked and not rested.awaits


def _summary_is_true(history, parent, children):
    seen = next((each for each in history.of("seen", case=parent) if "summary" in each.view["results"]), None)
    if seen is None:
        return
    summary = seen.view["results"]["summary"]["value"]
    require(len(summary) == len(PARTS) and {*summary} == {*children}, "wrong summary", f"{summary} for {children}")
    for child in children:
        orders = [each for each in history.of("landed") if each.sent.case == child and not history.is_returned(each)]
        if not any(history.is_late(each.sent) for each in orders):
            require(summary[child] == bool(orders), "wrong summary", f"{summary}, and the bank has {orders}")


def _within_spend(history, parent, children):
    orders = [each for each in history.timely_orders() if each.sent.case in children]
    for order in orders if history.shape.spend else ():
        standing = [each for each in orders if each.n <= order.n and not history.is_returned(each, before=order.n)]
        is_raised = any(op.given and op.n < order.n for op in history.acts(parent, "retry"))
        require(is_raised or PRICE * len(standing) <= history.shape.spend, "overspent", f"{parent} paid {standing}")
