"""A purchase goes to the bank once, after one person for each role, not before it is due, and on a fresh reading."""

from itertools import pairwise, permutations

from tests.simulation.checker.history import require
from tests.simulation.terms import DUE, REQUESTER, ROLES


def check(history):
    roles = history.shape.pay.roles
    for op in history.of("op", outcome="acknowledged"):
        if op.request and op.request["kind"] == "approval":
            require(any(_may_sign(op, role) for role in roles), "unauthorised", f"{op} was accepted")
    for sent in history.of("sent"):
        _due_and_fresh(history, sent, _approved(history, sent))
        for op in history.acknowledged(sent.case, "cancel"):
            require(history.decided(sent).n < op.ended, "cancelled", f"{sent} came after {op}")
    orders = history.timely_orders()
    for order in orders:
        earlier = [each for each in orders if each.sent.case == order.sent.case and each.n < order.n]
        standing = [each for each in earlier if not history.is_returned(each, before=order.n)]
        require(not standing, "doubled", f"{order} came on top of {standing}")


def _may_sign(op, role):
    return role in ROLES[op.by] and op.by != REQUESTER


def _approved(history, sent):
    """Gives the earliest place in the journal from which the approval may have been complete."""
    terms = history.shape.pay
    refused = {op.request["id"] for op in history.acknowledged(sent.case, "reject", "request_changes")}
    votes = [op for op in history.acts(sent.case, "approve") if op.n < sent.n and op.request["id"] not in refused]
    votes = [op for op in votes if op.request["arguments"] == sent.arguments]
    complete = [
        max(op.n for op in chosen)
        for request in {op.request["id"] for op in votes}
        for chosen in permutations([op for op in votes if op.request["id"] == request], len(terms.roles))
        if len({op.by for op in chosen}) == len(chosen) and all(map(_may_sign, chosen, terms.roles))
        if not terms.ordered or all(first.n < (then.ended or sent.n) for first, then in pairwise(chosen))
    ]
    require(complete, "unapproved", f"the bank got {sent} before one person for each of {terms.roles} had approved")
    return min(complete)


def _due_and_fresh(history, sent, approved):
    due = DUE if history.shape.process.due_date else 0
    require(sent.at >= due, "too early", f"the bank got {sent}")
    ready = max([approved, *(op.n for op in history.acts(sent.case, "signal")[:1] if op.n < sent.n)])
    reads = [each.value for each in history.of("read", case=sent.case) if ready < each.n < sent.n and each.at >= due]
    require(sent.arguments["order"] in reads, "stale", f"the shop was not found unchanged between the wait and {sent}")
