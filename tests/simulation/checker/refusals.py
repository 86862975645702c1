"""A refused call changes nothing but the audit trail, which it cannot grow without bound, and runs no tool."""

from tests.simulation.checker.history import MAY_HAVE_COUNTED, require
from tests.simulation.terms import MOST_REFUSALS, STRANGER


def check(history):
    for op in history.of("op"):
        if op.outcome not in MAY_HAVE_COUNTED:
            ran = history.of("entered", op=op.n)
            require(not ran, "refusal ran a tool", f"{op} ran {ran}")
            if not history.of("freeze", op=op.n):  # Or others may have acted meanwhile.
                _looks_the_same(history, op)
    for trail in history.of("trail"):
        left = [each["kind"] for each in trail.events if each["actor"] == STRANGER]
        require(len(left) <= MOST_REFUSALS, "unbounded trail", f"a stranger added {len(left)} events to {trail.case}")


def _looks_the_same(history, op):
    seen = history.of("seen", case=op.case)
    before = next((each.view for each in reversed(seen) if each.n < op.n), None)
    # Only the look straight after the call counts. By the next, a thawed worker may have started the case.
    later = (each.n for each in history.journal[op.ended + 1 :] if each.kind not in ("seen", "filed"))
    following = next(later, len(history.journal))
    after = next((each.view for each in seen if op.n < each.n < following), None)
    require(before == after, "refusal changed a case", f"{op} found {before} and left {after}")
