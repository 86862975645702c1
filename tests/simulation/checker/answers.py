"""An answer comes from someone with authority and counts once, and a model's is never asked for again."""

from tests.simulation.checker.history import ANSWERS, require
from tests.simulation.terms import REQUESTER, ROLES, STRANGER


def check(history):
    for op in history.of("op", outcome="acknowledged"):
        require(_is_entitled(op), "unauthorised", f"{op} was accepted")
        if op.action in ANSWERS:
            _one_answer(history, op)


def _is_entitled(op):
    """Who may approve depends on the domain, so that is checked with consent."""
    is_operator = "operator" in ROLES.get(op.by, ())
    if op.action in ("resolve", "revise", "rollback"):
        return is_operator
    if op.action in ("retry", "cancel"):
        return is_operator or op.by == REQUESTER
    if op.action in ANSWERS and op.request["target"] == "method":
        return op.by == REQUESTER
    return op.action not in (*ANSWERS, "edit", "send", "start") or op.by != STRANGER


def _one_answer(history, op):
    request = op.request
    same = [each for each in history.acknowledged(op.case, *ANSWERS) if each.request["id"] == request["id"]]
    answers = {(each.by, each.action, repr(each.given)) for each in same}
    approvers = {by for by, action, _ in answers if action == "approve"}
    others = sum(action != "approve" for _, action, _ in answers)
    quorum = history.shape.terms(request["tool"], request["code"]).quorum if request["kind"] == "approval" else 1
    require(others <= 1 and len(approvers) + others <= quorum, "answered twice", f"all were accepted: {same}")


def check_model(history):
    for asked in history.of("asked"):
        if asked.tool != "mend" and not history.shape.converses:
            require(not _was_answered(history, asked), "asked again", f"people had seen the answer to {asked}")


def _was_answered(history, asked):
    shown = [each for each in history.of("seen", case=asked.case) if each.n < asked.op]
    if asked.tool == "review":
        unique = all(each.note for each in history.of("asked"))
        return unique and any(each.offered == asked.about for each in shown)
    if asked.about is None:
        return any(each.note for each in shown)
    earlier = {each.note for each in history.of("asked", case=asked.case, about=asked.about)}
    return asked.about.startswith("reason") and any(each.note and each.note in earlier for each in shown)
