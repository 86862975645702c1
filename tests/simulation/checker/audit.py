"""Nothing acknowledged is lost: a finished case's audit trail agrees with what the people and the bank know."""

from tests.simulation.checker.history import ANSWERS, require


def check(history):
    for trail in history.of("trail"):
        _has_every_act(history, trail.case, trail.events)
        _books_what_landed(history, trail.case, trail.events)


def _has_every_act(history, case, events):
    for op in history.acknowledged(case, *ANSWERS):
        said = [each for each in events if each["actor"] == op.by and each["data"].get("request") == op.request["id"]]
        require(said, "lost", f"{op} is not in the audit")
    text = repr(events)
    for op in history.acknowledged(case, "edit", "revise", "send"):
        require(op.mark is None or f"'{op.mark}'" in text, "lost", f"{op} is not in the audit")


def _books_what_landed(history, case, events):
    booked = {each["data"]["key"] for each in events if each["kind"] == "effect_succeeded"}
    landed = [each.sent for each in history.of("landed") if each.sent.case == case and not history.is_returned(each)]
    require(booked <= {each.key for each in landed}, "invented", f"{booked} are booked, but only {landed} landed")
    for sent in landed:
        require(history.is_late(sent) or sent.key in booked, "unbooked", f"{sent} landed, and the case does not know")
