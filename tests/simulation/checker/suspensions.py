"""Nothing is claimed or sent again while a suspension covers it, and no case is held once none does."""

from tests.simulation.checker.history import require
from tests.simulation.terms import ROLES


def check(history):
    for op in history.acknowledged(None, "suspend", "unsuspend"):
        require("operator" in ROLES[op.by], "unauthorised", f"{op} was accepted")
    for sent in history.of("sent"):
        holding = _in_force(history, sent.case, history.decided(sent).n, sent.n)
        require(not holding, "sent while suspended", f"the bank got {sent} after {holding}")
    for rested in history.of("rested"):
        if "suspension" in rested.awaits:
            require(_in_force(history, rested.case, rested.n, rested.n), "stranded", f"none holds it: {rested}")


def _in_force(history, case, since, until):
    """The suspensions that covered a case all the way between these two places in the journal."""
    lifts = [op for op in history.acts(None, "unsuspend") if op.n < until]
    return [
        op
        for op in history.acknowledged(None, "suspend")
        if op.ended < since and op.given["tenant"] in (None, history.filed(case).tenant)
        if not any(lift.n > op.n and lift.given == op.given for lift in lifts)
    ]
