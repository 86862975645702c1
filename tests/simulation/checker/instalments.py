"""The rule of examples/instalments.py: two payments, a month apart, which add up, and finance approves each."""

from tests.simulation.checker.history import require
from tests.simulation.terms import DAY, INVOICE, REQUESTER, ROLES

_SHARES = [INVOICE - INVOICE // 2, INVOICE // 2]


def check(history):
    for op in history.of("op", outcome="acknowledged"):
        if op.request and op.request["kind"] == "approval":
            require(_may_decide(op), "unauthorised", f"{op} was accepted")
    for sent in history.of("sent"):
        _approved_and_fresh(history, sent)
        _due(history, sent)
        for op in history.acknowledged(sent.case, "cancel"):
            require(history.decided(sent).n < op.ended, "cancelled", f"{sent} came after {op}")
    for case in {each.case for each in history.of("sent")}:
        paid = [each.sent for each in history.of("landed") if each.sent.case == case]
        amounts = [sent.arguments["cents"] for sent in paid if not history.is_late(sent)]
        require(len(set(amounts)) == len(amounts), "doubled", f"all of these landed: {paid}")
    for rested in history.of("rested", status="completed"):
        amounts = {each.sent.arguments["cents"] for each in history.of("landed") if each.sent.case == rested.case}
        require(amounts == set(_SHARES), "underpaid", f"{rested.case} is completed, and the bank paid {amounts}")


def _may_decide(op):
    return "finance" in ROLES[op.by] and op.by != REQUESTER


def _approved_and_fresh(history, sent):
    refused = {op.request["id"] for op in history.acknowledged(sent.case, "reject", "request_changes")}
    approvals = [
        op.n
        for op in history.acts(sent.case, "approve")
        if op.n < sent.n and op.request["arguments"] == sent.arguments
        if _may_decide(op) and op.request["id"] not in refused
    ]
    require(approvals, "unapproved", f"the bank got {sent}, which nobody with authority had approved")
    reads = [each.value["account"] for each in history.of("read", case=sent.case) if approvals[0] < each.n < sent.n]
    require(sent.arguments["account"][-1] in reads, "stale", f"the account was not read between approval and {sent}")


def _due(history, sent):
    require(sent.arguments["cents"] in _SHARES, "invalid", f"the bank got {sent}")
    if sent.arguments["cents"] == _SHARES[1]:
        first = [each for each in history.of("landed") if each.sent.case == sent.case and each.n < sent.n]
        is_due = first and sent.at >= history.acts(sent.case, "start")[0].at + 30 * DAY
        require(is_due, "too early", f"the bank got {sent}")
