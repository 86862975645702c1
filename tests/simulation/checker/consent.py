"""What was shown is what runs, and only with the consent that the sending code asks for."""

from collections import defaultdict

from tests.simulation.checker.effects import slot, timely
from tests.simulation.checker.history import Broken, require
from tests.simulation.terms import CAP, DAY, ESCALATES, EXPIRES, REQUESTER, ROLES, SMALL


def check(history):
    for sent in history.of("sent"):
        try:
            _passed_the_gate(history, sent, history.code(sent))
        except Broken:
            if (code := _code_that_may_have_sent_it_first(history, sent)) is None:
                raise
            _passed_the_gate(history, sent, code)
        for op in history.acknowledged(sent.case, "cancel"):
            in_time = sent.tool == "undo" or history.decided(sent).n < op.ended
            require(in_time, "cancelled", f"{sent} came after {op}")
    for op in history.of("op", outcome="acknowledged"):
        if op.request and op.request["kind"] == "approval":
            require(_may_decide(history, op, op.request["code"]), "unauthorised", f"{op} was accepted")


def _passed_the_gate(history, sent, code):
    approved = _approved(history, sent, code)
    if sent.tool != "undo":
        _fresh(history, sent, code, approved)


def _code_that_may_have_sent_it_first(history, sent):
    """A resend rests on the gate of the first send, which other code may have made, or died making."""
    own = history.code(sent)
    stopped = [each for kind in ("crash", "freeze", "outage") for each in history.of(kind)]
    first = [each for each in (*stopped, *history.of("entered", case=sent.case, tool=sent.tool)) if each.n < sent.call]
    others = {history.code(each) for each in first} - {own}
    both = all(history.shape.terms(sent.tool, code).idempotent for code in (own, *others))
    return others.pop() if others and both else None


def _approved(history, sent, code):
    """Gives the place in the journal from which the approval was complete."""
    terms, refund = history.shape.terms(sent.tool, code), sent.arguments["refund"]
    before = [each.sent for each in timely(history, slot(history, sent)) if each.n < history.decided(sent).n]
    repeats = any(each.key != sent.key for each in before)
    if _automatic(terms, refund) and not repeats and (sent.tool == "undo" or _author(refund) in (None, "olga")):
        return 0
    consents, expires = defaultdict(dict), 7 * DAY if _automatic(terms, refund) else EXPIRES
    for op in history.acts(sent.case, "approve"):
        shown = op.request
        same = (shown["tool"], shown["arguments"]) == (sent.tool, sent.arguments) and _covers(history, shown, sent)
        if same and op.n < sent.n and op.at < shown["opened"] + expires and _may_decide(history, op, code):
            consents[shown["id"]].setdefault(op.by, op.n)
    refused = {op.request["id"] for op in history.acknowledged(sent.case, "reject", "request_changes")}
    full = [sorted(by.values()) for id_, by in consents.items() if len(by) >= terms.quorum and id_ not in refused]
    require(full, "unapproved", f"the bank got {sent}, which nobody with authority had approved")
    return min(places[terms.quorum - 1] for places in full)


def _covers(history, shown, sent):
    """An approval holds for the key that it showed or, after a person's retry, for a new one if none got through."""
    if shown["key"] == sent.key:
        return True
    earlier = [each for each in history.of("sent", key=shown["key"]) if each.n < sent.n]
    retried = any((op.ended or sent.n) > shown["seen"] and op.n < sent.n for op in history.acts(sent.case, "retry"))
    return retried and all(each.mood in ("declines", "declines_for_good", "changed") for each in earlier)


def _automatic(terms, refund):
    return terms.rule == "automatic" or (terms.rule == "threshold" and refund["cents"] <= SMALL)


def _author(refund):
    """A note starts with who wrote it, and a repair adds to it."""
    name = refund["note"].partition(">")[0].rstrip("0123456789")
    return name if name in ROLES else None


def _may_decide(history, op, code):
    terms, refund = history.shape.terms(op.request["tool"], code), op.request["arguments"]["refund"]
    is_author = op.by == _author(refund) and op.request["tool"] != "undo"
    if terms.rule == "requester" and op.by == REQUESTER:
        return not is_author
    if op.by == REQUESTER or is_author:
        return False
    if terms.escalates and "director" in ROLES[op.by]:
        return history.journal[op.ended or -1].at >= history.acts(op.case, "start")[0].at + ESCALATES
    if terms.rule == "requester":
        return _author(refund) == REQUESTER and "operator" in ROLES[op.by]
    return ("operator" if _automatic(terms, refund) else "finance") in ROLES[op.by]


def _fresh(history, sent, code, approved):
    shape, order, refund = history.shape, sent.arguments["order"], sent.arguments["refund"]
    reads = [(each.what, each.value) for each in history.of("read", case=sent.case) if approved < each.n < sent.n]
    require(("order", order) in reads, "stale", f"the shop was not found unchanged between approval and {sent}")
    earlier = [each for each in history.of("sent", case=sent.case) if each.n < sent.n]
    if any(each.arguments["refund"] == refund and each.tool != sent.tool for each in earlier):
        return  # A refund that one effect has used is not validated again for the next.
    require(not shape.screens or ("flagged", False) in reads, "stale", f"no screening came before {sent}")
    most = min(order["paid"], CAP) if shape.is_capped(code) else order["paid"]
    require(shape.fix == "warn" or refund["cents"] <= most, "invalid", f"the bank got {sent}")
